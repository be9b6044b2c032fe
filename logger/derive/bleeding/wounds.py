"""Hits in a mod where wounds bleed, so that a death can come seconds after the hit that caused it.

A hit is known from the attacker's notice. Without one, it is a sign of a wound in the frame of an attack that could
have made it. The obituary names the last attacker, which settles what the signs leave open.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from fragreel.logger.derive.blame import Evidence, blast_source, hazard_at
from fragreel.logger.derive.bleeding.guesses import (
    MISSILE_REACH,
    Attack,
    Hit,
    Proof,
    Shot,
    Volley,
    aimed,
    at_time,
    degrees_wide,
    described,
    is_gun,
    one_time_a_shot,
    when_aimed,
)
from fragreel.logger.derive.bleeding.signs import Signs, health_lost
from fragreel.logger.derive.damage import distance_between
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.hit_time import early_in, frame_of
from fragreel.logger.derive.shots import Shots
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Means
from fragreel.quake2.replay.clients import Player
from fragreel.quake2.replay.hits import time_of_burst
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import Death
from fragreel.quake2.state.frames import Frame

_AIRBORNE = 2  # units of rise or fall in a frame
_SHOVE_LASTS = 5.5  # seconds for which the map's kill is the attacker's
_GUESS_LASTS = 30.0  # seconds for which an attack that showed no wound can be taken for the fatal one
_LEFT_OPEN = 20.0  # seconds after which, at the soonest, a hit is worked out anyway, to let go of its frames
BLOWS = ("kick", "punch")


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
        self._volleys: list[Volley] = []

    def update(
        self,
        before: Frame | None,
        evidence: Evidence,
        pawns: Mapping[int, Pawn],
        made: Sequence[tuple[int, Means]],
        shots_now: Callable[[], Shots],
    ) -> list[Draft]:
        """The frame's `damage` and `disarm` events. `made` are its attacks, by slot."""
        frame, bodies = evidence.frame, evidence.bodies
        self._signs.update(evidence)
        if not evidence.changes.is_quiet and pawns != self._pawns:
            self._pawns = dict(pawns)
            self._latest = {pawn: hits for pawn, hits in self._latest.items() if pawns.get(pawn.slot) is pawn}
            self._wounded = {pawn for pawn in self._wounded if pawns.get(pawn.slot) is pawn}
        if frame.time > self._swept_at + _LEFT_OPEN:
            self._sweep(frame.time)
        if not (self._signs.wounded or made or frame.happenings.prints):
            return self._rest()
        signs, attacks = self._signs.wounded, [*_attacks(evidence, pawns, made)]
        told = one_time_a_shot(self._noticed(before, evidence, pawns, attacks), bodies)
        guessed = [*self._landed(before, evidence, signs)] if signs else []
        unhurt = []
        for victim in pawns.values() if attacks else ():
            if victim in signs:
                guessed += aimed(before, evidence, victim, attacks, self._notified)
            elif victim.death is None or victim.death == frame.time:
                unhurt.append(victim)
        guessed, shots = one_time_a_shot(guessed, bodies), shots_now()
        if unhurt:
            self._volleys.append(Volley(before, evidence, attacks, unhurt, guessed, shots))
        late = [hit for hit in self._awaiting_flash if (hit.attacker, hit.means) in attacks and hit.victim not in signs]
        for hit in (*late, *described([*guessed, *told], shots)):
            self._remember(hit)
        if not (signs or told or late):  # all were misses, for all that shows
            return self._rest()
        hits = [*told, *self._likely(guessed, told, signs), *self._likely(late, [], self._unexplained)]
        self._unexplained = {pawn: signs[pawn] for pawn in signs if all(hit.victim is not pawn for hit in hits)}
        unflashed = (hit for victim in signs for hit in self._unflashed(before, evidence, victim, attacks))
        self._awaiting_flash = described(one_time_a_shot(unflashed, bodies), shots)
        for hit in self._awaiting_flash:  # an obituary confirms these as well as a flash does
            is_open = hit.victim in self._unexplained or hit.victim.death is not None
            if is_open and hit.victim not in self._signs.doubtful:
                self._remember(hit)
        self._wounded.update(signs)
        return self._drafts(hits, evidence)

    def _rest(self) -> list[Draft]:
        self._unexplained, self._awaiting_flash = {}, []
        self.bleeding = [pawn for pawn in losses if pawn in self._wounded] if (losses := self._signs.losses) else []
        return []

    def _drafts(self, hits: list[Hit], evidence: Evidence) -> list[Draft]:
        signs, bodies = self._signs.wounded, evidence.bodies
        hazards = {pawn: cause.means for pawn in signs if (cause := hazard_at(pawn, evidence))}
        self.bleeding = [pawn for pawn in self._wounded if self._signs.losses.get(pawn) and pawn not in hazards]
        drafts = [draft for hit in hits for draft in _drafts_of(hit, evidence)]
        for pawn, means in hazards.items():
            if all(hit.victim is not pawn for hit in hits) and (body := bodies.now.get(pawn)):
                hurt = {"damagetype": means.name, "amount": health_lost(pawn, bodies), "fatal": int(not body.alive)}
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
            if not any(hit.proof > Proof.AIM and _could_kill_by(hit, means) for hit in hits):
                hits += self._unproved(death.victim, player, time)
            guns = [hit for hit in hits if is_gun(hit.means) and is_gun(means)]  # one may be mistaken for another
            hits = [hit for hit in hits if _could_kill_by(hit, means)] or guns
        else:
            is_shove = death.killer and not death.is_suicide and means.name != "telefrag"
            hits = [hit for hit in hits if is_shove and time - hit.time <= _SHOVE_LASTS and hit.proof > Proof.AIM]
        return max(hits, key=lambda hit: (min(hit.proof, Proof.BOTH), frame_of(hit.time), hit.proof), default=None)

    def _remember(self, hit: Hit) -> None:
        self._latest.setdefault(hit.victim, {})[hit.attacker, hit.means.name, hit.proof] = hit

    def _unproved(self, victim: Pawn, player: Player, time: float) -> Iterator[Hit]:
        for volley in self._volleys if self._pawns.get(victim.slot) is victim else ():
            is_theirs = any(attacker.player is player for attacker, _ in volley.attacks)
            if is_theirs and victim in volley.unhurt and time - volley.shots.time <= _GUESS_LASTS:
                yield from (
                    hit
                    for hit in volley.unproved()
                    if hit.victim is victim and hit.attacker and hit.attacker.player is player
                )

    def _sweep(self, time: float) -> None:
        """Let go of old frames. A hit that was remembered at the last sweep, and still is, is worked out."""
        self._volleys = [volley for volley in self._volleys if time - volley.shots.time <= _GUESS_LASTS]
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
            means, time = notice.blow, when_aimed(before, frame, attacker, victim)
            if means is None:
                thrown = [hit for hit in self._landed(before, evidence, {victim: None}) if hit.attacker is attacker]
                used = [means for pawn, means in attacks if pawn is attacker and means.weapon]
                guns = [means for means in used if is_gun(means)]
                held = self._mod.weapon_held(frame, attacker.slot)
                if thrown and not guns:
                    means, time = thrown[0].means, thrown[0].timing
                else:
                    means = next(iter(guns or used), held.means if held else Means("other"))
            if victim.death in (None, frame.time):
                hit = Hit(attacker, victim, means._replace(location=notice.location), Proof.NOTICE, time, notice)
                found[attacker, victim, notice.blow is None] = hit
        yield from found.values()

    def _unflashed(
        self, before: Frame | None, evidence: Evidence, victim: Pawn, attacks: list[Attack]
    ) -> Iterator[Hit]:
        """The flash of a shot can come a frame after its hit. These are the hits that one could then confirm."""
        busy = {victim, *(attacker for attacker, _ in attacks)}
        for pawn, body in evidence.bodies.now.items():
            gun = self._mod.weapon_held(evidence.frame, pawn.slot) if body.alive and pawn not in busy else None
            is_untold = pawn.player not in self._notified
            if gun and gun.hits_instantly and is_untold and degrees_wide(pawn, victim, evidence) < gun.spread:
                yield Hit(pawn, victim, gun.means, Proof.BOTH, when_aimed(before, evidence.frame, pawn, victim))

    def _landed(self, before: Frame | None, evidence: Evidence, signs: Mapping[Pawn, str | None]) -> Iterator[Hit]:
        """Blasts, and missiles that strike."""
        frame, wounded = evidence.frame, [pawn for pawn in signs if pawn in evidence.bodies.now]
        for effect in frame.happenings.temp_entities if wounded else ():
            if reach := self._mod.blast_reach.get(effect.kind):
                owner, weapon = blast_source(effect.position, evidence)
                weapon = weapon or next(one for one in self._mod.weapons if one.hits == "blast")
                for victim in wounded:
                    if evidence.distance(victim, effect.position) < reach:
                        yield Hit(owner, victim, weapon.means, Proof.BOTH, at_time(early_in(frame)))
        for missile in evidence.landed:
            for victim in wounded if missile.weapon.hits == "bolt" else ():
                if missile.owner is not victim and evidence.distance(victim, missile.path[-1]) < MISSILE_REACH:
                    time = (time_of_burst(before, frame, missile) if before else None) or early_in(frame)
                    yield Hit(missile.owner, victim, missile.weapon.thrown, Proof.BOTH, at_time(time))

    def _likely(self, guessed: list[Hit], told: list[Hit], signs: Mapping[Pawn, str | None]) -> Iterator[Hit]:
        """What the notices leave out. Where two players might have made one wound, neither is named."""
        for victim, location in signs.items():
            known = {(hit.attacker, hit.means.name in BLOWS) for hit in told if hit.victim is victim}
            hits = [hit for hit in guessed if hit.victim is victim and hit.proof is Proof.BOTH]
            hits = [hit for hit in hits if (hit.attacker, hit.means.name in BLOWS) not in known]
            shots = [hit for hit in hits if is_gun(hit.means)]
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


def _could_kill_by(hit: Hit, means: Means) -> bool:
    """A notice names no weapon, so ours is only a guess. A blast has no notice."""
    if hit.means.name in BLOWS or means.weapon is None:
        return hit.means.name in BLOWS and means.name in BLOWS
    if hit.notice and means.weapon.hits != "blast":
        return True
    return hit.means.weapon is means.weapon and hit.means.is_thrown == means.is_thrown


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
