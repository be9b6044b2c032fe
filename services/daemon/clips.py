"""The videos that jobs have made, and what each destination has done with them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from fragreel.services.daemon.database import Database
from fragreel.services.daemon.jobs import Job
from fragreel.services.daemon.settings import Settings
from fragreel.services.publishers.base import Chapter, Receipt

REEL = "reel"
"""The `pattern` of the film that joins a match's stories."""


class Clip(BaseModel, frozen=True):
    """Paths are relative to the job's films. `aliases` are the players' other names in that match."""

    title: str
    description: str = ""
    pattern: str
    score: float
    players: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    duration: float
    size: tuple[int, int]
    video: str
    thumbnail: str = ""
    small: str = ""
    chapters: tuple[Chapter, ...] = ()


@dataclass(frozen=True)
class StoredClip:
    key: str
    rank: int
    approved: bool
    clip: Clip


def add_clips(database: Database, job: Job, clips: Sequence[Clip]) -> None:
    with database.transaction():
        for rank, clip in enumerate(clips, 1):
            key = f"{job.key}-{rank}"
            words = " ".join((clip.title, clip.description, clip.pattern, *clip.players, job.map, job.server))
            database.change(
                "INSERT INTO clips (key, job, rank, played, pattern, score, words, content)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (key, job.id, rank, job.played, clip.pattern, clip.score, words.casefold(), clip.model_dump_json()),
            )
            for name in clip.players:
                database.change("INSERT OR IGNORE INTO players (name, folded) VALUES (?, ?)", (name, name.casefold()))
                database.change(
                    "INSERT OR IGNORE INTO appearances SELECT ?, id FROM players WHERE name = ?", (key, name)
                )


def clips_of(database: Database, job: Job) -> list[StoredClip]:
    rows = database.rows("SELECT * FROM clips WHERE job = ? ORDER BY rank", (job.id,))
    return [
        StoredClip(row["key"], row["rank"], bool(row["approved"]), Clip.model_validate_json(row["content"]))
        for row in rows
    ]


def show_clip(database: Database, key: str) -> None:
    database.change("UPDATE clips SET shown = 1 WHERE key = ?", (key,))


def withhold_opted_out(database: Database, settings: Settings) -> None:
    """Bring the clips that were made before a player opted out, or back in, into line with the settings."""
    rows = database.rows("SELECT clips.key, withheld, content, server FROM clips JOIN jobs ON jobs.id = job")
    films = {server: settings.profile(server).films for server in {row["server"] for row in rows}}
    with database.transaction():
        for row in rows:
            clip = Clip.model_validate_json(row["content"])
            withheld = films[row["server"]].leaves_out((*clip.players, *clip.aliases))
            if withheld != row["withheld"]:
                database.change("UPDATE clips SET withheld = ? WHERE key = ?", (withheld, row["key"]))


@dataclass(frozen=True)
class StoredReceipts:
    database: Database
    job: int
    destination: str

    def get(self, item: str) -> Receipt:
        rows = self.database.rows(
            "SELECT content FROM receipts WHERE job = ? AND destination = ? AND item = ?",
            (self.job, self.destination, item),
        )
        return dict(json.loads(rows[0]["content"])) if rows else {}

    def put(self, item: str, receipt: Receipt) -> None:
        self.database.change(
            "INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?)",
            (self.job, self.destination, item, json.dumps(dict(receipt))),
        )


def receipts_of(database: Database, job: Job) -> list[tuple[str, str, Receipt]]:
    """Each receipt of a job, with its destination and item."""
    rows = database.rows("SELECT * FROM receipts WHERE job = ? ORDER BY destination, item", (job.id,))
    return [(row["destination"], row["item"], json.loads(row["content"])) for row in rows]
