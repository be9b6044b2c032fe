"""From a demo or a log to its stories: matched, ranked, titled and fit to film."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fragreel.core.events import Value
from fragreel.core.narratives import Narrative
from fragreel.logger.schema import SCHEMA
from fragreel.matcher import Matcher, Pattern
from fragreel.matcher.runtime.ranking import VIEWPOINT, Tier, heroes, ranked
from fragreel.matcher.runtime.scoring import rescored
from fragreel.services.base.wording import counted
from fragreel.services.pipeline.hints import log_hints
from fragreel.services.pipeline.library import is_built_in, load_patterns
from fragreel.services.pipeline.players import ExcludedPlayers, Players
from fragreel.services.pipeline.recorded import is_story_recorded, tier_of
from fragreel.services.pipeline.sources import Source

DEFAULT_TOP = 5
FLOOR = 6.0
"""The score below which one of the library's stories is filler."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoryOptions:
    """`patterns` replace the built-in library, `add` join it, and `skip` names patterns to leave out.

    `top` is the most stories to choose (None for all). `players` asks for only their own stories, and
    `without` names players who are to be in none, and in no caption. After the first, no story of the library's
    that scores under `min_score` is chosen.
    """

    patterns: tuple[Path, ...] = ()
    add: tuple[Path, ...] = ()
    skip: tuple[str, ...] = ()
    top: int | None = DEFAULT_TOP
    players: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    min_score: float | None = None


DEFAULTS = StoryOptions()


def patterns_for(options: StoryOptions, source: Source | None = None) -> tuple[Pattern, ...]:
    """The compiled patterns, which matchers can share. A log's own event types and fields count as known."""
    seen = source.events if source and source.replay is None else ()
    return load_patterns(options.patterns, options.add, options.skip, seen)


def find_narratives(source: Source, options: StoryOptions = DEFAULTS, *, every: bool = False) -> list[Narrative]:
    """Every match of every pattern, in the order in which they end."""
    matcher = Matcher(patterns_for(options, source), SCHEMA, every=every)
    return [narrative for event in source.events for narrative in matcher.feed(event)]


def find_stories(
    source: Source, options: StoryOptions = DEFAULTS, found: Sequence[Narrative] | None = None
) -> list[Narrative]:
    """The stories to film, best first. `found` are the source's narratives, if they are at hand."""
    found = find_narratives(source, options) if found is None else found
    log_hints(source, patterns_for(options, source), found)
    stories = choose_stories(source, found, options)
    if options.min_score is not None and options.top and 0 < len(stories) < options.top:
        worth = counted(len(stories), "film")
        log.info(
            "%s: stopping at %s, as no other story reaches the floor of quality (%g). --top %d asks for more.",
            *(source.path.name, worth, options.min_score, options.top),
        )
    return stories


def choose_stories(
    source: Source, narratives: Sequence[Narrative], options: StoryOptions = DEFAULTS
) -> list[Narrative]:
    """The best of a `Matcher`'s narratives, varied, with no moment twice and none that the recording cannot show."""
    return best_of(source, of_players(source, rescored(narratives, SCHEMA), options), options)


def best_of(source: Source, narratives: Sequence[Narrative], options: StoryOptions) -> list[Narrative]:
    def tier(narrative: Narrative) -> Tier:
        return tier_of(source.replay, narrative) if source.replay and not options.players else Tier()

    def is_good(story: Narrative) -> bool:
        score = story.score - story.parts.get(VIEWPOINT, 0)
        return options.min_score is None or score >= options.min_score or not is_built_in(Path(story.pattern_file))

    stories = enumerate(ranked(narratives, SCHEMA, lambda narrative: is_filmable(source, narrative), tier))
    return list(islice((story for place, story in stories if place == 0 or is_good(story)), options.top))


def hero_names(narrative: Narrative) -> tuple[str, ...]:
    players = heroes(narrative, SCHEMA)
    return tuple(name for player, name in narrative.names.items() if player in players)


def of_players(source: Source, narratives: Sequence[Narrative], options: StoryOptions) -> Sequence[Narrative]:
    """The narratives of `options.players` that show or name none of `options.without`."""
    if options.players:
        players, chosen = Players(source.events), set[Value]()
        for name in options.players:
            if not (meant := players.meant_by(name)):
                log.warning("%s: %s", source.path.name, players.not_found_error(name))
            chosen |= meant
        narratives = [narrative for narrative in narratives if heroes(narrative, SCHEMA) & chosen]
    if options.without:
        excluded = ExcludedPlayers(source.events, options.without)
        narratives = [narrative for narrative in narratives if not excluded.is_in(narrative)]
    return narratives


def is_filmable(source: Source, narrative: Narrative) -> bool:
    return source.replay is None or is_story_recorded(source.replay, narrative)
