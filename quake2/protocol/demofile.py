"""Demo files: unpacking, telling the kinds apart by content, and cutting them into blocks."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fragreel.core.errors import InputError, LimitError
from fragreel.core.files import MEGABYTE, read_bytes
from fragreel.core.formats.zips import ZIP_ERRORS, read_member
from fragreel.quake2.protocol.messages import Op
from fragreel.quake2.protocol.mvd import MAGIC, MvdDecoder
from fragreel.quake2.state.frames import Frame

if TYPE_CHECKING:
    from fragreel.quake2.protocol.dm2 import Dm2Decoder

MAX_DEMO_BYTES = 128 * MEGABYTE
"""Packed or unpacked. A 3 v 3 match takes about 130 kB a minute."""

MAX_FRAMES = 216_000
"""Six hours."""

DEMO_SUFFIXES = (".mvd2", ".dm2", ".mvd2.gz", ".dm2.gz")

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_TOO_LONG = f"this demo is longer than the limit of {MAX_FRAMES // 36000} hours."
_MAX_BLOCK = 32768
_MAX_NESTING = 3
_MAX_ZIPPED_FILES = 10_000
_TEST_RELEASE_SERVER_DATA = 7
_OTHER_FORMATS = {
    b"IBSP": "a map",
    b"QBSP": "a map",
    b"PACK": "a PAK archive",
    b"IDP2": "a model",
    b"HL2DEMO": "a Source engine demo",
    b"HLDEMO": "a Half-Life demo",
    b"PBDEMS2": "a Source 2 demo",
    b"-1\n": "a Quake 1 demo",
    b"Rar!": "a RAR archive (unpack it first)",
    b"7z\xbc\xaf": "a 7-Zip archive (unpack it first)",
    b"BZh": "a bzip2 file (unpack it first)",
    b"\xfd7zXZ": "an xz file (unpack it first)",
    b"version https://git-lfs": "a Git LFS pointer",
    b"<": "XML or HTML",
}


class EmptyDemoError(InputError):
    """A recording with no frames, such as a server leaves for a map that nobody played."""


def _too_large(path: Path) -> LimitError:
    return LimitError(f"this unpacks to more than the limit of {MAX_DEMO_BYTES // MEGABYTE} MB for a demo.", path)


def _gunzipped(data: bytes, path: Path) -> bytes:
    """As much as can be inflated: a recording that is cut off or still growing has no trailer."""
    inflater, whole = zlib.decompressobj(wbits=31), bytearray()
    for start in range(0, len(data), 1024):  # in pieces, so that damage loses only what follows it
        piece = data[start : start + 1024]
        while piece:
            if inflater.eof:
                inflater = zlib.decompressobj(wbits=31)
            try:
                whole += inflater.decompress(piece)
            except zlib.error:
                if not whole:
                    raise InputError("this gzip file is damaged.", path) from None
                return bytes(whole)
            if len(whole) > MAX_DEMO_BYTES:
                raise _too_large(path)
            piece = inflater.unused_data
    return bytes(whole)


def _unzipped(data: bytes, path: Path) -> bytes:
    if data.count(b"PK\x01\x02") > _MAX_ZIPPED_FILES:  # opening it would make an object of each entry
        raise LimitError(f"this ZIP holds more than the limit of {_MAX_ZIPPED_FILES:,} files. Unpack the demo.", path)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
            demos = files if len(files) == 1 else [name for name in files if name.lower().endswith(DEMO_SUFFIXES)]
            if len(demos) != 1:
                remedy = "Unpack it, and name the demos or the folder."
                raise InputError(f"this ZIP holds {len(demos)} demos. {remedy}", path)
            return read_member(archive, archive.getinfo(demos[0]), MAX_DEMO_BYTES)
    except LimitError:
        raise _too_large(path) from None
    except ZIP_ERRORS as error:
        raise InputError(f"this ZIP cannot be read: {error}.", path) from None


def demo_bytes(path: Path) -> bytes:
    """A demo's own bytes, out of any gzip or ZIP around them."""
    return unpacked(read_bytes(path, MAX_DEMO_BYTES), path)


def unpacked(data: bytes, path: Path) -> bytes:
    for _ in range(_MAX_NESTING):
        if data.startswith(_GZIP):
            data = _gunzipped(data, path)
        elif data.startswith(_ZIP):
            data = _unzipped(data, path)
    return data


def _frames_of(decoder: "MvdDecoder | Dm2Decoder", block: bytes) -> list[Frame]:
    found = decoder.decode(block)
    return found if isinstance(found, list) else [found] if found else []


class Bookmark(NamedTuple):
    """A place between two blocks, and the decoder as it was there."""

    offset: int
    decoder: "MvdDecoder | Dm2Decoder"


