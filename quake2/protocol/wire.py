"""The protocol's primitive encodings, and the dialects that vary them."""

from dataclasses import dataclass
from struct import Struct
from struct import error as StructError  # noqa: N812

from fragreel.quake2.state.configstrings import CLASSIC, EXTENDED, Layout
from fragreel.quake2.state.frames import ZERO, Vec3
from fragreel.quake2.state.normals import NORMALS

_U16, _I16, _U32, _I32, _I8X3, _I16X3 = (Struct(code) for code in ("<H", "<h", "<I", "<i", "<3b", "<3h"))

# The deltas are most of a demo, so their commonest fields are read with these, and without a `Cursor`'s calls.
one_short = _I16.unpack_from
_DEGREES_16 = 360 / 65536
_ANGLES_8 = tuple(((byte ^ 0x80) - 0x80) * 360 / 256 for byte in range(256))


class WireError(Exception):
    """The bytes are not a message of the protocol."""


UNREADABLE = (WireError, IndexError, StructError)
"""What reading a damaged message raises: a `Cursor` does not check for the end of its data before each read."""


@dataclass(frozen=True, slots=True)
class Dialect:
    """Q2PRO's extensions, each of which includes the one before: protocols 3434, 3435 and 3436."""

    protocol: int = 34
    extended: bool = False
    wide: bool = False
    fog: bool = False

    @property
    def layout(self) -> Layout:
        return EXTENDED if self.extended else CLASSIC


class Cursor:
    """Reads one block from front to back."""

    __slots__ = ("at", "data")

    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data = data
        self.at = at

    @property
    def more(self) -> bool:
        return self.at < len(self.data)

    def u8(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def u16(self) -> int:
        self.at += 2
        value: int = _U16.unpack_from(self.data, self.at - 2)[0]
        return value

    def i16(self) -> int:
        self.at += 2
        value: int = _I16.unpack_from(self.data, self.at - 2)[0]
        return value

    def u32(self) -> int:
        self.at += 4
        value: int = _U32.unpack_from(self.data, self.at - 4)[0]
        return value

    def i32(self) -> int:
        self.at += 4
        value: int = _I32.unpack_from(self.data, self.at - 4)[0]
        return value

    def varint(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self.u8()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise WireError("a number is not terminated")

    def take(self, count: int) -> bytes:
        self.at += count
        if self.at > len(self.data):
            raise WireError("a message runs past the end of its block")
        return self.data[self.at - count : self.at]

    def text(self) -> str:
        end = self.data.find(0, self.at)
        if end < 0:
            raise WireError("a string is not terminated")
        start, self.at = self.at, end + 1
        return self.data[start:end].decode("latin-1")

    def angle8(self) -> float:
        return _ANGLES_8[self.u8()]

    def angle16(self) -> float:
        return self.i16() * _DEGREES_16

    def quarters(self) -> Vec3:
        self.at += 3
        x, y, z = _I8X3.unpack_from(self.data, self.at - 3)
        return (x / 4, y / 4, z / 4)

    def coord(self, dialect: Dialect, previous: float = 0.0) -> float:
        """A wide dialect sends either 23 absolute bits or a 15-bit step from the previous value."""
        if not dialect.wide:
            return self.i16() / 8
        word = self.i16()
        if not word & 1:
            return previous + (word >> 1) / 8
        whole = (word & 0xFFFF) | self.u8() << 16
        return (((whole ^ 0x800000) - 0x800000) >> 1) / 8

    def position(self, dialect: Dialect, previous: Vec3 = ZERO) -> Vec3:
        if dialect.wide:
            x, y, z = (self.coord(dialect, old) for old in previous)
            return (x, y, z)
        self.at += 6
        x, y, z = _I16X3.unpack_from(self.data, self.at - 6)
        return (x / 8, y / 8, z / 8)

    def direction(self) -> Vec3:
        index = self.u8()
        return NORMALS[index] if index < len(NORMALS) else ZERO
