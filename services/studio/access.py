"""The files that the studio may read. Each is judged by where it really is, after links and `..`."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.services.pipeline.cuts.model import CUT_SUFFIX, Cut
from fragreel.services.pipeline.sources import demo_paths

log = logging.getLogger(__name__)


class OutsideError(InputError):
    """A file is not among those that the studio was given."""


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links


def is_nameable(path: Path) -> bool:
    """Old servers and archives leave names that are not UTF-8, which neither a cut file nor the page can hold."""
    return not re.search("[\ud800-\udfff]", f"{path}{real(path)}")


def name_of(cut: Path) -> str:
    return cut.name.removesuffix(CUT_SUFFIX).removesuffix(".toml")


def files_of(cut: Cut) -> Iterator[Path]:
    """Every file and folder that filming it would read, but for the game's."""
    yield from (clip.demo for clip in cut.clips)
    yield from (*cut.film.patterns, *cut.film.add, *filter(None, [cut.film.series]))
    if cut.music:
        yield cut.music.file


class Access:
    """It allows what was named on the command line, and the folder for songs that are chosen in the browser.

    So that a cut can be opened alone, it also allows the files that it names at the start, if they are in its folder.
    """

    def __init__(self, demos: Sequence[Path], music: Sequence[Path], cut_path: Path, cut: Cut) -> None:
        for path in (*demos, *music):
            if not path.exists():
                raise InputError("there is no such file or folder.", path)
        home = real(cut_path.parent)
        self.song_folder = home / f"{name_of(cut_path)}.music"
        own = [path for path in map(real, files_of(cut)) if path.is_relative_to(home)]
        self.roots = tuple(dict.fromkeys([*map(real, (*demos, *music)), self.song_folder]))
        self._own = {*own}
        found: list[Path] = []
        for path in demos:
            with suppress(InputError):  # a folder may be there for its songs
                found += demo_paths([path])
        for path in (path for path in found if not self.allows(path)):
            why = "it is a link to outside the folders given" if is_nameable(path) else "its path is not UTF-8"
            log.warning("%s is left out, since %s.", os.fsencode(path).decode(errors="replace"), why)
        named = (clip.demo for clip in cut.clips if clip.demo.is_file())
        self.demos = list(dict.fromkeys(real(path) for path in (*found, *named) if self.allows(path)))

    def allows(self, path: Path) -> bool:
        found = real(path)
        return is_nameable(path) and (found in self._own or any(map(found.is_relative_to, self.roots)))

    def checked(self, path: Path) -> Path:
        """Where it really is."""
        if "\0" in str(path) or not self.allows(path):
            raise OutsideError(
                f"{path} is outside the folders that the studio was given. Start the studio again with its folder."
            )
        return real(path)

    def check(self, cut: Cut) -> None:
        for path in files_of(cut):
            found = self.checked(path)
            for inner in found.rglob("*") if found.is_dir() else ():
                if not real(inner).is_relative_to(found):
                    self.checked(inner)
