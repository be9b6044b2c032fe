"""One run taking one event: binding its variables, opening and closing scopes, and paying the debts that fall due."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fragreel.matcher.automaton import Transition
from fragreel.matcher.build import Brackets
from fragreel.matcher.debts import Absence, Condition, Debt, Sightings, is_due, settling
from fragreel.matcher.expressions import Bindings
from fragreel.matcher.functions import Known
from fragreel.matcher.runs import TIME_TOLERANCE, Keep, Run
from fragreel.matcher.trails import Link
from fragreel.matcher.tree import AtLeast, Constrain, DontMatch, Fresh, Scope, Within
from fragreel.matcher.world import Moment

Watched = Mapping[DontMatch, Sightings]


class Unpaid(NamedTuple):
    debt: Debt
    bindings: Bindings


class Mistimed(NamedTuple):
    scope: Within | AtLeast
    elapsed: float


Refusal = Unpaid | Mistimed


def obstacle(run: Run, moment: Moment, watched: Watched) -> Refusal | None:
    """Why a waiting run can take neither this event nor any later one."""
    for scope, register in zip(run.state.scopes, run.registers, strict=True):
        if isinstance(scope, Within):
            if moment.time - register > scope.seconds + TIME_TOLERANCE:
                return Mistimed(scope, moment.time - register)
        elif isinstance(scope, DontMatch) and watched[scope].mark > register:
            absence = Absence(watched[scope], register, moment.ordinal)
            if is_due(absence, run.bindings) and not absence.holds(run.bindings):
                return Unpaid(absence, run.bindings)
    return None


def unified(bindings: Bindings, values: Mapping[int, Known]) -> Bindings | None:
    """The bindings with an event's values added, or None if they disagree."""
    joined = list(bindings)
    for slot, value in values.items():
        if joined[slot] is None:
            joined[slot] = value
        elif joined[slot] != value:
            return None
    return tuple(joined)


class Move:
    """The working copy of a run that has no `obstacle`, while it follows a transition."""

    __slots__ = ("_bindings", "_debts", "_moment", "_registers", "_run", "_watched")

    def __init__(self, run: Run, moment: Moment, watched: Watched) -> None:
        self._run, self._moment, self._watched = run, moment, watched
        self._bindings = run.bindings
        self._debts = list(run.debts)
        self._registers: list[Any] = list(run.registers)

    def follow(self, transition: Transition, values: Mapping[int, Known], keep: Keep) -> Run | Refusal | None:
        """The run that results. It is None if the event is about something else, which is no near miss."""
        run, moment = self._run, self._moment
        self._pass(transition.before)
        if (bindings := unified(self._bindings, values)) is None:
            return None
        self._bindings = bindings
        for guard in transition.step.guards:
            if guard.needs:
                self._debts.append(Condition(guard, moment if guard.reads_event else None))
        for depth, scope in enumerate(transition.scopes):
            if isinstance(scope, Constrain):
                totals = zip(scope.tallies, self._registers[depth], strict=True)
                self._registers[depth] = tuple(tally.after(total, moment) for tally, total in totals)
        if refusal := self._pass(transition.after) or self._pay():
            return refusal
        rank, trail = run.rank.after(moment, keep), Link(moment, transition.step, run.trail)
        return Run(transition.target, self._bindings, frozenset(self._debts), tuple(self._registers), rank, trail)

    def _pass(self, brackets: Brackets) -> Mistimed | None:
        for scope, opens in brackets:
            if opens:
                self._open(scope)
            elif refusal := self._close(scope):
                return refusal
        return None

    def _open(self, scope: Scope) -> None:
        if isinstance(scope, Within | AtLeast):
            self._registers.append(self._moment.time)
        elif isinstance(scope, DontMatch):
            self._registers.append(self._watched[scope].mark)
        elif isinstance(scope, Constrain):
            self._debts += [Condition(guard) for guard in scope.guards if not guard.tallies]
            if scope.tallies:
                self._registers.append(tuple(tally.initial for tally in scope.tallies))

    def _close(self, scope: Scope) -> Mistimed | None:
        if isinstance(scope, Within):
            self._registers.pop()
        elif isinstance(scope, AtLeast):
            if (elapsed := self._moment.time - self._registers.pop()) < scope.seconds - TIME_TOLERANCE:
                return Mistimed(scope, elapsed)
        elif isinstance(scope, DontMatch):
            self._debts.append(Absence(self._watched[scope], self._registers.pop(), self._moment.ordinal))
        elif isinstance(scope, Fresh):
            self._debts = [settling(debt, scope.slots, self._bindings) for debt in self._debts]
            self._bindings = tuple(None if slot in scope.slots else value for slot, value in enumerate(self._bindings))
        elif scope.tallies:
            totals = dict(zip(scope.tallies, self._registers.pop(), strict=True))
            for guard in scope.guards:
                if guard.tallies:
                    self._debts.append(Condition(guard, None, tuple(totals[tally] for tally in guard.tallies)))
        return None

    def _pay(self) -> Unpaid | None:
        owed = []
        for debt in self._debts:
            if is_due(debt, self._bindings):
                if not debt.holds(self._bindings):
                    return Unpaid(debt, self._bindings)
            elif isinstance(debt, Condition) or any(debt.suspects(self._bindings)):
                owed.append(debt)
        self._debts = owed
        return None


def unpaid_at_end(run: Run) -> Unpaid | None:
    """The debt, if any, that does not hold when a run's bindings are final."""
    return next((Unpaid(debt, run.bindings) for debt in run.debts if not debt.holds(run.bindings)), None)
