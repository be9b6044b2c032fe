"""The light on the walls at one instant: the map's own, its flickering styles, passing lights and players' shadows.

All of it goes into the lightmap, so that a wall's pixel costs the same however many lights there are.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.configstrings import ConfigStrings
from fragreel.quake2.frames import TICK
from fragreel.quake2.images import Pixels
from fragreel.renderer.picture.gl import Singles
from fragreel.renderer.picture.scenery.faces import Faces, Indexes, spans
from fragreel.renderer.picture.scenery.luxels import NO_STYLE, Luxels

HEADROOM = 2.0
"""The light that a full texel of the atlas stands for, where the brightest of the map's own is 1."""

_STEPS = 255 / HEADROOM
_CONTRAST = 0.9
_AMBIENT, _DARKEST = 0.04, 0.125
"""Added to all light, and a floor that it eases into: they keep dark corners readable on a small screen."""
_SATURATION, _BALANCE_SHARE = 0.9, 0.3
_UNLIT = 0.6
_PASSING_SHARE = 1.6
"""A passing light of 1, in units of the map's usual light: exposure would make it glare on a dark map otherwise."""
_FLOOR_SLOPE = 0.5
_PROBE_RADIUS, _PROBE_DEPTH = 48.0, 24.0
_SHADOW_RADIUS, _SHADOW_REACH, _SHADOW_DEPTH = 34.0, 150.0, 0.6


class Light(NamedTuple):
    """A passing light. Its `colour` is added in full at its centre, and fades to nothing at `radius`."""

    position: Vec3
    radius: float
    colour: Vec3


def _white_balance(light: Singles) -> Singles:
    """Gains that take part of a map's overall cast out of its light. Brightening would make it garish."""
    cast = light.sum(axis=1, keepdims=True) + 1
    return np.asarray((cast.mean() / cast) ** _BALANCE_SHARE, np.float32)


def _graded(light: Singles) -> Singles:
    light = light / np.maximum(light.max(axis=0), 1)  # as in the game, too much light keeps its hue
    light = _SATURATION * light + (1 - _SATURATION) * light.mean(axis=0)
    return np.asarray(np.hypot(_AMBIENT + (1 - _AMBIENT) * light**_CONTRAST, _DARKEST), np.float32)


