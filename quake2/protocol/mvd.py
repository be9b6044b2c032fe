"""Q2PRO's multi-view demos, which hold every player. A live GTV stream carries the same blocks."""

from copy import copy
from enum import IntEnum
from typing import Self

from fragreel.core.errors import InputError
from fragreel.quake2.protocol.entity_deltas import EVENT, FRAME_8, REMOVE, motion_bytes, read_entity, read_header
from fragreel.quake2.protocol.messages import Op, new_level, read_message, read_sound
from fragreel.quake2.protocol.player_table import GONE, NEW_STATS, RESTATED, STEPPED, PlayerTable, quarters
from fragreel.quake2.protocol.wire import UNREADABLE, Cursor, Dialect, WireError
from fragreel.quake2.state.configstrings import ConfigStore
from fragreel.quake2.state.constants import DEATH_FRAMES, EntityEventKind, MoveType, Stat
from fragreel.quake2.state.frames import TICK, Entity, EntityEvent, Frame, Happenings, Level, PlayerState, Print, record
from fragreel.quake2.state.limits import BYTES_A_FRAME

MAGIC = b"MVD2"
PROTOCOL = 37
OLDEST_MINOR, EXTENDED_MINOR, WIDE_MINOR, FOG_MINOR = 2009, 2011, 2012, 2013
_NO_MESSAGES, _SINGLE_VIEWPOINT, _EXTENDED, _WIDE = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_NOBODY, _WALKING, _FOOTSTEP = PlayerState(), int(MoveType.NORMAL), int(EntityEventKind.FOOTSTEP)
_HEALTH = int(Stat.HEALTH)
_FRAMES_A_SECOND = round(1 / TICK)
_DEATHS = frozenset(DEATH_FRAMES)


class MvdOp(IntEnum):
    NOP = 1
    SERVER_DATA = 4
    CONFIG_STRING = 5
    FRAME = 6
    UNICAST = 8
    UNICAST_RELIABLE = 9
    MULTICAST = 10
    MULTICAST_HEARING = 11
    MULTICAST_SIGHT = 12
    MULTICAST_RELIABLE = 13
    MULTICAST_HEARING_RELIABLE = 14
    MULTICAST_SIGHT_RELIABLE = 15
    SOUND = 16
    PRINT = 17


# As plain numbers, since looking up a member of an enum takes as long as reading a message's first field.
_SERVER_DATA, _FRAME, _SOUND = int(MvdOp.SERVER_DATA), int(MvdOp.FRAME), int(MvdOp.SOUND)
_FORWARDED = frozenset(range(MvdOp.UNICAST, MvdOp.MULTICAST_SIGHT_RELIABLE + 1))
_TO_ONE = frozenset(map(int, (MvdOp.UNICAST, MvdOp.UNICAST_RELIABLE)))
_TO_ALL = frozenset(map(int, (MvdOp.MULTICAST, MvdOp.MULTICAST_RELIABLE)))


def _life_sign(body: Entity) -> tuple[int, bool]:
    return body.models[0], body.frame in _DEATHS


