"""Hits in a mod where wounds bleed, so that a death can come seconds after the hit that caused it.

A hit is known from the attacker's notice. Without one, it is a sign of a wound in the frame of an attack that could
have made it. The obituary names the last attacker, which settles what the signs leave open.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from fragreel.core.events import Value
from fragreel.logger.derive.blame import Evidence, blast_source, hazard_at
from fragreel.logger.derive.bleeding.signs import Signs
from fragreel.logger.derive.bodies import Bodies
from fragreel.logger.derive.damage import distance_between
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.hit_time import early_in, frame_of
from fragreel.logger.derive.shots import Shots
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Means, Notice
from fragreel.quake2.replay.clients import Player
from fragreel.quake2.replay.hits import time_of_aim, time_of_burst
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import Death
from fragreel.quake2.state.frames import Frame, record

# Distances are in units, and allow for a frame's movement and for the server's lag compensation.
_BODY_REACH = 48.0
_ARM_REACH = 128
_MISSILE_REACH = 180
_RECOIL = 16  # degrees
_AIRBORNE = 2  # units of rise or fall in a frame
_SHOVE_LASTS = 5.5  # seconds for which the map's kill is the attacker's
_LEFT_OPEN = 20.0  # seconds after which, at the soonest, a hit is worked out anyway, to let go of its frames
BLOWS = ("kick", "punch")

_Found = TypeVar("_Found")
Attack = tuple[Pawn, Means]
Shot = Callable[[], Mapping[str, Value | None]]
"""Gives a kill's fields as they were at some hit. Few hits kill, so they are worked out only then."""


class Proof(IntEnum):
    AIM = 0
    """The attack could have hit, but nothing shows that it did."""
    WOUND = 1
    """The victim was hit as this player attacked, if not where they seemed to aim."""
    BOTH = 2
    NOTICE = 3


_AIM, _WOUND, _BOTH, _ = Proof


class _Later(Generic[_Found]):
    """Worked out when first asked for, as that of a guessed hit seldom is. Until then it holds on to frames."""

    __slots__ = ("_find", "_found")
    _found: _Found

    def __init__(self, find: Callable[[], _Found]) -> None:
        self._find: Callable[[], _Found] | None = find

    def __call__(self) -> _Found:
        if self._find:
            self._found, self._find = self._find(), None
        return self._found


class Hit(NamedTuple):
    """`attacker` is None for a blast whose owner is not known."""

    attacker: Pawn | None
    victim: Pawn
    means: Means
    proof: Proof
    timing: _Later[float]
    notice: Notice | None = None
    shot: Shot | None = None

    @property
    def time(self) -> float:
        return self.timing()


