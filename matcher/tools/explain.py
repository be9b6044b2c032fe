"""Why a pattern missed: how far each attempt got, and what stopped it.

The runner here is the matcher's own, but it offers every event of the right type to the runs that share its players,
and notes each rejection.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fragreel.core.events import Event
from fragreel.core.schema import Schema
from fragreel.matcher.automata.automaton import Automaton, AutomatonState, Transition
from fragreel.matcher.automata.pattern import Match, Pattern
from fragreel.matcher.language.functions import Known
from fragreel.matcher.language.syntax import Form
from fragreel.matcher.language.trails import links
from fragreel.matcher.language.tree import EventStep
from fragreel.matcher.language.world import Games, Moment
from fragreel.matcher.runtime.moves import FailedCheck, MovingRun, Rejection, expiry, unified
from fragreel.matcher.runtime.pending_checks import PendingCondition
from fragreel.matcher.runtime.runner import Runner
from fragreel.matcher.runtime.runs import Keep, Run
from fragreel.matcher.tools.reasons import Reason, absent_field, missing_event, reason_for

AROUND = 3.0  # seconds either side of a time that is asked about
_RUNS_KEPT = 2_000


def is_around(at: float, start: float, end: float) -> bool:
    return start - AROUND <= at <= end + AROUND


@dataclass(frozen=True)
class Miss:
    """An attempt that took some events, was `left` steps short, and was then `refused` one or was offered none.

    `step` is the one at which it died.
    """

    taken: tuple[Event, ...]
    left: int
    refused: Event | None
    reasons: tuple[Reason, ...]
    step: Form

    @property
    def events(self) -> tuple[Event, ...]:
        return (*self.taken, self.refused) if self.refused else self.taken

    @property
    def distance(self) -> tuple[int, float, int]:
        """Less is nearer: the steps left, then how badly it failed."""
        return self.left, sum(reason.gap for reason in self.reasons), -len(self.taken)


@dataclass(frozen=True)
class Explanation:
    """`misses` are nearest first. `unsuited` are the modes of each game that the pattern was not tried on."""

    matches: Sequence[Match]
    misses: Sequence[Miss]
    unsuited: Sequence[frozenset[str]]


def explain(pattern: Pattern, schema: Schema, events: Iterable[Event], at: float | None = None) -> Explanation:
    games = Games(schema, pattern.facts)
    tracers: dict[object, _Tracer] = {}
    unsuited: dict[object, frozenset[str]] = {}
    matches: list[Match] = []
    for moment in map(games.observe, events):
        if not pattern.suits(moment.world.modes):
            unsuited[moment.world] = moment.world.modes or frozenset()
            continue
        if moment.world not in tracers:
            tracers[moment.world] = _Tracer(pattern)
        matches += [Match(pattern, links(run.trail), run.bindings) for run in tracers[moment.world].feed(moment)]
    misses = [miss for tracer in tracers.values() for miss in tracer.misses()]
    if at is not None:
        matches = [match for match in matches if _touches(at, match.events)]
        misses = [miss for miss in misses if _touches(at, miss.events)]
    return Explanation(matches, list(_distinct(misses, matches)), list(unsuited.values()))


def _touches(at: float, events: Sequence[Event]) -> bool:
    return any(is_around(at, event.timestamp, event.timestamp) for event in events)


def _distinct(misses: list[Miss], matches: Sequence[Match]) -> Iterator[Miss]:
    """Nearest first, without those that only repeat a part of a match or of a nearer miss."""
    matched = {event.id for match in matches for event in match.events}
    shown: set[int] = set()
    for miss in sorted(misses, key=lambda miss: miss.distance):
        ids = {event.id for event in miss.events}
        own = {event.id for event in miss.taken} or ids
        if not own <= matched and not ids <= shown and not (miss.refused and miss.taken and miss.refused.id in matched):
            shown |= ids
            yield miss


def fewest_steps(pattern: Pattern) -> int:
    return max(_steps_left(pattern.automaton).get(pattern.automaton.states[0], 0), 1)


def _steps_left(automaton: Automaton) -> dict[AutomatonState, int]:
    sources: dict[AutomatonState, list[AutomatonState]] = {}
    for state in automaton.states:
        for transition in state.transitions:
            sources.setdefault(transition.target, []).append(state)
    left = {state: 0 for state in automaton.states if state.accepting}
    frontier = list(left)
    for state in frontier:
        for source in sources.get(state, ()):
            if source not in left:
                left[source] = left[state] + 1
                frontier.append(source)
    return left


class _Tracer(Runner):
    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern.automaton, Keep.BEST, pattern.place)
        self._left = _steps_left(pattern.automaton)
        self._first_steps: list[Miss] = []
        self._nearest: dict[Run, Miss | None] = {}
        self._last_steps: dict[Run, Form] = {}

    def misses(self) -> Iterator[Miss]:
        yield from self._first_steps
        for run, miss in self._nearest.items():
            wanted = min(run.state.transitions, key=lambda way: self._left.get(way.target, 0), default=None)
            if miss is not None:
                yield miss
            elif wanted and not run.state.accepting:
                yield Miss(
                    _taken(run), self._left.get(run.state, 0), None, (missing_event(wanted, run.bindings),), wanted.form
                )

    def _read(self, step: EventStep, moment: Moment) -> dict[int, Known] | None:
        values: dict[int, Known] = {}
        for name, variable in step.binds:
            if (value := moment.read(name)) is not None and values.setdefault(variable.slot, value) != value:
                return None
        return values

    def _cross(self, transition: Transition, values: Mapping[int, Known], moment: Moment) -> Iterator[Run]:
        step = transition.step
        failed = [PendingCondition(guard, moment) for guard in step.guards if not guard.needs]
        reasons = [reason_for(FailedCheck(check, ())) for check in failed if not check.holds(())]
        reasons += [absent_field(step, name) for name, _ in step.binds if moment.read(name) is None]
        for run in self._waiting(transition, values):
            if unified(run.bindings, values) is None:
                continue
            if blocked := expiry(run, moment, self._watched):
                self._note(run, transition, moment, [*reasons, reason_for(blocked)])
                if not reasons:
                    self._pools[run.state].remove(run)
            elif reasons:
                self._note(run, transition, moment, reasons)
            elif isinstance(moved := MovingRun(run, moment, self._watched).follow(transition, values, self._keep), Run):
                self._nearest.pop(run, None)
                self._nearest[moved], self._last_steps[moved] = None, transition.form
                yield moved
            elif moved is not None:
                self._note(run, transition, moment, [reason_for(moved)])

    def _note(self, run: Run, transition: Transition, moment: Moment, reasons: list[Reason]) -> None:
        miss = Miss(
            _taken(run), self._left.get(transition.target, 0) + 1, moment.event, tuple(reasons), transition.form
        )
        if run is self._start:
            self._first_steps.append(miss)
        elif (known := self._nearest.get(run)) is None or miss.distance < known.distance:
            self._nearest[run] = miss

    def _rejected_at_end(self, run: Run, rejection: Rejection) -> None:
        *taken, last = _taken(run)
        self._nearest[run] = Miss(tuple(taken), 1, last, (reason_for(rejection),), self._last_steps[run])

    def _sweep(self, moment: Moment) -> None:
        """A dead run stays until its next step comes, to say by how much it missed."""
        if self.live_runs > _RUNS_KEPT:
            super()._sweep(moment)


def _taken(run: Run) -> tuple[Event, ...]:
    return tuple(link.moment.event for link in links(run.trail))
