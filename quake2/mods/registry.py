"""The mods that Fragreel knows, and which of them each level runs."""

from collections.abc import Iterable
from itertools import takewhile

from fragreel.quake2.mods import baseq2, ctf, openffa, opentdm
from fragreel.quake2.mods.action.rules import Action
from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.frames import Entity, Frame, Level, Vec3

MODS: list[type[Mod]] = [
    Action,
    ctf.Ctf,
    opentdm.OpenTdm,
    openffa.OpenFfa,
    baseq2.Baseq2,
]
"""A level runs the first that recognises any of its frames, or else the last."""

_FLAGS = sum({team.flag for mod in MODS for team in mod.teams})


def mod_of(level: Level) -> Mod:
    """In a `Replay` this is final. In a live stream it is what the frames so far have shown."""
    if not isinstance(level.mod, Mod):
        level.mod = MODS[-1]()
    return level.mod


def detect_mod(frame: Frame, strings_before: ConfigStrings | None, changed: Iterable[Entity] = ()) -> None:
    """Call with each frame. It asks the mods about those with prints, new configstrings or a flag that `changed`."""
    should_ask = frame.strings is not strings_before or bool(frame.happenings.prints or frame.happenings.centre_prints)
    for entity in changed:
        if entity.effects & _FLAGS:
            should_ask = True
    if should_ask:
        for candidate in takewhile(lambda candidate: candidate is not type(frame.level.mod), MODS):
            if candidate.recognises(frame):
                frame.level.mod = candidate()
                break
        mod_of(frame.level).study(frame)


def team_colour(name: object) -> Vec3 | None:
    """For an event's `TeamColor` or `Side`, which name no mod."""
    return next((team.colour for mod in MODS for team in mod.teams if team.name == name), None)
