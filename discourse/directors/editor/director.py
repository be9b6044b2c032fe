"""The editor's whole job, step by step."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

from fragreel.core.errors import FragreelError
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.directors.editor.cutting.search import cut_search
from fragreel.discourse.directors.editor.cutting.sequence import best_sequence, tightened
from fragreel.discourse.directors.editor.inserts.placing import with_inserts
from fragreel.discourse.directors.editor.inserts.replay import REPLAY
from fragreel.discourse.directors.editor.settings import EditorSettings
from fragreel.discourse.directors.editor.timing.aims import with_aims
from fragreel.discourse.directors.editor.timing.beats import Beat, event_beats, story_beats
from fragreel.discourse.directors.editor.timing.pace import best_kill, slowed_beats, speeds_around
from fragreel.discourse.directors.editor.timing.scenes import grouped, scene_of
from fragreel.discourse.model.shots import Shot

_SAME_TIME = 1e-3  # seconds


def direct(brief: Brief) -> list[Shot]:
    """Film one story: propose takes of each beat, and choose the best sequence of them."""
    settings = brief.style.settings_as(EditorSettings)
    beats = event_beats(brief, settings)
    beats = story_beats(with_aims(beats, brief, settings.aim) if settings.aim else beats, brief, settings)
    if not beats:
        raise FragreelError("nobody is in the recording at the time of this story, so it cannot be filmed.")
    replayed = best_kill(beats, brief) if settings.replay and not brief.window else None
    speeds = speeds_around([beat.time for beat in slowed_beats(beats, brief, replayed)], settings.slow_motion)
    groups = grouped(beats, brief, settings)
    scenes = [scene_of(group, span, speeds, brief) for group, span in zip(groups, _spans(groups, brief), strict=True)]
    edits = best_sequence([cut_search(scene, brief, settings) for scene in scenes], settings)
    if brief.window is None:
        edits = [tightened(edit, scene) for scene, edit in zip(scenes, edits, strict=True)]
    shots = [with_inserts(scene, edit, replayed, brief, settings) for scene, edit in zip(scenes, edits, strict=True)]
    return _with_dissolves([*chain.from_iterable(shots)], settings.dissolve)


def _spans(groups: Sequence[Sequence[Beat]], brief: Brief) -> list[tuple[float, float]]:
    """The demo time of each scene. Together they fill the window, if there is one."""
    spans = [(min(beat.start for beat in group), max(beat.end for beat in group)) for group in groups]
    if brief.window is None:
        return spans
    first, last = max(brief.window[0], brief.stage.span[0]), min(brief.window[1], brief.stage.span[1])
    return [*pairwise([first, *(start for start, _ in spans[1:]), last])]


def _with_dissolves(shots: Sequence[Shot], seconds: float) -> list[Shot]:
    """A dissolve wherever time jumps, but not from a player's view or to a replay, where it would swallow a kill."""

    def dissolves(last: Shot, shot: Shot) -> bool:
        return abs(shot.start - last.end) > _SAME_TIME and not last.first_person and not shot.label.endswith(REPLAY)

    return [shots[0], *(replace(shot, dissolve=seconds * dissolves(last, shot)) for last, shot in pairwise(shots))]
