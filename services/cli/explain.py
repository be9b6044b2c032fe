"""`fragreel match --explain`: a pattern's matches, and its nearest misses."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fragreel.core.clock import clock
from fragreel.core.errors import InputError, did_you_mean
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.language.syntax import folded
from fragreel.matcher.runtime.narration import titles_of
from fragreel.matcher.tools.explain import Explanation, explain
from fragreel.services.base.wording import counted
from fragreel.services.cli.terminal import printable
from fragreel.services.pipeline.hints import miss_lines, obstacles
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import StoryOptions, patterns_for

SHOWN = 5


def print_explanation(source: Source, wanted: str, options: StoryOptions, at: float | None) -> None:
    """`wanted` is the name of a pattern in use, or a file of patterns."""
    for pattern in _patterns(source, wanted, options):
        explanation = explain(pattern, SCHEMA, source.events, at)
        for line in _report(pattern, explanation, source, at):
            print(printable(line))


def _patterns(source: Source, wanted: str, options: StoryOptions) -> list[Pattern]:
    if Path(wanted).is_file():
        patterns = patterns_for(replace(options, add=(*options.add, Path(wanted))), source)
        return [pattern for pattern in patterns if Path(pattern.place.file).resolve() == Path(wanted).resolve()]
    patterns = patterns_for(options, source)
    if named := [pattern for pattern in patterns if folded(pattern.name) == folded(wanted)]:
        return named
    hint = did_you_mean(wanted, (pattern.name for pattern in patterns)) or " Give a pattern's name, or its file."
    raise InputError(f'there is no pattern "{wanted}" to explain.{hint}')


def _report(pattern: Pattern, explanation: Explanation, source: Source, at: float | None) -> Iterator[str]:
    matches, misses = explanation.matches, explanation.misses
    around = "" if at is None else f" around {clock(at, 1)}"
    counts = f"{counted(len(matches), 'match')}, {counted(len(misses), 'miss')}"
    yield f"{pattern.name} in {source.path.name}{around}: {counts}"
    yield from obstacles(pattern, explanation, source)
    if at is not None and not matches and not misses:
        yield "  No event that it could take happens then."
    for match in matches[:SHOWN]:
        yield f"  matched at {clock(match.events[-1].timestamp, 1)}: {titles_of(match)[0]}"
    for number, miss in enumerate(misses[:SHOWN], 1):
        yield ""
        yield f"{number}. Took {len(miss.taken)} of {len(miss.taken) + miss.left} steps"
        yield from miss_lines(miss)
    yield ""