class _MultiViewLevel:
    """All that a server-data message resets. A removed entity keeps its state for the next delta.

    `entities` and `players` are handed out as they are, so a frame that changes one makes a new one.
    """

    def __init__(self, dialect: Dialect, store: ConfigStore, level: Level, motion: bool) -> None:
        self.dialect, self.store, self.level = dialect, store, level
        self.entities: dict[int, Entity] = {}
        self.players: dict[int, PlayerState] = {}
        self.changed: list[Entity] = []
        self.same_lives = False
        self._removed_entities: dict[int, Entity] = {}
        self._table, self._motion = PlayerTable(dialect, level.dummy, motion), motion
        self._skips_motion = not motion and not dialect.wide  # a wide delta's bits do not tell its length

    @property
    def records(self) -> int:
        return len(self.entities) + len(self._removed_entities) + 2 * len(self.players) + self._table.size // 400

    def fork(self) -> Self:
        twin = copy(self)
        twin.store, twin.level, twin.changed = self.store.fork(), copy(self.level), list(self.changed)
        twin._removed_entities, twin._table = dict(self._removed_entities), self._table.fork()
        return twin

    def read_frame(self, cursor: Cursor, happenings: Happenings) -> None:
        cursor.at += 1 + cursor.data[cursor.at]  # area portals
        before = self.entities
        self._read_players(cursor, happenings.entity_events)
        self._read_entities(cursor, before, happenings.entity_events)

    def _read_players(self, cursor: Cursor, events: list[EntityEvent]) -> None:
        """With their bodies, since the server leaves a walking player's pose out of their entity."""
        players = self.players = self.players.copy()
        entities = self.entities = self.entities.copy() if self._motion else self.entities
        for x, y, z, pitch, yaw, roll, slot, news, offset, kick, gun_frame, turn, stride in self._table.changes(cursor):
            if news & GONE:
                self.same_lives &= players.pop(slot, None) is None
                continue
            old = self._restated(slot) if news & RESTATED else players[slot]
            move_type, _, _, _, _, gun, _, gun_offset, _, blend, fov, view_flags, stats = old
            if news & NEW_STATS:
                was_alive, stats = stats[_HEALTH] > 0, self._table.stats(slot)
                self.same_lives &= was_alive is (stats[_HEALTH] > 0)
            origin, view = (x, y, z), (pitch, yaw, roll)
            players[slot] = record(PlayerState, (
                move_type, origin, quarters(offset), view, quarters(kick),
                gun, gun_frame, gun_offset, quarters(turn), blend, fov, view_flags, stats,
            ))  # fmt: skip
            if move_type != _WALKING or not self._motion:
                continue
            if body := entities.get(slot + 1):
                number, models, frame, skin, effects, fx, _, _, old_origin, sound, solid, alpha, scale = body
                entities[number] = record(Entity, (
                    number, models, frame if stride < 0 else stride, skin, effects, fx,
                    origin, (pitch / 3, yaw, 0.0), old_origin, sound, solid, alpha, scale,
                ))  # fmt: skip
                if news & STEPPED:
                    events.append(record(EntityEvent, (number, _FOOTSTEP, origin)))

    def _restated(self, slot: int) -> PlayerState:
        old = self.players.get(slot)
        new = self._table.restated(slot, (old or _NOBODY).stats)
        self.same_lives &= old is not None and old.move_type == new.move_type
        return new

    def _read_entities(self, cursor: Cursor, before: dict[int, Entity], events: list[EntityEvent]) -> None:
        dialect, skips, removed, entities = self.dialect, self._skips_motion, self._removed_entities, self.entities
        data, max_clients = cursor.data, self.level.max_clients
        while True:
            bits, number = read_header(cursor, dialect)
            if not number:
                return
            old, at = entities.get(number), cursor.at
            if skips and old and (size := motion_bytes(bits)) is not None:
                stays = not bits & FRAME_8 or (data[at] in _DEATHS) is (old.frame in _DEATHS)
                if stays and (not bits & EVENT or data[at + size - 1] == _FOOTSTEP):
                    cursor.at += size
                    continue
            if entities is before:
                entities = self.entities = entities.copy()
            entity, event = read_entity(cursor, dialect, bits, old or removed.get(number) or Entity(number))
            if number <= max_clients:
                self.same_lives &= old is not None and not bits & REMOVE and _life_sign(old) == _life_sign(entity)
            if bits & REMOVE or not old:
                self._table.set_body(number - 1, not bits & REMOVE)
            if bits & REMOVE:
                entities.pop(number, None)
                removed[number] = entity
                continue
            if (state := self.players.get(number - 1)) and state.move_type == _WALKING:
                entity = entity.posed_as(state)
            entities[number] = entity
            self.changed.append(entity)
            if event:
                events.append(EntityEvent(number, event, entity.origin))


