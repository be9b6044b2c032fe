"""What players do between shots, in a mod where wounds bleed: bleeding, bandaging, zooming, throwing and awards."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fragreel.logger.derive.drafts import Draft
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Means
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.frames import Frame

_DRIP = 1.5  # seconds; the slowest wound takes 1 health a second


class Zooms(NamedTuple):
    """The power of each living pawn's scope, in a frame and the one before."""

    now: Mapping[Pawn, int] = {}
    before: Mapping[Pawn, int] = {}

    def of(self, pawn: Pawn) -> int | None:
        """The greater of the two, since a shot takes the eye from the scope."""
        return max(self.now.get(pawn, 0), self.before.get(pawn, 0)) or None


class States:
    def __init__(self, mod: Mod) -> None:
        self.zooms = Zooms()
        self._mod = mod
        self._bled: dict[Pawn, float] = {}
        self._bandaging: set[Pawn] = set()

    def is_bleeding(self, pawn: Pawn) -> bool:
        return pawn in self._bled

    def postures(
        self, frame: Frame, pawns: Mapping[int, Pawn], changed: Iterable[Pawn], attacks: Iterable[tuple[int, Means]]
    ) -> list[Draft]:
        drafts, zooms, before = [], self.zooms.now, self.zooms.now
        for pawn in changed:
            state = frame.players.get(pawn.slot) if pawn.death is None and pawns.get(pawn.slot) is pawn else None
            zoom = self._mod.zoom(state, frame.strings) if state else 0
            if zoom != before.get(pawn, 0):
                zooms = {one: power for one, power in {**zooms, pawn: zoom}.items() if power}
                if zoom and zoom != before.get(pawn, 1):
                    drafts.append(Draft("zoom", {"player": pawn}, {"playerZoom": zoom}))
            if not (state and self._mod.is_bandaging(state, frame.strings)):
                self._bandaging.discard(pawn)
            elif pawn not in self._bandaging:
                self._bandaging.add(pawn)
                drafts.append(Draft("bandage", {"player": pawn}, {}))
        if zooms is not self.zooms.before:
            self.zooms = Zooms(zooms, before)
        for slot, means in attacks:
            if means.is_thrown and means.weapon and slot in pawns:
                drafts.append(Draft("throw", {"player": pawns[slot]}, {"weapon": means.weapon.name}))
        return drafts

    def bleedings(self, time: float, pawns: Mapping[int, Pawn], losing: Sequence[Pawn]) -> Iterator[Draft]:
        if not (losing or self._bled):
            return
        for pawn in sorted(losing, key=lambda pawn: pawn.slot):
            is_new, self._bled[pawn] = pawn not in self._bled, time
            if is_new and pawn.death is None:
                yield Draft("startbleeding", {"player": pawn}, {})
        for pawn, last in list(self._bled.items()):
            if time - last > _DRIP:
                del self._bled[pawn]
                if pawn.death is None and pawns.get(pawn.slot) is pawn:
                    yield Draft("stopbleeding", {"player": pawn}, {})

    def awards(self, frame: Frame, pawns: Iterable[Pawn]) -> Iterator[Draft]:
        named = {pawn.player.name: pawn for pawn in pawns}
        for name, award, count in self._mod.awards(frame, named):
            yield Draft("award", {"player": named[name]}, {"award": award, "times": count})
