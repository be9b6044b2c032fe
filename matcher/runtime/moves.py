"""One run taking one event: binding its variables, opening and closing scopes, and making the checks now due."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fragreel.matcher.automata.automaton import Transition
from fragreel.matcher.automata.build import Brackets
from fragreel.matcher.language.expressions import Bindings
from fragreel.matcher.language.functions import Known
from fragreel.matcher.language.trails import Link
from fragreel.matcher.language.tree import AtLeast, Constrain, DontMatch, Fresh, Scope, Within
from fragreel.matcher.language.world import Moment
from fragreel.matcher.runtime.pending_checks import (
    Absence,
    Occurrences,
    PendingCheck,
    PendingCondition,
    is_due,
    with_settled,
)
from fragreel.matcher.runtime.runs import TIME_TOLERANCE, Keep, Run

Watched = Mapping[DontMatch, Occurrences]


class FailedCheck(NamedTuple):
    check: PendingCheck
    bindings: Bindings


class FailedTimeBound(NamedTuple):
    scope: Within | AtLeast
    elapsed: float


Rejection = FailedCheck | FailedTimeBound


def expiry(run: Run, moment: Moment, watched: Watched) -> Rejection | None:
    """Why a waiting run can take neither this event nor any later one."""
    for scope, register in zip(run.state.scopes, run.registers, strict=True):
        if isinstance(scope, Within):
            if moment.time - register > scope.seconds + TIME_TOLERANCE:
                return FailedTimeBound(scope, moment.time - register)
        elif isinstance(scope, DontMatch) and watched[scope].mark > register:
            absence = Absence(watched[scope], register, moment.ordinal)
            if is_due(absence, run.bindings) and not absence.holds(run.bindings):
                return FailedCheck(absence, run.bindings)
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


class MovingRun:
    """The working copy of a run that has no `expiry`, while it follows a transition."""

    __slots__ = ("_bindings", "_moment", "_pending", "_registers", "_run", "_watched")

    def __init__(self, run: Run, moment: Moment, watched: Watched) -> None:
        self._run, self._moment, self._watched = run, moment, watched
        self._bindings = run.bindings
        self._pending = list(run.pending)
        self._registers: list[Any] = list(run.registers)

    def follow(self, transition: Transition, values: Mapping[int, Known], keep: Keep) -> Run | Rejection | None:
        """The run that results. It is None if the event is about something else, which is no near miss."""
        run, moment = self._run, self._moment
        self._pass(transition.before)
        if (bindings := unified(self._bindings, values)) is None:
            return None
        self._bindings = bindings
        for guard in transition.step.guards:
            if guard.needs:
                self._pending.append(PendingCondition(guard, moment if guard.reads_event else None))
        for depth, scope in enumerate(transition.scopes):
            if isinstance(scope, Constrain):
                totals = zip(scope.tallies, self._registers[depth], strict=True)
                self._registers[depth] = tuple(tally.after(total, moment) for tally, total in totals)
        if rejection := self._pass(transition.after) or self._check_due():
            return rejection
        rank, trail = run.rank.after(moment, keep), Link(moment, transition.step, run.trail, bindings)
        return Run(transition.target, self._bindings, frozenset(self._pending), tuple(self._registers), rank, trail)

    def _pass(self, brackets: Brackets) -> FailedTimeBound | None:
        for scope, opens in brackets:
            if opens:
                self._open(scope)
            elif rejection := self._close(scope):
                return rejection
        return None

    def _open(self, scope: Scope) -> None:
        if isinstance(scope, Within | AtLeast):
            self._registers.append(self._moment.time)
        elif isinstance(scope, DontMatch):
            self._registers.append(self._watched[scope].mark)
        elif isinstance(scope, Constrain):
            self._pending += [PendingCondition(guard) for guard in scope.guards if not guard.tallies]
            if scope.tallies:
                self._registers.append(tuple(tally.initial for tally in scope.tallies))

    def _close(self, scope: Scope) -> FailedTimeBound | None:
        if isinstance(scope, Within):
            self._registers.pop()
        elif isinstance(scope, AtLeast):
            if (elapsed := self._moment.time - self._registers.pop()) < scope.seconds - TIME_TOLERANCE:
                return FailedTimeBound(scope, elapsed)
        elif isinstance(scope, DontMatch):
            self._pending.append(Absence(self._watched[scope], self._registers.pop(), self._moment.ordinal))
        elif isinstance(scope, Fresh):
            self._pending = [with_settled(check, scope.slots, self._bindings) for check in self._pending]
            self._bindings = tuple(None if slot in scope.slots else value for slot, value in enumerate(self._bindings))
        elif scope.tallies:
            totals = dict(zip(scope.tallies, self._registers.pop(), strict=True))
            for guard in scope.guards:
                if guard.tallies:
                    self._pending.append(PendingCondition(guard, None, tuple(totals[tally] for tally in guard.tallies)))
        return None

    def _check_due(self) -> FailedCheck | None:
        left = []
        for check in self._pending:
            if is_due(check, self._bindings):
                if not check.holds(self._bindings):
                    return FailedCheck(check, self._bindings)
            elif isinstance(check, PendingCondition) or any(check.candidates_in_window(self._bindings)):
                left.append(check)
        self._pending = left
        return None


def failed_at_end(run: Run) -> FailedCheck | None:
    """The check, if any, that does not hold when a run's bindings are final."""
    return next((FailedCheck(check, run.bindings) for check in run.pending if not check.holds(run.bindings)), None)
