"""Why a story's `difficulty` and `stakes` are what they are, in words that name no player."""

from collections.abc import Iterator, Mapping, Sequence

from fragreel.core.difficulty import SEPARATOR, difficulty_of
from fragreel.core.events import Event

_LATE = 120  # seconds left
_CLOSE = 2  # points


def reasons_for(parts: Mapping[str, float], events: Sequence[Event]) -> dict[str, str]:
    """`events` are the story's own, with its hero's kills. A part that the events do not explain is left out."""
    words = {"difficulty": _difficulty(events), "stakes": SEPARATOR.join(_stakes(events))}
    return {name: f"{text[0].upper()}{text[1:]}." for name, text in words.items() if text and parts.get(name)}


def _difficulty(events: Sequence[Event]) -> str:
    killer = next((event.get("killerPawn") for event in reversed(events) if event.type == "kill"), None)
    kills = [hard for event in events if event.get("killerPawn") == killer and (hard := difficulty_of(event))]
    if not kills:
        return ""
    value, reasons = max(kills)
    opening = "the kill" if len(kills) == 1 else f"the hardest of its {len(kills)} kills"
    return f"{opening} rates {value:g} of 10{': ' if reasons else ''}{SEPARATOR.join(reasons)}"


def _stakes(events: Sequence[Event]) -> Iterator[str]:
    last = next((event for event in reversed(events) if "lead" in event.fields), events[-1])
    lead, left = last.get("lead"), last.get("timeLeft")
    if any(event.get("decisive") for event in events):
        yield "it wins the match"
    if isinstance(lead, int):
        yield (
            "it leaves the score level" if lead == 0 else f"its side is then {abs(lead)} {'up' if lead > 0 else 'down'}"
        )
    if isinstance(lead, int) and abs(lead) <= _CLOSE and isinstance(left, int | float) and left < _LATE:
        yield f"{left:.0f} s are left"
    for role, who in (("victim", "the victim"), ("player", "the player")):
        if last.type in ("kill", "suicide"):
            yield from (f"{who} has the {name}" for name in ("Flag", "Quad") if last.get(f"{role}Has{name}"))
    if last.get("victimLiving") == 0:
        yield "the victim is the last of their team"
    if last.type == "flagscore":
        yield "a capture always counts"
