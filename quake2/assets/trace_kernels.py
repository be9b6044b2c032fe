"""The inner loops of tracing. Only `machine_code` imports this, to compile the public functions for `tracing`.

Their arrays come as addresses. `scene` is that of a `_Scene`'s own, which are followed by its counts of movers and of
ticks; `room` is that of `tracing.ROOM` numbers to work in.
"""

import math
from collections.abc import Callable
from ctypes import c_void_p as Address  # noqa: N812
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from numba import carray  # type: ignore[attr-defined, unused-ignore]
from numba.extending import intrinsic
from numpy.typing import NDArray

from fragreel.quake2.machine_code import inlined

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]

_SKIN = 1 / 32  # units by which a trace stops short of a surface
_DEEPEST_TREE = 1024
_ROOM_ROWS = 4 + _DEEPEST_TREE + 1  # two lines, the stack, and the brush last met
_WALLS = 64  # `sightings` remembers a wall for each pair among so many bodies
_ANY = 1 << 30  # rows; `parse_bsp` has checked every index


def _pointer_from(_context: Any, _address: Any) -> Any:
    pointer = numba.types.voidptr
    return pointer(numba.int64), lambda context, builder, _, given: builder.inttoptr(
        given[0], context.get_value_type(pointer)
    )


_pointer = cast(Callable[[int], Address], intrinsic(_pointer_from))


class _Scene(NamedTuple):
    """A map's collision data, a row for each record; and its doors and lifts, as in `tracing.Movers`."""

    planes: Floats  # normal, distance
    nodes: Ints  # front, back
    splits: Floats  # each node's plane, so that it is fetched along with the node
    leafs: Ints  # contents, first brush, brush count
    leaf_brushes: Ints
    brushes: Ints  # contents, first side, side count
    side_planes: Ints
    heads: Ints  # each model's head node
    boxes: Floats  # each model's low and high corners, and how far it reaches from its origin
    models: Ints
    poses: Floats


@inlined
def _scene_at(address: Address) -> _Scene:
    at = carray(address, 13, np.int64)
    return _Scene(
        carray(_pointer(at[0]), (_ANY, 4), np.float64),
        carray(_pointer(at[1]), (_ANY, 2), np.int32),
        carray(_pointer(at[2]), (_ANY, 4), np.float64),
        carray(_pointer(at[3]), (_ANY, 3), np.int32),
        carray(_pointer(at[4]), _ANY, np.int32),
        carray(_pointer(at[5]), (_ANY, 3), np.int32),
        carray(_pointer(at[6]), _ANY, np.int32),
        carray(_pointer(at[7]), _ANY, np.int32),
        carray(_pointer(at[8]), (_ANY, 7), np.float64),
        carray(_pointer(at[9]), at[11], np.int32),
        carray(_pointer(at[10]), (at[12], at[11], 7), np.float64),
    )


@inlined
def _contents_at(hull: _Scene, node: int, x: float, y: float, z: float) -> int:
    splits, nodes = hull.splits, hull.nodes
    while node >= 0:
        n = np.uint32(node)  # which numba need not check for counting from the end
        node = nodes[n, 0 if splits[n, 0] * x + splits[n, 1] * y + splits[n, 2] * z >= splits[n, 3] else 1]
    return int(hull.leafs[-1 - node, 0])


@inlined
def _clipped(hull: _Scene, brush: int, line: Floats, radius: float) -> float:
    """The share of `line` that a cube travels before it meets one brush."""
    planes, brushes = hull.planes, hull.brushes
    ax, ay, az, bx, by, bz = line[0], line[1], line[2], line[3], line[4], line[5]
    enter, leave, outside = -1.0, 1.0, False
    for side in range(brushes[brush, 1], brushes[brush, 1] + brushes[brush, 2]):
        p = hull.side_planes[side]
        nx, ny, nz = planes[p, 0], planes[p, 1], planes[p, 2]
        surface = planes[p, 3] + radius * (abs(nx) + abs(ny) + abs(nz))
        first, last = nx * ax + ny * ay + nz * az - surface, nx * bx + ny * by + nz * bz - surface
        outside |= first > 0
        if first > 0 and last > 0:
            return 1.0
        if first > 0:
            enter = max(enter, max((first - _SKIN) / (first - last), 0.0))
        elif last > 0:
            leave = min(leave, first / (first - last))
    return 0.0 if not outside else enter if 0 <= enter < leave else 1.0


