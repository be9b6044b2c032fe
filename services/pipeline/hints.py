"""Near misses in words, and the hint for a pattern that finds nothing."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import shorten

from fragreel.core.clock import clock
from fragreel.core.errors import LimitError
from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.language.tree import steps
from fragreel.matcher.tools.explain import Explanation, Miss, explain, fewest_steps
from fragreel.services.base.wording import counted
from fragreel.services.pipeline.library import is_built_in
from fragreel.services.pipeline.sources import Source

MOST_HINTS, MOST_EVENTS, STEP_WIDTH = 5, 4, 100

log = logging.getLogger(__name__)


def log_hints(source: Source, patterns: Sequence[Pattern], found: Sequence[Narrative]) -> None:
    """Say why each of a designer's patterns found nothing. The library's get a hint only when a few are tried alone."""
    fired, is_few = {narrative.pattern for narrative in found}, len(patterns) <= MOST_HINTS
    silent = [one for one in patterns if one.name not in fired and (is_few or not is_built_in(Path(one.place.file)))]
    for pattern in silent[:MOST_HINTS]:
        with suppress(LimitError):  # an explanation keeps dead runs, so it may pass a limit that matching did not
            log.info("%s", "\n".join(_hint(pattern, explain(pattern, SCHEMA, source.events), source)))
    if rest := [pattern.name for pattern in silent[MOST_HINTS:]]:
        log.info("Also finding nothing: %s. `fragreel match --explain NAME` says why.", ", ".join(rest))


def _hint(pattern: Pattern, explanation: Explanation, source: Source) -> Iterator[str]:
    yield f"{pattern.name} finds nothing in {source.path.name}."
    yield from obstacles(pattern, explanation, source)
    if explanation.misses:
        furthest = [miss for miss in explanation.misses if miss.left == explanation.misses[0].left]
        step, runs = Counter(miss.step for miss in furthest).most_common(1)[0]
        miss, total = next(miss for miss in furthest if miss.step is step), fewest_steps(pattern)
        best = "most promising run" if runs == 1 else f"{runs} most promising runs"
        yield f"  Its {best} died at step {max(total - miss.left, 0) + 1} of {total}:"
        yield f"   {Path(step.place.file).name}:{step.line}: {shorten(str(step), STEP_WIDTH, placeholder=' ...)')}"
        yield "  For example:"
        yield from miss_lines(miss, MOST_EVENTS)


def obstacles(pattern: Pattern, explanation: Explanation, source: Source) -> Iterator[str]:
    """What keeps a pattern from a source, whatever its players do."""
    for modes in dict.fromkeys(explanation.unsuited):
        yield f"  Its :modes or :unless keep it out of a game here, which is {' '.join(sorted(modes))}."
    present = {event.type for event in source.events}
    for kind in dict.fromkeys(step.type for step in steps(pattern.body) if step.type not in present):
        yield f"  There is no {kind} event here at all."


def miss_lines(miss: Miss, most: int | None = None) -> Iterator[str]:
    """The events of a miss, or the last `most` of those that it took, and what stopped it."""
    shown = miss.taken[-most:] if most else miss.taken
    if earlier := len(miss.taken) - len(shown):
        yield f"     took     {counted(earlier, 'event')} from {clock(miss.taken[0].timestamp, 1)}"
    yield from (f"     took     {_described(event)}" for event in shown)
    if miss.refused:
        yield f"     refused  {_described(miss.refused)}"
    for reason in miss.reasons:
        yield f"   {Path(reason.place.file).name}:{reason.place.line}: {reason.text}"
        yield from (f"     {note}" for note in reason.notes)


def _described(event: Event) -> str:
    players = [f"{role} {event.get(f'{role}Name') or event.get(f'{role}Pawn')}" for role in event.roles]
    things = [str(value) for name in ("damagetype", "item", "flagName", "volumeName") if (value := event.get(name))]
    return f"{clock(event.timestamp, 1)} {event.type}{': ' * bool(players or things)}{', '.join(players + things)}"
