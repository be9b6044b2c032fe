"""What entities leave behind them, and the light and haloes that go along with them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.world import World, between, world_between
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.constants import Effect, RenderFx
from fragreel.quake2.state.frames import TICK, Entity, Frame, Level
from fragreel.renderer.picture.effects import styles
from fragreel.renderer.picture.effects.particles import Emitter, ParticleStyle, along
from fragreel.renderer.picture.scenery.lighting import Light


class _Trail(NamedTuple):
    """A particle each `spacing` units, born within `room` of the path and drifting at up to `speed`."""

    style: ParticleStyle
    spacing: float
    room: float
    speed: float


class _Glow(NamedTuple):
    colour: Vec3
    strength: float
    radius: float
    halo: float


_TRAILS = {
    int(Effect.ROCKET): (
        _Trail(styles.SMOKE, 6, 1, 7),
        _Trail(styles.EXHAUST, 4, 0.6, 10),
        _Trail(styles.SPARK, 22, 1, 50),
    ),
    int(Effect.GRENADE): (_Trail(styles.THIN_SMOKE, 4.5, 0.6, 5),),
    int(Effect.BLASTER): (
        _Trail(styles.MOTE.tinted(styles.BLASTER_LIGHT)._replace(life=(0.15, 0.45), radii=(0.7, 0.3)), 3.5, 2, 22),
    ),
    int(Effect.GIB): (_Trail(styles.BLOOD._replace(gravity=90), 5, 2, 12),),
    int(Effect.BFG): (_Trail(styles.MOTE.tinted(styles.BFG_LIGHT), 2, 16, 50),),
    int(Effect.RED_FLAG): (_Trail(styles.MOTE.tinted(styles.RED_LIGHT)._replace(gravity=0), 4, 14, 6),),
    int(Effect.BLUE_FLAG): (_Trail(styles.MOTE.tinted(styles.BLUE_LIGHT)._replace(gravity=0), 4, 14, 6),),
}
_GLOWS = {
    int(Effect.ROCKET): _Glow(styles.FIRE_LIGHT, 1.5, 220, 15),
    int(Effect.BLASTER | Effect.HYPERBLASTER): _Glow(styles.BLASTER_LIGHT, 1.1, 180, 11),
    int(Effect.BFG): _Glow(styles.BFG_LIGHT, 1.6, 280, 42),
    int(Effect.RED_FLAG): _Glow(styles.RED_LIGHT, 0.9, 190, 0),
    int(Effect.BLUE_FLAG): _Glow(styles.BLUE_LIGHT, 1.1, 190, 0),
    int(Effect.QUAD): _Glow(styles.BLUE_LIGHT, 0.8, 160, 0),
    int(Effect.INVULNERABLE): _Glow(styles.RED_LIGHT, 0.7, 160, 0),
}
_SHEDDING = sum(_TRAILS) | int(Effect.TELEPORTER | Effect.FLIES)
_GLOWING = sum(_GLOWS)
_BEAM = int(RenderFx.BEAM)
_SHORTEST_MOVE, _FASTEST_BLADE = 1.5, 250.0  # units in a frame
_STREAK_STEP = 4.0  # units


def add_trails(out: Emitter, before: Frame, frame: Frame) -> None:
    """Particles along each entity's way from one frame to the next, each born as the entity passes."""
    looks, model = mod_of(frame.level).model_looks, frame.strings.model
    if shedding := {
        n: one for n, one in frame.entities.items() if one.effects & _SHEDDING and model(one.models[0]) not in looks
    }:
        starts = world_between(before, replace(frame, entities=shedding, players={}), before.time).entities
        for entity in shedding.values():
            if before.entities.get(entity.number, entity).models[0] == entity.models[0]:  # or it is not yet a gib
                _trail(out, entity, starts[entity.number].origin)
            if entity.effects & Effect.TELEPORTER:
                places = entity.origin + out.scatter(8) * (18, 18, 4)
                out.emit(
                    styles.RISING_MOTE.tinted(styles.BLASTER_LIGHT), 8, places, (0, 0, 60), np.arange(8) * TICK / 8
                )
            if entity.effects & Effect.FLIES:
                out.burst(styles.FLY, 6, entity.origin, 70, room=22)
    _add_streaks(out, before, frame)


