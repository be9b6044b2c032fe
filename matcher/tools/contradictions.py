"""Finds conditions that cannot all hold. It sees equalities and bounds, so it may miss one, but never invents one."""

import math
from collections.abc import Sequence
from itertools import pairwise

from fragreel.matcher.language.expressions import Constant, Environment, Expression, FunctionCall, Tally, terms
from fragreel.matcher.language.functions import ORDERINGS, as_number, equal
from fragreel.matcher.language.tree import Guard

_MAX_COMPARED = 60  # guards; the search is quadratic


def contradiction(guards: Sequence[Guard]) -> str | None:
    """Why these guards cannot hold together, if that is plain."""
    conditions = [
        guard.condition for guard in guards[:_MAX_COMPARED] if not guard.tallies or guard.form is guards[-1].form
    ]
    for condition in conditions:
        if all(isinstance(term, FunctionCall | Constant) for term in terms(condition)) and not condition.evaluate(
            Environment(())
        ):
            return f"{condition} is always false"
        if FunctionCall("not", (condition,)) in conditions:
            return f"{condition} must both hold and not hold"
    calls = [condition for condition in conditions if isinstance(condition, FunctionCall)]
    alike = _equals(calls)
    for call in calls:
        left, right = call.arguments[0], call.arguments[-1]
        if call.name in ("!=", "<", ">") and right in alike.get(left, (left,)):
            return f"{call} compares a value with its equal"
    for term in dict.fromkeys(argument for call in calls for argument in call.arguments):
        if not isinstance(term, Constant) and not _is_satisfiable(alike.get(term, [term]), calls):
            return f"no value of {term} passes every test of it"
    return None


def _equals(calls: Sequence[FunctionCall]) -> dict[Expression, list[Expression]]:
    """For each term of an equality, all the terms that must equal it."""
    alike: dict[Expression, list[Expression]] = {}
    for call in calls:
        if call.name == "==":
            joined = list(dict.fromkeys(term for side in call.arguments for term in alike.get(side, (side,))))
            alike.update(dict.fromkeys(joined, joined))
    return alike


def _is_satisfiable(alike: Sequence[Expression], calls: Sequence[FunctionCall]) -> bool:
    values = [term.value for term in alike if isinstance(term, Constant)]
    if any(not equal(one, other) and str(one).casefold() != str(other).casefold() for one, other in pairwise(values)):
        return False
    # A bound is a number and a nudge, which is what makes it strict.
    numbers = [(number, 0) for value in values if (number := as_number(value)) is not None]
    counts = any(isinstance(term, Tally) and term.kind in ("count", "distinct") for term in alike)
    lows, highs = [(0 if counts else -math.inf, 0), *numbers], [(math.inf, 0), *numbers]
    for call in (call for call in calls if call.name in ORDERINGS):
        strict = int("=" not in call.name)
        for less, more in pairwise(call.arguments if call.name[0] == "<" else call.arguments[::-1]):
            if more in alike and isinstance(less, Constant) and (bound := as_number(less.value)) is not None:
                lows.append((bound, strict))
            if less in alike and isinstance(more, Constant) and (bound := as_number(more.value)) is not None:
                highs.append((bound, -strict))
    return max(lows) <= min(highs)
