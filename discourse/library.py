"""Finds camera files: first in a designer's own folders, then among the built-in ones."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from fragreel import camera_series
from fragreel.core.errors import InputError, Place, check_version, did_you_mean
from fragreel.core.files import MEGABYTE, read_text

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
_CURLY = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")

Loaded = TypeVar("Loaded")
Model = TypeVar("Model", bound=BaseModel)


class Library:
    """Each kind of file has a sub-folder of that name. Loose XML files in a folder count too. Case is ignored."""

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
            self._listings[kind] = {_folded(path.stem): path for path in paths}
        return self._listings[kind]

    def find(self, kind: str, name: str, asked_at: Place | str | Path | None = None) -> Path:
        files = self.files(kind)
        if path := files.get(_folded(name).removesuffix(SUFFIXES[kind])):
            return path
        names = sorted(path.stem for path in files.values() if kind_of(path) == kind)
        hint = did_you_mean(name, names) or f" There are: {', '.join(names)}."
        raise InputError(f'there is no "{name}" among the {kind}.{hint}', asked_at)


def _folded(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def kind_of(path: Path) -> str | None:
    """What a camera file holds, going by its folder, or else by the thesis's way of naming XML files."""
    folder, name = path.parent.name.casefold(), path.name.casefold()
    if name.endswith(".xml") and name.startswith(("camaction", "cammod")):
        return "actions" if name.startswith("camaction") else "modifiers"
    if SUFFIXES.get(folder) == path.suffix.casefold():
        return folder
    return "series" if name.endswith(".xml") else None


def _files_in(folder: Path, kind: str) -> list[Path]:
    entries = sorted(folder.iterdir())
    filed = [path for sub in entries if sub.name.casefold() == kind and sub.is_dir() for path in sorted(sub.iterdir())]
    loose = entries if SUFFIXES[kind] == ".xml" else []
    return [path for path in (*loose, *filed) if path.suffix.casefold() == SUFFIXES[kind] and path.name[0] != "."]


def read_toml(path: Path, model: type[Model]) -> Model:
    """A TOML camera file as a model. Its `version` is checked here, and is no part of the model."""
    text = read_text(path, MAX_CAMERA_FILE_BYTES)
    text = text.replace("\u00a0", " ")  # as pasted from a web page
    text = "\n".join(line if '"' in line else line.translate(_CURLY) for line in text.split("\n"))
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        reason, place = str(error), Place(path)
        if found := re.search(r" \(at line (\d+), column (\d+)\)", reason):
            line = int(found[1])
            reason, place = reason[: found.start()], Place(path, line, int(found[2]), text.split("\n")[line - 1])
        raise InputError(f"this is not valid TOML: {reason}.", place) from None
    except (RecursionError, ValueError):
        raise InputError("this TOML is nested too deeply, or holds an endless number.", path) from None
    check_version(table.pop("version", CAMERA_FILE_VERSION), CAMERA_FILE_VERSION, path)
    return validated(table, model, path)


def validated(table: Mapping[str, object], model: type[Model], path: Path) -> Model:
    """A table from the TOML file at `path` as a model, or an error that points at the key at fault."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        keys = [str(key) for key in fault["loc"]]
        reason = fault["msg"].removeprefix("Value error, ").rstrip(".") + "."
        if fault["type"] == "extra_forbidden":
            reason = f"there is no such setting.{did_you_mean(keys[-1], _keys_of(model))}"
        words = [key for key in keys if not key.isdigit()]
        raise InputError(f"{'.'.join(keys)}: {reason}" if keys else reason, place_in(path, *words)) from None


def _keys_of(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    return [key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())]


def place_in(path: Path, *words: str) -> Place:
    """The place of the last of these words, each looked for after the one before, outside comments."""
    text = read_text(path, MAX_CAMERA_FILE_BYTES) if path.is_file() else ""
    code = re.sub(r"(?m)^\s*?#.*", lambda comment: re.sub(".", " ", comment[0]), text)
    place, offset = Place(path), 0
    for word in words:
        if found := re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search(code, offset):
            offset, line = found.end(), text.count("\n", 0, found.start())
            column = found.start() - text.rfind("\n", 0, found.start())
            place = Place(path, line + 1, column, text.split("\n")[line], len(word))
    return place
