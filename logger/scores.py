"""The score, counted from the announcements: the stats miss a match's last frag, and CTF pads them with bonuses."""

from collections import Counter
from collections.abc import Iterator

from fragreel.core.events import Value
from fragreel.logger.drafts import Draft
from fragreel.quake2.clients import Player
from fragreel.quake2.constants import Stat
from fragreel.quake2.frames import Frame
from fragreel.quake2.mods import stated_scores, team_names
from fragreel.quake2.pawns import Pawn
from fragreel.quake2.roster import Death, News
from fragreel.quake2.text import readable


def side_of(pawn: Pawn) -> str:
    return pawn.team or f"P{pawn.player.id}"


class Scores:
    """One match's scores. A recording that starts late begins from what the game shows in its first frame."""

    def __init__(self, frame: Frame, news: News, players: list[Player], is_ctf: bool) -> None:
        self.frags = Counter[Player]()
        self._sides: dict[str, int] = {}
        self._names: dict[str, Player | str] = {}
        self._is_ctf = is_ctf
        self._team_names = team_names(frame.strings)
        self._stated = stated_scores(frame) if frame.time == frame.level.start else {}
        if frame.time == frame.level.start and not is_ctf:
            duellists = {self._team_names.get(team): score for team, score in self._stated.items()}
            for player in players:
                state = frame.players.get(player.slot)
                self.frags[player] = duellists.get(player.name.strip(), state.stats[Stat.FRAGS] if state else 0)
        for pawn in news.spawned:
            self.enter(pawn)
        self._leader = self._alone_in_front()

    def enter(self, pawn: Pawn) -> None:
        side = side_of(pawn)
        self._sides.setdefault(side, self._stated.get(side, 0) if pawn.team else self.frags[pawn.player])
        self._names[side] = readable(self._team_names.get(side, side)) if pawn.team else pawn.player

    def count_death(self, death: Death) -> None:
        scorer, points = death.killer or death.victim, 1 if death.killer and not death.team_kill else -1
        self.enter(scorer)
        self.frags[scorer.player] += points
        if not self._is_ctf:
            self._sides[side_of(scorer)] += points

    def count_capture(self, pawn: Pawn) -> None:
        self.enter(pawn)
        self._sides[side_of(pawn)] += 1

    def standing(self, side: str) -> dict[str, Value]:
        best_other = max((score for other, score in self._sides.items() if other != side), default=0)
        return {"lead": self._sides[side] - best_other, "sideScore": self._sides[side]}

    def lead_change(self, by: Pawn) -> Iterator[Draft]:
        if (leader := self._alone_in_front()) and leader != self._leader:
            previous, self._leader = self._leader, leader
            yield Draft(
                "leadchange", {"player": by}, {"side": leader, "previousSide": previous, **self.standing(leader)}
            )

    def result(self) -> dict[str, Value | None]:
        best, second = [*sorted(self._sides.values(), reverse=True), 0, 0][:2]
        name = self._names[winner] if (winner := self._alone_in_front()) else None
        return {
            "winnerSide": winner,
            "winnerName": name.shown_name if isinstance(name, Player) else name,
            "winnerScore": best,
            "runnerUpScore": second,
            "margin": best - second,
        }

    def _alone_in_front(self) -> str | None:
        return next((side for side in self._sides if int(self.standing(side)["lead"]) > 0), None)
