"""A run: one way of being part of the way through an automaton, and the pool that indexes and merges runs.

Two runs with the same state, bindings, pending checks and registers have the same future, so they are one. Where
only the best match is wanted, a run is also dropped when a better one can do all that it can.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from operator import attrgetter
from typing import Any, NamedTuple

from fragreel.matcher.automata.automaton import AutomatonState, Transition
from fragreel.matcher.language.expressions import Bindings, Total
from fragreel.matcher.language.functions import Known
from fragreel.matcher.language.trails import Fork, Trail
from fragreel.matcher.language.tree import AtLeast, Constrain, Scope
from fragreel.matcher.language.world import Moment
from fragreel.matcher.runtime.pending_checks import PendingCheck

TIME_TOLERANCE = 1e-6  # seconds; time bounds are inclusive, whatever the rounding
_MAX_COMPARED, _MAX_RIVALS = 8, 64

# One entry for each of the state's scopes: a time, a watcher's mark or a tuple of tallies.
Registers = tuple[Any, ...]


class Keep(Enum):
    """What to keep when runs meet."""

    BEST = auto()  # the one of greater `Rank`
    ALL = auto()
    LATEST = auto()  # the one that began last: all that a `dontmatch` needs


class Rank(NamedTuple):
    """Greater is better, and stays so when two runs take the same event."""

    length: int
    began: float
    ordinals: tuple[int, ...]

    def after(self, moment: Moment, keep: Keep) -> "Rank":
        if keep is Keep.BEST:
            began = self.began if self.length else moment.event.timestamp
            return Rank(self.length + 1, began, (*self.ordinals, moment.ordinal))
        return self if self.length else Rank(1, 0, (moment.ordinal,))


@dataclass(eq=False, slots=True)
class Run:
    state: AutomatonState
    bindings: Bindings
    pending: frozenset[PendingCheck] = frozenset()
    registers: Registers = ()
    rank: Rank = Rank(0, 0, ())  # noqa: RUF009
    trail: Trail | None = None


def merged(kept: Run | None, arrival: Run, keep: Keep) -> Run:
    if kept is None:
        return arrival
    if keep is Keep.ALL and kept.trail and arrival.trail:
        return Run(kept.state, kept.bindings, kept.pending, kept.registers, kept.rank, Fork(kept.trail, arrival.trail))
    return arrival if arrival.rank > kept.rank else kept


def _covers(scope: Scope, ours: Any, theirs: Any, now: float) -> bool:
    """Whether our register allows whatever theirs does."""
    if isinstance(scope, AtLeast):
        return bool(ours <= theirs or now - ours >= scope.seconds)
    if isinstance(scope, Constrain):
        return all(map(_total_covers, scope.tallies.values(), ours, theirs))
    return bool(ours >= theirs)


def _total_covers(direction: int, ours: Any, theirs: Any) -> bool:
    if ours == theirs or not direction or ours is None or theirs is None:
        return bool(ours == theirs)
    more, less = (ours, theirs) if direction > 0 else (theirs, ours)
    if isinstance(more, frozenset) != isinstance(less, frozenset):
        return isinstance(less, frozenset)  # the other has counted enough
    return bool(more > less)


def _is_outnumbered(values: frozenset[Any], rivals: Sequence[Total], enough: int) -> bool:
    """Whether, whatever values come next, some rival's `distinct` gets as far as this one's.

    At most `missing` new values matter. A rival with as many values falls behind only if it has one of those already,
    which cannot be so for more than `missing` rivals whose other values do not overlap.
    """
    others = (rival - values for rival in rivals if isinstance(rival, frozenset) and len(rival) >= len(values))
    missing, taken = enough - len(values), set[Any]()
    for other in sorted(others, key=len):
        if taken.isdisjoint(other):
            missing, taken = missing - 1, taken | other
    return missing < 0


_Key = tuple[Bindings, frozenset[PendingCheck]]
_Index = dict[tuple[Known, ...], dict[_Key, None]]


class Pool:
    """The runs that wait in one state, in groups that differ only in their registers."""

    def __init__(self, state: AutomatonState, keep: Keep) -> None:
        self.size = 0
        self._state, self._keep = state, keep
        self._groups: dict[_Key, dict[Registers, Run]] = {}
        self._indexes: dict[tuple[int, ...], _Index] = {transition.lookup: {} for transition in state.transitions}
        self._to_prune: set[_Key] = set()
        self._distincts = [
            (depth, index, tally.enough if direction > 0 else None)
            for depth, scope in enumerate(state.scopes)
            for index, (tally, direction) in enumerate(scope.tallies.items() if isinstance(scope, Constrain) else ())
            if tally.kind == "distinct" and direction
        ]

    def __iter__(self) -> Iterator[Run]:
        return (run for group in self._groups.values() for run in group.values())

    def waiting_for(self, transition: Transition, values: Mapping[int, Known]) -> list[Run]:
        """The runs that agree with an event's values on the slots that every run here has bound."""
        keys = self._indexes[transition.lookup].get(tuple([values.get(slot) for slot in transition.lookup]), ())
        return [run for key in keys for run in self._groups[key].values()]

    def add(self, run: Run) -> None:
        key = (run.bindings, run.pending)
        if (group := self._groups.get(key)) is None:
            group = self._groups[key] = {}
            for slots, index in self._indexes.items():
                index.setdefault(tuple([run.bindings[slot] for slot in slots]), {})[key] = None
        kept = group.get(run.registers)
        group[run.registers] = merged(kept, run, self._keep)
        self.size += kept is None
        if len(group) > 1 and self._keep is not Keep.ALL:
            self._to_prune.add(key)

    def remove(self, run: Run) -> None:
        key = (run.bindings, run.pending)
        group = self._groups[key]
        del group[run.registers]
        self.size -= 1
        if group:
            return
        del self._groups[key]
        for slots, index in self._indexes.items():
            values = tuple([run.bindings[slot] for slot in slots])
            del index[values][key]
            if not index[values]:
                del index[values]

    def prune(self, now: float) -> None:
        """Drop the runs that a better one covers, in the groups that have just grown."""
        # With one register, each run kept covers more than the one before, so the last is the only one to compare.
        compared = 1 if len(self._state.scopes) == 1 else _MAX_COMPARED
        while self._to_prune:
            kept: list[Run] = []
            for run in sorted(self._groups[self._to_prune.pop()].values(), key=attrgetter("rank"), reverse=True):
                if any(self._covers(better.registers, run, now) for better in kept[-compared:]) or (
                    self._distincts and self._is_outdone(run, kept[:_MAX_RIVALS], now)
                ):
                    self.remove(run)
                else:
                    kept.append(run)

    def _covers(self, registers: Registers, run: Run, now: float) -> bool:
        pairs = zip(self._state.scopes, registers, run.registers, strict=True)
        return all(_covers(scope, ours, theirs, now) for scope, ours, theirs in pairs)

    def _is_outdone(self, run: Run, better: Sequence[Run], now: float) -> bool:
        """Sets of values are in no single order, so any better run may cover this one, or several together."""
        if any(self._covers(one.registers, run, now) for one in better):
            return True
        for depth, index, enough in self._distincts:
            if enough and isinstance(values := run.registers[depth][index], frozenset):
                rivals = []
                for one in better:
                    totals = (*one.registers[depth][:index], values, *one.registers[depth][index + 1 :])
                    if self._covers((*one.registers[:depth], totals, *one.registers[depth + 1 :]), run, now):
                        rivals.append(one.registers[depth][index])
                if _is_outnumbered(values, rivals, enough):
                    return True
        return False
