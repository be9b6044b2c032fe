"""Mistakes that leave a pattern well-formed but useless: unbound variables, and parts that can never match."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.schema import Schema
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.language.expressions import Environment, Variable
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
from fragreel.matcher.tools.misfits import NEVER, Misfits

_Sources = dict[Variable, list[tuple[EventStep, str]]]


def mistakes(pattern: Pattern, schema: Schema) -> list[InputError]:
    sources = _sources(pattern.body)
    found = [*Misfits(pattern, schema), *_Lint(sources).part(pattern.body), *_unshown(pattern)]
    found += [error for formula in pattern.formulas() for error in _unbound(formula, sources, "has no value")]
    if not pattern.automaton.states[0].transitions:
        found.append(InputError(f"{NEVER}: it takes no event, and a match is never empty.", pattern.place))
    if pattern.modes and pattern.modes <= pattern.unless:
        found.append(InputError(f"{NEVER}: :unless rules out each of its :modes.", pattern.place))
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


def _unshown(pattern: Pattern) -> Iterator[InputError]:
    """Captions that no film has, and variables that a text would show as they were typed."""
    filmed = [step for step in steps(pattern.body) if not step.offscreen] or list(steps(pattern.body))
    for step in steps(pattern.body, bad_parts=True):
        if step.captions and step.offscreen and step not in filmed:
            yield step.form.find("+caption").error("this caption is never shown, as its event is +offscreen.")
    names = {str(variable) for variable in pattern.variables}
    for text in (*pattern.titles, *(caption for step in filmed for caption in step.captions)):
        words = (word for piece in text if isinstance(piece, str) for word in re.findall(r"\?\w+", piece))
        if word := next((word for word in words if word in names), None):
            yield InputError(
                f'a title or caption would show {word} as it is. Did you mean "{{{word}}}"?', pattern.place
            )


def _out_of_reach(scope: Constrain, part: Part) -> Iterator[InputError]:
    """A test of one count, which no number of events that the part can take passes."""
    for guard in scope.guards:
        if len(guard.tallies) == 1 and not guard.needs and (tally := guard.tallies[0]).kind in ("count", "distinct"):
            most = most_events(part, tally.event)
            counts = (Environment((), None, {tally: count}) for count in range(int(min(most, MAX_STEPS)) + 1))
            if most <= MAX_STEPS and not any(map(guard.condition.evaluate, counts)):
                yield guard.form.error(f"{NEVER}: {tally} is at most {most:g} here.")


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

    sources: _Sources
    given: tuple[Guard, ...] = ()

    def part(self, part: Part) -> Iterator[InputError]:
        inner = self
        if isinstance(part, EventStep):
            yield from self._guards(part.guards)
        elif isinstance(part, Concat | Repeat):
            yield from self._order(_certain(part))
        elif isinstance(part, Scoped):
            yield from self._scope(part)
            if isinstance(part.scope, Constrain):
                inner = replace(self, given=self.given + part.scope.guards)
        for child in children(part):
            yield from inner.part(child)

    def _order(self, certain: list[EventStep]) -> Iterator[InputError]:
        for index, step in enumerate(certain):
            if (step.type == START and index > 0) or (step.type == END and index < len(certain) - 1):
                end = "first" if step.type == START else "last"
                yield step.form.error(f"{NEVER}: a match stays within one game, so {step.type} can only come {end}.")

    def _scope(self, part: Scoped) -> Iterator[InputError]:
        scope = part.scope
        if isinstance(scope, Constrain):
            yield from self._guards(scope.guards)
            yield from _out_of_reach(scope, part.part)
        elif isinstance(scope, Within) and (least := _shortest(part.part)) > scope.seconds:
            yield scope.form.error(f"{NEVER}: what is inside lasts at least {least:g} s.")
        elif isinstance(scope, AtLeast) and scope.seconds > 0:
            inner = part.part.scope if isinstance(part.part, Scoped) else None
            if most_events(part.part) < 2:
                yield scope.form.error(f"{NEVER}: one event takes no time.")
            elif isinstance(inner, Within) and inner.seconds < scope.seconds:
                yield scope.form.error(f"{NEVER}: what is inside lasts at most {inner.seconds:g} s.")
        elif isinstance(scope, DontMatch):
            yield from _Lint(_sources(scope.bad) | self.sources).part(scope.bad)
            for step in _certain(part.part)[1:-1]:
                if _takes_all_of(scope.bad, step, self.sources):
                    line = scope.form.line
                    yield step.form.error(
                        f"{NEVER}: this event is needed, and the dontmatch on line {line} forbids it."
                    )

    def _guards(self, guards: tuple[Guard, ...]) -> Iterator[InputError]:
        for guard in guards:
            yield from _unbound(guard, self.sources, "makes every comparison false")
        if guards and not contradiction(self.given) and (reason := contradiction(self.given + guards)):
            yield guards[-1].form.error(f"{NEVER}: {reason}.")
