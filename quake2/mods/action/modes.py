"""Action Quake's modes. A demo does not state its own, so it is told by what the level loads and prints."""

import re
from typing import NamedTuple

from fragreel.quake2.mods.action.teams import COLOURS, JOIN, USUAL_SKINS, portraits
from fragreel.quake2.mods.rows import Scoring
from fragreel.quake2.state.configstrings import STATUS_BAR, ConfigStrings


class Mode(NamedTuple):
    """`word` is its word in an event's `modes`."""

    word: str
    scored_by: Scoring


DEATHMATCH = Mode("", "frags")
TEAM_DEATHMATCH = Mode("team", "frags")
TEAMPLAY = Mode("teamplay", "rounds")
ESPIONAGE = Mode("espionage", "rounds")
CTF = Mode("ctf", "captures")
DOMINATION = Mode("domination", "points")

MEANINGS = {
    "action": "Action Quake. It comes with the word for how it is played.",
    TEAMPLAY.word: "Teams play rounds, with one life in each.",
    ESPIONAGE.word: "Teams play rounds, and respawn while their leader lives.",
    DOMINATION.word: "Teams score for each second that they hold a flag.",
}

_LINES = {
    CTF: re.compile(r".+ (got|captured) the (RED|BLUE) flag!"),
    DOMINATION: re.compile(r".+ secured (a|the) flag .*for .+!"),
    ESPIONAGE: re.compile(r".+ (has reached the .+ for .+! \+\d+ points|for eliminating the enemy leader)!"),
}


def mode_loaded(strings: ConfigStrings) -> Mode:
    """Team deathmatch loads just what teamplay does."""
    images, bar = set(map(strings.image, range(256))), strings.get(STATUS_BAR)
    if "models/flags/flag1.md2" in map(strings.model, range(256)):
        return DOMINATION if "num 4 26" in bar and "i_ctf2" not in images else CTF
    if "num 4 26" in bar:
        return ESPIONAGE
    return TEAMPLAY if "tag3" in images or portraits(strings) else DEATHMATCH


def mode_printed(known: Mode, lines: list[str]) -> Mode:
    """For a version of the game that loads other files than the ones that we know."""
    for line in lines:
        if not line.endswith("!"):
            continue
        if told := next((mode for mode, pattern in _LINES.items() if pattern.fullmatch(line)), None):
            return told
    return TEAMPLAY if known is DEATHMATCH and any(map(JOIN.fullmatch, lines)) else known


def expected_skins(mode: Mode, strings: ConfigStrings) -> dict[str, str]:
    """Espionage shows each team's skin and its leader's. Elsewhere, more than three mean that some were changed."""
    skins = portraits(strings)
    if mode is ESPIONAGE:
        count = 3 if "num 4 31" in strings.get(STATUS_BAR) else 2
        return {skin: COLOURS[index % count] for index, skin in enumerate(skins)}
    return dict(zip(skins, COLOURS[: 2 if len(skins) > len(COLOURS) else None], strict=False)) or USUAL_SKINS
