"""What a person may ask of a finished film: a replay of one event, and other angles for one shot."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from fragreel.core.events import Event
from fragreel.core.geometry import Floats, unit
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.readability import READABLE_SIZE
from fragreel.discourse.directors.editor.cutting.search import Piece
from fragreel.discourse.directors.editor.cutting.sequence import shot_of
from fragreel.discourse.directors.editor.inserts.moves import moves_for
from fragreel.discourse.directors.editor.inserts.replay import REPLAY, replay_of
from fragreel.discourse.directors.editor.settings import EditorSettings
from fragreel.discourse.directors.editor.takes.candidates import STANDING_BY, Take, candidate_takes
from fragreel.discourse.directors.editor.takes.review import Review, reviewed
from fragreel.discourse.directors.editor.timing.beats import AT_ONCE, Beat, event_beats
from fragreel.discourse.directors.editor.timing.pace import Speeds, speeds_around
from fragreel.discourse.directors.editor.timing.scenes import Scene, scene_again, scene_of
from fragreel.discourse.model.modifiers import SpeedCurve
from fragreel.discourse.model.plans import CameraAction
from fragreel.discourse.model.shots import Shot
from fragreel.discourse.playback.rig import eyes_of, path_of

_AROUND = (-1.0, 0.5)  # demo seconds of a plain replay
_SOON = 1.5  # demo seconds after a shot within which an event is what it leads up to
_APART = (50.0, 30.0, 15.0)  # degrees round the subject; each is tried in turn, until there are enough angles
_DEGREES_FOR_DOUBLE = 35.0  # twice as far away is as different as this
_UNUSABLE = 200.0  # a review's cost for a second of video: in a wall or a body


def replay_on_request(event: Event, brief: Brief) -> list[Shot]:
    """A kill's replay as the editor would make it or, failing that, the best angle on the event in slow motion."""
    settings, (first, last) = brief.style.settings_as(EditorSettings), brief.stage.span
    span = max(event.hit_time + _AROUND[0], first), min(event.hit_time + _AROUND[1], last)
    beats = [beat for beat in event_beats(brief, settings) if abs(beat.time - event.hit_time) < AT_ONCE]
    beat = next((one for one in beats if one.event and one.event.id == event.id), None)
    if beat and beat.is_kill and (shots := replay_of(beat, scene_of(beats, span, (), brief), brief, settings)):
        return shots
    if not beats:
        return []
    scene = scene_again([beat or beats[0]], span, speeds_around([event.hit_time], settings.slow_motion), brief)
    best = [shot_of(Piece(one, 0, scene.steps), scene) for one in _reviews(scene, brief, eyes=False)[:1]]
    return [replace(shot, label=shot.label + REPLAY) for shot in best]


def other_angles(actions: Sequence[CameraAction], brief: Brief, most: int, *, eyes: bool) -> list[Shot]:
    """The best ways to film the time of one shot's actions that are unlike it, and unlike one another.

    With `eyes`, a player's own view may be one of them.
    """
    first, settings = actions[0], brief.style.settings_as(EditorSettings)
    span = first.start, actions[-1].end
    curves = (one for action in actions for one in action.modifiers if isinstance(one, SpeedCurve))
    speeds: Speeds = tuple(sorted({key[0]: key[1] for curve in curves for key in curve.keys}.items()))
    if (beat := _beat_of(first, span, brief, settings)) is None:
        return []
    scene = scene_again([beat], span, speeds, brief)
    reviews = _reviews(scene, brief, eyes=eyes and not eyes_of(first))
    lead = next((name for name in (eyes_of(first), *first.subjects) if name in beat.actors), beat.actors[0])
    centres = scene.players[beat.focus if span[0] <= beat.time <= span[1] else lead].centres
    taken, chosen = [path_of(first, None, brief.stage, scene.times).positions - centres], list[Review]()
    telling = [one for one in reviews if _shows_hit(one, scene)]
    for choices, degrees in product((telling, reviews), _APART):
        for review in choices:
            offsets = review.take.path.positions - centres
            if len(chosen) < most and all(_difference(offsets, other) >= degrees for other in taken):
                taken.append(offsets)
                chosen.append(review)
    shots = (shot_of(Piece(review, 0, scene.steps), scene) for review in chosen)
    return [replace(shot, speeds=speeds, label=shot.label + "".join(first.label.partition(",")[1:])) for shot in shots]


def _beat_of(action: CameraAction, span: tuple[float, float], brief: Brief, settings: EditorSettings) -> Beat | None:
    """The event that a shot shows or leads up to, or else its main player's travel."""
    lead = eyes_of(action) or next(iter(action.subjects or action.targets), None)
    near = [beat for beat in event_beats(brief, settings) if span[0] <= beat.time <= span[1] + _SOON]
    near = [beat for beat in near if beat.is_key and (lead is None or lead in beat.actors)]
    if near:
        return max(near, key=lambda beat: (beat.time <= span[1], beat.settings.importance))
    both_sides = (*settings.travel.shots, *settings.other.shots)
    travel = settings.travel.model_copy(update={"shots": tuple(dict.fromkeys(both_sides))})
    return Beat(None, sum(span) / 2, *span, (lead,), None, travel) if lead else None


def _reviews(scene: Scene, brief: Brief, *, eyes: bool) -> list[Review]:
    """The usable takes that last all through a scene of one beat, best first."""
    (beat,), takes = scene.beats, candidate_takes(scene, brief)
    if beat.is_kill and scene.times[0] < beat.time < scene.times[-1] < scene.times[0] + 2 * _SOON:
        shooter, victim = (scene.players[name].origins[scene.index(beat.time)] for name in beat.actors)
        for move in moves_for(beat, float(np.linalg.norm(victim - shooter))):
            paths = list(move.paths(scene, beat))[::3] if move.paths else []
            takes += [Take(move.label, 0, path, (beat.focus, beat.shooter or "")) for path in paths]
    # A take of a victim ends with their body, and its camera then rests.
    needed = min(scene.index(beat.outcome) + 1, scene.steps) if beat.victim else scene.steps
    long_enough = (
        one
        for one in takes
        if one.first == 0 and one.last >= (needed if one.subjects[:1] == (beat.victim,) else scene.steps)
    )
    whole = (replace(one, path=one.path.at(scene.times)) for one in long_enough if one.label != STANDING_BY)
    wanted = (take for take in whole if not take.first_person or (eyes and take.first_person != beat.victim))
    reviews = sorted(
        (reviewed(take, scene) for take in wanted), key=lambda one: (not _shows_hit(one, scene), one.costs.sum())
    )
    return [one for one in reviews if one.costs.sum() < _UNUSABLE * scene.video[-1]]


def _shows_hit(review: Review, scene: Scene) -> bool:
    """Whether the victim is plain to see as the scene's event happens, if it happens within it."""
    (beat,) = scene.beats
    if beat.victim is None or not scene.times[0] <= beat.time <= scene.times[-1]:
        return True
    return bool(review.sizes[beat.victim][max(scene.index(beat.time) - 1, 0)] >= READABLE_SIZE)


def _difference(offsets: Floats, others: Floats) -> float:
    """In degrees, how unlike two cameras see a subject from which they have these offsets, on average."""
    turned = np.degrees(np.arccos(np.clip(np.sum(unit(offsets) * unit(others), axis=-1), -1, 1)))
    near, far = (np.maximum(np.linalg.norm(one, axis=-1), 1.0) for one in (offsets, others))
    return float(np.mean(np.maximum(turned, _DEGREES_FOR_DOUBLE * np.abs(np.log2(near / far)))))
