"""The players of a track's story, and the colours that tell their sides apart."""

from bisect import bisect_left
from collections.abc import Callable, Mapping

from fragreel.core.events import Event
from fragreel.core.geometry import Vec3
from fragreel.core.stage import Actor, Stage
from fragreel.core.tracks import Track
from fragreel.quake2.mods.registry import team_colour
from fragreel.quake2.replay.pawns import Pawn

HERO: Vec3 = (0.3, 0.95, 1.0)
OPPONENT: Vec3 = (1.0, 0.3, 0.8)
"""RGB from 0 to 1, far from the browns and yellows of the game's walls."""

_TEAM_GAIN, _TEAM_WHITENESS = 1.3, 0.1
_MARGIN = 0.2  # seconds round a life in which its pawn may be drawn


def story_slots(track: Track, pawn_named: Callable[[str], Actor | Pawn | None]) -> set[int]:
    """The story's players: those whom a shot is about, and those in its events."""
    told = (pawn_named(str(event.get(f"{role}Pawn"))) for event in track.events for role in event.roles)
    slots = {slot for camera in track.cameras for slot in (*camera.subjects, camera.first_person, camera.introduces)}
    slots |= {pawn.slot for pawn in told if pawn}
    return {slot for slot in slots if slot is not None}


def cast_of(track: Track, stage: Stage) -> list[Actor]:
    """Each life on film of the story's players."""
    slots, times = story_slots(track, stage.actor), sorted(camera.time for camera in track.cameras)
    pawns = (pawn for pawn in stage.actors(times[0], times[-1]) if pawn.kind == "pawn" and pawn.slot in slots)
    return [
        pawn
        for pawn in pawns
        if times[min(bisect_left(times, pawn.spawn - _MARGIN), len(times) - 1)] <= pawn.end + _MARGIN
    ]


def hero_of(track: Track, stage: Stage) -> int | None:
    """The slot of whoever acts last in the story or, with no such event, of whom the film opens on.

    The hero of a whole match is whoever ends it in front.
    """
    events = track.events
    if track.match and track.match.sides:
        first = track.match.sides[0].key
        own = (_pawn(one, role, stage) for one in events for role in one.roles if one.get(f"{role}Side") == first)
        return next((pawn.slot for pawn in own if pawn), None)
    actors = (_pawn(event, role, stage) for event in reversed(events) for role in ("killer", "instigator", "player"))
    filmed = (slot for camera in track.cameras for slot in (camera.first_person, *camera.subjects) if slot is not None)
    return next((pawn.slot for pawn in actors if pawn), next(filmed, None))


def side_colours(track: Track, stage: Stage) -> dict[int, Vec3]:
    """For the slot of each of the story's players: their team's colour, or else the hero's or an opponent's."""
    hero = hero_of(track, stage)
    return {
        pawn.slot: _brightened(pawn.team) or (HERO if pawn.slot == hero else OPPONENT)
        for pawn in cast_of(track, stage)
        if pawn.slot is not None
    }


def colours_at(colours: Mapping[int, Vec3], stage: Stage, time: float) -> dict[int, Vec3]:
    """`side_colours`, with each player in the team that they then have: teams swap colours at half-time."""
    teams = {pawn.slot: pawn.team for pawn in stage.actors(time, time) if pawn.kind == "pawn"} if colours else {}
    return {slot: _brightened(teams.get(slot)) or colour for slot, colour in colours.items()}


def _brightened(team: str | None) -> Vec3 | None:
    if (colour := team_colour(team)) is None:
        return None
    red, green, blue = (min(_TEAM_GAIN * part + _TEAM_WHITENESS, 1.0) for part in colour)
    return red, green, blue


def _pawn(event: Event, role: str, stage: Stage) -> Actor | None:
    return stage.actor(str(event.get(f"{role}Pawn")))
