"""Films the parts of a recap that fit, and joins them between the opening card and the result."""

import logging
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fragreel.core.errors import FragreelError, InputError
from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.core.results import MatchSummary
from fragreel.core.tracks import Card, Track
from fragreel.quake2.state.frames import TICK
from fragreel.renderer.base.segments import lead_camera
from fragreel.renderer.captions.feed import STALE, news_time
from fragreel.services.pipeline.planning import PlanOptions, plan_story, track_of
from fragreel.services.pipeline.recap.outline import (
    FOLLOW_THROUGH,
    GRAPH_CARD,
    LEAD_IN,
    Part,
    events_of,
    fitting,
    scenes_of,
)
from fragreel.services.pipeline.recap.scenery import Scenery
from fragreel.services.pipeline.recap.splicing import from_time, held, joined
from fragreel.services.pipeline.recap.turns import Turn, Weight
from fragreel.services.pipeline.sources import Source

log = logging.getLogger(__name__)

PATTERN = "recap"
SHORTEST, LONGEST = 40.5, 99.0
LONGEST_VIEW, DISSOLVE = 8.0, 0.3
LONGEST_SCENE, WORDS_STAY = 28.0, 3.6
_FLASH, _SHORTEST_READ, _SHORTEST_LEAD_IN = 0.9, 2.0, 0.8
_BEFORE_A_JUMP = 1.1  # demo seconds after the death that settles a round
_HAIR = 1e-3


