"""What the index holds about one demo. Times are seconds from its first frame."""

from dataclasses import dataclass, field

from fragreel.core.events import Value

LONG_RANGE = 800
JUMP = 45
"""Units. Players hop all the time, so only one who is higher than this counts as in the air."""


@dataclass(frozen=True, slots=True)
class Frag:
    """A kill of an enemy. `time` is the death's and `hit_time` the shot's; what the demo does not tell is None.

    One that is not `filmable` happened out of the sight of the client that recorded it.
    """

    time: float
    hit_time: float
    map: str
    player: str
    player_id: Value | None
    victim: str
    weapon: str | None
    damagetype: str | None
    distance: float | None
    player_height: float | None
    victim_height: float | None
    difficulty: float
    reasons: tuple[str, ...]
    filmable: bool

    @property
    def means(self) -> str:
        return self.weapon or (self.damagetype or "").replace("_", " ")

    @property
    def is_victim_in_air(self) -> bool:
        return (self.victim_height or 0) > JUMP

    @property
    def is_player_in_air(self) -> bool:
        return (self.player_height or 0) > JUMP


@dataclass(frozen=True, slots=True)
class LevelRecord:
    """`gamedir` and `art_folders` say where its map was looked for, and `problem` why it was not found."""

    map: str
    start: float
    end: float
    gamedir: str
    art_folders: tuple[str, ...]
    problem: str = ""


@dataclass(frozen=True, slots=True)
class StoryRecord:
    """`events` are the IDs of its events, which run from `start` to `end`. Its pay-off, by `player`, is at `peak`."""

    pattern: str
    events: tuple[int, ...]
    title: str
    description: str
    score: float
    player: str
    start: float
    end: float
    peak: float


@dataclass(frozen=True)
class DemoRecord:
    """A demo that could not be read has only its `problem`. `stories` are None until someone has asked for them.

    `players` has the IDs of those who used each name.
    """

    fingerprint: str = ""
    levels: tuple[LevelRecord, ...] = ()
    players: dict[str, tuple[Value, ...]] = field(default_factory=dict)
    frags: tuple[Frag, ...] = ()
    stories: tuple[StoryRecord, ...] | None = None
    problem: str = ""

    def level_at(self, time: float) -> LevelRecord:
        return next((level for level in reversed(self.levels) if level.start <= time), self.levels[0])
