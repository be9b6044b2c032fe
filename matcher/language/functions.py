"""The functions of conditions, scores and titles. None is "not known": comparing it is false, and sums pass it on."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from fragreel.core.events import Value
from fragreel.matcher.language.limits import MAX_TEXT

Known = Value | None

_DECIMAL = re.compile(r"[-+]?([0-9]{1,18}(\.[0-9]{0,30})?|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?")
_LARGEST = 1e18
_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DECIMALS_SHOWN_BELOW = 20


def as_number(value: Known) -> int | float | None:
    """A number, or text that spells one, as a number."""
    if not isinstance(value, str):
        return value
    if not _DECIMAL.fullmatch(value):
        return None
    return int(value) if value.lstrip("+-").isdigit() else float(value)


def formatted(value: Value) -> str:
    """A value as a title shows it."""
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if abs(value) >= _DECIMALS_SHOWN_BELOW else f"{round(value, 1) + 0:g}"


def equal(left: Known, right: Known) -> bool:
    if left is None or right is None:
        return False
    return left == right if isinstance(left, str) == isinstance(right, str) else as_number(left) == as_number(right)


def _unequal(left: Known, right: Known) -> bool:
    return left is not None and right is not None and not equal(left, right)


def _ordered(holds: Callable[[float, float], bool]) -> Callable[..., Known]:
    def compare(*values: Known) -> bool:
        for left, right in pairwise(map(as_number, values)):
            if left is None or right is None or not holds(left, right):
                return False
        return True

    return compare


def _numeric(compute: Callable[..., float | None]) -> Callable[..., Known]:
    def apply(*values: Known) -> Known:
        numbers = [as_number(value) for value in values]
        result = None if None in numbers else compute(*numbers)
        return result if result is not None and abs(result) < _LARGEST else None

    return apply


def _joined(*values: Known) -> Known:
    return None if None in values else "".join(map(str, values))[:MAX_TEXT]


def _in_words(value: Known) -> Known:
    number = as_number(value)
    if number is None:
        return None
    return _WORDS[int(number)] if number in range(len(_WORDS)) else formatted(number)


def _plural(value: Known, noun: Known) -> Known:
    amount = _in_words(value)
    return None if amount is None or noun is None else f"{amount} {noun}{'' if amount == 'one' else 's'}"


@dataclass(frozen=True)
class Function:
    """It takes from `minimum` to `maximum` arguments; None is any number."""

    apply: Callable[..., Known]
    minimum: int
    maximum: int | None


EQUALITIES = {
    "==": Function(equal, 2, 2),
    "!=": Function(_unequal, 2, 2),
    "in": Function(lambda value, *choices: any(equal(value, choice) for choice in choices), 2, None),
}
ORDERINGS = {
    "<": Function(_ordered(operator.lt), 2, None),
    "<=": Function(_ordered(operator.le), 2, None),
    ">": Function(_ordered(operator.gt), 2, None),
    ">=": Function(_ordered(operator.ge), 2, None),
}
COMPARISONS = EQUALITIES | ORDERINGS
FUNCTIONS = COMPARISONS | {
    "and": Function(lambda *values: all(values), 1, None),
    "or": Function(lambda *values: any(values), 1, None),
    "not": Function(operator.not_, 1, 1),
    "+": Function(_numeric(lambda *numbers: sum(numbers)), 1, None),
    "-": Function(_numeric(lambda first, *rest: first - sum(rest) if rest else -first), 1, None),
    "*": Function(_numeric(lambda *numbers: math.prod(map(float, numbers))), 1, None),
    "/": Function(_numeric(lambda top, bottom: top / bottom if bottom else None), 2, 2),
    "min": Function(_numeric(min), 2, None),
    "max": Function(_numeric(max), 2, None),
    "abs": Function(_numeric(abs), 1, 1),
    "round": Function(_numeric(lambda number: math.floor(number + 0.5)), 1, 1),
    "ramp": Function(_numeric(lambda x, low, high: min(max((x - low) / ((high - low) or 1e-9), 0), 1)), 3, 3),
    "if": Function(lambda condition, then, otherwise=None: then if condition else otherwise, 2, 3),
    "known": Function(lambda value: value is not None, 1, 1),
    "default": Function(lambda *values: next((value for value in values if value is not None), None), 2, None),
    "stradd": Function(_joined, 1, None),
    "words": Function(_in_words, 1, 1),
    "plural": Function(_plural, 2, 2),
}
