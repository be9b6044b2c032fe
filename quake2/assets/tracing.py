"""Lines and cubes swept through a map, its doors and its lifts."""

import struct
import threading
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fragreel.core.geometry import Floats, Vec3
from fragreel.quake2.assets.bsp import Bsp, Contents, Records
from fragreel.quake2.assets.mover_watch import MoverWatch
from fragreel.quake2.machine_code import loaded_once
from fragreel.quake2.state.frames import Entity, Frame
from fragreel.quake2.state.limits import MOVER_FRAMES

Ints = NDArray[np.int32]

ROOM = 4096
"""Numbers that the kernels may work in."""

_SIGNATURES = {"contents": "ppip", "trace": "ppifip", "drop": "ppfiip", "sightings": "ppifipp"}
_POSE, _DROP = struct.Struct("7d"), struct.Struct("10d")
_WALLS, _MOST_BODIES = 64 * 64, 256  # as the kernels expect; as the protocol allows
_kernels = loaded_once(
    f"{__package__}.trace_kernels", _SIGNATURES, "the tracing of maps", lengthy=("contents", "trace")
)


class Movers(NamedTuple):
    """Doors and lifts over a run of frames. `poses[tick, n]` is the origin, angles and presence of `models[n]`."""

    models: Ints
    poses: Floats


NO_MOVERS = Movers(np.zeros(0, np.int32), np.zeros((1, 0, 7)))


def _columns(kind: type, *columns: Records) -> Records:
    return np.ascontiguousarray(np.column_stack(columns), dtype=kind)


class _Room(threading.local):
    def __init__(self) -> None:
        self._numbers = np.empty(ROOM)
        self.address = self._numbers.ctypes.data


_room = _Room()


class _Addresses(NamedTuple):
    """`table` lists where the `arrays` are, which must outlive any call that is given it."""

    movers: Movers
    arrays: tuple[Records, ...]
    table: bytes


