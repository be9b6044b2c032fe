"""Counts the memory that a replay's frames take. The sizes are CPython's, measured on real and made-up demos."""

from collections.abc import Callable

from fragreel.core.files import MEGABYTE
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.frames import Frame
from fragreel.quake2.state.limits import DECODED, MEMORY

_FRAME, _SLOT, _ENTITY, _PLAYER, _HAPPENING, _TEMP_ENTITY, _STRING = 900, 40, 400, 1000, 200, 400, 100
_BOOKMARK = 40_000  # mostly the configstrings that run on
_MIN_TO_EXTRAPOLATE = 64 * MEGABYTE
_MARGIN = 1.5  # real demos expand evenly, so the whole is never this much less than its start suggests


def _of_strings(old: ConfigStrings | None, new: ConfigStrings) -> int:
    tables = (new.recent,) if old and old.settled is new.settled else (new.recent, new.settled)
    return _FRAME + sum(_STRING * len(table) + sum(map(len, table.values())) for table in tables)


class Footprint:
    """`decoded` is what the frames so far would take if all were kept, and `lasting` the part that has to be.

    Raises `LimitError` past a limit, or as soon as `share_read` shows that the whole would be far past it.
    """

    def __init__(self, share_read: Callable[[], float]) -> None:
        self.decoded = self.lasting = 0
        self._share_read = share_read

    @property
    def expected(self) -> float:
        """What `decoded` will come to."""
        return self.decoded / self._share_read()

    def add(self, before: Frame | None, frame: Frame, new_entities: int) -> None:
        happenings = frame.happenings
        size = _FRAME + _ENTITY * new_entities + _SLOT * len(frame.entities) + _PLAYER * len(frame.players)
        size += _HAPPENING * happenings.count + _TEMP_ENTITY * len(happenings.temp_entities)
        for one in happenings.prints:
            size += len(one.text)
        if before is None or before.strings is not frame.strings:
            strings = _of_strings(before.strings if before else None, frame.strings)
            size, self.lasting = size + strings, self.lasting + strings
        self.decoded += size

    def add_bookmark(self, records: int) -> None:
        """Of a decoder that holds so many entities and players."""
        self.lasting += _BOOKMARK + _ENTITY * records

    def check(self) -> None:
        for limit, size in ((DECODED, self.decoded), (MEMORY, self.lasting)):
            share = min(self._share_read() * _MARGIN, 1) if size > _MIN_TO_EXTRAPOLATE else 1
            limit.check(size / share / MEGABYTE)
