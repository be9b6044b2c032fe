"""The inner loop of reading a multi-view demo. Only `machine_code` imports this, to compile it for `player_table`.

Every byte is fetched through `_byte`, which checks the block's bounds. A slot is a byte, so the table has it.
"""

from ctypes import c_void_p as Address  # noqa: N812

import numpy as np
from numba import carray  # type: ignore[attr-defined, unused-ignore]
from numpy.typing import NDArray

from fragreel.quake2.machine_code import inlined

Bytes = NDArray[np.uint8]
Row = NDArray[np.int32]

# The bits of a delta.
_MOVE_TYPE, _ORIGIN_XY, _ORIGIN_Z, _VIEW_OFFSET, _PITCH_YAW, _ROLL, _KICK, _BLEND = (1 << n for n in range(8))
_FOV, _GUN_MODEL, _GUN_FRAME, _GUN_OFFSET, _GUN_ANGLES, _VIEW_FLAGS, _STATS = (1 << n for n in range(8, 15))
_MORE_FLAGS, _REMOVE, _REMOVE_WITH_FOG, _FOG = 1 << 15, 1 << 15, 1 << 16, 1 << 17
_FOG_FIELD_BYTES = (3, 4, 2, 2, 3, 3)
_FRAME_8, _EVENT, _FOOTSTEP = 1 << 4, 1 << 5, 2  # of an entity's delta

# The rest is as `player_table` has it.
_EXTENDED, _WIDE, _FOGGY, _MOTION = 1, 2, 4, 8
_MOVED, _RESTATED, _NEW_STATS, _GONE, _STEPPED = 1, 2, 4, 8, 16
_CUT_SHORT, _ENDLESS_NUMBER, _TOO_MANY_STATS = -1, -2, -3
_SLOTS, _STAT_COUNT, _COLUMNS = 255, 64, 87
_TYPE, _GUN, _GUN_SHIFT, _RED, _FOV_LESS_90, _FLAGS = 0, 1, 2, 3, 7, 8
_X, _PITCH, _OFFSET, _KICKED, _GUN_POSE, _GUN_TURN, _PRESENT, _NEWS, _STRIDE = 9, 12, *range(15, 22)
_HAS_BODY, _FIRST_STAT = 22, 23


@inlined
def _byte(data: Bytes, at: int) -> int:
    return int(data[at]) if at < len(data) else 0


@inlined
def _number(data: Bytes, at: int, size: int) -> int:
    value = 0
    for place in range(size):
        value |= _byte(data, at + place) << 8 * place
    return value


@inlined
def _short(data: Bytes, at: int) -> int:
    return (_number(data, at, 2) ^ 0x8000) - 0x8000


@inlined
def _coord(data: Bytes, at: int, options: int, row: Row, column: int) -> int:
    """In eighths of a unit. A wide dialect sends either 23 absolute bits or a 15-bit step."""
    word = _short(data, at)
    if options & _WIDE and word & 1:
        row[column] = ((_number(data, at, 3) ^ 0x800000) - 0x800000) >> 1
        return at + 3
    row[column] = row[column] + (word >> 1) if options & _WIDE else word
    return at + 2


@inlined
def _field(data: Bytes, at: int, is_sent: int, size: int, row: Row, column: int) -> int:
    if not is_sent:
        return at
    row[column] = _number(data, at, size)
    return at + size


@inlined
def _blend(data: Bytes, at: int, options: int, row: Row) -> int:
    mask, at = (_byte(data, at), at + 1) if options & _WIDE else (15, at)
    for part in range(4):
        at = _field(data, at, mask >> part & 1, 1, row, _RED + part)
    for part in range(4, 8):  # the damage tint
        at += mask >> part & 1
    return at


@inlined
def _after_fog(data: Bytes, at: int) -> int:
    mask, at = _byte(data, at), at + 1
    for part in range(len(_FOG_FIELD_BYTES)):
        at += _FOG_FIELD_BYTES[part] * (mask >> part & 1)
    for part in range(len(_FOG_FIELD_BYTES), 8):  # heights, as wide coordinates
        at += (2 + (_byte(data, at) & 1)) * (mask >> part & 1)
    return at


