"""Who shows a new wound in a frame: by a sound, the status bar's flash, blood, or health that falls faster."""

from fragreel.logger.derive.blame import Evidence
from fragreel.logger.derive.bodies import HURT, Bodies
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.replay.pawns import HEALTH, Pawn
from fragreel.quake2.state.constants import Temp

_BLOOD = int(Temp.BLOOD)
_BLOOD_REACH = 64  # units, which allow for the server's lag compensation
_EBB = 0.8  # of one frame's loss of health, what a wound takes in the next
_FRESH_LOSS = 2.5  # more than that, which only a new wound explains


class Signs:
    """`wounded` gives each the location, if its sound tells. For the `doubtful` among them, health is the only sign.

    `losses` has each pawn that has lost health with this frame, and how much.
    """

    def __init__(self, mod: Mod) -> None:
        self.wounded: dict[Pawn, str | None] = {}
        self.doubtful: list[Pawn] = []
        self.losses: dict[Pawn, int] = {}
        self._mod = mod

    def update(self, evidence: Evidence) -> None:
        frame, bodies, earlier, self.losses = evidence.frame, evidence.bodies, self.losses, {}
        happenings, sure = frame.happenings, dict[Pawn, str | None]()
        if happenings.sounds and (heard := self._mod.wounds_heard(frame)):
            sure = {pawn: heard[pawn.slot] for pawn in bodies.standing() if pawn.slot in heard}
        for pawn in bodies.changed:
            if (body := bodies.now.get(pawn)) and body.state and (body.alive or pawn.death == frame.time):
                if body.state.stats[HURT]:
                    sure.setdefault(pawn, None)
                if loss := health_lost(pawn, bodies):
                    self.losses[pawn] = loss
        for effect in happenings.temp_entities:
            if effect.kind == _BLOOD and (shown := bodies.standing()):
                distance, _, nearest = min((evidence.distance(one, effect.position), one.slot, one) for one in shown)
                if distance < _BLOOD_REACH:
                    sure.setdefault(nearest, None)
        if not (sure or self.losses):
            self.doubtful, self.wounded = [], {}
            return
        worse = (pawn for pawn, loss in self.losses.items() if loss > _EBB * earlier.get(pawn, 0) + _FRESH_LOSS)
        # A hit late in one frame takes its health in the next.
        self.doubtful = [pawn for pawn in worse if pawn not in sure and pawn not in self.wounded]
        self.wounded = dict.fromkeys(self.doubtful) | sure


def health_lost(pawn: Pawn, bodies: Bodies) -> int | None:
    """With this frame, counting what goes below 0."""
    now, was = bodies.now.get(pawn), bodies.before.get(pawn)
    if not (now and now.state and was and was.health is not None):
        return None
    return max(was.health - now.state.stats[HEALTH], 0)
