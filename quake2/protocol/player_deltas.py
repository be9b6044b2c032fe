"""Player-state deltas: one encoding for client demos, another for multi-view demos."""

from functools import lru_cache

from fragreel.quake2.protocol.wire import DEGREES_16, QUARTERS, Cursor, Dialect, WireError, one_short, two_shorts
from fragreel.quake2.state.frames import PlayerState, Rgba, record

_GUN_MODEL_MASK = 0x1FFF
_MORE_FLAGS = 1 << 15
_FOG_FIELD_BYTES = (3, 4, 2, 2, 3, 3)


class _ClientBits:
    MOVE_TYPE, ORIGIN, VELOCITY, MOVE_TIME, MOVE_FLAGS, GRAVITY, DELTA_ANGLES, VIEW_OFFSET = (1 << n for n in range(8))
    VIEW_ANGLES, KICK, BLEND, FOV, GUN_MODEL, GUN_POSE, VIEW_FLAGS = (1 << n for n in range(8, 15))
    FOG = 1 << 16


# A multi-view demo's bits.
_MOVE_TYPE, _ORIGIN_XY, _ORIGIN_Z, _VIEW_OFFSET, _PITCH_YAW, _ROLL, _KICK, _BLEND = (1 << n for n in range(8))
_FOV, _GUN_MODEL, _GUN_FRAME, _GUN_OFFSET, _GUN_ANGLES, _VIEW_FLAGS, _STATS = (1 << n for n in range(8, 15))
_REMOVE, _REMOVE_WITH_FOG, _FOG = 1 << 15, 1 << 16, 1 << 17
_SELDOM = _BLEND | _FOG | _FOV | _VIEW_FLAGS | _STATS
_SIZES = {_ORIGIN_XY: 4, _ORIGIN_Z: 2, _VIEW_OFFSET: 3, _PITCH_YAW: 4, _ROLL: 2, _KICK: 3, _BLEND: 4, _FOV: 1}
_SIZES |= {_GUN_FRAME: 1, _GUN_OFFSET: 3, _GUN_ANGLES: 3, _VIEW_FLAGS: 1}


def _flags(cursor: Cursor, dialect: Dialect) -> int:
    flags = cursor.u16()
    return flags | cursor.u8() << 16 if dialect.fog and flags & _MORE_FLAGS else flags


def _gun_model(cursor: Cursor, dialect: Dialect) -> int:
    return cursor.u16() & _GUN_MODEL_MASK if dialect.extended else cursor.u8()


def _blend(cursor: Cursor, dialect: Dialect, old: Rgba) -> Rgba:
    if not dialect.wide:
        parts = cursor.take(4)
        return (parts[0] / 255, parts[1] / 255, parts[2] / 255, parts[3] / 255)
    mask = cursor.u8()
    red, green, blue, alpha = (cursor.u8() / 255 if mask >> n & 1 else old[n] for n in range(4))
    cursor.take((mask >> 4).bit_count())  # the damage tint
    return (red, green, blue, alpha)


def _skip_fog(cursor: Cursor, dialect: Dialect) -> None:
    mask = cursor.u8()
    cursor.take(sum(size for n, size in enumerate(_FOG_FIELD_BYTES) if mask >> n & 1))
    for _ in range((mask >> len(_FOG_FIELD_BYTES)).bit_count()):
        cursor.coord(dialect)


@lru_cache(1024)
def _indexes(mask: int) -> tuple[int, ...]:
    return tuple(index for index in range(mask.bit_length()) if mask >> index & 1)


def _stats(cursor: Cursor, dialect: Dialect, old: tuple[int, ...]) -> tuple[int, ...]:
    mask = cursor.varint() if dialect.wide else cursor.u32()
    if not mask:
        return old
    if mask >> len(old):
        raise WireError("there are too many stats")
    stats, at = list(old), cursor.at
    for index in _indexes(mask):
        stats[index], at = one_short(cursor.data, at)[0], at + 2
    cursor.at = at
    return tuple(stats)


