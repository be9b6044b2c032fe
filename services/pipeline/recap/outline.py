"""The parts that a recap could have, each with how much it is needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from fragreel.core.difficulty import Difficulty, difficulties
from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.core.results import MatchSummary
from fragreel.renderer.captions.cards.sides import colour_name, lined_up
from fragreel.renderer.captions.feed import news_time
from fragreel.services.pipeline.recap.turns import Turn, Weight, turns

PLAYS = 3
LEAD_IN, PLAY_LEAD_IN, FOLLOW_THROUGH = 2.6, 3.6, 2.4
"""Demo seconds round an event. The last is also how long the words for it stay."""

GRAPH_CARD = 3.2
ROOM = {Weight.MAJOR: 90.0, Weight.MINOR: 84.0, Weight.FILLER: 56.0}
"""Seconds: a part is added if the film is then likely to last no longer than this."""

MOST_EVENTS, LONGEST_PLAY = 3, 30.0
"""Of a longer story, the end is shown."""

_STRETCHES = 6
_NO_JUMP = LEAD_IN + FOLLOW_THROUGH  # demo seconds between two events within which a film stays with the play
_REPLAY, _LONGEST_SCENE = 3.0, 18.0  # seconds of film
_DEATHS = ("kill", "suicide")
DEEDS = (*_DEATHS, "flagpickup", "flagscore", "flagreturning")
_ROUND_LINGERS = 12.0  # seconds from the death that settles a round to its end


@dataclass(frozen=True)
class Part:
    """It shows some `events`, or with none, the graph. `story` makes it a play, whose words stand from its start.

    Otherwise the `words` of its turn come with that turn's event.
    """

    turn: Turn
    events: tuple[Event, ...] = ()
    story: Narrative | None = None

    @property
    def start(self) -> float:
        return self.first - (PLAY_LEAD_IN if self.story else LEAD_IN) * bool(self.events)

    @property
    def first(self) -> float:
        return min((one.hit_time for one in self.events), default=self.turn.event.timestamp)

    @property
    def told(self) -> float:
        """When its words come."""
        time = news_time(self.turn.event)
        return max(time - self.turn.early, min(max(map(news_time, self.events), default=time), time))

    @property
    def end(self) -> float:
        return max(one.timestamp for one in (*self.events, self.turn.event)) + FOLLOW_THROUGH * bool(self.events)


def candidates(
    match: MatchSummary,
    events: Sequence[Event],
    stories: Sequence[Narrative],
    plays: int,
    can_show: Callable[[Event], bool],
) -> list[Part]:
    """Most needed first. `events` are the match's, and `stories` are its own, best first."""
    hardness = difficulties(events)
    told = turns(match, {event.id: event for event in events})
    scores = [Part(turn, tuple(filter(can_show, _causes(turn.event, events)))) for turn in told]
    scores = [_by_difficulty(one, hardness) for one in scores if one.events or one.turn.weight < Weight.FILLER]
    scores = [
        _weighed(one, Weight.FILLER) if not one.events and one.turn.weight is Weight.MINOR else one for one in scores
    ]
    shown = sorted((_play(story, hardness) for story in stories), key=lambda part: -part.turn.interest)
    # The best play comes before any turn that is not essential, and the others take turns with those.
    turning = sorted((one.turn.interest for one in scores if one.turn.weight is Weight.MAJOR), reverse=True)
    for rank, part in enumerate(shown):
        interest = turning[min(2 * rank, len(turning) - 1)] + 0.01 / (rank + 1) if turning else -rank
        weight = Weight.MAJOR if rank < plays else Weight.FILLER
        shown[rank] = replace(part, turn=replace(part.turn, weight=weight, interest=interest + 100 * (rank >= plays)))
    parts = _spread([*scores, *shown, *_interruptions(match, events)], match)
    return sorted(parts, key=lambda part: (part.turn.weight, -part.turn.interest))


def _weighed(part: Part, weight: Weight) -> Part:
    return replace(part, turn=replace(part.turn, weight=weight))


def _spread(parts: Sequence[Part], match: MatchSummary) -> Iterator[Part]:
    """So that no long stretch goes untold, the best filler of one that has nothing else counts for more."""

    def stretch(part: Part) -> int:
        return min(int(_STRETCHES * (part.first - match.start) / (match.end - match.start + 1)), _STRETCHES - 1)

    for _, group in groupby(
        sorted(parts, key=lambda one: (stretch(one), one.turn.weight, -one.turn.interest)), stretch
    ):
        best, *rest = group
        yield from (_weighed(best, min(best.turn.weight, Weight.MINOR)), *rest)


def _causes(event: Event, events: Sequence[Event]) -> list[Event]:
    """What there is to see of a score: itself or, for a round, its last death."""
    if event.type != "endround":
        return [event] if event.type in (*_DEATHS, "flagscore") else []
    before = [one for one in events if one.id < event.id and one.type in (*_DEATHS, "flagscore", "startround")][-1:]
    return [one for one in before if one.type != "startround" and event.timestamp - one.timestamp < _ROUND_LINGERS]


