"""What `fragreel match` finds in each source, and its three formats."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fragreel.core.clock import clock
from fragreel.core.formats.narrative_xml import narratives_xml
from fragreel.core.narratives import Narrative
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.scoring import rescored
from fragreel.matcher.tools.explain import is_around
from fragreel.services.cli.terminal import eprint, print_table, print_xml, printable
from fragreel.services.pipeline.hints import log_hints
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import StoryOptions, best_of, find_narratives, of_players, patterns_for

EXPLAINED = 5  # stories of a full list; all of those that --top or --at picks


@dataclass(frozen=True)
class MatchList:
    """`ranks` gives, by ID, the place of each narrative that would be filmed. `patterns` are all that were tried."""

    path: Path
    patterns: Sequence[str]
    narratives: Sequence[Narrative]
    ranks: dict[int, int]
    is_asked_for: bool = False

    def best_first(self) -> list[Narrative]:
        return sorted(self.narratives, key=lambda one: (self.ranks.get(one.id, len(self.ranks) + 1), -one.score))


def match_list(source: Source, options: StoryOptions, at: float | None, *, every: bool) -> MatchList:
    """Every match in order of ID or, given `options.top`, the stories that would be filmed, best first."""
    found = find_narratives(source, options, every=every)
    log_hints(source, patterns_for(options, source), found)
    kept = of_players(source, rescored(found, SCHEMA), options)
    chosen = {story.id: story for story in best_of(source, kept, options)}
    listed = list(chosen.values()) if options.top else [chosen.get(one.id, one) for one in kept]
    listed = [one for one in listed if at is None or is_around(at, one.start, one.end)]
    if not listed:
        eprint(f"{source.path.name}: no story found{'' if at is None else f' around {clock(at, 1)}'}.")
    names = [pattern.name for pattern in patterns_for(options, source)]
    return MatchList(
        source.path,
        names,
        listed,
        {number: rank for rank, number in enumerate(chosen, 1)},
        bool(options.top) or at is not None,
    )


def print_narratives(listings: Iterable[MatchList]) -> None:
    """The thesis's format has no place for a source, so IDs run on from one source to the next."""
    narratives: list[Narrative] = []
    for listing in listings:
        last = max((narrative.id for narrative in narratives), default=0)
        narratives += [replace(narrative, id=narrative.id + last) for narrative in listing.narratives]
    print_xml(narratives_xml(narratives))


def print_json(listings: Iterable[MatchList]) -> None:
    entries = [
        {
            "source": str(listing.path),
            "pattern": one.pattern,
            "ID": one.id,
            "rank": listing.ranks.get(one.id),
            "title": one.title,
            "score": one.score,
            "parts": dict(one.parts),
            "reasons": dict(one.reasons),
            "players": one.players,
            "start": one.start,
            "end": one.end,
            "events": [event.flat() for event in one.events],
            "focus": dict(one.focus),
            "bindings": dict(one.bindings),
        }
        for listing in listings
        for one in listing.narratives
    ]
    print(json.dumps(entries, indent=1))


def print_tables(listings: Iterable[MatchList]) -> None:
    """Each source's stories and, for several, how often each pattern fires."""
    matches: Counter[str] = Counter()
    sources: Counter[str] = Counter()
    best: dict[str, tuple[Narrative, Path]] = {}
    count = 0
    for count, listing in enumerate(listings, 1):  # noqa: B007
        _print_stories(listing)
        matches.update(dict.fromkeys(listing.patterns, 0) | Counter(one.pattern for one in listing.narratives))
        sources.update({one.pattern for one in listing.narratives})
        for one in listing.narratives:
            if one.pattern not in best or one.score > best[one.pattern][0].score:
                best[one.pattern] = (one, listing.path)
    if count > 1:
        where = {name: f"{path.name} at {clock(one.end, 1)}" for name, (one, path) in best.items()}
        rows = [
            (name, total, f"{sources[name]} of {count}", where.get(name, "")) for name, total in matches.most_common()
        ]
        print_table(("pattern", "matches", "sources", "best"), rows)


def _print_stories(listing: MatchList) -> None:
    if not listing.narratives:
        return
    rows = [
        (
            listing.ranks.get(one.id, "-"),
            clock(one.start, 1) if one.start == one.end else f"{clock(one.start, 1)}-{clock(one.end, 1)}",
            one.pattern,
            one.title,
            f"{one.score:.1f}",
            ", ".join(f"{name} {value:.1f}" for name, value in one.parts.items() if value),
        )
        for one in listing.best_first()
    ]
    print(printable(str(listing.path)))
    print_table(("rank", "time", "pattern", "title", "score", "parts"), rows)
    print()
    for one in listing.best_first()[: None if listing.is_asked_for else EXPLAINED]:
        _print_reasons(one, listing.ranks.get(one.id))


def _print_reasons(story: Narrative, rank: int | None) -> None:
    print(printable(f"Why {story.score:.1f} for {story.title}" + (f" (rank {rank}):" if rank else ":")))
    for name, value in story.parts.items():
        if value:
            print(printable(f"  {value:+5.1f} {name}: {story.reasons.get(name, 'By the formula in its pattern.')}"))
    print()
