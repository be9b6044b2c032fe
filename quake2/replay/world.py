"""The world between two frames."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.constants import EntityEventKind, MoveType
from fragreel.quake2.state.frames import Entity, Frame, Level, PlayerState, Vec3

_FARTHEST_STEP = 512  # units along an axis in one frame; more is a teleport
FARTHEST_PLAYER_STEP = 256
_FASTEST_MISSILE_STEP = 160
_TELEPORTS = (int(EntityEventKind.PLAYER_TELEPORT), int(EntityEventKind.OTHER_TELEPORT))


class Placed(NamedTuple):
    """An entity at one instant. Its pose is `share` of the way from animation frame `old_frame` to `entity.frame`."""

    entity: Entity
    origin: Vec3
    angles: Vec3
    old_frame: int
    share: float


class View(NamedTuple):
    """A player's sight at one instant; `angles` include the kick. The gun is posed like a `Placed` entity."""

    state: PlayerState
    eye: Vec3
    angles: Vec3
    fov: float
    gun_origin: Vec3
    gun_angles: Vec3
    old_gun_frame: int
    share: float


@dataclass(frozen=True)
class World:
    """`entities` are keyed by number, and `views` by slot."""

    time: float
    level: Level
    strings: ConfigStrings
    entities: Mapping[int, Placed]
    views: Mapping[int, View]


def between(old: Vec3, new: Vec3, share: float) -> Vec3:
    return (old[0] + (new[0] - old[0]) * share, old[1] + (new[1] - old[1]) * share, old[2] + (new[2] - old[2]) * share)


def _turned(old: Vec3, new: Vec3, share: float) -> Vec3:
    pitch, yaw, roll = (a + ((b - a + 180) % 360 - 180) * share for a, b in zip(old, new, strict=True))
    return (pitch, yaw, roll)


def _sum(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def _step(old: Vec3, new: Vec3) -> float:
    return max(abs(new[0] - old[0]), abs(new[1] - old[1]), abs(new[2] - old[2]))


def teleported(frame: Frame) -> set[int]:
    """The entities that this frame put somewhere new, by a teleporter or a respawn."""
    return {event.entity for event in frame.happenings.entity_events if event.kind in _TELEPORTS}


def has_jumped(old: Entity, new: Entity, frame: Frame, teleports: set[int]) -> bool:
    """Whether an entity arrived without travelling, so that it must not be drawn on the way."""
    reach = FARTHEST_PLAYER_STEP if new.number <= frame.level.max_clients else _FARTHEST_STEP
    return new.number in teleports or _step(old.origin, new.origin) > reach


def _placed(old: Entity | None, new: Entity, share: float, frame: Frame, teleports: set[int]) -> Placed:
    if old is new:
        return Placed(new, new.origin, new.angles, new.frame, share)
    is_player = new.number <= frame.level.max_clients
    if old and (is_player or old.models[0] == new.models[0]) and not has_jumped(old, new, frame, teleports):
        pose = old.frame if old.models[0] == new.models[0] else new.frame
        return Placed(new, between(old.origin, new.origin, share), _turned(old.angles, new.angles, share), pose, share)
    # A new missile leaves the muzzle. Anything else just appears.
    flies = not is_player and new.number not in teleports and _step(new.old_origin, new.origin) <= _FASTEST_MISSILE_STEP
    flies = flies and mod_of(frame.level).is_missile(new, frame.strings)
    origin = between(new.old_origin, new.origin, share) if flies else new.origin
    return Placed(new, origin, new.angles, new.frame, share)


def view_between(old: PlayerState | None, new: PlayerState, share: float, jumped: bool) -> View:
    revived = old is not None and old.move_type != new.move_type == MoveType.NORMAL
    if old is None or jumped or revived or _step(old.origin, new.origin) > FARTHEST_PLAYER_STEP:
        old = new
    eye = between(_sum(old.origin, old.view_offset), _sum(new.origin, new.view_offset), share)
    angles = _turned(_sum(old.view_angles, old.kick_angles), _sum(new.view_angles, new.kick_angles), share)
    gun_origin = _sum(eye, between(old.gun_offset, new.gun_offset, share))
    gun_angles = _sum(angles, _turned(old.gun_angles, new.gun_angles, share))
    pose = old.gun_frame if new.gun_frame and old.gun_model == new.gun_model else new.gun_frame
    return View(new, eye, angles, old.fov + (new.fov - old.fov) * share, gun_origin, gun_angles, pose, share)


def world_between(before: Frame, after: Frame, time: float) -> World:
    """The world on its way to `after`, whose entities it holds from the first instant past `before`."""
    span = after.time - before.time
    share = min(max((time - before.time) / span, 0.0), 1.0) if span > 0 else 1.0
    teleports = teleported(after)
    entities = {n: _placed(before.entities.get(n), new, share, after, teleports) for n, new in after.entities.items()}
    views = {
        slot: view_between(before.players.get(slot), new, share, slot + 1 in teleports)
        for slot, new in after.players.items()
    }
    return World(time, after.level, after.strings, entities, views)
