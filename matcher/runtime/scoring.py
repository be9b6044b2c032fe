"""The parts of a score that only the whole match can tell: how rare a story is, and what else happens in it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fragreel.core.events import Event, Value, player_of
from fragreel.core.narratives import Narrative
from fragreel.core.schema import Schema
from fragreel.matcher.runtime.narration import RARITY
from fragreel.matcher.runtime.ranking import MOST_FOR_VARIETY, SAME_MOMENT, heroes, with_part

EXTRAS = "extras"
_RARITY_DECAY = 0.35  # a story that a match holds n times keeps 1 / (1 + this * ln n) of its rarity
_EXTRAS_SHARE = 0.2  # of the weaker of two stories that one film shows
_WORTH_A_MENTION = 7.0  # score
_DEEDS = {"kill": "killer", "flagscore": "player"}


def rescored(narratives: Sequence[Narrative], schema: Schema) -> list[Narrative]:
    starts, ends = defaultdict(set), defaultdict(set)
    for one in narratives:
        starts[one.pattern].add(one.events[0].id if one.run_start is None else one.run_start)
        ends[one.pattern].add(one.events[-1].id)
    counts = {name: min(len(starts[name]), len(ends[name])) for name in starts}
    return list(_with_extras([_with_rarity(one, counts[one.pattern]) for one in narratives], schema))


def _with_rarity(narrative: Narrative, count: int) -> Narrative:
    if RARITY not in narrative.parts:
        return narrative
    reason = "The only one of its kind here." if count == 1 else f"One of {count} of its kind here."
    return with_part(narrative, RARITY, narrative.parts[RARITY] / (1 + _RARITY_DECAY * math.log(count)), reason)


def _deeds(narrative: Narrative, players: frozenset[Value]) -> list[Event]:
    """The kills and captures of whichever of these players has most."""
    done = [one for one in narrative.events if one.type in _DEEDS]
    each = ([one for one in done if player_of(one, _DEEDS[one.type]) == player] for player in sorted(players, key=str))
    return max(each, key=len, default=[])


def _with_extras(narratives: Sequence[Narrative], schema: Schema) -> Iterator[Narrative]:
    """One film may show two stories: a spree holds a mid-air rocket, and that rocket is also a revenge.

    A story of several deeds is worth at least the best thing in it, which it keeps in its film and names in its title.
    Of two stories about one deed, the stronger stays the stronger.
    """
    owners = [heroes(narrative, schema) for narrative in narratives]
    deeds = [_deeds(narrative, players) for narrative, players in zip(narratives, owners, strict=True)]
    feats: dict[tuple[int, Value], dict[str, Narrative]] = defaultdict(dict)
    for narrative, players, own in zip(narratives, owners, deeds, strict=True):
        for player in players if len(own) == 1 or narrative.end - narrative.start <= SAME_MOMENT else ():
            kinds = feats[(own or narrative.events)[-1].id, player]
            kinds[narrative.pattern] = max(kinds.get(narrative.pattern, narrative), narrative, key=_score)
    for narrative, players, own in zip(narratives, owners, deeds, strict=True):
        held = [feats.get((event.id, player), {}) for event in narrative.events for player in players]
        others = [one for kinds in held for name, one in kinds.items() if name != narrative.pattern]
        if (best := max(others, key=_score, default=None)) is None or min(best.score, narrative.score) <= 0:
            yield narrative
            continue
        is_longer = len(own) > max(len(_deeds(best, players)), 1)
        extras = _EXTRAS_SHARE * min(best.score, narrative.score) + max(best.score - narrative.score, 0) * is_longer
        reason = f"It also shows {best.mention}." if best.mention else f'It also counts as a "{best.pattern}" story.'
        yield _mentioning(with_part(narrative, EXTRAS, extras, reason), narrative.score, others, own)


def _score(narrative: Narrative) -> float:
    return narrative.score


def _mentioning(story: Narrative, score: float, feats: Sequence[Narrative], deeds: Sequence[Event]) -> Narrative:
    """With the best of the feats inside it added to its titles, if that is the stronger or is notable in a run."""
    named = [feat for feat in feats if feat.mention]
    if story.mention is None or (best := max(named, key=_score, default=None)) is None:
        return story
    # Of two stories about one deed, the weaker can be chosen only for variety's sake.
    is_notable = (
        best.score >= min(score, _WORTH_A_MENTION) if len(deeds) > 1 else 0 < best.score - score <= MOST_FOR_VARIETY
    )
    is_its_subject = 1 < len(deeds) <= sum(feat.pattern == best.pattern for feat in named)
    if is_its_subject or not is_notable:
        return story
    titles = (story.title, *story.other_titles)
    first, *others = (f"{title}{' and' if ', with ' in title else ', with'} {best.mention}" for title in titles)
    return replace(story, title=first, other_titles=tuple(others))
