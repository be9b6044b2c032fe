"""Action Quake as a `Mod`: its rounds, scores and endings, and what it says of a fight."""

import re
from collections.abc import Collection, Iterator

from fragreel.quake2.mods.action import looks, modes, notices
from fragreel.quake2.mods.action.course import ACTION, LIGHTS, SWITCHED, Course, cued, round_result
from fragreel.quake2.mods.action.hosting import HOSTING
from fragreel.quake2.mods.action.modes import Mode
from fragreel.quake2.mods.action.teams import TEAMS
from fragreel.quake2.mods.action.weapons import MK23, UNARMED, WEAPONS, is_heard_firing, signs_of_fire
from fragreel.quake2.mods.ctf import read_flag_line
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Award, Ending, FlagLine, Means, Muzzle, Notice, Team, Weapon, Winner
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.constants import RenderFx, Stat, Temp
from fragreel.quake2.state.frames import Entity, Frame, MuzzleFlash, PlayerState

_GAVE_UP = re.compile(r"(.+) ph34rs .+ so much (?:he|she|it) committed suicide! :\)")
_STREAK = re.compile(r"(.+) has \d+ kills in a row and receives (\d{1,3}) frags for the kill!")
_FINAL_SCORES = re.compile(r"(?: +\[-?\d{1,6}\]){2,3}")
_DOMINATED = re.compile(r"(.+) team wins!")
_NO_PLAY = {SWITCHED, "Not enough players to play!", "Both Teams Must Be Ready!"}
_OTHER_ENDINGS: dict[str, Ending] = {
    "Match is over, waiting for next map": "ended",
    "Game ending at: ": "ended",
    "Scores and time were reset by ": "stopped",
}
_TEAM_SCORE_STATS = (26, 27, 31)
_BANDAGE_STAT, _SCOPE_STAT = 11, 18
_SCOPES = {"scope2x": 2, "scope4x": 4, "scope6x": 6}


