"""A demo at a glance: its matches, players, scores and frags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fragreel.core.events import Event, Value, player_of
from fragreel.core.results import Frag, MatchSummary, Outcome, PlayerSummary, SideSummary, Standing, whole_number
from fragreel.logger.derive.deriver import derive_results
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.replay import Replay, read_replay
from fragreel.quake2.state.text import readable

_DEATHS = {"kill": "victim", "suicide": "player"}
_SCORERS = {"kill": "killerSide", "endround": "winnerSide", "switchsides": "side", "leadchange": "side"}
"""The field that says whose `sideScore` an event has, if that is not `playerSide`."""


@dataclass(frozen=True)
class DemoSummary:
    demo: str
    duration: float
    matches: list[MatchSummary]


class _Tally:
    """Follows one match's events. Teams are kept under the colours that they end with."""

    def __init__(self, events: Sequence[Event], replay: Replay | None) -> None:
        self.players: dict[Value, PlayerSummary] = {}
        self.sides: dict[str, SideSummary] = {}
        self.scores: dict[str, int | None] = {}
        self.history: list[tuple[Event, dict[str, int | None]]] = []
        switches = [event for event in events if event.type == "switchsides"]
        self.swaps = sorted({event.timestamp for event in switches})
        colours = sorted({str(event.get("side")) for event in switches})
        self._other_colour = dict(zip(colours, reversed(colours), strict=True))
        self._swaps_left = len(self.swaps)
        teams = {self._key(one.fields["playerTeamColor"]) for one in events if "playerTeamColor" in one.fields}
        self.scores |= dict.fromkeys(teams, 0)
        if replay:
            self._open(events, replay)
        for event in events:
            self._count(event)
            if not self.history or self.scores != self.history[-1][1]:
                self.history.append((event, dict(self.scores)))

    def _key(self, side: object) -> str:
        return self._other_colour.get(str(side), str(side)) if self._swaps_left % 2 else str(side)

    def _open(self, events: Sequence[Event], replay: Replay) -> None:
        """What only the recording tells: OpenTDM's names for its teams, and the score if it starts late."""
        frame = replay.frame_at(events[0].timestamp)
        mod, playing = mod_of(frame.level), {event.fields.get("playerTeamColor") for event in events}
        is_stated = frame.time == frame.level.start or mod.scored_by == "rounds"
        names, scores = mod.team_names(frame.strings), mod.scores(frame) if is_stated else {}
        teams = [] if playing.isdisjoint(team.name for team in mod.teams) else [team.name for team in mod.teams]
        for team in teams:
            if len(teams) == 2 or team in playing or scores.get(team):
                key, name = self._key(team), readable(names.get(team, ""))
                self.sides[key] = SideSummary(key, key if name in ("", team) else name, True)
                self.scores[key] = scores.get(team, 0)

    def _count(self, event: Event) -> None:
        if event.type == "switchsides":
            self._swaps_left = sum(time > event.timestamp for time in self.swaps)
        for role in event.roles:
            self._count_player(event, role)
        if "sideScore" in event.fields:
            self._count_score(event)
        if event.type == "endgame":
            self._settle(Outcome.of(event))

    def _count_player(self, event: Event, role: str) -> None:
        if (who := player_of(event, role)) is None:
            return
        fields = event.fields
        player = self.players.get(who) or self.players.setdefault(who, PlayerSummary(id=who))
        player.name, player.score = str(fields.get(f"{role}Name", "")), whole_number(event, f"{role}Score")
        player.names += () if player.name in player.names else (player.name,)
        player.kills += event.type == "kill" and role == "killer"
        player.deaths += _DEATHS.get(event.type) == role
        player.captures += event.type == "flagscore"
        colour = fields.get(f"{role}TeamColor")
        player.side = key = self._key(fields.get(f"{role}Side") or colour or f"P{who}")
        name = str(fields.get(f"{role}TeamName", "")) if colour else player.name
        if key not in self.sides or name not in ("", colour, self.sides[key].name):
            self.sides[key] = SideSummary(key, key if colour and name in ("", colour) else name, bool(colour))
        if colour:
            self.scores.setdefault(key, 0)
        elif key not in self.scores or self.scores[key] is not None or event.type == "spawn":
            self.scores[key] = player.score

    def _count_score(self, event: Event) -> None:
        key = self._key(event.get(_SCORERS.get(event.type, "playerSide")))
        score, lead = whole_number(event, "sideScore"), whole_number(event, "lead")
        if key in self.sides and score is not None:
            self.scores[key] = score
            if lead is not None:
                self._bound_others(key, score - lead)

    def _bound_others(self, key: str | None, best: int) -> None:
        """`best` is the best score of the other sides, so a player with more has left."""
        others = [other for other in self.sides if other != key]
        for other in others:
            if self.sides[other].is_team and len(others) == 1:
                self.scores[other] = best
            elif not self.sides[other].is_team and (self.scores[other] or 0) > best:
                self.scores[other] = None

    def _settle(self, outcome: Outcome) -> None:
        """The server's word, where it gives one, beats the count."""
        if outcome.score is None or outcome.runner_up_score is None:
            return
        if outcome.side in self.sides:
            self.scores[outcome.side] = outcome.score
            self.sides[outcome.side] = replace(self.sides[outcome.side], name=outcome.name or outcome.side)
        if len(self.sides) == 2:
            self.scores |= {key: outcome.runner_up_score for key in self.sides if key != outcome.side}
        elif len(self.sides) > 2:
            self._bound_others(outcome.side, outcome.runner_up_score)


