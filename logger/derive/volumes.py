"""Named parts of a map: one around each flag, and any that a designer lists in `maps/NAME.volumes.toml`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from fragreel.core.errors import InputError, LimitError, did_you_mean
from fragreel.core.files import decode_text
from fragreel.core.geometry import Bools, Vec3

if TYPE_CHECKING:
    from fragreel.quake2.assets.tracing import Collision

VOLUMES_VERSION = 1
MAX_VOLUMES = 256

_MARGIN = 32.0  # units that a player must go beyond the edge to leave, so that strafing on it is not a string of events
_KEYS = ("from", "to", "centre", "radius")


class Volume(Protocol):
    @property
    def name(self) -> str: ...

    def holds(self, point: Vec3, was_inside: bool) -> bool: ...


@dataclass(frozen=True)
class VolumeBox:
    name: str
    low: Vec3
    high: Vec3

    def holds(self, point: Vec3, was_inside: bool) -> bool:
        margin = _MARGIN * was_inside
        return all(
            low - margin <= at <= high + margin for low, at, high in zip(self.low, point, self.high, strict=True)
        )


@dataclass(frozen=True)
class Ball:
    name: str
    centre: Vec3
    radius: float

    def holds(self, point: Vec3, was_inside: bool) -> bool:
        return math.dist(point, self.centre) <= self.radius + _MARGIN * was_inside


class FlagVolume:
    """The open space near a flag's stand that connects to it, so that a room behind a wall is not part of the base."""

    _CELL = 32  # units; no wider than a player, so the grid point nearest to one is always in the open
    _WIDEST, _NARROWEST = 512.0, 128.0
    _SHARE_OF_FIELD = 0.3  # of the distance between the stands, so that the two never meet
    _DETOUR = 1.75  # the longest way to the stand along the grid, in radii

    def __init__(self, colour: str, stands: Mapping[str, Vec3], collision: "Collision") -> None:
        self.name, self.centre = f"{colour}FlagVolume", stands[colour]
        field = min((math.dist(self.centre, at) for other, at in stands.items() if other != colour), default=math.inf)
        self._ball = Ball(self.name, self.centre, min(max(field * self._SHARE_OF_FIELD, self._NARROWEST), self._WIDEST))
        self._half = math.ceil((self._ball.radius + _MARGIN) / self._CELL) + 1
        self._reached = self._flood(collision)

    def holds(self, point: Vec3, was_inside: bool) -> bool:
        if not self._ball.holds(point, was_inside):
            return False
        cell = tuple(
            round((at - centre) / self._CELL) + self._half for at, centre in zip(point, self.centre, strict=True)
        )
        return was_inside or bool(self._reached[cell])

    def _flood(self, collision: "Collision") -> Bools:
        steps = np.arange(-self._half, self._half + 1) * self._CELL
        points = np.stack(np.meshgrid(steps, steps, steps, indexing="ij"), axis=-1) + self.centre
        along = [np.moveaxis(points, axis, 0) for axis in range(3)]
        passable = [collision.trace(grid[:-1], grid[1:]) == 1 for grid in along]
        reached = np.zeros(points.shape[:3], np.bool_)
        reached[self._half, self._half, self._half : self._half + 2] = True
        for _ in range(round(self._half * self._DETOUR)):
            before = reached.copy()
            for axis, gates in enumerate(passable):
                old, new = np.moveaxis(before, axis, 0), np.moveaxis(reached, axis, 0)
                new[1:] |= old[:-1] & gates
                new[:-1] |= old[1:] & gates
        return reached


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e7


def _point(table: dict[str, object], key: str, name: str, source: str) -> Vec3:
    value = table[key]
    if not isinstance(value, list) or len(value) != 3 or not all(map(_is_number, value)):
        raise InputError(f"[{name}] {key} should be three numbers, such as [128, -64, 24].", source)
    return (float(value[0]), float(value[1]), float(value[2]))


def _volume(name: str, entry: object, source: str) -> Volume:
    if not isinstance(entry, dict):
        raise InputError(f'"{name}" should stand under a volume\'s name, such as [RailLedge].', source)
    table = {key.lower().replace("center", "centre"): value for key, value in entry.items()}
    for key in table.keys() - _KEYS:
        raise InputError(f'[{name}] has no setting "{key}".{did_you_mean(key, _KEYS)}', source)
    if table.keys() == {"from", "to"}:
        a, b = _point(table, "from", name, source), _point(table, "to", name, source)
        return VolumeBox(
            name,
            (min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2])),
            (max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])),
        )
    if table.keys() == {"centre", "radius"} and _is_number(table["radius"]) and table["radius"] > 0:
        return Ball(name, _point(table, "centre", name, source), float(table["radius"]))
    raise InputError(
        f"[{name}] needs two corners, from and to, or a centre and a radius: a number above 0, with no quotes.", source
    )


def parse_volumes(data: bytes, source: str) -> list[Volume]:
    from fragreel.core.formats.tomlfile import TomlFile  # it loads pydantic, and few maps have such a file

    tables = TomlFile(decode_text(data, source), source).table(VOLUMES_VERSION)
    if len(tables) > MAX_VOLUMES:
        raise LimitError(f"this lists {len(tables)} volumes; the limit is {MAX_VOLUMES}.", source)
    return [_volume(name, table, source) for name, table in tables.items()]
