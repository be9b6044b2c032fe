"""Ranking: from all of a match's narratives to a varied list, best first, in which no moment comes twice.

The choice is greedy, in the manner of maximal marginal relevance (Carbonell and Goldstein 1998): each pick lowers
the worth of the stories that are like it.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fragreel.core.events import Event, Value, player_of
from fragreel.core.narratives import Narrative
from fragreel.core.schema import Schema

HERO = "HERO"
SAME_MOMENT = 1.0  # seconds between two events of one pawn
VARIETY, VIEWPOINT = "variety", "viewpoint"
# Points lost for each story above of the same pattern or player. The most is small, so that only equals change places.
_SAME_PATTERN, _SAME_HERO, MOST_FOR_VARIETY = 0.4, 0.1, 1.0


class Tier(NamedTuple):
    """All the stories of a lower `order` come first, for this `reason`."""

    order: int = 0
    reason: str = ""


def heroes(narrative: Narrative, schema: Schema) -> frozenset[Value]:
    """The players whose story this is: the one that `?HERO` holds, or else those on whom its events focus."""
    hero = next((value for name, value in narrative.bindings.items() if name.upper() == HERO), None)
    found = {
        player_of(event, role)
        for event in (narrative.events if hero is not None else ())
        for role in event.roles
        if hero in (event.get(f"{role}Pawn"), event.get(f"{role}ID"), event.get(f"{role}Name"))
    }
    for event in () if found else narrative.events:
        usual = schema.events[event.type].focus if event.type in schema.events else None
        fields = [field for field in (narrative.focus.get(event.id), usual) if field]
        roles = [role for field in fields for role in event.roles if field.startswith(role)] or event.roles
        found.update(player_of(event, role) for role in roles[:1])
    return frozenset(player for player in found if player is not None)


def with_part(narrative: Narrative, name: str, value: float, reason: str) -> Narrative:
    parts, reasons = {**narrative.parts, name: round(value, 2)}, {**narrative.reasons, name: reason}
    return replace(narrative, parts=parts, reasons=reasons, score=round(sum(parts.values()), 2))


def _with_next_title(narrative: Narrative, turn: int) -> Narrative:
    """Stories of one kind take turns among their pattern's titles, so that a top list does not repeat itself."""
    titles = [narrative.title, *narrative.other_titles]
    return replace(narrative, title=titles.pop(turn % len(titles)), other_titles=tuple(titles))


class _UsedMoments:
    """The moments that the stories chosen so far have used."""

    def __init__(self) -> None:
        self._ids: set[int] = set()
        self._times: dict[Value, list[float]] = defaultdict(list)

    def add(self, narrative: Narrative) -> None:
        for event in narrative.events:
            self._ids.add(event.id)
            for role in event.roles:
                self._times[event.fields[f"{role}Pawn"]].append(event.timestamp)

    def holds(self, event: Event) -> bool:
        times = (time for role in event.roles for time in self._times.get(event.fields[f"{role}Pawn"], ()))
        return event.id in self._ids or any(abs(time - event.timestamp) <= SAME_MOMENT for time in times)


def ranked(
    narratives: Sequence[Narrative],
    schema: Schema,
    wanted: Callable[[Narrative], bool] = lambda _: True,
    tier_of: Callable[[Narrative], Tier] = lambda _: Tier(),
) -> Iterator[Narrative]:
    """The `wanted` narratives, best first, less those that share a moment with a better one. Scores never rise."""
    tiers: dict[Tier, list[Narrative]] = defaultdict(list)
    for narrative in _whole_runs(narratives):
        tiers[tier_of(narrative)].append(narrative)
    filmed, ceiling, told = _UsedMoments(), math.inf, Counter[str]()
    for tier in sorted(tiers):
        share = None
        for story in _varied(tiers[tier], schema, filmed, wanted):
            if share is None:
                share = max(ceiling, 0) / story.score if story.score > max(ceiling, 0) else 1.0
            if share < 1:
                story = with_part(story, VIEWPOINT, min(story.score * share, ceiling) - story.score, tier.reason)
            ceiling = story.score
            yield _with_next_title(story, told[story.pattern])
            told[story.pattern] += 1


def _whole_runs(narratives: Sequence[Narrative]) -> list[Narrative]:
    """A run matches again with each event that it gains. Only the last of those counts all of it."""
    runs = {(one.pattern, one.run_start, *one.bindings.values()): one for one in narratives}
    whole = set(map(id, runs.values()))
    return [one for one in narratives if one.run_start is None or id(one) in whole]


def _varied(
    narratives: Sequence[Narrative], schema: Schema, filmed: _UsedMoments, wanted: Callable[[Narrative], bool]
) -> Iterator[Narrative]:
    patterns: Counter[str] = Counter()
    players: Counter[Value] = Counter()
    # Stories of one pattern and one player lose worth together, so only the best of each such group competes.
    groups = _groups(narratives, schema)
    queue = [(-math.inf, number) for number in range(len(groups))]
    while queue:
        upper_bound, number = heapq.heappop(queue)
        own, group = groups[number]
        while group and any(map(filmed.holds, group[-1].events)):
            group.pop()
        if not group:
            continue
        best = group[-1]
        alike, exposure = patterns[best.pattern], min((players[player] for player in own), default=0)
        loss = min(_SAME_PATTERN * alike + _SAME_HERO * exposure, MOST_FOR_VARIETY) * min(max(best.score, 0) / 10, 1)
        heapq.heappush(queue, (loss - best.score, number))
        if best.score - loss >= -upper_bound and wanted(group.pop()):
            filmed.add(best)
            patterns[best.pattern] += 1
            players.update(own)
            reason = f"Above it are {alike} of its kind, and {exposure} of the same player."
            yield with_part(best, VARIETY, -loss, reason) if loss else best


def _groups(narratives: Sequence[Narrative], schema: Schema) -> list[tuple[frozenset[Value], list[Narrative]]]:
    """The narratives by pattern and heroes, each group with its best on top: then the fullest, then the earliest."""
    groups: dict[tuple[str, frozenset[Value]], list[Narrative]] = defaultdict(list)
    for narrative in sorted(narratives, key=lambda one: (-one.score, -len(one.events))):
        groups[narrative.pattern, heroes(narrative, schema)].append(narrative)
    return [(own, group[::-1]) for (_, own), group in groups.items()]
