"""Changes how fast a finished plan plays: slow motion on request, and edges and slow motion that meet a beat."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from fragreel.core.stage import Stage
from fragreel.discourse.model.modifiers import BulletTime, Freeze, SpeedCurve
from fragreel.discourse.model.plans import SAME_INSTANT, CameraAction, CameraEvent
from fragreel.discourse.playback.clock import clock_of
from fragreel.discourse.playback.timeline import frame_at, timeline
from fragreel.discourse.playback.trimming import replay_flags, spanning, with_actions, with_handle

EASING = 0.25  # demo seconds into and out of slow motion
HANDLE = 0.7  # demo seconds by which an edge may move out
_LEAD, _TAIL = 0.9, 0.45  # demo seconds before an event, and seconds of video after one, that no trim takes
_SHORTEST = 0.4  # demo seconds of a shot that are always left
_NUDGE = 0.36  # seconds of video: the most that is done for the sake of a lesser kill
_SLOWNESS = (0.65, 1.5)  # the least and the most by which slow motion is drawn out
_EARLY = 2e-3  # of a frame; a hit is this far ahead of its frame, so that rounding never puts it after

Actions = list[CameraAction]
Knob = tuple[Callable[[float], Actions], float, float]
"""Gives the actions for a setting from the least to the most. More is longer."""


def with_slow_motion(actions: Sequence[CameraAction], start: float, end: float, speed: float) -> Actions:
    """The only slow motion outside a replay is then from `start` to `end`. A speed of 1 leaves none."""
    keys = ((round(start - EASING, 4), 1.0), (start, speed), (end, speed), (round(end + EASING, 4), 1.0))

    def slowed(one: CameraAction) -> CameraAction:
        others = (modifier for modifier in one.modifiers if not isinstance(modifier, SpeedCurve | BulletTime))
        is_slow = speed < 1 and one.start < keys[-1][0] and keys[0][0] < one.end
        return replace(one, modifiers=(*[SpeedCurve(one.start, one.end, keys)] * is_slow, *others))

    return [one if again else slowed(one) for one, again in zip(actions, replay_flags(actions), strict=True)]


def held(action: CameraAction, time: float, seconds: float) -> CameraAction:
    """Standing still at `time`, for so much longer than it does."""
    frozen = [one for one in action.modifiers if isinstance(one, Freeze) and one.start_time == time]
    freeze = Freeze(time, time, round(seconds + sum(one.seconds for one in frozen), 6))
    return replace(action, modifiers=(freeze, *(one for one in action.modifiers if one not in frozen)))


def opening_hold(action: CameraAction) -> float:
    """The seconds of video before an action's time starts to run."""
    return sum(one.seconds for one in action.modifiers if isinstance(one, Freeze) and one.start_time <= action.start)


class Showing(NamedTuple):
    """A demo instant, in the camera action with this index."""

    action: int
    time: float


def showings(actions: Sequence[CameraAction], instants: Sequence[float]) -> list[Showing]:
    """Each time that one of the instants is on screen, in order."""
    inside = ((at, time) for at, one in enumerate(actions) for time in set(instants) if one.start <= time < one.end)
    return sorted(Showing(*one) for one in inside)


def screen_time(plan: CameraEvent, showing: Showing | None = None) -> float:
    """Seconds into the video; with no `showing`, its length."""
    timed = timeline(plan, None)
    if showing is None:
        return timed[-1].end
    one = next(one for one in timed if one.action is plan.camera_actions[showing.action])
    return one.start + float(np.interp(showing.time, one.clock.demo, one.clock.screen))


def frame_count(plan: CameraEvent, fps: int) -> int:
    return max(frame_at(screen_time(plan), fps), 1)


@dataclass(frozen=True)
class Elastic:
    """A plan that can be fitted to music with no stage. `payoff` is the demo instant that must land on a beat.

    `heads` has, for each action that opens a scene, the demo seconds by which it can start earlier. `tail` is the like
    for the end.
    """

    plan: CameraEvent
    payoff: float | None
    heads: Mapping[int, float]
    tail: float


class Fit(NamedTuple):
    """A plan of so many `frames`. `payoff` is the frame that first shows its pay-off."""

    plan: CameraEvent
    frames: int
    payoff: int | None


def elastic(plan: CameraEvent, payoff: float | None, stage: Stage) -> Elastic:
    actions, heads = list(plan.camera_actions), {}
    for at, again in enumerate(replay_flags(actions)):
        if at == 0 or (not again and actions[at].start > max(one.end for one in actions[:at]) + SAME_INSTANT):
            gap = actions[at].start - max((one.end for one in actions[:at]), default=-math.inf)
            actions[at], heads[at] = with_handle(actions[at], stage, -min(HANDLE, gap / 2))
    actions[-1], tail = with_handle(actions[-1], stage, HANDLE)
    return Elastic(with_actions(plan, actions), payoff, heads, tail)


def on_the_beat(loose: Elastic, beats: Sequence[float], ends: Sequence[float], fps: int) -> Fit:
    """The pay-off on one of `beats`, and the last frame at one of `ends`. Both are seconds into the video.

    Other kills, and replays, land on a beat too where a nudge will do it. Nothing at full speed is slowed or sped up.
    """
    fitter = _Fitter(loose)
    kills = [event.hit_time for event in loose.plan.events if event.type == "kill"]
    marks = showings(fitter.actions, kills if loose.payoff is None else [*kills, loose.payoff])
    main = next((mark for mark in marks if mark.time == loose.payoff), None)
    frames = [(round(beat * fps) - _EARLY) / fps for beat in beats]
    for mark in marks:
        # A kill before the pay-off may take only what the pay-off will not need.
        if main is None or mark >= main or any(mark.action < head <= main.action for head in loose.heads):
            fitter.land(mark, frames, must=mark == main)
    fitter.land(None, [(round(end * fps) - 0.25) / fps for end in ends], must=True)
    plan = with_actions(loose.plan, fitter.actions)
    return Fit(plan, frame_count(plan, fps), main and frame_at(screen_time(plan, main), fps))


