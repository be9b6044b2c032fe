"""Events that one camera could not show: a split screen for two at once, or else a second look from another angle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fragreel.discourse import measures
from fragreel.discourse.briefs import Brief
from fragreel.discourse.editor.beats import Beat
from fragreel.discourse.editor.cutting import CuttingRoom, Piece
from fragreel.discourse.editor.pace import Speeds
from fragreel.discourse.editor.review import BLOW, DEED, Review, reviewed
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
_SAME_ANGLE = 2.0  # the cost for a second of video
_DISTANT, _DISTANT_VICTIM, _CLOSE = 0.13, 0.18, 0.27  # shares of the height
_SEEN_MARGIN, _SIZE_MARGIN = 1.15, 1.04


def with_asides(scene: Scene, edit: Sequence[Piece], brief: Brief, settings: EditorSettings) -> list[Shot]:
    """The shots of a scene, with an aside for each key event that they leave unreadable.

    The blow that ends a story also gets a second look if one of its two players was seen only from afar.
    """
    shots = [shot_of(piece, scene) for piece in edit]
    finale = next((event for event in reversed(brief.narrative.events) if event.get("victimPawn")), None)
    beside: list[Beat] = []
    looks: list[tuple[Beat, list[Shot]]] = []
    for beat in (beat for beat in scene.beats if beat.is_key and beat not in beside):
        shown, partner = is_shown(beat, [(scene, edit)]), _partner(beat, scene) if settings.split_screen else None
        sizes = _sizes_in_the_act(beat, scene, edit)
        missed = not shown or max(sizes.values()) < _DISTANT
        if partner and missed and (split := _split_screen(shots, (partner, beat), scene, brief)):
            shots, beside = split, [*beside, *(one for one in scene.beats if abs(one.time - beat.time) < _AT_ONCE)]
            looks = [look for look in looks if look[0] not in beside]
            continue
        distant = beat.event is finale and (min(sizes.values()) < _DISTANT or sizes[beat.focus] < _DISTANT_VICTIM)
        if settings.second_look and not brief.window and (distant or not shown):
            looks.append((beat, _second_look(beat, scene, edit, brief, settings)))
    return _with_looks(shots, looks, max(beat.time for beat in scene.beats))


def _sizes_in_the_act(beat: Beat, scene: Scene, edit: Sequence[Piece]) -> dict[str, float]:
    """How large each of a beat's actors is shown, on average, just before they do it or it is done to them."""
    times = np.concatenate([scene.times[piece.first : piece.last] for piece in edit])
    means = {}
    for name in beat.actors:
        since = times - (beat.time if name == beat.focus else beat.deed)
        sizes = np.concatenate([piece.review.sizes[name][piece.steps] for piece in edit])
        during = (since >= DEED[0]) & (since <= DEED[1])
        means[name] = float(sizes @ during / max(during.sum(), 1))
    return means


def is_shown(beat: Beat, edits: Sequence[tuple[Scene, Sequence[Piece]]]) -> bool:
    """The measure of a readable kill, for any event, taken on the editor's own samples with a margin."""
    early, late = measures.KILL_WINDOW
    large, seconds = False, dict.fromkeys(beat.actors, 0.0)
    for scene, piece in ((scene, piece) for scene, edit in edits for piece in edit):
        since = scene.times[piece.first : piece.last] - beat.time
        lasting = np.diff(scene.video[piece.first : piece.last + 1]) * ((since >= early) & (since < late - 0.03))
        for name in set(beat.actors) & set(piece.review.sizes):
            sizes = piece.review.sizes[name]
            throughout = np.minimum(sizes[:-1], sizes[1:])[piece.steps]
            seconds[name] += float(lasting[throughout >= measures.SEEN_SIZE * _SIZE_MARGIN].sum())
            at_the_blow = sizes[piece.steps][(since >= BLOW[0]) & (since <= BLOW[1])]
            large |= name == beat.focus and bool((at_the_blow >= measures.READABLE_SIZE * _SIZE_MARGIN).any())
    return large and min(seconds.values()) >= measures.READABLE_SECONDS * _SEEN_MARGIN


def _partner(beat: Beat, scene: Scene) -> Beat | None:
    """The foremost other key event of that moment that has none of the same players, if the frame is wide."""
    near = [one for one in scene.beats if one.is_key and abs(one.time - beat.time) < _AT_ONCE and scene.aspect > 1]
    apart = (one for one in near if not set(one.actors) & set(beat.actors))
    return max(apart, key=lambda one: one.settings.importance, default=None)


