"""From a narrative to a camera event, by way of camera action series (Dominguez 2010, Figure 3.7)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.core.schema import Schema
from fragreel.core.stage import Stage
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.casting import stand_in
from fragreel.discourse.camera.planning import plan_of_actions
from fragreel.discourse.camera.scenes import lives
from fragreel.discourse.directors.series.bullet_time import SlowMotion, with_bullet_time
from fragreel.discourse.directors.series.choosing import series_of_story
from fragreel.discourse.directors.series.conflicts import without_conflicts
from fragreel.discourse.directors.series.cues import Choice, Cue
from fragreel.discourse.directors.series.staging import staged_actions, unstaged_action
from fragreel.discourse.files.library import Library
from fragreel.discourse.files.styles import Style
from fragreel.discourse.files.tomlfile import Table, place_in
from fragreel.discourse.model.plans import CameraAction, CameraEvent

SPAWN = "spawn"


class SeriesSettings(Table):
    """`filler` is the camera action for the gaps between series, where a stretch of time is to be filmed unbroken."""

    slow_motion: SlowMotion = SlowMotion()
    short_shot: float = Field(default=3.0, ge=0)
    short_slow_motion: SlowMotion = SlowMotion(edge=0.5, slowest=0.125)
    filler: str = "CamAction-FollowPlayerBackLong"


@dataclass(frozen=True)
class LogBrief:
    """A brief with no stage: a story that is known only from its events, which lie within `span`."""

    narrative: Narrative
    events: Sequence[Event]
    style: Style
    aspect: float
    window: tuple[float, float] | None
    schema: Schema
    library: Library
    span: tuple[float, float] = (0.0, math.inf)
    stage: None = None


def camera_event(brief: Brief | LogBrief) -> CameraEvent:
    """Plan how to film one narrative. The recording actions are added last, since a cue may load as several actions."""
    settings = brief.style.settings_as(SeriesSettings)
    cues = _series_of(brief)
    cues = without_conflicts(cues, _spawn_times(cues, brief), _span(brief))
    cues = with_bullet_time(cues, settings.slow_motion, settings.short_slow_motion, settings.short_shot)
    if brief.window:
        cues = list(_unbroken(cues, brief, settings.filler))
    return plan_of_actions(_with_modifiers(cues, brief), brief.narrative, brief.style, brief.aspect)


def _series_of(brief: Brief | LogBrief) -> list[Cue]:
    chosen = series_of_story(brief.narrative, brief.events, brief.schema, brief.library, brief.stage)
    return [cue for _, cues in chosen for cue in cues if cue.primary or not _outlasts_target(cue, brief.stage)]


def _outlasts_target(cue: Cue, stage: Stage | None) -> bool:
    """The thesis is silent on a pawn that is gone, but its secondary actions would film an empty floor."""
    target = stage.actor(cue.target) if stage and cue.target else None
    return target is not None and target.end < cue.end


def _spawn_times(cues: Sequence[Cue], brief: Brief | LogBrief) -> dict[str, float]:
    if brief.stage is None:
        spawns = (event for event in reversed(brief.events) if event.type == SPAWN)
        return {str(event.get("playerPawn")): event.timestamp for event in spawns}
    return {name: actor.spawn for cue in cues for name in cue.actors.values() if (actor := brief.stage.actor(name))}


def _span(brief: Brief | LogBrief) -> tuple[float, float]:
    first, last = brief.span if isinstance(brief, LogBrief) else brief.stage.span
    return (max(first, brief.window[0]), min(last, brief.window[1])) if brief.window else (first, last)


def _unbroken(cues: Sequence[Cue], brief: Brief | LogBrief, filler: str) -> Iterator[Cue]:
    """The cues, with every gap of the window filled by staying on the target of the cue that follows it."""
    choices = (Choice("file-name", filler, place_in(brief.style.path, "filler")),)
    (reached, end), target = _span(brief), None
    for cue in [*cues, None]:
        until, target = (cue.start, cue.target) if cue else (end, target)
        if until > reached:
            target = target or stand_in(reached, brief.narrative.events, brief.stage)
            for start, finish, pawn in _filler_spans(target, reached, until, brief.stage):
                yield Cue(start, finish, {"target": pawn}, choices=choices)
        if cue:
            reached = cue.end
            yield cue


def _filler_spans(target: str | None, start: float, end: float, stage: Stage | None) -> list[tuple[float, float, str]]:
    if target is None:
        raise InputError(f"there is nobody to film at {start:g} s.")
    if stage is None or (actor := stage.actor(target)) is None:
        return [(start, end, target)]
    return [(scene.start, scene.end, scene.lead) for scene in lives(actor, start, end, stage)]


def _with_modifiers(cues: Sequence[Cue], brief: Brief | LogBrief) -> list[CameraAction]:
    if isinstance(brief, LogBrief):
        return [unstaged_action(cue, brief.library, brief.aspect) for cue in cues]
    actions: list[CameraAction] = []
    for cue in cues:
        actions += staged_actions(cue, actions[-1] if actions else None, brief)
    return actions
