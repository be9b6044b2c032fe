"""Every player's state in a multi-view demo. Their deltas are most of its bytes, so compiled code applies them."""

from array import array
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from struct import Struct
from typing import Any, Self

from fragreel.quake2.machine_code import loaded_once
from fragreel.quake2.protocol.player_deltas import GUN_MODEL_MASK
from fragreel.quake2.protocol.wire import Cursor, Dialect, WireError
from fragreel.quake2.state.frames import ZERO, PlayerState, Vec3, record

RESTATED, NEW_STATS, GONE, STEPPED = 2, 4, 8, 16
"""What a player did besides move. The first is a change in any of the fields that `restated` gives."""

_SLOTS, _ROW_BYTES, _HAS_BODY, _FIRST_STAT = 255, 4 * 87, 22, 23
_SELDOM, _STATS, _CHANGE = Struct("9i"), Struct("64i"), Struct("6d7i4x")
_ERRORS = {-1: "a message is cut short", -2: "a number is not terminated", -3: "there are too many stats"}
_kernels = loaded_once(f"{__package__}.player_kernels", {"read_players": "piiiipp"}, "the reading of demos")


@lru_cache(1 << 14)
def quarters(packed: int) -> Vec3:
    """Three signed bytes, in quarters. States share these, since few differ."""
    x, y, z = (((byte ^ 0x80) - 0x80) / 4 for byte in packed.to_bytes(3, "little"))
    return x, y, z


class PlayerTable:
    """One level's. A player who is removed keeps their state for their next delta.

    Without `motion` it tells only of changes in who is there, how they move, their weapon and their stats.
    """

    def __init__(self, dialect: Dialect, dummy: int | None, motion: bool) -> None:
        self._options = dialect.extended | dialect.wide << 1 | dialect.fog << 2 | motion << 3
        self._dummy = -1 if dummy is None else dummy
        self._saved = b""  # the rows of one that is not in use, less the zeros at their end
        self._rows, self._news = array("B"), array("B")

    @property
    def size(self) -> int:
        """The bytes that a fork keeps."""
        return len(self._saved)

    def fork(self) -> Self:
        twin = copy(self)
        twin._saved, twin._rows, twin._news = self._rows.tobytes().rstrip(b"\0") or self._saved, array("B"), array("B")
        return twin

    def changes(self, cursor: Cursor) -> Iterator[tuple[Any, ...]]:
        """Read a frame's players, and the entities' deltas after them that only move a walking player's legs.

        For each who changed: origin, view angles, slot, news, view offset, kick, gun frame, gun angles, and the
        body's frame or -1. The three vectors are for `quarters`.
        """
        if not self._rows:
            self._rows = array("B", self._saved.ljust(_SLOTS * _ROW_BYTES, b"\0"))
            self._news = array("B", bytes(_SLOTS * _CHANGE.size))
        data, rows, news = cursor.data, self._rows.buffer_info()[0], self._news.buffer_info()[0]
        result = _kernels()["read_players"](data, len(data), cursor.at, self._options, self._dummy, rows, news)
        if result < 0:
            raise WireError(_ERRORS[result])
        cursor.at = result & 0xFFFFFFFF
        return _CHANGE.iter_unpack(self._news[: (result >> 32) * _CHANGE.size])

    def set_body(self, slot: int, is_there: bool) -> None:
        """Say that a slot's entity has come or gone. `changes` leaves the deltas of one that is not there."""
        if slot < _SLOTS:
            self._rows[slot * _ROW_BYTES + 4 * _HAS_BODY] = is_there

    def stats(self, slot: int) -> tuple[int, ...]:
        return _STATS.unpack_from(self._rows, slot * _ROW_BYTES + 4 * _FIRST_STAT)

    def restated(self, slot: int, stats: tuple[int, ...]) -> PlayerState:
        """With only the fields that `changes` does not give."""
        move_type, gun, shift, red, green, blue, alpha, fov, flags = _SELDOM.unpack_from(self._rows, slot * _ROW_BYTES)
        blend = red / 255, green / 255, blue / 255, alpha / 255
        gun &= GUN_MODEL_MASK
        values = move_type, ZERO, ZERO, ZERO, ZERO, gun, 0, quarters(shift), ZERO, blend, fov + 90, flags, stats
        return record(PlayerState, values)
