"""The server-to-client messages that need no frame history, which both kinds of demo carry."""

from enum import IntEnum
from pathlib import PurePosixPath

from fragreel.quake2.protocol.temp_entities import read_temp_entity
from fragreel.quake2.protocol.wire import Cursor, Dialect, WireError
from fragreel.quake2.state.configstrings import TITLE, ConfigStore, ConfigStrings
from fragreel.quake2.state.frames import Happenings, Level, MuzzleFlash, Print, Sound
from fragreel.quake2.state.text import file_name

MAX_CLIENTS = 256
_INVENTORY_BYTES = 512
_SILENCED = 0x80
_VOLUME, _ATTENUATION, _POSITION, _ENTITY, _DELAY, _WIDE_INDEX = (1 << n for n in range(6))


class Op(IntEnum):
    MUZZLE_FLASH = 1
    MONSTER_FLASH = 2
    TEMP_ENTITY = 3
    LAYOUT = 4
    INVENTORY = 5
    NOP = 6
    DISCONNECT = 7
    RECONNECT = 8
    SOUND = 9
    PRINT = 10
    STUFF_TEXT = 11
    SERVER_DATA = 12
    CONFIG_STRING = 13
    BASELINE = 14
    CENTRE_PRINT = 15
    DOWNLOAD = 16
    PLAYER_INFO = 17
    PACKET_ENTITIES = 18
    FRAME = 20


_TEMP_ENTITY, _SOUND, _MUZZLE_FLASH, _PRINT = map(int, (Op.TEMP_ENTITY, Op.SOUND, Op.MUZZLE_FLASH, Op.PRINT))  # quicker


def read_sound(cursor: Cursor, dialect: Dialect, store: ConfigStore, multiview: bool = False) -> Sound:
    """A multi-view demo's own sound message always names an entity and never a position."""
    flags = cursor.u8()
    index = cursor.u16() if dialect.extended and flags & _WIDE_INDEX else cursor.u8()
    volume = cursor.u8() / 255 if flags & _VOLUME else 1.0
    attenuation = cursor.u8() / 64 if flags & _ATTENUATION else 1.0
    delay = cursor.u8() / 1000 if flags & _DELAY else 0.0
    entity, channel = divmod(cursor.u16(), 8) if multiview or flags & _ENTITY else (0, 0)
    position = cursor.position(dialect) if flags & _POSITION and not multiview else None
    return Sound(store.snapshot().sound(index), entity, channel, volume, attenuation, delay, position)


def read_message(
    op: int, cursor: Cursor, dialect: Dialect, store: ConfigStore, into: Happenings, to: int | None = None
) -> None:
    """Read one message's payload. `to` is the slot that it was sent to alone, if any."""
    if op == _TEMP_ENTITY:
        into.temp_entities.append(read_temp_entity(cursor, dialect))
    elif op == _SOUND:
        into.sounds.append(read_sound(cursor, dialect, store))
    elif op == _MUZZLE_FLASH:
        entity, kind = cursor.u16(), cursor.u8()
        into.flashes.append(MuzzleFlash(entity, kind & ~_SILENCED, bool(kind & _SILENCED)))
    elif op == _PRINT:
        into.prints.append(Print(cursor.u8(), cursor.text(), to))
    elif op == Op.CONFIG_STRING:
        index, text = cursor.u16(), cursor.text()
        if to is None:  # one sent to a single client is that client's private override
            store.set(index, text)
    elif op == Op.CENTRE_PRINT:
        if (text := cursor.text()) not in into.centre_prints[-1:]:
            into.centre_prints.append(text)
    elif op in (Op.LAYOUT, Op.STUFF_TEXT):
        cursor.text()
    elif op == Op.MONSTER_FLASH:
        cursor.take(3)
    elif op == Op.INVENTORY:
        cursor.take(_INVENTORY_BYTES)
    elif op == Op.DOWNLOAD:
        size, _percent = cursor.i16(), cursor.u8()
        cursor.take(max(size, 0))
    elif op not in (Op.NOP, Op.DISCONNECT, Op.RECONNECT):
        raise WireError(f"message {op} is unknown")


def _integer(text: str) -> int | None:
    try:
        return int(text)
    except ValueError:
        return None


def new_level(
    strings: ConfigStrings, gamedir: str, protocol: int, time: float, viewpoint: int | None, dummy: int | None
) -> Level:
    """The level that these configstrings describe, starting at `time`."""
    path = strings.model(1).replace("\\", "/")
    in_maps = path.lower().startswith("maps/") and path.lower().endswith(".bsp")
    return Level(
        map_name=file_name(path[5:-4] if in_maps else PurePosixPath(path).stem),
        title=strings.get(TITLE),
        gamedir=file_name(gamedir) or "baseq2",
        checksum=_integer(strings.get(strings.layout.checksum)) or None,
        protocol=protocol,
        max_clients=min(max(_integer(strings.get(strings.layout.max_clients)) or 1, 1), MAX_CLIENTS),
        viewpoint=viewpoint,
        dummy=dummy,
        start=time,
        end=time,
    )
