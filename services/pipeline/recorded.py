"""What a recording can show, and whose it is. A client's demo holds only the players who were near that client."""

from fragreel.core.events import Event, Value
from fragreel.core.narratives import Narrative
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.ranking import Tier, heroes
from fragreel.quake2.replay.pawns import Pawn, body_of
from fragreel.quake2.replay.replay import Replay

_LOOK_BACK = 0.2  # seconds; a body can burst in the frame of its death
_LEAD_IN = 1.0  # seconds before an event in which its players must be there, for a film to show how it came about

_OWN_FEAT = Tier(0)
_OF_OTHERS = Tier(1, "The recorder's own feats come first.")
_OWN_DEATH = Tier(2, "The recorder's own deaths come last.")


def is_pawn_recorded(replay: Replay, pawn: Pawn, time: float) -> bool:
    if replay.level_at(time).viewpoint is None:
        return True
    frames = replay.frames(max(time - _LOOK_BACK, pawn.spawn), min(time, pawn.end))
    return any(body_of(frame, pawn.slot) for frame in frames)


def is_event_recorded(replay: Replay, event: Event) -> bool:
    """Whether each of the event's players is there for it."""
    if replay.level_at(event.timestamp).viewpoint is None:
        return True
    return all(pawn and is_pawn_recorded(replay, pawn, event.timestamp) for pawn in _pawns_in(replay, event))


def is_story_recorded(replay: Replay, narrative: Narrative) -> bool:
    """Whether each event's players are there for it. Those of a kill or a capture that the recorder had no part in
    must be there before it too, or the film would show them appear from nowhere.
    """
    if replay.level_at(narrative.end).viewpoint is None:
        return True
    for event in narrative.events:
        if not is_event_recorded(replay, event):
            return False
        pawns, time = [*filter(None, _pawns_in(replay, event))], event.hit_time
        if event.type in ("kill", "suicide", "flagscore") and not _viewers(replay, event):
            for pawn in pawns:
                frames = replay.frames(max(time - _LEAD_IN, pawn.spawn), min(time - _LOOK_BACK, pawn.end))
                if not all(body_of(frame, pawn.slot) for frame in frames):
                    return False
    return True


def tier_of(replay: Replay, narrative: Narrative) -> Tier:
    """In a client's demo, the recorder (or whoever a spectator follows) wants their own feats before all else."""
    if replay.level_at(narrative.end).viewpoint is None:
        return _OWN_FEAT
    viewers = {player for event in narrative.events for player in _viewers(replay, event)}

    def is_viewer(*roles: tuple[str, str]) -> bool:
        return any(one.type == kind and one.get(field) in viewers for one in narrative.events for kind, field in roles)

    if is_viewer(("kill", "victimID"), ("suicide", "playerID")) and not is_viewer(("kill", "killerID")):
        return _OWN_DEATH
    return _OWN_FEAT if viewers & heroes(narrative, SCHEMA) else _OF_OTHERS


def _pawns_in(replay: Replay, event: Event) -> list[Pawn | None]:
    return [replay.roster.pawns.get(str(event.fields[f"{role}Pawn"])) for role in event.roles]


def _viewers(replay: Replay, event: Event) -> set[Value]:
    """Those of an event's players through whose eyes the recording then looks."""
    slots = replay.frame_at(event.timestamp).players
    return {pawn.player.id for pawn in _pawns_in(replay, event) if pawn and pawn.slot in slots}
