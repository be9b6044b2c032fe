"""Finds camera files: first in a designer's own folders, then among the built-in ones."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from fragreel import camera_series
from fragreel.core.errors import InputError, Place, did_you_mean
from fragreel.core.files import MEGABYTE

BUILT_IN = Path(camera_series.__file__).parent
CAMERA_FILE_VERSION = 1
MAX_CAMERA_FILE_BYTES = MEGABYTE
SUFFIXES = {
    "series": ".xml",
    "actions": ".xml",
    "modifiers": ".xml",
    "idioms": ".toml",
    "shots": ".toml",
    "styles": ".toml",
}

_OPENING_BYTES = 1 << 16
_OTHER_XML = re.compile(rb"<(atmessage|narratives|camera-events)")
_IDIOM = re.compile(rb"^[ \t]*(actors[ \t]*=|\[[ \t]*states)", re.MULTILINE)

Loaded = TypeVar("Loaded")


class Library:
    """Each kind of file has a sub-folder of that name. Loose XML files and idioms count too. Case is ignored."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self.folders = (*folders, BUILT_IN)
        for folder in self.folders:
            if not folder.is_dir():
                raise InputError("there is no such folder of camera files.", folder)
        self._listings: dict[str, dict[str, Path]] = {}
        self._loaded: dict[Path, Any] = {}

    def remembered(self, path: Path, load: Callable[[], Loaded]) -> Loaded:
        """What `load` makes of a file, which is read only once."""
        if path not in self._loaded:
            self._loaded[path] = load()
        loaded: Loaded = self._loaded[path]
        return loaded

    def files(self, kind: str) -> Mapping[str, Path]:
        """Every file of one kind, by its lower-case name without the suffix."""
        if kind not in self._listings:
            paths = (path for folder in reversed(self.folders) for path in _files_in(folder, kind))
            self._listings[kind] = {folded_name(path.stem): path for path in paths}
        return self._listings[kind]

    def named(self, kind: str, name: str) -> Path | None:
        return self.files(kind).get(folded_name(name).removesuffix(SUFFIXES[kind]))

    def find(self, kind: str, name: str, asked_at: Place | str | Path | None = None) -> Path:
        if path := self.named(kind, name):
            return path
        names = sorted(path.stem for path in self.files(kind).values() if kind_of(path) == kind)
        raise InputError(f'there is no "{name}" among the {kind}.{did_you_mean(name, names, or_list=True)}', asked_at)


def folded_name(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def kind_of(path: Path) -> str | None:
    """What a camera file holds, going by its folder, or else by the thesis's way of naming XML files."""
    folder, name = path.parent.name.casefold(), path.name.casefold()
    if name.endswith(".xml") and name.startswith(("camaction", "cammod")):
        return "actions" if name.startswith("camaction") else "modifiers"
    if SUFFIXES.get(folder) == path.suffix.casefold():
        return folder
    if name.endswith(".toml"):
        return "idioms" if _IDIOM.search(_opening(path)) else None
    return "series" if name.endswith(".xml") else None


def is_designers(path: Path) -> bool:
    """Whether a camera file is neither a built-in one nor an unchanged copy of it."""
    if path.is_relative_to(BUILT_IN):
        return False
    return _opening(path).split() != _opening(BUILT_IN / str(kind_of(path)) / path.name).split()


def _opening(path: Path) -> bytes:
    """A file's start in lower case, in any encoding, to tell what it is. One that cannot be read is empty."""
    try:
        with path.open("rb") as file:
            return file.read(_OPENING_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").lower()
    except OSError:
        return b""


def _is_loose(path: Path, kind: str) -> bool:
    """A designer's folder also holds logs, plans and settings."""
    if kind == "idioms":
        return kind_of(path) == kind
    return SUFFIXES[kind] == ".xml" and not _OTHER_XML.search(_opening(path))


def _files_in(folder: Path, kind: str) -> list[Path]:
    entries = sorted(folder.iterdir())
    filed = [path for sub in entries if sub.name.casefold() == kind and sub.is_dir() for path in sorted(sub.iterdir())]
    loose = [path for path in entries if path.suffix.casefold() == SUFFIXES[kind] and _is_loose(path, kind)]
    return [path for path in (*loose, *filed) if path.suffix.casefold() == SUFFIXES[kind] and path.name[0] != "."]
