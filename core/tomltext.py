"""TOML as people type and paste it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from fragreel.core.errors import InputError, Place

_MOST_TRIES = 50
_TYPESET = str.maketrans("\u201c\u201d\u2018\u2019\u00a0\u2212", "\"\"'' -")
_BOOLEAN = re.compile(r"(?i)^([^=#\"']+=\s*)(true|false)(?=\s*(#|$))")
_FENCE = re.compile(r"^```\w*\s*$")
_WHERE = re.compile(r" \(at line (\d+), column (\d+)\)")


def _mended(line: str) -> str:
    return _FENCE.sub("", _BOOLEAN.sub(lambda word: word[1] + word[2].lower(), line.translate(_TYPESET)))


def _hint(reason: str, line: str) -> str:
    if "\\" in line:
        return " Put a path with backslashes in single quotes."
    is_value = "=" in line and "overwrite" not in reason
    return " Text goes in quotes, and a number has no comma or unit." if is_value else ""


def parse_toml(text: str, source: str | Path) -> dict[str, Any]:
    """What is not TOML gets another try, with straight quotes, plain spaces, `true` in lower case and no code fence.

    A line that holds a straight quote is changed only if it is the one at fault.
    """
    lines, tries = text.split("\n"), 0
    while True:
        try:
            return tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError as error:
            found = _WHERE.search(reason := str(error))
        except (RecursionError, ValueError):
            raise InputError("this is nested too deeply, or holds an endless number.", source) from None
        at_fault, tries = int(found[1]) if found else 0, tries + 1
        mended = [
            _mended(line) if number == at_fault or not ('"' in line or "'" in line) else line
            for number, line in enumerate(lines, 1)
        ]
        if mended != lines and tries < _MOST_TRIES:
            lines = mended
        elif found:
            line, reason = lines[at_fault - 1], reason[: found.start()]
            place = Place(source, at_fault, int(found[2]), line)
            raise InputError(f"this is not valid TOML: {reason}.{_hint(reason, line)}", place)
        else:
            raise InputError(f"this is not valid TOML: {reason}.", source)
