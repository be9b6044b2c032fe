"""What made a kill good, in a word or two: its number in a run, the length of a long shot, a round won."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fragreel.core.events import Event, number_in, shooter_of

LONG_SHOT, LONG_ROCKET = 800, 440
"""Units. Three kills in four between people are from under 440."""

_RUN_OF_HITS = 3
_UNAIMED = ("grenade", "bfg", "splash", "telefrag", "falling", "hazard", "glass", "lava", "slime")
"""Parts of a `damagetype` for which the distance between the two players is not the length of a shot."""


class Statistic(NamedTuple):
    number: str
    unit: str


def distance_of(kill: Event) -> tuple[Statistic, ...]:
    """Nothing, unless it was a long shot."""
    means, distance = str(kill.get("damagetype")), number_in(kill, "distance") or 0
    is_long = distance >= (LONG_ROCKET if means == "rocket" else LONG_SHOT)
    return (Statistic(f"{distance:,.0f}", "UNITS"),) if is_long and not any(part in means for part in _UNAIMED) else ()


def callouts(story: Sequence[Event], events: Sequence[Event]) -> dict[int, tuple[Statistic, ...]]:
    """By the ID of each of the story's events that has any.

    A run is one life, from its first kill in the story. It counts the kills in `events` that the story leaves out.
    A kill's `runIndex` overrides the count, for a run of which only some kills are shown.
    """
    told, runs, found = {event.id: event for event in story}, dict[object, int](), {}
    for kill in events:
        killer = kill.get("killerPawn")
        if kill.type == "kill" and not kill.get("teamkill") and (kill.id in told or killer in runs):
            runs[killer] = count = int(number_in(told.get(kill.id, kill), "runIndex") or runs.get(killer, 0) + 1)
            counter = (Statistic(str(count), "KILLS"),) if count > 1 and killer is not None else ()
            if kill.id in told and (figures := counter + distance_of(kill)):
                found[kill.id] = figures
    for kill in _round_winners(events):
        if kill.id in told:
            found[kill.id] = (*found.get(kill.id, ()), Statistic("ROUND", "WON"))
    return found | _hit_counts(story, found)


def _round_winners(events: Sequence[Event]) -> Iterator[Event]:
    """Each kill that leaves its side with no enemy, in a round that the side then wins."""
    for kill, end in pairwise(event for event in events if event.type in ("kill", "suicide", "endround")):
        if (
            end.type == "endround"
            and kill.get("killerEnemies") == 0
            and kill.get("killerSide") == end.get("winnerSide")
        ):
            yield kill


def _hit_counts(story: Sequence[Event], found: dict[int, tuple[Statistic, ...]]) -> dict[int, tuple[Statistic, ...]]:
    """For a story that is one player's run of hits with one weapon, ending in a kill."""
    hits = {(shooter_of(event), event.get("weapon")) for event in story}
    if len(hits) > 1 or len(story) < _RUN_OF_HITS or sum(event.type != "damage" for event in story) != 1:
        return {}
    numbered = enumerate(story, start=1)
    return {
        hit.id: (Statistic(str(n), "HITS" if n > 1 else "HIT"), *found.get(hit.id, distance_of(hit)))
        for n, hit in numbered
    }
