"""Where each flag is, by the server's announcements, which hold even for what the recorder did not see."""

import math

from fragreel.logger.derive.bodies import Body
from fragreel.logger.derive.drafts import Draft
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import flag_name
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import FlagChange
from fragreel.quake2.state.frames import Frame, Vec3


class FlagPlay:
    """`stands` holds where each colour's flag has been seen at home. Servers often place flags that the map lacks."""

    def __init__(self) -> None:
        self.stands: dict[str, Vec3] = {}
        self._carriers: dict[str, Pawn | None] = {}
        self._away: set[str] = set()
        self._announced: set[str] = set()
        self._lying: set[str] = set()

    def carries(self, pawn: Pawn) -> bool:
        return pawn in self._carriers.values()

    def base_distance(self, pawn: Pawn, body: Body | None) -> int | None:
        stand = self.stands.get(pawn.team or "")
        return round(math.dist(stand, body.origin)) if stand and body else None

    def update(self, frame: Frame, pawns: dict[int, Pawn]) -> None:
        """Call after the frame's announcements. A recording can start with a flag in someone's hands, or dropped."""
        mod = mod_of(frame.level)
        shown = mod.flags(frame)
        self._lying = {colour for colour, entity in shown.items() if mod.is_dropped(entity, frame)}
        for colour, entity in shown.items():
            if entity.number > frame.level.max_clients:
                if colour not in self._away | self._lying:
                    self.stands[colour] = entity.origin
            elif colour not in self._announced:
                self._carriers[colour] = pawns.get(entity.number - 1)
                self._away.add(colour)

    def send_home(self) -> list[Draft]:
        """At half-time, when no line says so."""
        away, self._away, self._carriers = sorted(self._away), set(), {}
        return [Draft("flagautoreturning", {}, {"flagName": flag_name(colour)}) for colour in away]

    def announce(self, frame: Frame, change: FlagChange, body: Body | None) -> Draft:
        (action, colour, _), pawn = change
        flag, roles, was_home = flag_name(colour), {"player": pawn}, colour not in self._away | self._lying
        self._announced.add(colour)
        self._carriers[colour] = pawn if action == "got" else None
        self._away = self._away | {colour} if action in ("got", "lost") else self._away - {colour}
        if pawn is None:
            return Draft("flagautoreturning", {}, {"flagName": flag})
        if action == "got":
            return Draft("flagpickup", roles, {"flagName": flag, "fromBase": int(was_home)})
        if action == "lost":
            return Draft("flagdrop", roles, {"flagName": flag, "baseDistance": self.base_distance(pawn, body)})
        if action == "returned":
            return Draft("flagreturning", roles, {"flagName": flag})
        teams = (pawn.team, *(team.name for team in mod_of(frame.level).teams))
        own = next(team for team in teams if team and team != colour)
        return Draft("flagscore", roles, {"flagName": flag_name(own), "capturedFlagName": flag})