def _split_screen(shots: Sequence[Shot], pair: tuple[Beat, Beat], scene: Scene, brief: Brief) -> list[Shot] | None:
    """The same shots with both events side by side for a while, unless that would lose something."""
    cuts = [shots[0].start, *(shot.end for shot in shots)]
    start = max(min(beat.time for beat in pair) + _SPLIT[0], cuts[0])
    end = min(max(beat.time for beat in pair) + _SPLIT[1], cuts[-1])
    # A sliver of a shot beside the split is taken into it or, at an end of a scene that may be trimmed, dropped.
    opens = min((cut for cut in cuts if start - _SLIVER < cut <= start), default=start)
    closes = max((cut for cut in cuts if end <= cut < end + _SLIVER), default=end)
    start = start if opens == cuts[0] and not brief.window else opens
    end = end if closes == cuts[-1] and not brief.window else closes
    cast = {name for beat in pair for name in beat.actors}
    others = [
        one for one in scene.beats if one.is_key and one not in pair and (one.victim or cast.isdisjoint(one.actors))
    ]
    if any(start - 0.5 < beat.time < end + 1.0 for beat in others):
        return None
    left, right = (_pane(beat, (start, end), scene, brief) for beat in pair)
    if left is None or right is None:
        return None
    split = replace(left, viewport=_LEFT, beside=(replace(right, viewport=_RIGHT),))
    before = [replace(shot, end=min(shot.end, start)) for shot in shots if shot.start < opens]
    return [*before, split, *(replace(shot, start=max(shot.start, end)) for shot in shots if shot.end > closes)]


def _pane(beat: Beat, span: tuple[float, float], whole: Scene, brief: Brief) -> Shot | None:
    """The best single take of a beat in half the frame, if one is sound throughout and shows it."""
    scene = _alone(beat, span, whole.speeds, brief, whole.aspect / 2)
    takes = [take for take in rushes(scene, brief) if take.first == 0 and take.last == scene.steps]
    pieces = [Piece(reviewed(take, scene), 0, scene.steps) for take in takes]
    fit = [piece for piece in pieces if piece.review.sound.all() and is_shown(beat, [(scene, [piece])])]
    return shot_of(min(fit, key=lambda piece: piece.review.costs.sum()), scene) if fit else None


def _second_look(beat: Beat, first: Scene, edit: Sequence[Piece], brief: Brief, settings: EditorSettings) -> list[Shot]:
    """The event again, slower, on whoever was seen worst; nothing if the viewer would be no wiser for it."""
    before = _sizes_in_the_act(beat, first, edit)
    worst = min(beat.actors, key=before.__getitem__)
    start = max(min(beat.time, beat.deed + 0.2) + _SECOND_LOOK[0], beat.time + measures.KILL_WINDOW[0])
    span = max(start, brief.stage.span[0]), min(beat.time + _SECOND_LOOK[1], brief.stage.span[1])
    speeds, was_shown = ((beat.time, max(_SECOND_LOOK_SPEED, settings.slow_motion)),), is_shown(beat, [(first, edit)])
    together = replace(beat, actors=tuple(sorted(beat.actors, key=lambda name: name != worst)))
    if was_shown and worst != beat.victim:
        together = replace(together, victim=None, launch=None)
    for recast in (together, replace(beat, actors=(worst,), victim=None))[: 1 if was_shown else len(beat.actors)]:
        scene = _alone(recast, span, speeds, brief, first.aspect)
        reviews = [_favouring(reviewed(take, scene), worst, scene) for take in rushes(scene, brief)]
        again = CuttingRoom(scene, reviews, settings.shortest_shot).cut({})
        helps = _is_close_look(recast, scene, again) if was_shown else is_shown(beat, [(first, edit), (scene, again)])
        if helps:
            return [replace(shot_of(one, scene), label=f"{one.review.take.label}, second look") for one in again]
    return []


def _is_close_look(beat: Beat, scene: Scene, edit: Sequence[Piece]) -> bool:
    """Whether an edit is one sound shot in which the beat's main actor is large."""
    large = _sizes_in_the_act(beat, scene, edit)[beat.actors[0]] > _CLOSE
    return large and len(edit) == 1 and bool(edit[0].review.sound[edit[0].steps].all())


def _alone(beat: Beat, span: tuple[float, float], speeds: Speeds, brief: Brief, aspect: float) -> Scene:
    return scene_of([replace(beat, start=span[0], end=span[1], offered=())], span, speeds, brief, aspect)


def _favouring(review: Review, name: str, scene: Scene) -> Review:
    """The review of a take, made dearer if it is mainly about somebody else, as the first look was."""
    seconds = np.diff(scene.video[review.take.first : review.take.last + 1])
    return replace(review, costs=review.costs + _SAME_ANGLE * (review.take.subjects[:1] != (name,)) * seconds)


def _with_looks(shots: Sequence[Shot], looks: Sequence[tuple[Beat, Sequence[Shot]]], last_event: float) -> list[Shot]:
    """Each second look comes at the first cut after its event has played out, or ends a scene that has no more."""
    cuts = [index for index, shot in enumerate(shots) if shot.end < last_event]
    placed: list[list[Shot]] = [[shot] for shot in shots]
    for beat, look in looks:
        placed[next((index for index in cuts if shots[index].end >= beat.time + _SECOND_LOOK[1]), -1)] += look
    return [shot for group in placed for shot in group]