class Wounds:
    """`bleeding` holds those who have lost health to a wound in this frame."""

    def __init__(self, mod: Mod) -> None:
        self.bleeding: list[Pawn] = []
        self._mod, self._signs = mod, Signs(mod)
        self._latest: dict[Pawn, dict[tuple[Pawn | None, str, Proof], Hit]] = {}
        self._notified: set[Player] = set()
        self._wounded: set[Pawn] = set()
        self._pawns: dict[int, Pawn] = {}
        self._swept_at, self._aging = 0.0, set[Shot | None]()
        self._unexplained: dict[Pawn, str | None] = {}
        self._awaiting_flash: list[Hit] = []

    def update(
        self,
        before: Frame | None,
        evidence: Evidence,
        pawns: Mapping[int, Pawn],
        made: Sequence[tuple[int, Means]],
        shots: Callable[[], Shots],
    ) -> list[Draft]:
        """The frame's `damage` and `disarm` events. `made` are its attacks, by slot."""
        frame, bodies = evidence.frame, evidence.bodies
        targets = [pawn for pawn in pawns.values() if pawn.death is None or pawn.death == frame.time]
        self._signs.update(evidence, targets)
        if pawns != self._pawns:
            self._pawns = dict(pawns)
            self._latest = {pawn: hits for pawn, hits in self._latest.items() if pawns.get(pawn.slot) is pawn}
            self._wounded = {pawn for pawn in self._wounded if pawns.get(pawn.slot) is pawn}
        if frame.time > self._swept_at + _LEFT_OPEN:
            self._sweep(frame.time)
        if not (self._signs.wounded or made or frame.happenings.prints):
            return self._rest()
        signs, attacks = self._signs.wounded, [*_attacks(evidence, pawns, made)]
        told = _one_time_a_shot(self._noticed(before, evidence, pawns, attacks), bodies)
        guessed = [*self._landed(before, evidence, signs)]
        for victim in targets if attacks else ():
            guessed += self._aimed(before, evidence, victim, victim in signs, attacks)
        guessed = _one_time_a_shot(guessed, bodies)
        late = [hit for hit in self._awaiting_flash if (hit.attacker, hit.means) in attacks and hit.victim not in signs]
        for hit in (*late, *_described([*guessed, *told], shots)):
            self._remember(hit)
        if not (signs or told or late):  # all were misses, for all that shows
            return self._rest()
        hits = [*told, *self._likely(guessed, told, signs), *self._likely(late, [], self._unexplained)]
        self._unexplained = {pawn: signs[pawn] for pawn in signs if all(hit.victim is not pawn for hit in hits)}
        unflashed = (hit for victim in signs for hit in self._unflashed(before, evidence, victim, attacks))
        self._awaiting_flash = _described(_one_time_a_shot(unflashed, bodies), shots)
        for hit in self._awaiting_flash:  # an obituary confirms these as well as a flash does
            is_open = hit.victim in self._unexplained or hit.victim.death is not None
            if is_open and hit.victim not in self._signs.doubtful:
                self._remember(hit)
        self._wounded.update(signs)
        return self._drafts(hits, evidence)

    def _rest(self) -> list[Draft]:
        self._unexplained, self._awaiting_flash = {}, []
        self.bleeding = [pawn for pawn in self._wounded if self._signs.losses.get(pawn)]
        return []

    def _drafts(self, hits: list[Hit], evidence: Evidence) -> list[Draft]:
        signs, bodies = self._signs.wounded, evidence.bodies
        hazards = {pawn: cause.means for pawn in signs if (cause := hazard_at(pawn, evidence))}
        self.bleeding = [pawn for pawn in self._wounded if self._signs.losses.get(pawn) and pawn not in hazards]
        drafts = [draft for hit in hits for draft in _drafts_of(hit, evidence)]
        for pawn, means in hazards.items():
            if all(hit.victim is not pawn for hit in hits) and (body := bodies.now.get(pawn)):
                hurt = {"damagetype": means.name, "amount": self._signs.losses.get(pawn), "fatal": int(not body.alive)}
                drafts.append(Draft("damage", {"victim": pawn}, hurt | {"victimHealth": body.health}))
        return drafts

    def fatal_hit(self, death: Death, time: float) -> Hit | None:
        """The last hit on the victim by the player whom the obituary names; for a suicide, by their own weapon."""
        player, means = (death.killer or death.victim).player, death.means
        hits = [
            hit
            for hit in self._latest.get(death.victim, {}).values()
            if (hit.attacker.player is player if hit.attacker else hit.means.weapon is means.weapon)
        ]
        if means.weapon or means.name in BLOWS:
            guns = [hit for hit in hits if _is_gun(hit.means) and _is_gun(means)]  # one may be mistaken for another
            hits = [hit for hit in hits if _could_kill_by(hit, means)] or guns
        else:
            is_shove = death.killer and not death.is_suicide and means.name != "telefrag"
            hits = [hit for hit in hits if is_shove and time - hit.time <= _SHOVE_LASTS and hit.proof > Proof.AIM]
        return max(hits, key=lambda hit: (min(hit.proof, Proof.BOTH), frame_of(hit.time), hit.proof), default=None)

    def _remember(self, hit: Hit) -> None:
        self._latest.setdefault(hit.victim, {})[hit.attacker, hit.means.name, hit.proof] = hit

    def _sweep(self, time: float) -> None:
        """Work out the hits that were remembered at the last sweep, and still are."""
        hits = [hit for known in self._latest.values() for hit in known.values()]
        for hit in hits:
            if hit.shot in self._aging and hit.shot:
                hit.timing()
                hit.shot()
        self._swept_at, self._aging = time, {hit.shot for hit in hits}

    def _noticed(
        self, before: Frame | None, evidence: Evidence, pawns: Mapping[int, Pawn], attacks: list[Attack]
    ) -> Iterator[Hit]:
        frame = evidence.frame
        if not frame.happenings.prints:
            return
        named: dict[str, list[Pawn]] = {}
        for pawn in sorted(pawns.values(), key=lambda pawn: pawn.death not in (None, frame.time)):
            named.setdefault(pawn.player.name, []).append(pawn)
        found: dict[tuple[Pawn, Pawn, bool], Hit] = {}
        for notice in self._mod.notices(frame, named):
            attacker = pawns.get(notice.slot) if notice.slot is not None else named[notice.attacker][0]
            others = [pawn for pawn in named.get(notice.victim, ()) if pawn is not attacker]
            if attacker is None or not others:
                continue
            victim = max(others, key=lambda pawn: self._signs.losses.get(pawn, 0))
            self._notified.update([attacker.player] if notice.slot is not None else ())
            means, time = notice.blow, _time_of_aim(before, frame, attacker, victim)
            if means is None:
                thrown = [hit for hit in self._landed(before, evidence, {victim: None}) if hit.attacker is attacker]
                used = [means for pawn, means in attacks if pawn is attacker and means.weapon]
                guns = [means for means in used if _is_gun(means)]
                held = self._mod.weapon_held(frame, attacker.slot)
                if thrown and not guns:
                    means, time = thrown[0].means, thrown[0].timing
                else:
                    means = next(iter(guns or used), held.means if held else Means("other"))
            if victim.death in (None, frame.time):
                hit = Hit(attacker, victim, means._replace(location=notice.location), Proof.NOTICE, time, notice)
                found[attacker, victim, notice.blow is None] = hit
        yield from found.values()

    def _aimed(
        self, before: Frame | None, evidence: Evidence, victim: Pawn, is_wounded: bool, attacks: list[Attack]
    ) -> Iterator[Hit]:
        """With a wound that nobody's aim explains, the nearest is taken for a gun that has climbed with its recoil."""
        widths = {
            (attacker, means): _degrees_wide(attacker, victim, evidence) - (means.weapon.spread if means.weapon else 45)
            for attacker, means in attacks
            if attacker is not victim and _reaches(means, attacker, victim, evidence.bodies)
        }
        nearest = min(widths.values(), default=0.0)
        for (attacker, means), wide in widths.items():
            is_aimed = wide <= (nearest if 0 < nearest < _RECOIL else 0)
            if is_wounded or is_aimed:
                is_likely = is_aimed and not (means.weapon and attacker.player in self._notified)
                proof = _AIM if not is_wounded else _BOTH if is_likely else _WOUND
                yield Hit(attacker, victim, means, proof, _time_of_aim(before, evidence.frame, attacker, victim))

    def _unflashed(
        self, before: Frame | None, evidence: Evidence, victim: Pawn, attacks: list[Attack]
    ) -> Iterator[Hit]:
        """The flash of a shot can come a frame after its hit. These are the hits that one could then confirm."""
        busy = {victim, *(attacker for attacker, _ in attacks)}
        for pawn, body in evidence.bodies.now.items():
            gun = self._mod.weapon_held(evidence.frame, pawn.slot) if body.alive and pawn not in busy else None
            is_untold = pawn.player not in self._notified
            if gun and gun.hits_instantly and is_untold and _degrees_wide(pawn, victim, evidence) < gun.spread:
                yield Hit(pawn, victim, gun.means, Proof.BOTH, _time_of_aim(before, evidence.frame, pawn, victim))

    def _landed(self, before: Frame | None, evidence: Evidence, signs: Mapping[Pawn, str | None]) -> Iterator[Hit]:
        """Blasts, and missiles that strike."""
        frame, wounded = evidence.frame, [pawn for pawn in signs if pawn in evidence.bodies.now]
        for effect in frame.happenings.temp_entities if wounded else ():
            if reach := self._mod.blast_reach.get(effect.kind):
                owner, weapon = blast_source(effect.position, evidence)
                weapon = weapon or next(one for one in self._mod.weapons if one.hits == "blast")
                for victim in wounded:
                    if evidence.distance(victim, effect.position) < reach:
                        yield Hit(owner, victim, weapon.means, Proof.BOTH, _at(early_in(frame)))
        for missile in evidence.landed:
            for victim in wounded if missile.weapon.hits == "bolt" else ():
                if missile.owner is not victim and evidence.distance(victim, missile.path[-1]) < _MISSILE_REACH:
                    time = (time_of_burst(before, frame, missile) if before else None) or early_in(frame)
                    yield Hit(missile.owner, victim, missile.weapon.thrown, Proof.BOTH, _at(time))

    def _likely(self, guessed: list[Hit], told: list[Hit], signs: Mapping[Pawn, str | None]) -> Iterator[Hit]:
        """What the notices leave out. Where two players might have made one wound, neither is named."""
        for victim, location in signs.items():
            known = {(hit.attacker, hit.means.name in BLOWS) for hit in told if hit.victim is victim}
            hits = [hit for hit in guessed if hit.victim is victim and hit.proof is Proof.BOTH]
            hits = [hit for hit in hits if (hit.attacker, hit.means.name in BLOWS) not in known]
            shots = [hit for hit in hits if _is_gun(hit.means)]
            yield from (hit for hit in hits if hit not in shots)
            if len(shots) == 1:
                yield shots[0]._replace(means=shots[0].means._replace(location=None if known else location))
            elif shots:
                yield shots[0]._replace(attacker=None, means=Means("", None, location))


