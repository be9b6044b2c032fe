"""Plans one story, and works out which of its files the output folder still needs."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.core.narratives import Narrative
from fragreel.core.tracks import Track, track_json
from fragreel.discourse.files.planfile import plans_xml
from fragreel.discourse.model.plans import CameraEvent
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.output.encoding import X264, hardware_encoder
from fragreel.renderer.output.films import VideoOptions
from fragreel.renderer.output.footage import Footage
from fragreel.renderer.output.takes import takes
from fragreel.services.output.listing import Highlight
from fragreel.services.output.manifest import Manifest, OutputFile, digest_of, file_digest
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.signatures import RELEASE, art_signature
from fragreel.services.pipeline.filming.story_renderer import FileKind, PendingFile, RenderTask
from fragreel.services.pipeline.filming.tasks import BackgroundTask
from fragreel.services.pipeline.planning import plan_stories, plan_story, track_of
from fragreel.services.pipeline.players import ExcludedPlayers
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import hero_names

log = logging.getLogger(__name__)

LEVEL_MARGIN = 1.0
"""Seconds by which a track may run past its level, whose first or last picture is then held."""


@dataclass(frozen=True)
class Story:
    """A narrative to film: all of `window` if it has one, and by `track` if that is made already.

    `request` stands for what the user asked for. With the pattern and events, it tells this story from others.
    """

    demo: Path
    request: str
    narrative: Narrative
    window: tuple[float, float] | None = None
    track: Track | None = None


@dataclass
class PlannedStory:
    """A story's files, each with its draft, or None if it is in place. `pending` are the drafts yet to be made."""

    highlight: Highlight
    drafts: dict[OutputFile, Path | None] = field(default_factory=dict)
    pending: list[PendingFile] = field(default_factory=list)
    unnamed: frozenset[str] = frozenset()


