"""Every texture but the walls', one after another in one array, so that a polygon can name its own by a number."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fragreel.quake2.assets.images import MAX_SIDE
from fragreel.renderer.picture.base.arrays import Integers, Singles, Texture, words
from fragreel.renderer.picture.scenery import atlas
from fragreel.renderer.picture.software.layout import CELL, COARSEST, PAINT_COLUMNS

_USUAL_TEXELS = 1 << 24
"""The system gives an array of this size memory only as it is filled, whereas to grow one takes a copy."""


class StoredSkin(NamedTuple):
    """`paint` is one row, with the texture's cell and its coarsest mipmap."""

    first_texel: int
    stride: int
    paint: Singles


class SkinStore:
    """It only grows, so other threads can draw from the `texels` that they were given while more are `stored`."""

    def __init__(self) -> None:
        self.texels: Integers = np.zeros(_USUAL_TEXELS, np.int32)
        self._used = 0
        self.stored = cache(self._store)

    def _store(self, texture: Texture) -> StoredSkin:
        paint = np.zeros((1, PAINT_COLUMNS), np.float32)
        if texture.mipmaps:
            pixels, paint[:, CELL : CELL + 4] = atlas.packed([texture.pixels], 2 * MAX_SIDE)
            paint[0, COARSEST] = atlas.LEVELS - 1
        else:
            pixels = np.pad(texture.pixels, ((1, 1), (1, 1), (0, 0)), "wrap" if texture.repeats else "edge")
            paint[0, CELL : CELL + 4] = 1, 1, *texture.pixels.shape[1::-1]
        first, self._used = self._used, self._used + pixels.size // 4
        if self._used > len(self.texels):
            before, self.texels = self.texels, np.zeros(2 * self._used, np.int32)
            self.texels[:first] = before[:first]
        self.texels[first : self._used] = words(pixels).ravel()
        return StoredSkin(first, pixels.shape[1], paint)
