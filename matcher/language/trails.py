"""The events that runs have taken. Runs share their pasts, so `--all` costs little until it lists its matches."""

from collections.abc import Iterator
from dataclasses import dataclass

from fragreel.matcher.language.expressions import Bindings
from fragreel.matcher.language.tree import EventStep
from fragreel.matcher.language.world import Moment


@dataclass(eq=False, slots=True)
class Link:
    """One event, the step that took it, what was taken before, and the run's bindings then."""

    moment: Moment
    step: EventStep
    earlier: "Trail | None"
    bindings: Bindings


@dataclass(eq=False, slots=True)
class Fork:
    """Either of two pasts."""

    one: "Trail"
    other: "Trail"


Trail = Link | Fork


def links(trail: Trail | None) -> tuple[Link, ...]:
    """One choice of events, in order: the only one, unless the trail forks."""
    found = []
    while trail is not None:
        if isinstance(trail, Fork):
            trail = trail.one
        else:
            found.append(trail)
            trail = trail.earlier
    return tuple(reversed(found))


def choices(trail: Trail | None) -> Iterator[tuple[Link, ...]]:
    """Every choice of events, once each, however many ways the pattern has of taking it."""
    pending: list[tuple[list[Trail | None], tuple[Link, ...]]] = [([trail], ())]
    while pending:
        pasts, later = pending.pop()
        by_event: dict[int, list[Link]] = {}
        seen: set[Trail | None] = set()
        while pasts:
            if (past := pasts.pop()) in seen:
                continue
            seen.add(past)
            if past is None:
                yield later
            elif isinstance(past, Fork):
                pasts += (past.other, past.one)
            else:
                by_event.setdefault(past.moment.ordinal, []).append(past)
        # The earliest event goes last, to be followed first: it has the shortest past.
        for _, alike in sorted(by_event.items(), reverse=True):
            pending.append(([link.earlier for link in alike], (alike[0], *later)))
