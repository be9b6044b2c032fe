"""Knowing a match by its map, players and kills, however it was recorded and wherever its clock starts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from pydantic import BaseModel

from fragreel.core.events import Event

TOLERANCE = 0.45  # seconds: a client's demo has each kill a frame or two off the server's
CONVINCING = 4  # this many kills at the same intervals are no coincidence
AGREEMENT = 0.8
MAX_MARKS = 2000  # comparing two matches can take the square of this
MARKED = frozenset({"kill", "suicide", "flagscore"})


class Views(IntEnum):
    """Whose play the demo shows."""

    NONE = 0
    ONE_CLIENT = 1
    EVERYONE = 2


class Mark(NamedTuple):
    """A death or a capture: who was in it, and how long after the match's start."""

    time: float
    who: str


class Identity(BaseModel, frozen=True):
    """One recording of a match. It starts at `start` in its demo. `map` is empty if a log does not say.

    It is `whole` if it did not break off.
    """

    map: str
    marks: tuple[Mark, ...]
    start: float
    duration: float
    whole: bool
    views: Views

    def fuller_than(self, other: "Identity") -> bool:
        """Having a demo counts most; then clearly more of the kills; then seeing everyone; then every last kill."""
        if bool(self.views) != bool(other.views):
            return bool(self.views)
        if min(len(self.marks), len(other.marks)) < AGREEMENT * max(len(self.marks), len(other.marks)):
            return len(self.marks) > len(other.marks)
        return self._fullness > other._fullness

    @property
    def _fullness(self) -> tuple[int, int, bool, float]:
        return self.views, len(self.marks), self.whole, 0.0 if self.whole else self.duration

    def same_match(self, other: "Identity") -> bool:
        """Whether the two agree, under some shift of the clock, on the stretch of play that both cover."""
        if self.map and other.map and self.map != other.map:
            return False
        shifts = _shifts(self.marks, other.marks)
        shift, shared = _commonest(shifts)
        if shared >= CONVINCING:
            return shared >= AGREEMENT * min(self._overlap(other, shift))
        # Fewer kills than that could line up by chance, so all must, and the start or the end must too.
        for shift in (0.0, other.duration - self.duration) if self.whole and other.whole else (0.0,):
            shared = sum(abs(one - shift) <= TOLERANCE for one in shifts)
            if shared >= max(*self._overlap(other, shift), 1):
                return True
        return False

    def _overlap(self, other: "Identity", shift: float) -> tuple[int, int]:
        """How many marks each has within the other's stretch of time."""
        ours = sum(0 <= mark.time + shift <= other.duration for mark in self.marks)
        return ours, sum(0 <= mark.time - shift <= self.duration for mark in other.marks)


def marks_of(game: Sequence[Event], stories: Iterable[Event] = ()) -> tuple[Mark, ...]:
    """The marks of a game's events. One with no deaths or captures is known by the events of its `stories`."""
    marked = [event for event in game if event.type in MARKED] or sorted(set(stories), key=lambda event: event.id)
    return tuple(Mark(round(event.timestamp - game[0].timestamp, 2), _who(event)) for event in marked[:MAX_MARKS])


def _who(event: Event) -> str:
    names = (event.get(f"{role}Name") for role in ("killer", "victim", "player"))
    return "\t".join((event.type, *(str(name).strip() for name in names if name is not None)))


def _shifts(ours: Sequence[Mark], theirs: Sequence[Mark]) -> list[float]:
    """Each shift of our clock that puts one of our marks on one of theirs, in order."""
    times: dict[str, list[float]] = defaultdict(list)
    for mark in theirs:
        times[mark.who].append(mark.time)
    return sorted(time - mark.time for mark in ours for time in times.get(mark.who, ()))


def _commonest(shifts: Sequence[float]) -> tuple[float, int]:
    best, most, start = 0.0, 0, 0
    for end, shift in enumerate(shifts):
        while shift - shifts[start] > TOLERANCE:
            start += 1
        if end - start + 1 > most:
            best, most = shifts[(start + end) // 2], end - start + 1
    return best, most