def _by_difficulty(part: Part, hardness: dict[int, Difficulty]) -> Part:
    """Of scores that meant as much, the better shot is shown."""
    hardest = max((hardness[one.id].value for one in part.events if one.id in hardness), default=0.0)
    return replace(part, turn=replace(part.turn, interest=part.turn.interest + hardest / 200))


def _play(story: Narrative, hardness: dict[int, Difficulty]) -> Part:
    acts = [one for one in story.events if one.roles] or story.events
    recent = [one for one in acts if acts[-1].timestamp - one.timestamp <= LONGEST_PLAY]
    key = [one for one in recent if one.type in DEEDS]
    events = recent if len(recent) <= MOST_EVENTS else (key or recent)[-MOST_EVENTS:]
    hardest = max((hardness[one.id] for one in events if one.id in hardness), key=lambda one: one.value, default=None)
    interest = story.score + (hardest.value / 3 if hardest else 0.0)
    return Part(Turn(events[-1], "Highlight", story.title, Weight.MAJOR, interest), tuple(events), story)


def _interruptions(match: MatchSummary, events: Sequence[Event]) -> Iterator[Part]:
    for time in match.swaps[:1]:
        event = [one for one in events if one.type == "switchsides" and one.timestamp == time][-1]
        worn = (f"{match.sides[side].name} now in {colour_name(match, side, time).lower()}" for side in lined_up(match))
        yield Part(Turn(event, f"The teams swap colours: {', '.join(worn)}", "Half-time", Weight.ESSENTIAL))
    for event in [one for one in events if one.type == "overtime"][:1]:
        heading = "The next score wins" if event.get("suddenDeath") else "The scores are level"
        yield Part(Turn(event, heading, "Overtime", Weight.ESSENTIAL))


def fitting(parts: Sequence[Part], taken: float) -> list[Part]:
    """Each in turn that is likely to fit beside the seconds that are `taken`. A play may be cut down to its finish."""
    chosen: list[Part] = []
    for part in parts:
        finish = tuple(one for one in part.events if part.events[-1].timestamp - one.timestamp <= _NO_JUMP)
        for form in dict.fromkeys((part, replace(part, events=finish))):
            if part.turn.weight is Weight.ESSENTIAL or _fits(form, chosen, ROOM[part.turn.weight] - taken):
                chosen.append(form)
                break
    return chosen


def _fits(part: Part, chosen: Sequence[Part], room: float) -> bool:
    """The film must stay in order, and must not jump away from a turn before that has been told."""
    scenes = scenes_of([*chosen, part])
    own = next(scene for scene in scenes if any(one is part for one in scene))
    hits = sorted(event.hit_time for one in own for event in one.events)
    jumps = [(earlier, later) for earlier, later in pairwise(hits) if later - earlier > _NO_JUMP]
    told = [one.turn.event.timestamp for one in own if not one.story]
    times = [[one.turn.event.timestamp for one in scene] for scene in scenes]
    return (
        not any(earlier - FOLLOW_THROUGH / 2 < time < later for time in told for earlier, later in jumps)
        and all(max(earlier) <= min(later) for earlier, later in pairwise(times))
        and _likely_length(own) <= _LONGEST_SCENE
        and sum(map(_likely_length, scenes)) <= room
    )


def _likely_length(scene: Sequence[Part]) -> float:
    hits = sorted({event.hit_time for part in scene for event in part.events})
    if not hits:
        return GRAPH_CARD
    waits = sum(min(later - earlier, LEAD_IN + 1) for earlier, later in pairwise(hits))
    has_cutaway = any(part.turn.event.type == "endround" for part in scene)
    return LEAD_IN + waits + FOLLOW_THROUGH + has_cutaway + _REPLAY * any(part.story for part in scene)


def events_of(parts: Sequence[Part]) -> tuple[Event, ...]:
    """Those that they show, in order. A story's own copy of an event is kept, since it may have a caption."""
    events = {one.id: one for part in sorted(parts, key=lambda part: bool(part.story)) for one in part.events}
    return tuple(events[number] for number in sorted(events))


def scenes_of(parts: Sequence[Part]) -> list[tuple[Part, ...]]:
    """In order of time, with those that overlap in one scene. The graph is shown between scenes."""
    scenes: list[list[Part]] = []
    for part in sorted((one for one in parts if one.events), key=lambda one: (one.start, one.turn.event.id)):
        if scenes and part.start < max(one.end for one in scenes[-1]):
            scenes[-1].append(part)
        else:
            scenes.append([part])
    scenes += [[part] for part in parts if not part.events]
    return sorted(map(tuple, scenes), key=lambda scene: (min(one.first for one in scene), scene[0].turn.event.id))
