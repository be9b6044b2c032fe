"""Finds camera files: first in a designer's own folders, then among the built-in ones."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from fragreel import camera_series
from fragreel.core.errors import InputError, Place, check_version, did_you_mean
from fragreel.core.files import MEGABYTE, read_text
from fragreel.core.tomltext import parse_toml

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
    table = parse_toml(read_text(path, MAX_CAMERA_FILE_BYTES), path)
    for key in [key for key in table if key.lower() == "version"]:
        check_version(table.pop(key), CAMERA_FILE_VERSION, path)
    return validated(table, model, path)


def validated(table: Mapping[str, object], model: type[Model], path: Path) -> Model:
    """A table from the TOML file at `path` as a model, or an error that points at the key at fault."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        if (lowered := _lowered(table, error)) != table:
            return validated(lowered, model, path)
        fault = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")  # a misspelt key is also missed
        keys = [str(key) for key in fault["loc"]]
        reason = fault["msg"].removeprefix("Value error, ").rstrip(".") + "."
        if fault["type"] == "extra_forbidden":
            reason = f"there is no such setting.{did_you_mean(keys[-1], _keys_of(model))}"
        words = [key for key in keys if not key.isdigit()]
        raise InputError(f"{'.'.join(keys)}: {reason}" if keys else reason, place_in(path, *words)) from None


def _lowered(table: Mapping[str, object], error: ValidationError) -> Mapping[str, object]:
    """A copy with the keys and keywords that were refused in lower case. The designer's own names are left alone."""
    table = deepcopy(table)
    for fault in reversed(error.errors()):
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            *above, key = fault["loc"]
            holder: Any = table
            for step in above:
                holder = holder[step]
            if fault["type"] == "extra_forbidden" and str(key).lower() not in holder:
                holder[str(key).lower()] = holder.pop(key)
            elif fault["type"] in ("literal_error", "enum"):
                holder[key] = holder[key].lower()
    return table


def _keys_of(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    return [key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())]


def place_in(path: Path, *words: str) -> Place:
    """The place of the last of these words, each looked for after the one before, outside comments."""
    text = read_text(path, MAX_CAMERA_FILE_BYTES) if path.is_file() else ""
    code = re.sub(r"(?m)^\s*?#.*", lambda comment: re.sub(".", " ", comment[0]), text)
    place, offset = Place(path), 0
    for word in words:
        if found := re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])", re.IGNORECASE).search(code, offset):
            offset, line = found.end(), text.count("\n", 0, found.start())
            column = found.start() - text.rfind("\n", 0, found.start())
            place = Place(path, line + 1, column, text.split("\n")[line], len(word))
    return place
