"""`Replay`: a whole recording, which gives the world at any instant."""

import hashlib
import logging
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from fragreel.quake2.protocol.demofile import DemoReader, demo_bytes
from fragreel.quake2.replay.frame_store import FrameStore
from fragreel.quake2.replay.hits import falling, world_around_hit
from fragreel.quake2.replay.roster import Roster
from fragreel.quake2.replay.world import World, world_between
from fragreel.quake2.state.frames import Frame, Level
from fragreel.quake2.state.limits import naming

log = logging.getLogger(__name__)

INSTANT = 1e-6
"""Seconds within which two times are the same."""


class Replay:
    """Times are seconds from the first frame; one outside the recording means its nearest end.

    `fingerprint` is the same for the same recording, however it is named or packed. `complete` says that the file
    has its end marker, and `warnings` what could not be read.
    """

    def __init__(self, frames: Iterable[Frame], name: str = "", fingerprint: str = "") -> None:
        self.name, self.fingerprint = name, fingerprint
        self.complete = self.has_motion = True
        self.warnings: tuple[str, ...] = ()
        self._store = FrameStore(frames)
        self.levels, self.times = self._store.levels, self._store.times

    @property
    def duration(self) -> float:
        return self.times[-1]

    @cached_property
    def roster(self) -> Roster:
        """The players, pawns and missiles of the whole recording, under the names that events use."""
        roster = Roster()
        with naming(self.name):
            for frame in self.frames():
                roster.update(frame)
        return roster

    def place_hits(self, hits: Mapping[float, float]) -> None:
        """Say when shots landed: each `Frame.hit`, by the time of its frame."""
        self._store.place_hits(hits)

    def level_at(self, time: float) -> Level:
        return self._store.level(self._index_at(time))

    def frame_at(self, time: float) -> Frame:
        """The latest frame at or before `time`."""
        return self._frame(self._index_at(time))

    def world_at(self, time: float) -> World:
        """The world at `time`, interpolated. It is never blended across a change of level."""
        index = min(bisect_left(self.times, time - INSTANT), len(self.times) - 1)
        before, after = self._frame(max(index - 1, 0)), self._frame(index)
        if before.level is not after.level:
            before = after = self.frame_at(time)
        if after.hit is not None and before.time < time <= after.time + INSTANT:
            return world_around_hit(self._frame(max(index - 2, 0)), before, after, after.hit, min(time, after.time))
        world = world_between(before, after, time)
        if before.hit is not None and index > 1 and before is not after:
            return falling(world, self._frame(index - 2), before, before.hit)
        return world

    def frames(self, start: float = 0.0, end: float = math.inf) -> Iterator[Frame]:
        """The frames from `start` to `end`, both included."""
        return self._store.frames(bisect_left(self.times, start - INSTANT), bisect_right(self.times, end + INSTANT))

    def _index_at(self, time: float) -> int:
        return max(bisect_right(self.times, time + INSTANT) - 1, 0)

    def _frame(self, index: int) -> Frame:
        return self._store.frame(index)


def read_replay(path: Path | str, *, motion: bool = True) -> Replay:
    """Read a `.mvd2` or `.dm2`, plain, gzipped or alone in a ZIP, whatever its name.

    A recording that is cut off or damaged gives all that was whole, with a warning. Raises `InputError` otherwise.
    Without `motion` it is quicker, but need not tell where anything is, which only `derive_results` can do without.
    """
    path = Path(path)
    with naming(path):
        data = demo_bytes(path)
        reader = DemoReader(data, path, motion)
        replay = Replay(reader, path.name, hashlib.sha256(data).hexdigest()[:16])
    replay.complete, replay.has_motion, replay.warnings = reader.complete, motion, tuple(reader.warnings)
    for warning in replay.warnings:
        log.warning("%s: %s", path, warning)
    return replay
