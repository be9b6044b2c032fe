"""What a frame shows of each pawn: where it is, where it aims, and how it is."""

import math
from collections import deque
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from fragreel.core.geometry import Vec3
from fragreel.quake2.replay.pawns import Condition, Pawn, sight_of
from fragreel.quake2.replay.world import has_jumped, teleported
from fragreel.quake2.state.constants import Stat
from fragreel.quake2.state.frames import Frame

_HISTORY = 21  # frames: this one and the 2 s before it
_LATELY = 4  # frames: this one and the 0.3 s before it
_POWER_ARMOUR_ICONS = ("i_powershield", "i_powerscreen")


class Body(NamedTuple):
    """`aim` is a unit vector. What the recording does not hold is None."""

    time: float
    alive: bool
    origin: Vec3
    eye: Vec3
    aim: Vec3
    speed: float | None
    health: int | None
    armour: int | None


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


class Bodies:
    """`now` and `before` hold the pawns shown in this frame and the last. A teleport or a gap clears a pawn's past."""

    def __init__(self) -> None:
        self.now: dict[Pawn, Body] = {}
        self.before: dict[Pawn, Body] = {}
        self._histories: dict[Pawn, deque[Body]] = {}
        self._frame: Frame | None = None

    def update(self, frame: Frame, pawns: Mapping[int, Pawn], conditions: Mapping[int, Condition]) -> None:
        self.before, self.now, histories = self.now, {}, {}
        teleports = teleported(frame)
        for slot, pawn in pawns.items():
            if conditions.get(slot) in (Condition.ALIVE, Condition.DEAD) and (entity := frame.entities.get(slot + 1)):
                history = histories[pawn] = self._histories.get(pawn) or deque(maxlen=_HISTORY)
                old = self._frame.entities.get(slot + 1) if self._frame else None
                if old is None or has_jumped(old, entity, frame, teleports):
                    history.clear()
                self.now[pawn] = self._body(frame, pawn, entity.origin, history[-1] if history else None)
                history.append(self.now[pawn])
        self._histories, self._frame = histories, frame

    def latest(self, pawn: Pawn | None) -> Body | None:
        """This frame's body; or the last one's, since a match's final frame has no players in it."""
        return (self.now.get(pawn) or self.before.get(pawn)) if pawn else None

    def past(self, pawn: Pawn | None) -> list[Body]:
        """A pawn's bodies of the last two seconds, oldest first."""
        return list(self._histories.get(pawn, ())) if pawn else []

    def _body(self, frame: Frame, pawn: Pawn, origin: Vec3, old: Body | None) -> Body:
        eye_height, pitch, yaw = sight_of(frame, pawn.slot)
        pitch, yaw = math.radians(pitch), math.radians(yaw)
        aim = (math.cos(pitch) * math.cos(yaw), math.cos(pitch) * math.sin(yaw), -math.sin(pitch))
        eye = (origin[0], origin[1], origin[2] + eye_height)
        if pawn.death is not None and old:  # the view of the dead swings round to their killer
            aim = old.aim
        speed = math.dist(origin[:2], old.origin[:2]) / (frame.time - old.time) if old else None
        health = armour = None
        if state := frame.players.get(pawn.slot):
            health, armour = max(state.stats[Stat.HEALTH], 0), state.stats[Stat.ARMOUR]
            if armour and frame.strings.image(state.stats[Stat.ARMOUR_ICON]) in _POWER_ARMOUR_ICONS:
                armour = (old.armour if old else None) or 0  # the stat is showing cells
        return Body(frame.time, pawn.death is None, origin, eye, aim, speed, health, armour)
