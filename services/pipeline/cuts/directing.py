"""What an editor asks about one clip of a cut: its plan, its track, its shots and their angles. Nothing is drawn."""

from dataclasses import dataclass, replace

from fragreel.core.tracks import Track
from fragreel.discourse.model.plans import CameraEvent
from fragreel.discourse.playback.retiming import Elastic
from fragreel.discourse.playback.rig import eyes_of
from fragreel.discourse.playback.tracks import numbered
from fragreel.discourse.playback.trimming import (
    replay_flags,
)
from fragreel.services.pipeline.cuts.direction import ClipDirection
from fragreel.services.pipeline.cuts.direction import ClipError as ClipError
from fragreel.services.pipeline.cuts.model import Angle, Clip
from fragreel.services.pipeline.cuts.story_clips import clip_of_story as clip_of_story
from fragreel.services.pipeline.filming.layout import Placement, loosened
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.story_planner import Story, directed, track_of_story
from fragreel.services.pipeline.planning import track_of
from fragreel.services.pipeline.sources import Source


@dataclass(frozen=True)
class ClipShot:
    """One shot of a clip: demo time from `start` to `end`, and the seconds of video that show it.

    `angle` is the one that was asked for, and 0 is the editor's own.
    """

    number: int
    label: str
    start: float
    end: float
    replay: bool
    first_person: bool
    angle: int
    screen_start: float
    screen_end: float


def story_of_clip(source: Source, clip: Clip, options: FilmOptions, request: str = "") -> Story:
    """The clip with its plan. Raises `ClipError`."""
    direction = ClipDirection(source, clip, options)
    plan = direction.plan()
    narrative = replace(direction.narrative, title=direction.narrative.title if clip.title is None else clip.title)
    return Story(source.path, request, narrative, plan=plan, captions=clip.captions is not False, card=clip.card or "")


def plan_clip(source: Source, clip: Clip, options: FilmOptions) -> CameraEvent:
    return ClipDirection(source, clip, options).plan()


def timing_of_clip(source: Source, clip: Clip, options: FilmOptions) -> Elastic:
    """All that `layout.placements` needs of a clip. It can be pickled."""
    story = story_of_clip(source, clip, options)
    return loosened(directed(story, source, options), story.narrative, source)


def track_of_clip(source: Source, clip: Clip, options: FilmOptions, placement: Placement | None = None) -> Track:
    """As it is fitted to the music, if it has a `placement`."""
    story = story_of_clip(source, clip, options)
    plan = placement.fit.plan if placement else directed(story, source, options)
    return track_of_story(story, plan, source, options.fps)


def shots_of_clip(source: Source, clip: Clip, options: FilmOptions) -> list[ClipShot]:
    """In order. The second pane of a split screen is not listed."""
    direction = ClipDirection(source, clip, options)
    plan = numbered(direction.plan(), source.stage(direction.narrative.start), options.fps)
    track = track_of(source, plan, options.fps).by_shot()
    asked = {tuple(direction.shot_at(*direction.place_of(one))): one.angle for one in clip.angles}
    shots: dict[int, ClipShot] = {}
    for one, again in zip(plan.camera_actions, replay_flags(plan.camera_actions), strict=True):
        if one.shot in shots:
            shots[one.shot] = replace(shots[one.shot], end=one.end)
        elif one.shot is not None:
            angle = asked.get(tuple(direction.shot_at((one.start + one.end) / 2, again)), 0) if asked else 0
            screen = track[one.shot][0].frame / options.fps, (track[one.shot][-1].frame + 1) / options.fps
            shots[one.shot] = ClipShot(
                one.shot, one.label, one.start, one.end, again, bool(eyes_of(one)), angle, *screen
            )
    return list(shots.values())


def with_angle(clip: Clip, shot: ClipShot, angle: int) -> Clip:
    """With another angle for one of its shots. 0 is the editor's own."""

    def is_for_it(one: Angle) -> bool:
        return one.shot == shot.number or (one.replay == shot.replay and shot.start <= (one.at or -1) < shot.end)

    asked = Angle(at=round((shot.start + shot.end) / 2, 2), replay=shot.replay, angle=angle)
    return clip.changed(angles=(*(one for one in clip.angles if not is_for_it(one)), *[asked] * bool(angle)))


def other_angles(source: Source, clip: Clip, number: int, options: FilmOptions) -> list[Clip]:
    """The clip with each angle that its shot of this number can have, but for the editor's own."""
    shot = next((one for one in shots_of_clip(source, clip, options) if one.number == number), None)
    choices = ClipDirection(source, clip, options).choices((shot.start + shot.end) / 2, shot.replay) if shot else []
    return [with_angle(clip, shot, angle) for angle in range(1, len(choices) + 1) if shot]
