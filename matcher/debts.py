"""Debts: the checks that a run still owes, because they read a variable that it has not bound yet.

A `dontmatch` is answered from the `Sightings` of its bad part, which is matched alongside in the same pass with all
its variables free. A sighting spoils a match if it lies inside the window and agrees with the final bindings.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from fragreel.matcher.expressions import Bindings, Scene
from fragreel.matcher.functions import Known
from fragreel.matcher.trails import Trail
from fragreel.matcher.tree import DontMatch, Guard
from fragreel.matcher.world import Moment

# The last values of `fresh` variables whose pass has ended, by slot.
Settled = tuple[tuple[int, Known], ...]


@dataclass(frozen=True, slots=True)
class Condition:
    """A guard, with the event and the tallies that it reads."""

    guard: Guard
    moment: Moment | None = None
    tallies: tuple[Known, ...] = ()
    settled: Settled = ()

    @property
    def needs(self) -> tuple[int, ...]:
        return self.guard.needs

    def scene(self, bindings: Bindings) -> Scene:
        tallies = dict(zip(self.guard.tallies, self.tallies, strict=True)) if self.tallies else None
        return Scene(_with(self.settled, bindings), self.moment, tallies)

    def holds(self, bindings: Bindings) -> bool:
        return bool(self.guard.condition.evaluate(self.scene(bindings)))


@dataclass(frozen=True, slots=True)
class Absence:
    """No bad match may lie strictly between the ordinals `after` and `before`."""

    sightings: "Sightings"
    after: int
    before: int
    settled: Settled = ()

    @property
    def needs(self) -> tuple[int, ...]:
        return self.sightings.needs

    def suspects(self, bindings: Bindings) -> Iterator[tuple["Sighting", Bindings]]:
        return self.sightings.agreeing(_with(self.settled, bindings), self.after, self.before)

    def spoiler(self, bindings: Bindings) -> "Sighting | None":
        for sighting, joined in self.suspects(bindings):
            if all(debt.holds(joined) for debt in sighting.debts):
                return sighting
        return None

    def holds(self, bindings: Bindings) -> bool:
        return self.spoiler(bindings) is None


Debt = Condition | Absence


def _with(settled: Settled, bindings: Bindings) -> Bindings:
    if not settled:
        return bindings
    values = dict(settled)
    return tuple(values.get(slot, value) for slot, value in enumerate(bindings))


def is_due(debt: Debt, bindings: Bindings) -> bool:
    """Whether no later event can change the answer."""
    for slot in debt.needs:
        if bindings[slot] is None and not any(slot == settled for settled, _ in debt.settled):
            return False
    return True


def settling(debt: Debt, slots: frozenset[int], bindings: Bindings) -> Debt:
    """The debt, holding on to the values of the slots that are about to be forgotten."""
    values = {slot: bindings[slot] for slot in debt.needs if slot in slots} | dict(debt.settled)
    return replace(debt, settled=tuple(sorted(values.items())))


class Sighting(NamedTuple):
    """A match of a bad part, from ordinal `first` to `last`, provided that its debts hold."""

    first: int
    last: int
    bindings: Bindings
    debts: frozenset[Debt]
    trail: Trail | None


class Sightings:
    """The matches of one bad part, indexed by the values that they give to the slots in `needs`.

    `mark` is the ordinal at which a bad run last began. Windows that open between two such events are alike.
    """

    def __init__(self, scope: DontMatch, needs: tuple[int, ...]) -> None:
        self.scope, self.needs = scope, needs
        self.mark = 0
        self._all: list[Sighting] = []
        self._by_values: dict[tuple[int, ...], dict[tuple[Known, ...], list[Sighting]]] = {}

    def add(self, sighting: Sighting) -> None:
        slots = tuple(slot for slot in self.needs if sighting.bindings[slot] is not None)
        values = tuple(sighting.bindings[slot] for slot in slots)
        self._by_values.setdefault(slots, {}).setdefault(values, []).append(sighting)
        self._all.append(sighting)

    def __len__(self) -> int:
        return len(self._all)

    def forget(self, before: int) -> None:
        """Drop the sightings that began before this ordinal."""
        kept, self._all, self._by_values = [one for one in self._all if one.first >= before], [], {}
        for sighting in kept:
            self.add(sighting)

    def agreeing(self, bindings: Bindings, after: int, before: int) -> Iterator[tuple[Sighting, Bindings]]:
        """The sightings in a window that agree with `bindings`, each with the two sets of bindings joined."""
        for candidates in self._candidates(bindings) if self.mark > after else ():
            for index in range(bisect_left(candidates, after + 1, key=attrgetter("last")), len(candidates)):
                sighting = candidates[index]
                if sighting.last >= before:
                    break
                if sighting.first > after and (joined := self._joined(sighting.bindings, bindings)) is not None:
                    yield sighting, joined

    def _candidates(self, bindings: Bindings) -> list[Sequence[Sighting]]:
        found: list[Sequence[Sighting]] = []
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
