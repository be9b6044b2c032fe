"""`ReplayStage`: one level of a replay as the director sees it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fragreel.core.geometry import Bools, Floats, Vec3, angles_of, turn
from fragreel.core.stage import Actor, Poses
from fragreel.quake2.assets.bsp import Bsp, Contents
from fragreel.quake2.assets.tracing import Collision, Movers
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import flag_name
from fragreel.quake2.replay.missiles import Missile
from fragreel.quake2.replay.pawns import Pawn, as_hit, body_of, sight_of
from fragreel.quake2.replay.replay import INSTANT, Replay
from fragreel.quake2.replay.world import has_jumped, teleported
from fragreel.quake2.replay.zoom import zooms
from fragreel.quake2.state.frames import Entity, Frame, Level
from fragreel.quake2.state.limits import naming

_ORIGIN, _PITCH_YAW, _EYE_HEIGHT, _PRESENT, _JUMPED, _COLUMNS = slice(0, 3), slice(3, 5), 5, 6, 7, 8
_MOVERS_MARGIN, _STRETCHES_KEPT = 150, 4  # ticks; one story is planned while another is filmed
_FLAG_JUMP = 128  # units; a flag that moves further in a frame has gone home


class _Trajectory(NamedTuple):
    """An actor at each frame from the level's frame `first` on: a row of the columns above."""

    first: int
    rows: Floats


