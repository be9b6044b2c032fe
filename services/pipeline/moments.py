"""One moment, on request: the narrative that `clip` films."""

from collections.abc import Sequence

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.core.events import Event, Value, player_of
from fragreel.core.narratives import Narrative
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.ranking import heroes
from fragreel.matcher.runtime.scoring import rescored
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.replay import Replay
from fragreel.services.pipeline.players import Players, players_in
from fragreel.services.pipeline.recorded import is_event_recorded, is_pawn_recorded
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import find_narratives

PATTERN = "moment"
_NOTABLE = ("kill", "suicide", "flagpickup", "flagreturning", "flagscore")
_FIGHTING = ("damage", "beginfire")


def moment(
    source: Source, at: float, name: str | None, before: float, after: float, stories: Sequence[Narrative] | None = None
) -> Narrative:
    """The notable events around `at` of the player `name`, or else of whoever is most involved.

    With none, a `moment` event stands for the player. It takes the title of a story that fits inside:
    one of `stories`, if the demo's are matched and scored already.
    """
    if source.replay is None:
        raise InputError("an event log cannot be filmed. Give the match's demo.", source.path)
    if not 0 <= at <= source.replay.duration:
        raise InputError(
            f"{clock(at, 1)} is outside this demo, which lasts {clock(source.replay.duration, 1)}.", source.path
        )
    level = source.replay.level_at(at)
    start, end = max(at - before, level.start), min(at + after, level.end)
    inside = [event for event in source.events if start <= event.timestamp <= end]
    pawns = _pawns_around(source.replay, at, start, end)
    pawn = _named(source, name, pawns, at) if name is not None else _most_involved(source, inside, pawns, at)
    player = pawn.player.id
    events = [event for event in inside if event.type in _NOTABLE and player in players_in([event])]
    events = [event for event in events if is_event_recorded(source.replay, event)]
    events = events or [_placeholder_event(pawn, source, at)]
    focus = {event.id: f"{role}Name" for event in events for role in event.roles if player_of(event, role) == player}
    stories = rescored(find_narratives(source), SCHEMA) if stories is None else stories
    shown = {event.id for event in events}
    whole = (story for story in stories if not any("runIndex" in event.fields for event in story.events))
    fitting = [story for story in whole if story.start >= at - before and story.events[-1].id in shown]
    best = max(fitting, key=lambda story: (player in heroes(story, SCHEMA), story.score), default=None)
    title = best.title if best else f"{pawn.player_name} at {clock(int(at))}"
    return Narrative(PATTERN, 1, tuple(events), {}, focus, title, f"The moment at {clock(at, 1)}, as asked for.")


def _pawns_around(replay: Replay, at: float, start: float, end: float) -> list[Pawn]:
    """The pawns that the recording shows around then: first those alive at `at`, then the nearest to being so."""

    def nearest(pawn: Pawn) -> float:
        return min(max(at, pawn.spawn), pawn.end if pawn.death is None else pawn.death)

    present = [pawn for pawn in replay.roster.pawns.values() if pawn.spawn <= end and pawn.end >= start]
    recorded = (pawn for pawn in present if is_pawn_recorded(replay, pawn, nearest(pawn)))
    return sorted(recorded, key=lambda pawn: abs(nearest(pawn) - at))


def _named(source: Source, name: str, pawns: Sequence[Pawn], at: float) -> Pawn:
    players = Players(source.events)
    if not (meant := players.meant_by(name)):
        raise InputError(players.not_found_error(name).message, source.path)
    if pawn := next((pawn for pawn in pawns if pawn.player.id in meant), None):
        return pawn
    raise InputError(
        f'the recording does not show "{name}" at {clock(at, 1)}. Try another time or player, or a longer --before.',
        source.path,
    )


def _most_involved(source: Source, events: Sequence[Event], pawns: Sequence[Pawn], at: float) -> Pawn:
    """The pawn behind the notable event nearest to `at`, or else behind the nearest fighting."""
    by_name: dict[Value, Pawn] = {pawn.name: pawn for pawn in pawns}
    for kinds in (_NOTABLE, _FIGHTING):
        for event in sorted((e for e in events if e.type in kinds), key=lambda event: abs(event.timestamp - at)):
            involved = [by_name.get(event.fields[f"{role}Pawn"]) for role in event.roles]
            if involved and involved[0] and all(involved):
                return involved[0]
    if not pawns:
        raise InputError(f"nobody is playing at {clock(at, 1)}. Try another time.", source.path)
    return pawns[0]


def _placeholder_event(pawn: Pawn, source: Source, at: float) -> Event:
    fields: dict[str, Value] = {"playerName": pawn.player_name, "playerPawn": pawn.name, "playerID": pawn.player.id}
    if pawn.team:
        fields["playerTeamColor"] = pawn.team
    return Event(PATTERN, source.events[-1].id + 1 if source.events else 0, min(max(at, pawn.spawn), pawn.end), fields)
