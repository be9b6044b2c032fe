"""The score, counted from the announcements: the stats miss a match's last frag, and CTF pads them with bonuses."""

from collections import Counter
from collections.abc import Iterator, Mapping

from fragreel.core.events import Value
from fragreel.logger.derive.drafts import Draft
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Winner
from fragreel.quake2.replay.clients import Player
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import Death, FrameChanges
from fragreel.quake2.state.constants import Stat
from fragreel.quake2.state.frames import Frame
from fragreel.quake2.state.text import readable

_STOCK_FOLDERS = ("baseq2", "ctf")  # these games send nothing else to tell them from those that derive from them


def side_of(pawn: Pawn) -> str:
    return pawn.team or _own_side(pawn.player)


def _own_side(player: Player) -> str:
    return f"P{player.id}"


class Scores:
    """One match's scores. A recording that starts late begins from what the game shows in its first frame.

    A client's demo of a free-for-all shows only the recorder's score. If it starts late, nobody is said to lead.
    """

    def __init__(self, mod: Mod, frame: Frame, changes: FrameChanges, players: list[Player]) -> None:
        self.frags = Counter[Player]()
        self.unknown_deaths = self._known_deaths = 0
        self._mod, self._is_known_mod = mod, mod.has_all_obituaries or frame.level.gamedir.lower() in _STOCK_FOLDERS
        self._recorded = [player for player in players if player.slot in frame.players]
        self._sides: dict[str, int] = {}
        self._withdrawn: dict[str, int] = {}
        self._players: dict[str, Player] = {}  # of the sides that are not teams
        self._by_captures, self._knows_all = mod.scored_by == "captures", True
        self._strings = frame.strings
        self._team_frags, self._scored_by = Counter[str](), mod.scored_by
        self.follows_the_game = mod.scored_by in ("rounds", "points")
        self._is_told_all = mod.tells_of_every_death or frame.level.viewpoint is None
        if frame.time == frame.level.start or mod.scored_by == "rounds":
            self._read_initial_scores(frame, players)
        self._knows_all &= self._is_told_all or mod.scored_by != "frags"
        for pawn in changes.spawned:
            self.enter(pawn)
        self._leader = _sole_leader(self._sides)

    @property
    def _team_names(self) -> dict[str, str]:
        """Live, a mod may learn them as the match goes on."""
        return self._mod.team_names(self._strings)

    @property
    def _misses_deaths(self) -> bool:
        """Any death that is not understood spoils the count, except in a mod whose obituaries we all know.

        There it is only a glitch in what a client saw, unless most are so: then the recording lacks the obituaries.
        """
        return self.unknown_deaths > (self._known_deaths if self._is_known_mod else 0)

    @property
    def are_known(self) -> bool:
        is_stated = self._mod.scored_by != "frags" and not self._mod.tells_of_every_death
        return self._knows_all and (is_stated or not self._misses_deaths)

    def of(self, player: Player) -> int | None:
        knows_all = self._is_told_all and (self._knows_all or self._by_captures)
        return self.frags[player] if knows_all or player in self._recorded else None

    def update(self, frame: Frame, spawned: list[Pawn]) -> Iterator[Draft]:
        """Call if `follows_the_game`. One who was out of the round as the recording began has a score already."""
        mod = self._mod
        if mod.scored_by != self._scored_by:  # live, a mod may learn its mode only as the match goes on
            self._scored_by, self._sides = mod.scored_by, {side: self._team_frags[side] for side in self._sides}
        for pawn in spawned if mod.scored_by == "rounds" else ():
            if pawn.player not in self._recorded and (state := frame.players.get(pawn.slot)):
                self._recorded.append(pawn.player)
                self.frags[pawn.player] = state.stats[Stat.FRAGS]
        if mod.scored_by == "points":
            self._sides.update(mod.scores(frame))
            yield from self.lead_change(None)

    def _read_initial_scores(self, frame: Frame, players: list[Player]) -> None:
        stated = self._mod.scores(frame)
        for player in players:
            if (state := frame.players.get(player.slot)) and not self._by_captures:
                self.frags[player] = state.stats[Stat.FRAGS]
        self._knows_all = frame.level.viewpoint is None or bool(stated) or not any(self.frags.values())
        self._knows_all |= self._mod.scored_by == "rounds" and not self._mod.tells_of_every_death
        for team, score in stated.items():
            if not self._mod.is_duel(frame.strings):
                self._sides[team] = score
            elif named := [player for player in players if player.name.strip() == self._team_names[team]]:
                player = max(named, key=lambda player: player.slot + 1 in frame.entities)
                self.frags[player] = self._sides[_own_side(player)] = score
                self._players[_own_side(player)] = player

    def enter(self, pawn: Pawn) -> None:
        side = side_of(pawn)
        if self._withdrawn.pop(side, None) is not None:
            self.frags[pawn.player] = 0
        self._sides.setdefault(side, 0 if pawn.team else self.frags[pawn.player])
        if not pawn.team:
            self._players[side] = pawn.player

    def withdraw(self, player: Player) -> None:
        """One who leaves a free-for-all is out of the running, and starts from nothing."""
        if not self._mod.keeps_leavers_scores and (side := _own_side(player)) in self._sides:
            self._withdrawn[side] = self._sides.pop(side)
            if side == self._leader:
                self._leader = _sole_leader(self._sides)

    def count_death(self, death: Death) -> None:
        scorer, points = death.killer or death.victim, death.points if death.killer and not death.team_kill else -1
        self._known_deaths += 1
        self._add_frags(scorer, points)
        if death.is_suicide:
            self._add_frags(death.victim, -self._mod.surrender_cost)

    def _add_frags(self, pawn: Pawn, points: int) -> None:
        self.enter(pawn)
        self.frags[pawn.player] += points
        self._team_frags[side_of(pawn)] += points
        if self._mod.scored_by == "frags":
            self._sides[side_of(pawn)] += points

    def count_capture(self, pawn: Pawn) -> None:
        self.enter(pawn)
        self._sides[side_of(pawn)] += 1
        self._knows_all &= pawn.team is not None  # a mod with skins of its own does not show who plays for whom

    def count_round(self, winner: Winner) -> str | None:
        """Gives the side that won it."""
        if (side := winner.side or self._side_named(winner.name, self._sides)) and self._mod.scored_by == "rounds":
            self._sides[side] = winner.scores[0] if winner.scores else self._sides.get(side, 0) + 1
        self._sides.update(winner.standings)
        return side

    def switch_sides(self) -> Iterator[Draft]:
        first, second = (team.name for team in self._mod.teams[:2])
        self._sides[first], self._sides[second] = self._sides.get(second, 0), self._sides.get(first, 0)
        self._leader = {first: second, second: first}.get(self._leader or "")
        for side in (first, second):
            yield Draft("switchsides", {}, {"side": side, "leader": self._leader, **self.standing(side)})

    def standing(self, side: str) -> dict[str, Value | None]:
        return {"lead": _lead(side, self._sides), "sideScore": self._sides[side]} if self._knows_all else {}

    def lead_change(self, by: Pawn | None) -> Iterator[Draft]:
        if self._knows_all and (leader := _sole_leader(self._sides)) and leader != self._leader:
            previous, self._leader = self._leader, leader
            yield Draft(
                "leadchange", {"player": by}, {"side": leader, "previousSide": previous, **self.standing(leader)}
            )

    def result(self, lines: list[str], finished: bool) -> dict[str, Value | None]:
        """A result in the last frame's `lines` beats our count. Those who left count only in a cut match."""
        sides = self._sides if finished else self._withdrawn | self._sides
        if (stated := self._mod.winner(lines)) and stated.standings:
            sides = dict(stated.standings)
        winner, scores = _sole_leader(sides), None
        if stated and (side := self._side_named(stated.name, sides)):
            winner, scores = side, stated.scores
        if not (scores or self.are_known or (stated and stated.standings)):
            return {}
        best = sides[winner] if winner else max(sides.values(), default=0)
        best, second = scores or (best, best - _lead(winner, sides) if winner else best if len(sides) > 1 else 0)
        return {
            "winnerSide": winner,
            "winnerName": winner and self.shown_name(winner),
            "winnerScore": best,
            "runnerUpScore": second,
            "margin": best - second,
        }

    def shown_name(self, side: str) -> str:
        return self._players[side].shown_name if side in self._players else readable(self._name(side))

    def team_name(self, pawn: Pawn) -> str | None:
        if not (pawn.team and self._mod.has_named_teams):
            return None
        return readable(self._mod.team_names(self._strings).get(pawn.team, pawn.team))

    def _name(self, side: str) -> str:
        return self._players[side].name if side in self._players else self._team_names.get(side, side)

    def _side_named(self, name: str, sides: dict[str, int]) -> str | None:
        names = {self._name(side).strip(): side for side in sides}
        return names.get(name) if name else None


def _lead(side: str, sides: Mapping[str, int]) -> int:
    return sides[side] - max((score for other, score in sides.items() if other != side), default=0)


def _sole_leader(sides: Mapping[str, int]) -> str | None:
    return next((side for side in sides if _lead(side, sides) > 0), None)