class StoryPlanner:
    """Plans the stories of one run. `_kinds` are the kinds of file that the run was asked for."""

    def __init__(self, manifest: Manifest, options: FilmOptions) -> None:
        self._manifest, self._options = manifest, options
        self._art_signature = cache(art_signature)
        self._early: tuple[Story, BackgroundTask[CameraEvent]] | None = None
        self._kinds = {FileKind.PLAN, FileKind.TRACK}
        self._kinds |= {FileKind.VIDEO, FileKind.THUMBNAIL} if options.makes_videos else set()
        self._kinds |= {FileKind.STORYBOARD} if options.storyboard else set()
        self._kinds |= {FileKind.TAKE, FileKind.TAKE_SOUND} if options.makes_footage else set()

    @cached_property
    def _video_options(self) -> VideoOptions:
        options, encoder = self._options, None
        if options.encoder == "hardware" and options.makes_videos:
            if encoder := hardware_encoder(options.size):
                log.info("Encoding with %s.", encoder.codec)
            else:
                log.warning("no hardware encoder works on this machine, so x264 is used.")
        return VideoOptions(options.size, options.captions, options.music, encoder)

    @cached_property
    def _music_digest(self) -> str | None:
        return file_digest(self._options.music) if self._options.music else None

    def plan(self, story: Story, stem: str, source: Source) -> PlannedStory:
        if source.replay is None and self._kinds > {FileKind.PLAN, FileKind.TRACK}:
            raise InputError("an event log has no pictures. Give the match's demo.", source.path)
        planned, track = PlannedStory(_entry(story)), story.track
        if track is None:
            plan = replace(self._early_or_new(story, source), rank=int(stem.partition("-")[0]))
            self._add_text(planned, FileKind.PLAN, f"{stem}.plan.xml", plans_xml([plan]))
            track = track_of(source, plan, self._options.fps) if source.replay else None
        if track is not None:
            self._add_text(planned, FileKind.TRACK, f"{stem}.track.json", track_json(track))
            self._add_pictures(planned, stem, track, source)
        names = {file.kind: file.name for file in planned.drafts}
        planned.highlight = replace(
            planned.highlight,
            video=names.get(FileKind.VIDEO),
            track=names.get(FileKind.TRACK),
            thumbnail=names.get(FileKind.THUMBNAIL),
            plan=names.get(FileKind.PLAN),
            storyboard=names.get(FileKind.STORYBOARD),
            footage=tuple(file.name for file in planned.drafts if file.kind in (FileKind.TAKE, FileKind.TAKE_SOUND)),
        )
        return planned

    def task(self, planned: PlannedStory, stem: str, demo: Path) -> RenderTask:
        video = replace(self._video_options, unnamed=planned.unnamed)
        return RenderTask(stem, demo, tuple(planned.pending), video, self._options.footage or Footage())

    def plan_early(self, story: Story, before: Story, source: Source) -> None:
        """Start planning a story on another thread, which runs while the drawing of `before` waits for the driver.

        Only within one level: the threads then share nothing but its replay and stage, and read no archive together.
        """
        if story.track is None and story.demo == before.demo and source.replay:
            level, level_before = (source.replay.level_at(one.narrative.start) for one in (story, before))
            if level is level_before:
                self._early = story, BackgroundTask(partial(self._camera_event, story, source))

    def _early_or_new(self, story: Story, source: Source) -> CameraEvent:
        early, self._early = self._early, None
        return early[1].future.result() if early and early[0] is story else self._camera_event(story, source)

    def _camera_event(self, story: Story, source: Source) -> CameraEvent:
        options = replace(self._options.plan, aspect=self._options.aspect)
        if story.window:
            return plan_story(source, story.narrative, options, story.window)
        return plan_stories(source, [story.narrative], options)[0]

    def _add_text(self, planned: PlannedStory, kind: FileKind, name: str, text: str) -> None:
        file = OutputFile(name, digest_of(text), kind, planned.highlight.request)
        planned.drafts[file] = draft = None if self._manifest.is_current(file) else self._manifest.draft(file)
        if draft:
            draft.write_text(text, encoding="utf-8", newline="\n")

    def _add_pictures(self, planned: PlannedStory, stem: str, track: Track, source: Source) -> None:
        assert source.replay
        times = [camera.time for camera in track.cameras]
        level, options = source.replay.level_at(times[len(times) // 2]), self._options
        if outside := [time for time in times if not level.start - LEVEL_MARGIN <= time <= level.end + LEVEL_MARGIN]:
            raise InputError(
                f"a camera is at {outside[0]:g} s, but {level.map_name} is played from {level.start:g} to "
                f"{level.end:g} s of this demo. Keep a track's times within one level.",
                source.path,
            )
        start, end = (track.events[0].timestamp, track.events[-1].timestamp) if track.events else (times[0], times[-1])
        duration = round(track.duration, 3)
        names = CaptionContent(track, source.events, source.replay).names() if options.captions else set()
        planned.unnamed = frozenset(filter(ExcludedPlayers(source.events, options.stories.without).covers, names))
        named = tuple(sorted(names - planned.unnamed))
        planned.highlight = replace(
            planned.highlight, map=level.map_name, duration=duration, start=start, end=end, named=named
        )
        art = self._art_signature(tuple(source.files(level).folders))
        look = (RELEASE, source.replay.fingerprint, art, options.size, options.quality, *sorted(planned.unnamed))
        for kind, name, filmed, settings in self._possible_files(stem, track, source, level.start):
            file = OutputFile(name, digest_of(kind.value, filmed, look, settings), kind, planned.highlight.request)
            # What an earlier run made stays listed while it is up to date, but a dry run lists no video.
            if self._manifest.is_current(file) and not (options.dry_run and kind is FileKind.VIDEO):
                planned.drafts[file] = None
            elif kind in self._kinds:
                copy = self._manifest.copy(file)
                planned.drafts[file] = draft = copy or self._manifest.draft(file)
                planned.pending += [] if copy else [PendingFile(kind, name, filmed, draft)]

    def _possible_files(
        self, stem: str, track: Track, source: Source, time: float
    ) -> Iterator[tuple[FileKind, str, Track, object]]:
        """Each file that a track can give: its kind, its name, its own track, and the options that shape it."""
        options = self._options
        encoder = options.encoder, X264[options.quality]  # a reel joins only videos that were encoded alike
        yield FileKind.VIDEO, f"{stem}.mp4", track, (options.captions, encoder, self._music_digest)
        yield FileKind.THUMBNAIL, f"{stem}.jpg", track, options.captions
        yield FileKind.STORYBOARD, f"{stem}.storyboard.jpg", track, options.captions
        if options.makes_footage and (footage := options.footage):
            rate = float(footage.rate(track.fps))
            for number, take in enumerate(takes(track, source.stage(time), rate, options.aspect, footage.handles), 1):
                yield FileKind.TAKE, f"{stem}.footage/{number:02d}{footage.suffix}", take, (footage.codec, rate)
                yield FileKind.TAKE_SOUND, f"{stem}.footage/{number:02d}.wav", take, rate


def _entry(story: Story) -> Highlight:
    """What is known of a story before it is planned."""
    narrative = story.narrative
    return Highlight(
        demo=story.demo.name,
        map="",
        pattern=narrative.pattern,
        title=narrative.title,
        score=narrative.score,
        players=narrative.players,
        events=tuple(event.flat() for event in narrative.events),
        duration=0.0,
        video=None,
        track=None,
        description=narrative.description,
        parts=dict(narrative.parts),
        reasons=dict(narrative.reasons),
        heroes=hero_names(narrative),
        start=narrative.start if narrative.events else 0.0,
        end=narrative.end if narrative.events else 0.0,
        request=story.request,
    )
