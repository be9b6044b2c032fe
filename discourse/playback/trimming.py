"""Moves the edges of a finished plan, and keeps the rest of its direction."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fragreel.core.stage import Stage
from fragreel.core.tracks import is_replay
from fragreel.discourse.camera.smoothing import key_times
from fragreel.discourse.model.modifiers import Freeze, Keyframes, Modifier
from fragreel.discourse.model.plans import SAME_INSTANT, CameraAction, CameraEvent, with_recording_actions
from fragreel.discourse.playback.rig import eyes_of, path_of

SHOWN_AGAIN = (", replay", ", second look")  # how the editor ends the labels of such shots
SLIVER = 0.2  # demo seconds; less than this of a trimmed shot is only a flicker
LONGEST_COAST = 0.7  # demo seconds for which a solved camera may run on past its keys
_COASTING = 0.4  # demo seconds in which it loses two thirds of its speed
_CLEARANCE = 6.0  # units


def with_actions(plan: CameraEvent, actions: Iterable[CameraAction]) -> CameraEvent:
    return replace(plan, actions=with_recording_actions(actions))


def replay_flags(actions: Sequence[CameraAction]) -> list[bool]:
    """For each action, whether it shows again what the film has shown."""
    spans = [(one.start, one.end) for one in actions]
    return [one.label.endswith(SHOWN_AGAIN) or is_replay(spans[at], spans[:at]) for at, one in enumerate(actions)]


def live_actions(actions: Sequence[CameraAction]) -> list[CameraAction]:
    return [one for one, again in zip(actions, replay_flags(actions), strict=True) if not again]


def live_spans(actions: Sequence[CameraAction]) -> list[tuple[float, float]]:
    """The unbroken stretches of demo time that are shown, in order."""
    spans: list[tuple[float, float]] = []
    for one in sorted(live_actions(actions), key=lambda one: one.start):
        start, end = spans.pop() if spans and one.start <= spans[-1][1] + SAME_INSTANT else (one.start, one.end)
        spans.append((start, max(end, one.end)))
    return spans


def spanning(action: CameraAction, start: float, end: float) -> CameraAction:
    """The same camera and speeds over another stretch of demo time."""

    def moved(modifier: Modifier) -> Modifier:
        if isinstance(modifier, Freeze):
            return modifier
        first = start if modifier.start_time <= action.start else modifier.start_time
        return replace(
            modifier, start_time=first, end_time=end if modifier.end_time >= action.end else modifier.end_time
        )

    kept = (one for one in action.modifiers if not isinstance(one, Freeze) or start <= one.start_time <= end)
    panes = (spanning(one, one.start + start - action.start, one.end + end - action.end) for one in action.beside)
    return replace(action, start=start, end=end, modifiers=tuple(map(moved, kept)), beside=tuple(panes))


def trimmed(actions: Sequence[CameraAction], start: float, end: float, hits: Sequence[float]) -> list[CameraAction]:
    """Only what shows demo time from `start` to `end`. A replay goes with the last of the `hits` that it shows."""
    kept = []
    for one, again in zip(actions, replay_flags(actions), strict=True):
        first, last = max(one.start, start), min(one.end, end)
        shown = [hit for hit in hits if one.start - LONGEST_COAST <= hit <= one.end + LONGEST_COAST]
        if again and shown and not any(start <= hit <= end for hit in shown):
            continue
        if (first, last) == (one.start, one.end):
            kept.append(one)
        elif last - first >= SLIVER or (last > first and any(first <= hit <= last for hit in hits)):
            kept.append(spanning(one, first, last))
    return kept


def with_handle(action: CameraAction, stage: Stage, seconds: float) -> tuple[CameraAction, float]:
    """An action that can be played past its end or, for negative `seconds`, before its start; and for how long.

    That stops where its player is not there or teleports, and where a solved camera that coasts on would meet a wall.
    """
    sign, edge = (1, action.end) if seconds > 0 else (-1, action.start)
    keyed = next((one for one in action.modifiers if isinstance(one, Keyframes)), None)
    lead = stage.actor(eyes_of(action) or next(iter(action.subjects or action.targets), ""))
    jumps = stage.jumps(lead.name) if lead else ()
    limits = [abs(seconds), *(sign * (time - edge) - 1e-3 for time in jumps if sign * (time - edge) >= -1e-3)]
    limits += [sign * (stage.span[seconds > 0] - edge), *[LONGEST_COAST] * bool(keyed)]
    if action.beside or min(limits) < 1e-3:
        return action, 0.0
    beyond = key_times(0.0, min(limits))[1:]
    times = edge + sign * beyond
    free = stage.poses(lead.name, times).present if lead and (not keyed or sign < 0) else np.ones(len(times), bool)
    if keyed:
        near = path_of(action, None, stage, np.array([edge - sign * min(0.1, action.end - action.start), edge]))
        poses = np.column_stack([near.positions, np.unwrap(near.angles, period=360.0, axis=0), near.fovs])
        drift = (poses[1] - poses[0]) * [1, 1, 1, 1, 1, 0, 0] / abs(np.diff(near.times)[0])
        poses = poses[1] + np.outer(_COASTING * -np.expm1(-beyond / _COASTING), drift)
        free &= stage.trace(near.positions[1], poses[:, :3], times, _CLEARANCE) >= 1
        inside = [key for key in keyed.keys if sign * (key[0] - edge) <= 0]
        added = np.column_stack([times.round(4), poses.round(2)])[np.logical_and.accumulate(free)].tolist()
        keys = replace(keyed, keys=tuple(sorted([*inside, *map(tuple, added)])))
        action = replace(action, modifiers=tuple(keys if one is keyed else one for one in action.modifiers))
    return action, float(beyond[np.logical_and.accumulate(free)].max(initial=0.0))
