"""Opens what the user names: a demo or an XML log, and the game folders that go with it.

What needs NumPy or lxml is imported when it is used, since `fragreel info` only wants `demo_paths`.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.core.stage import Stage
from fragreel.logger.derive.deriver import derive_events
from fragreel.quake2.protocol.demofile import DEMO_SUFFIXES
from fragreel.quake2.replay.replay import Replay, read_replay
from fragreel.quake2.state.frames import Level

if TYPE_CHECKING:
    from fragreel.quake2.assets.bsp import Bsp
    from fragreel.quake2.assets.gamefiles import GameFiles
    from fragreel.quake2.assets.maps import Maps

log = logging.getLogger(__name__)

Opener = Callable[[Path, Sequence[Path] | None], "Source"]


@dataclass(frozen=True)
class Source:
    """A demo or a log, and its events. A log has no `replay`, so it can be matched and planned but not filmed."""

    path: Path
    events: Sequence[Event]
    replay: Replay | None
    maps: Maps
    _stages: dict[Level, Stage] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __reduce__(self) -> tuple[object, ...]:
        return Source, (self.path, self.events, self.replay, self.maps)

    def files(self, level: Level) -> GameFiles:
        return self.maps.files(level)

    def map(self, level: Level) -> Bsp:
        """Raises `MissingMapError`, an `InputError`, if the game folders lack that build of the map."""
        return self.maps.load(level)

    def stage(self, time: float) -> Stage:
        """The level that is being played at `time`. It needs the map."""
        from fragreel.quake2.replay.stage import ReplayStage

        if self.replay is None:
            raise InputError("an event log does not say where anyone is. Give the match's demo.", self.path)
        level = self.replay.level_at(time)
        if level not in self._stages:
            self._stages[level] = ReplayStage(self.replay, level, self.map(level))
        return self._stages[level]


def game_folders(games: Iterable[Path] | None, demo: Path) -> list[Path]:
    """The folders given or, with none, those that can be found."""
    from fragreel.quake2.assets.installs import find_games

    given = [Path(game) for game in games or ()]
    for game in given:
        if not game.is_dir():
            problem = "this is a file" if game.exists() else "there is no such folder"
            raise InputError(f"{problem}. Give -g the folder that holds baseq2 or baseaq.", game)
    if not given and (given := find_games(demo)):
        log.info("Using the game files in %s", ", ".join(map(str, given)))
    return given


def open_source(path: Path | str, games: Iterable[Path] | None = None) -> Source:
    """Read a demo or an XML log, told apart by content. `games` hold `baseq2`; with none, we look for the game."""
    from fragreel.core.formats.markup import is_xml
    from fragreel.quake2.assets.maps import Maps

    path = Path(path)
    if is_xml(path):
        from fragreel.core.formats.eventlog import read_events
        from fragreel.logger.schema import SCHEMA

        return Source(path, read_events(path, SCHEMA), None, Maps(games or ()))
    replay = read_replay(path)
    maps = Maps(game_folders(games, path))
    return Source(path, derive_events(replay, maps), replay, maps)


def open_sources(
    paths: Sequence[Path],
    games: Sequence[Path] | None,
    on_error: Callable[[Path, InputError], None],
    opened: Opener = open_source,
) -> Iterator[Source]:
    """One at a time. Among several, one that cannot be read goes to `on_error`, and the rest go on."""
    for path in paths:
        try:
            yield opened(path, games)
        except InputError as error:
            if len(paths) == 1:
                raise
            on_error(path, error)


def demo_paths(paths: Iterable[Path]) -> list[Path]:
    """The files named, with each folder replaced by the demos anywhere within it, in order of name."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.is_dir():
            found.append(path)
            continue
        named = (one for one in path.rglob("*") if one.name.lower().endswith(DEMO_SUFFIXES) and one.is_file())
        if not (demos := sorted(one for one in named if not one.name.startswith("._"))):
            raise InputError(f"this folder holds no demos ({', '.join(DEMO_SUFFIXES)}).", path)
        found += demos
    return list(dict.fromkeys(found))
