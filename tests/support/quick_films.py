"""Filming with its two slowest parts replaced, for tests of what is done with the films."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from fragreel.renderer import studio
from fragreel.services.pipeline import sources
from fragreel.services.pipeline.cuts import filming


class NoisePainter:
    """Grey noise that is the same for the same demo time."""

    description, missing = "noise", frozenset()

    def __init__(self, *_):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def begin(self, camera, size, *_):
        grey = np.random.default_rng(round(camera.time * 100)).integers(20, 140, (size[1], size[0], 1), np.uint8)
        return lambda: np.repeat(grey, 4, axis=2)


@contextmanager
def quick_filming(known):
    """Nothing is really drawn, and no copy of the `known` source's demo is read again."""
    content, open_source = known.path.read_bytes(), sources.open_source

    def opened(path, games=None):
        return replace(known, path=path) if path.read_bytes() == content else open_source(path, games)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(studio, "Painter", NoisePainter)
        for module in (sources, filming):
            patch.setattr(module, "open_source", opened)
        yield
