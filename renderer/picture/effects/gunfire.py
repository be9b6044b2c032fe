"""Muzzle flashes: the light that each shot throws, and the flame at the end of the barrel."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fragreel.quake2.mods.rows import Muzzle
from fragreel.quake2.replay.world import World
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.lens import placing
from fragreel.renderer.picture.effects.particles import Emitter, ParticleShape, ParticleStyle
from fragreel.renderer.picture.scenery.lighting import Light

FLASH_TIME = 0.085
"""Seconds: a little under a frame, so that automatic fire flickers."""

SHOT_MEMORY = 0.6  # seconds, for recoil

_LIGHT_RADIUS, _LIGHT_STRENGTH = 220.0, 1.2
_MUZZLE = (24.0, -6.0, 14.0, 1.0)
"""Forward, left and up of the shooter's origin."""
_FLAME = ParticleStyle(ParticleShape.STAR, (1.0, 1.0, 1.0, 0.15), (1.0, 1.0, 1.0, 0.15), (1.0, 1.0), (1.0, 1.0), fade=0)


class Gunshot(NamedTuple):
    """A weapon that was fired `age` seconds ago. `seed` is the same at every instant of it."""

    entity: int
    muzzle: Muzzle
    silenced: bool
    age: float
    seed: int

    @property
    def strength(self) -> float:
        return max(1 - (self.age / FLASH_TIME) ** 2, 0) * (0.4 if self.silenced else 1)


def flash_lights(shots: Iterable[Gunshot], world: World) -> Iterator[Light]:
    for shot in shots:
        if shot.strength and (shooter := world.entities.get(shot.entity)):
            x, y, z, _ = (_MUZZLE @ placing(shooter.origin, shooter.angles)).tolist()
            red, green, blue = (part * shot.strength * _LIGHT_STRENGTH for part in shot.muzzle.colour)
            yield Light((x, y, z), _LIGHT_RADIUS, (red, green, blue))


def flame(shot: Gunshot, time: float, muzzle: Singles, forward: Singles, scale: float) -> Singles:
    """The particles of a shot's flame at this instant."""
    colour, size = shot.muzzle.colour, shot.muzzle.radius
    red, green, blue = (1.9 * part * shot.strength for part in colour)
    radius = scale * size * (0.7 + 0.5 * shot.age / FLASH_TIME)
    style = _FLAME.tinted((red, green, blue))._replace(radii=(radius, radius))
    out = Emitter(time, shot.seed)
    out.emit(style, 1, muzzle + 0.3 * radius * forward)
    jet = style._replace(shape=ParticleShape.GLOW, radii=(radius / 2, radius / 2))
    out.emit(jet, 1, muzzle + 0.9 * radius * forward, axis=0.9 * radius * forward)
    return out.particles