class RecapEditor:
    """`opening` and `ending` are cards that each start at 0. The pawns of `excluded` are kept out of their pictures."""

    def __init__(
        self,
        source: Source,
        match: MatchSummary,
        options: PlanOptions,
        fps: int,
        excluded: Collection[object],
    ) -> None:
        assert source.replay
        self._source, self._match, self._options, self._fps = source, match, options, fps
        self._stage = source.stage(match.start)
        self._scenery = Scenery(self._stage, match.start, match.end, options.aspect)
        self._excluded = [pawn for pawn in source.replay.roster.pawns.values() if pawn.player.id in excluded]
        self._films: dict[tuple[tuple[Part, ...], float], Track | None] = {}

    def track(self, opening: Card, parts: Sequence[Part], ending: Sequence[Card]) -> Track:
        """`parts` are most needed first. The track's events are those of the parts that it tells."""
        cards = sum(card.end for card in (opening, *ending))
        fixed = cards - len(ending) * DISSOLVE
        chosen = self._filmable(fitting(parts, fixed), LONGEST - fixed)
        films = self._in_turn(scenes_of(chosen), SHORTEST - fixed - self._length(chosen))
        stretch = 1 + max(SHORTEST - fixed - sum(one.duration - DISSOLVE for one in films), 0) / cards
        first = min((one.cameras[0].time for one in films), default=self._match.end)
        pieces = [self._card(replace(opening, end=opening.end * stretch), self._match.start, first, 0), *films]
        for number, card in enumerate(ending, start=1):
            start = max(self._match.end, pieces[-1].cameras[-1].time - DISSOLVE)
            pieces.append(self._card(replace(card, end=card.end * stretch), start, math.inf, number))
        events = {one.turn.event.id: one.turn.event for one in chosen} | {one.id: one for one in events_of(chosen)}
        return replace(joined(pieces, DISSOLVE), events=tuple(events[number] for number in sorted(events)))

    def _filmable(self, parts: list[Part], room: float) -> list[Part]:
        """Less the least needed, until all can be filmed in `room` seconds. The graph tells an essential one."""
        while self._length(parts) > room:
            failed = [part for scene in scenes_of(parts) if self._film(scene) is None for part in scene]
            least = [part for part in parts if part in failed or (not failed and part.events)][-1]
            instead = [replace(least, events=())] * (least.turn.weight is Weight.ESSENTIAL)
            parts = [kept for part in parts for kept in (instead if part is least else [part])]
        return parts

    def _length(self, parts: Sequence[Part]) -> float:
        return sum(math.inf if film is None else film.duration - DISSOLVE for film in map(self._film, scenes_of(parts)))

    def _in_turn(self, scenes: Sequence[tuple[Part, ...]], lacking: float) -> list[Track]:
        """Each scene's film, from where the last left off. With seconds `lacking`, more of the play is shown."""
        films, reached = list[Track](), self._match.start
        for index, scene in enumerate(scenes):
            film = self._film(scene)
            assert film
            more = min(lacking / (len(scenes) - index) + 0.1, scene[0].start - reached, LONGEST_VIEW)
            if (
                more > 0.5
                and scene[0].events
                and (longer := self._film(scene, more))
                and longer.duration > film.duration
            ):
                film, lacking = longer, lacking - longer.duration + film.duration
            films.append(from_time(film, min(reached, min(one.first for one in scene) - _SHORTEST_LEAD_IN)))
            reached = max(one.time for one in film.cameras)
        return films

    def _film(self, scene: tuple[Part, ...], more: float = 0.0) -> Track | None:
        """None if it cannot be filmed, or not briefly enough."""
        if (key := (scene, more)) not in self._films:
            if not scene[0].events:
                turn = scene[0].turn
                card = Card(0, GRAPH_CARD, turn.words, turn.heading, "lead" if self._match.standings else "title")
                self._films[key] = self._card(card, turn.event.timestamp, self._match.end, self._view_for(turn.event))
            else:
                film = self._action(scene, more)
                self._films[key] = self._labelled(film, scene) if film and film.duration <= LONGEST_SCENE else None
        return self._films[key]

    def _view_for(self, event: Event) -> int:
        """Scores take the views in turn."""
        return 3 + sum(one.event < event.id for one in self._match.standings)

    def _action(self, scene: Sequence[Part], more: float) -> Track | None:
        """A play is cut as the style cuts it, replay and all. A turn is filmed without a gap."""
        events, story = events_of(scene), next((part.story for part in scene if part.story), None)
        narrative = replace(story, events=events) if story else Narrative(PATTERN, 0, events)
        last = max((part.turn for part in scene), key=lambda turn: turn.event.id)
        after = (
            min(FOLLOW_THROUGH, last.until - STALE - last.event.timestamp)
            if last.event.id in {one.id for one in events}
            else _BEFORE_A_JUMP
        )
        start = max(min(one.hit_time for one in events) - LEAD_IN - more, self._match.start)
        window = start, min(events[-1].timestamp + max(after, _HAIR), self._match.end + STALE, self._stage.span[1])
        is_whole = (story is None and window[1] - start < LONGEST_VIEW + 2 * LEAD_IN) or more > 0
        try:
            plan = plan_story(self._source, narrative, self._options, window if is_whole else None)
        except InputError:
            raise
        except FragreelError as error:
            log.debug("The recap does without its scene at %g s: %s", start, error)
            return None
        return track_of(self._source, plan, self._fps)

    def _labelled(self, film: Track, scene: Sequence[Part]) -> Track:
        """With each turn's words for as long as they are true, and held until the last of them can be read."""
        turns = sorted((part.turn for part in scene if not part.story), key=lambda turn: turn.event.id)
        if turns and news_time(last := turns[-1].event) > max(one.time for one in film.cameras):
            card = Card(0, FOLLOW_THROUGH + DISSOLVE, "")
            cutaway = self._card(card, last.timestamp, math.inf, self._view_for(last))
            film = joined([film, replace(cutaway, cards=())], DISSOLVE)
        clock = np.maximum.accumulate([lead_camera(cameras).time for cameras in film.frames()])

        def second_of(time: float) -> float:
            return int(np.searchsorted(clock, time - 1e-6)) / self._fps

        spans = [(second_of(news_time(one.event)), second_of(one.until - TICK)) for one in turns]
        if spans and spans[-1][1] == film.duration < spans[-1][0] + FOLLOW_THROUGH - 2 * DISSOLVE:
            film = held(film, spans[-1][0] + FOLLOW_THROUGH - film.duration)
            spans[-1] = spans[-1][0], film.duration
        play = next((part.turn for part in scene if part.story), None)
        nexts = [*(start for start, _ in spans[1:]), math.inf]
        legible = [
            n for n, (start, end) in enumerate(spans) if min(end, nexts[n]) - start >= _FLASH or n + 1 == len(spans)
        ]
        turns, spans = [turns[n] for n in legible], [spans[n] for n in legible]
        return replace(film, cards=tuple(_labels(turns, spans, play, film.duration)))

    def _card(self, card: Card, start: float, latest: float, view: int) -> Track:
        """Over one view of the map or, if it is long, several. Time slows to stop short of `latest`, or of a score."""
        start, standings = min(start + _HAIR, self._stage.span[1]), pairwise(self._match.standings)
        scores = (new.time for old, new in standings if new.time > start and any(map(_differ, old.scores, new.scores)))
        end = max(min(start + card.end, latest, next(scores, math.inf) - STALE, self._stage.span[1]), start)
        times = np.linspace(start, end, max(round(card.end * self._fps), 1))
        hidden = {pawn.slot for pawn in self._excluded if pawn.spawn <= end and start <= pawn.end}
        views = np.array_split(times, min(int(card.end // LONGEST_VIEW) + 1, len(times)))
        shots = [self._scenery.shot(view + 3 * number, own, hidden) for number, own in enumerate(views)]
        return replace(joined([Track(self._fps, tuple(one)) for one in shots], 0.0), cards=(card,))


def _differ(old: int | None, new: int | None) -> bool:
    return (old or 0) != (new or 0)


def _labels(
    turns: Sequence[Turn], spans: Sequence[tuple[float, float]], play: Turn | None, length: float
) -> Iterator[Card]:
    """Each turn's words in its span of seconds, a play's title in the first gap that it fits, and else a heading."""
    starts, said = [*(start for start, _ in spans), length], 0.0
    heading, title = (play or turns[0]).heading, play.words if play else ""
    for turn, start, end in zip((*turns, None), starts, [*(end for _, end in spans), length], strict=True):
        if play and title and (start - said >= _SHORTEST_READ or not turns):
            yield Card(said, said := _read_by(said, start), title, heading := play.heading, "label")
            title = ""
        if start > said:
            yield Card(said, start, "", heading, "label")
        if turn:
            following = next((one for one in starts if one > start), length)
            said = min(start + FOLLOW_THROUGH if title else _read_by(start, following), end, following)
            yield Card(start, said, turn.words, heading := turn.heading, "label")


def _read_by(start: float, latest: float) -> float:
    return latest if latest - start < WORDS_STAY + 1 else start + WORDS_STAY
