"""Temp entities: effects that are sent once and have no state."""

from fragreel.quake2.protocol.wire import Cursor, Dialect, WireError
from fragreel.quake2.state.constants import Temp
from fragreel.quake2.state.frames import ZERO, TempEntity, record

_FIRST_MODERN_PROTOCOL = 32
_STEAM = 40

# The fields that follow each type, in order. `word` and `vector` are read and dropped.
_PAYLOADS = {
    "position direction": (0, 1, 2, 4, 9, 12, 13, 14, 26, 30, 42, 43, 44, 46, 55, 56, 58),
    "amount position direction colour": (10, 15, 25, 29),
    "position end": (3, 11, 23, 27, 31, 34, 41, 57),
    "position": (5, 6, 7, 8, 17, 18, 20, 21, 22, 28, 35, 45, 47, 48, 49, 51, 52, 53, 54, 62, 63),
    "entity position end": (16, 19, 38, 39, 59, 61),
    "entity position end vector": (24,),
    "entity word position end": (33,),
    "position entity": (36,),
    "position end colour": (37,),
    "entity amount position direction colour word": (_STEAM,),
    "word position": (50,),
    "entity amount": (60,),
    "word": (128,),
}
_FIELDS = {kind: tuple(names.split()) for names, kinds in _PAYLOADS.items() for kind in kinds}
_RENUMBERED = {26: int(Temp.BLUE_HYPERBLASTER), 27: int(Temp.GREEN_BLOOD)}


def read_temp_entity(cursor: Cursor, dialect: Dialect) -> TempEntity:
    kind = cursor.u8()
    if dialect.protocol < _FIRST_MODERN_PROTOCOL:
        kind = _RENUMBERED.get(kind, kind)
    if kind not in _FIELDS:
        raise WireError(f"temp entity {kind} is unknown")
    position = end = direction = ZERO
    amount = colour = entity = 0
    for name in _FIELDS[kind]:
        match name:
            case "position":
                position = cursor.position(dialect)
            case "direction":
                direction = cursor.direction()
            case "end":
                end = cursor.position(dialect)
            case "amount":
                amount = cursor.u8()
            case "colour":
                colour = cursor.u8()
            case "entity":
                entity = cursor.i16()
            case "vector":
                cursor.position(dialect)
            case _:
                cursor.i16()
    if kind == _STEAM:
        if entity != -1:  # a jet that lasts has a number and a duration
            cursor.i32()
        entity = 0
    return record(TempEntity, (kind, position, end, direction, amount, colour, entity))
