"""Events that one camera could not show: a split screen for two at once, or else a second look from another angle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fragreel.discourse import measures
from fragreel.discourse.briefs import Brief
from fragreel.discourse.editor.beats import Beat
from fragreel.discourse.editor.cutting import CuttingRoom, Piece
from fragreel.discourse.editor.pace import Speeds
from fragreel.discourse.editor.review import Review, reviewed
from fragreel.discourse.editor.scenes import Scene, scene_of
from fragreel.discourse.editor.sequence import shot_of
from fragreel.discourse.editor.settings import EditorSettings
from fragreel.discourse.editor.takes import rushes
from fragreel.discourse.shots import Shot

_AT_ONCE = 0.6  # demo seconds
_SPLIT = (-1.3, 0.9)  # demo seconds around the events, at least
_SECOND_LOOK = (-0.7, 0.55)
_SECOND_LOOK_SPEED = 0.5
_SLIVER = 1.2  # demo seconds of a shot that are not worth keeping beside a split screen
_LEFT, _RIGHT = (0.0, 0.0, 0.5, 1.0), (0.5, 0.0, 0.5, 1.0)
_SAME_ANGLE, _SAME_ANGLE_COST = 45.0, 1.0  # degrees; for a second of video
_SEEN_MARGIN = 1.15


def with_asides(scene: Scene, edit: Sequence[Piece], brief: Brief, settings: EditorSettings) -> list[Shot]:
    """The shots of a scene, with an aside for each key event that they leave unreadable."""
    shots = [shot_of(piece, scene) for piece in edit]
    missed = [beat for beat in scene.beats if beat.is_key and not is_shown(beat, [(scene, edit)])]
    mended: list[Beat] = []
    looks: list[tuple[Beat, list[Shot]]] = []
    for beat in missed:
        if beat in mended:
            continue
        partner = _partner(beat, scene)
        if settings.split_screen and partner and (split := _split_screen(shots, (partner, beat), scene, brief)):
            shots, mended = split, [*mended, partner]
        elif settings.second_look:
            looks.append((beat, _second_look(beat, scene, edit, brief, settings)))
    return _with_looks(shots, looks)


def is_shown(beat: Beat, edits: Sequence[tuple[Scene, Sequence[Piece]]]) -> bool:
    """The measure of a readable kill, for any event, taken on the editor's own samples with a margin."""
    early, late = measures.KILL_WINDOW
    large, seconds = False, dict.fromkeys(beat.actors, 0.0)
    for scene, piece in ((scene, piece) for scene, edit in edits for piece in edit):
        since = scene.times[piece.first : piece.last] - beat.time
        lasting = np.diff(scene.video[piece.first : piece.last + 1]) * ((since >= early) & (since < late - 0.03))
        sizes = {name: np.minimum(one[:-1], one[1:])[piece.steps] for name, one in piece.review.sizes.items()}
        at_the_blow = piece.review.sizes[beat.focus][piece.steps][np.abs(since) <= 0.8 * measures.KILL_INSTANT]
        large |= bool((at_the_blow >= measures.READABLE_SIZE * 1.04).any())
        for name in beat.actors:
            seconds[name] += float(lasting[sizes[name] >= measures.SEEN_SIZE * 1.04].sum())
    return large and min(seconds.values()) >= measures.READABLE_SECONDS * _SEEN_MARGIN


def _partner(beat: Beat, scene: Scene) -> Beat | None:
    """The one other key event of that moment, if it has none of the same players and the frame is wide."""
    near = [one for one in scene.beats if one.is_key and one is not beat and abs(one.time - beat.time) < _AT_ONCE]
    apart = len(near) == 1 and not set(near[0].actors) & set(beat.actors)
    return near[0] if apart and scene.aspect > 1 else None


