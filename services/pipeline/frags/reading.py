"""Reads a demo into its record."""

from pathlib import Path
from typing import NamedTuple

from fragreel.core.difficulty import Difficulty, difficulties
from fragreel.core.errors import InputError
from fragreel.core.events import Event, player_of
from fragreel.core.narratives import Narrative
from fragreel.logger.schema import SCHEMA
from fragreel.quake2.assets.maps import MissingMapError
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.state.frames import Level
from fragreel.services.base.processes import Progress
from fragreel.services.pipeline.frags.records import DemoRecord, Frag, LevelRecord, StoryRecord
from fragreel.services.pipeline.players import Players
from fragreel.services.pipeline.recorded import is_event_recorded
from fragreel.services.pipeline.sources import Source, open_source

STORIES_A_DEMO = 40


class ReadTask(NamedTuple):
    demo: Path
    games: tuple[Path, ...]
    with_stories: bool


def read_record(task: ReadTask, _: Progress | None = None) -> DemoRecord:
    try:
        source = open_source(task.demo, task.games)
    except InputError as error:
        return DemoRecord(problem=error.message)
    if (replay := source.replay) is None:
        return DemoRecord(problem="this is a log of events. Give the match's demo.")
    weighed = difficulties(source.events)
    kills = (event for event in source.events if event.type == "kill" and not event.get("teamkill"))
    return DemoRecord(
        replay.fingerprint,
        tuple(_level(source, level) for level in replay.levels),
        {name: tuple(users) for name, users in Players(source.events).by_name.items()},
        tuple(_frag(kill, replay, weighed.get(kill.id, Difficulty(0.0, ()))) for kill in kills),
        _stories(source) if task.with_stories else None,
    )


def _level(source: Source, level: Level) -> LevelRecord:
    problem = ""
    try:
        source.map(level)
    except MissingMapError as error:
        problem = error.message
    return LevelRecord(level.map_name, level.start, level.end, level.gamedir, mod_of(level).art_folders, problem)


def _frag(kill: Event, replay: Replay, difficulty: Difficulty) -> Frag:
    def text(name: str) -> str | None:
        return None if (value := kill.get(name)) is None else str(value)

    def number(name: str) -> float | None:
        return value if isinstance(value := kill.get(name), int | float) else None

    return Frag(
        time=kill.timestamp,
        hit_time=kill.hit_time,
        map=replay.level_at(kill.timestamp).map_name,
        player=text("killerName") or "",
        player_id=player_of(kill, "killer"),
        victim=text("victimName") or "",
        weapon=text("weapon"),
        damagetype=text("damagetype"),
        distance=number("distance"),
        player_height=number("killerHeight"),
        victim_height=number("victimHeight"),
        difficulty=round(difficulty.value, 2),
        reasons=tuple(difficulty.reasons),
        filmable=is_event_recorded(replay, kill),
    )


def indexed_stories(source: Source) -> list[Narrative]:
    from fragreel.services.pipeline.stories import StoryOptions, find_stories  # a search for frags needs no matcher

    return find_stories(source, StoryOptions(top=STORIES_A_DEMO))


def _stories(source: Source) -> tuple[StoryRecord, ...]:
    from fragreel.matcher.runtime.ranking import heroes

    records = []
    for story in indexed_stories(source):
        meant, ids = heroes(story, SCHEMA), tuple(event.id for event in story.events)
        parts = [(one, role) for one in story.events for role in one.roles if player_of(one, role) in meant]
        peak, role = max(reversed(parts), key=lambda part: part[1] == "killer", default=(story.events[-1], "player"))
        told = story.title, story.description, story.score, str(peak.get(f"{role}Name") or "")
        records.append(StoryRecord(story.pattern, ids, *told, story.start, story.end, peak.hit_time))
    return tuple(records)
