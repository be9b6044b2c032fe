"""A late afternoon above the mountains, as the six pictures of a sky box."""

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.sample.art.noise import Picture, mix, noise, ramp, sampled

SIDE = 512
DEPTH = 1.35
"""The power that the colours are raised to, since a renderer that brightens the walls brightens the sky as well."""

_ELEVATIONS = (-1.0, -0.12, 0.0, 0.07, 0.2, 0.42, 1.0)
_AIR = (
    (0.36, 0.38, 0.52),
    (0.70, 0.56, 0.58),
    (1.00, 0.70, 0.44),
    (0.98, 0.72, 0.54),
    (0.68, 0.64, 0.72),
    (0.30, 0.48, 0.76),
    (0.13, 0.27, 0.58),
)
_RANGES = ((0.075, 0.030, (0.66, 0.58, 0.68)), (0.020, 0.028, (0.47, 0.44, 0.58)), (-0.060, 0.030, (0.30, 0.32, 0.45)))
"""Each range of mountains, farthest first: its mean height, how jagged it is, and its colour."""


def sky_box(sun: Vec3) -> dict[str, Picture]:
    """The pictures by the suffix of their file's name. `sun` is the unit vector towards it."""
    steps = np.linspace(-1, 1, SIDE, dtype=np.float32)
    a, b = np.meshgrid(steps, -steps)
    one = np.ones_like(a)
    faces = {"rt": (one, -a, b), "lf": (-one, a, b), "bk": (a, one, b), "ft": (-a, -one, b)}
    faces |= {"up": (-b, -a, one), "dn": (b, -a, -one)}
    length, clouds = np.sqrt(a * a + b * b + 1), noise((512, 512), 21, 1.75)
    return {name: _view(x / length, y / length, z / length, sun, clouds) ** DEPTH for name, (x, y, z) in faces.items()}


def _view(x: Picture, y: Picture, z: Picture, sun: Vec3, clouds: Picture) -> Picture:
    shades = np.stack([np.interp(np.linspace(-1, 1, 2048), _ELEVATIONS, part) for part in zip(*_AIR, strict=True)], -1)
    air = shades.astype(np.float32)[((z + 1) * 1023.5).astype(np.intp)]
    if z.max() < -0.5:
        return np.asarray(air)
    towards_sun = x * sun[0] + y * sun[1] + z * sun[2] - 1
    air = mix(air, (1.15, 0.88, 0.56), 0.8 * np.exp(8 * towards_sun))
    air = _clouded(air, x, y, z, sun, clouds, np.exp(2.5 * towards_sun))
    air = mix(air, (1.1, 1.0, 0.84), np.minimum(1.8 * np.exp(700 * towards_sun) + 0.5 * np.exp(40 * towards_sun), 1))
    return _with_mountains(air, np.arctan2(y[0], x[0]), z) if z.min() < 0 else air


def _clouded(air: Picture, x: Picture, y: Picture, z: Picture, sun: Vec3, clouds: Picture, glare: Picture) -> Picture:
    """A flat layer, bright on the side of each cloud that thins towards the sun."""
    reach = 70 / (np.maximum(z, 0) + 0.14)
    across, down = 0.7 * x * reach + 90, y * reach + 200
    depth = sampled(clouds, across, down)
    lit = ramp(depth - sampled(clouds, across + 5 * sun[0], down + 5 * sun[1]) - 0.3 * depth, -0.9, 0.3)
    colour = mix(mix((0.55, 0.52, 0.66), (1.0, 0.86, 0.74), lit), (1.0, 0.92, 0.74), 0.6 * glare)
    return mix(air, colour, 0.92 * ramp(depth, 0.1, 1.3) * ramp(z, 0.02, 0.2))


def _with_mountains(air: Picture, bearings: Picture, z: Picture) -> Picture:
    for seed, (height, jagged, colour) in enumerate(_RANGES):
        peaks = 0.8 - np.abs(noise((1, 1024), 30 + seed, 1.15, stretch=0.4)[0])
        skyline = np.interp(bearings, np.linspace(-np.pi, np.pi, 1024, endpoint=False), peaks, period=2 * np.pi)
        below = np.asarray(height + 1.6 * jagged * skyline - z, np.float32)
        air = mix(air, colour, ramp(below, 0, 0.004) * (1 - 0.7 * ramp(z, height, height - 0.2)) * ramp(z, -0.5, -0.2))
    return air
