"""The plain values that a demo is made of. Client slot s is entity s + 1; positions are in world units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from fragreel.core.events import FLASH_LEAD
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.constants import Effect

TICK = 0.1
"""Seconds from one frame to the next."""

Vec3 = tuple[float, float, float]  # as in `core.geometry`, which would make reading wait for NumPy
Rgba = tuple[float, float, float, float]
ZERO: Vec3 = (0.0, 0.0, 0.0)

record = tuple.__new__
"""`record(Entity, values)` is `Entity(*values)` in a third of the time."""

CROUCH_FRAMES = range(135, 178)
STANDING_EYE, CROUCHING_EYE = 22.0, -2.0
_MISSILE_EFFECTS = int(Effect.BLASTER | Effect.ROCKET | Effect.GRENADE | Effect.HYPERBLASTER | Effect.BFG)


class Entity(NamedTuple):
    """One object's state. `models` are model indexes (0 none, 255 the player's own); the flags are in `constants`.

    `old_origin` means something only for a beam (its far end) and on an entity's first frame (where it came from).
    `sound` is a looping sound's index.
    """

    number: int
    models: tuple[int, int, int, int] = (0, 0, 0, 0)
    frame: int = 0
    skin: int = 0
    effects: int = 0
    renderfx: int = 0
    origin: Vec3 = ZERO
    angles: Vec3 = ZERO
    old_origin: Vec3 = ZERO
    sound: int = 0
    solid: int = 0
    alpha: float = 1.0
    scale: float = 1.0

    @property
    def has_missile_effect(self) -> bool:
        """Whether it has the trail or glow of a rocket, grenade, bolt or BFG ball."""
        return bool(self.effects & _MISSILE_EFFECTS)

    def eye_height(self, crouching: float = CROUCHING_EYE) -> float:
        """Of a player's body, above its origin."""
        return crouching if self.frame in CROUCH_FRAMES else STANDING_EYE

    def posed_as(self, player: "PlayerState") -> "Entity":
        """This body, standing where the player does. It leans by a third of their pitch."""
        pitch, yaw, _ = player.view_angles
        return record(Entity, (*self[:6], player.origin, (pitch / 3, yaw, 0.0), *self[8:]))


class PlayerState(NamedTuple):
    """What one client sees. The eye is `origin + view_offset`; `blend` is the screen's tint, each part from 0 to 1."""

    move_type: int = 0
    origin: Vec3 = ZERO
    view_offset: Vec3 = ZERO
    view_angles: Vec3 = ZERO
    kick_angles: Vec3 = ZERO
    gun_model: int = 0
    gun_frame: int = 0
    gun_offset: Vec3 = ZERO
    gun_angles: Vec3 = ZERO
    blend: Rgba = (0.0, 0.0, 0.0, 0.0)
    fov: float = 90.0
    view_flags: int = 0
    stats: tuple[int, ...] = (0,) * 64


class Print(NamedTuple):
    """A line of text as sent, colour bits included. `to` is the slot that it was for, or None if for everyone."""

    level: int
    text: str
    to: int | None = None


class Sound(NamedTuple):
    """`name` is as in the configstring. With no `position`, the sound follows `entity`. `delay` is in seconds."""

    name: str
    entity: int
    channel: int
    volume: float = 1.0
    attenuation: float = 1.0
    delay: float = 0.0
    position: Vec3 | None = None


class MuzzleFlash(NamedTuple):
    """`kind` is a `constants.Flash`."""

    entity: int
    kind: int
    silenced: bool = False


class TempEntity(NamedTuple):
    """A passing effect; `kind` is a `constants.Temp`. A line runs from `position` to `end`."""

    kind: int
    position: Vec3 = ZERO
    end: Vec3 = ZERO
    direction: Vec3 = ZERO
    amount: int = 0
    colour: int = 0
    entity: int = 0


class EntityEvent(NamedTuple):
    """A footstep, a fall, a teleport or an item's return; `kind` is a `constants.EntityEventKind`."""

    entity: int
    kind: int
    position: Vec3


@dataclass(eq=False)
class Level:
    """One map's stretch of a recording, from `start` to `end` in demo seconds. `end` grows while it is being read.

    `gamedir` is the mod's folder, `baseq2` for the stock game. `viewpoint` is the recording client's slot in a `.dm2`,
    which holds only what that client saw; it is None where every player is recorded, and -1 for a relay's viewer
    who has no slot. `dummy` is the server's own spectator, and `server_count` its number for this loading of the map.
    It `lacks_messages` if the server left out the prints that go to single players (`sv_mvd_nomsgs 1`).
    `mod` belongs to the layer above: read it with `mods.registry.mod_of`.
    """

    map_name: str
    title: str
    gamedir: str
    checksum: int | None
    protocol: int
    max_clients: int
    viewpoint: int | None
    dummy: int | None
    start: float
    end: float
    server_count: int | None = None
    lacks_messages: bool = False
    mod: object = None


@dataclass(slots=True)
class Happenings:
    """What happened during one frame, each list in the order sent. A centre print that went to many comes once."""

    prints: list[Print] = field(default_factory=list)
    sounds: list[Sound] = field(default_factory=list)
    flashes: list[MuzzleFlash] = field(default_factory=list)
    temp_entities: list[TempEntity] = field(default_factory=list)
    entity_events: list[EntityEvent] = field(default_factory=list)
    centre_prints: list[str] = field(default_factory=list)

    def fork(self) -> "Happenings":
        return Happenings(*(list(getattr(self, one.name)) for one in fields(self)))

    @property
    def count(self) -> int:
        texts = len(self.prints) + len(self.centre_prints)
        return texts + len(self.sounds) + len(self.flashes) + len(self.temp_entities) + len(self.entity_events)


@dataclass(slots=True)
class Frame:
    """The whole world at one tick. `entities` are keyed by number and `players` by slot. Treat it as read-only.

    `hit` is when, since the frame before, a shot landed. It is known once the recording's events have been derived.
    A decoder may give two short cuts: `changed` is as `changed_since` gives it, and `same_lives` promises that no
    player has come, gone, died or revived since the frame before.
    """

    time: float
    level: Level
    strings: ConfigStrings
    entities: Mapping[int, Entity]
    players: Mapping[int, PlayerState]
    happenings: Happenings
    hit: float | None = None
    changed: Sequence[Entity] | None = field(default=None, compare=False)
    same_lives: bool = field(default=False, compare=False)

    def changed_since(self, before: "Frame | None") -> Sequence[Entity]:
        """The entities that are new or different, but maybe not the players' that have only walked on.

        `before` must be the frame just before, or None for all.
        """
        if before is None:
            return list(self.entities.values())
        if self.changed is not None:
            return self.changed
        return [entity for number, entity in self.entities.items() if before.entities.get(number) is not entity]

    @property
    def onset(self) -> float:
        """When this frame's effects and sounds begin: with its shot, or else as the blend towards the frame does."""
        return self.time - TICK if self.hit is None else self.hit - FLASH_LEAD
