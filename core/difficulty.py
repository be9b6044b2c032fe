"""How hard a kill was, as its event tells."""

from collections.abc import Iterable
from typing import NamedTuple

from fragreel.core.events import Event

SEPARATOR = "; "


class Difficulty(NamedTuple):
    """`value` is from 0 to 10. `reasons` are short phrases that name no player, the weightiest first."""

    value: float
    reasons: tuple[str, ...]


def difficulty_of(event: Event) -> Difficulty | None:
    """None unless it is a kill from a whole recorded match."""
    value, reasons = event.get("difficulty"), str(event.get("difficultyReasons") or "")
    if event.type != "kill" or not isinstance(value, int | float):
        return None
    return Difficulty(float(value), tuple(filter(None, reasons.split(SEPARATOR))))


def difficulties(events: Iterable[Event]) -> dict[int, Difficulty]:
    """By the ID of each kill that has one."""
    return {event.id: found for event in events if event.type == "kill" and (found := difficulty_of(event))}
