"""Drops the wait behind a wall with which a player's own view may begin."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from fragreel.core.events import Event
from fragreel.core.geometry import Bools, basis
from fragreel.core.stage import Stage
from fragreel.core.tracks import Camera, Track

NEAR, FILLED = 130.0, 0.75
"""A picture is blind if this share of its middle is wall within so many units."""

KEPT = 0.9
"""Demo seconds before a hit that are shown, whatever they show."""

_GRID = np.array([*product(np.linspace(-0.5, 0.5, 5), (-0.4, 0.0, 0.4))])


def blind(cameras: Sequence[Camera], stage: Stage) -> Bools:
    forward, right, up = (axis[:, None] for axis in basis(np.array([one.angles for one in cameras])))
    half = np.array([(wide := np.tan(np.radians(one.fov) / 2), wide / one.aspect) for one in cameras])
    spots = half[:, None] * _GRID
    starts = np.array([one.position for one in cameras])[:, None]
    ends = starts + NEAR * (forward + spots[..., :1] * right + spots[..., 1:] * up)
    free = stage.trace(starts, ends, np.array([one.time for one in cameras])[:, None])
    return np.asarray((free < 1).mean(axis=-1) >= FILLED)


def without_blind_starts(film: Track, events: Sequence[Event], stage: Stage) -> Track:
    """Each first-person shot starts after the last blind picture that leads up to its first hit."""
    frames, dropped, trimmed = list(film.frames()), set[int](), set[int]()
    for shot, cameras in film.by_shot().items():
        hits = [one.hit_time for one in events if cameras[0].time <= one.timestamp and one.hit_time <= cameras[-1].time]
        wait = [one for one in cameras if hits and one.first_person is not None and one.time < min(hits) - KEPT]
        if wait and all(len(frames[one.frame]) == 1 for one in wait) and (walled := blind(wait, stage)).any():
            dropped |= {one.frame for one in wait[: np.flatnonzero(walled)[-1] + 1]}
            trimmed.add(shot)
    kept = (cameras for number, cameras in enumerate(frames) if number not in dropped)
    return replace(
        film,
        cameras=tuple(replace(one, frame=number) for number, cameras in enumerate(kept) for one in cameras),
        shots=tuple(replace(one, follows=None) if one.shot in trimmed else one for one in film.shots),
    )
