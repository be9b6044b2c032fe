"""Films the parts of a recap that fit, and joins them between the opening card and the result."""

import logging
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fragreel.core.errors import FragreelError, InputError
from fragreel.core.events import Event, Value
from fragreel.core.narratives import Narrative
from fragreel.core.results import MatchSummary
from fragreel.core.tracks import Card, Track
from fragreel.quake2.state.frames import TICK
from fragreel.renderer.captions.feed import STALE
from fragreel.services.pipeline import moments
from fragreel.services.pipeline.planning import PlanOptions, plan_story, track_of
from fragreel.services.pipeline.recap.blind_spots import without_blind_starts
from fragreel.services.pipeline.recap.labels import labelled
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
from fragreel.services.pipeline.recap.splicing import from_time, joined
from fragreel.services.pipeline.recap.turns import Weight
from fragreel.services.pipeline.recorded import is_pawn_recorded
from fragreel.services.pipeline.sources import Source

log = logging.getLogger(__name__)

PATTERN = "recap"
SHORTEST, LONGEST, LONGEST_SCENE, LONGEST_VIEW, DISSOLVE = 41.5, 98.0, 28.0, 8.0, 0.3
"""Seconds. The first two leave room for cards that last whole frames."""

_SHORTEST_LEAD_IN = 0.8
_BEFORE_A_JUMP = 1.1  # demo seconds after the death that settles a round
_HAIR = 1e-3


class RecapEditor:
    """`opening` and `ending` are cards that each start at 0. The pawns of `excluded` are kept out of their pictures."""

    def __init__(
        self, source: Source, match: MatchSummary, options: PlanOptions, fps: int, excluded: Collection[object]
    ) -> None:
        assert source.replay
        self._source, self._match, self._options, self._fps = source, match, options, fps
        self._stage, self._overlap = source.stage(match.start), int(DISSOLVE * fps) / fps
        self._scenery = Scenery(self._stage, match.start, match.end, options.aspect)
        self._excluded = [pawn for pawn in source.replay.roster.pawns.values() if pawn.player.id in excluded]
        self._films: dict[tuple[tuple[Part, ...], float], Track | None] = {}

    def track(self, opening: Card, parts: Sequence[Part], ending: Sequence[Card]) -> Track:
        """`parts` are most needed first. The track's events are those of the parts that it tells."""
        cards = sum(card.end for card in (opening, *ending))
        fixed = cards - len(ending) * self._overlap
        chosen = self._filmable(fitting(parts, fixed), LONGEST - fixed)
        films = self._in_turn(scenes_of(chosen), SHORTEST - fixed - self._length(chosen))
        stretch = 1 + max(SHORTEST - fixed - sum(one.duration - self._overlap for one in films), 0) / cards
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
        films = map(self._film, scenes_of(parts))
        return sum(math.inf if film is None else film.duration - self._overlap for film in films)

    def _in_turn(self, scenes: Sequence[tuple[Part, ...]], lacking: float) -> list[Track]:
        """Each scene's film, from where the last left off. With seconds `lacking`, more of the play is shown."""
        films, reached = list[Track](), self._match.start
        for index, scene in enumerate(scenes):
            film = self._film(scene)
            assert film
            more = min(lacking / (len(scenes) - index) + 0.1, scene[0].start - reached, LONGEST_VIEW)
            longer = self._film(scene, more) if more > 0.5 and scene[0].events else None
            if longer and longer.duration > film.duration:
                film, lacking = longer, lacking - longer.duration + film.duration
            rest = from_time(film, min(reached, min(one.first for one in scene) - _SHORTEST_LEAD_IN))
            films.append(labelled(rest, scene) if scene[0].events else film)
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
                is_brief = film and film.duration <= LONGEST_SCENE
                self._films[key] = labelled(self._with_outcome(film, scene), scene) if film and is_brief else None
        return self._films[key]

    def _view_for(self, event: Event) -> int:
        """Scores take the views in turn."""
        return 3 + sum(one.event < event.id for one in self._match.standings)

    def _action(self, scene: Sequence[Part], more: float) -> Track | None:
        """A play is cut as the style cuts it, replay and all. A turn is filmed without a gap."""
        events, story = events_of(scene), next((part.story for part in scene if part.story), None)
        narrative = replace(story, events=events) if story else Narrative(PATTERN, 0, events)
        last = max((part.turn for part in scene), key=lambda turn: turn.event.id)
        is_shown = any(one.id == last.event.id for one in events)
        after = min(FOLLOW_THROUGH, last.until - STALE - last.event.timestamp) if is_shown else _BEFORE_A_JUMP
        start = max(min(one.hit_time for one in events) - LEAD_IN - more, self._match.start)
        window = start, min(events[-1].timestamp + max(after, _HAIR), self._match.end + STALE, self._stage.span[1])
        is_whole = (story is None and window[1] - start < LONGEST_VIEW + 2 * LEAD_IN) or more > 0
        film = self._planned(narrative, window if is_whole else None)
        return film and without_blind_starts(film, events, self._stage)

    def _planned(self, narrative: Narrative, window: tuple[float, float] | None) -> Track | None:
        try:
            plan = plan_story(self._source, narrative, self._options, window)
        except InputError:
            raise
        except FragreelError as error:
            log.debug("The recap does without its scene at %g s: %s", narrative.start, error)
            return None
        return track_of(self._source, plan, self._fps)

    def _with_outcome(self, film: Track, scene: Sequence[Part]) -> Track:
        """A round is scored some seconds after its last death, so the film goes on to a survivor, or else the map."""
        last = max((part for part in scene if not part.story), key=lambda part: part.turn.event.id, default=None)
        if last is None or last.told <= max(one.time for one in film.cameras):
            return film
        card, event = Card(0, FOLLOW_THROUGH + DISSOLVE, ""), last.turn.event
        cutaway = self._survivor(last) or self._card(card, event.timestamp, math.inf, self._view_for(event))
        return joined([film, replace(cutaway, cards=())], DISSOLVE)

    def _survivor(self, part: Part) -> Track | None:
        """One of those who won a round, as it is told. Whoever made its last kill comes first."""
        replay, won, start = self._source.replay, part.turn.event, part.told + _HAIR
        assert replay
        killers = [one.get("killerPawn") for one in part.events]
        for pawn in sorted(replay.roster.pawns.values(), key=lambda one: one.name not in killers):
            end = min(start + FOLLOW_THROUGH + DISSOLVE, (pawn.death or pawn.end) - TICK, self._match.end - TICK)
            is_there = pawn.spawn <= start < end - FOLLOW_THROUGH / 2 and is_pawn_recorded(replay, pawn, start)
            if is_there and pawn.team and pawn.team == won.get("winnerSide") and pawn not in self._excluded:
                fields: dict[str, Value] = {"playerName": pawn.player_name, "playerPawn": pawn.name}
                fields["playerID"] = pawn.player.id
                event = Event(moments.PATTERN, won.id, (start + end) / 2, fields)
                return self._planned(Narrative(PATTERN, 0, (event,)), (start, end))
        return None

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
