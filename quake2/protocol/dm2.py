"""Client demos, which hold what one client saw, and the original server's `serverrecord` demos."""

from copy import copy
from typing import NamedTuple, Self

from fragreel.core.errors import InputError
from fragreel.quake2.protocol.chasing import attribute_view
from fragreel.quake2.protocol.entity_deltas import REMOVE, read_entity, read_header
from fragreel.quake2.protocol.messages import Op, new_level, read_message
from fragreel.quake2.protocol.player_deltas import read_client_state
from fragreel.quake2.protocol.wire import UNREADABLE, Cursor, Dialect, WireError
from fragreel.quake2.state.configstrings import ConfigStore
from fragreel.quake2.state.frames import TICK, Entity, EntityEvent, Frame, Happenings, Level, PlayerState
from fragreel.quake2.state.limits import BYTES_A_FRAME, FRAMES_A_BLOCK

OLDEST_PROTOCOL, NEWEST_PROTOCOL = 26, 34
EXTENDED_PROTOCOL, WIDE_PROTOCOL, FOG_PROTOCOL = 3434, 3435, 3436
_SERVER_RECORD = 2
_FRAMES_KEPT = 32
_LONGEST_GAP = 100  # ticks; a longer jump in the numbering is a paused or spliced recording, not lost packets


class _Packet(NamedTuple):
    player: PlayerState
    entities: dict[int, Entity]


_EMPTY = _Packet(PlayerState(), {})


def dialect_of(protocol: int) -> Dialect:
    if not (OLDEST_PROTOCOL <= protocol <= NEWEST_PROTOCOL or EXTENDED_PROTOCOL <= protocol <= FOG_PROTOCOL):
        raise InputError(
            f"this demo uses protocol {protocol}; Fragreel reads {OLDEST_PROTOCOL} to {NEWEST_PROTOCOL}"
            f" and Q2PRO's {EXTENDED_PROTOCOL} to {FOG_PROTOCOL}. Record with Q2PRO or the classic game."
        )
    return Dialect(protocol, protocol >= EXTENDED_PROTOCOL, protocol >= WIDE_PROTOCOL, protocol >= FOG_PROTOCOL)


class _ClientLevel:
    """All that a server-data message resets."""

    def __init__(self, cursor: Cursor) -> None:
        self.dialect = dialect_of(cursor.i32())
        cursor.i32()  # the server's count of levels
        kind, self.gamedir, slot, _title = cursor.u8(), cursor.text(), cursor.i16(), cursor.text()
        self.viewpoint = None if kind == _SERVER_RECORD else max(slot, -1)  # a relay's viewer can have no slot
        self.store = ConfigStore(self.dialect.layout)
        self.level: Level | None = None
        self.number: int | None = None
        self.latest = _EMPTY
        self._baselines: dict[int, Entity] = {}
        self._history: dict[int, _Packet] = {}

    @property
    def records(self) -> int:
        tables = (self._baselines, *(packet.entities for packet in self._history.values()))
        return len({id(entity) for table in tables for entity in table.values()}) + sum(map(len, tables)) // 10

    def fork(self) -> Self:
        twin = copy(self)
        twin.store, twin.level = self.store.fork(), copy(self.level)
        twin._baselines, twin._history = dict(self._baselines), dict(self._history)
        return twin

    def read_baseline(self, cursor: Cursor) -> None:
        bits, number = read_header(cursor, self.dialect)
        self._baselines[number] = read_entity(cursor, self.dialect, bits, Entity(number))[0]

    def read_frame(self, cursor: Cursor, happenings: Happenings) -> int:
        """Read a frame into `latest`, and return the ticks since the one before."""
        number, old = cursor.i32(), _EMPTY
        player = old.player
        if self.viewpoint is not None:
            if (base := cursor.i32()) > 0:
                old = self._history.get(base, self.latest)
            if self.dialect.protocol != OLDEST_PROTOCOL:
                cursor.u8()  # frames suppressed
            cursor.take(cursor.u8())  # connected areas
            _expect(cursor, Op.PLAYER_INFO)
            player = read_client_state(cursor, self.dialect, old.player)
        _expect(cursor, Op.PACKET_ENTITIES)
        self.latest = self._history[number] = _Packet(player, self._read_entities(cursor, old.entities, happenings))
        if len(self._history) > _FRAMES_KEPT:
            del self._history[next(iter(self._history))]
        ticks, self.number = 1 if self.number is None else number - self.number, number
        return ticks if 1 <= ticks <= _LONGEST_GAP else 1

    def _read_entities(self, cursor: Cursor, old: dict[int, Entity], happenings: Happenings) -> dict[int, Entity]:
        entities = dict(old)
        while True:
            bits, number = read_header(cursor, self.dialect)
            if not number:
                return entities
            if bits & REMOVE:
                entities.pop(number, None)
                continue
            start = old.get(number) or self._baselines.get(number) or Entity(number)
            entities[number], event = read_entity(cursor, self.dialect, bits, start)
            if event:
                happenings.entity_events.append(EntityEvent(number, event, entities[number].origin))

    def entities_and_players(self, max_clients: int) -> tuple[dict[int, Entity], dict[int, PlayerState]]:
        view, entities = self.latest
        if self.viewpoint is None:
            return entities, {}
        return attribute_view(view, entities, self.store.snapshot(), self.viewpoint, max_clients)