def read_client_state(cursor: Cursor, dialect: Dialect, old: PlayerState) -> PlayerState:
    move_type, origin, offset, angles, kick, gun, gun_frame, gun_offset, gun_angles, blend, fov, view_flags, stats = old
    flags = _flags(cursor, dialect)
    if flags & _ClientBits.MOVE_TYPE:
        move_type = cursor.u8()
    if flags & _ClientBits.ORIGIN:
        origin = cursor.position(dialect, origin)
    if flags & _ClientBits.VELOCITY:
        cursor.position(dialect)
    for bit in (_ClientBits.MOVE_TIME, _ClientBits.MOVE_FLAGS):
        if flags & bit:
            cursor.take(2 if dialect.wide else 1)
    if flags & _ClientBits.GRAVITY:
        cursor.take(2)
    if flags & _ClientBits.DELTA_ANGLES:
        cursor.take(6)
    if flags & _ClientBits.VIEW_OFFSET:
        offset = cursor.quarters()
    if flags & _ClientBits.VIEW_ANGLES:
        angles = (cursor.angle16(), cursor.angle16(), cursor.angle16())
    if flags & _ClientBits.KICK:
        kick = cursor.quarters()
    if flags & _ClientBits.GUN_MODEL:
        gun = _gun_model(cursor, dialect)
    if flags & _ClientBits.GUN_POSE:
        gun_frame, gun_offset, gun_angles = cursor.u8(), cursor.quarters(), cursor.quarters()
    if flags & _ClientBits.BLEND:
        blend = _blend(cursor, dialect, blend)
    if flags & _ClientBits.FOG:
        _skip_fog(cursor, dialect)
    if flags & _ClientBits.FOV:
        fov = cursor.u8()
    if flags & _ClientBits.VIEW_FLAGS:
        view_flags = cursor.u8()
    stats = _stats(cursor, dialect, stats)
    return PlayerState(
        move_type, origin, offset, angles, kick, gun, gun_frame, gun_offset, gun_angles, blend, fov, view_flags, stats
    )


def _view_bytes(flags: int) -> int | None:
    return None if flags & ~sum(_SIZES) else sum(size for bit, size in _SIZES.items() if flags & bit)


_LOW, _HIGH = ([_view_bytes(byte << shift) for byte in range(256)] for shift in (0, 8))
_ROWS = {high: bytes(0 if low is None or high is None else 2 + low + high for low in _LOW) for high in set(_HIGH)}
VIEW_BYTES = [_ROWS[high] for high in _HIGH]
"""By the high and low bytes of its flags, the length of a multi-view delta that only moves the view, or else 0.

It does not hold for a wide dialect.
"""


def read_multiview_state(cursor: Cursor, dialect: Dialect, old: PlayerState) -> tuple[PlayerState, bool]:
    """Returns the new state, and whether the player is still present."""
    move_type, origin, offset, angles, kick, gun, gun_frame, gun_offset, gun_angles, blend, fov, view_flags, stats = old
    data, at = cursor.data, cursor.at
    flags, at = data[at] | data[at + 1] << 8, at + 2
    if flags & _MORE_FLAGS and dialect.fog:
        flags, at = flags | data[at] << 16, at + 1
    if flags & _MOVE_TYPE:
        move_type, at = data[at], at + 1
    if dialect.wide:
        (x, y, z), cursor.at = origin, at
        if flags & _ORIGIN_XY:
            x, y = cursor.coord(dialect, x), cursor.coord(dialect, y)
        origin, at = (x, y, cursor.coord(dialect, z) if flags & _ORIGIN_Z else z), cursor.at
    elif flags & _ORIGIN_XY:
        x, y = two_shorts(data, at)
        if flags & _ORIGIN_Z:
            origin, at = (x / 8, y / 8, one_short(data, at + 4)[0] / 8), at + 6
        else:
            origin, at = (x / 8, y / 8, origin[2]), at + 4
    elif flags & _ORIGIN_Z:
        origin, at = (origin[0], origin[1], one_short(data, at)[0] / 8), at + 2
    if flags & _VIEW_OFFSET:
        offset, at = (QUARTERS[data[at]], QUARTERS[data[at + 1]], QUARTERS[data[at + 2]]), at + 3
    if flags & _PITCH_YAW:
        pitch, yaw = two_shorts(data, at)
        angles, at = (pitch * DEGREES_16, yaw * DEGREES_16, angles[2]), at + 4
    if flags & _ROLL:
        angles, at = (angles[0], angles[1], one_short(data, at)[0] * DEGREES_16), at + 2
    if flags & _KICK:
        kick, at = (QUARTERS[data[at]], QUARTERS[data[at + 1]], QUARTERS[data[at + 2]]), at + 3
    if flags & _GUN_MODEL:
        cursor.at = at
        gun, at = _gun_model(cursor, dialect), cursor.at
    if flags & _GUN_FRAME:
        gun_frame, at = data[at], at + 1
    if flags & _GUN_OFFSET:
        gun_offset, at = (QUARTERS[data[at]], QUARTERS[data[at + 1]], QUARTERS[data[at + 2]]), at + 3
    if flags & _GUN_ANGLES:
        gun_angles, at = (QUARTERS[data[at]], QUARTERS[data[at + 1]], QUARTERS[data[at + 2]]), at + 3
    cursor.at = at
    if flags & _SELDOM:
        if flags & _BLEND:
            blend = _blend(cursor, dialect, blend)
        if flags & _FOG:
            _skip_fog(cursor, dialect)
        if flags & _FOV:
            fov = cursor.u8()
        if flags & _VIEW_FLAGS:
            view_flags = cursor.u8()
        if flags & _STATS:
            stats = _stats(cursor, dialect, stats)
    new = move_type, origin, offset, angles, kick, gun, gun_frame, gun_offset, gun_angles, blend, fov, view_flags, stats
    return record(PlayerState, new), not flags & (_REMOVE_WITH_FOG if dialect.fog else _REMOVE)
