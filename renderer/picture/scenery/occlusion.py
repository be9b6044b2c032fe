"""Finds what nearer walls hide altogether, after Hasselgren, Andersson and Akenine-Moller 2016 (masked occlusion).

Two thirds of the faces that the map calls visible are hidden, and so are many of the things among them.
Each row of the picture is cut into words of 32 pixels. A word has a bit for each pixel that is covered, and the
nearness (one over the depth) of the farthest wall among those. Any order of faces is safe; nearest first hides most.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fragreel.core.compiling import compiled
from fragreel.core.geometry import Bools, Floats
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.lens import NEAR, Lens
from fragreel.renderer.picture.scenery.faces import Faces, Indexes

Words = NDArray[np.uint32]

_WORD = 32
_SLACK = 0.05
"""Pixels by which the drawer's rounding may move an edge."""
_CLEARLY_NEARER = 1.0002


class Cover:
    """What the walls that were added so far cover of one picture."""

    def __init__(self, lens: Lens) -> None:
        width, height = lens.size
        self._lens = lens
        self._bits = np.zeros((height, -(-width // _WORD)), np.uint32)
        self._nearness = np.full(self._bits.shape, np.inf, np.float32)
        self._projection = lens.to_pixels

    def add(self, every: Faces, faces: Indexes, opaque: Bools) -> Indexes:
        """Those of `faces` that the earlier ones do not hide. `opaque` says of every face whether it hides others."""
        outlines = every.corners, every.first_corners[faces], every.corner_counts[faces]
        seen = _add(self._bits, self._nearness, self._lens.size[0], self._projection, *outlines, opaque[faces])
        return faces[seen]

    def hides(self, centres: Singles, radii: Singles) -> Bools:
        """Which of these spheres cannot be seen at all."""
        (width, height), (across, down) = self._lens.size, self._lens.spread
        projected = centres @ self._projection[:3] + self._projection[3]
        return _hides(self._bits, self._nearness, width, projected, radii, width / 2 / across, height / 2 / down)


@compiled
def _run(first: int, last: int, word: int) -> int:
    """A word's bits for the columns from `first` to `last`."""
    low, high = max(first - word * _WORD, 0), min(last + 1 - word * _WORD, _WORD)
    return (1 << high) - (1 << low) if high > low else 0


@compiled
def _outline(corners: Singles, projection: Floats, out: Floats) -> int:
    """Write a face's corners, cut at the near plane, as column, row and nearness. Returns how many there are."""
    count, ax, ay, az = 0, 0.0, 0.0, 0.0
    for index in range(-1, len(corners)):
        x, y, z = corners[index, 0], corners[index, 1], corners[index, 2]
        bx = x * projection[0, 0] + y * projection[1, 0] + z * projection[2, 0] + projection[3, 0]
        by = x * projection[0, 1] + y * projection[1, 1] + z * projection[2, 1] + projection[3, 1]
        bz = x * projection[0, 2] + y * projection[1, 2] + z * projection[2, 2] + projection[3, 2]
        if index >= 0 and (az < NEAR) != (bz < NEAR):
            share = (NEAR - az) / (bz - az)
            out[count, 0], out[count, 1] = (ax + share * (bx - ax)) / NEAR, (ay + share * (by - ay)) / NEAR
            out[count, 2] = 1 / NEAR
            count += 1
        if index >= 0 and bz >= NEAR:
            out[count, 0], out[count, 1], out[count, 2] = bx / bz, by / bz, 1 / bz
            count += 1
        ax, ay, az = bx, by, bz
    return count


@compiled
def _scan(outline: Floats, ends: Floats) -> tuple[int, int, bool]:
    """For each row that an outline crosses, write the column and nearness of each end.

    Returns the range of those rows, and whether each has just two ends, as it has if the face is convex.
    """
    height = len(ends)
    top, bottom, crossings = height, 0, 0
    for index in range(len(outline)):
        a, b = outline[index - 1], outline[index]
        side = 0 if a[1] > b[1] else 2
        if not side:
            a, b = b, a
        first, last = math.ceil(min(max(a[1], 0), height)), math.ceil(min(max(b[1], 0), height))
        if first < last:
            top, bottom = min(top, first), max(bottom, last)
            crossings += last - first
            x, y, nearness = a[0], a[1], a[2]
            x_step, nearness_step = (b[0] - x) / (b[1] - y), (b[2] - nearness) / (b[1] - y)
            for row in range(first, last):
                ends[row, side], ends[row, side + 1] = x + (row - y) * x_step, nearness + (row - y) * nearness_step
    return top, bottom, crossings <= 2 * max(bottom - top, 0)


@compiled
def _add(
    bits: Words,
    nearness: Singles,
    width: int,
    projection: Floats,
    corners: Singles,
    starts: Indexes,
    counts: Indexes,
    opaque: Bools,
) -> Bools:
    seen = np.zeros(len(starts), np.bool_)
    most_corners = 0
    for count in counts:
        most_corners = max(most_corners, count)
    outline, ends = np.empty((2 * most_corners, 3)), np.empty((len(bits), 4))
    for face in range(len(starts)):
        count = _outline(corners[starts[face] : starts[face] + counts[face]], projection, outline)
        top, bottom, is_convex = _scan(outline[:count], ends)
        if not is_convex:
            seen[face] = True
            continue
        # One that lies between two rows by our reckoning may reach one by the drawer's.
        shows = top >= bottom and count > 0 and 0 <= outline[0, 1] < len(bits)
        for row in range(top, bottom):
            left, left_nearness, right, right_nearness = ends[row, 0], ends[row, 1], ends[row, 2], ends[row, 3]
            if not left < right:
                shows |= left > right + _SLACK  # the drawer has the last word on a face that is bent or reversed
                continue
            slope = (right_nearness - left_nearness) / (right - left)
            first, last = math.ceil(min(max(left, 0), width)), math.ceil(min(max(right, 0), width)) - 1
            outer_first = math.ceil(min(max(left - _SLACK, 0), width))
            outer_last = math.ceil(min(max(right + _SLACK, 0), width)) - 1
            for word in range(outer_first // _WORD, outer_last // _WORD + 1):
                one = left_nearness + slope * (max(word * _WORD, left) - left)
                other = left_nearness + slope * (min(word * _WORD + _WORD - 1, right) - left)
                covered, farthest = int(bits[row, word]), nearness[row, word]
                if farthest > _CLEARLY_NEARER * max(one, other) and not _run(outer_first, outer_last, word) & ~covered:
                    continue
                shows = True
                own = _run(first, last, word) if opaque[face] else 0
                if own & ~covered:
                    bits[row, word] = covered | own
                    nearness[row, word] = min(one, other, farthest) if covered & ~own else min(one, other)
                elif own and own == covered:
                    nearness[row, word] = max(min(one, other), farthest)
        seen[face] = shows
    return seen


@compiled
def _reach(middle: float, offset: float, depth: float, radius: float, size: int) -> tuple[int, int]:
    """The columns or rows of a box that is `offset` from the picture's middle at a depth of one."""
    half = (size - 1) / 2
    low, high = middle - half * depth - offset, middle - half * depth + offset
    low, high = (
        min(low / (depth - radius), low / (depth + radius)),
        max(high / (depth - radius), high / (depth + radius)),
    )
    return math.floor(min(max(half + low, 0), size)), math.ceil(min(max(half + high, -1), size - 1))


@compiled
def _hides(
    bits: Words, nearness: Singles, width: int, projected: Floats, radii: Singles, across: float, down: float
) -> Bools:
    hidden = np.zeros(len(radii), np.bool_)
    for index in range(len(radii)):
        depth, radius = projected[index, 2], radii[index]
        if depth - radius > NEAR:
            first, last = _reach(projected[index, 0], radius * across, depth, radius, width)
            top, bottom = _reach(projected[index, 1], radius * down, depth, radius, len(bits))
            shows = False
            for row in range(top, bottom + 1):
                for word in range(first // _WORD, last // _WORD + 1):
                    if _run(first, last, word) & ~int(bits[row, word]) or nearness[row, word] * (depth - radius) < 1:
                        shows = True
                if shows:
                    break
            hidden[index] = not shows
    return hidden