class Lighting:
    """An atlas has an RGBA row for each texel, laid out as `Luxels.in_atlas` says."""

    def __init__(self, faces: Faces, luxels: Luxels) -> None:
        self._faces, self._luxels = faces, luxels
        self._styles = [int(style) for style in np.unique(luxels.styles) if style != NO_STYLE]
        stored = luxels.light(np.arange(len(luxels.counts)), np.ones(256, np.float32))
        self._balance = _white_balance(stored)
        resting = _graded(stored * self._balance)
        self._resting = np.full((math.prod(luxels.atlas_size), 4), round(_UNLIT * _STEPS), np.uint8)
        self._store(self._resting, luxels.in_atlas, resting * _STEPS)
        floors = np.flatnonzero(faces.normals[luxels.face, 2] > _FLOOR_SLOPE)
        floors = floors[luxels.positions[0, floors].argsort(kind="stable")]
        self._floor_positions = luxels.positions.take(floors, axis=1)
        self._floor_light = resting.take(floors, axis=1)
        self.typical = float(np.median(self._floor_light.mean(axis=0))) if len(floors) else _UNLIT
        self._passing_steps = _STEPS * min(_PASSING_SHARE * self.typical, 1)
        self._styled = lru_cache(4)(self._with_styles)
        self.around = lru_cache(1024)(self._around)

    def atlas(self, strings: ConfigStrings, time: float) -> Pixels:
        """The map's own light. The same array comes back while the styles stay the same: do not change it."""
        step = math.floor(time / TICK + 1e-6)
        patterns = (strings.light_style(style) or "m" for style in self._styles)
        return self._styled(tuple(max(ord(pattern[step % len(pattern)]) - ord("a"), 0) / 12 for pattern in patterns))

    def shine(self, atlas: Pixels, faces: Indexes, lights: Iterable[Light]) -> None:
        """Add passing lights to those of `faces` that they reach."""
        for light in lights:
            reached, heights = self._within(faces, light.position, light.radius)
            if len(reached):
                texels, offsets = self._luxels_of(reached, light.position)
                distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets)) + 1
                # Half of it ignores the angle, or a rocket that skims the floor would light nothing.
                slant = 0.5 + 0.5 * np.minimum(heights.repeat(self._luxels.counts[reached]) / distances, 1)
                strength = np.maximum(1 - distances / light.radius, 0) ** 2 * slant
                added = np.array(light.colour, np.float32)[:, None] * (strength * self._passing_steps)
                self._store(atlas, texels, atlas.take(texels, axis=0).T[:3] + added)

    def shade(self, atlas: Pixels, faces: Indexes, bodies: Iterable[Vec3]) -> None:
        """Darken the floor under each body, so that it is seen to stand on it or to have left it."""
        faces = faces[self._faces.normals[faces, 2] > _FLOOR_SLOPE]
        for x, y, z in bodies:
            reached, _ = self._within(faces, (x, y, z), _SHADOW_RADIUS, below=_SHADOW_REACH)
            if len(reached):
                texels, (along_x, along_y, rise) = self._luxels_of(reached, (x, y, z))
                across = np.maximum(1 - (along_x**2 + along_y**2) / _SHADOW_RADIUS**2, 0) ** 2
                kept = 1 - _SHADOW_DEPTH * across * np.clip(1.15 + rise / _SHADOW_REACH, 0, 1)
                self._store(atlas, texels, atlas.take(texels, axis=0).T[:3] * kept)

    def _around(self, point: Vec3) -> Vec3:
        """The light on the floor under a point, blended over its neighbours so that it never jumps."""
        strip = np.array((point[0] - _PROBE_RADIUS, point[0] + _PROBE_RADIUS), np.float32)
        first, last = self._floor_positions[0].searchsorted(strip)
        x, y, z = self._floor_positions[:, first:last] - np.array(point, np.float32)[:, None]
        beneath = np.clip(1 - z / 8, 0, 1) / (1 + (z / _PROBE_DEPTH) ** 2) ** 2
        weights = np.maximum(1 - (x * x + y * y) / _PROBE_RADIUS**2, 0) ** 2 * beneath
        nowhere = 1e-5
        total = self._floor_light[:, first:last] @ weights + nowhere * self.typical
        red, green, blue = (total / (weights.sum() + nowhere)).tolist()
        return red, green, blue

    def _with_styles(self, values: tuple[float, ...]) -> Pixels:
        brightness = np.ones(256, np.float32)
        brightness[self._styles] = values
        changed = np.flatnonzero((brightness[self._luxels.styles] != 1).any(axis=1))
        if not len(changed):
            return self._resting
        atlas = self._resting.copy()
        texels = self._luxels.in_atlas[spans(self._luxels.starts[changed], self._luxels.counts[changed])]
        self._store(atlas, texels, _graded(self._luxels.light(changed, brightness) * self._balance) * _STEPS)
        return atlas

    def _within(self, faces: Indexes, point: Vec3, radius: float, below: float = 0) -> tuple[Indexes, Singles]:
        """The faces near a point, or near the line `below` it, that are turned to it; and its height above each."""
        every, centre = self._faces, np.array(point, np.float32)
        lowest = centre - np.array((radius, radius, radius + below), np.float32)
        mins, maxs = every.mins.take(faces, axis=0), every.maxs.take(faces, axis=0)
        faces = faces[((mins < centre + radius) & (maxs > lowest)).all(axis=1)]
        heights = every.normals.take(faces, axis=0) @ centre - every.distances[faces]
        turned = (heights > -1) & (heights < radius + below)
        return faces[turned], heights[turned]

    def _luxels_of(self, faces: Indexes, point: Vec3) -> tuple[Indexes, Singles]:
        luxels = spans(self._luxels.starts[faces], self._luxels.counts[faces])
        offsets = self._luxels.positions.take(luxels, axis=1) - np.array(point, np.float32)[:, None]
        return self._luxels.in_atlas[luxels], offsets

    @staticmethod
    def _store(atlas: Pixels, texels: Indexes, steps: Singles) -> None:
        red, green, blue = np.minimum(steps + 0.5, 255).astype("<u4", order="C")
        atlas.view("<u4")[:, 0][texels] = red | green << 8 | blue << 16
