"""Keeps each demo's record between runs. Whatever is wrong with the cache only costs reading a demo again."""

import gzip
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pydantic import TypeAdapter

from fragreel.core.files import cache_folder, replacing
from fragreel.quake2.assets.gamefiles import ARCHIVE_SUFFIXES, GameFiles, children
from fragreel.services.output.manifest import digest_of
from fragreel.services.pipeline.filming.signatures import RELEASE
from fragreel.services.pipeline.frags.records import DemoRecord, LevelRecord

VERSION = 1
_DECIDING = ("core", "quake2", "logger", "matcher", "patterns", "services.pipeline")
"""The packages whose code decides what a record holds."""


def file_stamp(path: Path) -> tuple[object, ...]:
    """Changes whenever the file does, even if its size and modification time are put back."""
    try:
        found = path.stat()
    except OSError:
        return (str(path),)
    return str(path.resolve()), found.st_size, found.st_mtime_ns, found.st_ctime_ns


@cache
def release_stamp() -> str:
    """A checkout changes without a new version number, so its files count too."""
    specs = filter(None, (find_spec(f"fragreel.{name}") for name in _DECIDING))
    folders = (Path(folder) for spec in specs for folder in spec.submodule_search_locations or ())
    files = [file for folder in folders for kind in ("*.py", "*.pattern") for file in folder.rglob(kind)]
    return digest_of(VERSION, RELEASE, sorted((file.name, file.stat().st_mtime_ns) for file in files))


@dataclass(frozen=True)
class _Entry:
    demo: str
    maps: str
    record: DemoRecord


_ENTRY = TypeAdapter(_Entry)


class RecordCache:
    """One object looks at each game folder once, so make a new one for each search."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "frags"
        self._map_stamp = cache(_map_stamp)

    def stamp(self, demo: Path) -> str:
        """Take it before reading the demo, so that one which grows meanwhile is read again."""
        return digest_of(release_stamp(), file_stamp(demo))

    def load(self, demo: Path, games: Sequence[Path]) -> DemoRecord | None:
        try:
            entry = _ENTRY.validate_json(gzip.decompress(self._file(demo).read_bytes()))  # gzip has a checksum
        except (OSError, EOFError, ValueError, zlib.error):
            return None
        is_current = entry.demo == self.stamp(demo) and entry.maps == self._maps(entry.record.levels, games)
        return entry.record if is_current else None

    def save(self, demo: Path, games: Sequence[Path], stamp: str, record: DemoRecord) -> None:
        with suppress(OSError, ValueError), replacing(self._file(demo)) as draft:
            draft.write_bytes(gzip.compress(_ENTRY.dump_json(_Entry(stamp, self._maps(record.levels, games), record))))

    def _file(self, demo: Path) -> Path:
        return self._folder / f"{digest_of(str(demo.resolve()))}.json.gz"

    def _maps(self, levels: Iterable[LevelRecord], games: Sequence[Path]) -> str:
        return digest_of([self._map_stamp(tuple(games), one.gamedir, one.art_folders, one.map) for one in levels])


def _map_stamp(games: tuple[Path, ...], gamedir: str, art_folders: tuple[str, ...], name: str) -> str:
    """Of every file that could hold the map or its volumes."""
    files: list[Path] = []
    for folder in GameFiles(games, gamedir, art_folders).folders:
        files += (path for entry, path in children(folder).items() if entry.endswith(ARCHIVE_SUFFIXES))
        *inner, stem = f"maps/{name}".lower().split("/")
        places = [folder]
        for part in inner:
            places = [found for place in places if (found := children(place).get(part))]
        files += (path for place in places for entry, path in children(place).items() if entry.startswith(f"{stem}."))
    return digest_of([file_stamp(file) for file in files])
