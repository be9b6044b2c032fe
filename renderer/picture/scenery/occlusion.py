"""Finds what nearer walls hide altogether, after Hasselgren, Andersson and Akenine-Moller 2016 (masked occlusion).

Two thirds of the faces that the map calls visible are hidden, and so are many of the things among them.
Each row of the picture is cut into words of 31 pixels. A word has a bit for each pixel that is covered, and the
nearness (one over the depth) of the farthest wall among those. Any order of faces is safe; nearest first hides most.
"""

import math

import numpy as np

from fragreel.core.compiling import compiled
from fragreel.core.geometry import Bools, Floats
from fragreel.renderer.picture.base.arrays import Integers, Singles
from fragreel.renderer.picture.base.lens import NEAR, Lens
from fragreel.renderer.picture.scenery.faces import Faces, Indexes

_WORD = 31
_SLACK = 0.05
"""Pixels by which the drawer's rounding may move an edge."""
_CLEARLY_NEARER = np.float32(1.0002)


class Cover:
    """What the walls that were added so far cover of one picture."""

    def __init__(self, lens: Lens) -> None:
        width, height = lens.size
        self._lens = lens
        self._bits = np.zeros((-(-width // _WORD), height), np.int32)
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
def _run(first: int, end: int, start: int) -> np.int32:
    """The bits for the columns from `first` to before `end`, in the word whose own first column is `start`."""
    low = min(max(np.int32(first - start), np.int32(0)), np.int32(_WORD))
    high = min(max(np.int32(end - start), low), np.int32(_WORD))
    return np.int32((1 << high) - (1 << low))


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
    height = ends.shape[1]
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
            for row in range(np.uint32(first), np.uint32(last)):
                ends[side, row], ends[side + 1, row] = x + (row - y) * x_step, nearness + (row - y) * nearness_step
    return top, bottom, crossings <= 2 * max(bottom - top, 0)


@compiled
def _spans(
    ends: Floats, top: int, bottom: int, width: int, is_opaque: bool, columns: Integers, lines: Singles
) -> tuple[int, int, bool]:
    """For each row, write the `columns` that a face covers and those that it may reach, each as a first and an end;
    and the `lines` of its nearness: its two ends within the picture, its value at the left, and its slope.

    Returns the first column and the end of them all, and whether the face is bent or reversed.
    """
    first, end, is_odd = width, 0, False
    for row in range(np.uint32(top), np.uint32(bottom)):
        left, left_nearness, right, right_nearness = ends[0, row], ends[1, row], ends[2, row], ends[3, row]
        is_odd |= left > right + _SLACK
        slope, is_span = (right_nearness - left_nearness) / (right - left), left < right
        start, stop = min(max(left, 0.0), width), min(max(right, 0.0), width)
        outer_first = np.int32(np.ceil(min(max(left - _SLACK, 0.0), width))) if is_span else np.int32(width)
        outer_end = np.int32(np.ceil(min(max(right + _SLACK, 0.0), width))) if is_span else np.int32(0)
        columns[0, row], columns[1, row] = np.ceil(start), np.ceil(stop) if is_span and is_opaque else 0.0
        columns[2, row], columns[3, row] = outer_first, outer_end
        lines[0, row], lines[1, row] = start, stop
        lines[2, row], lines[3, row] = left_nearness + slope * (start - left), slope
        first, end = min(first, int(outer_first)), max(end, int(outer_end))
    return first, end, is_odd


@compiled
def _add_words(
    bits: Integers, nearness: Singles, start: int, top: int, bottom: int, columns: Integers, lines: Singles
) -> bool:
    """Whether a face shows in the words from column `start`. With no branch, the compiler takes many rows at once."""
    shown, leftmost, rightmost = np.int32(0), np.float32(start), np.float32(start + _WORD - 1)
    for row in range(np.uint32(top), np.uint32(bottom)):
        left, right, left_nearness, slope = lines[0, row], lines[1, row], lines[2, row], lines[3, row]
        one = left_nearness + slope * (max(leftmost, left) - left)
        other = left_nearness + slope * (min(rightmost, right) - left)
        covered, farthest, own_farthest = bits[row], nearness[row], min(one, other)
        own, reached = _run(columns[0, row], columns[1, row], start), _run(columns[2, row], columns[3, row], start)
        is_behind = farthest > _CLEARLY_NEARER * max(one, other)
        shown = np.int32(shown | reached & ~(covered if is_behind else np.int32(0)))
        joined = min(own_farthest, farthest) if np.int32(covered & ~own) else own_farthest
        kept = max(own_farthest, farthest) if (own != 0) & (own == covered) else farthest
        bits[row], nearness[row] = covered | own, joined if np.int32(own & ~covered) else kept
    return bool(shown)


@compiled
def _add(
    bits: Integers,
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
    height = bits.shape[1]
    outline, ends = np.empty((2 * most_corners, 3)), np.empty((4, height))
    columns, lines = np.empty((4, height), np.int32), np.empty((4, height), np.float32)
    for face in range(len(starts)):
        count = _outline(corners[starts[face] : starts[face] + counts[face]], projection, outline)
        top, bottom, is_convex = _scan(outline[:count], ends)
        if not is_convex:
            seen[face] = True
            continue
        # One that lies between two rows by our reckoning may reach one by the drawer's.
        shows = top >= bottom and count > 0 and 0 <= outline[0, 1] < height
        if top < bottom:
            # The drawer has the last word on a face that is bent or reversed.
            first, end, shows = _spans(ends, top, bottom, width, opaque[face], columns, lines)
            for word in range(first // _WORD, (end + _WORD - 1) // _WORD):
                shows |= _add_words(bits[word], nearness[word], word * _WORD, top, bottom, columns, lines)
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
    bits: Integers, nearness: Singles, width: int, projected: Floats, radii: Singles, across: float, down: float
) -> Bools:
    hidden = np.zeros(len(radii), np.bool_)
    for index in range(len(radii)):
        depth, radius = projected[index, 2], radii[index]
        if depth - radius > NEAR:
            first, last = _reach(projected[index, 0], radius * across, depth, radius, width)
            top, bottom = _reach(projected[index, 1], radius * down, depth, radius, bits.shape[1])
            shows = False
            for word in range(first // _WORD, last // _WORD + 1):
                reached = _run(first, last + 1, word * _WORD)
                for row in range(top, bottom + 1):
                    if reached & ~bits[word, row] or nearness[word, row] * (depth - radius) < 1:
                        shows = True
                if shows:
                    break
            hidden[index] = not shows
    return hidden
