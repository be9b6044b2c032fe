"""Judges a take, step by step, by one yardstick whatever made it: what does the viewer miss, and what do they suffer?"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from fragreel.core.geometry import Bools, Floats, angles_of, basis
from fragreel.discourse import measures
from fragreel.discourse.editor.scenes import Scene
from fragreel.discourse.editor.takes import Take
from fragreel.discourse.lenses import half_width
from fragreel.discourse.measures import Views, points_in_sight, turns
from fragreel.discourse.solver.proxies import MIDDLE, Proxy, cover, intrusion, looming
from fragreel.discourse.solver.smoothing import walled

# Costs are for a second of video. Missing one player who matters costs about 1.
_IN_A_WALL, _POPPING, _IN_A_BODY, _JOLT, _MAIN_UNSEEN, _NOBODY = 1e5, 2e3, 1e3, 3e2, 25.0, 20.0
_BYSTANDER, _NEAR_WALLS, _FIRST_PERSON, _DEAD_EYES, _OFFERED = 0.8, 3.0, 0.25, 3.0, -5.0
# These are for a whole event: its victim too small as it happens, and either party not recognised just before.
_BLOW_MISSED, _FOCUS_UNKNOWN, _DOER_UNKNOWN, _DOER_ABSENT = 8.0, 5.0, 3.0, 1.5
BLOW, DEED, _BEFORE = (-0.08, 0.08), (-0.55, 0.0), (-1.5, -0.8)  # demo seconds from an event
_CLUTTER = 1.2
_GROUNDED, _LOOKING_DOWN = 4.5, (-8.0, 15.0)  # for a victim in mid-air who is seen against the floor; degrees
_PLACE_UNSEEN, _APPROACH = 2.5, (-1.1, -0.2)
_RECOGNISED = (0.03, 0.26)  # the sizes between which a viewer comes to know who it is
MARGIN = 1.12  # by which the measures' limits are beaten, since frames fall between the instants that are checked
_TINY, _AMPLE, _OVERBEARING = 0.04, 0.38, 0.8  # shares of the picture's height
_EDGES = ((0.55, 0.8, 1.0), (1.0, 0.65, 0.1))  # how far from the middle a body is, and how well it reads there
_FORESHORTENING = ((18.0, 70.0), (1.0, 0.45))  # degrees above or below a body, likewise
_OWN_EYES = 0.14  # a player through whose eyes we look is as well known as one of this size
_SWEEP = 1.7  # pictures' widths a second; this and the next cost 1
_SURGE = 2600.0  # units a second, a second
_FEELERS = np.array([(x, y) for x in (-0.8, -0.4, 0.0, 0.4, 0.8) for y in (0.0, 0.6)])
_FEELER_REACH = (100.0, 300.0)


@dataclass(frozen=True, eq=False)
class Review:
    """`costs` are for each step of the take. The rest is for each instant: `sizes` of the beats' actors, 0 if unseen,
    and when each bystander is `in_the_way`. A take that is not `sound` at a step breaks a rule there.
    """

    take: Take
    costs: Floats
    sound: Bools
    sizes: dict[str, Floats]
    in_the_way: dict[str, Bools]


def reviewed(take: Take, scene: Scene) -> Review:
    path, span = take.path, slice(take.first, take.last + 1)
    views = Views(path.times, path.positions, path.angles, path.fovs, scene.aspect)
    seconds = np.diff(scene.video[span])
    looks = {name: _look_at(name, take, scene, views) for name in scene.interest}
    sizes = {name: np.sign(size) if name == take.first_person else size for name, (size, _) in looks.items()}
    missed = sum(scene.interest[name][span] * (1 - shown * _legibility(size)) for name, (size, shown) in looks.items())
    in_the_way = {name: _in_the_way(proxy, take, scene, views) for name, proxy in scene.bystanders.items()}
    flaws = (
        missed + _BYSTANDER * np.any([*in_the_way.values()], axis=0) + _NEAR_WALLS * _walled_in(take, scene, views) ** 2
    )
    flaws += _CLUTTER * _cluttered(take, scene)
    faults = _faults(take, scene, views, sizes, seconds)
    rates = flaws[:-1] + faults + _unrest(take, views, seconds) + _OFFERED * take.offered
    return Review(take, rates * seconds + _events_missed(take, scene, views, looks), faults == 0, sizes, in_the_way)


def _origins(proxy: Proxy, take: Take) -> Floats:
    """Where a pawn is at the take's instants. The last is before any teleport, as the take's last key is."""
    origins = proxy.origins[take.first : take.last + 1].copy()
    if np.linalg.norm(origins[-1] - origins[-2]) > 100:
        origins[-1] = origins[-2]
    return origins


def _look_at(name: str, take: Take, scene: Scene, views: Views) -> tuple[Floats, Floats]:
    """An actor's size as the measures count it, and from 0 to 1 how much of them is shown, and how centrally."""
    span = slice(take.first, take.last + 1)
    present = scene.players[name].present[span]
    if name == take.first_person:
        return np.where(present, _OWN_EYES, 0.0), present.astype(np.float64)
    if name not in take.subjects and not scene.interest[name][span].any():
        return np.zeros(len(present)), np.zeros(len(present))
    origins = _origins(scene.players[name], take)
    points = points_in_sight(scene.stage, views, origins, margin=0.03).sum(axis=-1) * present
    sizes = views.sizes(origins)
    off_centre = np.abs(views.project(origins[:, None] + MIDDLE)[:, 0, :2]).max(axis=-1)
    steepness = np.abs(angles_of(origins - views.positions)[:, 0])
    shown = points / 3 * np.interp(off_centre, *_EDGES) * np.interp(steepness, *_FORESHORTENING)
    for other, body in scene.players.items():
        if other not in (name, take.first_person) and body.present[span].any():
            shown *= 1 - cover(views.positions, origins + MIDDLE, _origins(body, take)) * body.present[span]
    return sizes * (points >= 2), shown


