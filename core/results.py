"""How a match went: its result, its scoreboard, its frags, and its score over time. Times are the demo's."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from fragreel.core.events import Event, Value

ANONYMOUS = "Player"


@dataclass(frozen=True)
class Outcome:
    """What `endgame` says. `side` and `name` are the winner's or, if it is not `finished`, the leader's."""

    finished: bool = False
    reason: str = "cut"
    side: str | None = None
    name: str | None = None
    score: int | None = None
    runner_up_score: int | None = None
    unknown_deaths: int = 0

    @classmethod
    def of(cls, end: Event) -> "Outcome":
        side, name = (None if (text := end.get(key)) is None else str(text) for key in ("winnerSide", "winnerName"))
        scores = whole_number(end, "winnerScore"), whole_number(end, "runnerUpScore")
        reason, unknown = str(end.get("reason") or "ended"), whole_number(end, "unknownDeaths") or 0
        return cls(bool(end.get("finished")), reason, side, name, *scores, unknown)

    @property
    def is_result(self) -> bool:
        """Whether the match was played out to a known score: a win or a tie."""
        return self.finished and self.score is not None

    @property
    def winner(self) -> str | None:
        return self.name if self.is_result else None

    @property
    def words(self) -> str:
        """Such as `Ana wins, 3 to 1`. Only a name starts it with a capital."""
        score = f"{self.score} to {self.runner_up_score or 0}"
        if self.score is None:
            if unknown := self.unknown_deaths:
                return f"no result, as {unknown} of its deaths {'was' if unknown == 1 else 'were'} not understood"
            return "the full score is not in this recording"
        if self.reason == "forfeit" and self.name:
            return f"{self.name} wins by forfeit, at {score}"
        if self.finished:
            return f"{self.name} wins, {score}" if self.name else f"a tie, {score}"
        return f"unfinished; {self.name} leads, {score}" if self.name else f"unfinished, {score}"

    @property
    def headline(self) -> str:
        """The `words`, to stand alone."""
        return self.words if self.winner else self.words[0].upper() + self.words[1:]


@dataclass
class PlayerSummary:
    """`name` is the last of the `names` that they used; `score` is kills less suicides and team kills, if known.

    `id` is as in events, `side` is a `SideSummary.key`, and `team` is that side's name if it is a team.
    """

    name: str = ""
    team: str | None = None
    score: int | None = None
    kills: int = 0
    deaths: int = 0
    captures: int = 0
    id: Value = ""
    side: str = ""
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class SideSummary:
    """A team, or a player who is on their own. `score` is the last, and None if unknown or they left before the end.

    A team's `key` is its colour at the end, though it may have had the other until half-time.
    """

    key: str
    name: str
    is_team: bool
    score: int | None = None


@dataclass(frozen=True, slots=True)
class Standing:
    """The score of each of a match's `sides`, in their order, from an `event` on. One that is not playing has None."""

    time: float
    event: int
    scores: tuple[int | None, ...]

    def lead(self, side: int) -> int | None:
        """A side's score less the best of the rest."""
        own, others = self.scores[side], (one for index, one in enumerate(self.scores) if index != side)
        return None if own is None else own - max((one for one in others if one is not None), default=0)

    @property
    def leader(self) -> int | None:
        """The index of the side that is alone in front."""
        playing = [one for one in self.scores if one is not None]
        is_alone = len(playing) > 1 and playing.count(max(playing)) == 1
        return self.scores.index(max(playing)) if is_alone else None


@dataclass(frozen=True)
class Frag:
    """A death. `event` is its event's ID, and the other two are the players'."""

    time: float
    killer: str | None
    victim: str
    means: str
    event: int = 0
    killer_id: Value | None = None
    victim_id: Value | None = None


@dataclass(frozen=True)
class MatchSummary:
    """`result` is `outcome.words`. `sides` are best first, and `players` by side and then best first.

    `standings` start with the match and have an entry for each change; there are none if the score is not known.
    `swaps` are the times at which two teams swapped colours.
    """

    map: str
    mod: str
    modes: str
    start: float
    end: float
    result: str
    players: list[PlayerSummary]
    frags: list[Frag]
    deaths_not_understood: int = 0
    outcome: Outcome = field(default_factory=Outcome)
    sides: list[SideSummary] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    swaps: list[float] = field(default_factory=list)

    def standing_at(self, time: float) -> Standing | None:
        index = bisect_right(self.standings, time, key=lambda one: one.time)
        return self.standings[max(index - 1, 0)] if self.standings else None

    def without(self, is_unnamed: Callable[[str], bool]) -> "MatchSummary":
        """With `Player`, `Player 2`, ... for all who had such a name, and its colour for a team named after one."""
        hidden = [player.id for player in self.players if any(map(is_unnamed, (player.name, *player.names)))]
        stand_ins: dict[Value | None, str] = {
            one: f"{ANONYMOUS} {number}" if number > 1 else ANONYMOUS for number, one in enumerate(hidden, start=1)
        }
        names = {player.side: stand_ins[player.id] for player in self.players if player.id in stand_ins}
        used = [
            name.casefold() for one in self.players if one.id in stand_ins for name in (one.name, *one.names) if name
        ]
        teams = {
            side.key: side.key
            if is_unnamed(side.name) or any(one in side.name.casefold() for one in used)
            else side.name
            for side in self.sides
            if side.is_team
        }
        names |= teams
        players = [
            replace(one, name=stand_ins[one.id], names=()) if one.id in stand_ins else one for one in self.players
        ]
        frags = [
            replace(
                one, killer=stand_ins.get(one.killer_id, one.killer), victim=stand_ins.get(one.victim_id, one.victim)
            )
            for one in self.frags
        ]
        winner = self.outcome.name
        winner = winner and names.get(self.outcome.side or "", ANONYMOUS if is_unnamed(winner) else winner)
        outcome = replace(self.outcome, name=winner)
        return replace(
            self,
            result=outcome.words,
            players=[replace(one, team=teams.get(one.side, one.team)) for one in players],
            frags=frags,
            outcome=outcome,
            sides=[replace(side, name=names.get(side.key, side.name)) for side in self.sides],
        )


def whole_number(event: Event, name: str) -> int | None:
    """A field that should be one. The events of a log or a track may hold anything."""
    value = event.get(name)
    return int(value) if isinstance(value, int | float) and abs(value) < 1e9 else None
