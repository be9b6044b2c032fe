"""Tracers: the game's bullets leave no trail, so a film draws one from the muzzle to whoever was hit."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fragreel.core.events import FLASH_LEAD, Event, shooter_of
from fragreel.core.geometry import Floats
from fragreel.core.stage import BODY_BELOW
from fragreel.quake2.mods.registry import MODS, mod_of
from fragreel.quake2.mods.rows import Weapon
from fragreel.quake2.replay.replay import INSTANT, Replay
from fragreel.quake2.replay.world import World
from fragreel.quake2.state.frames import TICK
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.effects import styles
from fragreel.renderer.picture.effects.gunfire import SHOT_MEMORY, Gunshot
from fragreel.renderer.picture.effects.particles import Emitter

LINGER = 0.22
"""Seconds after the hit in which the line fades. The bullet itself flies for `FLASH_LEAD`."""

_HEIGHTS = {"head": 1.05, "stomach": 0.6, "legs": 0.28}
_CHEST = 0.8
"""Heights are shares of the eyes' above the feet."""
_STREAK, _SCATTER, _BODY = 70.0, 11.0, 32.0  # units


class _Hit(NamedTuple):
    time: float
    shooter: int
    victim: int


class _Fired(NamedTuple):
    """`frame` is the index of the one that tells of the shot."""

    weapon: Weapon
    frame: int
    is_late: bool


class Tracers:
    """`muzzle_of` finds the end of a slot's barrel."""

    def __init__(
        self, replay: Replay, events: Iterable[Event], muzzle_of: Callable[[World, int], Singles | None]
    ) -> None:
        self._replay, self._muzzle_of = replay, muzzle_of
        self._heights: dict[_Hit, float] = {}
        pawns = replay.roster.pawns
        others = {weapon.name for mod in MODS for weapon in mod.weapons if weapon.hits != "bullet"}
        for event in (one for one in events if one.type in ("damage", "kill")):
            shooter, victim = (pawns.get(str(one)) for one in (shooter_of(event), event.get("victimPawn")))
            if shooter and victim and shooter is not victim and event.get("weapon") not in others:
                hit = _Hit(event.hit_time, shooter.slot, victim.slot)
                self._heights[hit] = _HEIGHTS.get(str(event.get("location")), _CHEST)
        self._hits = sorted(self._heights)
        self._fired, self._line = lru_cache(256)(self._fired_for), lru_cache(64)(self._line_of)

    def at(self, time: float, cast: Collection[int], eyes: int | None, held: Singles | None) -> Iterator[Singles]:
        """The particles of the hits among the slots in `cast`. Those of `eyes` leave the `held` muzzle, if it shows."""
        hits = (hit for hit in self._since(time, LINGER) if hit.shooter in cast and hit.victim in cast)
        lines = {hit: line for hit in hits if (line := self._line(hit))}
        for hit, (muzzle, ends) in lines.items():
            together = (line[1] for other, line in lines.items() if other[:2] == hit[:2])
            if not any(_is_on_the_way(ends, muzzle, others) for others in together):
                start = held if hit.shooter == eyes and held is not None else muzzle
                yield _drawn(np.asarray(start, np.float64), ends, time, time - hit.time)

    def early_shots(self, time: float) -> Iterator[Gunshot]:
        """A server can send a flash a frame after its hit. These are such flashes, brought forward to their bullets."""
        for hit in self._since(time, SHOT_MEMORY + 2 * TICK):
            if (fired := self._fired(hit)) and fired.is_late:
                frame, age = self._replay.frame_at(self._replay.times[fired.frame]), time - hit.time + FLASH_LEAD
                for flash in frame.happenings.flashes:
                    if flash.entity == hit.shooter + 1 and (muzzle := mod_of(frame.level).muzzle(frame, flash)):
                        yield Gunshot(flash.entity, muzzle, flash.silenced, age, fired.frame)

    def _since(self, time: float, seconds: float) -> list[_Hit]:
        return self._hits[bisect_right(self._hits, (time - seconds,)) : bisect_left(self._hits, (time + FLASH_LEAD,))]

    def _fired_for(self, hit: _Hit) -> _Fired | None:
        """None unless a bullet was fired just then."""
        first = bisect_left(self._replay.times, hit.time - INSTANT)
        for index, time in enumerate(self._replay.times[first : first + 2], first):
            frame = self._replay.frame_at(time)
            if weapon := mod_of(frame.level).weapons_fired(frame).get(hit.shooter):
                return _Fired(weapon, index, index > first) if weapon.hits == "bullet" else None
        return None

    def _line_of(self, hit: _Hit) -> tuple[Singles, Floats] | None:
        """The muzzle, and where each pellet ends."""
        fired, world = self._fired(hit), self._replay.world_at(hit.time - 0.001)
        victim, muzzle = world.entities.get(hit.victim + 1), self._muzzle_of(world, hit.shooter)
        if fired is None or victim is None or muzzle is None:
            return None
        eye = victim.entity.eye_height(mod_of(world.level).crouching_eye)
        height = self._heights[hit] * (eye + BODY_BELOW) - BODY_BELOW
        scatter = _SCATTER * Emitter(0, fired.frame).scatter(fired.weapon.tracers) * (fired.weapon.tracers > 1)
        return muzzle, np.add(victim.origin, (0, 0, height)) + scatter


def _is_on_the_way(near: Floats, muzzle: Singles, far: Floats) -> bool:
    """Whether one bullet goes through a body at `near` to end at `far`. Pellets have several ends, and stop."""
    if len(near) > 1 or len(far) > 1:
        return False
    short, long = near[0] - muzzle, far[0] - muzzle
    is_in_line = np.linalg.norm(np.cross(short, long)) < _BODY * np.linalg.norm(long)
    return bool(is_in_line and short @ short < long @ long)


def _drawn(start: Floats, ends: Floats, time: float, age: float) -> Singles:
    out = Emitter(time, 0)
    flown, strength = min(1 + age / FLASH_LEAD, 1), (1 - max(age, 0) / LINGER) ** 2 / len(ends) ** 0.5
    for end in ends:
        head = start + (end - start) * flown
        out.beam(styles.TRACER.dimmed(strength), start, head)
        if age <= 0:
            tail = head + (start - head) * min(_STREAK / max(float(np.linalg.norm(head - start)), 1.0), 1.0)
            out.beam(styles.BULLET_STREAK.dimmed(strength), tail, head)
            out.emit(styles.BULLET.dimmed(strength), 1, head)
    return out.particles