def _legibility(sizes: Floats) -> Floats:
    growth = np.clip(np.log(np.maximum(sizes, _TINY) / _TINY) / np.log(_AMPLE / _TINY), 0, 1)
    return np.asarray(growth * np.clip(2 - sizes / _OVERBEARING, 0.2, 1))


def _in_the_way(bystander: Proxy, take: Take, scene: Scene, views: Views) -> Bools:
    """Whether a bystander is at the lens, or stands large between it and a subject."""
    span, origins = slice(take.first, take.last + 1), _origins(bystander, take)
    if take.first_person:
        return np.zeros(len(origins), dtype=bool)
    blocking = intrusion(views.positions, origins)
    for name in take.subjects:
        blocking |= cover(views.positions, scene.players[name].centres[span], origins) > 0.6
    return np.asarray(blocking & bystander.present[span])


def _cluttered(take: Take, scene: Scene) -> Floats:
    """From 0 to 1, how far a prop crowds the foreground."""
    span, crowding = slice(take.first, take.last + 1), np.zeros(len(take.path.times))
    for name, prop in product(take.subjects[:1], scene.props):
        near = looming(take.path.positions, scene.players[name].centres[span], prop.centres[span])
        crowding = np.maximum(crowding, near * prop.present[span])
    return crowding


def _walled_in(take: Take, scene: Scene, views: Views) -> Floats:
    """The share of the picture's upper part that is filled by a wall well short of the main subject."""
    reach = np.full(len(views.times), _FEELER_REACH[0])
    if take.subjects:
        distances = np.linalg.norm(_origins(scene.players[take.subjects[0]], take) - views.positions, axis=-1)
        reach = np.clip(0.75 * distances, *_FEELER_REACH)
    forward, right, up = (axis[:, None] for axis in basis(views.angles))
    across, above = (half_width(views.fovs)[:, None, None] * _FEELERS[:, axis, None] for axis in (0, 1))
    starts = views.positions[:, None]
    ends = starts + (forward + right * across + up * above / scene.aspect) * reach[:, None, None]
    return np.asarray(np.mean(scene.stage.trace(starts, ends, views.times[:, None]) < 1, axis=-1))


def _unrest(take: Take, views: Views, seconds: Floats) -> Floats:
    """The cost of a picture that sweeps or surges. Players are used to both through a player's own eyes."""
    sweep = (turns(views.angles) / np.maximum(views.fovs, views.fovs / views.aspects)[1:] / seconds / _SWEEP) ** 2
    if take.first_person:
        return np.asarray(_FIRST_PERSON + np.minimum(sweep / 3, 1.0))
    velocities = np.diff(views.positions, axis=0) / seconds[:, None]
    surge = np.linalg.norm(np.diff(velocities, axis=0, prepend=velocities[:1]), axis=-1) / seconds / _SURGE
    return np.asarray(sweep + np.minimum(surge**2, 4.0))