class _Fitter:
    """Lands instants in order. Each is moved only by what lies after the last one landed."""

    def __init__(self, loose: Elastic) -> None:
        self._loose, self.actions = loose, list(loose.plan.camera_actions)
        self._events = showings(self.actions, [event.hit_time for event in loose.plan.events if event.type != "moment"])
        self._landed = Showing(-1, 0.0)

    def land(self, mark: Showing | None, targets: Sequence[float], must: bool) -> None:
        """Put a mark, or with None the end, on the nearest target that it can reach."""
        now = self._when(self.actions, mark)
        nearest = sorted(targets, key=lambda target: abs(target - now))[:2]
        knobs = [*self._slow_motion(mark), *self._head(mark)] if mark else [self._tail(), *self._slow_motion(None)]
        if mark and opening_hold(self.actions[0]) and self._landed.action < 0:
            knobs.insert(0, self._hold(mark, -_NUDGE))
        tries = [(target, knob) for target in nearest if must or abs(target - now) <= _NUDGE for knob in knobs]
        later = [target for target in targets if must and target >= now][:1]
        tries += product(later, [self._hold(mark, 0.0)] if mark else [self._wind_down(), self._hold(None, 0.0)])
        for target, (turned, low, high) in tries:
            if self._when(turned(low), mark) <= target <= self._when(turned(high), mark):
                for _ in range(20):
                    middle = (low + high) / 2
                    low, high = (middle, high) if self._when(turned(middle), mark) <= target else (low, middle)
                self.actions, self._landed = turned(low), mark or self._landed
                return

    def _when(self, actions: Actions, mark: Showing | None) -> float:
        return screen_time(with_actions(self._loose.plan, actions), mark)

    def _with(self, at: int, action: CameraAction) -> Actions:
        return [*self.actions[:at], action, *self.actions[at + 1 :]]

    def _head(self, mark: Showing) -> list[Knob]:
        """The start of the mark's scene."""
        at = max(head for head in self._loose.heads if head <= mark.action)
        one = self.actions[at]
        if at <= self._landed.action or opening_hold(one):
            return []
        first = min(event.time for event in (*self._events, mark) if event.action >= at)
        spare = max(min(one.end - _SHORTEST, first - _LEAD) - one.start, 0.0)
        return [
            (lambda by: self._with(at, spanning(one, round(one.start - by, 5), one.end)), -spare, self._loose.heads[at])
        ]

    def _tail(self) -> Knob:
        at, one = len(self.actions) - 1, self.actions[-1]
        last = max(self._events, default=None)
        after = self._when(self.actions, None) - self._when(self.actions, last) - _TAIL if last else math.inf
        timed = timeline(with_actions(self._loose.plan, self.actions), None)[-1].clock
        earliest = max(
            float(np.interp(timed.duration - max(after, 0.0), timed.screen, timed.demo)), one.start + _SHORTEST
        )
        least = min(earliest - one.end, 0.0)
        return lambda by: self._with(at, spanning(one, one.start, round(one.end + by, 5))), least, self._loose.tail

    def _wind_down(self) -> Knob:
        """Slow motion for what follows the last event, where the end cannot move."""
        one = self.actions[-1]
        start = max(
            one.start,
            one.end - 1.0,
            *(mark.time + 0.1 for mark in self._events if mark.action == len(self.actions) - 1),
        )
        clock = clock_of(spanning(one, min(start, one.end - 0.01), one.end))
        speed = float(np.ptp(clock.demo)) / clock.duration

        def slowed(by: float) -> Actions:
            curve = SpeedCurve(start, one.end, ((start, speed), (start + 0.1, round(speed / by, 7))))
            return self._with(len(self.actions) - 1, replace(one, modifiers=(*one.modifiers, curve)))

        return slowed, 1.0, 4.0 if start < one.end else 1.0

    def _slow_motion(self, mark: Showing | None) -> list[Knob]:
        """All that there is between the last mark landed and this one."""
        until = mark or Showing(len(self.actions), 0.0)

        def key_for(at: int, curve: SpeedCurve, index: int, slowness: float) -> tuple[float, ...]:
            # A key bears on the speed from the key before it on, so that one must be past the last mark.
            time, speed = curve.keys[index]
            is_free = self._landed <= (at, curve.keys[max(index - 1, 0)][0] if index else -math.inf)
            is_due = (at, time) <= until or (at == until.action and index and curve.keys[index - 1][0] < until.time)
            return (time, round(1 / (1 + (1 / speed - 1) * slowness), 7) if is_free and is_due and speed < 1 else speed)

        def drawn_out(at: int, one: CameraAction, slowness: float) -> CameraAction:
            modifiers = (
                replace(curve, keys=tuple(key_for(at, curve, index, slowness) for index in range(len(curve.keys))))
                if isinstance(curve, SpeedCurve)
                else curve
                for curve in one.modifiers
            )
            return replace(one, modifiers=tuple(modifiers))

        return [(lambda by: [drawn_out(at, one, by) for at, one in enumerate(self.actions)], *_SLOWNESS)]

    def _hold(self, mark: Showing | None, least: float) -> Knob:
        """A still picture where the mark's scene starts, or at the end: under a title card, or as a last resort."""
        at = max(head for head in self._loose.heads if head <= mark.action) if mark else len(self.actions) - 1
        at = 0 if least else at
        one = self.actions[at]
        return lambda seconds: self._with(at, held(one, one.start if mark else one.end, seconds)), least, -least or 4.0
