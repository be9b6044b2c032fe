"""Turns polygons in space into `Polygons` on the screen.

An attribute over the depth is linear on the screen. Its three numbers come from the inverse of the matrix of three
corners, which needs no clipping (Olano and Greer 1997). Only the outline is cut, at the near plane.
"""

import math

import numpy as np

from fragreel.core.compiling import compiled_with
from fragreel.core.geometry import Floats
from fragreel.renderer.picture.base import lens
from fragreel.renderer.picture.base.arrays import Integers, Singles
from fragreel.renderer.picture.base.lens import NEAR
from fragreel.renderer.picture.software import layout
from fragreel.renderer.picture.software.layout import PAINT_COLUMNS, PLANES, PRECEDENCE, Polygons

_HUGE = 1e15


@compiled_with(layout, lens)
def project(
    out: Polygons,
    points: Singles,
    corners: Integers,
    starts: Integers,
    paints: Singles,
    to_pixels: Floats,
    size: tuple[int, int],
    look: tuple[int, int, int],
    winding: float,
    precedence: float,
) -> None:
    """Add polygons to `out`, which has room for them all and for twice as many edges as there are `corners`.

    A point is a position and then attributes. Polygon p has the `corners` from `starts[p]` to the next start, and row p
    of `paints` or else its last. `look` is the shader, the first texel and the stride. A polygon is left out unless it
    turns clockwise on the screen for a `winding` of 1, or anticlockwise for -1.
    """
    heads, numbers, edges, used = out
    (width, height), count, edge = size, used[0], used[1]
    seen = np.empty((len(points), 3))
    for point in range(len(points)):
        for axis in range(3):
            value = to_pixels[3, axis]
            for along in range(3):
                value += points[point, along] * to_pixels[along, axis]
            seen[point, axis] = value if abs(value) < _HUGE else 0.0
    outline = np.empty((2 * len(corners), 2))

    for polygon in range(len(starts) - 1):
        start, end = starts[polygon], starts[polygon + 1]
        # The largest triangle of its fan speaks for all of it.
        volume, a, b, c = 0.0, 0, 0, 0
        for corner in range(start + 2, end):
            p, q, r = corners[start], corners[corner - 1], corners[corner]
            own = (
                seen[p, 0] * (seen[q, 1] * seen[r, 2] - seen[q, 2] * seen[r, 1])
                + seen[p, 1] * (seen[q, 2] * seen[r, 0] - seen[q, 0] * seen[r, 2])
                + seen[p, 2] * (seen[q, 0] * seen[r, 1] - seen[q, 1] * seen[r, 0])
            )
            if abs(own) > abs(volume):
                volume, a, b, c = own, p, q, r
        if volume == 0 or volume * winding < 0:
            continue

        sides, q = 0, corners[end - 1]
        for corner in range(start, end):
            p, q = q, corners[corner]
            if (seen[p, 2] < NEAR) != (seen[q, 2] < NEAR):
                front, back = (q, p) if seen[p, 2] < NEAR else (p, q)
                share = (NEAR - seen[front, 2]) / (seen[back, 2] - seen[front, 2])
                for axis in range(2):
                    outline[sides, axis] = (seen[front, axis] + share * (seen[back, axis] - seen[front, axis])) / NEAR
                sides += 1
            if seen[q, 2] >= NEAR:
                outline[sides, 0], outline[sides, 1] = seen[q, 0] / seen[q, 2], seen[q, 1] / seen[q, 2]
                sides += 1

        first_edge, top, bottom, leftmost, rightmost = edge, height, 0, float(width), 0.0
        for side in range(sides):
            x, y = outline[side, 0], outline[side, 1]
            following = side + 1 if side + 1 < sides else 0
            other_x, other_y = outline[following, 0], outline[following, 1]
            leftmost, rightmost = min(leftmost, x), max(rightmost, x)
            if y > other_y:
                x, y, other_x, other_y = other_x, other_y, x, y
            first, last = math.ceil(min(max(y, 0.0), height)), math.ceil(min(max(other_y, 0.0), height))
            if first < last:
                step = (other_x - x) / (other_y - y)
                edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3] = (
                    first,
                    last,
                    x + (first - y) * step,
                    step,
                )
                edge, top, bottom = edge + 1, min(top, first), max(bottom, last)
        left = math.ceil(max(leftmost, 0.0))
        if top >= bottom or left >= min(rightmost, width):
            edge = first_edge
            continue

        for column, whole in enumerate((look[0], top, bottom, left, first_edge, edge, look[1], look[2])):
            heads[count, column] = whole
        for column in range(PAINT_COLUMNS):
            numbers[count, column] = paints[min(polygon, len(paints) - 1), column]
        numbers[count, PRECEDENCE] = precedence
        aw, bw, cw = seen[a, 2], seen[b, 2], seen[c, 2]
        ax, bx, cx = seen[a, 0] - left * aw, seen[b, 0] - left * bw, seen[c, 0] - left * cw
        ay, by, cy = seen[a, 1] - top * aw, seen[b, 1] - top * bw, seen[c, 1] - top * cw
        inverse = (
            (bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx),
            (by * cw - bw * cy, cy * aw - cw * ay, ay * bw - aw * by),
            (bw * cx - bx * cw, cw * ax - cx * aw, aw * bx - ax * bw),
        )
        scale = 1 / volume
        for term in range(3):
            of_a, of_b, of_c = inverse[term][0] * scale, inverse[term][1] * scale, inverse[term][2] * scale
            numbers[count, PLANES + term] = of_a + of_b + of_c
            for column in range(3, points.shape[1]):
                value = points[a, column] * of_a + points[b, column] * of_b + points[c, column] * of_c
                numbers[count, PLANES + 3 * (column - 2) + term] = value
        count += 1
    used[0], used[1] = count, edge
