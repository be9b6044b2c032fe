"""What a frame shows of each pawn: where it is, where it aims, and how it is."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from fragreel.quake2.replay.pawns import ALIVE, DEAD, HEALTH, Condition, Pawn, sight_of
from fragreel.quake2.replay.world import FARTHEST_PLAYER_STEP, has_jumped, teleported
from fragreel.quake2.state.constants import Stat
from fragreel.quake2.state.frames import Entity, Frame, Vec3, record

_HISTORY = 21  # frames: this one and the 2 s before it
_LATELY = 4  # frames: this one and the 0.3 s before it
_SHOWN, _NONE, _RADIANS = (ALIVE, DEAD), set[int](), math.pi / 180
_ARMOUR, _ARMOUR_ICON = int(Stat.ARMOUR), int(Stat.ARMOUR_ICON)
_POWER_ARMOUR_ICONS = ("i_powershield", "i_powerscreen")


class Body(NamedTuple):
    """`aim` is a unit vector. What the recording does not hold is None. `age` counts its unbroken frames."""

    time: float
    alive: bool
    origin: Vec3
    eye: Vec3
    aim: Vec3
    speed: float | None
    health: int | None
    armour: int | None
    age: int


def degrees_off(body: Body, point: Vec3) -> float:
    """The angle between a body's aim and the line from its eye to a point."""
    (x, y, z), (ax, ay, az) = body.eye, body.aim
    along = (point[0] - x) * ax + (point[1] - y) * ay + (point[2] - z) * az
    return math.degrees(math.acos(max(-1.0, min(1.0, along / (math.dist(point, body.eye) or 1.0)))))


def _degrees_between(one: Body, other: Body) -> float:
    return math.degrees(2 * math.asin(min(math.dist(one.aim, other.aim) / 2, 1.0)))


def turn_of(past: list[Body]) -> tuple[int, int] | tuple[None, None]:
    """In the last 0.3 s: the most degrees between an aim and the latest, and the most degrees a second."""
    if len(past) < _LATELY:
        return None, None
    lately = past[-_LATELY:]
    speeds = (_degrees_between(one, other) / (other.time - one.time) for one, other in pairwise(lately))
    return round(max(_degrees_between(body, past[-1]) for body in lately)), round(max(speeds))


def crossing_speed(past: list[Body], eye: Vec3) -> int | None:
    """Units a second across the line from an eye, in the 0.2 s before the last frame, in which a hit throws a body."""
    if len(past) < _LATELY:
        return None
    first, last = past[-_LATELY], past[-2]
    moved = [new - old for new, old in zip(last.origin, first.origin, strict=True)]
    along = sum(step * (at - start) for step, at, start in zip(moved, last.origin, eye, strict=True))
    across = math.hypot(*moved) ** 2 - (along / (math.dist(last.origin, eye) or 1.0)) ** 2
    return round(math.sqrt(max(across, 0.0)) / (last.time - first.time))


class Bodies(NamedTuple):
    """`now` and `before` hold the pawns shown in a frame and the last. A teleport or a gap clears a pawn's past."""

    now: Mapping[Pawn, Body] = {}
    before: Mapping[Pawn, Body] = {}
    history: tuple[Mapping[Pawn, Body], ...] = ()
    entities: Mapping[int, Entity] = {}

    def after(self, frame: Frame, pawns: Mapping[int, Pawn], conditions: Mapping[int, Condition]) -> "Bodies":
        """Those of the next frame."""
        before, now, entities = self.now, {}, frame.entities
        teleports = teleported(frame) if frame.happenings.entity_events else _NONE
        for slot, pawn in pawns.items():
            if conditions.get(slot) in _SHOWN and (entity := entities.get(slot + 1)):
                old, was = before.get(pawn), self.entities.get(slot + 1)
                is_near = was and not teleports and math.dist(was.origin, entity.origin) <= FARTHEST_PLAYER_STEP
                if not is_near and (was is None or has_jumped(was, entity, frame, teleports)):
                    old = None
                now[pawn] = _body(frame, pawn, entity.origin, old)
        return record(Bodies, (now, before, (*self.history[1 - _HISTORY :], now), entities))

    def latest(self, pawn: Pawn | None) -> Body | None:
        """This frame's body; or the last one's, since a match's final frame has no players in it."""
        return (self.now.get(pawn) or self.before.get(pawn)) if pawn else None

    def vital(self, pawn: Pawn, time: float) -> Body | None:
        """The same, but one who has just died is as they were."""
        return (self.before.get(pawn) if pawn.death == time else None) or self.now.get(pawn) or self.before.get(pawn)

    def past(self, pawn: Pawn | None) -> list[Body]:
        """A pawn's bodies of the last two seconds, oldest first."""
        body = self.now.get(pawn) if pawn else None
        return [bodies[pawn] for bodies in self.history[-body.age :]] if pawn and body else []


def _body(frame: Frame, pawn: Pawn, origin: Vec3, old: Body | None) -> Body:
    (x, y, z), (eye_height, pitch, yaw), alive = origin, sight_of(frame, pawn.slot), pawn.death is None
    if old and not alive:  # the view of the dead swings round to their killer
        aim = old.aim
    else:
        pitch, yaw = pitch * _RADIANS, yaw * _RADIANS
        level = math.cos(pitch)
        aim = (level * math.cos(yaw), level * math.sin(yaw), -math.sin(pitch))
    speed = health = armour = None
    if old:
        speed = math.hypot(x - old.origin[0], y - old.origin[1]) / (frame.time - old.time)
    if state := frame.players.get(pawn.slot):
        stats = state.stats
        health, armour = stats[HEALTH] if stats[HEALTH] > 0 else 0, stats[_ARMOUR]
        if armour and frame.strings.image(stats[_ARMOUR_ICON]) in _POWER_ARMOUR_ICONS:
            armour = (old.armour if old else None) or 0  # the stat is showing cells
    age = old.age + 1 if old else 1
    return record(Body, (frame.time, alive, origin, (x, y, z + eye_height), aim, speed, health, armour, age))
