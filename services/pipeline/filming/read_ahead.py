"""Reads a command's first demo on another core, in the half second for which this one imports the renderer."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.core.files import MEGABYTE
from fragreel.services.pipeline.filming.ahead import Ahead
from fragreel.services.pipeline.sources import Source, open_source

LARGEST_FILE = 2 * MEGABYTE
"""A larger demo gains too little for the memory that unpickling its events leaves in use."""


class ReadAhead:
    """Use `open` in place of `open_source`, and `close` it."""

    def __init__(self, path: Path, games: Sequence[Path] | None) -> None:
        self._path: Path | None = None
        with suppress(OSError):  # which `open` will report
            self._path = path if path.is_file() and path.stat().st_size <= LARGEST_FILE else None
        self._ahead = Ahead([partial(_source_or_refusal, path, games)] if self._path else [])

    def open(self, path: Path, games: Sequence[Path] | None) -> Source:
        if path != self._path:
            return open_source(path, games)
        self._path = None
        if isinstance(result := self._ahead.take(), InputError):
            raise result
        return result

    def close(self) -> None:
        self._ahead.close()


def _source_or_refusal(path: Path, games: Sequence[Path] | None) -> Source | InputError:
    """If the fork raised, a bad file would be read a second time."""
    try:
        return open_source(path, games)
    except InputError as error:
        return error
