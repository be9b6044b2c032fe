"""A client demo's deltas of its player's state."""

from functools import lru_cache

from fragreel.quake2.protocol.wire import Cursor, Dialect, WireError, one_short
from fragreel.quake2.state.frames import PlayerState, Rgba

GUN_MODEL_MASK = 0x1FFF
_MORE_FLAGS = 1 << 15
_FOG_FIELD_BYTES = (3, 4, 2, 2, 3, 3)


class _ClientBits:
    MOVE_TYPE, ORIGIN, VELOCITY, MOVE_TIME, MOVE_FLAGS, GRAVITY, DELTA_ANGLES, VIEW_OFFSET = (1 << n for n in range(8))
    VIEW_ANGLES, KICK, BLEND, FOV, GUN_MODEL, GUN_POSE, VIEW_FLAGS = (1 << n for n in range(8, 15))
    FOG = 1 << 16


def _flags(cursor: Cursor, dialect: Dialect) -> int:
    flags = cursor.u16()
    return flags | cursor.u8() << 16 if dialect.fog and flags & _MORE_FLAGS else flags


def _gun_model(cursor: Cursor, dialect: Dialect) -> int:
    return cursor.u16() & GUN_MODEL_MASK if dialect.extended else cursor.u8()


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
