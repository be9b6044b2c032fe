"""Settles, before anything is drawn, which stories a reel has room for and how each meets the music.

A story is fitted to the song's opening wherever that also suits its place in the reel, as it does at a steady tempo.
So it is the same film in any place, and whatever happens to the stories before it.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fragreel.core.errors import InputError
from fragreel.core.events import Event, player_of
from fragreel.core.narratives import Narrative
from fragreel.discourse.model.plans import CameraEvent
from fragreel.discourse.playback.retiming import Elastic, Fit, elastic, frame_count, on_the_beat, showings
from fragreel.discourse.playback.trimming import replay_flags
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.ranking import heroes
from fragreel.renderer.output.shrinking import check_room
from fragreel.services.pipeline.filming.beats import MissingExtraError, pulse_of
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.story_planner import Story, directed
from fragreel.services.pipeline.moments import PATTERN
from fragreel.services.pipeline.sources import Source

log = logging.getLogger(__name__)

MOST_SLIP = 2
"""Frames by which a reel may shorten or hold a film, so that the next keeps to the beat."""
CLOSE_ENOUGH = 0.6
"""Frames from a beat."""
_MARGIN = 10.0  # seconds of beats past a film's end


def main_event(plan: CameraEvent, narrative: Narrative) -> Event | None:
    """The hero's kill that is replayed, or else their hardest, or else the last thing that happens."""
    actions, own = plan.camera_actions, heroes(narrative, SCHEMA)
    again = replay_flags(actions)

    def merit(event: Event) -> tuple[bool, bool, bool, float, float]:
        replayed = any(again[one.action] for one in showings(actions, [event.hit_time]))
        is_kill, difficulty = event.type == "kill", float(event.get("difficulty") or 0)
        return is_kill, player_of(event, "killer") in own, is_kill and replayed, difficulty, event.hit_time

    shown = (event for event in plan.events if event.type != PATTERN and showings(actions, [event.hit_time]))
    return max(shown, key=merit, default=None)


def song_beats(options: FilmOptions, until: float) -> list[float]:
    """The beats to keep to, in seconds of the reel. With none, a warning says why."""
    if options.music is None or not options.on_the_beat:
        return []
    try:
        beats = pulse_of(options.music).played(options.music_start, until)
    except MissingExtraError as error:
        log.warning("the kills are not put on the beat, since %s", error)
        return []
    if not beats:
        log.warning("no beat was found in %s, so the clips keep their own timing.", options.music.name)
    return beats


class Placement(NamedTuple):
    """A film from the reel's frame `start`, with its plan as fitted.

    Its own video starts `played` seconds into the music.
    """

    start: int
    fit: Fit
    played: float

    @property
    def end(self) -> int:
        return self.start + self.fit.frames


class Layout:
    """Places films among `beats`, which are seconds of the reel."""

    def __init__(self, beats: Sequence[float], options: FilmOptions) -> None:
        self._beats, self._fps, self._in_reel = beats, options.fps, options.reel
        # Hard cuts fall on beats. A fade comes as long before one as the song's own start does.
        self._lead = beats[0] if beats and options.transition == "fade" else 0.0

    def placed(self, loose: Elastic, after: int) -> Placement:
        """At the frame `after`, give or take a slip."""
        if not self._beats:
            return Placement(after, Fit(loose.plan, frame_count(loose.plan, self._fps), None), 0.0)
        if after and self._in_reel:
            opening, lead = self._beats[0] - self._lead, self._lead * self._fps
            fit = self._fit(loose, opening)
            off = self._off_beat(after + (lead if fit.payoff is None else fit.payoff))
            placement = Placement(after + (0 if abs(off) <= CLOSE_ENOUGH else round(off)), fit, opening)
            slack = min(MOST_SLIP, self._fps / 5)
            if abs(placement.start - after) <= slack and abs(self._off_beat(placement.end + lead)) <= MOST_SLIP:
                return placement
        start = after / self._fps * self._in_reel
        return Placement(after, self._fit(loose, start), start)

    def _off_beat(self, frame: float) -> float:
        return min((beat * self._fps - frame for beat in self._beats), key=abs)

    def _fit(self, loose: Elastic, start: float) -> Fit:
        end = start + frame_count(loose.plan, self._fps) / self._fps + _MARGIN
        beats = [beat - start for beat in self._beats if start <= beat <= end]
        return on_the_beat(loose, beats, [beat - self._lead for beat in beats], self._fps)


def placements(films: Sequence[Elastic], options: FilmOptions) -> list[Placement]:
    """Where each film of a reel comes, on the beats of the options' music."""
    seconds = sum(frame_count(one.plan, options.fps) / options.fps + _MARGIN for one in films)
    layout, placed = Layout(song_beats(options, seconds), options), list[Placement]()
    for one in films:
        placed.append(layout.placed(one, placed[-1].end if placed else 0))
    return placed


def loosened(plan: CameraEvent, narrative: Narrative, source: Source) -> Elastic:
    event = main_event(plan, narrative)
    return elastic(plan, event.hit_time if event else None, source.stage(narrative.start))


def laid_out(stories: Sequence[Story], source_of: Callable[[Path], Source], options: FilmOptions) -> list[Story]:
    """The stories to film, with their plans. One that is too long for what is left of a reel gives way to the next."""
    limit = options.reel_limit if options.reel else None
    if not stories or not (options.music or limit is not None or (options.reel and options.max_reel_bytes)):
        return list(stories)
    plans = _plans(stories, source_of, options)
    lengths = [story.track.frame_count for story in stories if story.track]
    lengths += [frame_count(plan, options.fps) for plan, _ in plans.values()]
    beats = song_beats(options, sum(lengths) / options.fps + _MARGIN * len(stories)) if plans else []
    layout, chosen, reached = Layout(beats, options), list[Story](), 0
    for index, story in enumerate(stories):
        start, end = reached, reached + (story.track.frame_count if story.track else 0)
        if index in plans:
            plan, loose = plans[index]
            placed = layout.placed(loose, reached)
            start, end, fitted = placed.start, placed.end, placed.fit.plan if beats else None
            story = replace(story, plan=plan, fitted=fitted, payoff=loose.payoff, played=placed.played)
        if limit is None or end / options.fps <= limit + 1e-3:
            chosen[-1:] = [*(replace(one, slip=start - reached) for one in chosen[-1:]), story]
            reached = end
    if limit is not None and lengths and not reached:
        shortest = min(lengths) / options.fps
        raise InputError(f"no story fits in {limit:g} seconds: the shortest takes {shortest:.1f}. Raise --reel-limit.")
    if options.reel and options.max_reel_bytes and options.makes_videos and reached:
        check_room(options.max_reel_bytes, reached, options.fps)
    return chosen


def _plans(
    stories: Sequence[Story], source_of: Callable[[Path], Source], options: FilmOptions
) -> dict[int, tuple[CameraEvent, Elastic]]:
    """By the story's index, a demo at a time. A story that cannot be planned is left to fail in its turn."""
    plans = {}
    for index, story in sorted(enumerate(stories), key=lambda item: item[1].demo):
        try:
            if story.track is None and (source := source_of(story.demo)).replay:
                plan = directed(story, source, options)
                plans[index] = plan, loosened(plan, story.narrative, source)
        except Exception:
            log.debug("%s could not be planned.", story.narrative.title, exc_info=True)
    return plans
