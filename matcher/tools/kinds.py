"""What kind of thing an expression gives, such as a pawn or a weapon, and whether two kinds can ever be equal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from fragreel.core.errors import did_you_mean
from fragreel.core.events import Value
from fragreel.core.schema import Schema
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.language.expressions import (
    Constant,
    Expression,
    FactValue,
    FieldValue,
    Tally,
    Variable,
)
from fragreel.matcher.language.functions import as_number
from fragreel.matcher.language.tree import EventStep, steps
from fragreel.matcher.language.world import MODE

_MAKE_TEXT = ("stradd", "words", "plural")


class Family(Enum):
    """Those that say who someone is come first, and are named as their fields end."""

    Pawn = "a pawn"
    Name = "a player's name"
    ID = "a player's ID"
    Side = "a side"
    NUMBER = "a number"
    TEXT = "text"
    ANY = "anything"


IDENTITIES = (Family.Pawn, Family.Name, Family.ID, Family.Side)


@dataclass(frozen=True)
class Kind:
    """`values` are all that it takes, if they are known. A `literal` is the one that the pattern spells out.

    `field` of `event` is where it comes from. An open one may hold what the schema does not list.
    """

    family: Family
    values: tuple[str, ...] = ()
    literal: Value | None = None
    event: str = ""
    field: str = ""
    nicknames: tuple[tuple[str, str], ...] = ()
    is_open: bool = False

    @property
    def may_be_a_number(self) -> bool:
        if self.literal is not None:
            return as_number(self.literal) is not None
        return self.family in (Family.NUMBER, Family.ID, Family.ANY)

    def may_equal(self, other: "Kind", *, caseless: bool) -> bool:
        if self.literal is not None or other.literal is not None:
            return other.may_be(self.literal) if self.literal is not None else other.may_equal(self, caseless=caseless)
        families = {self.family, other.family}
        if Family.ANY in families or families == {Family.ID, Family.NUMBER}:
            return True
        if Family.TEXT not in families or families & {Family.NUMBER, Family.ID, Family.Pawn}:
            return len(families) == 1
        if not (self.values and other.values):
            return not (Family.Name in families and (self.values or other.values))
        ours, theirs = ({value.casefold() if caseless else value for value in one.values} for one in (self, other))
        return not ours.isdisjoint(theirs)

    def may_be(self, value: Value) -> bool:
        """The game numbers its pawns, and the sides of those who have no team, so those have digits in them."""
        if self.literal is not None:
            return str(self.literal).casefold() == str(value).casefold() or as_number(value) == self.literal
        if self.family in (Family.NUMBER, Family.ID):
            return as_number(value) is not None
        if self.family in (Family.Side, Family.Pawn) and any(map(str.isdigit, str(value))):
            return True
        if self.family is Family.Pawn:
            return self.is_open
        return not self.values or str(value).casefold() in map(str.casefold, self.values)


ANY, NUMBER = Kind(Family.ANY), Kind(Family.NUMBER)


def nearest(word: str, kinds: Sequence[Kind]) -> str:
    """A sentence that suggests the value meant by a word, which may be what players call it, or else lists them."""
    spelled = [(one, one) for kind in kinds for one in kind.values]
    meanings = dict([*(pair for kind in kinds for pair in kind.nicknames if pair[1] in kind.values), *spelled])
    if hint := did_you_mean(word, meanings):
        return did_you_mean(meant := meanings[hint.split('"')[1]], [meant])
    return f" It is one of: {', '.join(dict(spelled))}." if spelled else ""


class Kinds:
    """The kinds within one pattern. An expression has several if it can come from several places."""

    def __init__(self, pattern: Pattern, schema: Schema) -> None:
        self._schema, self._open = schema, pattern.open_fields
        self._types = list(dict.fromkeys(step.type for step in steps(pattern.body)))
        colours = (
            one for kind in schema.events.values() for one in kind.fields.items() if one[0].endswith("TeamColor")
        )
        self._sides = next((field.choices for _, field in colours), ())
        if any(name.endswith("TeamColor") for _, name in self._open):
            self._sides = ()
        self._variables = self._bound_by(steps(pattern.body, bad_parts=True)) | self._bound_by(steps(pattern.body))

    def _bound_by(self, binding: Iterable[EventStep]) -> dict[Variable, list[Kind]]:
        found: dict[Variable, list[Kind]] = {}
        for step in binding:
            for name, variable in step.binds:
                found.setdefault(variable, []).append(self.of_field(step.type, name))
        return {variable: list(dict.fromkeys(kinds)) for variable, kinds in found.items()}

    def of_field(self, event: str, name: str) -> Kind:
        fields = self._schema.events[event].fields if event in self._schema.events else {}
        kind = Kind(Family.ANY, event=event, field=name)
        if name in ("timestamp", "ID"):
            return replace(kind, family=Family.NUMBER)
        if (field := fields.get(name)) is None or (event, name) in self._open:
            return replace(kind, family=Family.Pawn, is_open=True) if name.endswith("Pawn") else kind
        if name.endswith(("Side", "TeamColor")) or name in ("side", "leader"):
            return replace(kind, family=Family.Side, values=field.choices or self._sides)
        for family in IDENTITIES:
            if name.endswith(family.name) and f"{name.removesuffix(family.name)}Pawn" in fields:
                return replace(kind, family=family)
        family = Family.TEXT if field.kind is str else Family.NUMBER
        return replace(kind, family=family, values=field.choices or field.usual, nicknames=field.nicknames)

    def of(self, term: Expression, step: EventStep | None) -> list[Kind]:
        """`step` is the one that the expression stands in, if any."""
        if isinstance(term, Constant):
            return [Kind(Family.TEXT if isinstance(term.value, str) else Family.NUMBER, literal=term.value)]
        if isinstance(term, Variable):
            return self._variables.get(term, [ANY])
        if isinstance(term, FieldValue):
            return [self.of_field(step.type, term.name) if step else ANY]
        if isinstance(term, Tally):
            return self.tallied(term) if term.kind in ("first", "last") else [NUMBER]
        if isinstance(term, FactValue):
            return list(dict.fromkeys(self._values_of(term.name)))
        if term.name in ("if", "default"):
            return [*dict.fromkeys(kind for one in term.arguments[term.name == "if" :] for kind in self.of(one, step))]
        return [ANY if term.name in _MAKE_TEXT else NUMBER]

    def tallied(self, tally: Tally) -> list[Kind]:
        types, declared = [tally.event] if tally.event else self._types, self._schema.events
        having = [one for one in types if one not in declared or tally.field in declared[one].fields]
        return [self.of_field(one, tally.field or "") for one in having] or [ANY]

    def taken_by(self, fact: str) -> list[Kind]:
        """What a fact is about."""
        if fact == MODE:
            return [Kind(Family.TEXT, tuple(self._schema.modes), field=MODE)]
        keys = [self.of_field(one.event, one.key) for one in self._schema.facts[fact].updates if one.key]
        return keys or [ANY]

    def _values_of(self, fact: str) -> Iterator[Kind]:
        if (known := self._schema.facts.get(fact)) is None:
            yield NUMBER
            return
        yield from (self.of_field(one.event, one.field) for one in known.updates if one.field)
        for value in (*(one.value for one in known.updates), known.default):
            if value is not None:
                yield Kind(Family.TEXT, (value,)) if isinstance(value, str) else NUMBER
