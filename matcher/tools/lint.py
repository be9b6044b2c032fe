"""Mistakes that leave a pattern well-formed but useless: unbound variables, and parts that can never match."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.schema import Schema
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.language.expressions import Constant, Expression, FieldValue, FunctionCall, Variable, terms
from fragreel.matcher.language.functions import EQUALITIES, ORDERINGS, as_number
from fragreel.matcher.language.limits import MAX_STEPS
from fragreel.matcher.language.tree import (
    AtLeast,
    Concat,
    Constrain,
    DontMatch,
    EventStep,
    Guard,
    Part,
    Repeat,
    Scoped,
    Union,
    Within,
    children,
    most_events,
    steps,
)
from fragreel.matcher.language.world import END, START
from fragreel.matcher.tools.contradictions import contradiction

_NEVER = "this can never match"
_IDENTITIES = ("Name", "Pawn", "ID", "TeamColor")
_Sources = dict[Variable, list[tuple[EventStep, str]]]


def mistakes(pattern: Pattern, schema: Schema) -> list[InputError]:
    sources = _sources(pattern.body)
    found = list(_Lint(schema, sources).part(pattern.body))
    found += [error for formula in pattern.formulas() for error in _unbound(formula, sources, "has no value")]
    if not pattern.automaton.states[0].transitions:
        found.append(InputError(f"{_NEVER}: it takes no event, and a match is never empty.", pattern.place))
    if pattern.modes and pattern.modes <= pattern.unless:
        found.append(InputError(f"{_NEVER}: :unless rules out each of its :modes.", pattern.place))
    return list({str(error): error for error in found}.values())


def _sources(part: Part) -> _Sources:
    """The fields that bind each variable."""
    sources: _Sources = {}
    for step in steps(part):
        for name, variable in step.binds:
            sources.setdefault(variable, []).append((step, name))
    return sources


def _unbound(guard: Guard, sources: _Sources, effect: str) -> Iterator[InputError]:
    for variable in guard.variables:
        if variable not in sources:
            remedy = did_you_mean(str(variable), map(str, sources)) or f" Bind it to a field, as in :weapon {variable}."
            yield guard.form.find(str(variable)).error(f"{variable} is never bound, so it {effect}.{remedy}")


def _certain(part: Part) -> list[EventStep]:
    """The steps that every match of this part takes, in order."""
    if isinstance(part, EventStep):
        return [part]
    if isinstance(part, Union) and len(part.parts) > 1:
        return []
    inside = [step for child in children(part) for step in _certain(child)]
    return (inside * min(part.minimum, 3))[:MAX_STEPS] if isinstance(part, Repeat) else inside


def _shortest(part: Part) -> float:
    """The fewest seconds that a match of this part lasts."""
    if isinstance(part, EventStep):
        return 0
    if isinstance(part, Scoped):
        return max(_shortest(part.part), part.scope.seconds if isinstance(part.scope, AtLeast) else 0)
    if isinstance(part, Repeat):
        return part.minimum * _shortest(part.part)
    return sum(map(_shortest, part.parts)) if isinstance(part, Concat) else min(map(_shortest, part.parts))


def _takes_all_of(bad: Part, step: EventStep, sources: _Sources) -> bool:
    """Whether a bad part matches every event that this step does."""
    if isinstance(bad, Union):
        return any(_takes_all_of(choice, step, sources) for choice in bad.parts)
    if not isinstance(bad, EventStep) or bad.type != step.type or len(bad.slots) < len(bad.binds):
        return False
    free = [bind for bind in bad.binds if bind[1] not in sources]
    conditions = {guard.condition for guard in step.guards}
    return set(bad.binds) <= {*step.binds, *free} and all(guard.condition in conditions for guard in bad.guards)


@dataclass(frozen=True)
class _Lint:
    """`given` are the guards of the constraints around a part."""

    schema: Schema
    sources: _Sources
    given: tuple[Guard, ...] = ()

    def part(self, part: Part) -> Iterator[InputError]:
        inner = self
        if isinstance(part, EventStep):
            yield from self._step(part)
        elif isinstance(part, Concat | Repeat):
            yield from self._order(_certain(part))
        elif isinstance(part, Scoped):
            yield from self._scope(part)
            if isinstance(part.scope, Constrain):
                inner = replace(self, given=self.given + part.scope.guards)
        for child in children(part):
            yield from inner.part(child)

    def _step(self, step: EventStep) -> Iterator[InputError]:
        yield from self._guards(step.guards, step)
        for name, variable in step.binds:
            first = self.sources[variable][0][1]
            kinds = {next((end for end in _IDENTITIES if field.endswith(end)), None) for field in (first, name)}
            if len(kinds - {None}) > 1:
                message = f"{_NEVER}: {variable} would have to be both a :{first} and a :{name}. Use one kind."
                yield step.form.find(f":{name}").error(message)

    def _order(self, certain: list[EventStep]) -> Iterator[InputError]:
        for index, step in enumerate(certain):
            if (step.type == START and index > 0) or (step.type == END and index < len(certain) - 1):
                end = "first" if step.type == START else "last"
                yield step.form.error(f"{_NEVER}: a match stays within one game, so {step.type} can only come {end}.")

    def _scope(self, part: Scoped) -> Iterator[InputError]:
        scope = part.scope
        if isinstance(scope, Constrain):
            yield from self._guards(scope.guards, None)
        elif isinstance(scope, Within) and (least := _shortest(part.part)) > scope.seconds:
            yield scope.form.error(f"{_NEVER}: what is inside lasts at least {least:g} s.")
        elif isinstance(scope, AtLeast) and scope.seconds > 0:
            inner = part.part.scope if isinstance(part.part, Scoped) else None
            if most_events(part.part) < 2:
                yield scope.form.error(f"{_NEVER}: one event takes no time.")
            elif isinstance(inner, Within) and inner.seconds < scope.seconds:
                yield scope.form.error(f"{_NEVER}: what is inside lasts at most {inner.seconds:g} s.")
        elif isinstance(scope, DontMatch):
            yield from _Lint(self.schema, _sources(scope.bad) | self.sources).part(scope.bad)
            for step in _certain(part.part)[1:-1]:
                if _takes_all_of(scope.bad, step, self.sources):
                    line = scope.form.line
                    yield step.form.error(
                        f"{_NEVER}: this event is needed, and the dontmatch on line {line} forbids it."
                    )

    def _guards(self, guards: tuple[Guard, ...], step: EventStep | None) -> Iterator[InputError]:
        for guard in guards:
            yield from _unbound(guard, self.sources, "makes every comparison false")
            for term in terms(guard.condition):
                if isinstance(term, FunctionCall) and (problem := self._mistyped(term, step)):
                    yield guard.form.error(problem)
        if guards and not contradiction(self.given) and (reason := contradiction(self.given + guards)):
            yield guards[-1].form.error(f"{_NEVER}: {reason}.")

    def _mistyped(self, call: FunctionCall, step: EventStep | None) -> str | None:
        """A comparison of a field with a value that it never holds."""
        values = [argument.value for argument in call.arguments if isinstance(argument, Constant)]
        for event, name in (source for argument in call.arguments for source in self._fields(argument, step)):
            if event not in self.schema.events or (field := self.schema.events[event].fields.get(name)) is None:
                continue
            if call.name in ORDERINGS and field.choices:
                return f"{_NEVER}: :{name} is text, and {call.name} compares numbers."
            for value in values if call.name in EQUALITIES or call.name in ORDERINGS else ():
                if field.kind is not str and as_number(value) is None:
                    return f':{name} is a number, and never "{value}".'
                if field.choices and str(value).casefold() not in map(str.casefold, field.choices):
                    hint = did_you_mean(str(value), field.choices) or f" It is one of: {', '.join(field.choices)}."
                    return f':{name} is never "{value}".{hint}'
        return None

    def _fields(self, argument: Expression, step: EventStep | None) -> list[tuple[str, str]]:
        if isinstance(argument, FieldValue) and step:
            return [(step.type, argument.name)]
        sources = self.sources.get(argument, []) if isinstance(argument, Variable) else []
        return [(source.type, name) for source, name in sources] if len(sources) == 1 else []
