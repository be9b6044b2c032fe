"""Stand-ins for wall textures: stone, metal, wood and the like, chosen by the missing texture's name."""

import re
import zlib
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.bsp import Surface
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.noise import clouds, noise

UNITS = 128
"""The width and height of wall that a material covers."""

_SIDE = 256
_SHADES = ((1.0, 1.0, 1.0), (0.8, 0.84, 0.9), (1.1, 1.04, 0.94))
_Y, _X = np.mgrid[:_SIDE, :_SIDE].astype(np.float32)


class StandInMaterial(NamedTuple):
    """`pattern` gives brightness about 1. `colour` is as dark as the game's own textures, from 0 to 255."""

    pattern: Callable[[], Singles]
    colour: Vec3


def _relief(height: Singles, strength: float) -> Singles:
    """How a bumpy surface looks when lit from the upper left."""
    return np.asarray(strength * (height - np.roll(height, (1, 1), axis=(0, 1))), np.float32)


@cache
def _grain() -> Singles:
    rough = clouds(_SIDE, 16, 1, roughness=0.7)
    return np.asarray(1 + 0.11 * clouds(_SIDE, 4, 2, roughness=0.65) + _relief(rough, 0.13), np.float32)


def _blocks(width: int, height: int, stagger: float, variety: float, wear: float) -> Singles:
    """Bevelled blocks with dark joints. Sizes are in texels; `wear` roughens the edges."""
    row = _Y // height
    x = (_X + row % 2 * stagger * width) % _SIDE
    within_x, within_y = x % width, _Y % height
    edge = np.minimum(np.minimum(within_x, width - within_x), np.minimum(within_y, height - within_y))
    raised = np.clip((edge + wear * noise(_SIDE, 32, 3) - 0.3) / (2 + wear), 0, 1)
    tones = np.random.default_rng(width + height).uniform(-variety, variety, (_SIDE, _SIDE)).astype(np.float32)
    tone = 1 + tones[row.astype(np.intp), (x // width).astype(np.intp)]
    return np.asarray(tone * (0.52 + 0.53 * raised) + _relief(raised, 0.5), np.float32)


def _panels(width: int, height: int) -> Singles:
    to_x, to_y = (np.abs(np.abs(at % side - side / 2) - (side / 2 - 8)) for at, side in ((_X, width), (_Y, height)))
    rivets = np.clip(3 - np.hypot(to_x, to_y), 0, 1)
    brushed = 1 + 0.04 * noise(_SIDE, (64, 4), 4) + _relief(rivets, 0.55)
    return np.asarray(_blocks(width, height, 0, 0.08, 0) * brushed * (0.4 + 0.6 * _grain()), np.float32)


@cache
def _masonry() -> Singles:
    return _blocks(64, 32, 0.5, 0.13, 1.4) * _grain()


@cache
def _flagstones() -> Singles:
    return _blocks(64, 64, 0, 0.1, 0.9) * _grain()


@cache
def _slabs() -> Singles:
    return _blocks(128, 128, 0.5, 0.05, 0.4) * _grain()


@cache
def _plating() -> Singles:
    return _panels(64, 128)


@cache
def _edging() -> Singles:
    return _panels(64, 32)


@cache
def _planks() -> Singles:
    return np.asarray(_blocks(256, 32, 0.4, 0.15, 0.3) * (1 + 0.13 * noise(_SIDE, (4, 128), 5)) * (0.5 + _grain() / 2))


@cache
def _grating() -> Singles:
    return np.asarray((1.75 - _blocks(16, 16, 0, 0.03, 0)) * _grain(), np.float32)


@cache
def _bars() -> Singles:
    """0 between the bars."""
    bar = np.arange(_SIDE) % 16 < 2
    return np.asarray((bar | bar[:, None]) * _grain(), np.float32)


@cache
def _crags() -> Singles:
    ridges = np.abs(clouds(_SIDE, 4, 6))
    return np.asarray((0.85 + 0.5 * ridges + _relief(ridges, 2.2)) * _grain(), np.float32)


@cache
def _ripples() -> Singles:
    return np.asarray(0.8 + 0.6 * np.clip(1 - 2 * np.abs(clouds(_SIDE, 4, 7, roughness=0.4)), 0, 1) ** 2, np.float32)


@cache
def _diffuser() -> Singles:
    return np.asarray(0.55 + 0.45 * _blocks(16, 16, 0, 0.02, 0), np.float32)


_LAVA, _SLIME, _WATER = (
    StandInMaterial(_ripples, (215, 84, 16)),
    StandInMaterial(_ripples, (58, 104, 28)),
    StandInMaterial(_ripples, (38, 74, 88)),
)
_GLASS, _LAMP = StandInMaterial(_grain, (105, 130, 140)), StandInMaterial(_diffuser, (255, 236, 196))
FENCE = StandInMaterial(_bars, (96, 98, 100))
_FLOOR, _WALL = StandInMaterial(_flagstones, (62, 65, 68)), StandInMaterial(_slabs, (78, 75, 70))
_BY_NAME = {
    "wood|plank|crate|box|fence": StandInMaterial(_planks, (88, 63, 40)),
    "grass|moss|musgo|leaf|hedge": StandInMaterial(_grain, (58, 68, 42)),
    "grat|grill|vent": StandInMaterial(_grating, (58, 60, 62)),
    "trim|stair|step|edge|beam|supp": StandInMaterial(_edging, (72, 62, 52)),
    "rock|cliff|cave|mine|mont": StandInMaterial(_crags, (78, 67, 55)),
    "sand|dirt|mud|ground": StandInMaterial(_grain, (90, 75, 54)),
    "street|road|asphalt|roof|carpet": StandInMaterial(_grain, (60, 60, 62)),
    "floor|flor|flr|tile|walk|flat": _FLOOR,
    "met|mtl|steel|iron|rust|pip|door|plat|comp|tech(?!o)|base|clock": StandInMaterial(_plating, (62, 67, 74)),
    "brick|bric|stone|block|castle|gothic|house|arc|/cb": StandInMaterial(_masonry, (80, 78, 74)),
    "ceil|concr|cement|crete": StandInMaterial(_slabs, (70, 70, 70)),
}
"""The first pattern that is found in a texture's name decides."""

_LAMP_NAME = re.compile("li(ght|te)|lamp|lt[_0-9]")


def material_for(name: str, flags: int, is_floor: bool) -> StandInMaterial:
    """A stand-in for a texture with these surface flags. One of three shades tells neighbours of one kind apart."""
    if flags & Surface.WARP:
        return _LAVA if re.search("lava|fire", name) else _SLIME if re.search("slime|sewer|tox", name) else _WATER
    if flags & (Surface.ALPHA_33 | Surface.ALPHA_66):
        return _GLASS
    if flags & Surface.ALPHA_TEST:
        return FENCE
    if flags & Surface.LIGHT and _LAMP_NAME.search(name):
        return _LAMP
    named = (material for pattern, material in _BY_NAME.items() if re.search(pattern, name))
    pattern, colour = next(named, _FLOOR if is_floor else _WALL)
    red, green, blue = np.multiply(colour, _SHADES[zlib.crc32(name.encode()) % len(_SHADES)]).tolist()
    return StandInMaterial(pattern, (red, green, blue))
