"""Knowing a match by its kills and where the players were, however it was recorded and wherever its clock starts.

Two recordings are one match only on strong evidence. A match filmed twice is a nuisance, and one never filmed a loss.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from pydantic import BaseModel

from fragreel.core.events import Event, Value

TOLERANCE = 0.45  # seconds: a client's demo has each kill a frame or two off the server's
PLACE_TOLERANCE = 64  # units: a player's run in two frames
AGREEMENT = 0.8
MIN_MATCHING_STEPS = 4  # places that both recordings have a player run to; standing on a spawn point proves nothing
MIN_MATCHING_MARKS = 12  # kills at the same intervals, for when there are no places to go by
MAX_MARKS = 2000  # comparing two matches can take the square of this
MAX_SHIFTS = 30
MAX_GAP_SECONDS = 3600.0  # seconds between two parts of one match
MARKED = frozenset({"kill", "suicide", "flagscore"})

Span = tuple[float, float]
Position = tuple[float, ...]


class Coverage(IntEnum):
    """Whose play the demo shows."""

    NONE = 0
    ONE_CLIENT = 1
    EVERYONE = 2


class Mark(NamedTuple):
    """A death or a capture: who was in it, and how long after the recording's start.

    `paths` are where each of them had just been; see `paths_text`. It is text because few are ever compared.
    """

    time: float
    who: str
    paths: str = ""


def paths_text(paths: Iterable[Iterable[Position]]) -> str:
    """Each path is a player's positions at fixed times before a mark, with an empty one where they were unseen."""
    return "|".join(";".join(" ".join(f"{part:.0f}" for part in position) for position in path) for path in paths)


def _paths(text: str) -> list[list[Position]]:
    return [[tuple(map(float, position.split())) for position in path.split(";")] for path in text.split("|")]


class Identity(BaseModel, frozen=True):
    """One recording of a match. It starts at `start` in its demo. `map` is empty if a log does not say.

    It is `whole` if it did not break off, `from_start` if it saw the match begin, and `finished` if it saw it end.
    `filmed` are the stretches that another job had filmed when this came. `level` is the server's own number for that
    loading of the map. `opening` has each player's frags after their first kill here, and `closing` at the end.
    """

    map: str
    marks: tuple[Mark, ...]
    start: float
    duration: float
    whole: bool
    views: Coverage
    from_start: bool = False
    finished: bool = False
    filmed: tuple[Span, ...] = ()
    level: int | None = None
    opening: dict[str, int] = {}
    closing: dict[str, int] = {}

    @property
    def fullness(self) -> tuple[int, int, bool, float]:
        """Of two recordings of one stretch of play, the one with the greater value is filmed."""
        return self.views, len(self.marks), self.whole, 0.0 if self.whole else self.duration

    @property
    def names(self) -> set[str]:
        """Everyone who killed, died or captured."""
        return {name for mark in self.marks for name in mark.who.split("\t")[1:]}

    def same_match(self, other: "Identity") -> bool:
        return self._shift_to(other) is not None

    def spans_in(self, others: Iterable["Identity"]) -> tuple[Span, ...]:
        """The stretches of our clock that other recordings of this match hold."""
        shifts = ((other, self._shift_to(other)) for other in others)
        return tuple((-shift, other.duration - shift) for other, shift in shifts if shift is not None)

    def adds_to(self, others: Iterable["Identity"]) -> bool:
        """Whether this has a death or a capture at a time that none of the others holds."""
        spans = self.spans_in(others)
        return not all(is_within(mark.time, spans) for mark in self.marks)

    def resumes(self, earlier: "Identity") -> bool:
        """Whether this takes up a match that `earlier` lost: on the same loading of the map, with the score kept."""
        if earlier.whole or self.from_start or (self.map, self.level) != (earlier.map, earlier.level):
            return False
        both = self.opening.keys() & earlier.closing.keys()
        return self.level is not None and sum(self.opening[name] - earlier.closing[name] for name in both) >= 0

    def _shift_to(self, other: "Identity") -> float | None:
        """What to add to our clock to get theirs, if the two are one match."""
        if self.map and other.map and self.map != other.map:
            return None
        offsets = _offsets(self.marks, other.marks)
        for shift in dict.fromkeys((*_commonest([offset for offset, _, _ in offsets]), 0.0)):
            pairs = [(ours, theirs) for offset, ours, theirs in offsets if abs(offset - shift) <= TOLERANCE]
            if pairs and self._is_proved(other, shift, pairs):
                return shift
        return None

    def _is_proved(self, other: "Identity", shift: float, pairs: Sequence[tuple[Mark, Mark]]) -> bool:
        overlaps = self._marks_seen_by(other, shift), other._marks_seen_by(self, -shift)
        if len(pairs) < AGREEMENT * min(overlaps):
            return False
        places = [place for ours, theirs in pairs for place in _compared_places(ours, theirs)]
        if sum(agrees for agrees, _ in places) < AGREEMENT * len(places):
            return False
        # A sniper stands still, and a killer may be dead and unseen, so on one loading of the map one step will do.
        same_level = self.level is not None and self.level == other.level
        if sum(agrees and ran for agrees, ran in places) >= (1 if same_level else MIN_MATCHING_STEPS):
            return True
        if len(pairs) >= MIN_MATCHING_MARKS:
            return len(pairs) >= AGREEMENT * max(overlaps)
        # That few could line up by chance, so every one must, on one clock, and so must the ends that both saw.
        ends_agree = abs(other.duration - self.duration) <= 2 * TOLERANCE or not (self.finished and other.finished)
        return abs(shift) <= TOLERANCE and len(pairs) >= max(overlaps) and ends_agree

    def _marks_seen_by(self, other: "Identity", shift: float) -> int:
        """How many of ours the other would have too. It would have any that are past an end of the match."""
        first, last = -math.inf if other.from_start else 0.0, math.inf if other.finished else other.duration
        return sum(first <= mark.time + shift <= last for mark in self.marks)


