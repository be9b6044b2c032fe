"""The track of a plan: a camera for each pane of each frame, with shots numbered and dissolves weighed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fragreel.core.events import shooter_of
from fragreel.core.geometry import Floats, turn
from fragreel.core.stage import Actor, Stage
from fragreel.core.tracks import Camera, ShotRecord, Track, is_replay
from fragreel.discourse.camera.sight import standing
from fragreel.discourse.camera.walls import inside_body
from fragreel.discourse.model.lenses import uncropped
from fragreel.discourse.model.modifiers import Keyframes
from fragreel.discourse.model.plans import CameraAction, CameraEvent
from fragreel.discourse.playback.rig import eyes_of, has_transition, path_of
from fragreel.discourse.playback.timeline import TimedAction, frame_at, timeline

SAME_POSE = 0.05  # units or degrees
ARRIVING = 0.1  # seconds; a pawn is drawn from just after the frame before its spawn
ROUNDED = 6e-5  # seconds by which a shot that starts at a teleport may be written as starting before it
TIME_DIGITS, SPACE_DIGITS = 6, 3


@dataclass(frozen=True)
class _Frames:
    """The video frames of one clip, from `first`, with the demo time, opacity and whether each is in a freeze."""

    first: int
    times: Floats
    opacities: Floats
    frozen: Sequence[bool]


def track_of_plan(plan: CameraEvent, stage: Stage, fps: int, aspect: float | None = None) -> Track:
    """Play a plan. At an `aspect` other than its own, pictures take in more, and nothing that was framed is lost."""
    return _played(plan, stage, fps, aspect)[0]


def numbered(plan: CameraEvent, stage: Stage, fps: int) -> CameraEvent:
    """With each action and pane given the number of the shot in which it begins, if it has a frame."""
    numbers = _played(plan, stage, fps, None)[1]

    def with_number(action: CameraAction) -> CameraAction:
        return replace(action, shot=numbers.get(id(action)), beside=tuple(map(with_number, action.beside)))

    actions = (with_number(one) if isinstance(one, CameraAction) else one for one in plan.actions)
    return replace(plan, actions=tuple(actions))


def _played(plan: CameraEvent, stage: Stage, fps: int, aspect: float | None) -> tuple[Track, dict[int, int]]:
    """The track, and the first shot of each action, by its `id`."""
    numbers: dict[int, int] = {}
    clips = timeline(plan, stage)
    cameras: list[Camera] = []
    shots: list[ShotRecord] = []
    shown: list[tuple[float, float]] = []
    latest: int | None = None  # the main pane's shot
    is_cut = True
    for clip, following in pairwise([*clips, None]):
        assert clip is not None
        frames = _frames(clip, following, fps, _hits_seen(clip, plan), at_least=int(following is None and not cameras))
        latest, is_cut = latest if clip.before else None, is_cut or not _carries_on(clip, stage)
        if not len(frames.times):
            continue
        shown.append((clip.action.start, clip.action.end))
        for pane in (clip.action, *clip.action.beside):
            main = pane is clip.action
            pictures = _pictures(pane, clip, frames, stage, plan.aspect, aspect or plan.aspect)
            number, cuts = latest if main else None, _teleports(pane, stage, [one.time for one in pictures])
            for picture, cut in zip(pictures, [is_cut, *cuts[1:]], strict=True):
                if cut or number is None:
                    shots.append(ShotRecord(len(shots), number, is_replay(shown[-1], shown[:-1]), pane.label))
                    number = shots[-1].shot
                cameras.append(replace(picture, shot=number))
                numbers.setdefault(id(pane), number)
            latest = number if main else latest
        is_cut = False
    cameras.sort(key=lambda camera: camera.frame)
    track = Track(fps, tuple(cameras), plan.demo, plan.pattern, plan.title, plan.events, plan.crosshair, tuple(shots))
    return track, numbers


def _hits_seen(clip: TimedAction, plan: CameraEvent) -> list[float]:
    """When the story's shots land, of those fired by the player through whose eyes the clip looks."""
    eyes = eyes_of(clip.action)
    return [event.hit_time for event in plan.events if eyes and shooter_of(event) == eyes and "hitTime" in event.fields]


