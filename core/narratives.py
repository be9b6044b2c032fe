"""A narrative: the events that one pattern matched (Dominguez 2010, Figure 3.6)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fragreel.core.events import Event, Value, player_of

CAPTION = "caption"


def with_caption(event: Event, caption: str) -> Event:
    """A story's own copy of an event, with the words to show as it happens."""
    return replace(event, fields={**event.fields, CAPTION: caption})


@dataclass(frozen=True)
class Narrative:
    """`events` are in order of ID. `focus` maps an event's ID to the field that its `+focus` named, if it had one.

    `bindings` are keyed by variable name, without the `?`. `parts` say where `score` came from, and
    `reasons` put them in words. `mention` is how another story's title names this one, if its pattern allows.
    A run that is filmed by its best kills has the ID of its first event in `run_start`.
    `other_titles` are other wordings of `title`, so that a list need not repeat itself.
    Its own cameras are the `style` that its pattern names, and the files beside its `pattern_file`.
    """

    pattern: str
    id: int
    events: tuple[Event, ...]
    bindings: Mapping[str, Value] = field(default_factory=dict, hash=False)
    focus: Mapping[int, str] = field(default_factory=dict, hash=False)
    title: str = ""
    description: str = ""
    score: float = 0.0
    parts: Mapping[str, float] = field(default_factory=dict, hash=False)
    other_titles: tuple[str, ...] = field(default=(), compare=False)
    style: str = ""
    pattern_file: str = field(default="", compare=False)
    reasons: Mapping[str, str] = field(default_factory=dict, compare=False)
    mention: str | None = field(default=None, compare=False)
    run_start: int | None = field(default=None, compare=False)

    @property
    def start(self) -> float:
        return self.events[0].timestamp

    @property
    def end(self) -> float:
        return self.events[-1].timestamp

    @property
    def captions(self) -> dict[int, str]:
        """The story's own captions, by their events' IDs."""
        return {event.id: str(event.fields[CAPTION]) for event in self.events if CAPTION in event.fields}

    @property
    def players(self) -> tuple[str, ...]:
        """The names of the story's players, in order of appearance; one who was renamed appears once."""
        return tuple(self.names.values())

    @property
    def names(self) -> dict[Value | None, str]:
        """By `player_of`."""
        names: dict[Value | None, str] = {}
        for event in self.events:
            for role in event.roles:
                if (name := event.get(f"{role}Name")) is not None:
                    names.setdefault(player_of(event, role), str(name))
        return names
