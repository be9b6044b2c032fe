"""From a story to its plan, and from a plan or a file to the track that is filmed."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.core.formats.eventlog import event_element, event_from_element
from fragreel.core.formats.markup import is_xml, xml_safe
from fragreel.core.formats.trackfile import read_track
from fragreel.core.narratives import Narrative
from fragreel.core.tracks import DEFAULT_FPS, Track
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.directors.registry import SERIES, planned, style_named
from fragreel.discourse.directors.series.generator import LogBrief
from fragreel.discourse.files.library import Library
from fragreel.discourse.files.planfile import read_plans
from fragreel.discourse.files.styles import FOVS, Style
from fragreel.discourse.model.plans import WIDESCREEN, CameraEvent
from fragreel.discourse.playback import refitted, track_of_plan
from fragreel.discourse.playback.tracks import numbered
from fragreel.logger.schema import SCHEMA
from fragreel.quake2.assets.maps import MissingMapError
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.story_cameras import DEFAULT_STYLE, StoryCameras, story_cameras
from fragreel.services.pipeline.story_cameras import STAGELESS_STYLE as STAGELESS_STYLE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlanOptions:
    """`style` is a name, or None for a story's own cameras or else the default. `series` is a folder of camera files
    that come before the built-in ones.

    `aspect` is the frame's width over its height, and `fov` replaces the style's own for first-person shots."""

    style: str | None = None
    series: Path | None = None
    aspect: float = WIDESCREEN
    fov: float | None = None

    def library(self) -> Library:
        return Library([self.series] if self.series else [])

    def chosen_style(self) -> Style:
        """Raises `InputError` if these options cannot be used, so call it before any long work."""
        return self.with_fov(style_named(self.style or DEFAULT_STYLE, self.library()))

    def with_fov(self, style: Style) -> Style:
        if self.fov is not None and not FOVS[0] <= self.fov <= FOVS[1]:
            raise InputError(f"--fov {self.fov:g}: give an angle from {FOVS[0]:g} to {FOVS[1]:g} degrees.")
        return style if self.fov is None else replace(style, fov=self.fov, zoom=1.0)


def plan_story(
    source: Source, narrative: Narrative, options: PlanOptions, window: tuple[float, float] | None = None
) -> CameraEvent:
    """How to film one story. A `window` (start, end) is filmed whole, with no gap."""
    return _plan(source, _brief(source, narrative, options, window)[0])


def _plan(source: Source, brief: Brief | LogBrief) -> CameraEvent:
    return finished(source, planned(brief))


def finished(source: Source, plan: CameraEvent) -> CameraEvent:
    """With its texts just as its file would give them back, so that filming from that file changes nothing."""
    events = tuple(event_from_element(event_element(event), source.path, SCHEMA) for event in plan.events)
    demo = source.replay.fingerprint if source.replay else ""
    return replace(plan, demo=demo, events=events, title=xml_safe(plan.title).strip(), pattern=plan.pattern.strip())


def brief_for(source: Source, story: Narrative, options: PlanOptions) -> Brief:
    """For a story whose demo and map are at hand."""
    brief, _ = _brief(source, story, options, None)
    assert isinstance(brief, Brief)
    return brief


def _brief(
    source: Source, story: Narrative, options: PlanOptions, window: tuple[float, float] | None
) -> tuple[Brief | LogBrief, StoryCameras]:
    stage, missing = None, None
    try:
        stage = source.stage(story.start) if source.replay else None
    except MissingMapError as error:
        missing = error
    cameras = story_cameras(story, source, stage, options.style, options.series)
    style, library = options.with_fov(cameras.style), cameras.library
    if stage:
        return Brief(story, source.events, stage, style, options.aspect, window, SCHEMA, library), cameras
    if missing and style.director != SERIES:
        raise missing
    level = source.replay.level_at(story.start) if source.replay else None
    span = (level.start, level.end) if level else (0.0, math.inf)
    return LogBrief(story, source.events, style, options.aspect, window, SCHEMA, library, span), cameras


def plan_stories(
    source: Source,
    narratives: Sequence[Narrative],
    options: PlanOptions,
    left_out: Callable[[InputError], None] | None = None,
    *,
    explain: bool = False,
) -> list[CameraEvent]:
    """A plan for each story, ranked from 1. A log has no stage, so its default style is the thesis's.

    A story that needs a missing map raises its error, or with `left_out`, is passed over and reported there.
    The choice of cameras is logged where a designer's own are concerned, and with `explain` for every story.
    """
    plans, unmapped = [], False
    for rank, story in enumerate(narratives, start=1):
        try:
            brief, cameras = _brief(source, story, options, None)
            unmapped |= source.replay is not None and isinstance(brief, LogBrief)
            plan = replace(_plan(source, brief), rank=rank)
            plans.append(numbered(plan, brief.stage, DEFAULT_FPS) if explain and isinstance(brief, Brief) else plan)
            if explain or cameras.notable:
                log.info("%s at %s: %s", story.pattern, clock(story.start, 1), cameras.reason)
            for time, note in sorted(brief.notes) if isinstance(brief, Brief) else ():
                log.info("  %s %s", clock(time, 1), note)
        except MissingMapError as error:
            if left_out is None:
                raise
            left_out(error)
    if unmapped:
        log.warning("A map of %s was not found, so its stories are planned from their events alone.", source.path.name)
    return plans


def track_of(source: Source, plan: CameraEvent, fps: int, aspect: float | None = None) -> Track:
    """The camera of every frame, at the plan's own aspect unless another is given."""
    if source.replay is None:
        raise InputError("this is a log of events, and filming needs the demo.", source.path)
    first = plan.camera_actions[0] if plan.camera_actions else None
    middle = (first.start + first.end) / 2 if first else 0.0
    return track_of_plan(plan, source.stage(min(max(middle, 0.0), source.replay.duration)), fps, aspect)


def read_tracks(path: Path, source: Source, fps: int | None = None, aspect: float | None = None) -> list[Track]:
    """The films of a plan or a track file. With None, a track keeps its own rate, and either keeps its own aspect."""
    if not is_xml(path):
        track = read_track(path)
        _check_demo(track.demo, source, path)
        return [refitted(track, fps, aspect)]
    plans = read_plans(path, SCHEMA)
    for plan in plans:
        _check_demo(plan.demo, source, path)
    if aspect and any(not math.isclose(plan.aspect, aspect, rel_tol=0.05) for plan in plans):
        log.warning("%s was composed for another shape of frame. Plan again with this --size to fill it.", path.name)
    return [track_of(source, plan, fps or DEFAULT_FPS, aspect) for plan in plans]


def _check_demo(fingerprint: str, source: Source, path: Path) -> None:
    if fingerprint and source.replay and fingerprint != source.replay.fingerprint:
        raise InputError(
            f'this was made for another recording than {source.path.name}. Give that one, or empty its "demo" to '
            "film this one anyway.",
            path,
        )
