"""Reads what an MP4 file says of itself (ISO/IEC 14496-12). ffprobe takes 0.1 s just to start."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

_HEADER, _LONG_SIZE = struct.Struct(">I4s"), struct.Struct(">Q")
_RATE, _TICKS = (struct.Struct(">12xI"), struct.Struct(">20xI")), (struct.Struct(">20xI"), struct.Struct(">28xQ"))
"""By the box's version: the ticks in a second, in the movie's header, and a track's length, in its own."""
_CONTAINERS = (b"moov", b"trak", b"mdia", b"minf", b"stbl")
_HEAD_BYTES = 36


class Contents(NamedTuple):
    """Each is 0 for a stream that is not there."""

    frames: int
    sound_duration: float


def contents_of(path: Path) -> Contents | None:
    """None for another kind of file, and for one that is cut short or was never finished."""
    frames, sound_duration, rate, ticks, handler, is_indexed = 0, 0.0, 0, 0, b"", False
    try:
        with path.open("rb") as file:
            for kind, head in _boxes(file, 0, path.stat().st_size):
                if kind == b"mvhd":
                    (rate,) = _RATE[head[0]].unpack_from(head)
                elif kind == b"tkhd":
                    (ticks,) = _TICKS[head[0]].unpack_from(head)
                elif kind == b"hdlr":
                    handler = head[8:12]
                elif kind == b"stsz":
                    is_indexed = True
                    frames = int.from_bytes(head[8:12]) if handler == b"vide" else frames
                    sound_duration = ticks / rate if handler == b"soun" else sound_duration
    except (OSError, EOFError, struct.error, IndexError, ZeroDivisionError):
        return None
    return Contents(frames, sound_duration) if is_indexed else None


def _boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, bytes]]:
    """The kind and the first bytes of each box between two offsets, or of those within it."""
    while start < end:
        file.seek(start)
        size, kind = _HEADER.unpack(file.read(_HEADER.size))
        if size == 1:
            (size,) = _LONG_SIZE.unpack(file.read(_LONG_SIZE.size))
        if not file.tell() <= start + size <= end:
            raise EOFError
        if kind in _CONTAINERS:
            yield from _boxes(file, file.tell(), start + size)
        else:
            yield kind, file.read(_HEAD_BYTES)
        start += size
