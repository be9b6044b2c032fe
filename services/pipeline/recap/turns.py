"""What each change of a match's score meant, in a few true words."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, pairwise, takewhile

from fragreel.core.events import Event
from fragreel.core.results import MatchSummary, Standing, whole_number
from fragreel.services.base.wording import counted

_AT_THE_END = 2.0  # seconds between a score and the end of the match that it brings about
_LAST_LOOK = 2.8  # seconds for the winners of the last round, who are gone as it is scored
_MOST_OVERTAKINGS, _FEW_SCORES, _ALL_TOLD = 4, 14, 8
_DECIDER, KEY_MOMENT = "The decider", "Key moment"
_FIRSTS = {"kill": "blood", "flagscore": "capture", "endround": "round"}


class Weight(IntEnum):
    """How much a recap needs a part. The lowest come first."""

    ESSENTIAL = 0
    MAJOR = 1
    MINOR = 2
    FILLER = 3


@dataclass(frozen=True)
class Turn:
    """`words` are true from `event` `until` a time, and `heading` names the part of the film.

    Among turns of one weight, `interest` decides. Words that do not rest on the score may come so many seconds `early`.
    """

    event: Event
    heading: str
    words: str
    weight: Weight
    interest: float = 0.0
    until: float = math.inf
    early: float = 0.0


@dataclass(frozen=True)
class _Change:
    """`side` is the one that gained, or whose rival lost a point. `led` are the leaders so far, in order.

    `index` is that of `after` in the match's standings.
    """

    event: Event
    before: Standing
    after: Standing
    index: int
    side: int
    led: tuple[int, ...]

    @property
    def lead(self) -> int:
        return self.after.lead(self.side) or 0

    @property
    def is_gain(self) -> bool:
        return (self.after.scores[self.side] or 0) > (self.before.scores[self.side] or 0)

    @property
    def goes_ahead(self) -> bool:
        return self.after.leader == self.side != self.before.leader

    @property
    def overtakes(self) -> bool:
        return self.goes_ahead and self.led[-1:] not in ((), (self.side,))


def _changes(match: MatchSummary, events: Mapping[int, Event]) -> Iterator[_Change]:
    """Points won and lost. Those that a player has on joining are neither."""
    led = tuple(one for one in (match.standings[0].leader,) if one is not None) if match.standings else ()
    for index, (before, after) in enumerate(pairwise(match.standings), start=1):
        pairs = enumerate(zip(before.scores, after.scores, strict=True))
        gains = {side: new - old for side, (old, new) in pairs if old is not None and new is not None and new != old}
        side = after.leader if after.leader not in (None, before.leader) else None
        if side is None and gains:
            best = max(gains, key=gains.__getitem__)
            side = best if gains[best] > 0 else None
        # Points for holding a flag come with no event, and so are first heard of with one that did not earn them.
        kind = events[after.event].type
        if side is not None and (kind == "leadchange" if "domination" in match.modes else kind != "spawn"):
            yield _Change(events[after.event], before, after, index, side, led)
        led += () if after.leader is None or after.leader in led[-1:] else (after.leader,)


def _words(change: _Change, match: MatchSummary, is_first: bool) -> str:
    """No verb has a side for its subject, since a name may be singular or plural."""
    name, lead, event = match.sides[change.side].name, change.lead, change.event
    if not change.is_gain:
        is_blunder = event.type == "suicide" or event.get("teamkill")
        return f"A rival's mistake puts {name} ahead" if is_blunder else f"{name} now in front"
    if is_first:
        return f"First {_FIRSTS.get(event.type, 'points')} to {name}"
    if change.overtakes:
        return f"The lead goes{' back' if change.side in change.led and len(match.sides) == 2 else ''} to {name}"
    if change.goes_ahead:
        return f"{name} back in front" if change.led else f"The lead goes to {name}"
    if lead > 0:
        score = change.after.scores[change.side] or 0
        return f"{name} ahead, {score} to {score - lead}" if len(match.sides) == 2 else f"{name} ahead by {lead}"
    if lead == 0:
        deficit = _deficit(change, match)
        return f"{name} level, from {deficit} down" if deficit > 1 else f"An equaliser for {name}"
    return f"{name} back to within {-lead}" if lead >= -2 else f"One back for {name}"


def _when(event: Event, match: MatchSummary) -> str:
    """A recording that begins with a score does not know the round's number, nor the minute's."""
    is_whole, left = not any(match.standings[0].scores), whole_number(event, "timeLeft")
    if event.type == "endround" and is_whole:
        return f"Round {event.get('round')}"
    if left is not None:
        return "The last minute" if left < 60 else f"{counted(round(left / 60), 'minute')} to go"
    return f"Minute {int((event.timestamp - match.start) // 60) + 1}" if is_whole else "Play goes on"


def _decider(changes: list[_Change], match: MatchSummary) -> tuple[_Change, str] | None:
    """With its heading: the score that ended the match, or else the first that left the winner out of reach."""
    outcome = match.outcome
    if not changes or not outcome.is_result or outcome.reason == "forfeit":
        return None
    last = changes[-1]
    if outcome.winner is None:
        return (last, "The equaliser") if last.lead == 0 and last.after == match.standings[-1] else None
    is_sudden = outcome.reason == "scorelimit" or (last.goes_ahead and last.event.type != "endround")
    if last.side == 0 and last.is_gain and is_sudden and match.end - last.after.time <= _AT_THE_END:
        return last, _DECIDER
    bar = max(outcome.runner_up_score or 0, min((outcome.score or 0) - 1, 0))  # a win is not decided on nothing
    in_doubt = [one.event for one in match.standings if one.leader != 0 or (one.scores[0] or 0) <= bar]
    safe = (one for one in changes if one.side == 0 and in_doubt and one.event.id > in_doubt[-1])
    return next(((one, KEY_MOMENT) for one in safe), None)


def hindsight(match: MatchSummary, events: Mapping[int, Event]) -> str | None:
    """Why the key moment was one. Nobody could know at the time, so it is said at the end."""
    change, heading = _decider(list(_changes(match, events)), match) or (None, "")
    if change is None or heading != KEY_MOMENT:
        return None
    score = change.after.scores[0] or 0
    if any(other >= score for one in match.standings for other in one.scores[1:] if other is not None):
        return f"The key moment won it: {match.sides[0].name} led from then on"
    rivals = f"{match.sides[1].name} never" if len(match.sides) == 2 else "nobody else"
    return f"The key moment won it: {rivals} got to {score}"


def _deficit(change: _Change, match: MatchSummary) -> int:
    """The most by which a side that draws level has trailed since it last did not."""
    earlier = (match.standings[index].lead(change.side) or 0 for index in reversed(range(change.index)))
    return -min(takewhile(lambda lead: lead < 0, earlier), default=0) if change.lead == 0 else 0


def _until(change: _Change, match: MatchSummary, words: str) -> float:
    """When the score stops bearing the words out: a change of their figures, if they end with one, or of leader."""
    later = match.standings[change.index + 1 :]
    if words[-1].isdigit():
        said = change.lead, change.after.scores[change.side]
        return next((one.time for one in later if (one.lead(change.side), one.scores[change.side]) != said), math.inf)
    return next((one.time for one in later if one.leader != change.after.leader), math.inf)


def turns(match: MatchSummary, events: Mapping[int, Event]) -> list[Turn]:
    """A turn for each score, in order. `events` are by ID."""
    changes, length = list(_changes(match, events)), match.end - match.start + 1
    gains = [one for one in changes if one.is_gain]
    is_crowd = len(match.sides) > 2 and not any(side.is_team for side in match.sides)
    last = [one for one in gains if one.side == 0 or not is_crowd][-1:]
    overtakings = [one for one in changes if one.overtakes]
    ends = [*(one.after.time for one in overtakings[1:]), match.end]
    held = {one.event.id: (end - one.after.time) / length for one, end in zip(overtakings, ends, strict=False)}
    lasting = sorted(held, key=lambda number: -held[number])[:_MOST_OVERTAKINGS]
    spells = (list(spell) for _, spell in groupby(changes, key=lambda one: len(one.led) + one.overtakes))
    peaks = [max(spell, key=lambda one: one.lead) for spell in spells]
    comeback = max(reversed(changes), key=lambda one: _deficit(one, match), default=None)
    decider, found = _decider(changes, match), []
    for change in changes:
        is_first = change in gains[:1]
        words = _words(change, match, is_first and all((one or 0) <= 0 for one in change.before.scores))
        heading, interest = _when(change.event, match), 0.0
        weight = Weight.MINOR if len(gains) <= _FEW_SCORES else Weight.FILLER
        if decider and change is decider[0]:
            heading, weight = decider[1], Weight.ESSENTIAL
            words = f"The match goes to {match.sides[0].name}" if heading == _DECIDER else words
        elif is_first:
            heading, weight = "The opener", Weight.ESSENTIAL
        elif change.event.id in lasting or change in overtakings[-1:]:
            heading, interest = "Turning point", held[change.event.id]
            weight = Weight.ESSENTIAL if change is overtakings[-1] else Weight.MAJOR
        elif change in last:
            heading = "The last word" if match.outcome.finished and change is gains[-1] else heading
            weight, interest = Weight.MAJOR, 1.0
        elif change is comeback and _deficit(change, match) > 1:
            heading, weight, interest = "The comeback", Weight.MAJOR, 0.15
        elif change in peaks and change.lead > 2:
            weight, interest = Weight.MINOR, 1.0 + change.lead
        elif change.lead == 0 or change.goes_ahead:
            weight, interest = Weight.FILLER if is_crowd else Weight.MINOR, (change.after.time - match.start) / length
        weight = Weight.ESSENTIAL if change.is_gain and len(gains) <= _ALL_TOLD else weight
        early = 0.0
        if change.event.type == "endround" and match.end - change.after.time <= _AT_THE_END:
            early = _LAST_LOOK
            words = words if heading == _DECIDER else f"The last round to {match.sides[change.side].name}"
        if change.lead >= -1 or not is_crowd:
            found.append(Turn(change.event, heading, words, weight, interest, _until(change, match, words), early))
    return found
