"""What a game says about its events, so that patterns can be checked and XML text can be given its type."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fragreel.core.events import Value


@dataclass(frozen=True)
class Field:
    """`choices` lists every value that a text field takes, where that is a closed set.

    Where it is not, `usual` lists those of the mods that are known. `nicknames` pair what players say with a value.
    """

    kind: type[str] | type[int] | type[float]
    doc: str
    choices: tuple[str, ...] = ()
    usual: tuple[str, ...] = ()
    nicknames: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class EventType:
    """`focus` is the field that names whom the event is about, unless a pattern says otherwise with `+focus`."""

    doc: str
    fields: Mapping[str, Field]
    focus: str | None = None


@dataclass(frozen=True)
class Update:
    """An event of type `event` sets a fact about the thing that its field `key` names (the whole game if None).

    The new value is the event's `field`, or else the constant `value`. An event that lacks either field sets nothing.
    """

    event: str
    key: str | None
    field: str | None = None
    value: Value | None = None


@dataclass(frozen=True)
class Fact:
    """A part of the state of the world, which events keep up to date. It is `default` at the start of a game."""

    doc: str
    updates: tuple[Update, ...]
    default: Value | None = None


@dataclass(frozen=True)
class Schema:
    """`modes` are the words that `startgame` may list, separated by spaces, in its `modes` field."""

    events: Mapping[str, EventType] = field(default_factory=dict)
    facts: Mapping[str, Fact] = field(default_factory=dict)
    modes: Mapping[str, str] = field(default_factory=dict)
