"""Quake II's character set: ASCII, a second copy in another colour from 128 up, and ornaments below 32."""

from functools import lru_cache

_ORNAMENTS = {0x10: "[", 0x11: "]", 0x1D: "<", 0x1E: "=", 0x1F: ">", 0x0D: ">", 0x0B: "#", 0x7F: "<"}
_DIGITS = {0x12 + digit: str(digit) for digit in range(10)}
_PLAIN = {code: code & 0x7F for code in range(0x80, 0x100)}
_CONTROLS = dict.fromkeys((*range(0x20), 0x7F), "?")
_READABLE = dict.fromkeys(range(0x20), "\u00b7") | _ORNAMENTS | _DIGITS


def plain(text: str) -> str:
    """Text without its colour, for comparing names and prints."""
    return text if text.isascii() else text.translate(_PLAIN)


def file_name(text: str) -> str:
    """The name of a map or a mod, less the control characters that could forge a line in a log or a post."""
    return text.translate(_CONTROLS)


@lru_cache(1024)
def readable(text: str) -> str:
    """Text to show to people: no colour, no padding, and ordinary characters in place of the ornaments."""
    return plain(text).translate(_READABLE).strip()
