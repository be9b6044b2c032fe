"""Turns each shot of a track into a take for an editor: alone in the frame, at the game's own speed, with handles."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from fragreel.core.geometry import Floats, Vec3, interpolated
from fragreel.core.stage import Stage
from fragreel.core.tracks import WHOLE_FRAME, Camera, Track

COASTING = 0.4
"""Seconds in which a camera that runs on into a handle loses two thirds of its speed."""

CLEARANCE = 6.0
SHORTEST_FREEZE = 0.25
"""Seconds. A camera move made while time stands still is a take of its own, if it lasts so long."""


def stretches(track: Track) -> Iterator[list[Camera]]:
    """Each shot, split where time stops or starts again. Neighbours share a camera."""
    for cameras in track.by_shot().values():
        for runs, group in groupby(pairwise(cameras), key=lambda step: step[1].time > step[0].time):
            steps = list(group)
            if runs or len(steps) >= SHORTEST_FREEZE * track.fps:
                yield [steps[0][0], *(after for _, after in steps)]


def _coasted(clock: Floats, values: Floats, instants: Floats) -> Floats:
    """Values (n, k) at some instants. Past either end they run on and come to rest."""
    inside = interpolated(instants, clock, values)
    for end, neighbour, sign in ((0, 1, -1), (-1, -2, 1)):
        velocity = (values[end] - values[neighbour]) / (clock[end] - clock[neighbour])
        beyond = np.maximum(sign * (instants - clock[end]), 0)
        inside += sign * np.outer(COASTING * -np.expm1(-beyond / COASTING), velocity)
    return inside


def _through_eyes(slot: int, times: Floats, stage: Stage, poses: Floats) -> Floats:
    """Poses (n, 6), replaced by the player's own wherever they are in the game."""
    for pawn in stage.actors(times.min(), times.max()):
        if pawn.kind == "pawn" and pawn.slot == slot:
            own = stage.poses(pawn.name, times)
            poses = np.where(own.present[:, None], np.hstack([own.eyes, own.angles]), poses)
    return poses


def _zooms(slot: int, times: Floats, stage: Stage) -> Floats:
    """A player's own, which goes on in the handles."""
    pawns = (pawn for pawn in stage.actors(times.min(), times.max()) if pawn.kind == "pawn" and pawn.slot == slot)
    return next((stage.zooms(pawn.name, times) for pawn in pawns), np.ones(len(times)))


def _full_frame_fov(fov: float, pane_aspect: float, aspect: float) -> float:
    """The horizontal angle at which a whole frame holds all that the pane did."""
    return math.degrees(2 * math.atan(math.tan(math.radians(fov) / 2) * max(aspect / pane_aspect, 1)))


def _vector(values: Sequence[float]) -> Vec3:
    return values[0], values[1], values[2]


def _take(cameras: list[Camera], track: Track, stage: Stage, fps: float, aspect: float, handles: float) -> Track:
    first = cameras[0]
    frozen = cameras[-1].time <= first.time
    clock = np.array([camera.frame / track.fps if frozen else camera.time for camera in cameras])
    start, end = clock[0] - handles, 2 * clock[-1] - clock[-2] + handles
    if not frozen:
        start, end = max(start, stage.span[0]), min(end, stage.span[1])
    instants = start + np.arange(max(round((end - start) * fps), 1)) / fps
    times = np.full_like(instants, first.time) if frozen else instants

    angles = np.unwrap([camera.angles for camera in cameras], period=360, axis=0)
    keys = np.hstack([[camera.position for camera in cameras], angles])
    poses, held = _coasted(clock, keys, instants), _coasted(clock, keys, np.clip(instants, clock[0], clock[-1]))
    if first.first_person is None:
        free = stage.trace(held[:, :3], poses[:, :3], times, CLEARANCE)
        poses[:, :3] = held[:, :3] + (poses - held)[:, :3] * free[:, None]
    else:
        poses = _through_eyes(first.first_person, times, stage, held)
    fovs = np.interp(instants, clock, [_full_frame_fov(camera.fov, camera.aspect, aspect) for camera in cameras])
    if first.first_person is not None and not frozen:
        zooms = (_zooms(first.first_person, at, stage) for at in (np.clip(times, clock[0], clock[-1]), times))
        fovs = np.degrees(2 * np.arctan(np.tan(np.radians(fovs) / 2) * np.divide(*zooms)))

    alone = replace(first, shot=0, aspect=aspect, viewport=WHOLE_FRAME, opacity=1.0)
    frames = (
        replace(alone, frame=frame, time=time, position=_vector(pose), angles=_vector(pose[3:]), fov=fov)
        for frame, (time, pose, fov) in enumerate(zip(times.tolist(), poses.tolist(), fovs.tolist(), strict=True))
    )
    return Track(round(fps), tuple(frames), track.demo, track.pattern, track.title)


def takes(track: Track, stage: Stage, fps: float, aspect: float, handles: float) -> list[Track]:
    """A track for each shot, in order, with `handles` seconds more at each end as far as the recording goes.

    Its frames are `1 / fps` apart, though a track can state only the nearest whole rate.
    """
    return [_take(cameras, track, stage, fps, aspect, handles) for cameras in stretches(track)]
