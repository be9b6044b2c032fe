"""The rest of the upgrade to version 3: what can be told of the matches that earlier versions filmed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from fragreel.core.results import Frag, MatchSummary, Outcome, PlayerSummary
from fragreel.services.store.clips import ClipStore
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.database import Database
from fragreel.services.store.jobs import Job
from fragreel.services.store.players import PlayerStore
from fragreel.services.store.records import RecordStore


def index_old_matches(
    database: Database, data: DataFolder, players: PlayerStore, records: RecordStore, clips: ClipStore
) -> None:
    """Their clips are those with no `match`. It is one transaction, so after a crash it starts again."""
    old = "SELECT * FROM jobs WHERE id IN (SELECT job FROM clips WHERE match = 0)"
    with database.transaction():
        jobs = [Job(**row) for row in database.rows(old)]
        for job in jobs:
            own, times = clips.of(job), _times_of_videos(data.films(job.key))
            for stored in own:
                clip = stored.clip.model_copy(update={"time": times.get(stored.clip.video)})
                change = "UPDATE clips SET shown = 0, content = ? WHERE key = ?"
                database.change(change, (clip.model_dump_json(), stored.key))
                clips.index(stored.key, clip, job)
                records.add_lines(job, clip.aliases)
                if stored.shown:
                    clips.show(stored.key)
            if job.removed and any(name == "Gallery" for name, _, _ in clips.all_receipts(job.id)):
                records.publish(job)
            if job.identity:
                record = _recalled(json.loads(job.identity))
                records.put(job, record, clips.forgotten_names(), recalled=True)
        if jobs:
            players.regroup()


def _times_of_videos(films: Path) -> dict[str, float]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        listing = json.loads((films / "highlights.json").read_bytes())
        return {one["video"]: float(one["events"][-1]["timestamp"]) for one in listing["highlights"]}
    return {}


def _recalled(identity: dict[str, Any]) -> MatchSummary:
    """From the deaths and captures that a match is known by. They tell neither teams nor weapons, so no result."""
    players: dict[str, PlayerSummary] = {}
    frags, start = [], identity["start"]
    for time, who, *_ in identity["marks"]:
        kind, *names = who.split("\t")
        cast = [players.setdefault(name, PlayerSummary(name, id=len(players), names=(name,))) for name in names]
        if cast and kind == "flagscore":
            cast[0].captures += 1
        elif cast and kind in ("kill", "suicide"):
            cast[-1].deaths += 1
            killer = cast[0] if len(cast) > 1 else None
            if killer:
                killer.kills += 1
            by, by_id = (killer.name, killer.id) if killer else (None, None)
            frags.append(Frag(round(start + time, 2), by, cast[-1].name, "", 0, by_id, cast[-1].id))
    for name in players.keys() & identity.get("closing", {}):  # the game's own count, which version 2 kept for killers
        players[name].score = identity["closing"][name]
    best_first = sorted(players.values(), key=lambda one: (-(one.score or 0), -one.kills, one.deaths))
    return MatchSummary(
        identity["map"], "", "", start, start + identity["duration"], Outcome().words, best_first, frags
    )
