"""The course of one level: its mode, its teams, when its matches begin, and the score at which a recording begins."""

import re
from typing import NamedTuple

from fragreel.quake2.mods.action import modes
from fragreel.quake2.mods.action.teams import Teams
from fragreel.quake2.state.constants import DEATH_FRAMES, PLAYER_MODEL, PrintLevel, Stat
from fragreel.quake2.state.frames import Frame

LIGHTS, ACTION = "LIGHTS...", "ACTION!"
SWITCHED = "The teams have been switched!"

_CUE_SOUNDS = {LIGHTS: "atl/lights.wav", ACTION: "atl/action.wav"}
_ROUND_OVER, _SCORE_LINE = "The round is over:", "Current score is "
_STANDING = re.compile(r"(.*?): (-?\d{1,6})(?: to |$)")


class RoundResult(NamedTuple):
    """`names` and `scores` are the teams', in the game's order. `winner` is a place among them, or None for a tie."""

    winner: int | None
    names: list[str]
    scores: list[int]


def cued(frame: Frame, cue: str) -> bool:
    """The words go only to those in the stream, and the sound can be dropped from a client's demo."""
    happenings = frame.happenings
    for sound in happenings.sounds:
        if sound.name == _CUE_SOUNDS[cue]:
            return True
    return cue in happenings.centre_prints


def round_result(lines: list[str]) -> RoundResult | None:
    if _ROUND_OVER not in lines:
        return None
    rest = lines[lines.index(_ROUND_OVER) :]
    line = next((line for line in rest if line.startswith(_SCORE_LINE)), "")
    standings = _STANDING.findall(line[len(_SCORE_LINE) :])[:3]
    names = [name for name, _ in standings]
    winner = next((place for place, name in enumerate(names) if f"{name} won!" in rest), None)
    return RoundResult(winner, names, [int(score) for _, score in standings])


def _on_their_feet(frame: Frame) -> dict[int, bool]:
    """For each slot whose body is shown, whether it lives."""
    bodies = {slot: body for slot in range(frame.level.max_clients) if (body := frame.entities.get(slot + 1))}
    return {
        slot: state.stats[Stat.HEALTH] > 0 if (state := frame.players.get(slot)) else body.frame not in DEATH_FRAMES
        for slot, body in bodies.items()
        if body.models[0] == PLAYER_MODEL
    }


class Course:
    """`starts` are the times of the first `LIGHTS...` of each match. `opening` is the score before the first round."""

    def __init__(self, frame: Frame) -> None:
        self.mode = modes.mode_loaded(frame.strings)
        self.teams = Teams(modes.expected_skins(self.mode, frame.strings))
        self.starts: set[float] = set()
        self.opening: list[int] = []
        self.first_match_ends = float("inf")
        self._is_under_way = self._has_rounds = False
        self._fallen: set[int] = set()
        self._time = -1.0

    def has_studied(self, frame: Frame) -> bool:
        return frame.time <= self._time

    def study(self, frame: Frame, lines: list[str], is_ending: bool) -> None:
        self._time, self.mode, result = frame.time, modes.mode_printed(self.mode, lines), round_result(lines)
        self._has_rounds |= result is not None
        if cued(frame, LIGHTS):
            self._call_round(frame)
        if self._has_rounds and self.mode in (modes.DEATHMATCH, modes.TEAM_DEATHMATCH):
            self.mode = modes.TEAMPLAY
        if self.mode is not modes.DEATHMATCH:
            self.teams.study(frame, lines)
        if self.mode is modes.TEAMPLAY and not self._has_rounds:
            self._watch_for_respawns(frame)
        if result:
            self._end_round(frame, lines, result)
        self._is_under_way = not is_ending and (self._is_under_way or result is not None or _shows_play(frame))
        if is_ending:
            self.first_match_ends = min(self.first_match_ends, frame.time)

    def _call_round(self, frame: Frame) -> None:
        """Before the first, players may respawn in any mode."""
        if not self._is_under_way:
            self.starts.add(frame.time)
            self.mode = modes.TEAMPLAY if self.mode in (modes.DEATHMATCH, modes.TEAM_DEATHMATCH) else self.mode
        self._is_under_way, self._fallen = True, set()

    def _watch_for_respawns(self, frame: Frame) -> None:
        for slot, lives in _on_their_feet(frame).items():
            if not lives:
                self._fallen.add(slot)
            elif slot in self._fallen:
                self.mode = modes.TEAM_DEATHMATCH

    def _end_round(self, frame: Frame, lines: list[str], result: RoundResult) -> None:
        living = {self.teams.of(frame.strings, slot) for slot, lives in _on_their_feet(frame).items() if lives}
        sees_the_winners = frame.level.viewpoint is None or "Round timelimit hit." not in lines
        if result.winner is not None and self.mode is modes.TEAMPLAY and sees_the_winners and len(living) == 1:
            for team in filter(None, living):
                self.teams.call(team, result.names[result.winner])
        self.teams.list_as(result.names)
        if not self.opening and frame.time <= self.first_match_ends:
            self.opening = [score - (place == result.winner) for place, score in enumerate(result.scores)]


def _shows_play(frame: Frame) -> bool:
    """In a warm-up an obituary goes to everyone at once. Only in play does the server's spectator get its own copy."""
    dummy, happenings = frame.level.dummy, frame.happenings
    return SWITCHED in happenings.centre_prints or any(
        level == PrintLevel.DEATH and to is not None and to == dummy for level, _, to in happenings.prints
    )
