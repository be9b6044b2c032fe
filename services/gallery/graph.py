"""The lead over time, laid out for a picture of any size. Places are percentages of its width and height."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fragreel.core.results import MatchSummary
from fragreel.services.store.catalogue.films import GalleryEntry

TEAM_COLOURS = ("Red", "Blue", "Green")
OTHER_COLOURS = 6
TICK_SECONDS = (10, 30, 60, 120, 300, 600, 1800, 3600)
MOST_TICKS = 6
MARK_WIDTH = 9.0  # on a phone


class Area(NamedTuple):
    """When one side led, and by how much: a `path` for SVG. `colour` is a class of the stylesheet."""

    name: str
    colour: str
    path: str


class ClipMark(NamedTuple):
    """`row` keeps it off a mark that is near."""

    number: int
    entry: GalleryEntry
    seconds: float
    x: float
    row: int


class LeadGraph(NamedTuple):
    """The first side's lead is above `zero`, up to `ahead`. Anyone else's is below it, down to `behind`.

    With no `areas`, the score is not known and it is only a line of time.
    """

    areas: list[Area]
    zero: float
    ahead: int
    behind: int
    changes: int
    ticks: list[tuple[float, float]]
    marks: list[ClipMark]


def side_colours(record: MatchSummary) -> dict[str, str]:
    """A class for each side that is a team or ever led, by its key."""
    led = {standing.leader for standing in record.standings}
    sides = [side for index, side in enumerate(record.sides) if side.is_team or index in led or len(record.sides) == 2]
    return {
        side.key: side.key.lower() if side.key in TEAM_COLOURS else f"side{min(place, OTHER_COLOURS)}"
        for place, side in enumerate(sides)
    }


def lead_graph(record: MatchSummary, entries: Sequence[GalleryEntry]) -> LeadGraph:
    length = max(record.end - record.start, 1.0)

    def x(time: float) -> float:
        return round(min(max(100 * (time - record.start) / length, 0.0), 100.0), 2)

    steps = []
    for standing, end in zip(record.standings, [*(one.time for one in record.standings[1:]), record.end], strict=False):
        if (leader := standing.leader) is not None:
            lead = standing.lead(leader) or 0
            steps.append((leader, -lead if leader else lead, x(standing.time), x(end)))
    ahead, behind = (max([0, *(sign * lead for _, lead, _, _ in steps)]) for sign in (1, -1))
    unit = 100 / max(ahead + behind, 1)
    zero, paths = round(ahead * unit, 2) if steps else 100.0, defaultdict[int, str](str)
    for side, lead, left, right in steps:
        left = min(left, 99.4)  # The last score often comes with the end.
        paths[side] += f"M{left:g} {zero:g}V{round((ahead - lead) * unit, 2):g}H{right:g}V{zero:g}"
    colours = side_colours(record)
    areas = [
        Area(side.name, colours.get(side.key, f"side{OTHER_COLOURS}"), paths[index])
        for index, side in enumerate(record.sides)
        if index in paths
    ]
    changes = sum(before[0] != after[0] for before, after in pairwise(steps))
    step = next((one for one in TICK_SECONDS if length / one < MOST_TICKS), length / MOST_TICKS)
    ticks = [(count * step, x(record.start + count * step)) for count in range(int(0.95 * length / step) + 1)]

    marks: list[ClipMark] = []
    timed = sorted((entry.clip.time, index) for index, entry in enumerate(entries) if entry.clip.time is not None)
    for number, (time, index) in enumerate(timed, 1):
        taken = {mark.row for mark in marks if x(time) - mark.x < MARK_WIDTH}
        row = min(set(range(len(taken) + 1)) - taken)
        marks.append(ClipMark(number, entries[index], time - record.start, x(time), row))
    return LeadGraph(areas, zero, ahead, behind, changes, ticks, marks)
