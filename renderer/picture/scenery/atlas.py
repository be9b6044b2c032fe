"""Packs pictures into one, each with its mipmaps, in the layout that `texturing.glsl` reads.

A shader that chooses the picture and the mipmap itself can draw all walls in one call, whatever their sizes.
"""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.scenery.faces import Indexes

LEVELS = 8
GAP = 4
"""Texels from one mipmap to the next: a border for each, and two for rounding."""


def shelved(sides: Indexes, width: int, reserved: int = 0) -> tuple[Indexes, int]:
    """Pack rectangles in rows, tallest first, after a `reserved` square. Returns their corners and the height."""
    places = np.zeros_like(sides)
    order = np.argsort(-sides[:, 1], kind="stable")
    x, y, bottom, corners = reserved, 0, reserved, []
    for across, down in sides[order].tolist():
        if x + across > width:
            x, y = 0, bottom
        corners.append((x, y))
        x, bottom = x + across, max(bottom, y + down)
    places[order] = corners
    return places, bottom


def packed(pictures: Sequence[Pixels], largest_side: int) -> tuple[Pixels, Indexes]:
    """The atlas, and each picture's left, top, width and height in it. They are halved until all of them fit."""
    sizes = np.array([picture.shape[1::-1] for picture in pictures], np.int64)
    while True:
        cells = np.array([_cell(*size) for size in sizes.tolist()], np.int64)
        # Narrow, so that neighbouring rows share a page of memory.
        width = max(int(cells[:, 0].max()), min(2 * int(cells.prod(axis=1).sum()) // largest_side, largest_side))
        corners, height = shelved(cells, width)
        if max(width, height) <= largest_side or sizes.max() == 1:
            break
        sizes = (sizes + 1) // 2
    atlas = np.zeros((height, width, 4), np.uint8)
    for picture, (left, top), size in zip(pictures, corners.tolist(), sizes.tolist(), strict=True):
        for x, y, across, down in _mipmaps(*size):
            picture = np.asarray(cv2.resize(picture, (across, down), interpolation=cv2.INTER_AREA), np.uint8)
            bordered = cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_WRAP)
            atlas[top + y : top + y + down + 2, left + x : left + x + across + 2] = bordered
    return atlas, np.hstack([corners + 1, sizes])


def _mipmaps(width: int, height: int) -> Iterator[tuple[int, int, int, int]]:
    """Each one's offset and size. The smaller ones stand in a column to the right of the first."""
    yield 0, 0, width, height
    for level in range(1, LEVELS):
        scale = 0.5**level
        top = math.floor(height * (1 - 2 * scale)) + GAP * (level - 1)
        yield width + GAP, top, math.ceil(width * scale), math.ceil(height * scale)


def _cell(width: int, height: int) -> tuple[int, int]:
    mipmaps = list(_mipmaps(width, height))
    return max(x + across for x, _, across, _ in mipmaps) + 2, max(y + down for _, y, _, down in mipmaps) + 2
