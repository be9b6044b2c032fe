"""Firing and changing weapons."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fragreel.logger.derive.drafts import Draft
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import Weapon
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.frames import Frame, record


class Arms(NamedTuple):
    """The weapons in a frame and the one before, and each slot's last shot."""

    held: Mapping[Pawn, Weapon]
    last_held: Mapping[Pawn, Weapon]
    last_shots: Mapping[int, tuple[Pawn, float]]

    def weapon_of(self, pawn: Pawn) -> Weapon | None:
        """What they hold, or held until they died with this frame."""
        return self.held.get(pawn) or self.last_held.get(pawn)

    def since_shot(self, pawn: Pawn, time: float) -> float | None:
        shooter, fired = self.last_shots.get(pawn.slot, (None, time))
        return round(time - fired, 1) if shooter is pawn else None


class Gunfire:
    """A burst is a run of frames with a muzzle flash, so a weapon that fires single shots has one for each."""

    def __init__(self) -> None:
        self._bursts: dict[Pawn, tuple[Weapon, float]] = {}
        self._held: dict[Pawn, Weapon] = {}
        self._last_held: dict[Pawn, Weapon] = {}
        self._last_shots: dict[int, tuple[Pawn, float]] = {}

    def arms(self) -> Arms:
        """Later frames leave these as they are."""
        return record(Arms, (self._held, self._last_held, self._last_shots))

    def switches(self, frame: Frame, pawns: Mapping[int, Pawn], changed: Iterable[Pawn]) -> list[Draft]:
        before, drafts = self._held, []
        self._last_held = before
        for pawn in changed:
            is_playing = pawn.death is None and pawns.get(pawn.slot) is pawn
            weapon = mod_of(frame.level).weapon_held(frame, pawn.slot) if is_playing else None
            if weapon is not before.get(pawn):
                self._held = {one: held for one, held in (self._held | {pawn: weapon}).items() if held}
                if weapon and pawn in before:
                    drafts.append(Draft("switchweapon", {"player": pawn}, {"weapon": weapon.name}))
        return drafts

    def bursts(self, time: float, pawns: Mapping[int, Pawn], fired: Mapping[int, Weapon]) -> Iterator[Draft]:
        if not (fired or self._bursts):
            return
        for pawn, (weapon, start) in list(self._bursts.items()):
            if fired.get(pawn.slot) is not weapon or pawns.get(pawn.slot) is not pawn:
                del self._bursts[pawn]
                yield Draft("endfire", {"player": pawn}, {"weapon": weapon.name, "duration": round(time - start, 1)})
        if fired:
            self._last_shots = self._last_shots | {slot: (pawns[slot], time) for slot in fired if slot in pawns}
        for slot, weapon in fired.items():
            if slot in pawns and pawns[slot] not in self._bursts:
                self._bursts[pawns[slot]] = weapon, time
                yield Draft("beginfire", {"player": pawns[slot]}, {"weapon": weapon.name})
