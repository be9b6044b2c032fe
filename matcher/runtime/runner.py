"""Runs one automaton over one game, an event at a time. Many runs are live at once, and none ever steps back."""

from collections.abc import Iterator, Mapping

from fragreel.core.errors import LimitError, Place
from fragreel.matcher.automata.automaton import Automaton, AutomatonState, Transition
from fragreel.matcher.language.expressions import Bindings, Environment
from fragreel.matcher.language.functions import Known
from fragreel.matcher.language.limits import FREE_MOVES, MAX_LIVE_RUNS, MOVES_PER_EVENT
from fragreel.matcher.language.trails import Link
from fragreel.matcher.language.tree import EventStep
from fragreel.matcher.language.world import Moment
from fragreel.matcher.runtime.moves import MovingRun, Rejection, expiry, failed_at_end
from fragreel.matcher.runtime.pending_checks import Occurrence, Occurrences
from fragreel.matcher.runtime.runs import Keep, Pool, Run, merged

_FIRST_SWEEP = 32  # live runs
_COLLECT_EVERY = 64  # events, at the least
_ADVICE = "Add a within-time, tie its steps together with a variable, or make one-off variables fresh."


class Runner:
    """`place` is the pattern's, for the message at a limit. `moves` counts the work done."""

    def __init__(self, automaton: Automaton, keep: Keep, place: Place) -> None:
        self.moves = 0
        self._automaton, self._keep, self._place = automaton, keep, place
        self._start = Run(automaton.states[0], (None,) * automaton.width)
        self._pools: dict[AutomatonState, Pool] = {}
        self._move_budget, self._sweep_at = FREE_MOVES, _FIRST_SWEEP
        self._until_collection = _COLLECT_EVERY
        self._watched = {scope: Occurrences(scope, watch.needs) for scope, watch in automaton.watches.items()}
        self._watchers = [
            (Runner(watch.automaton, Keep.LATEST, place), self._watched[scope])
            for scope, watch in automaton.watches.items()
        ]

    @property
    def live_runs(self) -> int:
        return sum(pool.size for pool in self._pools.values())

    def feed(self, moment: Moment) -> list[Run]:
        """The runs that finish with this event, one for each set of bindings."""
        self._until_collection -= 1
        if self._until_collection <= 0 and self._keep is Keep.BEST:
            self._collect_garbage(moment)
        finished: dict[Bindings, Run] = {}
        for run in self._advance(moment):
            if run.state.accepting:
                if rejection := failed_at_end(run):
                    self._rejected_at_end(run, rejection)
                else:
                    finished[run.bindings] = merged(finished.get(run.bindings), run, self._keep)
        return list(finished.values())

    def _advance(self, moment: Moment) -> list[Run]:
        for watcher, occurrences in self._watchers if self._pools else ():  # with no run live, no window is open
            if moment.event.type in watcher._automaton.event_types:
                watcher._report(moment, occurrences)
        arrivals: list[Run] = []
        moves = self._automaton.moves.get(moment.event.type)
        for step, transitions in moves.items() if moves else ():
            ready = [way for way in transitions if way.source.number == 0 or way.source in self._pools]
            if ready and (values := self._read(step, moment)) is not None:
                for transition in ready:
                    arrivals += self._cross(transition, values, moment)
        self._move_budget += MOVES_PER_EVENT
        if arrivals:
            self._add_runs(arrivals, moment)
        return arrivals

    def _report(self, moment: Moment, occurrences: Occurrences) -> None:
        """Advance as the watcher of a bad part. Checks stay pending, since the match around it may bind more."""
        if self._automaton.is_one_event:  # as most are; they need no run
            for step in self._automaton.moves.get(moment.event.type, ()):
                if (values := self._read(step, moment)) is not None:
                    bindings = tuple(map(values.get, range(self._automaton.width)))
                    occurrences.mark = ordinal = moment.ordinal
                    trail = Link(moment, step, None, bindings)
                    occurrences.add(Occurrence(ordinal, ordinal, bindings, self._start.pending, trail))
            return
        for run in self._advance(moment):
            first = run.rank.ordinals[0]
            occurrences.mark = max(occurrences.mark, first)
            if run.state.accepting:
                occurrences.add(Occurrence(first, moment.ordinal, run.bindings, run.pending, run.trail))

    def _read(self, step: EventStep, moment: Moment) -> dict[int, Known] | None:
        """The values that a step takes from an event, or None if no run could take it."""
        for guard in step.guards:
            if not guard.needs and not guard.condition.evaluate(Environment((), moment)):
                return None
        values: dict[int, Known] = {}
        for name, variable in step.binds:
            value = moment.read(name)
            if value is None or values.setdefault(variable.slot, value) != value:
                return None
        return values

    def _waiting(self, transition: Transition, values: Mapping[int, Known]) -> list[Run]:
        pool = self._pools.get(transition.source)
        runs = [self._start] if transition.source.number == 0 else pool.waiting_for(transition, values) if pool else []
        self.moves += len(runs)
        if self.moves > self._move_budget:
            limit = f"{FREE_MOVES:,} moves and {MOVES_PER_EVENT} more for each event"
            raise LimitError(f"this pattern needs more than the limit of {limit}. {_ADVICE}", self._place)
        return runs

    def _cross(self, transition: Transition, values: Mapping[int, Known], moment: Moment) -> Iterator[Run]:
        for run in self._waiting(transition, values):
            if expiry(run, moment, self._watched):
                self._pools[run.state].remove(run)
            elif isinstance(moved := MovingRun(run, moment, self._watched).follow(transition, values, self._keep), Run):
                yield moved

    def _rejected_at_end(self, run: Run, rejection: Rejection) -> None:
        """Called when a run takes its last step and still fails."""

    def _add_runs(self, arrivals: list[Run], moment: Moment) -> None:
        grown = set()
        for run in arrivals:
            if run.state.transitions:
                if run.state not in self._pools:
                    self._pools[run.state] = Pool(run.state, self._keep)
                self._pools[run.state].add(run)
                grown.add(self._pools[run.state])
        for pool in grown:
            pool.prune(moment.time)
        if grown and self.live_runs >= self._sweep_at:
            self._sweep(moment)

    def _collect_garbage(self, moment: Moment) -> None:
        """Let go of the past that no live run can ask about, so that a long live game takes no more memory."""
        self._sweep(moment)
        oldest = min((run.rank.ordinals[0] for pool in self._pools.values() for run in pool), default=moment.ordinal)
        self._until_collection = _COLLECT_EVERY + self.live_runs + self._forget(oldest)

    def _forget(self, before: int) -> int:
        """Drop older occurrences, at every depth, and count those that are left."""
        for _, occurrences in self._watchers:
            occurrences.forget(before)
        return sum(len(occurrences) + watcher._forget(before) for watcher, occurrences in self._watchers)

    def _sweep(self, moment: Moment) -> None:
        """Drop the dead runs that no event has touched. Doing so when their number doubles keeps the cost linear."""
        for pool in self._pools.values():
            for run in [run for run in pool if expiry(run, moment, self._watched)]:
                pool.remove(run)
        self._pools = {state: pool for state, pool in self._pools.items() if pool.size}
        if self.live_runs > MAX_LIVE_RUNS:
            message = f"this pattern has more than the limit of {MAX_LIVE_RUNS:,} part-matches at once. {_ADVICE}"
            raise LimitError(message, self._place)
        self._sweep_at = max(_FIRST_SWEEP, 2 * self.live_runs)
