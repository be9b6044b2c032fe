"""The names that a pattern may use: a game's events, fields and facts, and those that a file or a log adds."""

import logging
from collections.abc import Iterable

from fragreel.core.errors import did_you_mean
from fragreel.core.events import Event
from fragreel.core.schema import Schema
from fragreel.matcher.language.syntax import Form, folded
from fragreel.matcher.language.world import END, MODE, START

ENVELOPE = ("timestamp", "ID", "type")

log = logging.getLogger(__name__)


def unlisted_fields(event: Event, schema: Schema) -> tuple[str, ...]:
    """The fields in which an event has a value that the schema does not list."""
    declared = schema.events[event.type].fields if event.type in schema.events else {}
    listed = ((name, declared[name].choices or declared[name].usual) for name in event.fields if name in declared)
    return tuple(name for name, values in listed if values and event.fields[name] not in values)


class Vocabulary:
    """`seen` are the events of a log, whose types and fields count as known.

    A log with a type that the schema lacks is another game's. Nothing lists all of that game's events, so there
    an unknown one is only a warning. `open_fields` may hold values that the schema does not list.
    """

    def __init__(self, schema: Schema, seen: Iterable[Event] = ()) -> None:
        self.schema = schema
        arities = {name: int(any(one.key for one in fact.updates)) for name, fact in schema.facts.items()} | {MODE: 1}
        self.facts = {folded(name): (name, arity) for name, arity in arities.items()}
        self._types: dict[str, str] = {}
        self._fields: dict[str, dict[str, str]] = {}
        self._absent: set[str] = set()
        for name in (START, END, *schema.events):
            self.declare(name, schema.events[name].fields if name in schema.events else ())
        seen = list(seen)
        self.open_fields = {(event.type, name) for event in seen for name in unlisted_fields(event, schema)}
        shapes = dict.fromkeys((event.type, tuple(event.fields)) for event in seen)
        self._foreign = any(name not in self._fields for name, _ in shapes)
        for name, fields in shapes:
            self.declare(name, fields)

    def declare(self, event: str, fields: Iterable[str]) -> None:
        known = self._fields.setdefault(self._types.setdefault(folded(event), event), {})
        for name in (*fields, *ENVELOPE):
            known.setdefault(folded(name), name)

    def has_event(self, word: Form) -> bool:
        return word.key in self._types

    def event(self, word: Form, others: Iterable[str] = ()) -> str:
        """The event type that a word names. `others` are the other words that could stand there."""
        if not self.has_event(word):
            hint = did_you_mean(word.name, [*self._fields, *others])
            if not self._foreign:
                remedy = hint or f" If it is another game's, declare it: (event {word.name} :someField ...)."
                raise word.error(f'there is no event or operator "{word.name}".{remedy}')
            log.warning(word.place.describe(f'the log holds no "{word.name}" event.{hint}'))
            self.declare(word.name.lower(), ())
            self._absent.add(word.name.lower())
        return self._types[word.key]

    def field(self, events: Iterable[str], keyword: Form) -> str:
        """The field that a keyword names, which one of these event types must have."""
        events = list(dict.fromkeys(events))
        for event in events:
            if keyword.key in self._fields[event]:
                return self._fields[event][keyword.key]
        if self._absent.intersection(events):
            return keyword.name
        known = list(dict.fromkeys(name for event in events for name in self.fields(event)))
        completed = [name for name in known if name.casefold() == f"{keyword.key}name"]
        remedy = did_you_mean(keyword.name, completed or known) or f" There are: {', '.join(known)}."
        owner = f'"{events[0]}" has no' if len(events) == 1 else "none of these events has the"
        raise keyword.error(f'{owner} field "{keyword.name}".{remedy}')

    def fields(self, event: str) -> list[str]:
        return list(self._fields[event].values())
