"""Who an event is about, and who else is in the story."""

from collections import Counter
from collections.abc import Iterable

from fragreel.core.events import Event, Value, player_of
from fragreel.core.narratives import Narrative
from fragreel.core.schema import Schema
from fragreel.core.stage import Stage


def focus_of(event: Event, narrative: Narrative, schema: Schema) -> str | None:
    """The field that names whom an event is about: the pattern's `+focus`, the schema's, or its first player."""
    known = schema.events.get(event.type)
    first = next((f"{role}Name" for role in event.roles), None)
    return narrative.focus.get(event.id) or (known.focus if known else None) or first


def role_of(event: Event, focus: str | None) -> str | None:
    return next((role for role in event.roles if focus and focus.startswith(role)), None)


def cast_of(event: Event, focus: str | None, stage: Stage | None) -> list[str]:
    """The actors of an event that can be filmed: the one in focus, the other pawns, and then the flag."""
    lead = role_of(event, focus)
    fields = [f"{role}Pawn" for role in sorted(event.roles, key=lambda role: role != lead)] + ["flagName"]
    names = dict.fromkeys(str(event.fields[field]) for field in fields if field in event.fields)
    return [name for name in names if stage is None or stage.actor(name)]


def pawns_of(events: Iterable[Event]) -> list[str]:
    """Every pawn that the events name, in order of appearance."""
    return list(dict.fromkeys(str(event.fields[f"{role}Pawn"]) for event in events for role in event.roles))


def protagonist(narrative: Narrative, schema: Schema) -> Value | None:
    """The player whom most of the story's events are about; of equals, the one that it ends on."""
    roles = ((event, role_of(event, focus_of(event, narrative, schema))) for event in reversed(narrative.events))
    players = Counter(player_of(event, role) for event, role in roles if role)
    return players.most_common(1)[0][0] if players else None


def stand_in(time: float, nearby: Iterable[Event], stage: Stage | None, *, alive: bool = False) -> str | None:
    """Someone to film at an event that names nobody: a pawn of the nearest of these events, or else anyone there.

    With `alive`, a body is filmed only for want of anyone else."""
    pawns = pawns_of(sorted(nearby, key=lambda event: abs(event.timestamp - time)))
    if stage is None:
        return next(iter(pawns), None)
    ranks = {actor.slot: -rank for rank, name in reversed(list(enumerate(pawns))) if (actor := stage.actor(name))}
    for start, end in ((time, time), (time - 5, time + 5), stage.span):
        if there := [actor for actor in stage.actors(start, end) if actor.kind == "pawn"]:
            seen = [actor for actor in there if stage.poses(actor.name, [time]).present[0]]
            living = [actor for actor in seen if alive and (actor.death is None or actor.death > time)]
            return max(living or seen or there, key=lambda actor: ranks.get(actor.slot, -len(pawns))).name
    return None
