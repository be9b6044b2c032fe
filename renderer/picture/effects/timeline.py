"""The effects that are under way at an instant, found by looking back over the last few frames.

A frame's effects begin at its onset and are seeded by its place in the recording, so nothing depends on what was drawn
before: they run smoothly in slow motion, carry on across a cut, and come out the same each time.
"""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import Muzzle
from fragreel.quake2.replay.replay import INSTANT, Replay
from fragreel.quake2.replay.world import World
from fragreel.quake2.state.frames import TICK, Level, MuzzleFlash
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.effects import particles
from fragreel.renderer.picture.effects.bursts import Bursts, Flare
from fragreel.renderer.picture.effects.gunfire import SHOT_MEMORY, Gunshot, flash_lights
from fragreel.renderer.picture.effects.trails import add_haloes, add_trails, carried_lights
from fragreel.renderer.picture.scenery.lighting import Light


class Effects(NamedTuple):
    particles: Singles
    lights: list[Light]
    shots: list[Gunshot]


class _Begun(NamedTuple):
    """What one frame, or several, began. Each flash has its look, its onset and its seed."""

    particles: Singles
    flares: list[Flare]
    flashes: list[tuple[MuzzleFlash, Muzzle, float, int]]


class Timeline:
    def __init__(self, replay: Replay, level: Level, palette: Pixels | None) -> None:
        self._replay, self._level, self._palette = replay, level, palette
        self._in_frame, self._in_frames = lru_cache(96)(self._begun_in), lru_cache(4)(self._begun_between)

    def at(self, world: World, early: Iterable[Gunshot] = ()) -> Effects:
        """`early` shots take the place of those of the same entity and frame."""
        time, times = world.time, self._replay.times
        last = min(bisect_left(times, time - INSTANT), len(times) - 1)
        begun = self._in_frames(bisect_left(times, times[last] - particles.LONGEST_LIFE - TICK), last)
        sent = (Gunshot(one.entity, look, one.silenced, time - onset, seed) for one, look, onset, seed in begun.flashes)
        latest = {(shot.entity, shot.seed): shot for shot in (*sent, *early)}
        shots = [shot for shot in latest.values() if 0 < shot.age < SHOT_MEMORY]
        flares = (light for flare in begun.flares if (light := flare.at(time)))
        haloes = particles.Emitter(time, 0)
        add_haloes(haloes, world, self._palette)
        return Effects(
            particles.joined([particles.alive(begun.particles, time), haloes.particles]),
            [*flares, *flash_lights(shots, world), *carried_lights(world)],
            shots,
        )

    def _begun_between(self, first: int, last: int) -> _Begun:
        frames = [self._in_frame(index) for index in range(first, last + 1)]
        return _Begun(
            particles.joined(frame.particles for frame in frames),
            [flare for frame in frames for flare in frame.flares],
            [flash for frame in frames for flash in frame.flashes],
        )

    def _begun_in(self, index: int) -> _Begun:
        before, frame = (self._replay.frame_at(self._replay.times[at]) for at in (max(index - 1, 0), index))
        out, trails = Bursts(frame.onset, index, self._palette), particles.Emitter(frame.time - TICK, index)
        if frame.level is not self._level:
            return _Begun(out.particles, [], [])
        if before.level is frame.level:
            add_trails(trails, before, frame)
        out.add(before, frame)
        muzzles = ((flash, mod_of(frame.level).muzzle(frame, flash)) for flash in frame.happenings.flashes)
        flashes = [(flash, muzzle, frame.onset, index) for flash, muzzle in muzzles if muzzle]
        return _Begun(particles.joined([trails.particles, out.particles]), out.flares, flashes)
