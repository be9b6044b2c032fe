"""How each kind of particle looks and moves. Those in white are there to be tinted."""

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.state.frames import TICK
from fragreel.renderer.picture.effects.particles import ParticleShape, ParticleStyle

FIRE_LIGHT: Vec3 = (1.0, 0.62, 0.28)
BLASTER_LIGHT: Vec3 = (1.0, 0.8, 0.25)
BFG_LIGHT: Vec3 = (0.25, 1.0, 0.25)
RAIL_LIGHT: Vec3 = (0.35, 0.55, 1.0)
RED_LIGHT: Vec3 = (1.0, 0.16, 0.12)
BLUE_LIGHT: Vec3 = (0.16, 0.32, 1.0)
WHITE: Vec3 = (1.0, 1.0, 1.0)

_UNTIL_RESENT = (TICK + 0.002, TICK + 0.002)
"""The life of a line that is sent anew in every frame, with enough over that rounding never leaves a gap."""

SPARK = ParticleStyle(
    ParticleShape.DROP, (1.6, 1.3, 0.7, 0.3), (1.0, 0.3, 0.05, 0.3), (0.55, 0.3), (0.2, 0.5), 2.5, 320, streak=0.012
)
EMBER = SPARK._replace(radii=(0.9, 0.45), life=(0.4, 1.0), drag=2.2, gravity=170, streak=0.018)
MOTE = ParticleStyle(
    ParticleShape.DROP, (1.5, 1.5, 1.5, 0.4), (0.9, 0.9, 0.9, 0.3), (1.0, 0.5), (0.4, 0.8), 2.0, 40, streak=0.012
)
RISING_MOTE = MOTE._replace(gravity=-90, life=(0.45, 0.9), streak=0.03, radii=(0.8, 0.4))
CHIP = ParticleStyle(ParticleShape.DROP, (0.2, 0.19, 0.17, 1), (0.14, 0.13, 0.12, 1), (0.7, 0.6), (0.3, 0.6), 1.0, 420)
DUST = ParticleStyle(
    ParticleShape.PUFF, (0.26, 0.25, 0.22, 0.45), (0.13, 0.125, 0.12, 0.26), (2.0, 8.0), (0.4, 0.7), 4.0, -12
)
FLASH = ParticleStyle(ParticleShape.GLOW, (2.0, 2.0, 2.0, 0), (0.8, 0.8, 0.8, 0), (5.0, 9.0), (0.1, 0.1))

BLOOD = ParticleStyle(
    ParticleShape.DROP, (0.66, 0.03, 0.02, 1), (0.36, 0.01, 0.01, 1), (0.95, 0.7), (0.35, 0.8), 1.5, 300, streak=0.01
)
BLOOD_MIST = ParticleStyle(
    ParticleShape.PUFF, (0.42, 0.02, 0.015, 0.6), (0.1, 0.005, 0.005, 0.25), (3.0, 10.0), (0.3, 0.55), 4.0, 30
)
SPRAY = ParticleStyle(
    ParticleShape.DROP, (0.8, 0.8, 0.8, 0.8), (0.6, 0.6, 0.6, 0.7), (1.0, 0.7), (0.4, 0.7), 0.8, 360, streak=0.012
)
BUBBLE = ParticleStyle(ParticleShape.RING, (0.7, 0.8, 0.9, 0.5), (0.6, 0.7, 0.8, 0.4), (1.2, 1.9), (0.7, 1.2), 1.0, -24)
FLY = ParticleStyle(ParticleShape.DROP, (0.02, 0.02, 0.02, 1), (0.02, 0.02, 0.02, 1), (0.7, 0.7), (0.25, 0.4))

BLAST = ParticleStyle(ParticleShape.GLOW, (1.3, 1.3, 1.3, 0), (0.25, 0.25, 0.25, 0), (36.0, 60.0), (0.18, 0.18))
FIREBALL = ParticleStyle(
    ParticleShape.PUFF, (1.55, 0.72, 0.14, 0.95), (0.12, 0.0, 0.0, 0.8), (11.0, 31.0), (0.4, 0.7), 5.0, -40
)
HEART = ParticleStyle(
    ParticleShape.PUFF, (1.6, 1.45, 0.9, 0.4), (1.0, 0.35, 0.02, 0.1), (9.0, 22.0), (0.25, 0.4), 5.0, -40
)
PLASMA = ParticleStyle(ParticleShape.PUFF, (0.7, 1.5, 0.5, 0.3), (0.0, 0.35, 0.04, 0.1), (12.0, 36.0), (0.4, 0.7), 4.0)
SOOT = ParticleStyle(
    ParticleShape.PUFF, (0.09, 0.06, 0.04, 0.7), (0.07, 0.07, 0.07, 0.3), (14.0, 36.0), (0.7, 1.1), 3.0, -30
)
SHOCK = ParticleStyle(ParticleShape.RING, (0.6, 0.6, 0.6, 0), (0.1, 0.1, 0.1, 0), (10.0, 80.0), (0.22, 0.22))