def _add_streaks(out: Emitter, before: Frame, frame: Frame) -> None:
    """The game gives a thrown blade no trail, and at a few pixels long it could not be followed."""
    for number, blade in _blades(frame.entities.values(), frame.level, frame.strings).items():
        start = before.entities[number].origin if number in before.entities else blade.old_origin
        _streak(out, start, blade.origin, 1.0)
    for number, blade in _blades(before.entities.values(), frame.level, before.strings).items():
        if number not in frame.entities and frame.hit is not None:  # it flies on to its hit
            _streak(out, blade.origin, between(blade.old_origin, blade.origin, 2), (frame.onset - before.time) / TICK)


def _blades(entities: Iterable[Entity], level: Level, strings: ConfigStrings) -> dict[int, Entity]:
    mod = mod_of(level)
    if not (models := {weapon.missile for weapon in mod.weapons if weapon.thrown_as}):
        return {}
    return {one.number: one for one in entities if strings.model(one.models[0]) in models and mod.is_in_flight(one)}


def _streak(out: Emitter, start: Vec3, end: Vec3, share: float) -> None:
    """Along the first `share` of a frame's way."""
    if _SHORTEST_MOVE < math.dist(start, end) * share < _FASTEST_BLADE:
        points, step = along(start, between(start, end, share), _STREAK_STEP)
        delays = (np.arange(len(points)) + 1) / len(points) * share * TICK
        out.emit(styles.BLADE_STREAK, len(points), points, delay=delays, axis=step / 2)


def _trail(out: Emitter, entity: Entity, start: Vec3) -> None:
    if math.dist(start, entity.origin) < _SHORTEST_MOVE:
        return
    for style, spacing, room, speed in (
        trail for bit, trails in _TRAILS.items() if entity.effects & bit for trail in trails
    ):
        points, _ = along(start, entity.origin, spacing)
        count, scatter = len(points), out.scatter(len(points))
        out.emit(style, count, points + room * scatter, speed * scatter, (np.arange(count) + 0.5) / count * TICK)


def carried_lights(world: World) -> Iterator[Light]:
    for origin, glow in _glows(world):
        red, green, blue = (part * glow.strength for part in glow.colour)
        yield Light(origin, glow.radius, (red, green, blue))


def add_haloes(out: Emitter, world: World, palette: Pixels | None) -> None:
    """The glow around each missile, the map's lasers, and the dots of laser sights."""
    for origin, glow in _glows(world):
        if glow.halo:
            out.emit(styles.HALO.tinted(glow.colour)._replace(radii=(glow.halo, glow.halo)), 1, origin)
            out.emit(styles.HALO._replace(radii=(glow.halo / 2.5, glow.halo / 2.5)), 1, origin)
    for number in _blades((placed.entity for placed in world.entities.values()), world.level, world.strings):
        out.emit(styles.BLADE_GLINT, 1, world.entities[number].origin)
    looks = mod_of(world.level).model_looks
    for entity, origin, *_ in world.entities.values():
        if looks and looks.get(world.strings.model(entity.models[0])) == "laser dot":
            out.emit(styles.LASER_BLOOM, 1, origin)
            out.emit(styles.LASER_DOT, 1, origin)
        elif entity.renderfx & _BEAM:
            radius = min(max(entity.frame, 2), 64) * 0.7
            style = styles.LASER.tinted(styles.indexed_colour(entity.skin, palette))._replace(radii=(radius, radius))
            out.beam(style, origin, entity.old_origin)


def _glows(world: World) -> Iterator[tuple[Vec3, _Glow]]:
    for placed in world.entities.values():
        if placed.entity.effects & _GLOWING:
            yield from ((placed.origin, glow) for bits, glow in _GLOWS.items() if placed.entity.effects & bits)
