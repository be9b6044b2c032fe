"""Works out who hurt a player, which a demo never says, from the trails, blasts, blood and aim of that frame."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from fragreel.logger.derive.bodies import Bodies, Body, degrees_off
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import Means, Weapon
from fragreel.quake2.replay.missiles import Missile
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import FrameChanges
from fragreel.quake2.replay.world import between
from fragreel.quake2.state.constants import EntityEventKind, Temp
from fragreel.quake2.state.frames import Frame, Vec3

# Distances are in units, and allow for a frame's movement.
_BODY_REACH = 56
_MISSILE_STEP = 140
_TELEFRAG_REACH = 64

_RAILS = (Temp.RAIL_TRAIL, Temp.RAIL_TRAIL2)
_WOUNDS = (Temp.BLOOD, Temp.MORE_BLOOD, Temp.SPARKS, Temp.BULLET_SPARKS, Temp.SCREEN_SPARKS, Temp.SHIELD_SPARKS)


class Cause(NamedTuple):
    """`instigator` is None for the world, and for a shot whose owner is not known."""

    instigator: Pawn | None
    means: Means


class Evidence(NamedTuple):
    """One frame's evidence. `landed` are the missiles that vanished with it."""

    frame: Frame
    changes: FrameChanges
    bodies: Bodies
    landed: list[Missile]

    def shooters(self) -> Iterator[tuple[Pawn, Body, Weapon]]:
        for pawn, body in self.bodies.now.items():
            if weapon := self.changes.fired.get(pawn.slot):
                yield pawn, body, weapon

    def distance(self, pawn: Pawn, start: Vec3, end: Vec3 | None = None) -> float:
        """From a point, or a line, to the nearest place where a pawn was during the frame."""
        now = self.bodies.now[pawn].origin
        before = self.bodies.before[pawn].origin if pawn in self.bodies.before else now
        middle = between(before, now, 0.5)
        if end is None:
            return min(math.dist(now, start), math.dist(before, start), math.dist(middle, start))
        return min(math.dist(place, _nearest(place, start, end)) for place in (now, before, middle))


def _nearest(point: Vec3, start: Vec3, end: Vec3) -> Vec3:
    projected = sum((p - a) * (b - a) for p, a, b in zip(point, start, end, strict=True))
    return between(start, end, min(max(projected / (math.dist(start, end) ** 2 or 1.0), 0.0), 1.0))


def _rails(victim: Pawn, evidence: Evidence) -> Iterator[Cause]:
    for trail in evidence.frame.happenings.temp_entities:
        if trail.kind in _RAILS and evidence.distance(victim, trail.position, trail.end) < _BODY_REACH:
            gunners = [pawn for pawn, _, weapon in evidence.shooters() if weapon.hits == "rail"]
            gunner = min(gunners, key=lambda pawn: evidence.distance(pawn, trail.position), default=None)
            if gunner is not victim:
                weapons = [evidence.changes.fired[gunner.slot]] if gunner else mod_of(evidence.frame.level).weapons
                yield from (Cause(gunner, weapon.means) for weapon in weapons if weapon.hits == "rail")


def blast_source(position: Vec3, evidence: Evidence) -> tuple[Pawn | None, Weapon | None]:
    """The missile that ended nearest a blast; or a shot so close that no frame ever showed its missile."""
    sources = [
        (math.dist(m.path[-1], position), m.owner, m.weapon) for m in evidence.landed if m.weapon.hits == "blast"
    ]
    sources += [
        (math.dist(body.origin, position), pawn, gun) for pawn, body, gun in evidence.shooters() if gun.hits == "blast"
    ]
    near = [source for source in sources if source[0] < _MISSILE_STEP] or [
        (distance, pawn, held)  # a grenade, held too long
        for pawn in evidence.bodies.now
        if (distance := evidence.distance(pawn, position)) < _BODY_REACH
        and (held := mod_of(evidence.frame.level).weapon_held(evidence.frame, pawn.slot))
        and held.throw_sound
    ]
    return min(near, key=lambda source: source[0])[1:] if near else (None, None)


def _blasts(victim: Pawn, evidence: Evidence) -> Iterator[Cause]:
    mod = mod_of(evidence.frame.level)
    for effect in evidence.frame.happenings.temp_entities:
        if effect.kind in mod.blast_reach and evidence.distance(victim, effect.position) < mod.blast_reach[effect.kind]:
            owner, weapon = blast_source(effect.position, evidence)
            yield Cause(owner, weapon.means if weapon else Means("explosive"))
        elif name := mod.effect_damage.get(effect.kind):
            end = effect.end if effect.kind == Temp.BFG_LASER else None
            if evidence.distance(victim, effect.position, end) < _BODY_REACH:
                yield Cause(None, next(means for means in mod.deaths.values() if means.name == name))


def _shots(victim: Pawn, evidence: Evidence) -> Iterator[Cause]:
    wounds = (effect.position for effect in evidence.frame.happenings.temp_entities if effect.kind in _WOUNDS)
    if not any(evidence.distance(victim, wound) < _BODY_REACH for wound in wounds):
        return
    target = evidence.bodies.now[victim].origin
    for pawn, body, weapon in evidence.shooters():
        distance = math.dist(body.eye, target)
        off = min(degrees_off(one, target) for one in (body, evidence.bodies.before.get(pawn, body)))
        off -= math.degrees(math.atan2(_BODY_REACH, distance))
        reaches = weapon.hits == "bullet" or (weapon.hits == "bolt" and distance < _MISSILE_STEP + _BODY_REACH)
        if pawn is not victim and reaches and off < weapon.spread:
            yield Cause(pawn, weapon.means)
    for bolt in (missile for missile in evidence.landed if missile.weapon.hits == "bolt"):
        if bolt.owner is not victim and evidence.distance(victim, bolt.path[-1]) < _MISSILE_STEP:
            yield Cause(bolt.owner, bolt.weapon.means)


def _telefrags(victim: Pawn, evidence: Evidence) -> Iterator[Cause]:
    for event in evidence.frame.happenings.entity_events:
        if (
            event.kind == EntityEventKind.PLAYER_TELEPORT
            and evidence.distance(victim, event.position) < _TELEFRAG_REACH
        ):
            for pawn in evidence.bodies.now:
                if pawn.slot + 1 == event.entity and pawn is not victim and victim.death is not None:
                    yield Cause(pawn, Means("telefrag"))


def _hazards(victim: Pawn, evidence: Evidence) -> Iterator[Cause]:
    happenings, falls = evidence.frame.happenings, (EntityEventKind.FALL, EntityEventKind.FAR_FALL)
    if any(event.entity == victim.slot + 1 and event.kind in falls for event in happenings.entity_events):
        yield Cause(None, Means("falling"))
    hazards = mod_of(evidence.frame.level).hazard_sounds
    for sound in (sound.name for sound in happenings.sounds if sound.entity == victim.slot + 1):
        yield from (Cause(None, Means(name)) for start, name in hazards.items() if sound.startswith(start))


def hazard_at(victim: Pawn, evidence: Evidence) -> Cause | None:
    return next(_hazards(victim, evidence), None)


def cause_of_damage(victim: Pawn, evidence: Evidence) -> Cause | None:
    """What hurt a pawn that is in this frame, or None when nothing explains it or two players might have."""
    causes = [cause for find in (_telefrags, _rails, _shots, _blasts) for cause in find(victim, evidence)]
    if not causes:
        return hazard_at(victim, evidence)
    return causes[0] if len({cause.instigator for cause in causes}) == 1 else None
