"""An OpenTimelineIO timeline of some films in order, for an editor to open. Its paths are relative to its file."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from fragreel.core.tracks import Camera, Track
from fragreel.renderer.base.segments import lead_camera, showings_of
from fragreel.renderer.output.footage import Footage
from fragreel.renderer.output.takes import stretches

_SPEED_STEP = 1.7  # a take is split where its speed changes by this factor


class TakeFile(NamedTuple):
    """So many `frames`, from the demo time `start`."""

    name: str
    start: float
    frames: int


class TimelineClip(NamedTuple):
    """A film, which `slip` lengthens by so many frames, and the takes of its track."""

    track: Track
    video: str | None
    slip: int
    takes: Sequence[TakeFile]


def timeline_json(clips: Sequence[TimelineClip], reel: str | None, footage: Footage) -> str:
    """`Films` has a marker on each kill. `Takes`, switched off, is the same edit made of the footage."""
    import opentimelineio as otio

    schema, fps = otio.schema, clips[0].track.fps

    def span(start: float, frames: float, rate: float = fps) -> Any:
        return otio.opentime.TimeRange(*(otio.opentime.RationalTime(one, rate) for one in (start, frames)))

    def item(name: str, file: str | None, whole: Any, used: Any) -> Any:
        media = schema.ExternalReference(file, whole) if file else schema.MissingReference(available_range=whole)
        return schema.Clip(name, media, used)

    films, takes, sound = schema.Track("Films"), schema.Track("Takes"), schema.Track("Sound", kind="Audio")
    takes.enabled, rate = not any(clip.video for clip in clips), float(footage.rate(fps))
    for track, video, slip, files in clips:
        frames = track.frame_count + min(slip, 0)
        films.append(film := item(track.title, video, span(0, track.frame_count), span(0, frames)))
        sound.append(film.clone())
        for kill in (event for event in track.events if event.type == "kill"):
            for frame in showings_of(track, kill.hit_time)[:1]:
                name = f"{kill.get('killerName')} kills {kill.get('victimName')}"
                film.markers.append(schema.Marker(name, span(frame, 1), schema.MarkerColor.RED))
        for index, first, count, offset, speed in _uses(track, frames, files, footage.handles):
            if index is None:
                takes.append(schema.Gap(source_range=span(0, count)))
                continue
            whole, used = span(0, files[index].frames, rate), span(round(offset * fps), count)
            takes.append(take := item(f"{track.title}, shot {first.shot}", files[index].name, whole, used))
            take.effects.extend([schema.LinearTimeWarp(time_scalar=speed)] if abs(speed - 1) > 0.02 else [])
        for one in (films, takes, sound) if slip > 0 else ():
            one.append(schema.Gap(source_range=span(0, slip)))
    if reel:
        whole = span(0, sum(clip.track.frame_count + clip.slip for clip in clips))
        sound[:] = [item("The reel's sound", reel, whole, whole)]
    timeline = schema.Timeline("Fragreel", [films, takes, sound], otio.opentime.RationalTime(0, fps))
    return str(otio.core.serialize_json_to_string(timeline))


def _uses(
    track: Track, frames: int, files: Sequence[TakeFile], handles: float
) -> Iterator[tuple[int | None, Camera, int, float, float]]:
    """Runs of frames from one take at one speed: the take, the first camera, the frames, the seconds in, the speed."""
    uses: dict[int, tuple[int, float, float]] = {}
    for index, cameras in enumerate(stretches(track)):
        is_frozen, speed = cameras[-1].time <= cameras[0].time, 1.0
        for camera, following in zip(cameras, [*cameras[1:], None], strict=True):
            speed = (following.time - camera.time) * track.fps if following and not is_frozen else speed
            offset = (
                handles + (camera.frame - cameras[0].frame) / track.fps
                if is_frozen
                else camera.time - files[index].start
            )
            uses[id(camera)] = index, offset, speed

    def kind(camera: Camera) -> tuple[int | None, int]:
        index, _, speed = uses.get(id(camera), (None, 0.0, 1.0))
        return index, round(math.log(speed, _SPEED_STEP))

    for (take, _), group in groupby(map(lead_camera, list(track.frames())[:frames]), kind):
        run = [(camera, *uses.get(id(camera), (0, 0.0, 1.0))[1:]) for camera in group]
        yield take, run[0][0], len(run), run[0][1], sum(speed for *_, speed in run) / len(run)