def _split_screen(shots: Sequence[Shot], pair: tuple[Beat, Beat], scene: Scene, brief: Brief) -> list[Shot] | None:
    """The same shots with both events side by side for a while, unless that would lose something."""
    cuts = [shots[0].start, *(shot.end for shot in shots)]
    start = max(min(beat.time for beat in pair) + _SPLIT[0], cuts[0])
    end = min(max(beat.time for beat in pair) + _SPLIT[1], cuts[-1])
    start = min((cut for cut in cuts if start - _SLIVER < cut <= start), default=start)
    end = max((cut for cut in cuts if end <= cut < end + _SLIVER), default=end)
    others = [beat for beat in scene.beats if beat.is_key and beat not in pair]
    if any(start - 0.5 < beat.time < end + 1.0 for beat in others):
        return None
    left, right = (_pane(beat, (start, end), scene, brief) for beat in pair)
    if left is None or right is None:
        return None
    split = replace(left, viewport=_LEFT, beside=(replace(right, viewport=_RIGHT),))
    before = [replace(shot, end=min(shot.end, start)) for shot in shots if shot.start < start]
    return [*before, split, *(replace(shot, start=max(shot.start, end)) for shot in shots if shot.end > end)]


def _pane(beat: Beat, span: tuple[float, float], whole: Scene, brief: Brief) -> Shot | None:
    """The best single take of a beat in half the frame, if one is sound throughout and shows it."""
    scene = _alone(beat, span, whole.speeds, brief, whole.aspect / 2)
    takes = [take for take in rushes(scene, brief) if take.first == 0 and take.last == scene.steps]
    pieces = [Piece(reviewed(take, scene), 0, scene.steps) for take in takes]
    fit = [piece for piece in pieces if piece.review.sound.all() and is_shown(beat, [(scene, [piece])])]
    return shot_of(min(fit, key=lambda piece: piece.review.costs.sum()), scene) if fit else None


def _second_look(beat: Beat, first: Scene, edit: Sequence[Piece], brief: Brief, settings: EditorSettings) -> list[Shot]:
    """The event again, slower and from elsewhere; nothing if the viewer would be no wiser for it."""
    span = max(beat.time + _SECOND_LOOK[0], brief.stage.span[0]), min(beat.time + _SECOND_LOOK[1], brief.stage.span[1])
    scene = _alone(beat, span, ((beat.time, max(_SECOND_LOOK_SPEED, settings.slow_motion)),), brief, first.aspect)
    instant = min(first.index(beat.time), first.steps - 1)
    before = next(piece.review.take.path for piece in edit if piece.first <= instant < piece.last)
    reviews = [
        _unlike(reviewed(take, scene), before.at(beat.time).positions[0], beat, scene) for take in rushes(scene, brief)
    ]
    again = CuttingRoom(scene, reviews, settings.shortest_shot).cut({})
    if not is_shown(beat, [(first, edit), (scene, again)]):
        return []
    return [replace(shot_of(piece, scene), label=f"{piece.review.take.label}, second look") for piece in again]


def _alone(beat: Beat, span: tuple[float, float], speeds: Speeds, brief: Brief, aspect: float) -> Scene:
    return scene_of([replace(beat, start=span[0], end=span[1], offered=())], span, speeds, brief, aspect)


def _unlike(review: Review, earlier: Sequence[float], beat: Beat, scene: Scene) -> Review:
    """The review of a take, made dearer if it sees the event from where it was seen before."""
    focus = scene.players[beat.focus].centres[scene.index(beat.time)]
    old, new = np.subtract(earlier, focus), review.take.path.at(beat.time).positions[0] - focus
    same = old @ new > np.cos(np.radians(_SAME_ANGLE)) * np.linalg.norm(old) * np.linalg.norm(new)
    seconds = np.diff(scene.video[review.take.first : review.take.last + 1])
    return replace(review, costs=review.costs + _SAME_ANGLE_COST * same * seconds)


def _with_looks(shots: Sequence[Shot], looks: Sequence[tuple[Beat, Sequence[Shot]]]) -> list[Shot]:
    """Each second look comes at the first cut after its event has played out."""
    waiting, ordered = list(looks), []
    for shot in shots:
        due = [one for one in waiting if shot.end >= one[0].time + _SECOND_LOOK[1] or shot is shots[-1]]
        waiting = [one for one in waiting if all(one is not other for other in due)]
        ordered += [shot, *(again for _, look in due for again in look)]
    return ordered
