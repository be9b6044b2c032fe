"""Reads the settings file, and writes a first one."""

import json
import os
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from fragreel.core.errors import InputError
from fragreel.core.files import MEGABYTE, read_text
from fragreel.core.formats.tomlfile import TomlFile
from fragreel.services.base.ownership import give_to_owner_of
from fragreel.services.settings.model import VERSION, Profile, Settings

SECRETS = frozenset({"webhook", "token", "password"})
MAX_DEPTH = 8

Keys = tuple[str | int, ...]

_VARIABLE = re.compile(r"\$(?:\$(?=\{)|\{(\w+)(?::-([^}]*))?\})")
_ADDED = {"opt_out", "add", "skip"}
_SPELLINGS = {"servers": "server", "game": "games", "folder": "folders"}


def read_settings(path: Path, *, secrets: bool = True) -> Settings:
    """Relative paths start at the file's folder. Without `secrets`, their variables need not be set."""
    if not path.exists():
        raise InputError("there is no such file. Write one with `fragreel init`, or name yours with --config.", path)
    file = TomlFile(read_text(path, MEGABYTE), path, has_secrets=True)
    table = _normalised(file.table(VERSION), (), file, secrets)
    servers = table.get("server", [])
    if isinstance(servers, dict):
        servers = [servers]
    if isinstance(servers, list):
        shared = {key: table[key] for key in Profile.model_fields if key in table}
        table["server"] = [_merged(shared, server) for server in servers]
    return file.validated(table, Settings, {"folder": path.absolute().parent})


def _merged(shared: object, own: object) -> object:
    if isinstance(shared, dict) and isinstance(own, dict):
        merged = shared | {key: _merged(shared.get(key), value) for key, value in own.items()}
        return merged | {key: _as_list(shared[key]) + _as_list(own[key]) for key in _ADDED & set(shared) & set(own)}
    return own


def _as_list(given: object) -> list[object]:
    return given if isinstance(given, list) else [given]


def _normal_key(key: str, parents: Keys) -> str:
    if parents == ("aliases",):  # a player's name
        return key
    key = re.sub(r"[\s-]+", "_", key.strip().lower())
    is_of_a_server = not parents or (parents[0] == "server" and all(isinstance(one, int) for one in parents[1:]))
    key = "colour" if key == "color" else "timezone" if key == "time_zone" else key
    return _SPELLINGS.get(key, key) if is_of_a_server else key


def _normalised(value: Any, keys: Keys, file: TomlFile, secrets: bool) -> Any:
    """Keys in their plain spelling, and the environment's variables filled in."""

    def variable(found: re.Match[str]) -> str:
        name, fallback = found[1], found[2]
        if name is None:
            return "$"
        if not (os.environ.get(name) or fallback is not None) and (secrets or keys[-1] not in SECRETS):
            remedy = f"Set it, or write ${{{name}:-}} to do without it."
            raise InputError(f"the environment variable {name} is not set. {remedy}", file.place_of(*keys))
        return os.environ.get(name) or fallback or ""

    if len(keys) > MAX_DEPTH:
        raise InputError("this is nested too deeply.", file.source)
    if isinstance(value, str):
        return _VARIABLE.sub(variable, value)
    if isinstance(value, list):
        return [_normalised(item, (*keys, index), file, secrets) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    table: dict[str, Any] = {}
    for spelled, item in value.items():
        if (key := _normal_key(spelled, keys)) in table:
            raise InputError(f"{key} is set twice, spelled two ways.", file.place_of(*keys, key))
        table[key] = _normalised(item, (*keys, key), file, secrets)
    return table


def write_first_settings(path: Path, games: Sequence[Path], folders: Sequence[Path], gtv: str, options: str) -> None:
    """Write the commented settings file, never over another. `options` are what Q2PRO needs for this mod."""
    text = resources.files(__package__).joinpath("fragreel.toml").read_text(encoding="utf-8")
    text = text.replace("+set sv_mvd_spawn_dummy 0", options)
    given = {
        "games = []": [str(game.resolve()) for game in games],
        "folders = []": [str(folder.resolve()) for folder in folders],
        'gtv = ""': gtv,
    }
    for line, value in given.items():
        text = text.replace(f"\n{line}", f"\n{line.split()[0]} = {json.dumps(value, ensure_ascii=False)}", 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o640)) as file:
            file.write(text)
    except FileExistsError:
        raise InputError("this file exists already. Edit it, or name another with --config.", path) from None
    give_to_owner_of(path, path.parent)
