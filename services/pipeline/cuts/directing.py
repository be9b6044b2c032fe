"""From one clip of a cut to its plan and its track. Nothing is drawn.

The slow part, solving cameras, is remembered for as long as a demo is open. So a story's trims, titles and slow motion
cost next to nothing.
"""

import logging
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.core.events import Event, player_of
from fragreel.core.narratives import Narrative
from fragreel.core.tracks import Track
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.eyes import through_eyes
from fragreel.discourse.camera.planning import action_of_shot
from fragreel.discourse.camera.scenes import cut_at_teleports, lives
from fragreel.discourse.directors.editor.inserts.requests import other_angles as solved_angles
from fragreel.discourse.directors.editor.inserts.requests import replay_on_request
from fragreel.discourse.directors.editor.takes.candidates import FIRST_PERSON
from fragreel.discourse.model.plans import CameraAction, CameraEvent
from fragreel.discourse.playback.retiming import Elastic, held, with_slow_motion
from fragreel.discourse.playback.rig import eyes_of
from fragreel.discourse.playback.tracks import numbered
from fragreel.discourse.playback.trimming import (
    live_actions,
    live_spans,
    replay_flags,
    spanning,
    trimmed,
    with_actions,
    with_handle,
)
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.ranking import heroes
from fragreel.matcher.runtime.scoring import rescored
from fragreel.quake2.replay.replay import Replay
from fragreel.services.pipeline.cuts.model import MIN_CLIP_SECONDS, MOST_ANGLES, STORY, Angle, Clip
from fragreel.services.pipeline.filming.layout import Placement, loosened, main_event
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.story_planner import Story, directed, track_of_story
from fragreel.services.pipeline.moments import PATTERN, moment
from fragreel.services.pipeline.planning import PlanOptions, brief_for, finished, plan_story, track_of
from fragreel.services.pipeline.players import Players
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import StoryOptions, find_narratives, is_filmable
from fragreel.services.pipeline.story_cameras import DEFAULT_STYLE

log = logging.getLogger(__name__)

OUTSIDE_STYLE = "cinematic"
OVERSHOOT = 5.0
"""Seconds by which a clip may run past its level, and just be shortened."""
UNTRIMMED = 0.011
"""Seconds by which a time, as written, may miss a story's own edge."""
CARD_SECONDS = 2.0
SLOWED = (-0.25, 0.15)
"""Demo seconds around the main kill."""

T = TypeVar("T")
Actions = list[CameraAction]
_remembered: WeakKeyDictionary[Replay, dict[Hashable, Any]] = WeakKeyDictionary()


class ClipError(InputError):
    """A clip cannot be filmed, because of the value of its `key`."""

    key = "demo"


@contextmanager
def blaming(key: str) -> Iterator[None]:
    try:
        yield
    except ClipError:
        raise
    except InputError as error:
        blamed = ClipError(error.message, error.place)
        blamed.key = key
        raise blamed from None


def _once(source: Source, key: Hashable, make: Callable[[], T]) -> T:
    assert source.replay
    known = _remembered.setdefault(source.replay, {})
    if key not in known:
        known[key] = make()
    return known[key]  # type: ignore[no-any-return]


def _namesakes(found: Sequence[Narrative], pattern: str, start: float, end: float) -> list[Narrative]:
    """The stories of one pattern that start and end then. There is seldom more than one."""
    return [one for one in found if one.pattern == pattern and max(abs(one.start - start), abs(one.end - end)) < 2e-3]


def _narratives(source: Source, options: FilmOptions) -> Sequence[Narrative]:
    library = StoryOptions(options.stories.patterns, options.stories.add)
    return _once(source, library, lambda: rescored(find_narratives(source, library), SCHEMA))


