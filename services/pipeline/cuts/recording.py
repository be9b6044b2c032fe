"""Writes the cut file that gives a run's films again."""

import logging
from collections.abc import Sequence
from itertools import count

from fragreel.services.output.manifest import Manifest
from fragreel.services.pipeline.cuts.cutfile import cut_text
from fragreel.services.pipeline.cuts.model import CUT_SUFFIX, Clip, Cut, FilmSettings, Song
from fragreel.services.pipeline.filming.options import FilmOptions

log = logging.getLogger(__name__)

STEM = "highlights"
HEADING = """\
# The films of `fragreel highlights`. Trim, retitle, reorder or remove clips, then give this file to `fragreel render`.
# A clip may also have: view = "eyes", "outside" or "both"; slow_motion = 0.5; replay = false; captions = false;
# transition = "cut", "dissolve" or "flash"; card = "A title card"; angles = [{ shot = 1, angle = 2 }].
"""


def cut_of(clips: Sequence[Clip], options: FilmOptions) -> Cut:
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
        captions=options.captions,
        transition=options.transition if options.music or options.transition != usual.transition else None,
    )
    song = None
    if music := options.song():
        song = Song(file=music.file, start=music.start, volume=music.volume, on_the_beat=options.on_the_beat)
    return Cut(film=film, music=song, clips=tuple(clips))


def record_cut(cut: Cut, manifest: Manifest) -> str:
    """Its name. A cut file that a person has changed stays as it is, and this one takes the next name."""
    names = (f"{STEM}{f'-{number}' * (number > 1)}{CUT_SUFFIX}" for number in count(1))
    text = cut_text(cut, manifest.folder / f"{STEM}{CUT_SUFFIX}", HEADING).encode(errors="replace")
    name = next(name for name in names if manifest.is_free(name, text))
    if name != f"{STEM}{CUT_SUFFIX}":
        log.info("%s%s has been changed, so it is left as it is. This run's cut is %s.", STEM, CUT_SUFFIX, name)
    manifest.write(name, text)
    return name