def is_within(time: float, spans: Iterable[Span]) -> bool:
    return any(start - TOLERANCE <= time <= end + TOLERANCE for start, end in spans)


def marked_events(game: Sequence[Event], stories: Iterable[Event] = ()) -> list[Event]:
    """A game with no deaths or captures is known by the events of its `stories`."""
    marked = [event for event in game if event.type in MARKED] or sorted(set(stories), key=lambda event: event.id)
    return marked[:MAX_MARKS]


def moments_of(events: Sequence[Mapping[str, Value]]) -> tuple[float, ...]:
    """The times of a story's deaths and captures or, if it has none, of its last event."""
    return tuple(float(one["timestamp"]) for one in [one for one in events if one["type"] in MARKED] or events[-1:])


def who_is_in(event: Event) -> str:
    names = (event.get(f"{role}Name") for role in ("killer", "victim", "player"))
    return "\t".join((event.type, *(str(name).strip() for name in names if name is not None)))


def _offsets(ours: Sequence[Mark], theirs: Sequence[Mark]) -> list[tuple[float, Mark, Mark]]:
    """Each shift of our clock that puts one of our marks on one of theirs, with the two."""
    alike: dict[str, list[Mark]] = defaultdict(list)
    for mark in theirs:
        alike[mark.who].append(mark)
    return [(other.time - mark.time, mark, other) for mark in ours for other in alike.get(mark.who, ())]


def _commonest(shifts: list[float]) -> list[float]:
    """Those that line up the most marks."""
    shifts.sort()
    best, most, start = list[float](), 0, 0
    for end, shift in enumerate(shifts):
        while shift - shifts[start] > TOLERANCE:
            start += 1
        if end - start + 1 > most:
            best, most = [], end - start + 1
        if end - start + 1 == most:
            best.append(shifts[(start + end) // 2])
    return best[:MAX_SHIFTS]


def _compared_places(ours: Mark, theirs: Mark) -> Iterator[tuple[bool, bool]]:
    """For each position that both have: whether they agree, and whether the player ran there from the one before."""
    for our_path, their_path in zip(_paths(ours.paths), _paths(theirs.paths), strict=False):
        for before, here, there in zip([(), *our_path], our_path, their_path, strict=False):
            if here and there:
                ran = bool(before) and math.dist(before, here) > PLACE_TOLERANCE
                yield math.dist(here, there) <= PLACE_TOLERANCE, ran
