"""A match that came as events: its journal and narratives in the job's folder, and how they are fitted to a demo."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from fragreel.core.errors import check_version
from fragreel.core.events import Event, Value
from fragreel.core.files import read_text, write_text
from fragreel.core.narratives import CAPTION, Narrative
from fragreel.logger.derive.hindsight.outcomes import add_outcomes
from fragreel.logger.dispatcher.journal import journalled_events, read_origin
from fragreel.logger.dispatcher.wire import DEMO_OFFSET
from fragreel.quake2.replay.pawns import Pawn

VERSION = 1
JOURNAL, NARRATIVES = "journal.jsonl", "narratives.json"
STORY_FIELDS = (CAPTION, "runIndex")
"""Those that a story gives to its own copy of an event, and so are not in the journal."""
CLOCK_SLACK = 0.15  # seconds by which a log may tell of a spawn before the demo shows it


def write_narratives(folder: Path, narratives: Iterable[Narrative]) -> None:
    stored = [
        {**vars(one), "events": [event.id for event in one.events], "own": _own_fields(one)} for one in narratives
    ]
    write_text(folder / NARRATIVES, json.dumps({"version": VERSION, "narratives": stored}, default=dict))


def _own_fields(story: Narrative) -> dict[int, dict[str, Value]]:
    own = {event.id: {key: event.fields[key] for key in STORY_FIELDS if key in event.fields} for event in story.events}
    return {number: fields for number, fields in own.items() if fields}


def read_narratives(folder: Path, events: Sequence[Event]) -> list[Narrative]:
    stored, by_id = json.loads(read_text(folder / NARRATIVES)), {event.id: event for event in events}
    check_version(stored["version"], VERSION, folder / NARRATIVES)
    narratives = []
    for fields in stored["narratives"]:
        added, logged = fields.pop("own", {}), (by_id[number] for number in fields["events"])
        own = (replace(event, fields={**event.fields, **added.get(str(event.id), {})}) for event in logged)
        focus = {int(number): field for number, field in fields["focus"].items()}
        narratives.append(replace(Narrative(**fields), events=tuple(own), focus=focus))
    return narratives


def read_journal(folder: Path) -> list[Event]:
    """The game's events, on its demo's clock. Those of a live match gain what only its end could tell."""
    events, origin = list(journalled_events(folder / JOURNAL)), read_origin(folder / JOURNAL)
    if origin and origin.recording:
        add_outcomes(events)
    offset = float(events[0].fields.get(DEMO_OFFSET, 0))
    return [event.shifted(offset) for event in events] if offset else events


def with_demo_pawns(events: Iterable[Event], pawns: Iterable[Pawn]) -> list[Event]:
    """A sender names pawns in its own way, so each becomes the demo's pawn of that player at that time."""
    lives: dict[object, list[Pawn]] = defaultdict(list)
    for pawn in pawns:
        for name in {pawn.player_name, pawn.player.shown_name}:
            lives[name].append(pawn)

    def with_pawns(event: Event) -> Event:
        fields = dict(event.fields)
        for role in event.roles:
            own = lives.get(event.get(f"{role}Name"), [])
            if own and all(pawn.name != fields[f"{role}Pawn"] for pawn in own):
                spawned = [pawn for pawn in own if pawn.spawn <= event.timestamp + CLOCK_SLACK]
                fields[f"{role}Pawn"] = (spawned or own[:1])[-1].name
        return replace(event, fields=fields)

    return [with_pawns(event) for event in events]