@inlined
def _sweep(
    hull: _Scene, head: int, line: Floats, radius: float, mask: int, best: float, stack: Floats, enough: float
) -> float:
    """The share of `line` (start, end) that a cube travels in one model, if less than `best`.

    The line must not start in a leaf that is in `mask`. The search stops at any share that is under `enough`.
    The brush that it meets is noted in the last row of `stack`.
    """
    nodes, splits, leafs, leaf_brushes, brushes = hull[1:6]
    ax, ay, az, bx, by, bz = line[0], line[1], line[2], line[3], line[4], line[5]
    stack[0, 0], stack[0, 1], stack[0, 2], depth = head, 0.0, 1.0, 1
    while depth and best >= enough and best > 0:
        depth -= 1
        node, near, far = int(stack[depth, 0]), stack[depth, 1], stack[depth, 2]
        if near > best:
            continue
        while node >= 0:
            n = np.uint32(node)
            nx, ny, nz = splits[n, 0], splits[n, 1], splits[n, 2]
            reach = radius * (abs(nx) + abs(ny) + abs(nz)) + 2 * _SKIN if radius else 2 * _SKIN
            start = nx * ax + ny * ay + nz * az - splits[n, 3]
            slope = nx * bx + ny * by + nz * bz - splits[n, 3] - start
            low, high = start + slope * near, start + slope * far
            if (min(low, high) > reach) | (max(low, high) < -reach):
                node = nodes[n, int(low <= 0)]
                continue
            # Go on into the side that the line is leaving, and keep the other for later.
            leaves, enters = far, near
            if slope != 0:
                edge = math.copysign(reach, slope)
                leaves, enters = min((edge - start) / slope, far), max((-edge - start) / slope, near)
            if depth < _DEEPEST_TREE:
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = nodes[n, int(slope <= 0)], enters, far
                depth += 1
            node, far = nodes[n, int(slope > 0)], leaves
        leaf = -1 - node
        if not leafs[leaf, 0] & mask:
            continue
        for entry in range(leafs[leaf, 1], leafs[leaf, 1] + leafs[leaf, 2]):
            brush = leaf_brushes[entry]
            if not brushes[brush, 0] & mask or not brushes[brush, 2]:
                continue
            share = _clipped(hull, brush, line, radius)
            if share < best:
                best = share
                stack[_DEEPEST_TREE, 0] = brush
    return best


@inlined
def _is_apart(hull: _Scene, span: tuple[float, ...], mover: int, before: int, after: int) -> bool:
    """Whether a door or lift stays clear of a box, whichever way it turns, between two ticks."""
    old, new, model, apart = hull.poses[before, mover], hull.poses[after, mover], hull.models[mover], False
    is_turned = (old[3] != 0) | (old[4] != 0) | (old[5] != 0) | (new[3] != 0) | (new[4] != 0) | (new[5] != 0)
    for axis in range(3):
        low = -hull.boxes[model, 6] if is_turned else hull.boxes[model, axis]
        high = hull.boxes[model, 6] if is_turned else hull.boxes[model, axis + 3]
        apart |= (span[axis] > max(old[axis], new[axis]) + high) | (span[axis + 3] < min(old[axis], new[axis]) + low)
    return apart


@inlined
def _into_model(line: Floats, poses: Floats, mover: int, before: int, after: int, back: float, local: Floats) -> None:
    """Write `line` as a door or lift sees it into `local`. It is `back` of the way from one tick to the one before."""
    for axis in range(3):
        origin = poses[after, mover, axis] + (poses[before, mover, axis] - poses[after, mover, axis]) * back
        local[axis], local[axis + 3] = line[axis] - origin, line[axis + 3] - origin
    for column, u, v in ((4, 0, 1), (3, 2, 0), (5, 1, 2)):  # undo yaw, then pitch, then roll
        turn = poses[before, mover, column] - poses[after, mover, column]
        if turn:
            turn = (turn + 180) % 360 - 180
        angle = math.radians(poses[after, mover, column] + turn * back)
        if angle:
            cos, sin = math.cos(angle), math.sin(angle)
            for end in (0, 3):
                a, b = local[end + u], local[end + v]
                local[end + u], local[end + v] = a * cos + b * sin, b * cos - a * sin


