"""A checked pattern: its names are resolved, its sub-patterns written out, and each variable has a slot."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from fragreel.matcher.language.expressions import (
    Expression,
    FactValue,
    FieldValue,
    Tally,
    Variable,
    monotonicity,
    terms,
)
from fragreel.matcher.language.syntax import Form


@dataclass(frozen=True, eq=False)
class Guard:
    """A condition that must hold under the match's final bindings."""

    condition: Expression
    form: Form

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys(term for term in terms(self.condition) if isinstance(term, Variable)))

    @cached_property
    def needs(self) -> tuple[int, ...]:
        return tuple(variable.slot for variable in self.variables)

    @cached_property
    def reads_event(self) -> bool:
        return any(isinstance(term, FieldValue | FactValue) for term in terms(self.condition))

    @cached_property
    def tallies(self) -> tuple[Tally, ...]:
        return tuple(dict.fromkeys(term for term in terms(self.condition) if isinstance(term, Tally)))


# A part of a score or a text is a `Guard` in shape: an expression, what it reads, and where it was written.
Formula = Guard
Template = tuple[str | Formula, ...]


@dataclass(frozen=True, eq=False)
class EventStep:
    """The thesis's action: one event. `binds` pairs fields with variables. An `offscreen` one is not filmed.

    Of its `captions`, the first that has all its values is shown. `bound_at` is where each variable was written.
    For a step of a definition, `used_at` is where the pattern uses that.
    """

    type: str
    binds: tuple[tuple[str, Variable], ...]
    guards: tuple[Guard, ...]
    focus: str | None
    offscreen: bool
    form: Form
    captions: tuple[Template, ...] = ()
    bound_at: tuple[Form, ...] = ()
    used_at: Form | None = None

    @cached_property
    def slots(self) -> frozenset[int]:
        return frozenset(variable.slot for _, variable in self.binds)

    def __str__(self) -> str:
        binds = (f":{name} {variable}" for name, variable in self.binds)
        return f"({' '.join((self.type, *binds, *(f'+if {guard.condition}' for guard in self.guards)))})"


@dataclass(frozen=True, eq=False)
class Concat:
    parts: tuple["Part", ...]


@dataclass(frozen=True, eq=False)
class Union:
    parts: tuple["Part", ...]


@dataclass(frozen=True, eq=False)
class Repeat:
    """`part`, from `minimum` to `maximum` times; None is any number."""

    part: "Part"
    minimum: int
    maximum: int | None


@dataclass(frozen=True, eq=False)
class Within:
    seconds: float
    form: Form

    def __str__(self) -> str:
        return f"within-time {self.seconds:g}"


@dataclass(frozen=True, eq=False)
class AtLeast:
    seconds: float
    form: Form

    def __str__(self) -> str:
        return f"atleast-time {self.seconds:g}"


@dataclass(frozen=True, eq=False)
class DontMatch:
    bad: "Part"
    form: Form

    def __str__(self) -> str:
        return f"dontmatch {'|'.join(dict.fromkeys(step.type for step in steps(self.bad)))}"


@dataclass(frozen=True, eq=False)
class Constrain:
    guards: tuple[Guard, ...]
    form: Form

    @cached_property
    def tallies(self) -> dict[Tally, int]:
        """Each tally that the guards read, with its direction (see `monotonicity`)."""
        found: dict[Tally, int] = {}
        for guard in self.guards:
            for tally, direction in monotonicity(guard.condition):
                found[tally] = direction if found.get(tally, direction) == direction else 0
        return found

    def __str__(self) -> str:
        return f"constrain {' '.join(str(guard.condition) for guard in self.guards)}"


@dataclass(frozen=True, eq=False)
class Fresh:
    """Variables that are unbound again after each pass through the part."""

    variables: tuple[Variable, ...]
    form: Form

    @cached_property
    def slots(self) -> frozenset[int]:
        return frozenset(variable.slot for variable in self.variables)

    def __str__(self) -> str:
        return f"fresh {' '.join(map(str, self.variables))}"


Scope = Within | AtLeast | DontMatch | Constrain | Fresh


@dataclass(frozen=True, eq=False)
class Scoped:
    scope: Scope
    part: "Part"


Part = EventStep | Concat | Union | Repeat | Scoped


def children(part: Part) -> tuple[Part, ...]:
    """The parts just inside, but for a `dontmatch`'s bad part."""
    return () if isinstance(part, EventStep) else part.parts if isinstance(part, Concat | Union) else (part.part,)


def walk(part: Part, *, bad_parts: bool = False) -> Iterator[Part]:
    yield part
    for child in children(part):
        yield from walk(child, bad_parts=bad_parts)
    if bad_parts and isinstance(part, Scoped) and isinstance(part.scope, DontMatch):
        yield from walk(part.scope.bad, bad_parts=True)


def steps(part: Part, *, bad_parts: bool = False) -> Iterator[EventStep]:
    return (inner for inner in walk(part, bad_parts=bad_parts) if isinstance(inner, EventStep))


def guards(part: Part, *, bad_parts: bool = False) -> Iterator[Guard]:
    for inner in walk(part, bad_parts=bad_parts):
        if isinstance(inner, EventStep):
            yield from inner.guards
        elif isinstance(inner, Scoped) and isinstance(inner.scope, Constrain):
            yield from inner.scope.guards


def most_events(part: Part, of_type: str | None = None) -> float:
    if isinstance(part, EventStep):
        return of_type in (None, part.type)
    counts = [most_events(child, of_type) for child in children(part)]
    if isinstance(part, Repeat):
        return counts[0] and part.maximum != 0 and counts[0] * (math.inf if part.maximum is None else part.maximum)
    return max(counts) if isinstance(part, Union) else sum(counts)


def bindable(part: Part) -> frozenset[int]:
    """The slots that a match of this part can bind."""
    return frozenset(slot for step in steps(part) for slot in step.slots)


def mentioned(part: Part) -> frozenset[int]:
    """The slots that this part binds or reads, in its bad parts too."""
    bound = (slot for step in steps(part, bad_parts=True) for slot in step.slots)
    return frozenset(bound).union(*(guard.needs for guard in guards(part, bad_parts=True)))
