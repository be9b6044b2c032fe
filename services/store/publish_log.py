"""The changes that restoring an older database must not undo: receipts, removed and pinned clips, and forgotten names.

Each is committed to the database and then appended to a file, as a line of JSON. The database holds the position up
to which it is sure to have the file's changes. Applying the lines after that again is harmless.
"""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fragreel.core.errors import check_version
from fragreel.services.base.ownership import give_to_owner_of
from fragreel.services.store.database import Database

log = logging.getLogger(__name__)

VERSION = 1

_NOT_REMOVED = "clips.key = :clip AND withheld != 2"  # `Withheld.REMOVED`
_STATEMENTS = {
    "receipt": (
        "INSERT INTO receipts SELECT id, :destination, :item, :content FROM jobs WHERE key = :job ON CONFLICT"
        " (job, destination, item) DO UPDATE SET content = :content WHERE content != :content",
    ),
    "remove": (
        f"UPDATE jobs SET takedowns = takedowns + 1 WHERE id IN (SELECT job FROM clips WHERE {_NOT_REMOVED})",
        f"UPDATE clips SET withheld = 2 WHERE {_NOT_REMOVED}",
    ),
    "pin": ("UPDATE clips SET pinned = 1 WHERE key = :clip",),
    "unpin": ("UPDATE clips SET pinned = 0 WHERE key = :clip",),
    "forget": ("INSERT OR IGNORE INTO forgotten VALUES (:name)",),
    "unforget": ("DELETE FROM forgotten WHERE name = :name",),
}


class PublishLog:
    def __init__(self, database: Database, path: Path) -> None:
        self._database, self._path = database, path

    def record(self, kind: str, **fields: str) -> None:
        """Make a change. `job` is a job's key, since its ID can differ after a restore."""
        entry = {"version": VERSION, "kind": kind, **fields}
        with self._database.transaction():
            self._apply(entry)
            self._database.change("UPDATE publish_log SET position = ?", (self._size(),))
            self._database.after_commit(lambda: self._append(entry))

    def replay_tail(self) -> None:
        with self._database.transaction():
            position = self._database.value("SELECT position FROM publish_log")
            for entry in self._entries(position if position <= self._size() else 0):
                self._apply(entry)

    def replay_job(self, key: str) -> None:
        """For a job that is filmed after a restore, and so had no clips when the tail was replayed."""
        for entry in self._entries(0, json.dumps({"job": key})[1:-1].encode()):
            self._apply(entry)

    def _apply(self, entry: Mapping[str, Any]) -> None:
        check_version(entry["version"], VERSION, self._path)
        for statement in _STATEMENTS[entry["kind"]]:
            self._database.change(statement, entry)

    def _size(self) -> int:
        return self._path.stat().st_size if self._path.exists() else 0

    def _entries(self, position: int, containing: bytes = b"") -> Iterator[dict[str, Any]]:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(position)
            for line in (line for line in file if line.startswith(b"{") and containing in line):
                with suppress(ValueError):  # A power cut or a full disk can tear a line.
                    yield json.loads(line)

    def _append(self, entry: Mapping[str, object]) -> None:
        try:
            with open(self._path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                if not file.tell():
                    give_to_owner_of(self._path, self._path.parent)
                file.seek(max(file.tell() - 1, 0))
                file.write(b"\n" * (file.read(1) not in b"\n") + json.dumps(entry).encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            log.warning("Cannot write to %s (%s). Make a new `fragreel backup`.", self._path, error.strerror)
