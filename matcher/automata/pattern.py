"""A compiled pattern, with what its designer says about it, and its matches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from fragreel.core.errors import Place
from fragreel.core.events import Event, Value
from fragreel.matcher.automata.automaton import Automaton
from fragreel.matcher.language.expressions import Bindings, Environment, FactValue, Tally, Total, Variable, terms
from fragreel.matcher.language.functions import Known
from fragreel.matcher.language.syntax import Form
from fragreel.matcher.language.trails import Link
from fragreel.matcher.language.tree import Formula, Part, Template, guards, steps


@dataclass(frozen=True)
class Example:
    """A few events that the pattern must match, with this `title` if one is given, or must not."""

    events: tuple[Event, ...]
    matches: bool
    title: str | None
    form: Form


@dataclass(frozen=True, eq=False)
class Pattern:
    """`variables` are those that a match reports, in the order that its steps bind them.

    It applies to a game that has one of its `modes`, if it lists any, and none of those in `unless`.
    `open_fields`, each with its event's type, may hold values that the schema does not list.
    """

    name: str
    place: Place
    body: Part
    automaton: Automaton
    variables: tuple[Variable, ...]
    titles: tuple[Template, ...]
    description: str
    modes: frozenset[str]
    unless: frozenset[str]
    score: Mapping[str, Formula]
    examples: tuple[Example, ...]
    style: Form | None = None
    open_fields: frozenset[tuple[str, str]] = frozenset()
    mentions: tuple[Template, ...] = ()
    best_kills: int | None = None

    def suits(self, modes: frozenset[str] | None) -> bool:
        """A game that does not say its modes suits every pattern."""
        return modes is None or (bool(not self.modes or self.modes & modes) and not self.unless & modes)

    def formulas(self) -> Iterator[Formula]:
        texts = (*self.titles, *self.mentions, *(caption for step in steps(self.body) for caption in step.captions))
        yield from (piece for text in texts for piece in text if not isinstance(piece, str))
        yield from self.score.values()

    @cached_property
    def facts(self) -> frozenset[str]:
        read = (terms(guard.condition) for guard in (*guards(self.body, bad_parts=True), *self.formulas()))
        return frozenset(term.name for inside in read for term in inside if isinstance(term, FactValue))

    @cached_property
    def fields_bound(self) -> dict[Variable, str]:
        """A field that binds each variable."""
        return {variable: name for step in steps(self.body) for name, variable in step.binds}


@dataclass(frozen=True, eq=False)
class Match:
    """The events that one pattern matched, each with the step that took it."""

    pattern: Pattern
    links: tuple[Link, ...]
    values: Bindings
    _totals: dict[Tally, list[Total]] = field(default_factory=dict, init=False, repr=False)

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(link.moment.event for link in self.links)

    @property
    def bindings(self) -> dict[str, Value]:
        named = ((variable.name, self.values[variable.slot]) for variable in self.pattern.variables)
        return {name: value for name, value in named if value is not None}

    def value_of(self, formula: Formula, index: int = -1) -> Known:
        """Its value at the end or, as for a caption, at one event: with the totals and fresh variables of then."""
        link, values = self.links[index], self.values
        if index >= 0:
            values = tuple(final if then is None else then for then, final in zip(link.bindings, values, strict=True))
        tallies = {tally: self._running(tally)[index] for tally in formula.tallies}
        return formula.condition.evaluate(Environment(values, link.moment, tallies))

    def _running(self, tally: Tally) -> list[Total]:
        if tally not in self._totals:
            total = tally.initial
            self._totals[tally] = [total := tally.after(total, link.moment) for link in self.links]
        return self._totals[tally]