def _attacks(evidence: Evidence, pawns: Mapping[int, Pawn], made: Sequence[tuple[int, Means]]) -> Iterator[Attack]:
    for slot, means in made:
        if pawn := pawns.get(slot):
            now, was = evidence.bodies.now.get(pawn), evidence.bodies.before.get(pawn)
            stands = now and was and abs(now.origin[2] - was.origin[2]) < _AIRBORNE
            yield pawn, Means("punch") if means.name == "kick" and stands else means  # they sound alike


def _described(hits: list[Hit], shots: Callable[[], Shots]) -> list[Hit]:
    if not hits:
        return hits
    describe = shots().hit
    return [record(Hit, (*hit[:-1], _Later(partial(describe, hit.attacker, hit.victim)))) for hit in hits]


def _one_time_a_shot(hits: Iterable[Hit], bodies: Bodies) -> list[Hit]:
    """A gun fires once in a frame, so all whom it hits then share the time of the surest hit on the weakest."""
    if len(hits := list(hits)) < 2:
        return hits

    def rank(hit: Hit) -> tuple[int, int]:
        return -hit.proof, (body.health or 0) if (body := bodies.now.get(hit.victim)) else 0

    hits.sort(key=lambda hit: (rank(hit), hit.time if hit.proof >= _BOTH else 0.0))  # only those make events
    firsts: dict[Pawn | None, list[Hit]] = {}
    for hit in hits:
        if _is_gun(hit.means):
            tied = firsts.setdefault(hit.attacker, [])
            if not tied or rank(hit) == rank(tied[0]):
                tied.append(hit)
    timings = {attacker: _earliest(tied) for attacker, tied in firsts.items()}
    return [record(Hit, (*hit[:4], timings[hit.attacker], *hit[5:])) if _is_gun(hit.means) else hit for hit in hits]


