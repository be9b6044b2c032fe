"""When, between two frames, a shot landed; and the world until then. A demo itself tells only the frame."""

import math
from dataclasses import replace
from functools import partial

from fragreel.core.events import FLASH_LEAD
from fragreel.core.stage import BODY_LEVELS
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.missiles import Missile
from fragreel.quake2.replay.pawns import Condition, as_hit, condition_of, sight_of
from fragreel.quake2.replay.world import Placed, World, between, view_between, world_between
from fragreel.quake2.state.frames import TICK, Entity, Frame, Vec3

_LEAD = FLASH_LEAD / TICK
_SHARES = [_LEAD + (1 - _LEAD) / 8 * step for step in range(9)]  # of the way from one frame to the next
_EARLY = 2.0  # units of aim that the start of a frame is worth over its end, so that a steady aim hits at once
_BURST_REACH = 48.0  # units from a missile's last step to its burst
_FARTHEST_THROW = 160.0  # units that a gib or a dropped weapon flies in its first frame


def time_of_aim(before: Frame, frame: Frame, shooter: int, victim: int) -> float | None:
    """When one slot's line of sight passes nearest to another's body, if both frames hold both."""
    if not all(slot + 1 in one.entities for slot in (shooter, victim) for one in (before, frame)):
        return None
    was, now = before.entities[shooter + 1], frame.entities[shooter + 1]
    eye, pitch, yaw = new_eye, new_pitch, new_yaw = sight_of(before, shooter)
    if condition_of(frame, shooter) is Condition.DEAD:
        now = as_hit(was, now)
    else:
        new_eye, new_pitch, new_yaw = sight_of(frame, shooter)
    nod, turn = (new_pitch - pitch + 180) % 360 - 180, (new_yaw - yaw + 180) % 360 - 180
    target = before.entities[victim + 1]
    x, y, z = _difference(target.origin, was.origin)
    new_x, new_y, new_z = _difference(as_hit(target, frame.entities[victim + 1]).origin, now.origin)
    z, new_z = z - eye, new_z - new_eye

    def cost(share: float) -> float:
        down, left = math.radians(pitch + nod * share), math.radians(yaw + turn * share)
        ax, ay, az = math.cos(down) * math.cos(left), math.cos(down) * math.sin(left), -math.sin(down)
        dx, dy, dz, miss = x + (new_x - x) * share, y + (new_y - y) * share, z + (new_z - z) * share, math.inf
        for level in BODY_LEVELS:
            along = max(dx * ax + dy * ay + (dz + level) * az, 0.0)
            miss = min(miss, math.hypot(dx - ax * along, dy - ay * along, dz + level - az * along))
        return miss + _EARLY * share

    return _time(frame, min(_SHARES, key=cost))


def time_of_burst(before: Frame, frame: Frame, missile: Missile) -> float | None:
    """When a missile that vanished with this frame got to its burst, if it has one."""
    last, shares = missile.path[-1], []
    earlier = missile.path[-2] if len(missile.path) > 1 else before.entities[missile.entity].old_origin
    x, y, z = _difference(last, earlier)
    for effect in frame.happenings.temp_entities:
        dx, dy, dz = _difference(effect.position, last)
        share = min(max((dx * x + dy * y + dz * z) / max(x * x + y * y + z * z, 1.0), 0.0), 1.0)
        if math.hypot(x * share - dx, y * share - dy, z * share - dz) < _BURST_REACH:
            shares.append(share)
    return _time(frame, min(max(shares) + _LEAD, 1.0)) if shares else None


def _difference(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def _time(frame: Frame, share: float) -> float:
    return round(frame.time - TICK * (1 - share), 2)


def world_around_hit(earlier: Frame, before: Frame, after: Frame, hit: float, time: float) -> World:
    """Like `world_between`, but that those who die with `after` are whole until the `hit`, and missiles fly on to it.

    What they drop and what they burst into sets out from there. `earlier` is the frame ahead of `before`.
    """
    world, share = world_between(before, after, time), (time - before.time) / (after.time - before.time)
    entities, views, has_landed = dict(world.entities), dict(world.views), time > hit + 1e-6
    is_missile = partial(mod_of(after.level).is_missile, strings=after.strings)
    for number, entity in after.entities.items():
        if number > after.level.max_clients and number not in before.entities and not is_missile(entity):
            if not has_landed:
                del entities[number]
            elif math.dist(entity.old_origin, entity.origin) < _FARTHEST_THROW:
                flown = (time - hit) / (after.time - hit)
                entities[number] = entities[number]._replace(origin=between(entity.old_origin, entity.origin, flown))
    if has_landed:
        return falling(replace(world, entities=entities), before, after, hit)
    for number, old in before.entities.items():
        if number not in entities and time <= hit - FLASH_LEAD and is_missile(old):
            start = earlier.entities[number].origin if number in earlier.entities else old.old_origin
            entities[number] = _placed(old, between(start, old.origin, 1 + share))
        elif number in entities and number <= after.level.max_clients and _dies(number - 1, before, after):
            entities[number] = _placed(old, between(old.origin, as_hit(old, after.entities[number]).origin, share))
            if state := before.players.get(number - 1):
                view = view_between(state, state, 1.0, jumped=False)
                lag = _difference(old.origin, entities[number].origin)
                eye, gun = _difference(view.eye, lag), _difference(view.gun_origin, lag)
                views[number - 1] = view._replace(eye=eye, gun_origin=gun)
    return replace(world, entities=entities, views=views)


def falling(world: World, before: Frame, after: Frame, hit: float) -> World:
    """The same world, but that those who died with `after` ease into their fall, from the `hit` to the next frame."""
    entities, share = dict(world.entities), (world.time - hit) / (after.time + TICK - hit)
    for slot in range(after.level.max_clients):
        old, placed = before.entities.get(slot + 1), entities.get(slot + 1)
        if old and placed and old.models[0] == placed.entity.models[0] and _dies(slot, before, after):
            entities[slot + 1] = placed._replace(old_frame=old.frame, share=min(share, 1.0))
    return replace(world, entities=entities)


def _dies(slot: int, before: Frame, after: Frame) -> bool:
    return condition_of(before, slot) is Condition.ALIVE and condition_of(after, slot) is Condition.DEAD


def _placed(entity: Entity, origin: Vec3) -> Placed:
    return Placed(entity, origin, entity.angles, entity.frame, 1.0)
