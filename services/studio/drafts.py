"""The tasks that plan and draw a clip, small, in a worker process."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from typing import NamedTuple

import ffmpeg

from fragreel.core.errors import FragreelError, InputError
from fragreel.core.tracks import Track
from fragreel.discourse.playback.retiming import Elastic
from fragreel.renderer.base.ffmpeg import feed, file_url, piped
from fragreel.renderer.base.pixels import Size
from fragreel.renderer.base.yuv import COLOUR_TAGS, i420
from fragreel.renderer.output.encoding import AAC
from fragreel.renderer.output.films import VideoOptions, pictures
from fragreel.renderer.output.soundtrack import story_sound
from fragreel.renderer.sound.spool import write_wav
from fragreel.services.base.processes import Progress
from fragreel.services.pipeline.cuts import directing
from fragreel.services.pipeline.cuts.directing import ClipShot
from fragreel.services.pipeline.cuts.model import Clip
from fragreel.services.pipeline.filming.layout import Layout, Placement
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.frags.records import StoryRecord
from fragreel.services.studio.levels import DemoFile, source_of, stories_of, studio_at

FPS = 30
PIXELS = 640 * 360
ANGLE_FPS, ANGLE_SECONDS = 15, 3.0
_HIGHER = 24  # units
_X264 = {"vcodec": "libx264", "preset": "ultrafast", "tune": "zerolatency", "crf": 25, "g": FPS // 2, "threads": 1}
_FRAGMENTS = {"format": "mp4", "movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": 1}
"""A browser can play each half second as soon as it is written."""
_START_AT_ONCE = {"probesize": "32", "analyzeduration": "0"}


class SupersededError(FragreelError):
    def __str__(self) -> str:
        return "Another preview took this one's place."


class ClipTask(NamedTuple):
    demo: DemoFile
    clip: Clip
    options: FilmOptions


class Draft(NamedTuple):
    """All that a preview shows. With no `volume`, it has no sound."""

    demo: DemoFile
    track: Track
    video: VideoOptions
    volume: float | None = None


class PlannedClip(NamedTuple):
    timing: Elastic
    placement: Placement
    track: Track
    shots: list[ClipShot]


def small_size(options: FilmOptions, pixels: float = PIXELS) -> Size:
    width, height = options.size
    scale = min((pixels / (width * height)) ** 0.5, 1)
    return 2 * round(width * scale / 2), 2 * round(height * scale / 2)


def story_clip(task: tuple[DemoFile, StoryRecord, FilmOptions], _: Progress) -> Clip:
    demo, record, options = task
    for story in stories_of(demo):
        if (story.pattern, tuple(event.id for event in story.events)) == (record.pattern, record.events):
            return directing.clip_of_story(source_of(demo), story, options)
    raise InputError("this demo has changed since the studio read it. Start the studio again.", demo.path)


def clip_timing(task: ClipTask, _: Progress) -> Elastic:
    return directing.timing_of_clip(source_of(task.demo), task.clip, task.options)


def planned_clip(job: tuple[ClipTask, Sequence[float], int], progress: Progress) -> PlannedClip:
    """Among the reel's beats, after so many of its frames."""
    (demo, clip, options), beats, after = job
    source, timing = source_of(demo), clip_timing(job[0], progress)
    placement = Layout(beats, options).placed(timing, after)
    track = directing.track_of_clip(source, clip, replace(options, fps=min(options.fps, FPS)), placement)
    return PlannedClip(timing, placement, track, directing.shots_of_clip(source, clip, options))


def angle_choices(job: tuple[ClipTask, int], _: Progress) -> tuple[Clip, int, list[tuple[Clip, ClipShot, Track]]]:
    """The clip with the editor's own angle for a shot; the angle in use; and each other's clip and track."""
    (demo, clip, options), number = job
    source, choices = source_of(demo), []
    if not (
        shot := next((one for one in directing.shots_of_clip(source, clip, options) if one.number == number), None)
    ):
        raise InputError("This clip no longer has that shot.")
    for other in directing.other_angles(source, clip, number, options):
        shots = (one for one in directing.shots_of_clip(source, other, options) if one.replay == shot.replay)
        new = min(shots, key=lambda one: abs(one.start - shot.start))
        track = directing.track_of_clip(source, other, replace(options, fps=ANGLE_FPS))
        choices.append((other, new, _excerpt(track, (new.screen_start, new.screen_end))))
    return directing.with_angle(clip, shot, 0), shot.angle, choices


def angle_names(angles: Sequence[tuple[str, Track]]) -> list[str]:
    """Those with one label are told apart by the height of their cameras, or else by a letter."""
    heights, names = [fmean(camera.position[2] for camera in track.cameras) for _, track in angles], []
    for index, (label, _) in enumerate(angles):
        alike = sorted((at for at, one in enumerate(angles) if one[0] == label), key=heights.__getitem__)
        name = label.replace("_", " ").capitalize() or "Outside"
        if len(alike) == 2 and heights[alike[1]] - heights[alike[0]] >= _HIGHER:
            name += (", lower", ", higher")[alike.index(index)]
        elif len(alike) > 1:
            name += f", from spot {ascii_uppercase[sorted(alike).index(index)]}"
        names.append(name)
    return names


def _excerpt(track: Track, span: tuple[float, float]) -> Track:
    """Those seconds of video. Of many, the last few, where a shot's point is."""
    first, stop = (round(seconds * track.fps) for seconds in (max(span[0], span[1] - ANGLE_SECONDS), span[1]))
    first = min(first, stop - 1, track.frame_count - 1)
    cameras = tuple(replace(one, frame=one.frame - first) for one in track.cameras if first <= one.frame < stop)
    return replace(track, cameras=cameras, cards=())


def draw(job: tuple[Draft, Path, Path | None], progress: Progress) -> None:
    """Write an MP4 as it is drawn. Deleting the second file stops it, and leaves this process warm."""
    (demo, track, video, volume), mp4, ticket = job

    def check_wanted() -> None:
        if ticket and not ticket.exists():
            raise SupersededError

    def frames() -> Iterator[memoryview]:
        for picture in pictures(track, studio, video, partial(progress, mp4.name)):
            check_wanted()
            yield i420(picture).data

    check_wanted()
    studio = studio_at(source_of(demo), track.cameras[len(track.cameras) // 2].time)
    with TemporaryDirectory(dir=mp4.parent) as scratch:
        streams = [piped("yuv420p", video.size, track.fps, **COLOUR_TAGS, **_START_AT_ONCE)]
        if volume is not None:
            write_wav(wav := Path(scratch, "sound.wav"), story_sound(track, studio, volume, fading=(0.01, 0.01)))
            streams.append(ffmpeg.input(file_url(wav)).audio)
        feed(ffmpeg.output(*streams, file_url(mp4), **_X264, **COLOUR_TAGS, **AAC, **_FRAGMENTS), frames())
