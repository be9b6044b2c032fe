"""One game as the matcher has seen it so far: its clock, and the facts that its events keep up to date."""

from bisect import bisect_left
from dataclasses import dataclass
from operator import itemgetter

from fragreel.core.events import Event, Value
from fragreel.core.schema import Schema, Update
from fragreel.matcher.language.functions import Known, as_number

START, END = "startgame", "endgame"
MODE = "mode"
_NAMING = ("Name", "Pawn")  # the endings of fields that name someone or something


@dataclass(eq=False, slots=True)  # not frozen, which would triple the time to make one
class Moment:
    """An event in its game. `ordinal` counts from 1, and `time` is its timestamp, held back from ever running back."""

    event: Event
    ordinal: int
    time: float
    world: "GameFacts"

    def read(self, name: str) -> Known:
        """A field's value. Where the schema gives it no type, text that spells a number is that number."""
        if (value := self.event.fields.get(name)) is None:
            value = self.event.get(name)
        if not isinstance(value, str):
            return value
        declared = self.world.schema.events.get(self.event.type)
        if declared and name in declared.fields:
            return value
        if name.endswith(_NAMING) or (value[:1] == "0" and value[1:2].isdigit()):
            return value  # a player can be called "1e3", and "007" is a name wherever it stands
        number = as_number(value)
        return value if number is None else number


class GameFacts:
    """A fact keeps its history, since a condition may name a variable that is only bound later."""

    def __init__(self, schema: Schema, wanted: frozenset[str]) -> None:
        self.schema = schema
        self.modes: frozenset[str] | None = None
        self._ordinal, self._time = 0, float("-inf")
        self._history: dict[tuple[str, Known], list[tuple[int, Value]]] = {}
        self._updates: dict[str, list[tuple[str, Update]]] = {}
        for name in wanted & schema.facts.keys():
            for update in schema.facts[name].updates:
                self._updates.setdefault(update.event, []).append((name, update))

    def observe(self, event: Event) -> Moment:
        self._ordinal, self._time = self._ordinal + 1, max(self._time, event.timestamp)
        if event.type == START and (modes := event.get("modes")) is not None:
            self.modes = frozenset(str(modes).casefold().split())
        for name, update in self._updates.get(event.type, ()):
            key = event.get(update.key) if update.key else None
            value = event.get(update.field) if update.field else update.value
            if value is not None and (key is not None or not update.key):
                self._history.setdefault((name, _spelling(key)), []).append((self._ordinal, value))
        return Moment(event, self._ordinal, self._time, self)

    def fact(self, name: str, key: Known, before: int) -> Known:
        """A fact as it stood just before the event with this ordinal."""
        if name == MODE:
            return _spelling(key) in (self.modes or ())
        history = self._history.get((name, _spelling(key)), [])
        index = bisect_left(history, before, key=itemgetter(0))
        return history[index - 1][1] if index else self.schema.facts[name].default


class Games:
    """Divides events into games: one begins with `startgame`, with the first event, and after an `endgame`."""

    def __init__(self, schema: Schema, facts: frozenset[str]) -> None:
        self._schema, self._facts = schema, facts
        self._world: GameFacts | None = None

    def observe(self, event: Event) -> Moment:
        world = GameFacts(self._schema, self._facts) if self._world is None or event.type == START else self._world
        self._world = None if event.type == END else world
        return world.observe(event)


def _spelling(key: Known) -> str | None:
    return None if key is None else str(key).casefold()
