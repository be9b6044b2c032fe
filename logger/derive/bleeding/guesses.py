"""A hit in a mod where wounds bleed: how sure it is, when it landed, and whom an attack's aim could have reached."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from enum import IntEnum
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from fragreel.core.events import Value
from fragreel.logger.derive.blame import Evidence
from fragreel.logger.derive.bodies import Bodies
from fragreel.logger.derive.damage import distance_between
from fragreel.logger.derive.hit_time import early_in
from fragreel.logger.derive.shots import Shots
from fragreel.quake2.mods.rows import Means, Notice
from fragreel.quake2.replay.clients import Player
from fragreel.quake2.replay.hits import time_of_aim
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.frames import Frame, record

# Distances are in units, and allow for a frame's movement and for the server's lag compensation.
MISSILE_REACH = 180
_BODY_REACH = 48.0
_ARM_REACH = 128
_RECOIL = 16  # degrees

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


class Volley(NamedTuple):
    """A frame's attacks, and the pawns that show no wound from them. Whom they could have hit is seldom asked."""

    before: Frame | None
    evidence: Evidence
    attacks: list[Attack]
    unhurt: list[Pawn]
    proved: list[Hit]
    shots: Shots

    def unproved(self) -> list[Hit]:
        hits = [hit for victim in self.unhurt for hit in aimed(self.before, self.evidence, victim, self.attacks, None)]
        hits = one_time_a_shot([*self.proved, *hits], self.evidence.bodies)
        return described([hit for hit in hits if hit.proof is _AIM], self.shots)


def aimed(
    before: Frame | None, evidence: Evidence, victim: Pawn, attacks: list[Attack], notified: Container[Player] | None
) -> Iterator[Hit]:
    """With a wound that nobody's aim explains, the nearest is taken for a gun that has climbed with its recoil.

    `notified` are the players whose hits come with notices. It is None for a victim who shows no wound.
    """
    widths = {
        (attacker, means): degrees_wide(attacker, victim, evidence) - (means.weapon.spread if means.weapon else 45)
        for attacker, means in attacks
        if attacker is not victim and _reaches(means, attacker, victim, evidence.bodies)
    }
    nearest = min(widths.values(), default=0.0)
    for (attacker, means), wide in widths.items():
        is_aimed = wide <= (nearest if 0 < nearest < _RECOIL else 0)
        if notified is not None or is_aimed:
            is_likely = is_aimed and not (means.weapon and attacker.player in (notified or ()))
            proof = _AIM if notified is None else _BOTH if is_likely else _WOUND
            yield Hit(attacker, victim, means, proof, when_aimed(before, evidence.frame, attacker, victim))


def described(hits: list[Hit], shots: Shots) -> list[Hit]:
    return [record(Hit, (*hit[:-1], _Later(partial(shots.hit, hit.attacker, hit.victim)))) for hit in hits]


def one_time_a_shot(hits: Iterable[Hit], bodies: Bodies) -> list[Hit]:
    """A gun fires once in a frame, so all whom it hits then share the time of the surest hit on the weakest."""
    if len(hits := list(hits)) < 2:
        return hits

    def rank(hit: Hit) -> tuple[int, int]:
        return -hit.proof, (body.health or 0) if (body := bodies.now.get(hit.victim)) else 0

    hits.sort(key=lambda hit: (rank(hit), hit.time if hit.proof >= _BOTH else 0.0))  # only those make events
    firsts: dict[Pawn | None, list[Hit]] = {}
    for hit in hits:
        if is_gun(hit.means):
            tied = firsts.setdefault(hit.attacker, [])
            if not tied or rank(hit) == rank(tied[0]):
                tied.append(hit)
    timings = {attacker: _earliest(tied) for attacker, tied in firsts.items()}
    return [record(Hit, (*hit[:4], timings[hit.attacker], *hit[5:])) if is_gun(hit.means) else hit for hit in hits]


def _earliest(hits: list[Hit]) -> _Later[float]:
    return _Later(lambda: min(hit.time for hit in hits))


def at_time(time: float) -> _Later[float]:
    return _Later(lambda: time)


def is_gun(means: Means) -> bool:
    return means.weapon is not None and means.weapon.hits_instantly


def _reaches(means: Means, attacker: Pawn, victim: Pawn, bodies: Bodies) -> bool:
    if is_gun(means):
        return bool(bodies.latest(attacker) and bodies.latest(victim))
    distance = distance_between(attacker, victim, bodies)
    return distance is not None and distance <= (MISSILE_REACH if means.is_thrown else _ARM_REACH)


def degrees_wide(attacker: Pawn, victim: Pawn, evidence: Evidence) -> float:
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


def when_aimed(before: Frame | None, frame: Frame, attacker: Pawn, victim: Pawn) -> _Later[float]:
    return _Later(lambda: (before and time_of_aim(before, frame, attacker.slot, victim.slot)) or early_in(frame))
