"""The fields of a kill that describe its shot, from the frame in which that was fired."""

from typing import TYPE_CHECKING, NamedTuple

from fragreel.core.events import Value
from fragreel.logger.derive.bleeding.states import Zooms
from fragreel.logger.derive.bodies import Bodies, crossing_speed, degrees_off, turn_of
from fragreel.logger.derive.damage import distance_between
from fragreel.logger.derive.gunfire import Arms
from fragreel.quake2.replay.pawns import Pawn

if TYPE_CHECKING:
    from fragreel.logger.derive.terrain import Ground


class Shots(NamedTuple):
    """One frame, as it stays."""

    time: float
    bodies: Bodies
    ground: "Ground | None"
    arms: Arms
    zooms: Zooms

    def shot(self, killer: Pawn | None, victim: Pawn) -> dict[str, Value | None]:
        bodies, ground, held = self.bodies, self.ground, self.arms.weapon_of(victim)
        fallen, shooter = bodies.latest(victim), bodies.latest(killer)
        shooting, fleeing = bodies.past(killer), bodies.past(victim)
        turn, turn_speed = turn_of(shooting)
        return {
            "distance": distance_between(killer, victim, bodies),
            "killerTurn": turn,
            "killerTurnSpeed": turn_speed,
            "killerAirTime": ground.air_time(shooting) if ground and shooting else None,
            "victimAirTime": ground.air_time(fleeing[:-1]) if ground and fleeing[:-1] else None,
            "victimCrossing": crossing_speed(fleeing, shooter.eye) if shooter else None,
            "victimWeapon": held.name if held else None,
            "victimLastShot": self.arms.since_shot(victim, self.time),
            "victimFacing": round(degrees_off(fallen, shooter.eye)) if fallen and shooter else None,
        }

    def hit(self, killer: Pawn | None, victim: Pawn) -> dict[str, Value | None]:
        """The same, with how the two stood, for a kill that comes later."""
        fields = self.shot(killer, victim)
        for role, pawn in (("killer", killer), ("victim", victim)):
            body = self.bodies.vital(pawn, self.time) if pawn else None
            fields[f"{role}Speed"] = round(body.speed) if body and body.speed is not None else None
            fields[f"{role}Height"] = self.ground.height(body) if self.ground and body else None
            fields[f"{role}Zoom"] = self.zooms.of(pawn) if pawn else None
        return fields
