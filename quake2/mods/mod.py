"""`Mod`: everything that depends on which game a level runs.

Prints are read as whole lines against the names known at that frame, since a name can hold spaces and obituary words.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from fragreel.quake2.mods.rows import (
    Award,
    Ending,
    FlagLine,
    Hosting,
    Look,
    Means,
    Muzzle,
    Notice,
    Obituary,
    Phase,
    PowerUp,
    Scoring,
    Team,
    Weapon,
    Winner,
)
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.constants import PLAYER_MODEL, PrintLevel
from fragreel.quake2.state.frames import CROUCHING_EYE, Entity, Frame, MuzzleFlash, PlayerState
from fragreel.quake2.state.text import plain

_PRONOUNS = (("he", "his", "him"), ("she", "her", "her"), ("it", "its", "it"))
_CLOCK = re.compile(r"([0-9]{1,4}):([0-9]{2})")
_NO_LINE = re.compile("(?!)")


class Mod:
    """One level's game. A subclass fills in the tables, and overrides a method where a table cannot say it.

    A match takes no turn, such as a round's start, in a frame with no print, sound or new configstring. Those are not
    asked about.
    """

    weapons: tuple[Weapon, ...] = ()
    obituaries: Mapping[str, str] = {}  # as a weapon's, for the deaths that have none
    self_inflicted: Collection[str] = ()  # those of their damage types that are not the map's doing
    has_all_obituaries = False  # True where `recognises` rules out other games, with obituaries of their own
    tells_of_every_death = True  # False where a client is told only of some
    bleeds = False  # whether a hit takes health slowly; such a mod answers `attacks` and the five methods after it
    surrender_cost = 0  # the points lost by one whose suicide counts as another's kill
    award_names: tuple[str, ...] = ()
    team_kill_mark = ""  # ends a team kill's obituary
    blast_reach: Mapping[int, int] = {}  # units, by temp entity
    effect_damage: Mapping[int, str] = {}  # the damage type of a temp entity that touches a player
    hazard_sounds: Mapping[str, str] = {}  # the damage type, by how the name of a player's sound starts

    pickup_sounds: Mapping[str, tuple[str, str | None]] = {}  # the item's kind and, if the sound tells, its name
    item_models: Mapping[str, str] = {}
    item_kinds: Mapping[str, str | None] = {}  # an item that is neither listed nor a weapon is a power-up
    power_ups: tuple[PowerUp, ...] = ()
    timer_stats: tuple[int, ...] = ()  # the stats that show a running power-up's icon
    glows_in_team_colour = False  # whichever power-up it is

    teams: tuple[Team, ...] = ()
    modes: Mapping[str, str] = {}  # words for `modes` in place of duel, ffa or team, with their meanings
    scored_by: Scoring = "frags"  # points are read from `scores` at every frame
    has_one_life = False  # in each round
    has_named_teams = False  # whether events give `team_names`
    keeps_leavers_scores = False
    player_list = 0  # the first of the general configstrings that hold the players' names

    hosting = Hosting()
    art_folders: tuple[str, ...] = ("baseq2",)  # where the files are that the level's own folder lacks, best first
    model_looks: Mapping[str, Look] = {}  # what is drawn in place of these models
    unheard: tuple[str, ...] = ()  # how the names start of the sounds that are no part of the world
    scope_fov: float = 0  # a player with this fov or less is looking through a scope
    crouching_eye = CROUCHING_EYE  # units above a crouching player's origin

    # Whole lines. A `winner` group names a team or player; `best` and `second` are scores.
    endings: Mapping[str, Ending] = {}
    countdown_line = start_line = winner_line = round_start_line = round_end_line = _NO_LINE
    not_chat = _NO_LINE  # what the server itself prints at the chat level; never match ": ", which every chat line has

    @classmethod
    def recognises(cls, frame: Frame) -> bool:
        """Whether a frame shows this mod. Prefer what it sends to its folder's name, which admins change."""
        return False

    def study(self, frame: Frame) -> None:
        """Learn from a frame with prints or new configstrings. A replay shows all of these first, and then again."""

    def mode_words(self, usual: str) -> str:
        """An event's `modes`. `usual` is duel, ffa or team."""
        return " ".join(self.modes) or usual

    @classmethod
    def announcements(cls, frame: Frame) -> list[str]:
        """The frame's lines in order, without colour or chat. One that went to each client in turn comes once."""
        if not frame.happenings.prints:
            return []
        received: dict[tuple[int | None, str], int] = {}
        most: dict[str, int] = {}
        lines = []
        for level, text, to in frame.happenings.prints:
            if level < PrintLevel.CHAT or (to is None and cls.not_chat.fullmatch(plain(text).removesuffix("\n"))):
                for line in map(plain, filter(None, text.split("\n"))):  # split first: a coloured 0x8A is no break
                    count = received[to, line] = received.get((to, line), 0) + 1
                    if count > most.get(line, 0):
                        most[line] = count
                        lines.append(line)
        return lines

    @cached_property
    def deaths(self) -> dict[tuple[str, str | None], Means]:
        """Keyed by the text before the killer's name and the text after it, which is None with no killer."""
        rows = [(text, weapon.means_of(text)) for weapon in self.weapons for text in weapon.obituaries]
        deaths: dict[tuple[str, str | None], Means] = {}
        for text, means in (*rows, *((text, Means(name)) for text, name in self.obituaries.items())):
            for he, his, him in _PRONOUNS:
                before, killer, after = text.format(killer="\0", he=he, his=his, him=him).partition("\0")
                deaths[before, after if killer else None] = means
        return deaths

    @cached_property
    def _kills(self) -> list[tuple[str, str, Means]]:
        return [(before, after, means) for (before, after), means in self.deaths.items() if after is not None]

    @cached_property
    def _kill_starts(self) -> tuple[str, ...]:
        return tuple({before for before, _, _ in self._kills})

    def read_obituary(self, line: str, names: Collection[str]) -> Iterator[Obituary]:
        """Every way to read a line as an obituary. Only very odd names allow more than one."""
        unmarked = line.removesuffix(self.team_kill_mark)
        for victim in filter(unmarked.startswith, names):
            rest = unmarked[len(victim) :]
            if means := self.deaths.get((rest, None)):
                yield Obituary(victim, None, means)
            for before, after, means in self._kills if rest.startswith(self._kill_starts) else ():
                killer = rest[len(before) : len(rest) - len(after)]
                if killer in names and rest == before + killer + after:
                    yield Obituary(victim, killer, means, unmarked != line)

    def read_points(self, line: str, names: Collection[str]) -> tuple[str, int] | None:
        """The name of one whose latest kill is worth more than 1, and its worth, if the line says so."""
        return None

    @cached_property
    def weapon_by_model(self) -> dict[str, Weapon]:
        """By the file that is carried, the view model, and the model that lies on the floor."""
        return {model: one for one in self.weapons for model in (one.carried, one.view_model, one.item_model)}

    @cached_property
    def weapons_by_missile(self) -> dict[str, list[Weapon]]:
        models = {weapon.missile for weapon in self.weapons if weapon.missile}
        return {model: [weapon for weapon in self.weapons if weapon.missile == model] for model in models}

    @cached_property
    def _weapon_by_sign(self) -> dict[int | str, Weapon]:
        by_flash: dict[int | str, Weapon] = {int(flash): one for one in self.weapons for flash in one.flashes}
        return by_flash | {one.throw_sound: one for one in self.weapons if one.throw_sound}

    def weapon_carried(self, body: Entity, strings: ConfigStrings) -> Weapon | None:
        index, files = body.skin >> 8 & 0xFF, strings.carried_weapons
        return self.weapon_by_model.get(files[index]) if index < len(files) else None

    def weapon_held(self, frame: Frame, slot: int) -> Weapon | None:
        state, body = frame.players.get(slot), frame.entities.get(slot + 1)
        if state and (weapon := self.weapon_by_model.get(frame.strings.model(state.gun_model))):
            return weapon
        return self.weapon_carried(body, frame.strings) if body and body.models[1] == PLAYER_MODEL else None

    def weapons_fired(self, frame: Frame) -> dict[int, Weapon]:
        """What each slot fired in this frame."""
        signs, happenings = self._weapon_by_sign, frame.happenings
        if not (happenings.flashes or happenings.sounds):
            return {}
        fired = {flash.entity - 1: signs[flash.kind] for flash in happenings.flashes if flash.kind in signs}
        return fired | {sound.entity - 1: signs[sound.name] for sound in happenings.sounds if sound.name in signs}

    def is_in_flight(self, missile: Entity) -> bool:
        """For an entity that has the model of a weapon's missile."""
        return True

    def is_missile(self, entity: Entity, strings: ConfigStrings) -> bool:
        """By its trail or glow; or, since a knife has neither, by its model."""
        has_model = strings.model(entity.models[0]) in self.weapons_by_missile
        return entity.has_missile_effect or (has_model and self.is_in_flight(entity))

    def muzzle(self, frame: Frame, flash: MuzzleFlash) -> Muzzle | None:
        """None for a flash that is not a shot."""
        return weapon.flashes[flash.kind] if (weapon := self._weapon_by_sign.get(flash.kind)) else None

    def attacks(self, frame: Frame) -> Iterator[tuple[int, Means]]:
        """By slot, each shot, blow and throw that can hit within its frame. It has a flash or a sound."""
        yield from ()

    def notices(self, frame: Frame, names: Collection[str]) -> Iterator[Notice]:
        yield from ()

    def wounds_heard(self, frame: Frame) -> dict[int, str | None]:
        """The slots that make the sound of being hit, each with the location if the sound tells it."""
        return {}

    def awards(self, frame: Frame, names: Collection[str]) -> Iterator[Award]:
        yield from ()

    def zoom(self, state: PlayerState, strings: ConfigStrings) -> int:
        """The power of the scope that a player looks through; 1 for none."""
        return 1

    def is_bandaging(self, state: PlayerState, strings: ConfigStrings) -> bool:
        return False

    def team_of(self, strings: ConfigStrings, slot: int, playing: list[int]) -> str | None:
        """A playing slot's team; None in a duel or a free-for-all. `playing` lists the slots that play."""
        worn = strings.skin(slot)
        return next((team.name for team in self.teams if worn and team.skin == worn.skin.lower()), None)

    def team_names(self, strings: ConfigStrings) -> dict[str, str]:
        """What the server calls the teams, where it does not use their `Team.name`."""
        return {}

    def is_duel(self, strings: ConfigStrings) -> bool:
        """Whether `team_names` and `scores` are those of two lone players."""
        return False

    def flags(self, frame: Frame) -> dict[str, Entity]:
        """For each team whose flag is in the frame, its own entity or else its carrier's."""
        any_flag = sum(team.flag for team in self.teams)
        marked = sorted(entity for entity in frame.entities.values() if entity.effects & any_flag) if any_flag else ()
        return {team.name: entity for entity in marked for team in self.teams if entity.effects & team.flag}

    def is_dropped(self, flag: Entity, frame: Frame) -> bool:
        return False

    def read_flag_line(self, line: str, names: Collection[str]) -> FlagLine | None:
        return None

    def phase(self, frame: Frame) -> Phase | None:
        """What the status bar says, if it does."""
        return None

    def clock(self, strings: ConfigStrings) -> int | None:
        """The seconds on the match's clock, which may count up or down."""
        return None

    def scores(self, frame: Frame) -> dict[str, int]:
        """Each team's score as the status bar shows it."""
        return {}

    def overtime(self, frame: Frame, lines: list[str], is_first_frame: bool) -> list[bool]:
        """For each overtime that starts with this frame, whether it is sudden death."""
        return []

    def ending(self, lines: list[str], names: Collection[str]) -> Ending | None:
        return next((self.endings[line] for line in lines if line in self.endings), None)

    def winner(self, lines: list[str]) -> Winner | None:
        return _winner(self.winner_line, lines)

    def starts_match(self, frame: Frame, lines: list[str]) -> bool:
        """Whether a countdown ends with this frame, so that what came before was a warm-up."""
        return bool(lines) and any(map(self.start_line.fullmatch, lines))

    def stops_play(self, frame: Frame) -> bool:
        """Whether nothing counts from this frame until the next round, although none has been won."""
        return False

    def switches_sides(self, frame: Frame) -> bool:
        """Whether two teams swap their colours and scores with this frame."""
        return False

    def calls_round(self, frame: Frame, lines: list[str]) -> bool:
        """Whether everyone spawns anew with this frame, for a round that starts now or soon."""
        return self.starts_round(frame, lines)

    def starts_round(self, frame: Frame, lines: list[str]) -> bool:
        return bool(lines) and any(map(self.round_start_line.fullmatch, lines))

    def round_winner(self, frame: Frame, lines: list[str]) -> Winner | None:
        """None unless a round ends with this frame."""
        return _winner(self.round_end_line, lines)


def _winner(pattern: re.Pattern[str], lines: list[str]) -> Winner | None:
    for found in filter(None, map(pattern.fullmatch, lines)) if lines else ():
        name, best, second = map(found.groupdict().get, ("winner", "best", "second"))
        return Winner((name or "").strip(), (int(best), int(second)) if best and second else None)
    return None


def clock_seconds(text: str) -> int | None:
    return int(found[1]) * 60 + int(found[2]) if (found := _CLOCK.fullmatch(text)) else None
