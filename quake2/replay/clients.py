"""Who is in each client slot, through renames, reconnections and slots that are used again."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.frames import Frame
from fragreel.quake2.state.text import plain, readable

_MAX_DEPARTED = 256  # players who left and may come back
_PRESENCE = re.compile(r"(.+) (entered the game|connected|disconnected)(?: \(\d+ players?\))?", re.DOTALL)
_SIDELINES = re.compile(r"(.+?) (?:has )?moved to the sidelines(?: \(\d+ players?\))?", re.DOTALL)


def presence(line: str, names: Collection[str]) -> tuple[str, bool] | None:
    """Who arrived (True) or left (False), if the line says so."""
    found = _PRESENCE.fullmatch(line)
    return (found[1], found[2] != "disconnected") if found and found[1] in names else None


@dataclass(eq=False)
class Player:
    """One person. `name` is their latest, without colour; `lives` counts their pawns."""

    id: int
    slot: int
    name: str
    lives: int = 0

    @property
    def shown_name(self) -> str:
        return readable(self.name) or f"Player {self.id}"


class Clients:
    """`by_slot` holds who is connected now. `by_name` also holds who left, or had another name, a frame ago.

    `left` are those who have just disconnected, or moved to the sidelines.
    """

    def __init__(self) -> None:
        self.by_slot: dict[int, Player] = {}
        self.by_name: dict[str, list[Player]] = {}
        self.left: list[Player] = []
        self._count = 0
        self._departed: list[Player] = []
        self._strings: ConfigStrings | None = None
        self._listed: dict[int, str] = {}
        self._renamed_unseen: dict[Player, str] = {}

    def start_level(self) -> None:
        for slot in list(self.by_slot):
            self._leave(slot)
        self._listed, self._strings = {}, None

    def update(self, frame: Frame, lines: list[str], playing: Collection[int]) -> None:
        """`playing` are the slots that had a pawn in the previous frame."""
        if not lines and frame.strings is self._strings:
            self.left, self.by_name = [], {}
            return
        earlier = [(player.name, player) for player in self.by_slot.values()] if lines else []
        self.left = []
        if frame.strings is not self._strings:
            self._strings = frame.strings
            self._read_names(frame, playing)
        for line in lines:
            if _PRESENCE.fullmatch(line) and (found := presence(line, {*self._listed.values(), *dict(earlier)})):
                self._arrive(found[0]) if found[1] else self._depart(found[0], frame, earlier, playing)
        self.by_name = {}
        if lines:
            for name, player in dict.fromkeys([*((one.name, one) for one in self.by_slot.values()), *earlier]):
                self.by_name.setdefault(name, []).append(player)
        for name in (found[1] for found in map(_SIDELINES.fullmatch, lines) if found and found[1] in self.by_name):
            named = [player for player in self.by_name[name] if player.slot in playing] or self.by_name[name]
            self.left.append(min(named, key=lambda player: player.slot + 1 in frame.entities))

    def playing_in(self, slot: int) -> Player:
        """The player whose body is in a slot, even if the recording never named them."""
        player = self.by_slot.get(slot) or self._join(slot, self._listed.get(slot, ""))
        self._renamed_unseen.pop(player, None)
        return player

    def _read_names(self, frame: Frame, playing: Collection[int]) -> None:
        for slot in range(frame.level.max_clients):
            skin = frame.strings.skin(slot)
            name = plain(skin.name) if skin and slot != frame.level.dummy else None
            if name == self._listed.get(slot):
                continue
            if name is None:
                del self._listed[slot]
                self._leave(slot)
                continue
            self._listed[slot] = name
            if player := self.by_slot.get(slot):
                if slot not in playing:
                    self._renamed_unseen.setdefault(player, player.name)
                player.name = name
            else:
                self._join(slot, name)

    def _arrive(self, name: str) -> None:
        """A spectator can leave unannounced, so what looked like their rename may have been this newcomer."""
        slots = [slot for slot, listed in self._listed.items() if listed == name]
        for slot in slots:
            if (player := self.by_slot.get(slot)) in self._renamed_unseen:
                player.name = self._renamed_unseen[player]
                self._leave(slot)
                self._join(slot, name)
                return
        if len(slots) == 1 and slots[0] not in self.by_slot:
            self._join(slots[0], name)

    def _depart(self, name: str, frame: Frame, earlier: list[tuple[str, Player]], playing: Collection[int]) -> None:
        """OpenTDM and OpenFFA leave the name in its slot, so only the print tells."""
        named = [player for known, player in earlier if known == name]
        if len(named) > 1:  # of those with one name, it is the one who has just vanished, or else a spectator
            gone = [player for player in named if player.slot + 1 not in frame.entities]
            named = [player for player in gone if player.slot in playing] or gone
        if named and self.by_slot.get((player := named[0]).slot) is player:
            newcomer, player.name = player.name, name
            self._leave(player.slot)
            if newcomer != name:  # the slot was filled again within the frame
                self._join(player.slot, newcomer)

    def _leave(self, slot: int) -> None:
        if player := self.by_slot.pop(slot, None):
            self._renamed_unseen.pop(player, None)
            self.left.append(player)
            self._departed = [*self._departed[-_MAX_DEPARTED:], player]

    def _join(self, slot: int, name: str) -> Player:
        """Someone who comes back under the name that they left with is the same player."""
        known = [player for player in self._departed if name and player.name == name]
        if known:
            player = min(reversed(known), key=lambda player: player.slot != slot)
            self._departed.remove(player)
        else:
            self._count += 1
            player = Player(self._count, slot, name)
        player.slot = slot
        self.by_slot[slot] = player
        return player
