"""Has a run's films joined into a reel, and into a timeline for editors, unless those are there already."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from fragreel.core.formats.trackfile import read_track
from fragreel.renderer.output.encoding import fades
from fragreel.renderer.output.reel import chapters_of, write_reel
from fragreel.renderer.output.soundtrack import Mix, story_sound, write_soundtrack
from fragreel.renderer.output.timelines import TimelineClip, timeline_json
from fragreel.renderer.output.transitions import ReelPart, fading
from fragreel.renderer.sound.spool import Block
from fragreel.services.base.processes import Progress
from fragreel.services.output.listing import Reel
from fragreel.services.output.manifest import Manifest, OutputFile, digest_of, file_digest
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.story_planner import PlannedStory
from fragreel.services.pipeline.filming.story_renderer import FileKind, StoryRenderer

REEL, TIMELINE = "reel.mp4", "timeline.otio"
DECLICK = 0.01
"""Seconds over which the game's sound fades at a cut."""


def _frames(film: PlannedStory, options: FilmOptions) -> int:
    return round(film.highlight.duration * options.fps) + film.story.slip


def _part(film: PlannedStory, manifest: Manifest, options: FilmOptions) -> ReelPart:
    paths = {file.kind: manifest.folder / file.name for file in film.drafts}
    video, story = paths.get(FileKind.MASTER) or paths[FileKind.VIDEO], film.story
    frames, edges = _frames(film, options), paths.get(FileKind.EDGES)
    return ReelPart(video, film.highlight.title, frames, story.transition, edges, story.slip)


def make_reel(
    films: Sequence[PlannedStory], manifest: Manifest, renderer: StoryRenderer, options: FilmOptions, progress: Progress
) -> Reel:
    """In the order of `films`. The sound is mixed afresh, so that music runs on from one story to the next."""
    parts, fps = [_part(film, manifest, options) for film in films], options.fps
    starts = accumulate((part.frames / fps for part in parts), initial=0.0)
    payoffs = (start + at for start, film in zip(starts, films, strict=False) for at in film.video.mix.payoffs)
    mix = Mix(options.song(), payoffs=tuple(payoffs))

    def sound() -> Iterator[Block]:
        for film, part, faded in zip(films, parts, fading(parts), strict=True):
            progress(REEL, 0, sum(part.frames for part in parts))
            track = read_track(manifest.folder / str(film.highlight.track))
            fade_in, fade_out = (
                long if is_faded else DECLICK for long, is_faded in zip(fades(track.duration), faded, strict=True)
            )
            studio = renderer.studio(film.story.demo, track)
            yield from story_sound(track, studio, film.story.game_volume, part.frames, (fade_in, fade_out))

    joined = [(file_digest(part.video), part.title, part.transition, part.slip) for part in parts]
    file = OutputFile(REEL, digest_of(joined, options.max_reel_bytes))
    if not manifest.is_current(file):
        draft = manifest.draft(file)
        write_soundtrack(wav := draft.with_suffix(".wav"), sound(), mix)
        write_reel(parts, fps, wav, draft, options.quality, options.max_reel_bytes, partial(progress, REEL))
        manifest.place(file, draft)
    chapters = chapters_of(parts, fps)
    return Reel(REEL, films[0].highlight.thumbnail, chapters[-1].end, chapters)


def write_timeline(films: Sequence[PlannedStory], reel: Reel | None, manifest: Manifest, options: FilmOptions) -> None:
    clips = [
        TimelineClip(
            read_track(manifest.folder / str(one.highlight.track)), one.highlight.video, one.story.slip, one.takes
        )
        for one in films
    ]
    assert options.footage
    manifest.write(TIMELINE, timeline_json(clips, reel.video if reel else None, options.footage).encode())
