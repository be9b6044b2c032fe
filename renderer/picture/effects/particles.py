"""Particles. Each is a row of numbers from which a drawer works out its place and look at any age."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fragreel.core.geometry import Floats, Vec3
from fragreel.quake2.state.frames import Rgba
from fragreel.renderer.picture.base.arrays import Singles, Texture
from fragreel.renderer.picture.base.lens import Lens
from fragreel.renderer.picture.base.noise import clouds

LONGEST_LIFE = 1.6
"""Seconds. No style may live longer: that is how far back a picture looks for effects."""
MAX_PARTICLES = 16384
"""In one picture. Past that, the oldest are left out."""

# A row's columns, in the order of the inputs of `particle.vert.glsl`.
_POSITION, _BIRTH, _VELOCITY, _LIFE, _AXIS = slice(3), 3, slice(4, 7), 7, slice(8, 11)
_GRAVITY, _COLOURS, _RADII, _FORM, _TURN, _FADE = 11, slice(12, 20), slice(20, 22), slice(22, 25), 25, 26
_COLUMNS = 27
_SHAPE_SIDE = 64
_BEAM_LENGTH, _LONGEST_LINE = 32.0, 8192.0


class ParticleShape(IntEnum):
    GLOW = 0
    DROP = 1
    PUFF = 2
    STAR = 3
    RING = 4
    BEAM = 5


class ParticleStyle(NamedTuple):
    """A colour's RGB is the light that it adds, and its A the share of the background that it hides.

    `radii` are at birth and at death; `life` is a range of seconds; `drag` is per second. A particle is drawn over
    `streak` seconds of its path. With a `fade` of 1 it ends invisible.
    """

    shape: ParticleShape
    young: Rgba
    old: Rgba
    radii: tuple[float, float]
    life: tuple[float, float]
    drag: float = 0.0
    gravity: float = 0.0
    streak: float = 0.0
    fade: float = 1.0

    def tinted(self, colour: Vec3) -> "ParticleStyle":
        """A style in white, in this colour instead."""
        young, old = ((r * colour[0], g * colour[1], b * colour[2], a) for r, g, b, a in (self.young, self.old))
        return self._replace(young=young, old=old)

    def dimmed(self, share: float) -> "ParticleStyle":
        young, old = ((r * share, g * share, b * share, a * share) for r, g, b, a in (self.young, self.old))
        return self._replace(young=young, old=old)


class Emitter:
    """Collects particles that are born at `time`, unless told otherwise. The same seed gives the same ones."""

    def __init__(self, time: float, seed: int) -> None:
        self.time, self._seed = time, seed
        self._rows: list[Singles] = []

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    @property
    def particles(self) -> Singles:
        return joined(self._rows)

    def emit(
        self,
        style: ParticleStyle,
        count: int,
        at: ArrayLike,
        velocity: ArrayLike = 0,
        delay: ArrayLike = 0,
        axis: ArrayLike = 0,
    ) -> None:
        """Each argument after `count` is for all of them or for each. `axis` is half of a line's length."""
        rows = np.empty((count, _COLUMNS), np.float32)
        rows[:, _POSITION], rows[:, _VELOCITY], rows[:, _AXIS] = at, velocity, axis
        rows[:, _BIRTH] = np.add(self.time, delay)
        rows[:, _GRAVITY], rows[:, _COLOURS], rows[:, _RADII] = style.gravity, (*style.young, *style.old), style.radii
        rows[:, _FORM], rows[:, _FADE] = (style.drag, style.shape, style.streak), style.fade
        rows[:, _LIFE] = self.random.uniform(*style.life, count)
        rows[:, _TURN] = self.random.uniform(0, 2 * np.pi, count)
        self._rows.append(rows)

    def burst(
        self, style: ParticleStyle, count: int, at: ArrayLike, speed: float, push: ArrayLike = 0, room: float = 0
    ) -> None:
        """Particles that fly apart at up to `speed`, from within `room` of a point, all carried along by `push`."""
        scatter = self.scatter(count)
        self.emit(style, count, np.add(at, scatter * room), np.add(push, scatter * speed))

    def beam(self, style: ParticleStyle, start: ArrayLike, end: ArrayLike) -> None:
        """A line, in short lengths so that each has the width and brightness that its own distance calls for."""
        points, step = along(start, end, _BEAM_LENGTH)
        self.emit(style, len(points), points, axis=step / 2)

    def scatter(self, count: int) -> Floats:
        """Vectors in all directions, from 0.3 to 1 long."""
        directions = self.random.normal(size=(count, 3))
        lengths = self.random.uniform(0.3, 1, count) / np.sqrt(np.einsum("ij,ij->i", directions, directions))
        return np.asarray(directions * lengths[:, None])


