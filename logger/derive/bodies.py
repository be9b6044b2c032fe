"""What a frame shows of each pawn: where it is, where it aims, and how it is."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from fragreel.quake2.replay.pawns import ALIVE, DEAD, HEALTH, Pawn, sight_of
from fragreel.quake2.replay.roster import FrameChanges
from fragreel.quake2.replay.world import FARTHEST_PLAYER_STEP, has_jumped, teleported
from fragreel.quake2.state.constants import Stat
from fragreel.quake2.state.frames import Entity, Frame, PlayerState, Vec3, record

HURT = int(Stat.HURT)

_HISTORY = 21  # frames: this one and the 2 s before it
_LATELY = 4  # frames: this one and the 0.3 s before it
_SHOWN, _NONE, _RADIANS = (ALIVE, DEAD), set[int](), math.pi / 180
_ARMOUR, _ARMOUR_ICON = int(Stat.ARMOUR), int(Stat.ARMOUR_ICON)
_POWER_ARMOUR_ICONS = ("i_powershield", "i_powerscreen")


class Body(NamedTuple):
    """`sight` is as `sight_of` gives it. What the recording does not hold is None. `age` counts its unbroken frames."""

    time: float
    alive: bool
    origin: Vec3
    sight: Vec3
    speed: float | None
    health: int | None
    armour: int | None
    age: int
    entity: Entity
    state: PlayerState | None

    @property
    def eye(self) -> Vec3:
        x, y, z = self.origin
        return x, y, z + self.sight[0]

    @property
    def aim(self) -> Vec3:
        """A unit vector."""
        pitch, yaw = self.sight[1] * _RADIANS, self.sight[2] * _RADIANS
        level = math.cos(pitch)
        return level * math.cos(yaw), level * math.sin(yaw), -math.sin(pitch)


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
    """`now` and `before` hold the pawns shown in a frame and the last. A teleport or a gap clears a pawn's past.

    `changed` has each pawn that may have done more than move since the last frame, if only by leaving.
    """

    now: Mapping[Pawn, Body] = {}
    before: Mapping[Pawn, Body] = {}
    history: tuple[Mapping[Pawn, Body], ...] = ()
    changed: Sequence[Pawn] = ()
    pawns: Sequence[Pawn] = ()

    def after(self, frame: Frame, pawns: Mapping[int, Pawn], changes: FrameChanges) -> "Bodies":
        """Those of the next frame."""
        before, now, changed = self.now, {}, list[Pawn]()
        time, entities, players, conditions = frame.time, frame.entities, frame.players, changes.conditions
        teleports = teleported(frame) if frame.happenings.entity_events else _NONE
        is_quiet = changes.is_quiet and not teleports
        for slot, pawn in pawns.items():
            old, entity, state = before.get(pawn), entities.get(slot + 1), players.get(slot)
            if is_quiet and old and entity and state:  # most have only moved
                then, alive, (old_x, old_y, old_z), _, _, health, armour, age, was, had = old
                _, _, offset, view, kick, gun, _, _, _, _, _, _, stats = state
                x, y, z = origin = entity.origin
                step = math.hypot(x - old_x, y - old_y)
                if alive and had and step + abs(z - old_z) <= FARTHEST_PLAYER_STEP:
                    if stats is not had.stats or stats[HURT]:
                        health, armour = _health(frame, stats, old)
                        changed.append(pawn)
                    elif gun != had.gun_model or entity.skin != was.skin or entity.models is not was.models:
                        changed.append(pawn)
                    sight = (offset[2], view[0], view[1]) if kick[0] >= 0 else sight_of(frame, slot)
                    values = time, True, origin, sight, step / (time - then), health, armour, age + 1, entity, state
                    now[pawn] = record(Body, values)
                    continue
            changed.append(pawn)
            if entity and conditions.get(slot) in _SHOWN:
                is_whole = old and not has_jumped(old.entity, entity, frame, teleports)
                now[pawn] = _body(frame, pawn, entity, old if is_whole else None)
        if not changes.is_quiet:
            changed += [pawn for pawn in self.pawns if pawns.get(pawn.slot) is not pawn]
        return record(Bodies, (now, before, (*self.history[1 - _HISTORY :], now), changed, [*pawns.values()]))

    def standing(self) -> list[Pawn]:
        """Those shown who were alive when this frame began."""
        return [pawn for pawn, body in self.now.items() if body.alive or pawn.death == body.time]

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


def _body(frame: Frame, pawn: Pawn, entity: Entity, old: Body | None) -> Body:
    origin, sight, alive = entity.origin, sight_of(frame, pawn.slot), pawn.death is None
    speed, state = None, frame.players.get(pawn.slot)
    if old:
        speed = math.hypot(origin[0] - old.origin[0], origin[1] - old.origin[1]) / (frame.time - old.time)
        if not alive:  # the view of the dead swings round to their killer
            sight = sight[0], old.sight[1], old.sight[2]
    health, armour = _health(frame, state.stats, old) if state else (None, None)
    age = old.age + 1 if old else 1
    return record(Body, (frame.time, alive, origin, sight, speed, health, armour, age, entity, state))


def _health(frame: Frame, stats: tuple[int, ...], old: Body | None) -> tuple[int, int]:
    """And armour."""
    health, armour = stats[HEALTH], stats[_ARMOUR]
    if armour and frame.strings.image(stats[_ARMOUR_ICON]) in _POWER_ARMOUR_ICONS:
        armour = (old.armour if old else None) or 0  # the stat is showing cells
    return health if health > 0 else 0, armour
