"""Gives each cue its camera: an action's modifiers, a module, an idiom or a solved shot, whichever sees most."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.casting import stand_in
from fragreel.discourse.camera.modules.catalogue import module_call, split_call
from fragreel.discourse.camera.planning import action_of_shot
from fragreel.discourse.camera.pop_in import FINE_STEP, pops, recorders_view
from fragreel.discourse.camera.sight import seen
from fragreel.discourse.camera.smoothing import key_times
from fragreel.discourse.camera.solver.solving import solve_named
from fragreel.discourse.directors.idioms.machine import run_idiom
from fragreel.discourse.directors.idioms.operator import run_module
from fragreel.discourse.directors.series.actionfile import modifiers_of
from fragreel.discourse.directors.series.choosing import series_for
from fragreel.discourse.directors.series.cues import Choice, Cue
from fragreel.discourse.files.library import BUILT_IN, Library
from fragreel.discourse.model.lenses import horizontal_fov
from fragreel.discourse.model.modifiers import FieldOfView
from fragreel.discourse.model.plans import CameraAction
from fragreel.discourse.model.shots import Shot
from fragreel.discourse.playback.rig import eyes_of, path_of

CLEARLY_BETTER = 0.05  # the share of a shot by which an alternative must beat one that is listed before it


def unstaged_action(cue: Cue, library: Library, aspect: float) -> CameraAction:
    """With no stage to look at, the first of a cue's choices that is a camera action's file."""
    if cue.action_file:
        return _slowed(_from_file(cue, cue.action_file, library, aspect), cue)
    first = cue.choices[0]
    raise InputError(f"this {first.way} needs the demo and its map. Give the demo, or add a file-name.", first.place)


def staged_actions(cue: Cue, before: CameraAction | None, brief: Brief) -> list[CameraAction]:
    takes = [_take(cue, choice, brief) for choice in cue.choices]
    best = takes[0]
    if len(takes) > 1:
        scores = [_share_seen(take, cue, brief) for take in takes]
        best = next(take for take, score in zip(takes, scores, strict=True) if score >= max(scores) - CLEARLY_BETTER)
    actions: list[CameraAction] = []
    for action in best:
        actions += _without_pops(action, actions[-1] if actions else before, brief)
    return [_slowed(action, cue) for action in actions]


def offered_shots(brief: Brief, event: Event) -> list[Shot]:
    """Every way in which a designer's own series offers to film an event. The built-in series offer nothing."""
    if all(path.is_relative_to(BUILT_IN) for path in brief.library.files("series").values()):
        return []
    anyone = stand_in(event.timestamp, brief.narrative.events, brief.stage)
    series, cues = series_for(event, brief.narrative, brief.schema, brief.library, brief.stage, anyone)
    first, last = brief.stage.span
    cues = [replace(cue, start=max(cue.start, first), end=min(cue.end, last)) for cue in cues if cue.primary]
    takes = (_take(cue, choice, brief) for cue in cues for choice in cue.choices if cue.end > cue.start)
    return [] if series.path.is_relative_to(BUILT_IN) else [_as_shot(one, brief) for take in takes for one in take]


def cast_for(choice: Choice, actors: Sequence[str]) -> tuple[str, list[str]]:
    """The idiom or shot that a choice names, and which of the series' `actors` it passes: all, unless it lists them."""
    name, arguments = split_call(choice.text, choice.place)
    for argument in arguments or ():
        if argument.casefold() not in actors:
            raise InputError(f'"{argument}" is not one of this action\'s actors: {", ".join(actors)}.', choice.place)
    return name, list(actors) if arguments is None else [argument.casefold() for argument in arguments]


def _from_file(cue: Cue, choice: Choice, library: Library, aspect: float) -> CameraAction:
    modifiers = tuple(
        replace(one, fov=horizontal_fov(one.fov, aspect)) if isinstance(one, FieldOfView) else one
        for one in modifiers_of(library.find("actions", choice.text, choice.place), cue, library)
    )
    return CameraAction(cue.start, cue.end, modifiers, cue.transition_end)


def _take(cue: Cue, choice: Choice, brief: Brief) -> list[CameraAction]:
    if choice.way == "file-name":
        return [_from_file(cue, choice, brief.library, brief.aspect)]
    if choice.way == "module":
        shots = run_module(brief, module_call(choice.text, cue.actors, choice.place), cue.actors, cue.start, cue.end)
    else:
        name, roles = cast_for(choice, list(cue.actors))
        actors = [cue.actors[role] for role in roles]
        brief.library.find(f"{choice.way}s", name, choice.place)
        if choice.way == "idiom":
            shots = run_idiom(brief, name, actors, cue.start, cue.end)
        else:
            shots = [solve_named(name, actors, cue.start, cue.end, brief)]
    return [replace(action_of_shot(shot), dissolve=None) for shot in shots]


def _as_shot(action: CameraAction, brief: Brief) -> Shot:
    path = path_of(action, None, brief.stage, key_times(action.start, action.end))
    pawns = [name for name in action.targets if (actor := brief.stage.actor(name)) and actor.kind == "pawn"]
    subjects = action.subjects or tuple(pawns)
    label = action.label or "series"
    return Shot(action.start, action.end, path, subjects, eyes_of(action), action.hidden, label=label)


def _share_seen(take: Sequence[CameraAction], cue: Cue, brief: Brief) -> float:
    shots = [_as_shot(action, brief) for action in take]
    seconds = sum(
        (shot.end - shot.start)
        * (1.0 if shot.first_person == actor else float(seen(brief.stage, shot.path, brief.aspect, actor).mean()))
        for shot in shots
        for actor in cue.actors.values()
    )
    return seconds / (cue.end - cue.start) / len(cue.actors)


def _without_pops(action: CameraAction, before: CameraAction | None, brief: Brief) -> Iterator[CameraAction]:
    recorder = brief.stage.recorder(action.start)
    if recorder is None or recorder == eyes_of(action):
        yield action
        return
    runs_on = before is not None and before.end == action.start
    path = path_of(action, before if runs_on else None, brief.stage, key_times(action.start, action.end, FINE_STEP))
    unusable, bystanders = pops(brief, path, action.subjects or action.targets)
    if unusable.any():
        for shot in recorders_view(brief, action.start, action.end):
            yield replace(action_of_shot(shot), dissolve=None)
    else:
        yield replace(action, hidden=tuple(dict.fromkeys((*action.hidden, *bystanders))))


def _slowed(action: CameraAction, cue: Cue) -> CameraAction:
    return replace(action, modifiers=(cue.bullet_time, *action.modifiers)) if cue.bullet_time else action
