"""Who shows a new wound in a frame: by a sound, the status bar's flash, blood, or health that falls faster."""

from fragreel.logger.derive.blame import Evidence
from fragreel.logger.derive.damage import HURT
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.replay.pawns import HEALTH, Pawn
from fragreel.quake2.state.constants import Temp

_BLOOD = int(Temp.BLOOD)
_BLOOD_REACH = 64  # units, which allow for the server's lag compensation
_EBB = 0.8  # of one frame's loss of health, what a wound takes in the next
_FRESH_LOSS = 2.5  # more than that, which only a new wound explains


class Signs:
    """`wounded` gives each the location, if its sound tells. For the `doubtful` among them, health is the only sign.

    `losses` are the health that each pawn has lost with this frame.
    """

    def __init__(self, mod: Mod) -> None:
        self.wounded: dict[Pawn, str | None] = {}
        self.doubtful: list[Pawn] = []
        self.losses: dict[Pawn, int] = {}
        self._mod = mod

    def update(self, evidence: Evidence, targets: list[Pawn]) -> None:
        frame, bodies, earlier, self.losses = evidence.frame, evidence.bodies, self.losses, {}
        now, before, players, losses = bodies.now, bodies.before, frame.players, self.losses
        shown = [pawn for pawn in targets if pawn in now]
        heard = self._mod.wounds_heard(frame) if frame.happenings.sounds else None
        sure = {pawn: heard[pawn.slot] for pawn in shown if pawn.slot in heard} if heard else {}
        for pawn in shown:
            if state := players.get(pawn.slot):
                if (stats := state.stats)[HURT]:
                    sure.setdefault(pawn, None)
                if (was := before.get(pawn)) and was.health is not None:
                    losses[pawn] = was.health - stats[HEALTH] if was.health > stats[HEALTH] else 0
        for effect in frame.happenings.temp_entities if shown else ():
            if effect.kind == _BLOOD:
                distance, _, nearest = min((evidence.distance(one, effect.position), one.slot, one) for one in shown)
                if distance < _BLOOD_REACH:
                    sure.setdefault(nearest, None)
        if not (sure or any(self.losses.values())):
            self.doubtful, self.wounded = [], {}
            return
        worse = (pawn for pawn, loss in self.losses.items() if loss > _EBB * earlier.get(pawn, 0) + _FRESH_LOSS)
        # A hit late in one frame takes its health in the next.
        self.doubtful = [pawn for pawn in worse if pawn not in sure and pawn not in self.wounded]
        self.wounded = dict.fromkeys(self.doubtful) | sure
