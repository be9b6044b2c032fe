"""The videos that jobs have made, and what each destination has done with them."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath
from typing import NamedTuple, Self

from pydantic import BaseModel, model_validator

from fragreel.services.store.data_folder import TAKE_FOLDER
from fragreel.services.store.database import Database, Parameters
from fragreel.services.store.jobs import Job
from fragreel.services.store.players import PlayerStore
from fragreel.services.store.publish_log import PublishLog
from fragreel.services.store.records import RecordStore
from fragreel.services.store.records import Withheld as Withheld

REEL = "reel"
"""The `pattern` of the film that joins a match's stories."""

SAME_MOMENT = 0.05  # seconds

Receipt = Mapping[str, str]
"""What a publisher must remember of one item. A `link` is passed on to later publishers, and a `note` to the admin."""


class ClipKind(StrEnum):
    STORY = "story"
    REEL = REEL
    RECAP = "recap"
    WEEKLY = "weekly"  # the reel of a week's best
    REQUESTED = "requested"
    ADDED = "added"  # by hand


_MATCHLESS = (ClipKind.WEEKLY, ClipKind.ADDED)


class ChapterMark(NamedTuple):
    start: float
    title: str


class Clip(BaseModel, frozen=True):
    """Paths are relative to the job's films. `named` is every name in its captions, or None if that was not recorded.

    `aliases` are the other names that its players, and those named, used in that match. `time` is that of its
    deciding event, on the clock of the match's record, and `star` is the one of its players whose play it is.

    `moments` are the demo times of the deaths and captures that it tells, and `holds` the keys of the clips that it was
    joined from. An `outdated` one gives way to a new take of its match, once that may be published.
    """

    title: str
    description: str = ""
    pattern: str
    score: float
    players: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    named: tuple[str, ...] | None = None
    duration: float
    size: tuple[int, int]
    video: str
    thumbnail: str = ""
    small: str = ""
    chapters: tuple[ChapterMark, ...] = ()
    kind: ClipKind = ClipKind.STORY
    time: float | None = None
    star: str = ""
    moments: tuple[float, ...] = ()
    holds: tuple[str, ...] = ()
    outdated: bool = False

    @model_validator(mode="before")
    @classmethod
    def _know_a_reel_by_its_pattern(cls, given: dict[str, object]) -> dict[str, object]:
        return {"kind": ClipKind.REEL} | given if given.get("pattern") == REEL else given

    @property
    def files(self) -> list[str]:
        return [name for name in (self.video, self.small, self.thumbnail) if name]

    @property
    def take(self) -> str:
        """Its folder, which is empty for the first films of a job."""
        return self.video.rpartition("/")[0].partition("/")[0]

    @property
    def is_refilmed(self) -> bool:
        return self.take.startswith(TAKE_FOLDER)

    def within(self, folder: str) -> Self:
        """With paths that start above the `folder` that they are in."""
        paths = {"video": self.video, "small": self.small, "thumbnail": self.thumbnail}
        return self.model_copy(update={key: str(PurePosixPath(folder, name)) for key, name in paths.items() if name})

    @property
    def starring(self) -> str | None:
        """The `star`, or else the player whom the title names first. A film of many plays has none."""
        if self.kind in (ClipKind.REEL, ClipKind.RECAP, ClipKind.WEEKLY):
            return None
        places = {name: re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.title) for name in self.players}
        named = sorted((found.start(), -len(name), name) for name, found in places.items() if found)
        return self.star or next((name for _, _, name in named), next(iter(self.players), None))


def share_a_moment(some: Iterable[float], others: Collection[float]) -> bool:
    return any(abs(one - other) <= SAME_MOMENT for one in some for other in others)


@dataclass(frozen=True)
class StoredClip:
    """`job` has its files, and `match` is the job on whose page it belongs."""

    key: str
    job: int
    rank: int
    approved: bool
    shown: bool
    withheld: Withheld
    clip: Clip
    match: int
    pinned: bool


