"""The demos and levels that a worker process keeps loaded between tasks."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fragreel.core.narratives import Narrative
from fragreel.quake2.state.frames import Level
from fragreel.renderer.studio import Studio
from fragreel.services.pipeline.filming.story_renderer import open_studio
from fragreel.services.pipeline.frags.reading import indexed_stories
from fragreel.services.pipeline.sources import Source, open_source

KEPT_DEMOS = 4


class DemoFile(NamedTuple):
    """`stamp` changes with the file."""

    path: Path
    games: tuple[Path, ...]
    stamp: tuple[object, ...]


@lru_cache(KEPT_DEMOS)
def source_of(demo: DemoFile) -> Source:
    return open_source(demo.path, demo.games)


@lru_cache(KEPT_DEMOS)
def stories_of(demo: DemoFile) -> list[Narrative]:
    return indexed_stories(source_of(demo))


_open: dict[Level, Studio] = {}


def studio_at(source: Source, time: float) -> Studio:
    assert source.replay
    if (level := source.replay.level_at(time)) not in _open:
        while _open:
            _open.popitem()[1].close()
        _open[level] = open_studio(source, time)
    return _open[level]
