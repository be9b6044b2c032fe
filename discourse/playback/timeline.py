"""Lays a plan's camera actions end to end in screen time, overlapping where one dissolves into the next."""

import math
from dataclasses import dataclass

from fragreel.core.errors import InputError, LimitError, did_you_mean
from fragreel.core.stage import Stage
from fragreel.discourse.model.plans import SAME_INSTANT, CameraAction, CameraEvent, RecordingState
from fragreel.discourse.playback.clock import Clock, clock_of

CAPTURE_DISSOLVE = 1.0  # seconds: the 30 frames of the thesis's Figure 3.19
MAX_FILM_SECONDS = 2 * 3600.0
ROUNDING = 1e-3  # seconds by which a time in a file may miss the recording's ends


@dataclass(frozen=True)
class TimedAction:
    """An action on screen from `start`. `before` is the action that runs straight into it, if there is one."""

    action: CameraAction
    before: CameraAction | None
    clock: Clock
    start: float
    dissolve: float

    @property
    def end(self) -> float:
        return self.start + self.clock.duration


def frame_at(seconds: float, fps: int) -> int:
    """The first frame at or after a screen time."""
    return math.ceil(seconds * fps - 1e-6)


def timeline(plan: CameraEvent, stage: Stage | None) -> list[TimedAction]:
    """With a `stage`, each action is checked against the recording."""
    clips: list[TimedAction] = []
    new_capture = False
    for action in plan.actions:
        if not isinstance(action, CameraAction):
            new_capture = new_capture or action.type is RecordingState.START_CAPTURE
            continue
        if stage:
            for pane in (action, *action.beside):
                _check_against(stage, pane)
        clock = clock_of(action)
        if clock.duration <= 0:
            continue
        clips.append(
            _following(clips[-1], action, clock, new_capture) if clips else TimedAction(action, None, clock, 0, 0)
        )
        if clips[-1].end > MAX_FILM_SECONDS:
            raise LimitError(f"by here the film is past the limit of {MAX_FILM_SECONDS / 3600:g} hours.", action.place)
        new_capture = False
    if not clips:
        place = next((action.place for action in plan.camera_actions), None)
        raise InputError("this film has no length. Give a camera action an end-time after its start-time.", place)
    return clips


def _following(last: TimedAction, action: CameraAction, clock: Clock, new_capture: bool) -> TimedAction:
    asked = CAPTURE_DISSOLVE * new_capture if action.dissolve is None else action.dissolve
    # With at most half of each, no more than two clips are ever on screen.
    dissolve = min(asked, last.clock.duration / 2, clock.duration / 2)
    runs_on = not dissolve and abs(action.start - last.action.end) <= SAME_INSTANT
    return TimedAction(action, last.action if runs_on else None, clock, last.end - dissolve, dissolve)


def _check_against(stage: Stage, action: CameraAction) -> None:
    first, last = stage.span
    if action.start < first - ROUNDING or action.end > last + ROUNDING:
        raise InputError(
            f"this runs from {action.start:g} to {action.end:g}, but the level was recorded from {first:g} to "
            f"{last:g}. Keep its times within those.",
            action.place,
        )
    for name in (*action.targets, *action.subjects, *action.hidden, *filter(None, [action.introduces])):
        if stage.actor(name) is None:
            there = [actor.name for actor in stage.actors(action.start, action.end) if actor.kind != "missile"]
            hint = f"{did_you_mean(name, there)} At that time there are: {', '.join(there[:20])}."
            raise InputError(f'the demo has no actor called "{name}".{hint}', action.place)
