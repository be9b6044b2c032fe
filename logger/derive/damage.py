"""Damage, for each player whose health the recording holds."""

import math
from collections.abc import Iterator

from fragreel.logger.derive.blame import Cause, Evidence, cause_of_damage
from fragreel.logger.derive.bodies import HURT, Bodies
from fragreel.logger.derive.drafts import Draft
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import Death


def distance_between(one: Pawn | None, other: Pawn | None, bodies: Bodies) -> int | None:
    first, second = bodies.latest(one), bodies.latest(other)
    return round(math.dist(first.origin, second.origin)) if first and second else None


def _reported_cause(victim: Pawn, evidence: Evidence) -> Cause | None:
    """The cause of a fatal hit, from its obituary."""
    for report in evidence.changes.reports:
        if isinstance(report, Death) and report.victim is victim:
            own = report.means.weapon or report.means.name in mod_of(evidence.frame.level).self_inflicted
            return Cause(report.killer or (victim if own else None), report.means)
    return None


def damage(evidence: Evidence) -> Iterator[Draft]:
    for victim in evidence.bodies.changed:
        before, now = evidence.bodies.before.get(victim), evidence.bodies.now.get(victim)
        if not before or not now or not before.alive or now.health is None or before.health is None:
            continue
        # Health above 100 also ebbs by itself, so a loss counts only when the status bar flashes.
        if now.alive and not evidence.frame.players[victim.slot].stats[HURT]:
            continue
        lost_armour = (before.armour or 0) - (now.armour or 0) if now.alive else 0
        if amount := max(before.health - now.health, 0) + max(lost_armour, 0):
            instigator, means = _reported_cause(victim, evidence) or cause_of_damage(victim, evidence) or (None, None)
            yield Draft(
                "damage",
                {"instigator": instigator, "victim": victim},
                {
                    "damagetype": means.name if means else None,
                    "weapon": means.weapon.name if means and means.weapon else None,
                    "amount": amount,
                    "distance": distance_between(instigator, victim, evidence.bodies),
                    "fatal": int(not now.alive),
                    "victimHealth": now.health,
                    "victimArmor": now.armour,
                },
            )