def _earliest(hits: list[Hit]) -> _Later[float]:
    return _Later(lambda: min(hit.time for hit in hits))


def _at(time: float) -> _Later[float]:
    return _Later(lambda: time)


def _is_gun(means: Means) -> bool:
    return means.weapon is not None and means.weapon.hits_instantly


def _could_kill_by(hit: Hit, means: Means) -> bool:
    """A notice names no weapon, so ours is only a guess. A blast has no notice."""
    if hit.means.name in BLOWS or means.weapon is None:
        return hit.means.name in BLOWS and means.name in BLOWS
    if hit.notice and means.weapon.hits != "blast":
        return True
    return hit.means.weapon is means.weapon and hit.means.is_thrown == means.is_thrown


def _reaches(means: Means, attacker: Pawn, victim: Pawn, bodies: Bodies) -> bool:
    if _is_gun(means):
        return bool(bodies.latest(attacker) and bodies.latest(victim))
    distance = distance_between(attacker, victim, bodies)
    return distance is not None and distance <= (_MISSILE_REACH if means.is_thrown else _ARM_REACH)


def _degrees_wide(attacker: Pawn, victim: Pawn, evidence: Evidence) -> float:
    """How far an attacker's aim passes from a victim, at best, in this frame or the last."""
    now, before, least = evidence.bodies.now, evidence.bodies.before, math.inf
    places = [body.origin for body in (now.get(victim), before.get(victim)) if body]
    for eyes in (now.get(attacker), before.get(attacker)):
        if eyes:
            x, y, z = eye = eyes.eye
            ax, ay, az = eyes.aim
            for place in places:
                (tx, ty, tz), distance = place, math.dist(eye, place)
                cosine = ((tx - x) * ax + (ty - y) * ay + (tz - z) * az) / (distance or 1.0)
                off = math.acos(cosine if -1.0 <= cosine <= 1.0 else math.copysign(1, cosine))
                if (wide := off - math.atan2(_BODY_REACH, distance)) < least:
                    least = wide
    return math.degrees(least)


def _time_of_aim(before: Frame | None, frame: Frame, attacker: Pawn, victim: Pawn) -> _Later[float]:
    return _Later(lambda: (before and time_of_aim(before, frame, attacker.slot, victim.slot)) or early_in(frame))


def _drafts_of(hit: Hit, evidence: Evidence) -> Iterator[Draft]:
    roles, (name, weapon, location), notice = {"instigator": hit.attacker, "victim": hit.victim}, hit.means, hit.notice
    body = evidence.bodies.now.get(hit.victim)
    yield Draft(
        "damage",
        roles,
        {
            "damagetype": name or None,
            "weapon": weapon.name if weapon else None,
            "location": location,
            "stopped": int(notice.is_stopped) if notice else None,
            "distance": distance_between(hit.attacker, hit.victim, evidence.bodies),
            "fatal": int(hit.victim.death is not None),
            "victimHealth": body.health if body else None,
            "hitTime": hit.time,
        },
    )
    if notice and notice.blow:
        yield Draft("disarm", roles, {"damagetype": name, "weapon": notice.dropped.name if notice.dropped else None})
