"""Pickups and power-ups."""

import math
from collections.abc import Iterator, Mapping

from fragreel.logger.derive.drafts import Draft
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.constants import SoundChannel, Stat
from fragreel.quake2.state.frames import Frame
from fragreel.quake2.state.text import readable

_REACH = 96  # units from a running player to an item that they took in the last frame


def pickups(mod: Mod, frame: Frame, before: Frame | None, pawns: Mapping[int, Pawn]) -> Iterator[Draft]:
    for sound in frame.happenings.sounds:
        known = sound.channel == SoundChannel.ITEM and mod.pickup_sounds.get(sound.name)
        if known and (pawn := pawns.get(sound.entity - 1)):
            kind, item = known
            names = (name for name in _likely_items(mod, frame, before, pawn.slot) if _kind_of(mod, name) == kind)
            yield Draft("pickupitem", {"player": pawn}, {"item": item or next(names, None), "kind": kind})


def _kind_of(mod: Mod, item: str) -> str | None:
    return mod.item_kinds.get(item, "weapon" if any(weapon.name == item for weapon in mod.weapons) else "powerup")


def _likely_items(mod: Mod, frame: Frame, before: Frame | None, slot: int) -> Iterator[str]:
    """The status bar names only the last of a frame's pickups, and only for a player whose view was recorded."""
    if (state := frame.players.get(slot)) and (index := state.stats[Stat.PICKUP_NAME]):
        yield readable(frame.strings.get(index))
    if before and (body := frame.entities.get(slot + 1)):
        for number in sorted(before.entities.keys() - frame.entities.keys()):
            item = before.entities[number]
            model = frame.strings.model(item.models[0])
            name = weapon.name if (weapon := mod.weapon_by_model.get(model)) else mod.item_models.get(model)
            if name and math.dist(item.origin, body.origin) < _REACH:
                yield name


class PowerUps:
    """Who has which power-up: by the status bar's timers where a view is recorded, and by the glow.

    Where each glows in the team's colour, only its sounds tell which it is.
    """

    _BLINK, _TEAM_BLINK = 0.55, 1.25  # seconds; a glow blinks through its last three, and a team's all the time

    def __init__(self, mod: Mod) -> None:
        self._mod, self._any_glow = mod, sum(one.glow for one in mod.power_ups)
        self._held_until: dict[tuple[Pawn, str], float] = {}

    def has(self, pawn: Pawn, item: str) -> bool:
        return (pawn, item) in self._held_until

    def update(self, frame: Frame, pawns: Mapping[int, Pawn]) -> None:
        timers, power_ups, by_sound = self._mod.timer_stats, self._mod.power_ups, self._mod.glows_in_team_colour
        for slot, pawn in pawns.items() if power_ups else ():
            if pawn.death is None and (body := frame.entities.get(slot + 1)):
                stats = state.stats if (state := frame.players.get(slot)) else None
                icons = [frame.strings.image(stats[n]) for n in timers if stats[n]] if stats else ()
                if not (icons or by_sound or body.effects & self._any_glow):
                    continue
                for item, icon, glow, sounds in power_ups:
                    if icon in icons:
                        self._held_until[pawn, item] = frame.time
                    elif not by_sound and body.effects & glow:
                        self._held_until[pawn, item] = frame.time + self._BLINK
                    elif by_sound and stats is None:
                        heard = any(one.entity == body.number and one.name in sounds for one in frame.happenings.sounds)
                        if heard or (body.effects & self._any_glow and self.has(pawn, item)):
                            self._held_until[pawn, item] = frame.time + self._TEAM_BLINK

    def endings(self, frame: Frame) -> Iterator[Draft]:
        for (pawn, item), until in list(self._held_until.items()):
            if pawn.death is not None or until < frame.time:
                del self._held_until[pawn, item]
                if pawn.death is not None or pawn.slot + 1 in frame.entities:  # else it only left the recorder's sight
                    yield Draft("powerupend", {"player": pawn}, {"item": item, "died": int(pawn.death is not None)})
