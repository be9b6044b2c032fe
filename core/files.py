"""Reading files within a limit, and writing files whole or not at all."""

import codecs
import io
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fragreel.core.errors import InputError, LimitError, Place

MEGABYTE = 1 << 20
MAX_TEXT_BYTES = 256 * MEGABYTE

SAVE_AS_UTF8 = "Save the file as UTF-8 (in Notepad: File, Save As, Encoding)."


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
    """UTF-8, with or without a byte-order mark, as text with `\\n` line ends."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"this is UTF-16 or UTF-32, not UTF-8. {SAVE_AS_UTF8}", source) from None
        line = len(error.object[: error.start + 1].splitlines())
        raise InputError(f"this line is not UTF-8. {SAVE_AS_UTF8}", Place(source, line)) from None
    if "\0" in text:
        raise InputError(f"this holds NUL bytes, so it is UTF-16 or not text at all. {SAVE_AS_UTF8}", source)
    return text


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file. XML names its own encoding, so it goes to `markup.read_xml` instead."""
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


def cache_folder() -> Path:
    from platformdirs import user_cache_path  # here, since most commands never ask

    return user_cache_path("fragreel", appauthor=False)
