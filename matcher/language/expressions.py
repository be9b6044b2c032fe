"""Checked expressions, and their values in a match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fragreel.core.events import Value
from fragreel.matcher.language.functions import FUNCTIONS, Known, as_number
from fragreel.matcher.language.syntax import Form
from fragreel.matcher.language.world import Moment

Bindings = tuple[Known, ...]
Total = Known | frozenset[Value]
TALLIES = ("count", "distinct", "sum", "min", "max", "first", "last")


class Environment(NamedTuple):
    """All that an expression can see: variables by slot, one event, and the tallies over some events."""

    bindings: Sequence[Known]
    moment: Moment | None = None
    tallies: Mapping["Tally", Total] | None = None


@dataclass(frozen=True)
class Constant:
    value: Value

    def evaluate(self, environment: Environment) -> Known:
        return self.value

    def __str__(self) -> str:
        return f'"{self.value}"' if isinstance(self.value, str) else str(self.value)


@dataclass(frozen=True)
class Variable:
    slot: int
    name: str

    def evaluate(self, environment: Environment) -> Known:
        return environment.bindings[self.slot]

    def __str__(self) -> str:
        return f"?{self.name}"


@dataclass(frozen=True)
class FieldValue:
    name: str

    def evaluate(self, environment: Environment) -> Known:
        return environment.moment.read(self.name) if environment.moment else None

    def __str__(self) -> str:
        return f":{self.name}"


@dataclass(frozen=True)
class FactValue:
    name: str
    arguments: tuple["Expression", ...]
    forms: tuple[Form, ...] = field(default=(), compare=False)

    def evaluate(self, environment: Environment) -> Known:
        key = self.arguments[0].evaluate(environment) if self.arguments else None
        if environment.moment is None or (self.arguments and key is None):
            return None
        return environment.moment.world.fact(self.name, key, environment.moment.ordinal)

    def __str__(self) -> str:
        return f"({' '.join(map(str, (self.name, *self.arguments)))})"


@dataclass(frozen=True)
class Tally:
    """One of `TALLIES` over the matched events of one type (all if None) that have `field`.

    The total of a `distinct` is the set of values so far. Once there are `enough` to settle the comparison that it
    stands in, it is only that number, so that such runs are alike.
    """

    kind: str
    event: str | None
    field: str | None
    enough: int | None = None

    @property
    def initial(self) -> Total:
        return frozenset() if self.kind == "distinct" else 0 if self.kind in ("count", "sum") else None

    def after(self, total: Total, moment: Moment) -> Total:
        """The tally once one more event is matched."""
        value = moment.read(self.field) if self.field else 1
        if value is None or self.event not in (None, moment.event.type):
            return total
        if isinstance(total, frozenset):
            values = total | {value}
            return self.enough if len(values) == self.enough else values
        if self.kind == "distinct":
            return total
        if self.kind in ("first", "last"):
            return value if total is None or self.kind == "last" else total
        number, so_far = 1 if self.kind == "count" else as_number(value), as_number(total)
        if number is None or so_far is None:
            return total if number is None else number
        if self.kind in ("count", "sum"):
            return so_far + number
        return min(so_far, number) if self.kind == "min" else max(so_far, number)

    def evaluate(self, environment: Environment) -> Known:
        total = environment.tallies[self] if environment.tallies else None
        return len(total) if isinstance(total, frozenset) else total

    def __str__(self) -> str:
        return f"({' '.join(filter(None, (self.kind, self.event, self.field and f':{self.field}')))})"


@dataclass(frozen=True)
class FunctionCall:
    """A `caseless` comparison holds text that the designer wrote, which matches in any letter case.

    `forms` are where its last arguments were written: for a parameter, where the definition is used.
    """

    name: str
    arguments: tuple["Expression", ...]
    caseless: bool = field(default=False, compare=False)
    forms: tuple[Form, ...] = field(default=(), compare=False)

    def evaluate(self, environment: Environment) -> Known:
        values = [argument.evaluate(environment) for argument in self.arguments]
        if self.caseless:
            values = [value.casefold() if isinstance(value, str) else value for value in values]
        result = FUNCTIONS[self.name].apply(*values)
        return int(result) if isinstance(result, bool) else result

    def __str__(self) -> str:
        return f"({' '.join(map(str, (self.name, *self.arguments)))})"


Expression = Constant | Variable | FieldValue | FactValue | Tally | FunctionCall


def terms(expression: Expression) -> Iterator[Expression]:
    """An expression and all that is inside it."""
    yield expression
    if isinstance(expression, FunctionCall | FactValue):
        for argument in expression.arguments:
            yield from terms(argument)


def conjuncts(condition: Expression) -> Iterator[Expression]:
    """The conditions that must all hold for this one to."""
    if isinstance(condition, FunctionCall) and condition.name == "and":
        for argument in condition.arguments:
            yield from conjuncts(argument)
    else:
        yield condition


def monotonicity(condition: Expression, sign: int = 1) -> Iterator[tuple[Tally, int]]:
    """Each use of a tally in a condition: 1 where more of it can only help, -1 where less can, and 0 otherwise."""
    if isinstance(condition, FunctionCall) and condition.name in ("and", "or", "not"):
        for argument in condition.arguments:
            yield from monotonicity(argument, -sign if condition.name == "not" else sign)
    elif isinstance(condition, FunctionCall) and condition.name[0] in "<>" and len(condition.arguments) == 2:
        greater = sign if condition.name[0] == ">" else -sign
        for side, direction in zip(condition.arguments, (greater, -greater), strict=True):
            if isinstance(side, Tally) and side.kind not in ("first", "last"):
                yield side, direction
            else:
                yield from monotonicity(side, 0)
    else:
        yield from ((term, 0) for term in terms(condition) if isinstance(term, Tally))