SMOKE = ParticleStyle(
    ParticleShape.PUFF, (0.24, 0.23, 0.22, 0.42), (0.07, 0.07, 0.07, 0.14), (2.2, 8.0), (0.7, 1.1), 1.5, -8
)
THIN_SMOKE = SMOKE._replace(radii=(1.3, 4.5), life=(0.5, 0.8))
EXHAUST = ParticleStyle(ParticleShape.PUFF, (1.7, 1.2, 0.45, 0.3), (0.8, 0.12, 0.0, 0.2), (3.6, 2.0), (0.07, 0.12))

RAIL_CORE = ParticleStyle(ParticleShape.BEAM, (1.7, 1.7, 1.7, 0.5), (0.3, 0.35, 0.45, 0.2), (1.1, 1.8), (0.7, 0.7))
RAIL_GLOW = ParticleStyle(ParticleShape.BEAM, (0.16, 0.3, 0.7, 0), (0.0, 0.03, 0.15, 0), (5.0, 8.0), (0.4, 0.4))
RAIL_SPIRAL = ParticleStyle(
    ParticleShape.DROP, (0.3, 0.62, 1.3, 0.55), (0.08, 0.2, 0.7, 0.35), (0.85, 0.7), (0.85, 1.1), 0.6
)

LASER = ParticleStyle(ParticleShape.BEAM, (1.2, 1.2, 1.2, 0.3), (1.2, 1.2, 1.2, 0.3), (2.5, 2.5), _UNTIL_RESENT, fade=0)
CABLE = LASER._replace(young=(0.4, 0.38, 0.33, 1), old=(0.4, 0.38, 0.33, 1), radii=(1.1, 1.1))
HALO = ParticleStyle(ParticleShape.GLOW, (1.0, 1.0, 1.0, 0), (1.0, 1.0, 1.0, 0), (12.0, 12.0), (TICK, TICK), fade=0)
LASER_DOT = HALO._replace(shape=ParticleShape.DROP, young=(2.0, 0.25, 0.15, 0.9), radii=(1.3, 1.3))
LASER_BLOOM = HALO._replace(young=(0.9, 0.05, 0.03, 0.2), radii=(5.0, 5.0))
TRACER = LASER._replace(young=(1.5, 1.15, 0.6, 0.45), radii=(0.5, 0.5))
BULLET_STREAK = LASER._replace(young=(1.8, 1.5, 0.9, 0.5), radii=(1.0, 1.0))
BULLET = HALO._replace(young=(2.2, 1.8, 1.1, 0.3), radii=(4.0, 4.0))
BLADE_STREAK = ParticleStyle(ParticleShape.BEAM, (0.8, 0.95, 1.2, 0.5), (0.15, 0.35, 0.8, 0.3), (1.1, 0.7), (0.5, 0.5))
BLADE_GLINT = HALO._replace(young=(0.4, 0.5, 0.65, 0), radii=(15.0, 15.0))

_STOCK_RANGES: dict[range, Vec3] = {
    range(0xB0, 0xC0): (0.4, 0.6, 0.9),
    range(0xD0, 0xD8): (0.2, 1.0, 0.2),
    range(0xD8, 0xE0): (1.0, 0.95, 0.3),
    range(0xE0, 0xE8): (1.0, 0.55, 0.1),
    range(0xF1, 0xF4, 2): (0.2, 0.3, 1.0),
    range(0xE8, 0xF4): (1.0, 0.12, 0.1),
}
"""The hues of those palette indexes that the stock game gives to lasers and sparks."""


def indexed_colour(index: int, palette: Pixels | None) -> Vec3:
    """A palette's colour, at full brightness."""
    if palette is None:
        return next((colour for indexes, colour in _STOCK_RANGES.items() if index & 0xFF in indexes), WHITE)
    red, green, blue = (palette[index & 0xFF] / max(int(palette[index & 0xFF].max()), 1)).tolist()
    return red, green, blue