def _expect(cursor: Cursor, op: Op) -> None:
    if cursor.u8() != op:
        raise WireError("a frame is malformed")


class Dm2Decoder:
    """Turns blocks into frames. Time runs on from 0 across changes of level, and counts frames that were lost."""

    def __init__(self) -> None:
        self.damaged_blocks = 0
        self._state: _ClientLevel | None = None
        self._happenings = Happenings()
        self._tick = -1
        self._pending_bytes = 0  # bytes that wait for their frame; a download between levels leaves none

    def fork(self) -> Self:
        """A decoder that goes on from here by itself."""
        twin = copy(self)
        twin._state, twin._happenings = self._state and self._state.fork(), self._happenings.fork()
        return twin

    @property
    def records(self) -> int:
        """The entities that it holds, with ten references to one as another."""
        return self._state.records if self._state else 0

    @property
    def server_record(self) -> bool:
        return self._state is not None and self._state.viewpoint is None

    def decode(self, block: bytes) -> list[Frame]:
        """The block's frames: normally one. A message that cannot be read costs only the rest of its block."""
        cursor, frames, waiting = Cursor(block), list[Frame](), self._happenings.count
        try:
            while cursor.more:
                self._read(cursor, frames)
        except UNREADABLE:
            self.damaged_blocks += 1
        if frames:
            self._pending_bytes = 0
        elif self._happenings.count > waiting:
            self._pending_bytes += len(block)
            BYTES_A_FRAME.check(self._pending_bytes)
        if frames and self._state and frames[-1].level is self._state.level:
            frames[-1].strings = self._state.store.snapshot()
            self._happenings = Happenings()
        return frames

    def _read(self, cursor: Cursor, frames: list[Frame]) -> None:
        op = cursor.u8()
        if op == Op.SERVER_DATA:
            self._state, self._happenings = _ClientLevel(cursor), Happenings()
        elif (state := self._state) is None:
            raise WireError("it does not start with the server's data")
        elif op == Op.BASELINE:
            state.read_baseline(cursor)
        elif op == Op.FRAME:
            if frames and frames[-1].happenings is self._happenings:
                self._happenings = Happenings()
            self._tick += state.read_frame(cursor, self._happenings)
            frames.append(self._frame(state))
            FRAMES_A_BLOCK.check(len(frames))
        else:
            read_message(op, cursor, state.dialect, state.store, self._happenings)

    def _frame(self, state: _ClientLevel) -> Frame:
        time, strings = round(self._tick * TICK, 1), state.store.snapshot()
        if state.level is None:
            state.level = new_level(strings, state.gamedir, state.dialect.protocol, time, state.viewpoint, None)
        state.level.end = time
        return Frame(time, state.level, strings, *state.entities_and_players(state.level.max_clients), self._happenings)
