"""From a demo or a log to its stories: matched, ranked, titled and fit to film."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from fragreel.core.narratives import Narrative
from fragreel.logger.schema import SCHEMA
from fragreel.matcher import Matcher, Pattern
from fragreel.matcher.ranking import heroes, ranked, rescored
from fragreel.services.library import load_patterns
from fragreel.services.moments import moment_at
from fragreel.services.players import Players, players_in
from fragreel.services.recorded import holds_event
from fragreel.services.sources import Source

__all__ = ["StoryOptions", "choose_stories", "find_narratives", "find_stories", "moment", "patterns_for"]

DEFAULT_TOP = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoryOptions:
    """`patterns` replace the built-in library, `add` join it, and `skip` names patterns to leave out.

    `top` is the most stories to choose (None for all). `player` asks for one player's own stories, and `without`
    names players who are to be in none.
    """

    patterns: tuple[Path, ...] = ()
    add: tuple[Path, ...] = ()
    skip: tuple[str, ...] = ()
    top: int | None = DEFAULT_TOP
    player: str | None = None
    without: tuple[str, ...] = ()


DEFAULTS = StoryOptions()


def patterns_for(options: StoryOptions, source: Source | None = None) -> tuple[Pattern, ...]:
    """The compiled patterns, which matchers can share. A log's own event types and fields count as known."""
    seen = source.events if source and source.replay is None else ()
    return load_patterns(options.patterns, options.add, options.skip, seen)


def find_narratives(source: Source, options: StoryOptions = DEFAULTS, *, every: bool = False) -> list[Narrative]:
    """Every match of every pattern, in the order in which they end."""
    matcher = Matcher(patterns_for(options, source), SCHEMA, every=every)
    return [narrative for event in source.events for narrative in matcher.feed(event)]


def find_stories(source: Source, options: StoryOptions = DEFAULTS) -> list[Narrative]:
    """The stories to film, best first."""
    return choose_stories(source, find_narratives(source, options), options)


def choose_stories(
    source: Source, narratives: Sequence[Narrative], options: StoryOptions = DEFAULTS
) -> list[Narrative]:
    """The best of a `Matcher`'s narratives, varied, with no moment twice and none that the recording cannot show."""
    return best_of(source, of_players(source, rescored(narratives, SCHEMA), options), options.top)


def best_of(source: Source, narratives: Sequence[Narrative], top: int | None) -> list[Narrative]:
    return list(islice(ranked(narratives, SCHEMA, lambda narrative: is_filmable(source, narrative)), top))


def of_players(source: Source, narratives: Sequence[Narrative], options: StoryOptions) -> Sequence[Narrative]:
    """The narratives that are `options.player`'s own, and that show or name none of `options.without`."""
    if options.player is None and not options.without:
        return narratives
    players = Players(source.events)
    if options.player is not None:
        if not (chosen := players.named(options.player)):
            log.warning("%s: %s", source.path.name, players.absence(options.player))
        narratives = [narrative for narrative in narratives if heroes(narrative, SCHEMA) & chosen]
    if shy := set().union(*map(players.named, options.without)):
        named = re.compile("|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in players.names_of(shy)))
        narratives = [
            one
            for one in narratives
            if shy.isdisjoint(players_in(one.events)) and not any(map(named.search, (one.title, *one.other_titles)))
        ]
    return narratives


def is_filmable(source: Source, narrative: Narrative) -> bool:
    return source.replay is None or all(holds_event(source.replay, event) for event in narrative.events)


def moment(source: Source, at: float, player: str | None, before: float, after: float) -> Narrative:
    """What happens from `before` seconds ahead of `at` to `after` seconds past it, whether or not it is a story.

    It follows `player`, or else whoever is at the heart of it, and takes the title of a story that fits inside.
    """
    narrative = moment_at(source, at, player, at - before, at + after)
    fitting = [
        story
        for story in rescored(find_narratives(source), SCHEMA)
        if story.start >= at - before and story.events[-1] in narrative.events
    ]
    followed = heroes(narrative, SCHEMA)
    best = max(fitting, key=lambda story: (bool(followed & heroes(story, SCHEMA)), story.score), default=None)
    return replace(narrative, title=best.title) if best else narrative
