"""The build pass: a checked pattern to a position automaton (Glushkov 1961), with scopes marked on its edges.

Each step of the pattern is a position. An edge lists the scopes that close and open between two positions.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from fragreel.core.errors import LimitError, Place
from fragreel.matcher.language.limits import MAX_STEPS, MAX_TRANSITIONS
from fragreel.matcher.language.syntax import Form
from fragreel.matcher.language.tree import (
    AtLeast,
    Concat,
    Constrain,
    EventStep,
    Fresh,
    Part,
    Repeat,
    Scope,
    Scoped,
    Union,
)

FINISH = -1


class Bracket(NamedTuple):
    """The opening or the closing of a scope."""

    scope: Scope
    opens: bool


Brackets = tuple[Bracket, ...]


class Edge(NamedTuple):
    """Pass these brackets to reach a position, or `FINISH`."""

    brackets: Brackets
    position: int


@dataclass(frozen=True)
class Positions:
    """Equal steps are one object, which is what lets the next pass merge them. `forms` are each one's own."""

    steps: list[EventStep]
    forms: list[Form]
    first: list[Edge]
    follow: list[list[Edge]]


@dataclass(frozen=True)
class _Fragment:
    """The ways into a part, out of it, and through it with no event. `last` edges lead away from their position."""

    first: list[Edge] = field(default_factory=list)
    last: list[Edge] = field(default_factory=list)
    empty: list[Brackets] = field(default_factory=lambda: [()])


def build(part: Part, place: Place) -> Positions:
    builder = _Builder(place)
    whole = builder.fragment(part)
    builder.link(whole.last, [Edge((), FINISH)])
    return Positions(builder.steps, builder.forms, whole.first, builder.follow)


def _ways(empty: Iterable[Brackets]) -> list[Brackets]:
    """A way through that asks for nothing makes the others needless."""
    ways = list(dict.fromkeys(empty))
    return [()] if () in ways else ways


class _Builder:
    def __init__(self, place: Place) -> None:
        self.steps: list[EventStep] = []
        self.forms: list[Form] = []
        self.follow: list[list[Edge]] = []
        self._place = place
        self._work = 0
        self._alike: dict[Hashable, EventStep] = {}

    def fragment(self, part: Part) -> _Fragment:
        self._spend(1)
        match part:
            case EventStep():
                return self._position(part)
            case Concat():
                return self._chain(map(self.fragment, part.parts))
            case Union():
                choices = [self.fragment(choice) for choice in part.parts]
                return _Fragment(
                    [edge for choice in choices for edge in choice.first],
                    [edge for choice in choices for edge in choice.last],
                    _ways(way for choice in choices for way in choice.empty),
                )
            case Repeat():
                return self._repeated(part)
            case Scoped():
                return self._bracketed(part.scope, self.fragment(part.part))

    def link(self, last: list[Edge], first: list[Edge]) -> None:
        self._spend(len(last) * len(first))
        for leaving, source in last:
            self.follow[source] += [Edge(leaving + entering, target) for entering, target in first]

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_TRANSITIONS:
            raise too_large(f"{MAX_TRANSITIONS:,} transitions", self._place)

    def _position(self, step: EventStep) -> _Fragment:
        if len(self.steps) >= MAX_STEPS:
            raise too_large(f"{MAX_STEPS:,} steps", self._place)
        conditions = frozenset(guard.condition for guard in step.guards)
        key = (step.type, frozenset(step.binds), conditions, step.focus, step.offscreen, step.captions)
        self.steps.append(self._alike.setdefault(key, step))
        self.forms.append(step.used_at or step.form)
        self.follow.append([])
        edge = Edge((), len(self.steps) - 1)
        return _Fragment([edge], [edge], [])

    def _chain(self, fragments: Iterable[_Fragment]) -> _Fragment:
        left = _Fragment()
        for right in fragments:
            self.link(left.last, right.first)
            self._spend(len(left.empty) * (len(right.first) + len(right.empty)) + len(left.last) * len(right.empty))
            left = _Fragment(
                left.first + [Edge(way + edge.brackets, edge.position) for way in left.empty for edge in right.first],
                right.last + [Edge(edge.brackets + way, edge.position) for edge in left.last for way in right.empty],
                _ways(before + after for before in left.empty for after in right.empty),
            )
        return left

    def _repeated(self, repeat: Repeat) -> _Fragment:
        copies = [
            self.fragment(repeat.part)
            for _ in range(max(repeat.minimum, 1) if repeat.maximum is None else repeat.maximum)
        ]
        if repeat.maximum is None:
            self.link(copies[-1].last, copies[-1].first)
        needless = [_Fragment(copy.first, copy.last) for copy in copies[repeat.minimum :]]
        return self._chain(copies[: repeat.minimum] + needless)

    def _bracketed(self, scope: Scope, inner: _Fragment) -> _Fragment:
        self._spend(len(inner.first) + len(inner.last) + len(inner.empty))
        opening, closing = (Bracket(scope, True),), (Bracket(scope, False),)
        empty = inner.empty
        if isinstance(scope, Constrain | Fresh):
            empty = [opening + way + closing if way or isinstance(scope, Constrain) else way for way in empty]
        elif isinstance(scope, AtLeast) and scope.seconds > 0:
            empty = []
        return _Fragment(
            [Edge(opening + edge.brackets, edge.position) for edge in inner.first],
            [Edge(edge.brackets + closing, edge.position) for edge in inner.last],
            empty,
        )


def too_large(limit: str, place: Place) -> LimitError:
    return LimitError(f"this pattern's automaton is past the limit of {limit}. Split it, or repeat less.", place)
