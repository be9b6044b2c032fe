"""Writes the cut file that gives a run's films again."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from fragreel.core.narratives import Narrative
from fragreel.services.output.manifest import Manifest
from fragreel.services.pipeline.cuts.cutfile import cut_text
from fragreel.services.pipeline.cuts.model import CUT_SUFFIX, Clip, Cut, FilmSettings, Song
from fragreel.services.pipeline.cuts.story_clips import clip_naming, over_plan
from fragreel.services.pipeline.filming.layout import song_beats
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.story_planner import PlannedStory, Story
from fragreel.services.pipeline.sources import Source

log = logging.getLogger(__name__)

STEM = "highlights"
HEADING = """\
# The films of `fragreel highlights`. Trim, retitle, reorder or remove clips, then give this file to `fragreel render`.
# A clip may also have: view = "eyes", "outside" or "both"; slow_motion = 0.5; replay = false; captions = false;
# transition = "cut", "dissolve" or "flash"; card = "A title card"; angles = [{ shot = 1, angle = 2 }].
"""


def _is_steady(films: Sequence[PlannedStory], options: FilmOptions) -> bool:
    """Whether a reel would fit each film to the music just as it is fitted alone."""
    seconds = sum(film.highlight.duration for film in films) + 1
    beats = song_beats(options, seconds) if any(film.story.fitted for film in films) else []
    return len(beats) < 3 or bool(np.ptp(np.diff(beats)) < 1e-3)


def _cut_of(clips: Sequence[Clip], options: FilmOptions, reel: bool) -> Cut:
    usual, stories, plan = FilmOptions(), options.stories, options.plan
    film = FilmSettings(
        size="{}x{}".format(*options.size) if options.size != usual.size else None,
        fps=options.fps if options.fps != usual.fps else None,
        quality=options.quality if options.quality != usual.quality else None,
        max_megabytes=options.max_megabytes,
        style=plan.style,
        series=plan.series,
        fov=plan.fov,
        patterns=stories.patterns,
        add=stories.add,
        without=stories.without,
        reel=reel,
        captions=options.captions,
        transition=options.transition if options.music or options.transition != usual.transition else None,
    )
    song = None
    if music := options.song():
        song = Song(file=music.file, start=music.start, volume=music.volume, on_the_beat=options.on_the_beat)
    return Cut(film=film, music=song, clips=tuple(clips))


class CutRecorder:
    """Notes each chosen story while its demo is open, and writes the cut of those that were then filmed."""

    def __init__(self) -> None:
        self._clips: dict[tuple[Path, Narrative], Clip] = {}

    def note(self, source: Source, chosen: Iterable[Story], found: Sequence[Narrative]) -> None:
        for story in (one for one in chosen if one.demo == source.path and source.replay):
            with suppress(ValidationError):  # it is told of on writing
                self._clips[story.demo, story.narrative] = clip_naming(source, story.narrative, found)

    def write(self, films: Sequence[PlannedStory], manifest: Manifest, options: FilmOptions) -> str | None:
        """The file's name. One that a person has changed stays as it is, and this one takes the next name."""
        if not (stories := [film.story for film in films if film.highlight.track]):
            return None
        try:
            clips = [over_plan(self._clips[one.demo, one.narrative], one.plan) for one in stories if one.plan]
            cut = _cut_of(clips, options, options.reel or _is_steady(films, options))
        except (KeyError, ValidationError):
            log.warning("no cut file is written, as the stories or their titles are too many or too long for one.")
            return None
        names = (f"{STEM}{f'-{number}' * (number > 1)}{CUT_SUFFIX}" for number in count(1))
        text = cut_text(cut, manifest.folder / f"{STEM}{CUT_SUFFIX}", HEADING).encode(errors="replace")
        name = next(name for name in names if manifest.is_free(name, text))
        if name != f"{STEM}{CUT_SUFFIX}":
            log.info("%s%s has been changed, so it is left as it is. This run's cut is %s.", STEM, CUT_SUFFIX, name)
        manifest.write(name, text)
        return name
