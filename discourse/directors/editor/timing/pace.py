"""Slow motion, for what the story promises, and the instants at which a scene is then sampled."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fragreel.core.difficulty import difficulty_of
from fragreel.core.geometry import Floats
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.smoothing import key_times
from fragreel.discourse.camera.solver.proxies import STEP
from fragreel.discourse.directors.editor.timing.aims import hero_of
from fragreel.discourse.directors.editor.timing.beats import AT_ONCE, Beat
from fragreel.discourse.model.modifiers import SpeedCurve
from fragreel.discourse.model.plans import CameraAction
from fragreel.discourse.playback.clock import clock_of

Speeds = tuple[tuple[float, float], ...]

# Demo seconds from the event: full speed until the first, slow from the second to the third, full again at the fourth.
_RAMP = np.array([-0.5, -0.25, 0.15, 0.5])
_A_POINT_OF_RANGE = 300.0  # units
_STRAIGHT_AFTER = 2.5  # demo seconds within which another kill leaves no room for a replay


def best_kill(beats: Sequence[Beat], brief: Brief) -> Beat | None:
    """Of the hero's kills, the one most worth seeing again."""
    kills = _kills_of_the_hero(beats)
    return max(reversed(kills), key=lambda beat: _merit(beat, kills, brief), default=None)


def _kills_of_the_hero(beats: Sequence[Beat]) -> list[Beat]:
    hero = hero_of(beats)
    return [beat for beat in beats if beat.is_kill and beat.shooter == hero]


def _merit(beat: Beat, kills: Sequence[Beat], brief: Brief) -> float:
    shooter, victim = (brief.stage.poses(name or "", [beat.time]).positions for name in (beat.shooter, beat.victim))
    guess = min(float(np.linalg.norm(victim - shooter)) / _A_POINT_OF_RANGE, 4.0) + 2.0 * beat.airborne
    hard = difficulty_of(beat.event) if beat.event else None  # a kill from the socket has none
    reasons = [
        hard.value if hard else guess,
        1.2 * any(other is not beat and abs(other.time - beat.time) < AT_ONCE for other in kills),
        1.0 * (beat.aim is not None),
        -1.0 * any(AT_ONCE <= other.time - beat.time < _STRAIGHT_AFTER for other in kills),
        0.8 * (beat is kills[-1]),  # it is what the viewer came for
    ]
    return sum(map(float, reasons))


def slowed_beats(beats: Sequence[Beat], brief: Brief, replayed: Beat | None) -> list[Beat]:
    """The hero's best kill and last one, or else the death that ends the story. An aim is never slowed."""
    kills = _kills_of_the_hero(beats)
    deaths = [beat for beat in beats if beat.event and beat.event.type == "suicide"]
    wanted = [] if replayed else [*filter(None, [best_kill(beats, brief)]), *(kills or deaths)[-1:]]
    late_falls = [beat for beat in beats[-1:] if beat.event and beat.event.type == "kill" and not beat.victim]
    wanted += late_falls
    aims = [beat.aim for beat in beats if beat.aim]
    return [one for one in wanted if all(end < one.time + _RAMP[0] or one.time + _RAMP[3] < at for at, end in aims)]


def speeds_around(instants: Sequence[float], slow: float) -> Speeds:
    """A speed curve that eases down around each instant, and stays down between two that are close."""
    ramps: list[Floats] = []
    for instant in sorted(instants) if slow < 1 else ():
        if ramps and instant + _RAMP[0] <= ramps[-1][3]:
            ramps[-1][2:] = instant + _RAMP[2:]
        else:
            ramps.append(instant + _RAMP)
    return tuple(key for ramp in ramps for key in zip(ramp.tolist(), (1.0, slow, slow, 1.0), strict=True))


def sampled(start: float, end: float, speeds: Speeds, breaks: Sequence[float]) -> tuple[Floats, Floats]:
    """Demo times about `STEP` of video apart, with one at each break, and the seconds of video to each."""
    clock = clock_of(CameraAction(start, end, (SpeedCurve(start, end, speeds),) if speeds else ()))
    marks = np.interp([start, *sorted({time for time in breaks if start < time < end}), end], clock.demo, clock.screen)
    video = np.concatenate([marks[:1], *(key_times(low, high, STEP)[1:] for low, high in pairwise(marks))])
    return clock.demo_times(video), video