def _frames(
    clip: TimedAction, following: TimedAction | None, fps: int, hits: Sequence[float], at_least: int
) -> _Frames:
    def fading_in(incoming: TimedAction) -> Floats:
        overlap = frame_at(incoming.start + incoming.dissolve, fps) - frame_at(incoming.start, fps)
        return np.round(np.minimum((numbers - frame_at(incoming.start, fps) + 1) / (overlap + 1), 1.0).clip(0.0), 6)

    numbers = np.arange(frame_at(clip.start, fps), max(frame_at(clip.end, fps), at_least))
    opacities = fading_in(clip) - (fading_in(following) if following else 0.0)
    screen_times = clip.clock.landing_on(hits, numbers / fps - clip.start)
    frozen = clip.clock.frozen(screen_times)
    times = np.round(clip.clock.demo_times(screen_times), TIME_DIGITS)
    return _Frames(frame_at(clip.start, fps), times, np.round(opacities, 6), frozen.tolist())


def _carries_on(clip: TimedAction, stage: Stage) -> bool:
    """Whether there is no cut into this clip: it glides in, or starts just where the camera already is."""
    action, before = clip.action, clip.before
    if before is None or before.viewport != action.viewport or eyes_of(before) != eyes_of(action):
        return False
    if any(_teleports(action, stage, [action.start - 2 * ROUNDED, action.start + ROUNDED])):
        return False
    if has_transition(action, before):
        return True
    old, new = (path_of(one, None, stage, np.array([action.start])) for one in (before, action))
    gaps = (old.positions - new.positions, turn(old.angles, new.angles), old.fovs - new.fovs)
    return all(np.abs(gap).max() < SAME_POSE for gap in gaps)


def _teleports(action: CameraAction, stage: Stage, times: Sequence[float]) -> list[bool]:
    """For each picture, whether the actor that carries the camera has jumped since the last one."""
    if not action.targets or any(isinstance(modifier, Keyframes) for modifier in action.modifiers):
        return [False] * len(times)
    jumps_so_far = np.searchsorted(stage.jumps(action.targets[0]), np.add(times, ROUNDED), side="right")
    return [False, *(np.diff(jumps_so_far) > 0).tolist()]


def _pictures(
    pane: CameraAction, clip: TimedAction, frames: _Frames, stage: Stage, composed_for: float, shown_at: float
) -> list[Camera]:
    main = pane is clip.action
    times = frames.times
    if not main:
        times = np.asarray(np.minimum(times - clip.action.start + pane.start, pane.end)).round(TIME_DIGITS)
    path = path_of(pane, clip.before if main else None, stage, times)
    fovs = uncropped(path.fovs, composed_for, shown_at)
    rows = np.round(np.column_stack([path.positions, turn(0.0, path.angles), fovs]), SPACE_DIGITS) + 0.0
    subjects = _pawns(stage, pane.subjects or (() if eyes_of(pane) else pane.targets))
    eyes, introduced = (next(iter(_pawns(stage, [name])), None) for name in (eyes_of(pane), pane.introduces))
    hidden = _hidden(pane, stage, times, path.positions)
    return [
        Camera(
            frame=frames.first + index,
            time=time,
            shot=0,
            position=(x, y, z),
            angles=(pitch, yaw, roll),
            fov=fov,
            aspect=shown_at * pane.viewport[2] / pane.viewport[3],
            subjects=tuple(dict.fromkeys(_slots(subjects, time))),
            first_person=eyes.slot if eyes else None,
            viewport=pane.viewport,
            opacity=float(frames.opacities[index]),
            hidden=hidden[index],
            introduces=introduced.slot if introduced and (frames.frozen[index] or not any(frames.frozen)) else None,
        )
        for index, (time, (x, y, z, pitch, yaw, roll, fov)) in enumerate(
            zip(times.tolist(), rows.tolist(), strict=True)
        )
    ]


def _pawns(stage: Stage, names: Sequence[str | None]) -> list[Actor]:
    return [actor for name in names if name and (actor := stage.actor(name)) and actor.slot is not None]


def _slots(pawns: Sequence[Actor], time: float) -> Iterator[int]:
    """The slots of those pawns that exist: before and after, a slot is somebody else's."""
    return (pawn.slot for pawn in pawns if pawn.slot is not None and pawn.spawn - ARRIVING < time <= pawn.end)


def _hidden(action: CameraAction, stage: Stage, times: Floats, positions: Floats) -> list[tuple[int, ...]]:
    """For each picture, the bystanders that the plan hides, and any that has walked into the camera."""
    asked = _pawns(stage, action.hidden)
    hidden = [set(_slots(asked, time)) for time in times.tolist()]
    if eyes_of(action) is None:
        for actor in stage.actors(float(times.min()), float(times.max())):
            if actor.slot is not None and actor.kind == "pawn" and actor.name not in action.subjects + action.targets:
                poses = stage.poses(actor.name, times)
                for index in np.flatnonzero(inside_body(positions, poses.positions) & standing(actor, poses, times)):
                    hidden[index].add(actor.slot)
    return [tuple(sorted(slots)) for slots in hidden]