def _faults(take: Take, scene: Scene, views: Views, sizes: dict[str, Floats], seconds: Floats) -> Floats:
    """The cost of each rule that a step breaks at either of its ends."""
    span, main = slice(take.first, take.last + 1), next(iter(take.subjects), None)
    at_instants = np.full(len(views.times), 0.0 if main else _NOBODY * (1 if take.first_person else 4))
    if main in sizes and main != take.first_person:
        at_instants += _MAIN_UNSEEN * (sizes[main] < measures.SEEN_SIZE * MARGIN)
    if take.first_person != scene.stage.recorder(float(views.times[len(views.times) // 2])) or not take.first_person:
        at_instants += _POPPING * _pops(take, scene, views)
    if take.first_person:
        actor = scene.stage.actor(take.first_person)
        at_instants += _DEAD_EYES * (views.times > (actor.death if actor and actor.death is not None else np.inf))
        at_instants += _IN_A_WALL * scene.stage.solid(views.positions, views.times)
        return np.asarray(np.maximum(at_instants[1:], at_instants[:-1]))
    for body in scene.players.values():
        at_instants += _IN_A_BODY * (intrusion(views.positions, _origins(body, take), 0.8) & body.present[span])
    speeds, turning = np.linalg.norm(np.diff(views.positions, axis=0), axis=-1) / seconds, turns(views.angles) / seconds
    jolts = np.maximum(speeds / measures.JOLT_SPEED, turning / measures.JOLT_TURN) * MARGIN > 1
    walls = walled(scene.stage, views.positions, views.times, 3.0)[:-1]
    return np.asarray(np.maximum(at_instants[1:], at_instants[:-1]) + _JOLT * jolts + _IN_A_WALL * walls)


def _pops(take: Take, scene: Scene, views: Views) -> Bools:
    """Whether someone would be seen to appear from nowhere, or to vanish."""
    seen = np.zeros(len(views.times), dtype=bool)
    for name, instants in scene.pops.items():
        if (during := instants[take.first : take.last + 1]).any():
            origins = _origins(scene.players.get(name) or scene.bystanders[name], take)
            seen |= during & points_in_sight(scene.stage, views, origins, margin=-0.25).any(axis=-1)
    return np.asarray(seen | np.append(seen[1:], False) | np.append(False, seen[:-1]))


def _events_missed(take: Take, scene: Scene, views: Views, looks: dict[str, tuple[Floats, Floats]]) -> Floats:
    """Spreads the cost of missing each key event over the steps at which it could have been seen."""

    def spread(time: float, window: tuple[float, float]) -> Floats:
        during = (scene.times[:-1] >= time + window[0]) & (scene.times[:-1] <= time + window[1])
        return np.asarray(during[take.first : take.last] / max(during.sum(), 1))

    costs = np.zeros(take.last - take.first)
    for beat in (beat for beat in scene.beats if beat.has_landmark):
        place = np.tile(scene.players[beat.actors[0]].origins[scene.index(beat.time)], (len(views.times), 1))
        unseen = 1 - points_in_sight(scene.stage, views, place, margin=0.15).mean(axis=-1)
        costs += _PLACE_UNSEEN * unseen[:-1] * spread(beat.time, _APPROACH)
    for beat in (beat for beat in scene.beats if beat.is_key):
        outside = take.first_person != beat.victim or not beat.victim
        small = looks[beat.focus][0][:-1] * outside < measures.READABLE_SIZE * MARGIN
        costs += _BLOW_MISSED * small * spread(beat.time, BLOW)
        if beat.airborne:
            pitches = angles_of(_origins(scene.players[beat.focus], take) - views.positions)[:-1, 0]
            costs += _GROUNDED * np.interp(pitches, _LOOKING_DOWN, (0.0, 1.0)) * spread(beat.time, DEED)
        for name in beat.actors:
            size, shown = looks[name]
            unknown = (1 - shown * np.interp(size, _RECOGNISED, (0.0, 1.0)))[:-1]
            if name == beat.focus:
                costs += _FOCUS_UNKNOWN * unknown * spread(beat.time, DEED)
            else:
                # Also shortly before: it ties a grenade lobbed long ago, or a shot from afar, to what it does.
                costs += unknown * (_DOER_UNKNOWN * spread(beat.deed, DEED) + _DOER_ABSENT * spread(beat.time, _BEFORE))
    return costs
