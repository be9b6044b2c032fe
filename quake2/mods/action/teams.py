"""Who plays for which team, and what the teams are called. A demo shows skins, and only its prints have names."""

import re
from collections.abc import Iterator, Mapping

from fragreel.quake2.mods.baseq2 import BLUE, RED
from fragreel.quake2.mods.rows import Team
from fragreel.quake2.state.configstrings import ConfigStrings, Skin
from fragreel.quake2.state.constants import Effect
from fragreel.quake2.state.frames import Frame
from fragreel.quake2.state.text import plain

TEAMS = (
    RED._replace(skin="ctf_r", flag=int(Effect.RED_FLAG)),
    BLUE._replace(skin="ctf_b", flag=int(Effect.BLUE_FLAG)),
    Team("Green", (0.16, 0.68, 0.22), "ctf_g"),
)
"""The game's teams 1, 2 and 3, by the colours of its own arrows. A server may give them other skins."""

COLOURS = tuple(team.name for team in TEAMS)
USUAL_SKINS = {str(team.skin): team.name for team in TEAMS}
JOIN = re.compile(r".+ (joined|changed to) .+\.")

_NO_TEAM = "male/grunt"
_PORTRAIT = re.compile(r"\.\./(?:players|pics)/(.+)_i")


def portraits(strings: ConfigStrings) -> list[str]:
    """The skins whose pictures the scoreboard shows: one for each team in order, and then any that came later."""
    return [_look(found[1]) for n in range(256) if (found := _PORTRAIT.fullmatch(strings.image(n)))]


def _look(path: str) -> str:
    """With a team's usual skin, each player may keep their own model."""
    skin = path.lower().rpartition("/")[2]
    return skin if skin in USUAL_SKINS else path.lower()


def _worn(skin: Skin) -> str:
    return _look(f"{skin.model}/{skin.skin}")


class Teams:
    """A skin keeps the team that it is first given, so a live stream and its recording agree. Names may come later.

    `order` has the teams as the score line lists them.
    """

    def __init__(self, expected: Mapping[str, str]) -> None:
        self.names: dict[str, str] = {}
        self.order = list(COLOURS)
        self._expected = expected
        self._by_skin: dict[str, str] = {}
        self._skins: dict[int, Skin] = {}
        self._listed: list[str] = []
        self._settled_with: ConfigStrings | None = None
        self._by_name: dict[str, str] = {}  # where a print has tied a name to a skin

    @property
    def in_play(self) -> list[str]:
        return self.order[: len(self._listed) or (3 if COLOURS[2] in self._by_skin.values() else 2)]

    def of(self, strings: ConfigStrings, slot: int) -> str | None:
        return self._by_skin.get(_worn(skin)) if (skin := strings.skin(slot)) else None

    def study(self, frame: Frame, lines: list[str]) -> None:
        if frame.strings is self._settled_with:  # nobody can have joined, and every skin has been weighed
            return
        known = dict(self._by_skin), dict(self._by_name), self._skins
        skins = {slot: skin for slot in range(frame.level.max_clients) if (skin := frame.strings.skin(slot))}
        joined = dict(self._joins(skins, lines))
        for slot, skin in sorted(skins.items(), key=lambda one: _worn(one[1]) not in self._expected):
            look, former = _worn(skin), self._skins.get(slot)
            plays = look != _NO_TEAM or look in self._expected or slot in joined
            if plays and look not in self._by_skin and slot != frame.level.dummy:
                stays = former and former.name == skin.name and slot not in joined
                self._adopt(look, self._by_skin.get(_worn(former)) if former and stays else None, joined.get(slot))
            if slot in joined and look in self._by_skin:
                self.call(self._by_skin[look], joined[slot])
        self._skins = skins
        self._settled_with = frame.strings if known == (self._by_skin, self._by_name, skins) else None

    def call(self, team: str, name: str) -> None:
        self._by_name.setdefault(name, team)
        self.names[self._by_name[name]] = name

    def list_as(self, names: list[str]) -> None:
        """Take the names of a score line. Where nothing says otherwise, its first team is the first colour."""
        self._listed = names
        if any(team in self._by_skin.values() for team in self.order[len(names) :]):
            self.order.sort(key=lambda team: team not in self._by_skin.values())
        for place, name in enumerate(names):
            if (team := self._by_name.get(name)) and names.count(name) == 1:
                other = self.order.index(team)
                self.order[place], self.order[other] = team, self.order[place]
        self.names |= dict(zip(self.order, names, strict=False))

    def _joins(self, skins: dict[int, Skin], lines: list[str]) -> Iterator[tuple[int, str]]:
        for line in filter(JOIN.fullmatch, lines):
            for slot, skin in skins.items():
                for start in (f"{plain(skin.name)} joined ", f"{plain(skin.name)} changed to "):
                    if line.startswith(start) and skin != self._skins.get(slot):
                        yield slot, line[len(start) : -1]

    def _adopt(self, look: str, former_team: str | None, name: str | None) -> None:
        """A team's skin can be changed, and Espionage's leaders have their own: those stay in the team they were in."""
        surprises = {team for skin, team in self._by_skin.items() if skin not in self._expected}
        expected = self._expected.get(look) if self._expected.get(look) not in surprises else None
        free = next((team for team in self.order if team not in self._by_skin.values()), None)
        if team := former_team or self._by_name.get(name or "") or expected or free:
            self._by_skin[look] = team
