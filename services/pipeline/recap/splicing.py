"""Joins, trims and holds tracks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fragreel.core.tracks import Camera, Card, ShotRecord, Track

PUSH_IN = 0.035
"""The share by which a held picture grows in a second."""


def joined(tracks: Sequence[Track], dissolve: float) -> Track:
    """One after another, overlapping by so many seconds. Cards stop at the middle of each dissolve."""
    fps, cameras, shots, cards, start = tracks[0].fps, list[Camera](), list[ShotRecord](), list[Card](), 0
    overlaps = [
        min(int(dissolve * fps), one.frame_count // 2, other.frame_count // 2) for one, other in pairwise(tracks)
    ]
    for track, coming, going in zip(tracks, [0, *overlaps], [*overlaps, 0], strict=True):
        numbers: dict[int | None, int] = {one.shot: len(shots) + index for index, one in enumerate(track.shots)}
        shots += [replace(one, shot=numbers[one.shot], follows=numbers.get(one.follows)) for one in track.shots]
        for one in track.cameras:
            weight = min((one.frame + 1) / (coming + 1), (track.frame_count - one.frame) / (going + 1), 1.0)
            opacity = round(one.opacity * weight, 6)
            cameras.append(replace(one, frame=start + one.frame, shot=numbers[one.shot], opacity=opacity))
        first, last = (coming + 1) // 2, track.frame_count - going // 2
        for card in track.cards:
            since, until = (min(max(round(time * fps), first), last) for time in (card.start, card.end))
            if since < until:
                cards.append(replace(card, start=round((start + since) / fps, 4), end=round((start + until) / fps, 4)))
        start += track.frame_count - going
    cameras.sort(key=lambda camera: camera.frame)
    crosshair = any(track.crosshair for track in tracks)
    return Track(fps, tuple(cameras), crosshair=crosshair, shots=tuple(shots), cards=tuple(cards))


def from_time(track: Track, time: float) -> Track:
    """Without the frames at its start that come before a demo time. If it loses any, it loses its cards too."""
    if not (first := next((one.frame for one in track.cameras if one.time >= time), 0)):
        return track
    cameras = tuple(replace(one, frame=one.frame - first) for one in track.cameras if one.frame >= first)
    left = {one.shot for one in cameras}
    shots = [one if one.follows in left else replace(one, follows=None) for one in track.shots if one.shot in left]
    return replace(track, cameras=cameras, shots=tuple(shots), cards=())


def held(track: Track, seconds: float) -> Track:
    """Its last picture stands for so much longer, and slowly grows."""
    last, more = [*track.frames()][-1], []
    for step in range(1, round(seconds * track.fps) + 1):
        for one in last:
            fov = np.degrees(2 * np.arctan(np.tan(np.radians(one.fov) / 2) / (1 + PUSH_IN * step / track.fps)))
            more.append(replace(one, frame=one.frame + step, fov=max(round(float(fov), 3), 1.0)))
    return replace(track, cameras=(*track.cameras, *more))