class Action(Mod):
    weapons = WEAPONS
    obituaries = UNARMED
    self_inflicted = ("killed_self",)
    hosting = HOSTING
    has_all_obituaries = bleeds = True
    surrender_cost = 2
    award_names = notices.AWARDS
    blast_reach = dict.fromkeys(
        (Temp.ROCKET_EXPLOSION, Temp.ROCKET_EXPLOSION_WATER, Temp.GRENADE_EXPLOSION, Temp.GRENADE_EXPLOSION_WATER), 500
    )
    teams: tuple[Team, ...] = TEAMS
    modes = modes.MEANINGS
    endings = {
        "Timelimit hit.": "timelimit",
        **dict.fromkeys(("Roundlimit hit.", "Fraglimit hit.", "Capturelimit hit."), "scorelimit"),
    }
    art_folders, model_looks, unheard, scope_fov = looks.ART_FOLDERS, looks.MODELS, looks.UNHEARD, looks.SCOPE_FOV
    crouching_eye = 8.0

    _course: Course
    _set_up_for: tuple[Mode, list[str]] | None = None

    @classmethod
    def recognises(cls, frame: Frame) -> bool:
        return frame.time == frame.level.start and frame.strings.carried_weapons[1:2] == (MK23.carried,)

    def study(self, frame: Frame) -> None:
        if not hasattr(self, "_course"):
            self._course = Course(frame)
        elif self._course.has_studied(frame):
            return
        lines = self.announcements(frame)
        self._course.study(frame, lines, self.ending(lines, ()) is not None)
        mode, playing = self._course.mode, self._course.teams.in_play
        if (mode, playing) == self._set_up_for:
            return
        self._set_up_for = mode, playing
        self.scored_by, self.has_one_life = mode.scored_by, mode is modes.TEAMPLAY
        self.tells_of_every_death = mode is modes.DEATHMATCH
        self.has_named_teams = mode not in (modes.DEATHMATCH, modes.CTF, modes.DOMINATION)
        teams = (team for team in TEAMS if team.name in playing and mode is not modes.DEATHMATCH)
        self.teams = tuple(team if mode is modes.CTF else team._replace(flag=0) for team in teams)

    def mode_words(self, usual: str) -> str:
        return f"{self._course.mode.word or usual} action"

    @classmethod
    def announcements(cls, frame: Frame) -> list[str]:
        """One who gives up when wounded has two obituaries, of which the first says more."""
        if not frame.happenings.prints:
            return []
        lines = super().announcements(frame)
        if not any(" ph34rs " in line for line in lines):
            return lines
        given_up = [found[1] for found in map(_GAVE_UP.fullmatch, lines) if found]
        repeats = {f"{name} killed {him}self" for name in given_up for him in ("him", "her", "it")}
        return [line for line in lines if line not in repeats]

    def read_points(self, line: str, names: Collection[str]) -> tuple[str, int] | None:
        return (found[1], int(found[2])) if (found := _STREAK.fullmatch(line)) and found[1] in names else None

    def weapons_fired(self, frame: Frame) -> dict[int, Weapon]:
        return dict(self._shots(frame)) if frame.happenings.flashes or frame.happenings.sounds else {}

    def _shots(self, frame: Frame) -> Iterator[tuple[int, Weapon]]:
        """The carried weapon settles what a flash leaves open, but by a last shot it can already be the next one."""
        for slot, possible in signs_of_fire(frame):
            held = self.weapon_held(frame, slot)
            yield slot, held if held and held in possible else possible[0]

    def muzzle(self, frame: Frame, flash: MuzzleFlash) -> Muzzle | None:
        if (usual := super().muzzle(frame, flash)) is None:
            return None
        muzzle = next(iter(self.weapons_fired(frame)[flash.entity - 1].flashes.values()), usual)
        return muzzle._replace(sounds=()) if is_heard_firing(frame, flash.entity) else muzzle

    def is_in_flight(self, missile: Entity) -> bool:
        return not missile.renderfx & RenderFx.GLOW  # a knife that has landed is an item

    def attacks(self, frame: Frame) -> Iterator[tuple[int, Means]]:
        guns = {slot: weapon.means for slot, weapon in self._shots(frame) if weapon.hits_instantly}
        yield from guns.items()
        yield from notices.blows(frame)

    def notices(self, frame: Frame, names: Collection[str]) -> Iterator[Notice]:
        return notices.notices(frame, names)

    def wounds_heard(self, frame: Frame) -> dict[int, str | None]:
        return notices.wounds_heard(frame)

    def awards(self, frame: Frame, names: Collection[str]) -> Iterator[Award]:
        return notices.awards(frame, names)

    def zoom(self, state: PlayerState, strings: ConfigStrings) -> int:
        return _SCOPES.get(strings.image(index), 1) if (index := state.stats[_SCOPE_STAT]) else 1

    def is_bandaging(self, state: PlayerState, strings: ConfigStrings) -> bool:
        return bool(index := state.stats[_BANDAGE_STAT]) and strings.image(index) == "i_health"

    def team_of(self, strings: ConfigStrings, slot: int, playing: list[int]) -> str | None:
        return self._course.teams.of(strings, slot)

    def team_names(self, strings: ConfigStrings) -> dict[str, str]:
        return self._course.teams.names if self.has_named_teams else {}

    def read_flag_line(self, line: str, names: Collection[str]) -> FlagLine | None:
        return read_flag_line(line, names)

    def scores(self, frame: Frame) -> dict[str, int]:
        """A game of rounds tells its score as each ends. In team deathmatch it is the sum of the players' own."""
        course, states = self._course, frame.players
        if self.scored_by == "rounds":
            return self._standings(course.opening if frame.time <= course.first_match_ends else [])
        if self.scored_by == "frags":
            teams = {slot: course.teams.of(frame.strings, slot) for slot in states if frame.level.viewpoint is None}
            return {
                team: sum(states[slot].stats[Stat.FRAGS] for slot in teams if teams[slot] == team)
                for team in filter(None, teams.values())
            }
        shown = _TEAM_SCORE_STATS[: len(self.teams) if states else 0]
        return self._standings([max(state.stats[index] for state in states.values()) for index in shown])

    def _standings(self, scores: list[int]) -> dict[str, int]:
        return dict(zip(self._course.teams.order, scores, strict=False))

    def ending(self, lines: list[str], names: Collection[str]) -> Ending | None:
        if not lines:
            return None
        if self._course.mode is modes.DOMINATION and any(map(_DOMINATED.fullmatch, lines)):
            return "scorelimit"
        others = (ending for line in lines for start, ending in _OTHER_ENDINGS.items() if line.startswith(start))
        return super().ending(lines, names) or next(others, None)

    def winner(self, lines: list[str]) -> Winner | None:
        """A league match ends with the teams' scores, and Domination with its winner's colour."""
        for line in lines:
            if _FINAL_SCORES.fullmatch(line):
                return Winner("", standings=self._standings([int(score.strip("[]")) for score in line.split()]))
            if self._course.mode is modes.DOMINATION and (found := _DOMINATED.fullmatch(line)):
                named = {name: team for team, name in self._course.teams.names.items()}
                return Winner(named.get(found[1], found[1].title()))
        return None

    def starts_match(self, frame: Frame, lines: list[str]) -> bool:
        return frame.time in self._course.starts

    def calls_round(self, frame: Frame, lines: list[str]) -> bool:
        return cued(frame, LIGHTS)

    def starts_round(self, frame: Frame, lines: list[str]) -> bool:
        return cued(frame, ACTION)

    def stops_play(self, frame: Frame) -> bool:
        return not _NO_PLAY.isdisjoint(frame.happenings.centre_prints)

    def switches_sides(self, frame: Frame) -> bool:
        return SWITCHED in frame.happenings.centre_prints

    def round_winner(self, frame: Frame, lines: list[str]) -> Winner | None:
        if (result := round_result(lines)) is None:
            return None
        side = None if result.winner is None else self._course.teams.order[result.winner]
        return Winner("", side=side, standings=self._standings(result.scores))