class ReplayStage:
    """Implements `core.stage.Stage`. As in `Replay.world_at`, a frame holds from the first instant past the last."""

    def __init__(self, replay: Replay, level: Level, bsp: Bsp) -> None:
        self._replay, self._level, self._collision = replay, level, Collision(bsp)
        first, stop = bisect_left(replay.times, level.start), bisect_right(replay.times, level.end)
        self._times = np.array(replay.times[first:stop])
        self._trajectories: dict[str, _Trajectory] = {}
        self._stretches: list[tuple[int, int, Movers]] = []

    @property
    def span(self) -> tuple[float, float]:
        return self._level.start, self._level.end

    @property
    def bounds(self) -> tuple[Vec3, Vec3]:
        world = self._collision.bsp.models[0]
        return tuple(world["mins"].tolist()), tuple(world["maxs"].tolist())

    def actor(self, name: str) -> Actor | None:
        return self._actors.get(name)

    def actors(self, start: float, end: float) -> Sequence[Actor]:
        return [actor for actor in self._actors.values() if actor.spawn <= end and actor.end >= start]

    def poses(self, name: str, times: ArrayLike) -> Poses:
        first, rows = self._trajectory(name)
        ticks = self._ticks(np.atleast_1d(times)) - first
        wanted = np.ceil(ticks - 10 * INSTANT).astype(np.intp)
        index = np.clip(wanted, 0, len(rows) - 1)
        after, before = rows[index], rows[np.maximum(index - 1, 0)]
        back = (np.clip(index - ticks, 0, 1) * (1 - after[..., _JUMPED]))[..., None]
        positions = after[..., _ORIGIN] + (before[..., _ORIGIN] - after[..., _ORIGIN]) * back
        angles = np.zeros_like(positions)
        angles[..., :2] = after[..., _PITCH_YAW] + turn(after[..., _PITCH_YAW], before[..., _PITCH_YAW]) * back
        eyes = positions.copy()
        eyes[..., 2] += after[..., _EYE_HEIGHT] + (before[..., _EYE_HEIGHT] - after[..., _EYE_HEIGHT]) * back[..., 0]
        return Poses(positions, angles, eyes, (after[..., _PRESENT] > 0) & (wanted == index))

    def zooms(self, name: str, times: ArrayLike) -> Floats:
        slot = self._actors[name].slot
        return np.ones(np.size(times)) if slot is None else zooms(self._replay, self._level, slot, times)

    def jumps(self, name: str) -> Sequence[float]:
        first, rows = self._trajectory(name)
        moved = np.any(rows[1:, _ORIGIN] != rows[:-1, _ORIGIN], axis=1)
        return [float(self._times[first + i]) + 100 * INSTANT for i in np.flatnonzero((rows[1:, _JUMPED] > 0) & moved)]

    def recorder(self, time: float) -> str | None:
        if self._level.viewpoint is None:
            return None
        tick = min(int(np.searchsorted(self._times, time - INSTANT)), len(self._times) - 1)
        frame = self._replay.frame_at(self._times[tick])
        slot = next(iter(frame.players), self._level.viewpoint)
        pawns = self._pawns_by_slot.get(slot) or [pawn for pawns in self._pawns_by_slot.values() for pawn in pawns]
        return min(pawns, key=lambda pawn: max(pawn.spawn - frame.time, frame.time - pawn.end)).name if pawns else None

    def trace(self, starts: ArrayLike, ends: ArrayLike, times: ArrayLike, radius: float = 0.0) -> Floats:
        ticks = self._ticks(times)
        first, movers = self._movers(ticks)
        return self._collision.trace(starts, ends, radius, movers=movers, ticks=ticks - first)

    def solid(self, points: ArrayLike, times: ArrayLike, radius: float = 0.0) -> Bools:
        low, high = self.bounds
        outside = np.any((np.asarray(points) < low) | (np.asarray(points) > high), axis=-1)
        return np.asarray((self.trace(points, points, times, radius) == 0) | outside)

    def submerged(self, points: ArrayLike) -> Bools:
        return np.asarray(self._collision.contents(points) & int(Contents.LIQUID) != 0)

    def _ticks(self, times: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(times, dtype=np.float64), self._times, self._indexes))

    @cached_property
    def _indexes(self) -> Floats:
        return np.arange(len(self._times), dtype=np.float64)

    def _movers(self, ticks: Floats) -> tuple[int, Movers]:
        """Those of a stretch that holds these ticks, and its first. A long level's would not fit in memory."""
        known = ticks[ticks >= 0]  # not NaN
        low, high = (int(known.min()) - 1, int(known.max()) + 1) if known.size else (0, 0)
        for first, last, movers in self._stretches:
            if first <= max(low, 0) and min(high, len(self._times) - 1) <= last:
                return first, movers
        first, last = max(low - _MOVERS_MARGIN, 0), min(high + _MOVERS_MARGIN, len(self._times) - 1)
        with naming(self._replay.name):
            movers = self._collision.movers(self._replay.frames(self._times[first], self._times[last]))
        self._stretches = [(first, last, movers), *self._stretches[: _STRETCHES_KEPT - 1]]
        return first, movers

    @cached_property
    def _pawns_by_slot(self) -> dict[int, list[Pawn]]:
        by_slot: dict[int, list[Pawn]] = {}
        for pawn in self._replay.roster.pawns.values():
            if self._level.start <= pawn.spawn <= self._level.end:
                by_slot.setdefault(pawn.slot, []).append(pawn)
        return by_slot

    @cached_property
    def _actors(self) -> dict[str, Actor]:
        start, end = self.span
        pawns = (pawn for pawns in self._pawns_by_slot.values() for pawn in pawns)
        actors = [Actor(p.name, "pawn", p.spawn, p.end, p.death, p.slot, p.team) for p in pawns]
        missiles = (missile for missile in self._replay.roster.missiles.values() if start <= missile.spawn <= end)
        actors += [Actor(m.name, "missile", m.spawn, m.end, owner=m.owner.name if m.owner else None) for m in missiles]
        teams = (team.name for team in mod_of(self._level).teams if team.flag)
        actors += [Actor(flag_name(team), "flag", start, end, team=team) for team in teams]
        return {actor.name: actor for actor in sorted(actors, key=lambda actor: actor.spawn)}

    def _trajectory(self, name: str) -> _Trajectory:
        if name not in self._trajectories:
            actor = self._actors[name]
            if actor.kind == "missile":
                rows = _missile_rows(self._replay.roster.missiles[name])
            else:
                rows = self._entity_rows(actor)
            self._trajectories[name] = _Trajectory(int(np.searchsorted(self._times, actor.spawn - INSTANT)), rows)
        return self._trajectories[name]

    def _entity_rows(self, actor: Actor) -> Floats:
        rows: list[tuple[float, ...]] = []
        old: Entity | None = None
        for frame in self._replay.frames(actor.spawn, actor.end):
            body = _body(actor, frame)
            if body is None:
                rows.append((0.0,) * _COLUMNS)
            elif actor.slot is None:
                jumped = (
                    old is None or max(abs(a - b) for a, b in zip(old.origin, body.origin, strict=True)) > _FLAG_JUMP
                )
                rows.append((*body.origin, 0.0, body.angles[1], 0.0, 1.0, jumped))
            else:
                eye, pitch, yaw = sight_of(frame, actor.slot)
                jumped = old is None or has_jumped(old, body, frame, teleported(frame))
                if old and frame.time == actor.death:  # the game turns and drops a view at death, which is no aim
                    body, (pitch, yaw, eye) = as_hit(old, body), rows[-1][3:6]
                rows.append((*body.origin, pitch, yaw, eye, 1.0, jumped))
            old = body
        return _gaps_filled(np.array(rows, dtype=np.float64))


def _body(actor: Actor, frame: Frame) -> Entity | None:
    return mod_of(frame.level).flags(frame).get(actor.team or "") if actor.slot is None else body_of(frame, actor.slot)


def _gaps_filled(rows: Floats) -> Floats:
    """Each absent row takes the pose of the last present one, or of the first where none came before."""
    present = rows[:, _PRESENT] > 0
    source = np.maximum.accumulate(np.where(present, np.arange(len(rows)), np.argmax(present)))
    rows[:, :_PRESENT] = rows[source, :_PRESENT]
    return rows


def _missile_rows(missile: Missile) -> Floats:
    rows = np.zeros((len(missile.path), _COLUMNS))
    rows[:, _ORIGIN], rows[:, _PRESENT] = missile.path, 1.0
    if len(rows) > 1:
        rows[:, _PITCH_YAW] = angles_of(np.gradient(rows[:, _ORIGIN], axis=0))[:, :2]
    return rows
