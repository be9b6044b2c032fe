"""Plans one story, and works out which of its files the output folder still needs."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import takewhile
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.core.narratives import Narrative
from fragreel.core.stage import Stage
from fragreel.core.tracks import Card, Track, track_json
from fragreel.discourse.files.planfile import plans_xml
from fragreel.discourse.model.plans import CameraEvent
from fragreel.discourse.playback.retiming import opening_hold
from fragreel.discourse.playback.tracks import numbered
from fragreel.renderer.base.segments import showings_of
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.output.encoding import X264, hardware_encoder
from fragreel.renderer.output.films import VideoOptions
from fragreel.renderer.output.footage import Footage
from fragreel.renderer.output.shrinking import check_room
from fragreel.renderer.output.soundtrack import Mix
from fragreel.renderer.output.takes import takes
from fragreel.renderer.output.timelines import TakeFile
from fragreel.renderer.output.transitions import Transition
from fragreel.services.output.listing import Highlight
from fragreel.services.output.manifest import PRIVATE, Manifest, OutputFile, digest_of, file_digest
from fragreel.services.pipeline.filming.ahead import Ahead, can_fork
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.signatures import RELEASE, art_signature
from fragreel.services.pipeline.filming.story_renderer import FileKind, PendingFile, RenderTask
from fragreel.services.pipeline.planning import plan_stories, plan_story, track_of
from fragreel.services.pipeline.players import ExcludedPlayers
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import hero_names

log = logging.getLogger(__name__)

LEVEL_MARGIN = 1.0
"""Seconds by which a track may run past its level, whose first or last picture is then held."""
TITLE_SECONDS = 2.5


@dataclass(frozen=True)
class Story:
    """A narrative to film: all of `window` if it has one, and by `track` or `plan` if that is made already.

    `request` stands for what the user asked for. With the pattern and events, it tells this story from others, unless
    it is a clip of a cut, which has an `identity`, and may be listed under the `kept_request` of the film that it
    replaces. `transition` leads into it, in a reel.

    The last fields come from its layout: the plan as `fitted` to the music, the demo time of its `payoff`, the seconds
    of music `played` when its own video starts, and the frames that a reel adds to it.
    """

    demo: Path
    request: str
    narrative: Narrative
    window: tuple[float, float] | None = None
    track: Track | None = None
    plan: CameraEvent | None = None
    identity: str = ""
    kept_request: str | None = None
    captions: bool = True
    card: str = ""
    game_volume: float = 1.0
    transition: Transition = "fade"
    fitted: CameraEvent | None = None
    payoff: float | None = None
    played: float = 0.0
    slip: int = 0


@dataclass
class PlannedStory:
    """A story's files, each with its draft, or None if it is in place. `pending` are the drafts yet to be made."""

    story: Story
    highlight: Highlight
    video: VideoOptions
    drafts: dict[OutputFile, Path | None] = field(default_factory=dict)
    pending: list[PendingFile] = field(default_factory=list)
    takes: list[TakeFile] = field(default_factory=list)


def directed(story: Story, source: Source, options: FilmOptions) -> CameraEvent:
    """Its plan, before that is fitted to any music."""
    wanted = replace(options.plan, aspect=options.aspect)
    if story.plan is None and story.window:
        return plan_story(source, story.narrative, wanted, story.window)
    return story.plan or plan_stories(source, [story.narrative], wanted)[0]


def track_of_story(story: Story, plan: CameraEvent, source: Source, fps: int) -> Track:
    """A title card lies over the still picture with which its plan opens, and the title follows it."""
    track = track_of(source, plan, fps)
    if not story.card:
        return track
    still = round(opening_hold(plan.camera_actions[0]), 3)
    title = [Card(still, min(still + TITLE_SECONDS, track.duration), plan.title, kind="label")]
    return replace(track, cards=(Card(0.0, still, story.card), *title * bool(story.captions and plan.title)))


