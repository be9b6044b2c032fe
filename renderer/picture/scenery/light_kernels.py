"""The inner loops of lighting, compiled by numba. `lighting.Lighting` is their only caller."""

import math
from typing import NamedTuple

import numpy as np

from fragreel.core.compiling import compiled
from fragreel.core.geometry import Floats, Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.scenery.faces import Indexes

FLOOR_SLOPE = 0.5

_PROBE_RADIUS, _PROBE_DEPTH = 48.0, 24.0
_SHADOW_RADIUS, _SHADOW_REACH, _SHADOW_DEPTH = 34.0, 150.0, 0.6


class Surfaces(NamedTuple):
    """The arrays of the same names in `Faces`, then in `Luxels`."""

    mins: Singles
    maxs: Singles
    normals: Singles
    distances: Singles
    starts: Indexes
    counts: Indexes
    positions: Singles
    in_atlas: Indexes


@compiled
def _near(every: Surfaces, faces: Indexes, point: Vec3, radius: float, below: float) -> tuple[Indexes, Floats]:
    """The faces near a point, or near the line `below` it, that are turned to it; and its height above each."""
    found, heights, count = np.empty_like(faces), np.empty(len(faces)), 0
    for face in faces:
        height, within = -float(every.distances[face]), True
        for axis in range(3):
            height += every.normals[face, axis] * point[axis]
            lowest = point[axis] - radius - (below if axis == 2 else 0)
            within &= every.mins[face, axis] < point[axis] + radius and every.maxs[face, axis] > lowest
        if within and -1 < height < radius + below:
            found[count], heights[count] = face, height
            count += 1
    return found[:count], heights[:count]


@compiled
def shine(atlas: Pixels, every: Surfaces, faces: Indexes, point: Vec3, radius: float, colour: Vec3) -> None:
    """`colour` is in the atlas's steps."""
    reached, heights = _near(every, faces, point, radius, 0.0)
    (x, y, z), places = point, every.positions
    for index, face in enumerate(reached):
        for luxel in range(every.starts[face], every.starts[face] + every.counts[face]):
            distance = 1 + math.sqrt(
                (places[0, luxel] - x) ** 2 + (places[1, luxel] - y) ** 2 + (places[2, luxel] - z) ** 2
            )
            if distance < radius:
                # Half of it ignores the angle, or a rocket that skims the floor would light nothing.
                strength = (1 - distance / radius) ** 2 * (0.5 + 0.5 * min(heights[index] / distance, 1))
                texel = every.in_atlas[luxel]
                for channel in range(3):
                    atlas[texel, channel] = min(atlas[texel, channel] + strength * colour[channel] + 0.5, 255)


@compiled
def shade(atlas: Pixels, every: Surfaces, faces: Indexes, body: Vec3) -> None:
    (x, y, z), places = body, every.positions
    for face in _near(every, faces, body, _SHADOW_RADIUS, _SHADOW_REACH)[0]:
        if every.normals[face, 2] <= FLOOR_SLOPE:
            continue
        for luxel in range(every.starts[face], every.starts[face] + every.counts[face]):
            across = 1 - ((places[0, luxel] - x) ** 2 + (places[1, luxel] - y) ** 2) / _SHADOW_RADIUS**2
            if across > 0:
                kept = 1 - _SHADOW_DEPTH * across**2 * min(max(1.15 + (places[2, luxel] - z) / _SHADOW_REACH, 0), 1)
                texel = every.in_atlas[luxel]
                for channel in range(3):
                    atlas[texel, channel] = atlas[texel, channel] * kept + 0.5


@compiled
def around(atlas: Pixels, places: Singles, texels: Indexes, point: Vec3, typical: float) -> Floats:
    """The mean light, in the atlas's steps, of the floor's `places` under a point. They are in order of x."""
    total = 1e-5  # so that with no floor there, it is `typical`
    light: Floats = np.full(3, total * typical)
    first, end = 0, len(texels)
    while first < end:  # with `np.searchsorted` here, loading this function would import SciPy
        middle = (first + end) // 2
        if places[0, middle] < point[0] - _PROBE_RADIUS:
            first = middle + 1
        else:
            end = middle
    for index in range(first, len(texels)):
        x, y, z = places[0, index] - point[0], places[1, index] - point[1], places[2, index] - point[2]
        if x > _PROBE_RADIUS:
            break
        across = 1 - (x * x + y * y) / _PROBE_RADIUS**2
        if across > 0:
            weight = across**2 * min(max(1 - z / 8, 0), 1) / (1 + (z / _PROBE_DEPTH) ** 2) ** 2
            total += weight
            for channel in range(3):
                light[channel] += weight * atlas[texels[index], channel]
    light /= total
    return light
