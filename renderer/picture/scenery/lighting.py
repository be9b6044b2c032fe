"""The light on the walls at one instant: the map's own, its flickering styles, passing lights and players' shadows.

All of it goes into the lightmap, so that a wall's pixel costs the same however many lights there are.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fragreel.core.compiling import floats
from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.frames import TICK
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.scenery import light_kernels
from fragreel.renderer.picture.scenery.faces import Faces, Indexes, spans
from fragreel.renderer.picture.scenery.luxels import NO_STYLE, Luxels

HEADROOM = 2.0
"""The light that a full texel of the atlas stands for, where the brightest of the map's own is 1."""
SHADOW_RANGE = 250.0
"""Units from a body, beyond which it darkens nothing."""

_STEPS = 255 / HEADROOM
_CONTRAST = 0.9
_AMBIENT, _DARKEST = 0.04, 0.125
"""Added to all light, and a floor that it eases into: they keep dark corners readable on a small screen."""
_SATURATION, _BALANCE_SHARE = 0.9, 0.3
_UNLIT = 0.6
_PASSING_SHARE = 1.6
"""A passing light of 1, in units of the map's usual light: exposure would make it glare on a dark map otherwise."""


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
        self._luxels = luxels
        self._surfaces = light_kernels.Surfaces(
            faces.mins,
            faces.maxs,
            faces.normals,
            faces.distances,
            luxels.starts,
            luxels.counts,
            luxels.positions,
            luxels.in_atlas,
        )
        self._styles = [int(style) for style in np.unique(luxels.styles) if style != NO_STYLE]
        stored = luxels.light(np.arange(len(luxels.counts)), np.ones(256, np.float32))
        self._balance = _white_balance(stored)
        resting = _graded(stored * self._balance)
        self._resting = np.full((math.prod(luxels.atlas_size), 4), round(_UNLIT * _STEPS), np.uint8)
        self._store(self._resting, luxels.in_atlas, resting * _STEPS)
        floors = np.flatnonzero(faces.normals[luxels.face, 2] > light_kernels.FLOOR_SLOPE)
        floors = floors[luxels.positions[0, floors].argsort(kind="stable")]
        self._floors = luxels.positions.take(floors, axis=1), luxels.in_atlas[floors]
        self.typical = float(np.median(resting.take(floors, axis=1).mean(axis=0))) if len(floors) else _UNLIT
        self._passing_steps = _STEPS * min(_PASSING_SHARE * self.typical, 1)
        self._styled = lru_cache(4)(self._with_styles)

    def atlas(self, strings: ConfigStrings, time: float) -> Pixels:
        """The map's own light. The same array comes back while the styles stay the same: do not change it."""
        step = math.floor(time / TICK + 1e-6)
        patterns = (strings.light_style(style) or "m" for style in self._styles)
        return self._styled(tuple(max(ord(pattern[step % len(pattern)]) - ord("a"), 0) / 12 for pattern in patterns))

    def shine(self, atlas: Pixels, faces: Indexes, lights: Iterable[Light]) -> None:
        """Add passing lights to those of `faces` that they reach."""
        for position, radius, colour in lights:
            steps = floats(colour, self._passing_steps)
            light_kernels.shine(atlas, self._surfaces, faces, floats(position), float(radius), steps)

    def shade(self, atlas: Pixels, faces: Indexes, bodies: Iterable[Vec3]) -> None:
        """Darken the floor under each body, so that it is seen to stand on it or to have left it."""
        for body in bodies:
            light_kernels.shade(atlas, self._surfaces, faces, floats(body))

    def around(self, point: Vec3, strings: ConfigStrings, time: float) -> Vec3:
        """The map's light on the floor under a point, blended over its neighbours so that it never jumps."""
        steps = light_kernels.around(self.atlas(strings, time), *self._floors, floats(point), self.typical * _STEPS)
        red, green, blue = (steps / _STEPS).tolist()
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

    @staticmethod
    def _store(atlas: Pixels, texels: Indexes, steps: Singles) -> None:
        red, green, blue = np.minimum(steps + 0.5, 255).astype("<u4", order="C")
        atlas.view("<u4")[:, 0][texels] = red | green << 8 | blue << 16