def clip_naming(source: Source, narrative: Narrative, found: Sequence[Narrative]) -> Clip:
    """A clip that names one of the narratives `found` in a demo. It spans only the events, until `over_plan`."""
    namesakes = [one.events for one in _namesakes(found, narrative.pattern, narrative.start, narrative.end)]
    number = namesakes.index(narrative.events) + 1 if narrative.events in namesakes else 1
    story = f"{narrative.pattern} {round(narrative.start, 3)}-{round(narrative.end, 3)}" + f" #{number}" * (number > 1)
    name, player = _lead(narrative)[0], None
    with suppress(InputError):
        player = name if name and Players(source.events).meant_by(name) & heroes(narrative, SCHEMA) else None
    end = narrative.end + MIN_CLIP_SECONDS
    return Clip(demo=source.path, player=player, start=narrative.start, end=end, title=narrative.title, story=story)


def over_plan(clip: Clip, plan: CameraEvent) -> Clip:
    """From the first demo time that a plan shows to the last."""
    start, end = min(one.start for one in plan.camera_actions), max(one.end for one in plan.camera_actions)
    return clip.changed(start=round(start, 2), end=max(round(end, 2), round(start, 2) + MIN_CLIP_SECONDS))


def clip_of_story(source: Source, narrative: Narrative, options: FilmOptions | None = None) -> Clip:
    """The clip that gives the film that `highlights` makes of a story."""
    options = options or FilmOptions()
    return over_plan(
        clip_naming(source, narrative, _narratives(source, options)), _story_plan(source, narrative, options)
    )


def _plan_options(options: FilmOptions, style: str | None = None) -> PlanOptions:
    return replace(options.plan, aspect=options.aspect, style=style or options.plan.style)


def _story_plan(
    source: Source,
    narrative: Narrative,
    options: FilmOptions,
    window: tuple[float, float] | None = None,
    style: str | None = None,
) -> CameraEvent:
    wanted = _plan_options(options, style)
    key = narrative.pattern, narrative.events, tuple(narrative.focus.items()), wanted, window
    return _once(source, key, lambda: plan_story(source, narrative, wanted, window))


def _lead(narrative: Narrative) -> tuple[str, str]:
    """The name and the pawn of a story's hero, as it ends."""
    own = heroes(narrative, SCHEMA)
    roles = [(event, role) for event in reversed(narrative.events) for role in event.roles]
    for event, role in sorted(roles, key=lambda pair: player_of(*pair) not in own):
        return str(event.get(f"{role}Name") or ""), str(event.get(f"{role}Pawn"))
    return "", ""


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