class Collision:
    def __init__(self, bsp: Bsp) -> None:
        self.bsp = bsp
        self._kernels = _kernels()
        planes = _columns(np.float64, bsp.planes["normal"], bsp.planes["distance"])
        low, high = bsp.models["mins"].astype(float), bsp.models["maxs"].astype(float)
        self._hull = (
            planes,
            _columns(np.int32, bsp.nodes["children"]),
            planes[bsp.nodes["plane"]],
            _columns(np.int32, bsp.leafs["contents"], bsp.leafs["first_brush"], bsp.leafs["brush_count"]),
            bsp.leaf_brushes.astype(np.int32),
            _columns(np.int32, bsp.brushes["contents"], bsp.brushes["first_side"], bsp.brushes["side_count"]),
            bsp.brush_sides["plane"].astype(np.int32),
            bsp.models["head_node"].astype(np.int32),
            _columns(np.float64, low, high, np.linalg.norm(np.maximum(abs(low), abs(high)), axis=1)),
        )
        self.hull_table = array("q", (one.ctypes.data for one in self._hull)).tobytes()
        self._latest = _Addresses(NO_MOVERS, (), self.hull_table + array("q", (0, 0, 0, 1)).tobytes())

    def __reduce__(self) -> tuple[type, tuple[Bsp]]:
        """A copy must not share addresses."""
        return Collision, (self.bsp,)

    def trace(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radius: float = 0.0,
        mask: int = Contents.BLOCKING,
        movers: Movers = NO_MOVERS,
        ticks: ArrayLike = 0.0,
    ) -> Floats:
        """The share of each line that is free: 1 when clear, 0 from inside. `ticks` count the movers' frames."""
        shape = np.broadcast_shapes(np.shape(starts)[:-1], np.shape(ends)[:-1], np.shape(ticks))
        lines, scene = np.empty((*shape, 7)), self._scene(movers)
        lines[..., :3], lines[..., 3:6], lines[..., 6] = starts, ends, ticks
        self._kernels["trace"](scene.table, lines.ctypes.data, lines.size // 7, radius, int(mask), _room.address)
        return lines[..., 6].copy()

    def trace_lines(self, lines: list[tuple[float, ...]], radius: float, mask: int, movers: Movers) -> list[float]:
        """As `trace`, but quicker for a few lines of six numbers, at the movers' first frame."""
        rows, scene = array("d"), self._scene(movers)
        for ax, ay, az, bx, by, bz in lines:
            rows.fromlist([ax, ay, az, bx, by, bz, 0.0])
        self._kernels["trace"](scene.table, rows.buffer_info()[0], len(lines), radius, mask, _room.address)
        return rows[6::7].tolist()

    def contents(self, points: ArrayLike) -> Ints:
        """The `Contents` of the world at each point."""
        flat, scene = np.array(points, dtype=np.float64, order="C").reshape(-1, 3), self._latest
        found = np.empty(len(flat), np.int32)
        self._kernels["contents"](scene.table, flat.ctypes.data, len(flat), found.ctypes.data)
        return found.reshape(np.shape(points)[:-1])

    def movers(self, frames: Iterable[Frame]) -> Movers:
        if len(self.bsp.models) == 1:
            return NO_MOVERS
        runs, watch, shown, count = list[tuple[int, dict[int, Entity]]](), MoverWatch(self.bsp), set[int](), 0
        for count, frame in enumerate(frames, 1):
            if watch.update(frame):
                runs.append((count - 1, watch.shown))
                shown.update(watch.shown)
            MOVER_FRAMES.check(count * len(shown))
        columns = {model: column for column, model in enumerate(sorted(shown))}
        poses = np.zeros((count, len(columns), 7))
        for (first, row), (stop, _) in pairwise([*runs, (count, {})]):
            for model, entity in row.items():
                poses[first:stop, columns[model]] = (*entity.origin, *entity.angles, 1.0)
        return Movers(np.array(list(columns), np.int32), poses)

    def _scene(self, movers: Movers) -> _Addresses:
        if (latest := self._latest).movers is not movers:
            models, poses = np.ascontiguousarray(movers.models, np.int32), np.ascontiguousarray(movers.poses, float)
            table = array("q", (models.ctypes.data, poses.ctypes.data, len(models) if len(poses) else 0, len(poses)))
            latest = self._latest = _Addresses(movers, (models, poses), self.hull_table + table.tobytes())
        return latest


class Probe:
    """Quick questions, for one thread, about a map with its doors and lifts as a `MoverWatch` shows them."""

    def __init__(self, collision: Collision) -> None:
        self._collision, self._kernels, self._room = collision, _kernels(), array("d", bytes(8 * ROOM))
        self._notes, self._line = array("i", [-1]) * (_WALLS + _MOST_BODIES**2), array("d", bytes(_DROP.size))
        self._room_at, self._line_at = self._room.buffer_info()[0], self._line.buffer_info()[0]
        self._notes_at = self._notes.buffer_info()[0]
        self._shown: Mapping[int, Entity] = {}
        self._models, self._poses, self._table = array("i"), array("d"), b""
        self._lay_out({})

    def drop(
        self, line: tuple[float, ...], radius: float, mask: int, point: Vec3, afloat: int, movers: Mapping[int, Entity]
    ) -> float:
        """The share of a line of six numbers that is free; 0 if the world at `point` has contents in `afloat`."""
        if movers is not self._shown:
            self._place(movers)
        _DROP.pack_into(self._line, 0, *line, 0.0, *point)
        self._kernels["drop"](self._table, self._line_at, radius, mask, afloat, self._room_at)
        return self._line[6]

    def sightings(self, bodies: list[float], cone: float, mask: int, movers: Mapping[int, Entity]) -> Sequence[int]:
        """Who has another's origin or eye in plain view: `watcher * count + target`.

        Each body is six numbers: its origin, its eye's height above that, and its pitch and yaw. `cone` is the cosine
        of the widest angle from its aim.
        """
        if movers is not self._shown:
            self._place(movers)
        rows, count = struct.pack(f"{len(bodies)}d", *bodies), min(len(bodies) // 6, _MOST_BODIES)
        found = self._kernels["sightings"](self._table, rows, count, cone, mask, self._room_at, self._notes_at)
        return self._notes[_WALLS : _WALLS + found]

    def _place(self, movers: Mapping[int, Entity]) -> None:
        if movers.keys() != self._shown.keys():
            self._lay_out(movers)
        for column, model in enumerate(self._models):
            if (entity := movers[model]) is not self._shown.get(model):
                _POSE.pack_into(self._poses, column * _POSE.size, *entity.origin, *entity.angles, 1.0)
        self._shown = movers

    def _lay_out(self, movers: Mapping[int, Entity]) -> None:
        self._shown, self._models = {}, array("i", sorted(movers))
        self._poses = array("d", bytes(_POSE.size)) * len(movers)
        table = array("q", (self._models.buffer_info()[0], self._poses.buffer_info()[0], len(movers), 1))
        self._table = self._collision.hull_table + table.tobytes()
