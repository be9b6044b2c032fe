"""What N trial camera positions have before them, whatever shot is asked for."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from fragreel.core.geometry import Bools, Floats
from fragreel.discourse.measures import BODY_POINTS
from fragreel.discourse.solver.proxies import Proxy, Setting, cover, intrusion, looming

Rows = NDArray[np.intp]

_HEEDED = 0.05  # the least attention for which rays are cast
_SHOULDER = 15.0
_PROP = 0.3  # the most of an actor that a prop in the foreground is taken to hide
_THROUGH_WATER = 0.3  # what is left of visibility across a liquid's surface
_SCAN_ACROSS = np.array([0.0, 0.0, 0.0, -_SHOULDER, _SHOULDER])
_SCAN_UP = np.concatenate([BODY_POINTS[:, 2], [10.0, 10.0]])


@dataclass(frozen=True, eq=False)
class Sightings:
    """Trial i stands at `positions[i]` at the setting's instant `rows[i]`. From `offsets` on, a row is for an actor.

    `across` and `above` are the radians from the main actor's centre to each actor's, right and up in the picture.
    `clear` is the share of an actor that no wall or body hides, and `opening` points to the side that shows most.
    """

    rows: Rows
    positions: Floats
    crowded: Bools
    offsets: Floats
    distances: Floats
    across: Floats
    above: Floats
    clear: Floats
    opening: Floats
    attention: Floats

    def of_first(self, actors: int) -> "Sightings":
        values = [getattr(self, field.name) for field in fields(self)]
        return Sightings(self.rows, self.positions, self.crowded, *(value[:actors] for value in values[3:]))


def sightings_from(setting: Setting, rows: Rows, positions: Floats) -> Sightings:
    offsets = np.stack([actor.centres[rows] for actor in setting.actors]) - positions
    across, above = bearings(offsets, offsets[0])
    scans = [_scan(setting, actor, rows, positions) for actor in setting.actors]
    bodies = (*setting.actors, *setting.others)
    return Sightings(
        rows,
        positions,
        np.any([intrusion(positions, body.origins[rows]) & body.present[rows] for body in bodies], axis=0),
        offsets,
        np.maximum(np.linalg.norm(offsets, axis=-1), 1.0),
        across,
        above,
        np.stack([clear for clear, _ in scans]),
        np.stack([opening for _, opening in scans]),
        np.stack([actor.attention[rows] for actor in setting.actors]),
    )


def bearings(directions: Floats, ahead: Floats) -> tuple[Floats, Floats]:
    """The radians to the right and upwards of each direction, for a level viewer who looks along `ahead`."""
    forward, right, up = (np.einsum("...k,...k", directions, axis) for axis in _level_axes(ahead))
    return np.arctan2(right, forward), np.arctan2(up, np.hypot(forward, right))


def direction_at(across: Floats, above: Floats, ahead: Floats) -> Floats:
    """The unit vectors that have these `bearings`."""
    forward, right, up = _level_axes(ahead)
    level = np.cos(across)[:, None] * forward + np.sin(across)[:, None] * right
    return np.asarray(np.cos(above)[:, None] * level + np.sin(above)[:, None] * up)


def _level_axes(ahead: Floats) -> tuple[Floats, Floats, Floats]:
    """As `geometry.basis` of these directions' angles, at a fifth of the cost."""
    x, y, z = ahead[:, 0] + 1e-9, ahead[:, 1], ahead[:, 2]
    level = np.hypot(x, y)
    length = np.hypot(level, z)
    cos_yaw, sin_yaw, flat, rise = x / level, y / level, level / length, z / length
    axes = np.array(
        [[flat * cos_yaw, flat * sin_yaw, rise], [sin_yaw, -cos_yaw, 0 * x], [-rise * cos_yaw, -rise * sin_yaw, flat]]
    )
    return axes[0].T, axes[1].T, axes[2].T


def _scan(setting: Setting, actor: Proxy, rows: Rows, positions: Floats) -> tuple[Floats, Floats]:
    """Casts rays at the head, chest, knees and shoulders. Where the chest is walled off, the rest counts as hidden."""
    stage, times, origins = setting.stage, setting.times[rows], actor.origins[rows]
    right = _level_axes(origins - positions)[1]
    spread = right[:, None] * _SCAN_ACROSS[:, None] + np.outer(_SCAN_UP, [0, 0, 1])
    reached = np.zeros((len(rows), len(_SCAN_UP)))
    live = np.flatnonzero(actor.attention[rows] > _HEEDED)
    live = live[stage.trace(positions[live], origins[live] + spread[live, 1], times[live]) >= 1]
    rest = [0, 2, 3, 4]
    reached[live, 1] = 1.0
    ends = origins[live, None] + spread[live][:, rest]
    reached[live[:, None], rest] = stage.trace(positions[live, None], ends, times[live, None]) >= 1
    clear = reached.mean(axis=-1)
    wet = stage.submerged(actor.origins + BODY_POINTS[0])[rows[live]]
    clear[live] *= np.where(stage.submerged(positions[live]) == wet, 1.0, _THROUGH_WATER)
    if bodies := [body for body in (*setting.actors, *setting.others) if body is not actor]:
        origins = np.array([body.origins for body in bodies])[:, rows[live]]
        present = np.array([body.present for body in bodies])[:, rows[live]]
        clear[live] *= np.prod(1 - cover(positions[live], actor.centres[rows[live]], origins) * present, axis=0)
    for prop in setting.props:
        crowding = looming(positions[live], actor.centres[rows[live]], prop.centres[rows[live]])
        clear[live] *= 1 - _PROP * crowding * prop.present[rows[live]]
    return clear, np.sum(spread * (reached - reached.mean(axis=-1, keepdims=True))[..., None], axis=1)