class _Direction:
    """One clip. `actions` are its cameras, as far as they are directed. `narrative` has the events that they show."""

    def __init__(self, source: Source, clip: Clip, options: FilmOptions) -> None:
        self._source, self._clip, self._options = source, clip, options
        self._start, self._end = self._span()
        with blaming("demo"):
            self._stage = source.stage((self._start + self._end) / 2)
        with blaming("player" if clip.player else "from"):
            story = self._story()
            self.narrative = story or self._moment(self._start, self._end, clip.player or self._recorder())
            self._name, self._pawn = _lead(self.narrative)
            self._plan = _story_plan(source, self.narrative, options) if story else None
            self.actions = self._story_actions(self._plan) if self._plan else self._viewed(self._start, self._end)
        self._replay()
        self._angled = self._with_angles()

    def _span(self) -> tuple[float, float]:
        clip, replay = self._clip, self._source.replay
        with blaming("demo"):
            if replay is None:
                raise InputError("an event log cannot be filmed. Give the match's demo.", self._source.path)
        level = replay.level_at(min((clip.start + clip.end) / 2, clip.start + OVERSHOOT))
        start, end = max(clip.start, level.start), min(clip.end, level.end)
        with blaming("from" if clip.start > level.end - MIN_CLIP_SECONDS else "to"):
            if clip.end - end > OVERSHOOT or end - start < MIN_CLIP_SECONDS - UNTRIMMED:
                raise InputError(
                    f"{clip.demo.name} has {level.map_name} from {clock(level.start, 1)} to {clock(level.end, 1)} "
                    f"({level.start:g} to {level.end:g} seconds). Keep the clip within that."
                )
        return start, end

    def _story(self) -> Narrative | None:
        """None, if the clip has been given to another player, or moved away from its story."""
        clip, source = self._clip, self._source
        if not (named := STORY.fullmatch(clip.story or "")):
            return None
        with blaming("story"):
            found = _namesakes(
                _narratives(source, self._options), named["pattern"], *map(float, named.group("start", "end"))
            )
        story = next((one for one in found[int(named["number"] or 1) - 1 :] if is_filmable(source, one)), None)
        if story is None:
            log.warning(
                'the patterns no longer find "%s" in %s, so it is filmed as a plain clip.', clip.story, clip.demo.name
            )
            return None
        is_theirs = not clip.player or Players(source.events).meant_by(clip.player) & heroes(story, SCHEMA)
        return story if is_theirs and any(map(self._holds, story.events)) else None

    def _holds(self, event: Event) -> bool:
        return event.hit_time <= self._end + UNTRIMMED and self._start - UNTRIMMED <= event.timestamp

    def _recorder(self) -> str | None:
        """Whose eyes are meant in a client's demo, when the clip names nobody."""
        assert self._source.replay
        pawn = self._stage.recorder((self._start + self._end) / 2) if self._clip.view in ("eyes", "both") else None
        return self._source.replay.roster.pawns[pawn].player_name if pawn else None

    def _moment(self, start: float, end: float, player: str | None) -> Narrative:
        half = (end - start) / 2 + 1e-6
        make = lambda: moment(self._source, (start + end) / 2, player, half, half)  # noqa: E731
        return _once(self._source, (PATTERN, start, end, player), make)

    def _brief(self) -> Brief:
        """For the editor, whatever directs the rest."""
        brief = brief_for(self._source, self.narrative, _plan_options(self._options))
        if brief.style.director != "editor":
            brief = brief_for(self._source, self.narrative, _plan_options(self._options, DEFAULT_STYLE))
        return brief

    def _viewed(self, start: float, end: float, narrative: Narrative | None = None) -> Actions:
        """All of some demo time, in the clip's view."""
        if self._clip.view in ("eyes", "both"):
            return self._through_the_eyes(start, end)
        style = OUTSIDE_STYLE if self._clip.view == "outside" else None
        plan = _story_plan(self._source, narrative or self.narrative, self._options, (start, end), style)
        self._plan = self._plan or plan
        actions = list(plan.camera_actions)
        if style:  # the editor goes to a player's eyes where every other camera has some fault
            actions = [next(iter(self._other_angles([one]) if eyes_of(one) else ()), one) for one in actions]
        return actions

    def _through_the_eyes(self, start: float, end: float) -> Actions:
        assert self._source.replay
        stage, lead, brief = self._stage, self._stage.actor(self._pawn), self._brief()
        recorders = [stage.recorder(start + (end - start) * share) for share in (0.1, 0.5, 0.9)]
        others = [one for one in map(stage.actor, filter(None, recorders)) if one and lead and one.slot != lead.slot]
        with blaming("view"):
            if lead is None or others:
                whose = self._source.replay.roster.pawns[others[0].name].player_name if others else "nobody"
                raise InputError(
                    f"{self._clip.demo.name} holds only the view of {whose}, not of {self._name or 'this story'}. "
                    f'Use view = "outside" or "auto", or give {whose} as the player.'
                )
        scenes = (part for life in lives(lead, start, end, stage) for part in cut_at_teleports(life, stage))
        return [action_of_shot(through_eyes(brief, one.lead, one.start, one.end, FIRST_PERSON)) for one in scenes]

    def _story_actions(self, plan: CameraEvent) -> Actions:
        """The story as it was directed, or its scenes in another view; and more at either end, if the clip has more."""
        actions = list(plan.camera_actions)
        if self._clip.view != "auto":
            actions = []
            for start, end in live_spans(plan.camera_actions):
                first, *rest = self._viewed(start, end, self._filler(start, end))
                actions += [replace(first, dissolve=0.0), *rest]
        if self._start < (first_shown := min(one.start for one in actions)) - UNTRIMMED:
            actions[:1] = self._extended(actions[0], self._start - actions[0].start)
        if self._end > (last_shown := max(one.end for one in actions)) + UNTRIMMED:
            at = actions.index(max(live_actions(actions), key=lambda one: one.end))
            actions[at : at + 1] = self._extended(actions[at], self._end - actions[at].end)
        # An edge that is not moved in cuts nothing off, however a file has rounded it.
        self._start = -math.inf if self._start <= first_shown + UNTRIMMED else self._start
        self._end = math.inf if self._end >= last_shown - UNTRIMMED else self._end
        self.narrative = replace(self.narrative, events=tuple(filter(self._holds, self.narrative.events)))
        return actions

    def _filler(self, start: float, end: float) -> Narrative:
        try:
            return self._moment(start, end, self._name or None)
        except InputError:  # the hero is not there, or shares their name
            return self._moment(start, end, None)

    def _extended(self, action: CameraAction, seconds: float) -> Actions:
        """An action that runs on past its end or, for negative `seconds`, its start. If it cannot, new shots do."""
        start, end = (action.end, action.end + seconds) if seconds > 0 else (action.start + seconds, action.start)
        filler = self._filler(start, end)
        more = {*self.narrative.events, *(event for event in filler.events if event.type != PATTERN)}
        self.narrative = replace(self.narrative, events=tuple(sorted(more, key=lambda event: event.id)))
        longer, room = with_handle(action, self._stage, seconds)
        if room >= abs(seconds) - 1e-6 or abs(seconds) < MIN_CLIP_SECONDS:
            start, end = action.start - room * (seconds < 0), action.end + room * (seconds > 0)
            return [spanning(longer, round(start, 4), round(end, 4))]
        added = self._viewed(round(start, 4), round(end, 4), filler)
        return [action, *added] if seconds > 0 else [*added, action]

    def _trimmed(self, actions: Sequence[CameraAction]) -> Actions:
        plan_events = self._plan.events if self._plan and self._clip.story else self.narrative.events
        kept = trimmed(actions, self._start, self._end, [event.hit_time for event in plan_events])
        with blaming("from"):
            if not kept:
                raise InputError('this story skips all of that time. Remove the line "story" to film it anyway.')
        return kept

    def _bare_plan(self, actions: Sequence[CameraAction]) -> CameraEvent:
        story, clip = self.narrative, self._clip
        plan = self._plan or CameraEvent(story.pattern, story.id, (), aspect=self._options.aspect, style=DEFAULT_STYLE)
        plan = replace(plan, title=story.title if clip.title is None else clip.title, events=story.events)
        has_eyes = clip.view in ("eyes", "both")
        plan = plan if tuple(actions) == plan.camera_actions else with_actions(plan, actions)
        return finished(self._source, replace(plan, crosshair=plan.crosshair or has_eyes))

    def _main_event(self) -> Event | None:
        main = main_event(self._bare_plan(self._trimmed(self.actions)), self.narrative)
        return next((event for event in self.narrative.events if main and event.id == main.id), None)

    def _replay(self) -> None:
        clip = self._clip
        if clip.replay is False:
            self.actions = live_actions(self.actions)
        elif (clip.replay or clip.view == "both") and not any(replay_flags(self._trimmed(self.actions))):
            event = self._main_event() or self.narrative.events[-1]
            key = "replay", event, self.narrative.events, _plan_options(self._options)
            shots = _once(self._source, key, lambda: replay_on_request(event, self._brief()))
            self.actions += map(action_of_shot, shots)

    def _other_angles(self, actions: Sequence[CameraAction]) -> Actions:
        eyes = self._clip.view != "outside" and not any(replay_flags(actions))
        key = "angles", tuple(actions), eyes, _plan_options(self._options)
        shots = _once(self._source, key, lambda: solved_angles(actions, self._brief(), MOST_ANGLES, eyes=eyes))
        return [replace(action_of_shot(shot), dissolve=actions[0].dissolve) for shot in shots]

    def _shots(self, actions: Sequence[CameraAction]) -> dict[int, list[CameraAction]]:
        """The actions of each shot, by its number."""
        shots: dict[int, list[CameraAction]] = {}
        for one in numbered(self._bare_plan(actions), self._stage, self._options.fps).camera_actions:
            shots.setdefault(max(shots, default=0) if one.shot is None else one.shot, []).append(one)
        return shots

    def shot_at(self, time: float, replay: bool) -> list[CameraAction]:
        """The actions, as the editor left them, of the shot that shows a demo time."""
        again = dict(zip(self.actions, replay_flags(self.actions), strict=True))
        shots = (one for one in self._shots(self.actions).values() if again[one[0]] == replay)
        return next((one for one in shots if one[0].start <= time < one[-1].end), [])

    def place_of(self, angle: Angle) -> tuple[float, bool]:
        """A demo time that the angle's shot shows, and whether that shot is a replay."""
        if angle.at is not None:
            return angle.at, angle.replay
        shots = self._shots(kept := self._trimmed(self.actions))
        with blaming("angles"):
            if angle.shot not in shots:
                known = ", ".join(f"{number} ({one[0].label or 'a shot'})" for number, one in shots.items())
                raise InputError(f"this clip has no shot {angle.shot} to change. It has: {known}.")
        first = shots[angle.shot][0]
        return round((first.start + first.end) / 2, 2), replay_flags(kept)[kept.index(first)]

    def choices(self, time: float, replay: bool) -> Actions:
        return self._other_angles(shot) if (shot := self.shot_at(time, replay)) else []

    def _with_angles(self) -> Actions:
        """Angles are chosen before the trim, so that it leaves them as they are."""
        actions = list(self.actions)
        places = ((self.place_of(one), one.angle) for one in self._clip.angles)
        for shot, (place, angle) in {tuple(self.shot_at(*one[0])): one for one in places}.items():
            if shot and angle:
                with blaming("angles"):
                    if angle > len(choices := self.choices(*place)):
                        raise InputError(
                            f"the shot at {place[0]:g} s has only {len(choices)} other angles. Ask for a lower one."
                        )
                at = actions.index(shot[0])
                actions[at : at + len(shot)] = [choices[angle - 1]]
        return actions

    def plan(self) -> CameraEvent:
        clip, actions = self._clip, self._trimmed(self._angled)
        if clip.slow_motion is not None or clip.slow_from is not None or clip.slow_to is not None:
            actions = with_slow_motion(actions, *self._slowed(actions), clip.slow_motion or 0.5)
        if clip.card:
            actions[0] = held(actions[0], actions[0].start, CARD_SECONDS)
        return self._bare_plan(actions)

    def _slowed(self, actions: Sequence[CameraAction]) -> tuple[float, float]:
        start, end = self._clip.slow_from, self._clip.slow_to
        if start is None and end is None and (event := self._main_event()):
            return event.hit_time + SLOWED[0], event.hit_time + SLOWED[1]
        known = [*filter(None, (start, end)), *(time for one in actions for time in (one.start, one.end))]
        return min(known) - 1 if start is None else start, max(known) + 1 if end is None else end


def story_of_clip(source: Source, clip: Clip, options: FilmOptions, request: str = "") -> Story:
    """The clip with its plan. Raises `ClipError`."""
    direction = _Direction(source, clip, options)
    plan = direction.plan()
    narrative = replace(direction.narrative, title=direction.narrative.title if clip.title is None else clip.title)
    return Story(source.path, request, narrative, plan=plan, captions=clip.captions is not False, card=clip.card or "")


def plan_clip(source: Source, clip: Clip, options: FilmOptions) -> CameraEvent:
    return _Direction(source, clip, options).plan()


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
    direction = _Direction(source, clip, options)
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
    choices = _Direction(source, clip, options).choices((shot.start + shot.end) / 2, shot.replay) if shot else []
    return [with_angle(clip, shot, angle) for angle in range(1, len(choices) + 1) if shot]