def along(start: ArrayLike, end: ArrayLike, spacing: float) -> tuple[Floats, Floats]:
    """The middles of equal steps from one point to another, and that step. Each is about `spacing` long."""
    line = np.subtract(end, start, dtype=np.float64)
    count = max(round(min(float(np.sqrt(line @ line)), _LONGEST_LINE) / spacing), 1)
    return np.add(start, np.outer((np.arange(count) + 0.5) / count, line)), line / count


def joined(groups: Iterable[Singles]) -> Singles:
    return np.concatenate([np.empty((0, _COLUMNS), np.float32), *groups])


def alive(particles: Singles, time: float) -> Singles:
    ages = np.float32(time) - particles[:, _BIRTH]
    return particles.compress((ages > 0) & (ages < particles[:, _LIFE]), axis=0)


def framed(particles: Singles, lens: Lens, time: float) -> Singles:
    """Those that may be in the picture."""
    ages = np.float32(time) - particles[:, _BIRTH]
    travel = np.abs(particles[:, _VELOCITY]) @ np.ones(3, np.float32) + np.abs(particles[:, _GRAVITY]) * ages
    reach = travel * ages + particles[:, _RADII] @ np.ones(2, np.float32) + _BEAM_LENGTH
    return particles.compress(lens.sees(particles[:, _POSITION], reach), axis=0)[-MAX_PARTICLES:]


@cache
def shape_pictures() -> Texture:
    """Each shape, side by side: its light in the colour, and its cover in the alpha."""
    y, x = np.mgrid[-1 : 1 : _SHAPE_SIDE * 1j, -1 : 1 : _SHAPE_SIDE * 1j]
    radius, billows = np.hypot(x, y), clouds(_SHAPE_SIDE, 4, 31, roughness=0.6)
    inside = np.clip(1 - radius, 0, 1)
    rays = np.abs(np.cos(3.5 * np.arctan2(y, x))) ** 4
    covers = {
        ParticleShape.GLOW: inside**2 * (3 - 2 * inside) * (0.35 + 0.65 * inside),
        ParticleShape.DROP: np.clip(2.2 * inside, 0, 1) ** 1.5,
        ParticleShape.PUFF: np.clip(2.4 * inside * (0.8 + 0.8 * billows) - 0.12, 0, 1) ** 1.2,
        ParticleShape.STAR: np.clip(inside * (0.7 + 1.1 * rays) + 2 * inside**3, 0, 1) ** 2,
        ParticleShape.RING: np.clip(1 - np.abs(radius - 0.8) / 0.17, 0, 1) ** 2 + 0.15 * (radius < 0.8) * radius,
        ParticleShape.BEAM: np.clip(1.3 - 1.3 * np.abs(x), 0, 1) ** 2,
    }
    cover = np.hstack([covers[shape] for shape in ParticleShape])
    light = cover * np.hstack(
        [0.8 + 0.45 * billows if shape is ParticleShape.PUFF else np.ones_like(x) for shape in ParticleShape]
    )
    return Texture(np.asarray(255 * np.clip(np.stack([light, light, light, cover], axis=-1), 0, 1), np.uint8))
