"""The arrays that a scene hands to a drawer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fragreel.quake2.assets.images import Pixels

Singles = NDArray[np.float32]
Integers = NDArray[np.int32]


def words(pixels: Pixels) -> Integers:
    """The same memory as contiguous RGBA pixels, with a word for each."""
    return pixels.view(np.int32).reshape(pixels.shape[:-1])


@dataclass(frozen=True, eq=False)
class Texture:
    """RGBA pixels that are sampled smoothly. A drawer prepares each one once, and knows it again by its identity."""

    pixels: Pixels
    mipmaps: bool = False
    repeats: bool = True