@inlined
def _free_share(
    hull: _Scene, line: Floats, tick: float, radius: float, mask: int, room: Address, enough: float
) -> float:
    """For a line that does not start inside the world's solid."""
    rows = carray(room, (_ROOM_ROWS, 3), np.float64)
    local, stack = carray(room, 6, np.float64), rows[4:]
    if not abs(line[0] + line[1] + line[2] + line[3] + line[4] + line[5]) < 1e12:
        return 0.0
    best = _sweep(hull, hull.heads[0], line, radius, mask, 1.0, stack, enough)
    wall = stack[_DEEPEST_TREE, 0]
    after, margin = min(max(math.ceil(tick - 1e-5), 0), len(hull.poses) - 1), 2 * radius + 2
    lows = min(line[0], line[3]) - margin, min(line[1], line[4]) - margin, min(line[2], line[5]) - margin
    highs = max(line[0], line[3]) + margin, max(line[1], line[4]) + margin, max(line[2], line[5]) + margin
    back = min(max(after - tick, 0.0), 1.0)
    for mover in range(len(hull.models) if best > 0 and best >= enough else 0):
        before = after - 1 if after and hull.poses[after - 1, mover, 6] else after
        if not hull.poses[after, mover, 6] or _is_apart(hull, lows + highs, mover, before, after):
            continue
        _into_model(line, hull.poses, mover, before, after, back, local)
        model, apart = hull.models[mover], False
        for axis in range(3):
            apart |= min(local[axis], local[axis + 3]) > hull.boxes[model, axis + 3] + radius + 1
            apart |= max(local[axis], local[axis + 3]) < hull.boxes[model, axis] - radius - 1
        if not apart:
            inside = _contents_at(hull, hull.heads[model], local[0], local[1], local[2]) & mask
            best = 0.0 if inside else _sweep(hull, hull.heads[model], local, radius, mask, best, stack, enough)
    stack[_DEEPEST_TREE, 0] = wall
    return best


def contents(scene: Address, points_at: Address, count: int, found_at: Address) -> int:
    hull, points = _scene_at(scene), carray(points_at, (count, 3), np.float64)
    found = carray(found_at, count, np.int32)
    for i in range(count):
        found[i] = _contents_at(hull, hull.heads[0], points[i, 0], points[i, 1], points[i, 2])
    return 0


def trace(scene: Address, lines_at: Address, count: int, radius: float, mask: int, room: Address) -> int:
    """Each line is its start, its end and its tick, in whose place goes the share of it that is free."""
    hull, lines, buried = _scene_at(scene), carray(lines_at, (count, 7), np.float64), 0
    for i in range(count):
        line = lines[i]
        # Lines often fan out from one point.
        if not i or line[0] != lines[i - 1, 0] or line[1] != lines[i - 1, 1] or line[2] != lines[i - 1, 2]:
            buried = _contents_at(hull, hull.heads[0], line[0], line[1], line[2]) & mask
        line[6] = 0.0 if buried else _free_share(hull, line, line[6], radius, mask, room, 0.0)
    return 0


def drop(scene: Address, line_at: Address, radius: float, mask: int, afloat: int, room: Address) -> int:
    """As `trace`, for one line that is followed by a point. If that is in `afloat`, none of the line is free."""
    hull, line = _scene_at(scene), carray(line_at, 10, np.float64)
    held = _contents_at(hull, hull.heads[0], line[7], line[8], line[9]) & afloat
    held = held or _contents_at(hull, hull.heads[0], line[0], line[1], line[2]) & mask
    line[6] = 0.0 if held else _free_share(hull, line, 0.0, radius, mask, room, 0.0)
    return 0


def sightings(
    scene: Address, bodies_at: Address, count: int, cone: float, mask: int, room: Address, notes: Address
) -> int:
    """Each body is as in `Probe.sightings`. Lists `watcher * count + target` for each who sees another.

    The list goes in `notes`, after the wall that last stood between each two, which is the first to be tried.
    """
    hull, bodies, met = _scene_at(scene), carray(bodies_at, (count, 6), np.float64), carray(room, _ANY, np.float64)
    walls, pairs = carray(notes, (_WALLS, _WALLS), np.int32), carray(notes, _ANY, np.int32)[_WALLS * _WALLS :]
    line, found = met[6:12], 0
    for watcher in range(count):
        own = bodies[watcher]
        line[0], line[1], line[2] = own[0], own[1], own[2] + own[3]
        if _contents_at(hull, hull.heads[0], line[0], line[1], line[2]) & mask:
            continue
        pitch, yaw = own[4] * (math.pi / 180), own[5] * (math.pi / 180)
        ax, ay, az = math.cos(pitch) * math.cos(yaw), math.cos(pitch) * math.sin(yaw), -math.sin(pitch)
        for target in range(count):
            other = bodies[target]
            x, y, z = other[0] - line[0], other[1] - line[1], other[2] - line[2]
            if target == watcher or x * ax + y * ay + z * az <= cone * math.sqrt(x * x + y * y + z * z):
                continue
            for part in range(2):  # the waist, and then the head
                line[3], line[4], line[5] = other[0], other[1], other[2] + part * other[3]
                wall = walls[watcher % _WALLS, target % _WALLS]
                if wall >= 0 and hull.brushes[wall, 0] & mask and _clipped(hull, wall, line, 0.0) < 1:
                    continue
                met[3 * _ROOM_ROWS - 3] = wall
                if _free_share(hull, line, 0.0, 0.0, mask, room, 1.0) == 1:
                    pairs[found] = watcher * count + target
                    found += 1
                    break
                walls[watcher % _WALLS, target % _WALLS] = met[3 * _ROOM_ROWS - 3]
    return found