def _frag(event: Event) -> Frag:
    role, killer, means = _DEATHS[event.type], event.get("killerName"), str(event.get("damagetype"))
    names = None if killer is None else str(killer), str(event.get(f"{role}Name"))
    return Frag(event.timestamp, *names, means, event.id, player_of(event, "killer"), player_of(event, role))


def summarise_match(events: Sequence[Event], replay: Replay | None = None) -> MatchSummary:
    """`events` are one match's. Give its `replay`, if there is one, for teams' names and a late start's score."""
    start, end, tally = events[0], events[-1], _Tally(events, replay)
    outcome = Outcome.of(end) if end.type == "endgame" else Outcome()
    is_known = outcome.score is not None and end.get("scoreKnown") != 0
    last = tally.scores if outcome.score is not None and (is_known or len(tally.sides) == 2) else {}
    sides = [replace(side, score=last.get(key)) for key, side in tally.sides.items()]
    sides.sort(key=lambda side: (side.key != outcome.side, side.score is None, -(side.score or 0)))
    order = {side.key: index for index, side in enumerate(sides)}
    players = sorted(tally.players.values(), key=lambda one: (order[one.side] if last else 0, -(one.score or 0)))
    for player in players:
        player.team = side.name if (side := sides[order[player.side]]).is_team else None
    players.sort(key=lambda one: order[one.side] if one.team else -1)
    # Those who spawn with the first frame are there from the start.
    history = [
        (one, scores) for one, scores in tally.history if one.timestamp > start.timestamp or "lead" in one.fields
    ]
    opening = tally.history[len(tally.history) - len(history) - 1][1]
    standings = [
        Standing(one.timestamp, one.id, tuple(map(scores.get, order))) for one, scores in ((start, opening), *history)
    ]
    map_name, mod, modes = (str(start.get(name) or "") for name in ("map", "mod", "modes"))
    frags = [_frag(event) for event in events if event.type in _DEATHS]
    facts = outcome.words, players, frags, outcome.unknown_deaths, outcome, sides, standings if is_known else []
    return MatchSummary(map_name, mod, modes, start.timestamp, end.timestamp, *facts, tally.swaps)


def matches_in(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    """The events of each match, from its `startgame` to its `endgame` or, in a log that lacks that, its last."""
    starts = [index for index, event in enumerate(events) if event.type == "startgame"]
    for start, stop in zip(starts, [*starts[1:], len(events)], strict=False):
        end = next((index for index in range(start, stop) if events[index].type == "endgame"), stop - 1)
        yield events[start : end + 1]


def summarise_matches(events: Sequence[Event], replay: Replay | None = None) -> list[MatchSummary]:
    return [summarise_match(match, replay) for match in matches_in(events)]


def summarise(path: Path) -> DemoSummary:
    replay = read_replay(path, motion=False)
    return DemoSummary(str(path), replay.duration, summarise_matches(derive_results(replay), replay))