class MvdDecoder:
    """Turns blocks into frames, one at a time. Time runs on from 0 across changes of level.

    Without `motion` it passes over the deltas that only move, turn or animate something, which are most of them. Its
    frames then tell truly who is there, whether they live, what they hold and their stats, but not where anything is,
    nor any footstep or temp entity.
    """

    def __init__(self, motion: bool = True) -> None:
        self._motion = motion
        self._unwanted = () if motion else (int(Op.TEMP_ENTITY),)
        self._state: _MultiViewLevel | None = None
        self._happenings = Happenings()
        self._frames = 0
        self._pending_bytes = 0  # bytes that wait for their frame

    def fork(self) -> Self:
        """A decoder that goes on from here by itself."""
        twin = copy(self)
        twin._state, twin._happenings = self._state and self._state.fork(), self._happenings.fork()
        return twin

    @property
    def records(self) -> int:
        """The entities that it holds, with a player as two."""
        return self._state.records if self._state else 0

    @property
    def _time(self) -> float:
        return self._frames / _FRAMES_A_SECOND

    def decode(self, block: bytes) -> Frame | None:
        """The block's frame, or None if it has none. After an `InputError`, later blocks cannot be trusted."""
        cursor, has_frame, length = Cursor(block), False, len(block)
        try:
            while cursor.at < length:
                has_frame |= self._read(cursor)
        except UNREADABLE as error:
            reason = error if isinstance(error, WireError) else "a message is cut short"
            raise InputError(f"the recording is damaged at {self._time:.1f} s ({reason}).") from None
        if not has_frame or (state := self._state) is None:
            self._pending_bytes += len(block) if self._happenings.count else 0
            BYTES_A_FRAME.check(self._pending_bytes)
            return None
        self._pending_bytes = 0
        state.level.end = time = self._time
        shown = state.store.snapshot(), state.entities, state.players, self._happenings
        frame = Frame(time, state.level, *shown, None, state.changed, state.same_lives)
        self._frames, self._happenings = self._frames + 1, Happenings([], [], [], [], [], [])
        state.changed, state.same_lives = [], True
        return frame

    def _read(self, cursor: Cursor) -> bool:
        """Read one message, and say whether it held a frame."""
        extra, op = (byte := cursor.u8()) >> 5, byte & 31
        if op == _SERVER_DATA:
            self._start_level(cursor, extra)
            return True
        if (state := self._state) is None:
            raise WireError("it does not start with the server's data")
        if op == _FRAME:
            state.read_frame(cursor, self._happenings)
        elif op in _FORWARDED:
            self._read_forwarded(cursor, state, op, cursor.u8() + 256 * extra)
        elif op == _SOUND:
            self._happenings.sounds.append(read_sound(cursor, state.dialect, state.store, multiview=True))
        elif op == MvdOp.CONFIG_STRING:
            state.store.set(cursor.u16(), cursor.text())
        elif op == MvdOp.PRINT:
            self._happenings.prints.append(Print(cursor.u8(), cursor.text()))
        elif op != MvdOp.NOP:
            raise WireError(f"message {op} is unknown")
        return op == _FRAME

    def _read_forwarded(self, cursor: Cursor, state: _MultiViewLevel, op: int, length: int) -> None:
        to = cursor.u8() if op in _TO_ONE else None
        if to is None and op not in _TO_ALL:
            cursor.u16()  # the leaf that it was sent from
        body = Cursor(cursor.take(length))
        if length and body.data[0] in self._unwanted:
            return
        # What one player alone sees or hears is not part of the world, but their prints can be obituaries.
        into = self._happenings
        if to is not None:
            into = Happenings(into.prints, [], [], [], [], into.centre_prints)
        try:
            while body.at < length:
                read_message(body.u8(), body, state.dialect, state.store, into, to)
        except UNREADABLE:  # a mod's own message: its length is known, so nothing else is lost
            return

    def _start_level(self, cursor: Cursor, extra: int) -> None:
        major, minor = cursor.i32(), cursor.u16()
        if major != PROTOCOL or not OLDEST_MINOR <= minor <= FOG_MINOR:
            raise InputError(
                f"this multi-view demo has version {major}/{minor}; Fragreel reads {PROTOCOL}/{OLDEST_MINOR}"
                f" to {PROTOCOL}/{FOG_MINOR}."
            )
        flags = cursor.u16() if minor >= WIDE_MINOR else extra
        extended = minor >= EXTENDED_MINOR and bool(flags & _EXTENDED)
        wide = extended and minor >= WIDE_MINOR and bool(flags & _WIDE)
        dialect = Dialect(extended=extended, wide=wide, fog=wide and minor >= FOG_MINOR)
        server_count, gamedir, dummy = cursor.i32(), cursor.text(), cursor.i16()
        store = ConfigStore(dialect.layout)
        while (index := cursor.u16()) != dialect.layout.end:
            store.set(index, cursor.text())
        level = new_level(store.snapshot(), gamedir, PROTOCOL, self._time, None, dummy if dummy >= 0 else None)
        level.server_count, level.lacks_messages = server_count, bool(flags & _NO_MESSAGES)
        self._state, self._happenings = _MultiViewLevel(dialect, store, level, self._motion), Happenings()
        self._state.read_frame(cursor, self._happenings)
        if flags & _SINGLE_VIEWPOINT:
            level.viewpoint = min(self._state.players, default=0)
