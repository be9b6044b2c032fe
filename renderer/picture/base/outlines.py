"""Draws a line round what can be seen of the story's players, whom the shaders mark in the alpha channel."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from fragreel.core.compiling import compiled, compiled_with
from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base import edges
from fragreel.renderer.picture.base.arrays import Integers, words
from fragreel.renderer.picture.base.edges import surface_edges

_LINE, _KEYLINE = 3.2 / 720, 4.3 / 720
"""How far each reaches, as a share of the picture's shorter side. The dark keyline sets the line off a bright wall."""
_KEYLINE_COLOUR: Vec3 = (0.07, 0.04, 0.06)
_KEYLINE_ID, _LINE_ID, _FIRST_ID, _LAST_ID = 238, 239, 240, 254  # see `common.glsl`


def surface_ids(colours: Iterable[Vec3]) -> dict[Vec3, int]:
    """The alpha, of 255, that marks the players who get each colour of outline."""
    return {colour: min(number, _LAST_ID) for number, colour in enumerate(sorted(set(colours)), _FIRST_ID)}


def draw_outlines(picture: Pixels, colours: Iterable[Vec3]) -> None:
    """Changes an RGBA picture in place. No line covers a marked player."""
    if marked := frozenset(colours):
        line = max(_LINE * min(picture.shape[:2]), 1.0)
        keyline = max(_KEYLINE * min(picture.shape[:2]), line + 0.5)
        _draw(words(picture), _paints(marked), (keyline, line))


@lru_cache(16)
def _paints(colours: frozenset[Vec3]) -> Integers:
    """The keyline's pixel, and the line's, by the surface that they go round; or 0."""
    paints = np.zeros((2, 256, 4), np.uint8)
    for colour, number in surface_ids(colours).items():
        paints[:, number] = (*np.multiply(_KEYLINE_COLOUR, 255), _KEYLINE_ID), (*np.multiply(colour, 255), _LINE_ID)
    return words(paints)


@compiled_with(edges)
def _draw(rows: Integers, paints: Integers, reaches: tuple[float, float]) -> None:
    (top, bottom), margin = _marked_rows(rows), int(reaches[0])
    if top < bottom:
        rows = rows[max(top - margin, 0) : bottom + margin]
        found = surface_edges(rows)
        for line in range(2):
            for kind in range(2):
                _stamp(rows, found[kind], kind == 0, paints[line], reaches[line])


@compiled
def _marked_rows(rows: Integers) -> tuple[int, int]:
    """From the first that holds a player to just past the last."""
    top, bottom = len(rows), 0
    for y in range(len(rows)):
        row, least = rows[y], np.uint32(0xFFFFFFFF)
        for x in range(len(row)):
            least = min(least, np.uint32(row[x] - (_FIRST_ID << 24)))
        if least >> 24 <= _LAST_ID - _FIRST_ID:
            top, bottom = min(top, y), y + 1
    return top, bottom


@compiled
def _stamp(rows: Integers, found: Integers, is_below: bool, paints: Integers, reach: float) -> None:
    """From each side of the edges `found` whose surface has a paint, paint the quarter of a disc that faces the other.

    That covers as much as whole discs would: the nearest marked pixel to any other has an edge that faces it.
    """
    (height, width), flat, most = rows.shape, rows.reshape(-1), int(reach)
    across, along, depth, length = (width, 1, height, width) if is_below else (1, width, width, height)
    halves = np.empty(most + 1, np.int64)
    for ahead in range(most + 1):
        halves[ahead] = min(int(math.sqrt(reach * reach - ahead * ahead)), ahead)
    for edge in found:
        for side in range(2):
            pixel, way = edge + side * across, 1 - 2 * side
            paint = paints[flat[pixel] >> 24 & 0xFF]
            if paint:
                y = np.int64(np.uint32(pixel) // np.uint32(width))
                line, place = (y, pixel - y * width) if is_below else (pixel - y * width, y)
                for ahead in range(1, min(most, line if side else depth - 1 - line) + 1):
                    for aside in range(-min(halves[ahead], place), min(halves[ahead] + 1, length - place)):
                        target = np.uint32(pixel + way * ahead * across + aside * along)
                        is_marked = (flat[target] >> 24) - _FIRST_ID & 0xFF <= _LAST_ID - _FIRST_ID
                        flat[target] = flat[target] if is_marked else paint
