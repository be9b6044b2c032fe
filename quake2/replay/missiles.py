"""Rockets, grenades, bolts and BFG balls. A demo gives them no owner, so we look for who fired as each appeared."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Weapon
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.frames import Entity, Frame, Vec3
from fragreel.quake2.state.limits import MISSILE_FRAMES

_FIRST_STEP = 260  # units from the shooter by its first frame, at most


@dataclass(eq=False)
class Missile:
    """`path` holds its origin at each frame from `spawn` to `end`."""

    name: str
    entity: int
    weapon: Weapon
    owner: Pawn | None
    spawn: float
    end: float
    path: list[Vec3] = field(default_factory=list)


class Missiles:
    """After each update, `launched` and `landed` hold those that appeared and vanished with that frame."""

    def __init__(self) -> None:
        self.flying: dict[int, Missile] = {}
        self.launched: list[Missile] = []
        self.landed: list[Missile] = []
        self._count = self._frames_flown = 0
        self._before: Frame | None = None
        self._fired: Mapping[int, Weapon] = {}

    def start_level(self) -> None:
        self.flying, self._before, self._fired = {}, None, {}

    def update(self, mod: Mod, frame: Frame, pawns: Mapping[int, Pawn], fired: Mapping[int, Weapon]) -> None:
        entities, previous = frame.entities, self._before.entities if self._before else {}
        self.landed, self.launched = [], []
        for number in list(self.flying) if self.flying else ():
            if number not in entities or entities[number].models != previous[number].models:
                self.landed.append(self.flying.pop(number))
        new = [one.number for one in frame.changed_since(self._before) if one.number not in previous]
        for number in sorted(entities.keys() & new) if new else ():
            sources = mod.weapons_by_missile.get(frame.strings.model(entities[number].models[0]))
            if sources and mod.is_in_flight(entities[number]):
                owner, weapon = _shooter(mod, frame, entities[number], sources, pawns, {**self._fired, **fired})
                self._count += 1
                name = f"{weapon.missile_name}_{self._count}"
                self.flying[number] = Missile(name, number, weapon, owner, frame.time, frame.time)
                self.launched.append(self.flying[number])
        if self.flying:
            self._frames_flown += len(self.flying)
            MISSILE_FRAMES.check(self._frames_flown)
        for number, missile in self.flying.items():
            missile.path.append(entities[number].origin)
            missile.end = frame.time
        self._before, self._fired = frame, fired


def _shooter(
    mod: Mod,
    frame: Frame,
    missile: Entity,
    sources: list[Weapon],
    pawns: Mapping[int, Pawn],
    fired: Mapping[int, Weapon],
) -> tuple[Pawn | None, Weapon]:
    candidates = []
    for slot, pawn in pawns.items():
        weapon = mod.weapon_held(frame, slot) if sources[0].winds_up else fired.get(slot)
        if weapon in sources and (body := frame.entities.get(slot + 1)):
            distance = min(math.dist(body.origin, missile.origin), math.dist(body.origin, missile.old_origin))
            if distance <= _FIRST_STEP:
                candidates.append((distance, slot, pawn, weapon))
    return min(candidates)[2:] if candidates else (None, sources[0])
