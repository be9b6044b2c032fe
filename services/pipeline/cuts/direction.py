"""Directs one clip of a cut: its story or its stretch of time, then its view, replay, angles, trims and speed."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.eyes import through_eyes
from fragreel.discourse.camera.planning import action_of_shot
from fragreel.discourse.camera.scenes import cut_at_teleports, lives
from fragreel.discourse.directors.editor.inserts.requests import other_angles as solved_angles
from fragreel.discourse.directors.editor.inserts.requests import replay_on_request
from fragreel.discourse.directors.editor.takes.candidates import FIRST_PERSON
from fragreel.discourse.model.plans import CameraAction, CameraEvent
from fragreel.discourse.playback.retiming import held, with_slow_motion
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
from fragreel.services.pipeline.cuts.model import MIN_CLIP_SECONDS, MOST_ANGLES, STORY, Angle, Clip
from fragreel.services.pipeline.cuts.story_clips import (
    all_narratives,
    hero_of,
    namesakes_in,
    plan_options,
    remembered,
    story_plan,
)
from fragreel.services.pipeline.filming.layout import main_event
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.moments import PATTERN, moment
from fragreel.services.pipeline.planning import brief_for, finished
from fragreel.services.pipeline.players import Players
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import is_filmable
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

Actions = list[CameraAction]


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


class ClipDirection:
    """One clip. `actions` are its cameras, as far as they are directed. `narrative` has the events that they show."""

    def __init__(self, source: Source, clip: Clip, options: FilmOptions) -> None:
        self._source, self._clip, self._options = source, clip, options
        self._start, self._end = self._span()
        with blaming("demo"):
            self._stage = source.stage((self._start + self._end) / 2)
        with blaming("player" if clip.player else "from"):
            story = self._story()
            self.narrative = story or self._moment(self._start, self._end, clip.player or self._recorder())
            self._name, self._pawn = hero_of(self.narrative)
            self._plan = story_plan(source, self.narrative, options) if story else None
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
            found = namesakes_in(
                all_narratives(source, self._options), named["pattern"], *map(float, named.group("start", "end"))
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
        half, stories = (end - start) / 2 + 1e-6, all_narratives(self._source, self._options)
        return moment(self._source, (start + end) / 2, player, half, half, stories)

    def _brief(self) -> Brief:
        """For the editor, whatever directs the rest."""
        brief = brief_for(self._source, self.narrative, plan_options(self._options))
        if brief.style.director != "editor":
            brief = brief_for(self._source, self.narrative, plan_options(self._options, DEFAULT_STYLE))
        return brief

    def _viewed(self, start: float, end: float, narrative: Narrative | None = None) -> Actions:
        """All of some demo time, in the clip's view."""
        if self._clip.view in ("eyes", "both"):
            return self._through_the_eyes(start, end)
        style = OUTSIDE_STYLE if self._clip.view == "outside" else None
        plan = story_plan(self._source, narrative or self.narrative, self._options, (start, end), style)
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
            key = "replay", event, self.narrative.events, plan_options(self._options)
            shots = remembered(self._source, key, lambda: replay_on_request(event, self._brief()))
            ends = (end for _, end in live_spans(self.actions) if end >= event.hit_time)
            scene_end = next(ends, math.inf)
            at = sum(one.start < scene_end for one in self.actions)
            self.actions[at:at] = map(action_of_shot, shots)

    def _other_angles(self, actions: Sequence[CameraAction]) -> Actions:
        eyes = self._clip.view != "outside" and not any(replay_flags(actions))
        key = "angles", tuple(actions), eyes, plan_options(self._options)
        shots = remembered(self._source, key, lambda: solved_angles(actions, self._brief(), MOST_ANGLES, eyes=eyes))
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
        """Angles are chosen before the trim, so that it leaves them as they are. A longer shot may have fewer."""
        actions = list(self.actions)
        places = ((self.place_of(one), one.angle) for one in self._clip.angles)
        for shot, (place, angle) in {tuple(self.shot_at(*one[0])): one for one in places}.items():
            if shot and angle:
                if angle > len(choices := self.choices(*place)):
                    used = f"angle {len(choices)}" if choices else "the editor's own"
                    log.warning(
                        "the shot at %g s of %s has no angle %d, so it has %s.",
                        place[0],
                        self._clip.demo.name,
                        angle,
                        used,
                    )
                at = actions.index(shot[0])
                actions[at : at + len(shot)] = choices[:angle][-1:] or shot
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
        with blaming("slow_to" if start is None else "slow_from"):
            if not any((start or 0) < one.end and one.start < (end or math.inf) for one in actions):
                raise InputError('the clip does not show this time. Count it from the demo\'s start, like "from".')
        known = [*filter(None, (start, end)), *(time for one in actions for time in (one.start, one.end))]
        return min(known) - 1 if start is None else start, max(known) + 1 if end is None else end
