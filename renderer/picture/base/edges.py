"""Finds where surfaces meet, by the number that each leaves in a picture's alpha channel."""

import numpy as np
from numpy.typing import NDArray

from fragreel.core.compiling import compiled
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base.arrays import Integers, words

_RGB = np.uint32(0xFFFFFF)


def surface_edges(picture: Pixels) -> tuple[Integers, Integers]:
    """The pixels, counted row by row, that differ from the one below; and those that differ from the next."""
    (height, width), flags = picture.shape[:2], np.zeros(picture.shape[1] // 8 + 1, np.uint64)
    for rows in (height // 8, height):  # the first is nearly always room enough
        found = np.empty((2, (rows + 1) * width + 8), np.int32)
        below, beside = _scan(words(picture), flags.view(np.uint8), flags, found)
        if below >= 0:
            break
    return found[0, :below], found[1, :beside]


@compiled
def _scan(rows: Integers, flags: Pixels, eights: NDArray[np.uint64], found: Integers) -> tuple[int, int]:
    """`eights` are the same memory as `flags`, so that eight pixels with no edge are passed over at once.

    Returns how many of each kind were `found`, or -1 if they may not fit.
    """
    (height, width), below, beside = rows.shape, 0, 0
    for y in range(height):
        if max(below, beside) + width + 8 > found.shape[1]:
            return -1, -1
        row, after, under, last = rows[y], rows[y, 1:], rows[min(y + 1, height - 1)], width - 1
        for x in range(last):
            flags[x] = (np.uint32(row[x] ^ under[x]) > _RGB) | (np.uint32(row[x] ^ after[x]) > _RGB) << 1
        flags[last] = np.uint32(row[last] ^ under[last]) > _RGB
        for eight in range(len(eights)):
            if eights[eight]:
                for x in range(8 * eight, 8 * eight + 8):
                    found[0, below] = found[1, beside] = y * width + x
                    below, beside = below + (flags[x] & 1), beside + (flags[x] >> 1)
    return below, beside
