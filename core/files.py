"""Reading files as people save them, and writing files whole or not at all."""

import codecs
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fragreel.core.errors import InputError, LimitError

MEGABYTE = 1 << 20
MAX_TEXT_BYTES = 256 * MEGABYTE

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's content, or an `InputError` that says why not."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > limit else file.read(size + 1 if size else limit + 1)
    except FileNotFoundError:
        raise InputError("there is no such file.", path) from None
    except OSError as error:
        reason = "it is a folder" if path.is_dir() else error.strerror
        raise InputError(f"cannot read this file: {reason}.", path) from None
    if max(size, len(data)) > limit:
        raise LimitError(f"this file is larger than the limit of {limit / MEGABYTE:g} MB.", path)
    return data


def decode_text(data: bytes, source: str | Path) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte-order mark."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError:
        if encoding:
            raise InputError(f"this looks like {encoding.upper()} but is damaged. Save it as UTF-8.", source) from None
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError("this is not a text file.", source)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file that a person may have saved; see `decode_text`."""
    return decode_text(read_bytes(path, limit), path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden neighbour of `path` to write, which takes its name only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
