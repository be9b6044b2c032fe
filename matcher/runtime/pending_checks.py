"""Pending checks: those that a run cannot make yet, because they read a variable that it has not bound yet.

A `dontmatch` is answered from the `Occurrences` of its bad part, which is matched alongside in the same pass with all
its variables free. An occurrence rules out a match if it lies inside the window and agrees with the final bindings.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from fragreel.matcher.language.expressions import Bindings, Environment, Total
from fragreel.matcher.language.functions import Known
from fragreel.matcher.language.trails import Trail
from fragreel.matcher.language.tree import DontMatch, Guard
from fragreel.matcher.language.world import Moment

# The last values of `fresh` variables whose pass has ended, by slot.
Settled = tuple[tuple[int, Known], ...]


@dataclass(frozen=True, slots=True)
class PendingCondition:
    """A guard, with the event and the tallies that it reads."""

    guard: Guard
    moment: Moment | None = None
    tallies: tuple[Total, ...] = ()
    settled: Settled = ()

    @property
    def needs(self) -> tuple[int, ...]:
        return self.guard.needs

    def environment(self, bindings: Bindings) -> Environment:
        tallies = dict(zip(self.guard.tallies, self.tallies, strict=True)) if self.tallies else None
        return Environment(_with(self.settled, bindings), self.moment, tallies)

    def holds(self, bindings: Bindings) -> bool:
        return bool(self.guard.condition.evaluate(self.environment(bindings)))


@dataclass(frozen=True, slots=True)
class Absence:
    """No bad match may lie strictly between the ordinals `after` and `before`."""

    occurrences: "Occurrences"
    after: int
    before: int
    settled: Settled = ()

    @property
    def needs(self) -> tuple[int, ...]:
        return self.occurrences.needs

    def candidates_in_window(self, bindings: Bindings) -> Iterator[tuple["Occurrence", Bindings]]:
        return self.occurrences.agreeing(_with(self.settled, bindings), self.after, self.before)

    def violation(self, bindings: Bindings) -> "Occurrence | None":
        for occurrence, joined in self.candidates_in_window(bindings):
            if all(check.holds(joined) for check in occurrence.pending):
                return occurrence
        return None

    def holds(self, bindings: Bindings) -> bool:
        return self.violation(bindings) is None


PendingCheck = PendingCondition | Absence


def _with(settled: Settled, bindings: Bindings) -> Bindings:
    if not settled:
        return bindings
    values = dict(settled)
    return tuple(values.get(slot, value) for slot, value in enumerate(bindings))


def is_due(check: PendingCheck, bindings: Bindings) -> bool:
    """Whether no later event can change the answer."""
    for slot in check.needs:
        if bindings[slot] is None and not any(slot == settled for settled, _ in check.settled):
            return False
    return True


def with_settled(check: PendingCheck, slots: frozenset[int], bindings: Bindings) -> PendingCheck:
    """The check, holding on to the values of the slots that are about to be forgotten."""
    values = {slot: bindings[slot] for slot in check.needs if slot in slots} | dict(check.settled)
    return replace(check, settled=tuple(sorted(values.items())))


class Occurrence(NamedTuple):
    """A match of a bad part, from ordinal `first` to `last`, provided that its pending checks hold."""

    first: int
    last: int
    bindings: Bindings
    pending: frozenset[PendingCheck]
    trail: Trail | None


class Occurrences:
    """The matches of one bad part, indexed by the values that they give to the slots in `needs`.

    `mark` is the ordinal at which a bad run last began. Windows that open between two such events are alike.
    """

    def __init__(self, scope: DontMatch, needs: tuple[int, ...]) -> None:
        self.scope, self.needs = scope, needs
        self.mark = 0
        self._all: list[Occurrence] = []
        self._by_values: dict[tuple[int, ...], dict[tuple[Known, ...], list[Occurrence]]] = {}
        self._indexed = 0  # most are forgotten before any run asks, so they are indexed only then

    def add(self, occurrence: Occurrence) -> None:
        self._all.append(occurrence)

    def __len__(self) -> int:
        return len(self._all)

    def forget(self, before: int) -> None:
        """Drop the occurrences that began before this ordinal."""
        self._all, self._by_values, self._indexed = [one for one in self._all if one.first >= before], {}, 0

    def agreeing(self, bindings: Bindings, after: int, before: int) -> Iterator[tuple[Occurrence, Bindings]]:
        """The occurrences in a window that agree with `bindings`, each with the two sets of bindings joined."""
        for candidates in self._candidates(bindings) if self.mark > after else ():
            for index in range(bisect_left(candidates, after + 1, key=attrgetter("last")), len(candidates)):
                occurrence = candidates[index]
                if occurrence.last >= before:
                    break
                if occurrence.first > after and (joined := self._joined(occurrence.bindings, bindings)) is not None:
                    yield occurrence, joined

    def _candidates(self, bindings: Bindings) -> list[Sequence[Occurrence]]:
        for one in self._all[self._indexed :]:
            slots = tuple([slot for slot in self.needs if one.bindings[slot] is not None])
            values = tuple([one.bindings[slot] for slot in slots])
            self._by_values.setdefault(slots, {}).setdefault(values, []).append(one)
        self._indexed = len(self._all)
        found: list[Sequence[Occurrence]] = []
        for slots, by_values in self._by_values.items():
            values = tuple([bindings[slot] for slot in slots])
            if None in values:
                return [self._all]
            found.append(by_values.get(values, ()))
        return found

    def _joined(self, theirs: Bindings, ours: Bindings) -> Bindings | None:
        joined = list(theirs)
        for slot in self.needs:
            if ours[slot] is not None:
                if joined[slot] is not None and joined[slot] != ours[slot]:
                    return None
                joined[slot] = ours[slot]
        return tuple(joined)
