"""Moving pictures of the map, for cards to stand on."""

from collections.abc import Collection

import numpy as np

from fragreel.core.geometry import UP, Floats, Vec3, basis, project
from fragreel.core.stage import Stage
from fragreel.core.tracks import Camera

SAMPLES, MOST_SITES, WAYS, VIEWS = 60, 64, 12, 7
RISE, TRAVEL, CLEARANCE, APART, DEEP, IN_THE_LENS = 130.0, 150.0, 20.0, 450.0, 900.0, 70.0
"""Units."""

LENS, PITCH, PAN = 88.0, 6.0, 12.0
"""Degrees: across the frame's longer side, downwards, and in one shot."""


class Scenery:
    """Views from above where the players went, best first: those that see far, and see most of where they went."""

    def __init__(self, stage: Stage, start: float, end: float, aspect: float) -> None:
        self._stage, self._aspect = stage, aspect
        self._fov = float(np.degrees(2 * np.arctan(np.tan(np.radians(LENS) / 2) * min(1.15 * aspect, 1))))
        visited = _visited(stage, start, end)
        spots = visited[np.unique(np.linspace(0, len(visited) - 1, MOST_SITES).astype(int))]
        room = stage.trace(spots, spots + RISE * UP, start, CLEARANCE - 6)
        sites = np.repeat(spots + np.outer(0.6 * RISE * room, UP), WAYS, axis=0)
        angles = np.column_stack(
            [np.full(len(sites), PITCH), np.arange(len(sites)) % WAYS * 360 / WAYS, 0 * sites[:, 0]]
        )
        forward, right, _ = basis(angles * (0, 1, 0))
        moves = TRAVEL * (0.8 * forward + 0.6 * right)
        free = stage.trace(sites, sites + moves, start, CLEARANCE - 6)
        moves *= 0.85 * free[:, None]
        worth = self._worth(sites + moves / 2, angles, visited, start) * (0.3 + free)
        worth *= np.where(stage.submerged(sites) | stage.submerged(sites + moves), 0.1, 1.0)
        self._views: list[tuple[Floats, Floats, float]] = []
        while worth.max() >= 0 and len(self._views) < VIEWS:
            best = int(worth.argmax())
            self._views.append((sites[best], moves[best], float(angles[best, 1])))
            worth *= np.where(np.linalg.norm(sites - sites[best], axis=-1) < APART, 0.3, 1.0)
            worth[best] = -1

    def _worth(self, sites: Floats, angles: Floats, visited: Floats, time: float) -> Floats:
        fan = np.array([(pitch, yaw * self._fov, 0) for pitch in (-10, 4) for yaw in np.linspace(-0.5, 0.5, 5)])
        ends = sites[:, None] + DEEP * basis(angles[:, None] + fan)[0]
        depth = np.sqrt(self._stage.trace(sites[:, None], ends, time)).mean(axis=-1)
        screen = project(visited, sites[:, None], angles[:, None], self._fov, self._aspect)
        seen = (screen[..., 2] > RISE) & (np.abs(screen[..., :2]).max(axis=-1) < 1)
        rows, columns = np.nonzero(seen)
        seen[seen] = self._stage.trace(sites[rows], visited[columns], time) >= 1
        return np.asarray(depth**3 * np.sqrt(0.02 + seen.mean(axis=-1)))

    def shot(self, number: int, times: Floats, hidden: Collection[int] = ()) -> list[Camera]:
        """The view of that rank, with a frame for each of `times`."""
        site, move, yaw = self._views[number % len(self._views)]
        shares = np.linspace(0, 1, len(times))
        positions = site + np.outer(shares, move)
        left_out = _in_the_way(self._stage, positions, times, hidden)
        return [
            Camera(
                frame, round(time, 6), 0, _rounded(position), angles, round(self._fov, 3), self._aspect, hidden=left_out
            )
            for frame, (time, position, share) in enumerate(zip(times.tolist(), positions, shares, strict=True))
            for angles in [_rounded(np.array([PITCH, yaw + PAN * (share - 0.5), 0]))]
        ]


def _visited(stage: Stage, start: float, end: float) -> Floats:
    """Places where players were, in a fixed order; with none, the middle of the level."""
    times, places = np.linspace(start, end, SAMPLES), []
    for pawn in stage.actors(start, end):
        during = times[(times >= pawn.spawn) & (times <= (pawn.end if pawn.death is None else pawn.death))]
        if pawn.kind == "pawn" and len(during):
            poses = stage.poses(pawn.name, during)
            places += list(poses.positions[poses.present])
    found = np.array(places or [np.mean(stage.bounds, axis=0)])
    return found[:: len(found) // (4 * SAMPLES) + 1]


def _in_the_way(stage: Stage, positions: Floats, times: Floats, hidden: Collection[int]) -> tuple[int, ...]:
    """Besides `hidden`: those who come into the lens and, in a client's demo, where they would pop in and out, all."""
    slots, is_client = set(hidden), stage.recorder(float(times[0])) is not None
    for pawn in stage.actors(float(times[0]), float(times[-1])):
        if pawn.kind == "pawn" and pawn.slot is not None:
            distances = np.linalg.norm(stage.poses(pawn.name, times).eyes - positions, axis=-1)
            slots |= {pawn.slot} if is_client or distances.min() < IN_THE_LENS else set()
    return tuple(sorted(slots))


def _rounded(vector: Floats) -> Vec3:
    x, y, z = vector.round(3).tolist()
    return x, y, z