class StoryPlanner:
    """Plans the stories of one run. `_kinds` are the kinds of file that the run was asked for."""

    def __init__(self, manifest: Manifest, options: FilmOptions) -> None:
        self._manifest, self._options = manifest, options
        self._art_signature = cache(art_signature)
        self._early: list[Story] = []
        self._ahead = Ahead[CameraEvent](())
        self._own: tuple[Story, CameraEvent] | None = None
        self._kinds = {FileKind.PLAN, FileKind.TRACK}
        self._video_kind = FileKind.MASTER if options.max_bytes and options.makes_videos else FileKind.VIDEO
        self._kinds |= {self._video_kind, FileKind.THUMBNAIL} if options.makes_videos else set()
        self._kinds |= {FileKind.STORYBOARD} if options.storyboard else set()
        self._kinds |= {FileKind.TAKE, FileKind.TAKE_SOUND} if options.makes_footage else set()

    def keep_edges(self) -> None:
        """For a reel whose stories do not all meet through black."""
        self._kinds |= {FileKind.EDGES} if self._options.reel and self._options.makes_videos else set()

    @cached_property
    def _video_options(self) -> VideoOptions:
        options, encoder = self._options, None
        if options.encoder == "hardware" and options.makes_videos:
            if encoder := hardware_encoder(options.size):
                log.info("Encoding with %s.", encoder.codec)
            else:
                log.warning("no hardware encoder works on this machine, so x264 is used.")
        return VideoOptions(options.size, options.captions, encoder=encoder, brand=options.brand)

    @cached_property
    def _music_digest(self) -> str | None:
        return file_digest(self._options.music) if self._options.music else None

    @cached_property
    def _brand_digest(self) -> tuple[object, ...]:
        brand = self._options.brand
        return (brand.name, brand.colour, brand.logo and file_digest(brand.logo)) if brand else ()

    def plan(self, story: Story, stem: str, source: Source) -> PlannedStory:
        if source.replay is None and self._kinds > {FileKind.PLAN, FileKind.TRACK}:
            raise InputError("an event log has no pictures. Give the match's demo.", source.path)
        video = replace(self._video_options, captions=story.captions and self._options.captions, cards=bool(story.card))
        planned, track, fps = PlannedStory(story, _entry(story), video), story.track, self._options.fps
        if track is None:
            planned.story = replace(story, plan=(plan := self._early_or_new(story, source)))
            plan = replace(story.fitted or plan, rank=int(stem.partition("-")[0]))
            if source.replay:
                track = track_of_story(story, plan, source, fps)
                plan = numbered(plan, source.stage(track.cameras[0].time), fps)
            self._add_text(planned, FileKind.PLAN, f"{stem}.plan.xml", plans_xml([plan]))
        if track is not None:
            self._add_text(planned, FileKind.TRACK, f"{stem}.track.json", track_json(track))
            self._add_pictures(planned, stem, track, source)
        names = {file.kind: file.name for file in planned.drafts}
        planned.highlight = replace(
            planned.highlight,
            video=f"{stem}.mp4" if self._video_kind in names else None,
            track=names.get(FileKind.TRACK),
            thumbnail=names.get(FileKind.THUMBNAIL),
            plan=names.get(FileKind.PLAN),
            storyboard=names.get(FileKind.STORYBOARD),
            footage=tuple(file.name for file in planned.drafts if file.kind in (FileKind.TAKE, FileKind.TAKE_SOUND)),
        )
        return planned

    def task(self, planned: PlannedStory, stem: str, demo: Path) -> RenderTask:
        return RenderTask(stem, demo, tuple(planned.pending), planned.video, self._options.footage or Footage())

    def plan_early(
        self, story: Story, following: Sequence[Story], source: Source, prepare: Callable[[], None] | None
    ) -> None:
        """Before `story` is planned and filmed, start on the stories after it, unless that is under way.

        Where a fork can plan `story` too, this process spends the wait on `prepare`, and on its share of the rest.
        Only within one level: the two sides then share nothing but its replay and stage, and read no archive together.
        """
        if self._early or not story.narrative.events or not (replay := source.replay):
            return
        level = replay.level_at(story.narrative.start)

        def is_near(other: Story) -> bool:
            return other.demo == story.demo and replay.level_at(other.narrative.start) is level

        early = list(takewhile(is_near, filter(_needs_plan, following)))
        prepare = prepare if _needs_plan(story) and can_fork() else None
        own = early.pop(0) if prepare and len(early) > 1 else None
        if not (early := [story, *early] if prepare else early):
            return
        with suppress(Exception):  # which each story's own turn will report
            source.stage(story.narrative.start)
            self.close()
            self._ahead = Ahead([partial(directed, one, source, self._options) for one in early])
            self._early = early
            if prepare:
                prepare()
                self._art_signature(tuple(source.files(level).folders))
            self._own = (own, directed(own, source, self._options)) if own else None

    def close(self) -> None:
        """Stop any planning ahead."""
        self._early, self._own = [], None
        self._ahead.close()

    def _early_or_new(self, story: Story, source: Source) -> CameraEvent:
        if self._early and self._early[0] is story:
            del self._early[0]
            return self._ahead.take()
        if self._own and self._own[0] is story:
            return self._own[1]
        plan = directed(story, source, self._options)
        self._ahead.resume()
        return plan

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
        names = CaptionContent(track, source.events, source.replay).names() if planned.video.captions else set()
        unnamed = frozenset(filter(ExcludedPlayers(source.events, options.stories.without).covers, names))
        named = tuple(sorted(names - unnamed))
        planned.video = replace(planned.video, unnamed=unnamed, mix=self._mix(planned.story, track))
        if options.max_bytes and options.makes_videos:
            check_room(options.max_bytes, track.frame_count, track.fps)
        planned.highlight = replace(
            planned.highlight, map=level.map_name, duration=duration, start=start, end=end, named=named
        )
        art = self._art_signature(tuple(source.files(level).folders))
        look = (RELEASE, source.replay.fingerprint, art, options.size, options.quality, *sorted(unnamed))
        for kind, name, filmed, settings in self._possible_files(planned, stem, track, source.stage(level.start)):
            content = FileKind.VIDEO if kind is FileKind.MASTER else kind  # so that either can be copied from the other
            file = OutputFile(name, digest_of(content.value, filmed, look, settings), kind, planned.highlight.request)
            if kind is FileKind.TAKE:
                planned.takes.append(TakeFile(name, filmed.cameras[0].time, filmed.frame_count))
            # What an earlier run made stays listed while it is up to date, but a dry run lists no video.
            if self._manifest.is_current(file) and not (options.dry_run and kind is FileKind.VIDEO):
                planned.drafts[file] = None
            elif kind in self._kinds:
                copy = self._manifest.copy(file)
                planned.drafts[file] = draft = copy or self._manifest.draft(file)
                planned.pending += [] if copy else [PendingFile(kind, name, filmed, draft)]

    def _mix(self, story: Story, track: Track) -> Mix:
        """A track that came ready has no known pay-off, so the music gives way to each of its kills."""
        kills = [event.hit_time for event in track.events if event.type == "kill"]
        times = (kills if story.payoff is None else [story.payoff]) if self._options.music else []
        payoffs = sorted({round(frame / track.fps, 4) for time in times for frame in showings_of(track, time)})
        return Mix(self._options.song(story.played), story.game_volume, tuple(payoffs))

    def _possible_files(
        self, planned: PlannedStory, stem: str, track: Track, stage: Stage
    ) -> Iterator[tuple[FileKind, str, Track, object]]:
        """Each file that a track can give: its kind, its name, its own track, and the options that shape it."""
        options, mix = self._options, planned.video.mix
        captions = planned.video.captions, *self._brand_digest
        encoder = options.encoder, X264[options.quality]  # a reel joins only videos that were encoded alike
        song = mix.music and (self._music_digest, mix.music.start, mix.music.volume, mix.music.played, mix.payoffs)
        name = f"{stem}.mp4" if self._video_kind is FileKind.VIDEO else f"{PRIVATE}/{stem}.mp4"
        yield self._video_kind, name, track, (captions, encoder, song, mix.game_volume)
        yield FileKind.THUMBNAIL, f"{stem}.jpg", track, planned.video.captions
        yield FileKind.STORYBOARD, f"{stem}.storyboard.jpg", track, captions
        if FileKind.EDGES in self._kinds:
            yield FileKind.EDGES, f"{PRIVATE}/{stem}.edges.mp4", track, captions
        if options.makes_footage and (footage := options.footage):
            rate = float(footage.rate(track.fps))
            for number, take in enumerate(takes(track, stage, rate, options.aspect, footage.handles), 1):
                yield FileKind.TAKE, f"{stem}.footage/{number:02d}{footage.suffix}", take, (footage.codec, rate)
                yield FileKind.TAKE_SOUND, f"{stem}.footage/{number:02d}.wav", take, rate


def _needs_plan(story: Story) -> bool:
    return story.track is None and story.plan is None and bool(story.narrative.events)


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
        request=story.kept_request or story.request,
    )
