"""Puts the words of a scene's parts on its film, each while it is true."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fragreel.core.narratives import Narrative
from fragreel.core.tracks import Card, Track
from fragreel.quake2.state.frames import TICK
from fragreel.renderer.base.segments import lead_camera
from fragreel.renderer.captions.feed import STALE
from fragreel.services.pipeline.recap.outline import DEEDS, FOLLOW_THROUGH, Part
from fragreel.services.pipeline.recap.splicing import held
from fragreel.services.pipeline.recap.turns import KEY_MOMENT, Turn

FLASH, SHORTEST_READ, USUAL_READ, LONGEST_READ = 0.9, 1.8, 3.6, 4.6
"""Seconds for which words stay. Those that could only flash are left out."""


class _Cue(NamedTuple):
    """In seconds of the film."""

    turn: Turn
    start: float
    latest: float


def labelled(film: Track, scene: Sequence[Part]) -> Track:
    """Its last picture is held, if need be, until the last words can be read."""
    clock = np.maximum.accumulate([lead_camera(cameras).time for cameras in film.frames()])

    def second_of(time: float) -> float:
        return int(np.searchsorted(clock, time - 1e-6)) / film.fps

    cues: list[_Cue] = []
    for part in sorted((one for one in scene if not one.story), key=lambda one: -one.turn.event.id):
        start, latest = second_of(part.told), second_of(part.turn.until - TICK)
        if not cues and latest == film.duration < start + SHORTEST_READ:
            film = held(film, start + FOLLOW_THROUGH - latest)
            latest = film.duration
        if (latest := min(latest, cues[0].start) if cues else latest) - start >= FLASH:
            cues.insert(0, _Cue(part.turn, start, latest))
        elif part.turn.heading == KEY_MOMENT:
            cues = _with_heading(part.turn, start, cues, film.duration)
    plays = ((_owning_up(part.turn, part.story, film), second_of(part.first)) for part in scene if part.story)
    play, begins = next(plays, (None, 0.0))
    heading = (cues[0].turn if cues and cues[0].start < begins - STALE else play or scene[0].turn).heading
    return replace(film, cards=tuple(_labels(cues, play, begins, heading, film.duration)))


def _with_heading(turn: Turn, start: float, later: Sequence[_Cue], length: float) -> list[_Cue]:
    """For a turn that the closing graph speaks of: its heading stands alone, or over the words that crowd it out."""
    if later and later[0].start - start < FLASH:
        return [later[0]._replace(turn=replace(later[0].turn, heading=turn.heading)), *later[1:]]
    return [_Cue(replace(turn, words=""), start, later[0].start if later else length), *later]


def _owning_up(play: Turn, story: Narrative, film: Track) -> Turn:
    """A title speaks of a whole story, so the heading says if the film has only some of it."""
    times = np.array([camera.time for camera in film.cameras])
    deeds = [one for one in story.events if one.type in DEEDS]
    missed = [one for one in deeds if np.abs(times - one.hit_time).min() > STALE]
    kills = sum(one.type == "kill" for one in deeds)
    shown = kills - sum(one.type == "kill" for one in missed)
    if any("runIndex" in one.fields for one in deeds):
        part = "part of the run"
    elif 0 < shown < kills:
        part = f"{shown} of the {kills} kills"
    else:
        part = "the finish" if missed else ""
    return replace(play, heading=f"{play.heading}: {part}") if part else play


def _labels(cues: Sequence[_Cue], play: Turn | None, begins: float, heading: str, length: float) -> Iterator[Card]:
    """A play's title takes the first gap that it fits and that lasts until it `begins`. Headings outstay words."""
    said = 0.0
    for cue in (*cues, None):
        start = cue.start if cue else length
        if play and (start >= max(said + SHORTEST_READ, begins - STALE) or not cues):
            yield (card := Card(said, _read_by(said, start), play.words, play.heading, "label"))
            said, heading, play = card.end, card.subtitle, None
        if start > said:
            yield Card(said, start, "", heading, "label")
        if cue:
            said = min(start + FOLLOW_THROUGH, cue.latest) if play else _read_by(start, cue.latest)
            yield Card(start, said, cue.turn.words, heading := cue.turn.heading, "label")


def _read_by(start: float, latest: float) -> float:
    return latest if latest - start < LONGEST_READ else start + USUAL_READ
