"""What the captions say of the match, read from its events: the score, the clock, and whose health matters."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from fragreel.core.clock import clock
from fragreel.core.events import Event, number_in
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.state.text import readable
from fragreel.renderer.captions.feed import news_time
from fragreel.renderer.captions.rounds import Alive, Rounds

DECISIVE = ("kill", "suicide", "flagscore")
NEWS = (*DECISIVE, "flagpickup", "flagreturning")
CAPTIONED_EVENTS = frozenset(
    (*NEWS, "startgame", "endgame", "startround", "endround", "switchsides", "overtime", "spawn")
)
"""The types of event that captions read."""

_FINAL = "FINAL"
_MODES = {"ctf": "Capture the Flag", "ffa": "Free-for-all", "team": "Team deathmatch", "action": "Action Quake"}

LOW_HEALTH, HURT = 30, 50
"""A kill or a capture on the first is a feat, and its player's health is then shown from the second down."""


class Side(NamedTuple):
    """A team or a lone player; `key` is as in events."""

    key: str
    name: str
    score: int
    alive: Alive | None = None


def mode_names(modes: str) -> list[str]:
    """An event's `modes`, for a viewer."""
    return [_MODES.get(word, word.capitalize()) for word in modes.split()]


def survivors(events: Sequence[Event]) -> list[str]:
    """The pawns that killed or captured on so little health that it is part of the story."""
    feats = [(one, "killer" if one.type == "kill" else "player") for one in events if one.type in ("kill", "flagscore")]
    return [
        str(one.get(f"{role}Pawn")) for one, role in feats if 0 < (number_in(one, f"{role}Health") or 0) <= LOW_HEALTH
    ]


class Scoreboard:
    """The score of the game that is on at `time`, for its teams, or else for `hero` and the best of the rest."""

    def __init__(self, events: Sequence[Event], replay: Replay, time: float, hero: str | None) -> None:
        self._replay, self._mod = replay, mod_of(replay.level_at(time))
        teams = tuple(team.name for team in self._mod.teams)
        self._game = _game_at(events, time, replay.level_at(time).start)
        self._times = [*accumulate(map(news_time, reversed(self._game)), min)][::-1]
        self._standings: list[dict[str, Side]] = []
        sides = self._opening_sides(teams)
        for event in self._game:
            self._standings.append(sides := sides | _sides_in(event, sides, teams))
        is_known = sides and all(event.get("scoreKnown") != 0 for event in self._game)
        index = max(bisect_right(self._times, time) - 1, 0)
        self._keys = _contenders(self._standings[index], hero, teams) if is_known else ()
        self._last = sides
        sees_all = replay.level_at(time).viewpoint is None
        by_rounds = self._mod.scored_by == "rounds"
        self._rounds = Rounds(self._game if by_rounds else (), replay.roster.pawns.values() if sees_all else ())

    @property
    def mode(self) -> str:
        return str(self._game[0].get("modes") or "") if self._game else ""

    def _opening_sides(self, teams: tuple[str, ...]) -> dict[str, Side]:
        playing = {event.get("playerTeamColor") for event in self._game}
        if playing.isdisjoint(teams):
            return {}
        frame = self._replay.frame_at(self._game[0].timestamp)
        is_stated = frame.time == frame.level.start or self._mod.scored_by == "rounds"
        names, scores = self._mod.team_names(frame.strings), self._mod.scores(frame) if is_stated else {}
        teams = teams if len(teams) == 2 else tuple(team for team in teams if team in playing or scores.get(team))
        return {team: Side(team, readable(names.get(team, "")) or team, scores.get(team, 0)) for team in teams}

    def sides(self, time: float) -> tuple[Side, ...]:
        """Two sides or more; none outside a match or where the score is not known."""
        if not (index := bisect_right(self._times, time)):
            return ()
        sides = (self._standings[index - 1].get(key, self._last[key]._replace(score=0)) for key in self._keys)
        points = self.points(time) if index < len(self._game) else {}
        return tuple(
            one._replace(score=points.get(one.key, one.score), alive=self.alive(one.key, time)) for one in sides
        )

    def points(self, time: float) -> dict[str, int]:
        """Each team's, in a game where they mount with time and so between events."""
        return self._mod.scores(self._replay.frame_at(time)) if self._mod.scored_by == "points" else {}

    def alive(self, team: str, time: float) -> Alive | None:
        return self._rounds.alive(team, time)

    def progress(self, time: float) -> str:
        """The round, or else the clock. Rounds have no known number in a recording that begins with a score."""
        left, number = self.time_left(time), self._rounds.number(time)
        is_counted = not any(side.score for first in self._standings[:1] for side in first.values())
        return f"ROUND {number}" if number and is_counted and left != _FINAL else left

    def time_left(self, time: float) -> str:
        """Empty where the recording does not tell."""
        if not self._game:
            return ""
        latest = self._game[max(bisect_right(self._times, time) - 1, 0)]
        if latest.type == "endgame":
            return _FINAL if latest.get("finished") else ""
        if (shown := self._mod.clock(self._replay.frame_at(time).strings)) is not None:
            return clock(shown)
        left = number_in(latest, "timeLeft")
        return "" if left is None else clock(math.ceil(max(left - (time - latest.timestamp), 0)))


def _game_at(events: Sequence[Event], time: float, level_start: float) -> list[Event]:
    game: list[Event] = []
    for event in events:
        if event.type == "startgame":
            if event.timestamp > time:
                break
            game = [event] if event.timestamp >= level_start else []
        elif game and event.type in CAPTIONED_EVENTS:
            game.append(event)
    return game


def _sides_in(event: Event, known: dict[str, Side], teams: tuple[str, ...]) -> dict[str, Side]:
    if event.type == "switchsides" and (key := str(event.get("side"))) in known:
        return {key: known[key]._replace(score=int(number_in(event, "sideScore") or 0))}
    sides = {}
    for role in ("winner",) if event.type == "endround" and event.get("winnerSide") in known else event.roles:
        key = str(event.get(f"{role}Side"))
        if key not in teams:
            sides[key] = Side(key, str(event.get(f"{role}Name")), int(number_in(event, f"{role}Score") or 0))
        elif (
            key in known
            and role not in ("victim", "instigator")
            and (score := number_in(event, "sideScore")) is not None
        ):
            sides[key] = known[key]._replace(score=int(score))
    return sides


def _contenders(sides: dict[str, Side], hero: str | None, teams: tuple[str, ...]) -> tuple[str, ...]:
    if len(playing := tuple(team for team in teams if team in sides)) > 1:
        return playing
    ranked = sorted(sides, key=lambda key: (key != hero, -sides[key].score))
    return tuple(ranked[:2]) if len(ranked) > 1 else ()
