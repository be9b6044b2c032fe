"""Entity deltas, which both kinds of demo share."""

from functools import lru_cache

from fragreel.quake2.protocol.wire import Cursor, Dialect, WireError, one_short
from fragreel.quake2.state.constants import RenderFx
from fragreel.quake2.state.frames import Entity, record

# The header's bits. Plain ints rather than an IntFlag, whose `&` would double the time that a demo takes to read.
X, Y, Z = 1 << 0, 1 << 1, 1 << 9
PITCH, YAW, ROLL, FINE_ANGLES = 1 << 10, 1 << 2, 1 << 3, 1 << 13
FRAME_8, FRAME_16 = 1 << 4, 1 << 17
EVENT, REMOVE, WIDE_NUMBER = 1 << 5, 1 << 6, 1 << 8
MODELS, WIDE_MODELS = (1 << 11, 1 << 20, 1 << 21, 1 << 22), 1 << 28
SKIN_8, SKIN_16 = 1 << 16, 1 << 25
EFFECTS_8, EFFECTS_16 = 1 << 14, 1 << 19
RENDERFX_8, RENDERFX_16 = 1 << 12, 1 << 18
MORE_EFFECTS_8, MORE_EFFECTS_16 = 1 << 29, 1 << 33
OLD_ORIGIN, SOUND, SOLID, ALPHA, SCALE = 1 << 24, 1 << 26, 1 << 27, 1 << 30, 1 << 32

_MORE_1, _MORE_2, _MORE_3, _MORE_4 = 1 << 7, 1 << 15, 1 << 23, 1 << 31  # another byte of bits follows
_ANY_MODEL = sum(MODELS)
_LOOKS = _ANY_MODEL | FRAME_16 | SKIN_8 | SKIN_16 | EFFECTS_8 | EFFECTS_16 | RENDERFX_8 | RENDERFX_16
_ORIGIN, _ANGLES = X | Y | Z, PITCH | YAW | ROLL
_EXTRAS = OLD_ORIGIN | SOUND | EVENT | SOLID | MORE_EFFECTS_8 | MORE_EFFECTS_16 | ALPHA | SCALE
_MOTION_BYTES = {X: 2, Y: 2, Z: 2, PITCH: 1, YAW: 1, ROLL: 1, OLD_ORIGIN: 6, FRAME_8: 1, EVENT: 1}
_MOTION = sum(_MOTION_BYTES) | WIDE_NUMBER | _MORE_1 | _MORE_2 | _MORE_3
_BEAM = int(RenderFx.BEAM)
_SOUND_INDEX, _SOUND_VOLUME, _SOUND_ATTENUATION = 0x3FFF, 1 << 14, 1 << 15


def read_header(cursor: Cursor, dialect: Dialect) -> tuple[int, int]:
    """The delta's bits and the entity's number. Number 0 ends a list."""
    data, at = cursor.data, cursor.at + 1
    bits = data[at - 1]
    if bits & _MORE_1:
        bits, at = bits | data[at] << 8, at + 1
        if bits & _MORE_2:
            bits, at = bits | data[at] << 16, at + 1
            if bits & _MORE_3:
                bits, at = bits | data[at] << 24, at + 1
                if bits & _MORE_4 and dialect.extended:
                    bits, at = bits | data[at] << 32, at + 1
    if not bits & WIDE_NUMBER:
        cursor.at = at + 1
        return bits, data[at]
    number, cursor.at = data[at] | data[at + 1] << 8, at + 2
    if number >= dialect.layout.max_entities:
        raise WireError(f"there is no entity {number}")
    return bits, number


@lru_cache(4096)
def motion_bytes(bits: int) -> int | None:
    """The length of a delta of only motion, a frame (first) and an event (last), if the dialect is not wide."""
    return None if bits & ~_MOTION else sum(size for bit, size in _MOTION_BYTES.items() if bits & bit)


def _sized(cursor: Cursor, bits: int, small: int, large: int, old: int) -> int:
    if bits & small:
        return cursor.u32() if bits & large else cursor.u8()
    return cursor.u16() if bits & large else old


def _looping_sound(cursor: Cursor, dialect: Dialect) -> int:
    if not dialect.extended:
        return cursor.u8()
    word = cursor.u16()
    cursor.take(bool(word & _SOUND_VOLUME) + bool(word & _SOUND_ATTENUATION))
    return word & _SOUND_INDEX


def read_entity(cursor: Cursor, dialect: Dialect, bits: int, old: Entity) -> tuple[Entity, int]:
    """Apply a delta to `old`. Returns the new state and its event, 0 for none."""
    number, models, frame, skin, effects, renderfx, origin, angles, old_origin, sound, solid, alpha, scale = old
    data, event = cursor.data, 0
    if bits & _LOOKS:
        if bits & _ANY_MODEL:
            index = cursor.u16 if dialect.extended and bits & WIDE_MODELS else cursor.u8
            one, two, three, four = (index() if bits & bit else was for bit, was in zip(MODELS, models, strict=True))
            models = (one, two, three, four)
        if bits & FRAME_8:
            frame = cursor.u8()
        if bits & FRAME_16:
            frame = cursor.u16()
        skin = _sized(cursor, bits, SKIN_8, SKIN_16, skin)
        effects = _sized(cursor, bits, EFFECTS_8, EFFECTS_16, effects)
        renderfx = _sized(cursor, bits, RENDERFX_8, RENDERFX_16, renderfx)
    elif bits & FRAME_8:
        frame = data[cursor.at]
        cursor.at += 1
    if not renderfx & _BEAM:
        old_origin = origin
    if bits & _ORIGIN:
        (x, y, z), at = origin, cursor.at
        if dialect.wide:
            x = cursor.coord(dialect, x) if bits & X else x
            y = cursor.coord(dialect, y) if bits & Y else y
            z = cursor.coord(dialect, z) if bits & Z else z
        else:
            if bits & X:
                x, at = one_short(data, at)[0] / 8, at + 2
            if bits & Y:
                y, at = one_short(data, at)[0] / 8, at + 2
            if bits & Z:
                z, at = one_short(data, at)[0] / 8, at + 2
            cursor.at = at
        origin = (x, y, z)
    if bits & _ANGLES:
        angle = cursor.angle16 if bits & FINE_ANGLES and dialect.extended else cursor.angle8
        angles = (
            angle() if bits & PITCH else angles[0],
            angle() if bits & YAW else angles[1],
            angle() if bits & ROLL else angles[2],
        )
    if bits & _EXTRAS:
        if bits & OLD_ORIGIN:
            old_origin = cursor.position(dialect)
        if bits & SOUND:
            sound = _looping_sound(cursor, dialect)
        if bits & EVENT:
            event = cursor.u8()
        if bits & SOLID:
            solid = cursor.u32() if dialect.extended else cursor.u16()
        if dialect.extended:
            _sized(cursor, bits, MORE_EFFECTS_8, MORE_EFFECTS_16, 0)
            if bits & ALPHA:
                alpha = cursor.u8() / 255 or 1.0
            if bits & SCALE:
                scale = cursor.u8() / 16 or 1.0
    values = (number, models, frame, skin, effects, renderfx, origin, angles, old_origin, sound, solid, alpha, scale)
    return record(Entity, values), event
