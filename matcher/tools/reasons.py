"""What stopped a run, in words, with a measure of how near it came."""

from dataclasses import dataclass

from fragreel.core.clock import clock
from fragreel.core.errors import Place
from fragreel.matcher.automata.automaton import Transition
from fragreel.matcher.language.expressions import (
    Bindings,
    Constant,
    Environment,
    Expression,
    FactValue,
    FieldValue,
    FunctionCall,
    Tally,
    terms,
)
from fragreel.matcher.language.functions import ORDERINGS, as_number
from fragreel.matcher.language.trails import links
from fragreel.matcher.language.tree import EventStep
from fragreel.matcher.language.world import Moment
from fragreel.matcher.runtime.moves import FailedTimeBound, Rejection
from fragreel.matcher.runtime.pending_checks import Absence, PendingCondition

_VIOLATED, _FAILED, _MISSING = 0.5, 1.0, 1.5


@dataclass(frozen=True)
class Reason:
    """`gap` is near 0 for a number that fell just short, and 1 for a test that plainly failed.

    `notes` are what the schema says of the values that were not known, which is often why.
    """

    text: str
    place: Place
    gap: float
    notes: tuple[str, ...] = ()


def reason_for(rejection: Rejection) -> Reason:
    if isinstance(rejection, FailedTimeBound):
        scope, elapsed = rejection
        return Reason(f"{scope}: it took {elapsed:.1f} s", scope.form.place, _shortfall(elapsed, scope.seconds))
    check, bindings = rejection
    return _violated(check, bindings) if isinstance(check, Absence) else _failed(check, bindings)


def absent_field(step: EventStep, name: str) -> Reason:
    return Reason(f"this {step.type} has no :{name}", step.form.find(f":{name}").place, _FAILED)


def missing_event(wanted: Transition, bindings: Bindings) -> Reason:
    step = wanted.step
    known = [
        f":{name} {bindings[variable.slot]}" for name, variable in step.binds if bindings[variable.slot] is not None
    ]
    return Reason(f"no {step.type}{' with ' * bool(known)}{' '.join(known)} followed", wanted.form.place, _MISSING)


def _shortfall(one: float, other: float) -> float:
    return min(abs(one - other) / (max(abs(one), abs(other)) or 1), _FAILED)


def _violated(absence: Absence, bindings: Bindings) -> Reason:
    violation = absence.violation(bindings)
    taken = links(violation.trail if violation else None)
    between = " and ".join(f"a {link.step.type} at {clock(link.moment.event.timestamp, 1)}" for link in taken)
    return Reason(f"dontmatch: {between} came between", absence.occurrences.scope.form.place, _VIOLATED)


def _failed(check: PendingCondition, bindings: Bindings) -> Reason:
    condition, environment = check.guard.condition, check.environment(bindings)
    read = dict.fromkeys(term for term in terms(condition) if not isinstance(term, FunctionCall | Constant))
    values = ", ".join(f"{term} is {_shown(term, environment)}" for term in read)
    notes = (_note(term, check.moment) for term in read if check.moment and term.evaluate(environment) is None)
    gap = _FAILED
    if isinstance(condition, FunctionCall) and condition.name in ORDERINGS and len(condition.arguments) == 2:
        left, right = (as_number(argument.evaluate(environment)) for argument in condition.arguments)
        gap = _FAILED if left is None or right is None else _shortfall(left, right)
    return Reason(
        f"{condition} is false{': ' * bool(values)}{values}", check.guard.form.place, gap, tuple(filter(None, notes))
    )


def _note(term: Expression, moment: Moment) -> str | None:
    schema = moment.world.schema
    if isinstance(term, FactValue) and term.name in schema.facts:
        return f"({term.name}): {schema.facts[term.name].doc}"
    fields = schema.events[moment.event.type].fields if moment.event.type in schema.events else {}
    return f"{term}: {fields[term.name].doc}" if isinstance(term, FieldValue) and term.name in fields else None


def _shown(term: Expression, environment: Environment) -> str:
    value = term.evaluate(environment)
    if isinstance(term, Tally) and term.enough and value == term.enough:
        return f"{value} or more"
    return "not known" if value is None else str(Constant(round(value, 2) if isinstance(value, float) else value))