class DemoReader:
    """A demo's frames. Once they are read, `warnings` says what was lost and `complete` whether it was closed.

    Without `motion`, the frames need not tell where anything is: see `MvdDecoder`.
    """

    def __init__(self, data: bytes, path: Path, motion: bool = True) -> None:
        self._data, self._path, self._motion = data, path, motion
        self.warnings: list[str] = []
        self.complete = False
        self._read = 0
        self._between_blocks: MvdDecoder | Dm2Decoder | None = None

    def bookmark(self) -> Bookmark | None:
        """The place after the latest frame, unless its block has more."""
        return Bookmark(self._read, self._between_blocks.fork()) if self._between_blocks else None

    def frames_after(self, bookmark: Bookmark | None) -> Iterator[Frame]:
        """Frames that were read before, once more. Ask for no more than there were."""
        offset, decoder = (bookmark.offset, bookmark.decoder.fork()) if bookmark else (None, self._decoder())
        for block in DemoReader(self._data, self._path)._blocks(offset):
            yield from _frames_of(decoder, block)

    def share_read(self) -> float:
        return self._read / len(self._data)

    def skim(self) -> bool:
        """Refuse what is no demo, or is too long, having decoded only its first frame. True if it was closed."""
        next(iter(self))
        count = 0
        with suppress(InputError):  # what comes before the damage is kept
            for _ in self._blocks():
                count += 1
        if count > MAX_FRAMES:
            raise LimitError(_TOO_LONG, self._path)
        return self.complete

    def __iter__(self) -> Iterator[Frame]:
        last, count = None, 0
        try:
            for count, last in enumerate(self._frames(), 1):
                if count > MAX_FRAMES:
                    raise LimitError(_TOO_LONG)
                yield last
        except InputError as error:
            if last is None or isinstance(error, LimitError):
                raise type(error)(error.message, self._path) from None
            self.warnings.append(f"{error.message} The first {last.time:.1f} s are kept.")
            return
        if last is None:
            raise EmptyDemoError("this demo holds no frames: nobody played, or it was cut off at once.", self._path)
        if not self.complete:
            self.warnings.append(f"the recording is cut off or still being written. Its {last.time:.1f} s are kept.")

    def _blocks(self, offset: int | None = None) -> Iterator[bytes]:
        data = self._data
        start, header, end_marker = (len(MAGIC), 2, 0) if data.startswith(MAGIC) else (0, 4, 0xFFFFFFFF)
        start = offset or start
        while start + header <= len(data):
            length = int.from_bytes(data[start : start + header], "little")
            start += header
            if length == end_marker:
                self.complete = True
                return
            if length > _MAX_BLOCK:
                raise InputError(f"the recording is damaged at byte {start - header}.")
            if start + length > len(data):
                return
            self._read = start + length
            yield data[start : self._read]
            start += length

    def _decoder(self) -> "MvdDecoder | Dm2Decoder":
        if self._data.startswith(MAGIC):
            return MvdDecoder(self._motion)
        from fragreel.quake2.protocol.dm2 import Dm2Decoder  # it loads every mod, which `submit` can do without

        self._refuse_other_formats()
        return Dm2Decoder()

    def _frames(self) -> Iterator[Frame]:
        decoder = self._decoder()
        for block in self._blocks():
            frames = _frames_of(decoder, block)
            for frame in frames:
                self._between_blocks = decoder if frame is frames[-1] else None
                yield frame
        if isinstance(decoder, MvdDecoder):
            return
        if decoder.server_record:
            self.complete = True  # these never have an end marker
            self.warnings.append("a serverrecord demo holds no obituaries, so it has no kills. Record with mvdrecord.")
        if decoder.damaged_blocks:
            self.warnings.append(f"{decoder.damaged_blocks} blocks held messages that could not be read.")

    def _refuse_other_formats(self) -> None:
        data = self._data
        if not data:
            raise EmptyDemoError("this file is empty.")
        plausible = len(data) > 8 and int.from_bytes(data[:4], "little") <= _MAX_BLOCK
        if plausible and data[4] == Op.SERVER_DATA:
            return
        protocol = int.from_bytes(data[5:9], "little")
        if plausible and data[4] == _TEST_RELEASE_SERVER_DATA and protocol < 26:
            raise InputError(f"this demo uses protocol {protocol}, from before the game's release, and cannot be read.")
        kind = next((name for magic, name in _OTHER_FORMATS.items() if data.startswith(magic)), None)
        raise InputError(f"this is {kind + ', ' if kind else ''}not a Quake II demo. Give a .mvd2, .mvd2.gz or .dm2.")
