"""Firing and changing weapons."""

from collections.abc import Iterator, Mapping

from fragreel.logger.derive.drafts import Draft
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import Weapon
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.frames import Frame


class Gunfire:
    """A burst is a run of frames with a muzzle flash, so a weapon that fires single shots has one for each.

    A shallow copy goes on answering `weapon_of` and `since_shot` as of then.
    """

    def __init__(self) -> None:
        self._bursts: dict[Pawn, tuple[Weapon, float]] = {}
        self._held: dict[Pawn, Weapon] = {}
        self._last_held: dict[Pawn, Weapon] = {}
        self._last_shots: dict[int, tuple[Pawn, float]] = {}

    def weapon_of(self, pawn: Pawn) -> Weapon | None:
        """What they hold, or held until they died with this frame."""
        return self._held.get(pawn) or self._last_held.get(pawn)

    def since_shot(self, pawn: Pawn, time: float) -> float | None:
        shooter, fired = self._last_shots.get(pawn.slot, (None, time))
        return round(time - fired, 1) if shooter is pawn else None

    def switches(self, frame: Frame, pawns: Mapping[int, Pawn]) -> list[Draft]:
        before, held, weapon_held, drafts = self._held, {}, mod_of(frame.level).weapon_held, []
        for slot, pawn in pawns.items():
            if pawn.death is None and (weapon := weapon_held(frame, slot)):
                held[pawn] = weapon
                if before.get(pawn, weapon) is not weapon:
                    drafts.append(Draft("switchweapon", {"player": pawn}, {"weapon": weapon.name}))
        self._last_held, self._held = before, held
        return drafts

    def bursts(self, time: float, pawns: Mapping[int, Pawn], fired: Mapping[int, Weapon]) -> Iterator[Draft]:
        if not (fired or self._bursts):
            return
        for pawn, (weapon, start) in list(self._bursts.items()):
            if fired.get(pawn.slot) is not weapon or pawns.get(pawn.slot) is not pawn:
                del self._bursts[pawn]
                yield Draft("endfire", {"player": pawn}, {"weapon": weapon.name, "duration": round(time - start, 1)})
        self._last_shots = self._last_shots | {slot: (pawns[slot], time) for slot in fired if slot in pawns}
        for slot, weapon in fired.items():
            if slot in pawns and pawns[slot] not in self._bursts:
                self._bursts[pawns[slot]] = weapon, time
                yield Draft("beginfire", {"player": pawns[slot]}, {"weapon": weapon.name})
