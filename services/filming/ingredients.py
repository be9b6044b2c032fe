"""What goes into a film besides its track, so that a second run can tell when that has changed."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from fragreel.services.output.ledger import recipe_of

_ART_FOLDERS = ("env", "models", "pics", "players", "sound", "sprites", "textures")
_ARCHIVES = (".pak", ".pkz")


@cache
def release() -> str:
    return metadata.version("fragreel")


def _art_files(mod_folder: Path) -> Iterator[Path]:
    for child in mod_folder.iterdir():
        if child.suffix.lower() in _ARCHIVES:
            yield child
        elif child.name.lower() in _ART_FOLDERS:
            yield from (Path(folder, name) for folder, _, names in os.walk(child) for name in names)


def _stamp(path: Path) -> tuple[str, int, int]:
    try:
        status = path.stat()
    except OSError:
        return path.name, 0, 0
    return path.name, status.st_size, status.st_mtime_ns


def art_signature(mod_folders: Iterable[Path]) -> str:
    """Changes when art or sounds are added or replaced, but not when a server writes its logs and demos there."""
    return recipe_of([sorted(map(_stamp, _art_files(folder))) for folder in mod_folders if folder.is_dir()])
