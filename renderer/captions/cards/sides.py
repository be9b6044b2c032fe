"""The order and the colours in which a match's sides are shown."""

from fragreel.core.results import MatchSummary
from fragreel.quake2.mods.registry import team_colour
from fragreel.renderer.base.cast import HERO, OPPONENT
from fragreel.renderer.captions.typesetting import GREY, Colour, opaque

_TEAMS = ("Red", "Blue", "Green")


def colour_name(match: MatchSummary, side: int, time: float) -> str:
    """A team's at that time. Its `key` is the one that it ends with."""
    has_other = len(match.sides) == 2 and sum(swap > time for swap in match.swaps) % 2
    return match.sides[1 - side if has_other else side].key


def side_colour(match: MatchSummary, side: int, time: float) -> Colour:
    """As its players are outlined."""
    if not match.sides[side].is_team:
        return opaque(OPPONENT if side else HERO)
    return opaque(colour) if (colour := team_colour(colour_name(match, side, time))) else GREY


def lined_up(match: MatchSummary) -> list[int]:
    """The sides from left to right, in an order that does not give the result away."""
    names = [colour_name(match, side, match.start) for side in range(len(match.sides))]
    return sorted(range(len(names)), key=lambda side: ((*_TEAMS, names[side]).index(names[side]), names[side]))