@inlined
def _stats(data: Bytes, at: int, options: int, row: Row) -> int:
    """The mask is 32 bits, or in a wide dialect seven bits to a byte for as long as the eighth is set."""
    first, bits = at, 7 if options & _WIDE else 8
    if options & _WIDE:
        while _byte(data, at) & 0x80:
            at += 1
            if at - first == 10:
                return _ENDLESS_NUMBER
    size = at + 1 - first if options & _WIDE else 4
    at = first + size
    for index in range(size * bits):
        if _byte(data, first + index // bits) >> index % bits & 1:
            if index >= _STAT_COUNT:
                return _TOO_MANY_STATS
            row[_FIRST_STAT + index], at = _short(data, at), at + 2
            row[_NEWS] |= _NEW_STATS
    return at


@inlined
def _delta(data: Bytes, at: int, options: int, row: Row) -> int:
    """Apply one player's delta to their row. Gives the place after it, or an error."""
    flags, at = _number(data, at, 2), at + 2
    if options & _FOGGY and flags & _MORE_FLAGS:
        flags, at = flags | _byte(data, at) << 16, at + 1
    at = _field(data, at, flags & _MOVE_TYPE, 1, row, _TYPE)
    for axis in range(3):
        if flags & (_ORIGIN_Z if axis == 2 else _ORIGIN_XY):
            at = _coord(data, at, options, row, _X + axis)
    at = _field(data, at, flags & _VIEW_OFFSET, 3, row, _OFFSET)
    for axis in range(3):
        if flags & (_ROLL if axis == 2 else _PITCH_YAW):
            row[_PITCH + axis], at = _short(data, at), at + 2
    at = _field(data, at, flags & _KICK, 3, row, _KICKED)
    at = _field(data, at, flags & _GUN_MODEL, 2 if options & _EXTENDED else 1, row, _GUN)
    at = _field(data, at, flags & _GUN_FRAME, 1, row, _GUN_POSE)
    at = _field(data, at, flags & _GUN_OFFSET, 3, row, _GUN_SHIFT)
    at = _field(data, at, flags & _GUN_ANGLES, 3, row, _GUN_TURN)
    if flags & _BLEND:
        at = _blend(data, at, options, row)
    if flags & _FOG:
        at = _after_fog(data, at)
    if flags & _FOV:
        row[_FOV_LESS_90], at = _byte(data, at) - 90, at + 1
    at = _field(data, at, flags & _VIEW_FLAGS, 1, row, _FLAGS)
    is_present = not flags & (_REMOVE_WITH_FOG if options & _FOGGY else _REMOVE)
    seldom = _MOVE_TYPE | _GUN_MODEL | ((_GUN_OFFSET | _BLEND | _FOV | _VIEW_FLAGS) if options & _MOTION else 0)
    row[_NEWS] |= _MOVED if options & _MOTION else 0
    row[_NEWS] |= _RESTATED | _NEW_STATS if is_present != row[_PRESENT] else _RESTATED if flags & seldom else 0
    row[_PRESENT] = is_present
    return _stats(data, at, options, row) if flags & _STATS else at


def read_players(block: Address, length: int, at: int, options: int, dummy: int, table: Address, news: Address) -> int:
    """Apply a frame's players' deltas, and the deltas after them that only give a walking player's next pose.

    Lists those who changed in `news`. Gives the place after them and, above 32 bits, their count; or an error.
    """
    data, rows = carray(block, length, np.uint8), carray(table, (_SLOTS, _COLUMNS), np.int32)
    reals, wholes = carray(news, (_SLOTS, 10), np.float64), carray(news, (_SLOTS, 20), np.int32)
    slots = 0
    while _byte(data, at) != _SLOTS:
        slot = _byte(data, at)
        at, slots = _delta(data, at + 1, options, rows[slot]), max(slots, slot + 1)
        if not 0 <= at < length:
            return min(at, _CUT_SHORT)
    at += 1
    while _byte(data, at) & ~_EVENT == _FRAME_8 and at + 4 <= length:
        bits, slot = _byte(data, at), _byte(data, at + 1) - 1
        if slot < 0 or slot == dummy or not (rows[slot, _PRESENT] and rows[slot, _HAS_BODY]) or rows[slot, _TYPE]:
            break
        if bits & _EVENT and _byte(data, at + 3) != _FOOTSTEP:
            break
        if options & _MOTION:
            rows[slot, _STRIDE] = 1 + _byte(data, at + 2)
            rows[slot, _NEWS] |= _MOVED | (_STEPPED if bits & _EVENT else 0)
        at, slots = at + 3 + (bits != _FRAME_8), max(slots, slot + 1)
    count = 0
    for slot in range(slots):
        row = rows[slot]
        if row[_NEWS] and slot != dummy:
            for axis in range(3):
                reals[count, axis], reals[count, 3 + axis] = row[_X + axis] / 8, row[_PITCH + axis] * (360 / 65536)
            wholes[count, 12], wholes[count, 13] = slot, (row[_NEWS] & ~_MOVED if row[_PRESENT] else _GONE)
            for column in range(4):
                wholes[count, 14 + column] = row[_OFFSET + column]
            wholes[count, 18] = row[_STRIDE] - 1
            count += 1
        row[_NEWS] = row[_STRIDE] = 0
    return count << 32 | at
