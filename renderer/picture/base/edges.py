"""Finds where surfaces meet, by the number that each leaves in a picture's alpha channel."""

import numpy as np

from fragreel.core.compiling import compiled
from fragreel.renderer.picture.base.arrays import Integers

_RGB = np.uint32(0xFFFFFF)


@compiled
def surface_edges(rows: Integers) -> tuple[Integers, Integers]:
    """The pixels, counted row by row, that differ from the one below; and those that differ from the next."""
    height, width = rows.shape
    found = np.empty((2, (height // 8 + 1) * width + 8), np.int32)  # nearly always room enough
    below, beside = _scan(rows, found)
    if below < 0:
        found = np.empty((2, (height + 1) * width + 8), np.int32)
        below, beside = _scan(rows, found)
    return found[0, :below], found[1, :beside]


@compiled
def _scan(rows: Integers, found: Integers) -> tuple[int, int]:
    """Returns how many of each kind were `found`, or -1 if they may not fit."""
    (height, width), below, beside = rows.shape, 0, 0
    eights = np.zeros(width // 8 + 1, np.uint64)
    flags = eights.view(np.uint8)  # so that eight pixels with no edge are passed over at once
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
