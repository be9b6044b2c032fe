"""Sees to it, after any director, that each event with a caption is in the film for long enough to read that."""

from dataclasses import replace

import numpy as np

from fragreel.core.events import Event
from fragreel.core.narratives import CAPTION
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.casting import stand_in
from fragreel.discourse.camera.modules.catalogue import ModuleCall
from fragreel.discourse.camera.planning import action_of_shot
from fragreel.discourse.camera.pop_in import without_pop_in
from fragreel.discourse.directors.idioms.operator import run_module
from fragreel.discourse.model.modifiers import Freeze
from fragreel.discourse.model.plans import CameraAction, CameraEvent
from fragreel.discourse.playback.clock import clock_of
from fragreel.discourse.playback.trimming import live_actions, with_actions

CAPTION_SECONDS = 1.6  # of film after a caption comes up
_LEAD, _DISSOLVE = 1.0, 0.3  # seconds
_A_FRAME = 0.05  # seconds


def with_captioned_events(plan: CameraEvent, brief: Brief) -> CameraEvent:
    """One that the director left out gets a plain shot, and a film that would end too soon holds its last frame."""
    events, actions = [one for one in brief.narrative.events if one.get(CAPTION)], list(plan.camera_actions)
    if brief.window or not events or not actions:
        return plan
    for event in events:
        if _showing(actions, event) is None:
            actions = _with_shot_of(event, actions, brief)
    lacking = CAPTION_SECONDS - min(_seconds_after(actions, event) for event in events)
    if lacking > _A_FRAME:
        last = actions[-1]
        actions[-1] = replace(last, modifiers=(*last.modifiers, Freeze(last.end, last.end, round(lacking, 2))))
    return with_actions(plan, actions)


def _showing(actions: list[CameraAction], event: Event) -> tuple[int, float] | None:
    """The first action that has the event or, failing that, its hit; and that instant."""
    times = (event.timestamp, event.hit_time)
    return next(((at, time) for time in times for at, one in enumerate(actions) if one.start <= time <= one.end), None)


def _seconds_after(actions: list[CameraAction], event: Event) -> float:
    if (found := _showing(actions, event)) is None:
        return np.inf
    (index, time), clock = found, clock_of(actions[found[0]])
    later = sum(clock_of(one).duration - (one.dissolve or 0.0) for one in actions[index + 1 :])
    return clock.duration - float(np.interp(time, clock.demo, clock.screen)) + later


def _with_shot_of(event: Event, actions: list[CameraAction], brief: Brief) -> list[CameraAction]:
    time, (first, last), live = event.timestamp, brief.stage.span, live_actions(actions)
    following = next((one for one in live if one.start > time), None)
    start = max(time - _LEAD, first, *(one.end for one in live if one.end < time))
    end = min(time + CAPTION_SECONDS, following.start if following else last)
    pawn = stand_in(time, brief.narrative.events, brief.stage, alive=True)
    if pawn is None or end <= start:
        return actions
    shots = without_pop_in(run_module(brief, ModuleCall("behind", ("A",)), {"A": pawn}, start, end), brief)
    index = actions.index(following) if following else len(actions)
    joined = [*actions[:index], *map(action_of_shot, shots), *actions[index:]]
    for at in (index, index + len(shots)):
        if 0 < at < len(joined):
            jumps = abs(joined[at].start - joined[at - 1].end) > _A_FRAME
            joined[at] = replace(joined[at], dissolve=_DISSOLVE * jumps, transition_end=None)
    return joined
