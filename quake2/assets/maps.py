"""Finds the very build of the map that a level was played on."""

from collections.abc import Iterable
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.quake2.assets.bsp import Bsp, map_checksum, parse_bsp
from fragreel.quake2.assets.gamefiles import BASES, GameFiles
from fragreel.quake2.assets.installs import is_rerelease
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.state.frames import Level

_KEPT = 4  # maps, and mods' folders


class MissingMapError(InputError):
    """The game folders hold no readable map of that name and checksum."""


class Maps:
    """The maps and other files in some game folders. One object can serve many demos.

    It keeps the outcome of its latest lookups, so make a new one to find a map that has been added since.
    """

    def __init__(self, roots: Iterable[Path]) -> None:
        self.roots = tuple(roots)
        self._files: dict[tuple[str, tuple[str, ...]], GameFiles] = {}
        self._loaded: dict[tuple[str, str, int | None], Bsp | str] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Maps, (self.roots,)

    def files(self, level: Level) -> GameFiles:
        if (key := (level.gamedir, mod_of(level).art_folders)) not in self._files:
            self._files = dict([*self._files.items(), (key, GameFiles(self.roots, *key))][-_KEPT:])
        return self._files[key]

    def load(self, level: Level) -> Bsp:
        key = (level.gamedir, level.map_name, level.checksum)
        if key not in self._loaded:
            self._loaded = dict([*self._loaded.items(), (key, self._find(level))][-_KEPT:])
        if isinstance(found := self._loaded[key], str):
            raise MissingMapError(found)
        return found

    def _find(self, level: Level) -> Bsp | str:
        """The map, or the message that says why there is none."""
        path, files = f"maps/{level.map_name}.bsp", self.files(level)
        others, damage = [], None
        for data in files.copies(path):
            try:
                bsp = parse_bsp(data, path)
            except InputError as error:
                damage = error
                continue
            if level.checksum in (None, checksum := map_checksum(data)):
                return bsp
            others.append(checksum)
        places = ", ".join(map(str, files.folders or self.roots))
        if others and any(map(is_rerelease, files.folders)):
            return (
                f"{places} is the 2023 re-release, whose {path} differs from the one that this demo was played on."
                " Give the classic game with -g: in Steam, it is the Quake 2 folder that holds rerelease."
            )
        if others:
            return (
                f"{path} in {places} is another build of the map (checksum {others[0]}; the demo needs"
                f" {level.checksum}). Copy the server's own {path} there, or add its folder with -g."
            )
        if damage:
            return f"{path} in {places}: {damage.message}"
        if unreadable := files.read_error(path):
            return unreadable
        where = f"is not in {places}" if places else "is needed"
        bases = " or ".join(name for name in mod_of(level).art_folders if name in BASES)
        return f"{path} {where}. Give the folder that holds {bases} with -g, or copy the map there."
