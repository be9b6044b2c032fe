"""Q2PRO's multi-view demos, which hold every player. A live GTV stream carries the same blocks."""

from copy import copy
from enum import IntEnum
from typing import Self

from fragreel.core.errors import InputError
from fragreel.quake2.protocol.entity_deltas import EVENT, FRAME_8, REMOVE, motion_bytes, read_entity, read_header
from fragreel.quake2.protocol.messages import Op, new_level, read_message, read_sound
from fragreel.quake2.protocol.player_deltas import VIEW_BYTES, read_multiview_state
from fragreel.quake2.protocol.wire import UNREADABLE, Cursor, Dialect, WireError
from fragreel.quake2.state.configstrings import ConfigStore
from fragreel.quake2.state.constants import DEATH_FRAMES, EntityEventKind, MoveType, Stat
from fragreel.quake2.state.frames import TICK, Entity, EntityEvent, Frame, Happenings, Level, PlayerState, Print
from fragreel.quake2.state.limits import BYTES_A_FRAME

MAGIC = b"MVD2"
PROTOCOL = 37
OLDEST_MINOR, EXTENDED_MINOR, WIDE_MINOR, FOG_MINOR = 2009, 2011, 2012, 2013
_NO_MESSAGES, _SINGLE_VIEWPOINT, _EXTENDED, _WIDE = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_END_OF_PLAYERS = 255
_NOBODY, _WALKING, _FOOTSTEP = PlayerState(), int(MoveType.NORMAL), int(EntityEventKind.FOOTSTEP)
_HEALTH = int(Stat.HEALTH)
_FRAMES_A_SECOND = round(1 / TICK)
_DEATHS = frozenset(DEATH_FRAMES)
_IS_DEATH = tuple(frame in _DEATHS for frame in range(256))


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
    """All that a server-data message resets. A removed entity or player keeps its state for the next delta.

    `entities` and `players` are handed out as they are, so a frame that changes one makes a new one.
    """

    def __init__(self, dialect: Dialect, store: ConfigStore, level: Level, motion: bool) -> None:
        self.dialect, self.store, self.level = dialect, store, level
        self.entities: dict[int, Entity] = {}
        self.players: dict[int, PlayerState] = {}
        self.changed: list[Entity] = []
        self.same_lives = False
        self._removed_entities: dict[int, Entity] = {}
        self._removed_players: dict[int, PlayerState] = {}
        self._skips_motion = not motion and not dialect.wide  # a wide delta's bits do not tell its length

    @property
    def records(self) -> int:
        return len(self.entities) + len(self._removed_entities) + 2 * (len(self.players) + len(self._removed_players))

    def fork(self) -> Self:
        twin = copy(self)
        twin.store, twin.level, twin.changed = self.store.fork(), copy(self.level), list(self.changed)
        twin._removed_entities, twin._removed_players = dict(self._removed_entities), dict(self._removed_players)
        return twin

    def read_frame(self, cursor: Cursor, happenings: Happenings) -> None:
        cursor.at += 1 + cursor.data[cursor.at]  # area portals
        self._read_players(cursor)
        before = self.entities
        strides: dict[int, int] = {}
        events = self._read_entities(cursor, strides)
        if not self._skips_motion:
            entities = self.entities = before.copy() if self.entities is before else self.entities
            for slot, state in self.players.items():  # the server leaves a living player's pose out of their entity
                if state.move_type == _WALKING and (entity := entities.get(number := slot + 1)):
                    posed = entities[number] = entity.posed_as(state, strides.get(number))
                    if posed is not entity and entity is before.get(number):
                        self.changed.append(posed)
        for number, kind in events:
            entity = self.entities.get(number) or self._removed_entities[number]
            happenings.entity_events.append(EntityEvent(number, kind, entity.origin))

    def _read_players(self, cursor: Cursor) -> None:
        data, dialect, skips, removed = cursor.data, self.dialect, self._skips_motion, self._removed_players
        players, at, dummy = self.players, cursor.at, self.level.dummy
        while (slot := data[at]) != _END_OF_PLAYERS:
            if skips and (size := VIEW_BYTES[data[at + 2]][data[at + 1]]) and (slot in players or slot == dummy):
                at += 1 + size
                continue
            if players is self.players and slot != dummy:
                players = players.copy()
            cursor.at = at + 1
            old = players.get(slot)
            state, present = read_multiview_state(cursor, dialect, old or removed.get(slot, _NOBODY))
            if present and slot != dummy:
                players[slot] = state
                if not old or old.move_type != state.move_type or (old.stats[_HEALTH] > 0) ^ (state.stats[_HEALTH] > 0):
                    self.same_lives = False
            else:
                self.same_lives &= players.pop(slot, None) is None
                removed[slot] = state
            at = cursor.at
        self.players, cursor.at = players, at + 1

    def _read_entities(self, cursor: Cursor, strides: dict[int, int]) -> list[tuple[int, int]]:
        """Most deltas give only a walking player's next frame. Those go in `strides`, to be applied with the pose."""
        dialect, skips, removed, entities = self.dialect, self._skips_motion, self._removed_entities, self.entities
        data, players = cursor.data, self.players
        events: list[tuple[int, int]] = []
        while True:
            at = cursor.at
            while data[at] == FRAME_8 and (old := entities.get(number := data[at + 1])):
                if skips:
                    if _IS_DEATH[data[at + 2]] is not (old.frame in _DEATHS):
                        break
                elif (state := players.get(number - 1)) and state.move_type == _WALKING:
                    strides[number] = data[at + 2]
                else:
                    break
                at += 3
            cursor.at = at
            bits, number = read_header(cursor, dialect)
            if not number:
                self.entities = entities
                return events
            old, at = entities.get(number), cursor.at
            if skips and old and (size := motion_bytes(bits)) is not None:
                stays = not bits & FRAME_8 or _IS_DEATH[data[at]] is (old.frame in _DEATHS)
                if stays and (not bits & EVENT or data[at + size - 1] == _FOOTSTEP):
                    cursor.at += size
                    continue
            if entities is self.entities:
                entities = entities.copy()
            entity, event = read_entity(cursor, dialect, bits, old or removed.get(number) or Entity(number))
            if number <= self.level.max_clients:
                self.same_lives &= old is not None and not bits & REMOVE and _life_sign(old) == _life_sign(entity)
            if bits & REMOVE:
                entities.pop(number, None)
                removed[number] = entity
            else:
                entities[number] = entity
                self.changed.append(entity)
                if event:
                    events.append((number, event))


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
