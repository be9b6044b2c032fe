"""Makes the pictures and sounds that one story needs. With several jobs, each process has a renderer of its own."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial
from pathlib import Path

from fragreel.core.tracks import Track
from fragreel.renderer.base.ffmpeg import Stop
from fragreel.renderer.base.pixels import write_jpeg
from fragreel.renderer.output.films import VideoOptions, filming
from fragreel.renderer.output.footage import Footage, write_take, write_take_sound
from fragreel.renderer.output.storyboards import storyboard
from fragreel.renderer.output.thumbnails import thumbnail
from fragreel.renderer.output.transitions import write_edges
from fragreel.renderer.picture import Quality
from fragreel.renderer.studio import Studio
from fragreel.services.base.processes import Progress
from fragreel.services.pipeline.filming.source_cache import SourceCache
from fragreel.services.pipeline.filming.tasks import BackgroundTask
from fragreel.services.pipeline.sources import Source

log = logging.getLogger(__name__)


class FileKind(StrEnum):
    PLAN = "plan"
    TRACK = "track"
    VIDEO = "video"
    MASTER = "master"  # the video before it is made to fit a size
    EDGES = "edges"
    THUMBNAIL = "thumbnail"
    STORYBOARD = "storyboard"
    TAKE = "take"
    TAKE_SOUND = "take sound"


@dataclass(frozen=True)
class PendingFile:
    """One file, to be written at `draft`. `name` is the one that it will have."""

    kind: FileKind
    name: str
    track: Track
    draft: Path


@dataclass(frozen=True)
class RenderTask:
    """The files that one story still needs."""

    stem: str
    demo: Path
    files: tuple[PendingFile, ...]
    video: VideoOptions
    footage: Footage


def open_studio(source: Source, time: float, quality: Quality = Quality.DEFAULT) -> Studio:
    """For the level that is being played at `time`."""
    assert source.replay
    level = source.replay.level_at(time)
    files, bsp = source.files(level), source.map(level)
    return Studio(source.replay, level, files, bsp, source.stage(time), source.events, quality)


class StoryRenderer:
    """Keeps one level loaded: the last that was asked for."""

    def __init__(self, sources: SourceCache, quality: Quality) -> None:
        self._sources, self._quality = sources, quality
        self._demo: Path | None = None
        self._studio: Studio | None = None
        self._driver = ""

    def source(self, demo: Path) -> Source:
        """Another demo's level is closed first, since it holds that demo in memory."""
        if demo != self._demo:
            self.close()
            self._demo = demo
        return self._sources.load(demo)

    def studio(self, demo: Path, track: Track) -> Studio:
        return self._studio_at(demo, track.cameras[len(track.cameras) // 2].time)

    def prepare(self, demo: Path, time: float) -> None:
        """Load the level that is played at `time`."""
        self._studio_at(demo, time).painter  # noqa: B018 (loaded when first asked for)

    def _studio_at(self, demo: Path, time: float) -> Studio:
        source = self.source(demo)
        if self._studio is None or self._studio.level is not self._studio.replay.level_at(time):
            self.close()
            self._studio = open_studio(source, time, self._quality)
        return self._studio

    def begin(self, task: RenderTask, progress: Progress) -> BackgroundTask[frozenset[str]]:
        """Draw a task's files, and leave its video to be encoded. The result is the art that had stand-ins."""
        studio = self.studio(task.demo, task.files[0].track)
        try:
            if self._driver != studio.painter.description:
                self._driver = studio.painter.description
                log.info("Drawing with %s.", self._driver)
            with ExitStack() as encoding:
                stops = [stop for file in task.files if (stop := _write(file, task, studio, progress, encoding))]
                missing = studio.missing
                return BackgroundTask(partial(_finish, encoding.pop_all(), missing), *stops)
        except BaseException:
            # Whatever state the failure left must not reach the next story.
            self.close()
            raise

    def close(self) -> None:
        studio, self._studio = self._studio, None
        if studio:
            studio.close()


def _write(file: PendingFile, task: RenderTask, studio: Studio, progress: Progress, encoding: ExitStack) -> Stop | None:
    """A video is left in `encoding`, and the result stops its encoder."""
    track, draft, report = file.track, file.draft, partial(progress, file.name)
    match file.kind:
        case FileKind.VIDEO | FileKind.MASTER:
            return encoding.enter_context(filming(track, studio, draft, task.video, report))
        case FileKind.EDGES:
            write_edges(track, studio, draft, task.video)
        case FileKind.THUMBNAIL:
            write_jpeg(draft, thumbnail(track, studio, task.video))
        case FileKind.STORYBOARD:
            write_jpeg(draft, storyboard(track, studio, task.video))
        case FileKind.TAKE:
            write_take(track, studio, draft, task.video.size, task.footage, report)
        case FileKind.TAKE_SOUND:
            write_take_sound(track, studio, draft, task.footage)
    return None


def _finish(encoding: ExitStack, missing: frozenset[str]) -> frozenset[str]:
    with encoding:
        return missing


@cache
def _child_renderer(sources: Path, quality: Quality) -> StoryRenderer:
    return StoryRenderer(SourceCache(sources), quality)


def render_in_child(sources: Path, quality: Quality, task: RenderTask, progress: Progress) -> frozenset[str]:
    """A whole task, in a process of the pool. `sources` is the folder of the parent's `SourceCache`."""
    return _child_renderer(sources, quality).begin(task, progress).result()
