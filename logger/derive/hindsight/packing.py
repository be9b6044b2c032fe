"""Keeps the fields of a long recording's events packed, in an eighth of the memory."""

import marshal
import zlib
from collections.abc import ItemsView, Iterator, Mapping
from functools import lru_cache
from typing import Any

from fragreel.core.events import Event, Value

UNPACKED_EVENTS = 10_000
"""So many events of a recording stay as they are, which is all of most."""

_BATCH = 64  # events of one type, since a reader who wants one of them often wants its neighbours


@lru_cache(48)
def _unpacked(packed: bytes) -> list[dict[str, Value]]:
    rows: list[dict[str, Value]] = marshal.loads(zlib.decompress(packed))
    return rows


class _Batch:
    __slots__ = ("rows",)

    def __init__(self) -> None:
        self.rows: list[dict[str, Value]] | bytes = []


class _PackedFields(Mapping[str, Value]):
    __slots__ = ("_batch", "_index")

    def __init__(self, batch: _Batch, index: int) -> None:
        self._batch, self._index = batch, index

    def __reduce__(self) -> tuple[type, tuple[_Batch, int]]:
        return _PackedFields, (self._batch, self._index)

    def _row(self) -> dict[str, Value]:
        rows = self._batch.rows
        return (_unpacked(rows) if isinstance(rows, bytes) else rows)[self._index]

    def __getitem__(self, name: str) -> Value:
        return self._row()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._row())

    def __len__(self) -> int:
        return len(self._row())

    def __contains__(self, name: object) -> bool:
        return name in self._row()

    def __repr__(self) -> str:
        return repr(self._row())

    def get(self, name: str, default: Any = None) -> Any:
        rows = self._batch.rows  # as `_row`, since matching calls this many times for each event
        return (_unpacked(rows) if isinstance(rows, bytes) else rows)[self._index].get(name, default)

    def items(self) -> ItemsView[str, Value]:
        return self._row().items()


class Packer:
    """Makes one recording's events."""

    def __init__(self) -> None:
        self._open: dict[str, _Batch] = {}

    def event(self, kind: str, number: int, time: float, fields: dict[str, Value]) -> Event:
        """`fields` must not be changed afterwards."""
        if number < UNPACKED_EVENTS:
            return Event(kind, number, time, fields)
        batch = self._open.get(kind) or self._open.setdefault(kind, _Batch())
        rows = batch.rows
        assert isinstance(rows, list)
        rows.append(fields)
        if len(rows) == _BATCH:
            batch.rows = zlib.compress(marshal.dumps(rows), 1)
            del self._open[kind]
        return Event(kind, number, time, _PackedFields(batch, len(rows) - 1))