@dataclass(frozen=True)
class StoredReceipts:
    database: Database
    log: PublishLog
    job: Job
    destination: str

    def get(self, item: str) -> Receipt:
        return read_receipt(self.database, self.job.id, self.destination, item)

    def put(self, item: str, receipt: Receipt) -> None:
        content = json.dumps(dict(receipt))
        self.log.record("receipt", job=self.job.key, destination=self.destination, item=item, content=content)


def read_receipt(database: Database, job: int, destination: str, item: str) -> Receipt:
    query = "SELECT content FROM receipts WHERE job = ? AND destination = ? AND item = ?"
    return next((json.loads(row["content"]) for row in database.rows(query, (job, destination, item))), {})


class ClipStore:
    def __init__(self, database: Database, log: PublishLog, players: PlayerStore, records: RecordStore) -> None:
        self._database, self._log, self._players, self._records = database, log, players, records

    def add(self, job: Job, clips: Sequence[Clip], match: Job | None = None) -> list[str]:
        """Add clips after those that a job has, and return their keys. `match` is another job that they are of."""
        with self._database.transaction():
            first = self._database.value("SELECT max(rank) FROM clips WHERE job = ?", [job.id]) + 1
            keys = [f"{job.key}-{rank}" for rank in range(first, first + len(clips))]
            for rank, (key, clip) in enumerate(zip(keys, clips, strict=True), first):
                self._database.change(
                    "INSERT INTO clips (key, job, rank, played, pattern, score, words, content)"
                    " VALUES (?, ?, ?, ?, ?, ?, '', ?)",
                    (key, job.id, rank, (match or job).played, clip.pattern, clip.score, clip.model_dump_json()),
                )
                self.index(key, clip, match or job, is_of_match=match is not None or clip.kind not in _MATCHLESS)
            self._players.regroup_after((match or job).id)
            self._log.replay_job(job.key)
        return keys

    def rewrite(self, stored: StoredClip, job: Job, clip: Clip) -> None:
        """Give a clip of a match's own job other content. Its key, its links and its place in the gallery stay."""
        change, key = self._database.change, stored.key
        with self._database.transaction():
            content = clip.pattern, clip.score, clip.model_dump_json()
            change("UPDATE clips SET shown = 0, pattern = ?, score = ?, content = ? WHERE key = ?", (*content, key))
            change("DELETE FROM appearances WHERE clip = ?", (key,))
            self.index(key, clip, job)
            self._players.regroup_after(job.id)
            change("UPDATE clips SET shown = ? WHERE key = ?", (stored.shown, key))

    def index(self, key: str, clip: Clip, match: Job, *, is_of_match: bool = True) -> None:
        """Write what the gallery finds a clip by. It must not be shown yet."""
        if is_of_match:
            self._records.add_match(match)
        numbers = self._records.add_lines(match, clip.players)
        for number in numbers.values():
            self._database.change("INSERT OR IGNORE INTO appearances VALUES (?, ?)", (key, number))
        words = " ".join((clip.title, clip.description, f"#{clip.pattern}", *clip.players, match.map, match.server))
        self._database.change(
            "UPDATE clips SET match = ?, kind = ?, star = ?, words = ? WHERE key = ?",
            (match.id, clip.kind, numbers.get(clip.starring or ""), words.casefold(), key),
        )

    def _where(self, condition: str, parameters: Parameters = ()) -> list[StoredClip]:
        columns = "key, job, rank, approved, shown, withheld, content, match, pinned"
        rows = self._database.rows(f"SELECT {columns} FROM clips WHERE {condition}", parameters)
        return [
            StoredClip(
                key, job, rank, bool(ok), bool(shown), Withheld(why), Clip.model_validate_json(text), match, bool(pin)
            )
            for key, job, rank, ok, shown, why, text, match, pin in rows
        ]

    def best_between(self, start: float, end: float, servers: Collection[str], limit: int) -> list[StoredClip]:
        """The best published stories that still have their files, of matches that ended from `start` until `end`."""
        is_sent = "state IN ('done', 'unconfirmed') AND coalesce(bytes, 1) > 0"
        return self._where(
            "approved AND withheld = 0 AND kind = 'story' AND played >= ? AND played < ? AND EXISTS (SELECT 1 FROM jobs"
            f" WHERE id = job AND server IN ({', '.join('?' * len(servers))}) AND (shown OR {is_sent}))"
            " ORDER BY score DESC, played DESC, rank LIMIT ?",
            (start, end, *servers, limit),
        )

    def set_pinned(self, key: str, pinned: bool) -> None:
        self._log.record("pin" if pinned else "unpin", job=key.rpartition("-")[0], clip=key)

    def pinned_past_expiry(self) -> list[StoredClip]:
        return self._where("pinned AND job IN (SELECT id FROM jobs WHERE bytes = 0)")

    def of_match(self, match: Job) -> list[StoredClip]:
        """Its own, and those of other jobs that are on its page."""
        return self._where("match = ? ORDER BY job, rank", (match.id,))

    def weekly_reels(self, since: float = 0.0) -> list[StoredClip]:
        return self._where("kind = 'weekly' AND played >= ?", [since])

    def of(self, job: Job) -> list[StoredClip]:
        return self._where("job = ? ORDER BY rank", (job.id,))

    def with_key(self, key: str) -> StoredClip | None:
        return next(iter(self._where("key = ?", (key,))), None)

    def is_wanted(self, key: str) -> bool:
        return bool(self._database.value("SELECT NOT withheld FROM clips WHERE key = ?", (key,)))

    def all(self) -> list[StoredClip]:
        """The newest match first."""
        return self._where("1 ORDER BY played DESC, job DESC, rank")

    def show(self, key: str) -> None:
        self._database.change("UPDATE clips SET shown = 1 WHERE key = ?", (key,))

    def set_approved(self, key: str, approved: bool) -> None:
        self._database.change("UPDATE clips SET approved = ? WHERE key = ?", (approved, key))

    def set_withheld(self, key: str, withheld: Withheld) -> None:
        if withheld == Withheld.REMOVED:
            self._log.record("remove", job=key.rpartition("-")[0], clip=key)
        else:
            self._database.change("UPDATE clips SET withheld = ? WHERE key = ?", (withheld, key))

    def expire(self, job: Job) -> None:
        """Take a job's clips out of the gallery, since their files are about to go. Those that are pinned stay."""
        with self._database.transaction():
            self._database.change("UPDATE clips SET shown = 0 WHERE job = ? AND NOT pinned", (job.id,))
            clips = "SELECT key FROM clips WHERE job = ? AND NOT pinned"
            self._database.change(f"DELETE FROM appearances WHERE clip IN ({clips})", (job.id,))

    def delete(self, job: Job) -> None:
        self._database.change("DELETE FROM clips WHERE job = ?", (job.id,))

    def receipts(self, job: Job, destination: str) -> StoredReceipts:
        return StoredReceipts(self._database, self._log, job, destination)

    def all_receipts(self, job: int) -> list[tuple[str, str, Receipt]]:
        """Each receipt of a job that says anything, with its destination and item."""
        query = "SELECT * FROM receipts WHERE job = ? AND content != '{}' ORDER BY destination, item"
        rows = self._database.rows(query, (job,))
        return [(row["destination"], row["item"], json.loads(row["content"])) for row in rows]

    def links(self, stored: StoredClip) -> dict[str, str]:
        """Where a clip is published, by destination."""
        receipts = self.all_receipts(stored.job)
        return {name: one["link"] for name, item, one in receipts if item == stored.key and one.get("link")}

    def forgotten_names(self) -> tuple[str, ...]:
        return tuple(row["name"] for row in self._database.rows("SELECT name FROM forgotten ORDER BY name"))

    def set_forgotten(self, name: str, forgotten: bool) -> None:
        self._log.record("forget" if forgotten else "unforget", name=name)
