"""Reads a track's clock: how demo time runs against screen time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fragreel.core.geometry import Floats
from fragreel.core.tracks import ROUNDING, Camera, Track, runs_on


@dataclass(frozen=True)
class Segment:
    """One camera a frame, over which demo time runs on or stands still, with no jump. It may hold several shots."""

    cameras: Sequence[Camera]
    fps: float

    @property
    def first_frame(self) -> int:
        return self.cameras[0].frame

    @cached_property
    def times(self) -> Floats:
        """Demo time as each frame begins, and last as the final one ends."""
        times = np.maximum.accumulate([camera.time for camera in self.cameras], dtype=np.float64)
        last_step = times[-1] - times[-2] if len(times) > 1 else 1 / self.fps
        return np.append(times, times[-1] + last_step)

    @cached_property
    def speeds(self) -> Floats:
        """For each frame, seconds of demo for each second on screen."""
        return np.diff(self.times) * self.fps


def segments(track: Track) -> list[Segment]:
    """Every camera of a track, in segments, by first frame. A repeat, a dissolve or a second pane starts a new one."""
    cameras, ends = track.by_shot(), dict[int | None, list[Camera]]()
    for record in sorted(track.shots, key=lambda one: cameras[one.shot][0].frame):
        joins = record.follows in ends and runs_on(ends[record.follows][-1], cameras[record.shot][0], track.fps)
        ends[record.shot] = (ends.pop(record.follows) if joins else []) + cameras[record.shot]
    return [Segment(run, track.fps) for run in sorted(ends.values(), key=lambda run: run[0].frame)]


def lead_camera(cameras: Sequence[Camera]) -> Camera:
    """Of one frame's cameras, the one that the viewer sees most of; the first of equals."""
    return max(cameras, key=prominence)


def showings_of(track: Track, time: float) -> list[int]:
    """The frame at which each pass through a demo time reaches it, in order."""
    passes = (one for one in segments(track) if one.times[0] - ROUNDING <= time <= one.times[-1])
    frames = (one.first_frame + int(np.searchsorted(one.times, time - 1e-6)) for one in passes)
    return sorted({min(frame, track.frame_count - 1) for frame in frames})


def prominence(camera: Camera) -> float:
    """The share of the frame that a camera's picture makes up."""
    return camera.opacity * camera.viewport[2] * camera.viewport[3]
