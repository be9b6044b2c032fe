"""A pawn is one life of one player."""

from dataclasses import dataclass
from enum import Enum, auto

from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.clients import Player
from fragreel.quake2.state.constants import DEATH_FRAMES, PLAYER_MODEL, Effect, MoveType, Stat
from fragreel.quake2.state.frames import Entity, Frame

_GIB = int(Effect.GIB)
_HEAD_LIFT = 32.0  # units above a body that bursts at which the game puts its head


@dataclass(eq=False)
class Pawn:
    """It lasts from `spawn` to `end`, its body included; `end` is the latest frame so far while it is in play.

    `player_name` is the player's name as shown when it spawned. Without `seen_to_spawn`, `spawn` is only when the
    recording first tells of it.
    """

    name: str
    player: Player
    player_name: str
    slot: int
    team: str | None
    spawn: float
    end: float
    death: float | None = None
    seen_to_spawn: bool = True


class Condition(Enum):
    ALIVE = auto()
    DEAD = auto()
    OUT = auto()
    """Watching, gone, or at the intermission."""
    UNSEEN = auto()
    """Out of the recording client's sight."""


# What runs for each player in each frame uses these: a member of an enum is slow to look up, and to index with.
ALIVE, DEAD, _OUT, _UNSEEN = Condition
_FALLEN, _WATCHING, HEALTH = (int(MoveType.DEAD), int(MoveType.GIBBED)), int(MoveType.SPECTATOR), int(Stat.HEALTH)


def condition_of(frame: Frame, slot: int) -> Condition:
    state, body = frame.players.get(slot), frame.entities.get(slot + 1)
    if state and state.move_type in _FALLEN:
        return DEAD
    if body is None or not body.models[0]:
        return _OUT if state or frame.level.viewpoint is None else _UNSEEN
    if state:
        return _OUT if state.move_type == _WATCHING else ALIVE if state.stats[HEALTH] > 0 else DEAD
    return ALIVE if body.models[0] == PLAYER_MODEL and body.frame not in DEATH_FRAMES else DEAD


def body_of(frame: Frame, slot: int) -> Entity | None:
    """A player's entity, living or fallen, if the frame shows them in play."""
    return frame.entities.get(slot + 1) if condition_of(frame, slot) in (ALIVE, DEAD) else None


def as_hit(old: Entity, new: Entity) -> Entity:
    """A player's entity in the frame after `old`; but if it has just burst, where the body was and not the head."""
    if old.models[0] != PLAYER_MODEL or not new.effects & _GIB:
        return new
    return new._replace(origin=(new.origin[0], new.origin[1], new.origin[2] - _HEAD_LIFT))


def sight_of(frame: Frame, slot: int) -> tuple[float, float, float]:
    """How far a present player's eyes are above their origin, and their pitch and yaw."""
    if state := frame.players.get(slot):
        weapon = mod_of(frame.level).weapon_held(frame, slot) if (kick := state.kick_angles[0]) < 0 else None
        return (
            state.view_offset[2],
            state.view_angles[0] + (kick if weapon and weapon.climbs else 0),
            state.view_angles[1],
        )
    body = frame.entities[slot + 1]
    return body.eye_height(mod_of(frame.level).crouching_eye), body.angles[0] * 3, body.angles[1]
