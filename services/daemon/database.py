"""The daemon's SQLite file, and where everything else lies in its data folder."""

import os
import re
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from urllib.parse import unquote_to_bytes

from filelock import FileLock, Timeout

from fragreel.core.errors import FragreelError, InputError, check_version

VERSION = 1
BUSY_SECONDS = 60.0

Parameters = Sequence[object] | Mapping[str, object]


def path_text(path: Path) -> str:
    """A path as the database holds it. Old servers leave names that are not UTF-8, which become `file:` URLs."""
    return path.as_uri() if re.search("[\ud800-\udfff]", str(path)) else str(path)


def stored_path(text: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(text.removeprefix("file://"))) if text.startswith("file://") else text)


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "fragreel.db"

    @property
    def journals(self) -> Path:
        """The journals of the games in progress."""
        return self.root / "journals"

    @property
    def recordings(self) -> Path:
        """The demos that live streams are being written to."""
        return self.root / "recordings"

    @property
    def orders(self) -> Path:
        return self.root / "orders"

    def job(self, key: str) -> Path:
        return self.root / "matches" / key

    def films(self, key: str) -> Path:
        return self.job(key) / "films"

    def is_in_use(self) -> bool:
        try:
            with self.locked() if self.database.exists() else nullcontext():
                return False
        except FragreelError as error:
            return not isinstance(error, InputError)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second daemon out. The lock dies with its process."""
        lock = FileLock(self.root / "serve.lock", thread_local=False)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise FragreelError(f"{self.root}: another `fragreel serve` is using this folder.") from None
        except OSError:
            raise InputError("cannot write here. Give this user the folder, or change `data`.", self.root) from None
        try:
            yield
        finally:
            lock.release()


class Database:
    """One connection that threads take turns on. One made by a newer release is refused before it is written to."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._lock = threading.RLock()
        if not read_only:
            path.parent.mkdir(parents=True, exist_ok=True)
        address = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        try:
            self._connection = sqlite3.connect(
                address, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(path, read_only)
            except BaseException:
                self.close()
                raise
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot open the database: {error}.", path) from None

    def _prepare(self, path: Path, read_only: bool) -> None:
        self._connection.row_factory = sqlite3.Row
        if version := self.value("PRAGMA user_version"):
            check_version(version, VERSION, path)
        elif self.value("SELECT count(*) FROM sqlite_master"):
            raise InputError("this database is not Fragreel's. Change `data`.", path)
        if read_only:
            return
        self._connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;")
        if not version:
            schema = resources.files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
            self._connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {VERSION}; COMMIT;")

    def rows(self, statement: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(statement, parameters).fetchall()

    def value(self, statement: str, parameters: Parameters = ()) -> int:
        """The one number that a query gives, or 0 for none."""
        rows = self.rows(statement, parameters)
        return int(rows[0][0] or 0) if rows else 0

    def change(self, statement: str, parameters: Parameters = ()) -> int:
        """Run a statement that writes, and return the ID of the row that it inserted, if it did."""
        with self.transaction():
            return self._connection.execute(statement, parameters).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's changes last, or none. An inner block is part of the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._commit()
            finally:
                self._connection.rollback()

    def _commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        with self._lock:
            self._connection.close()
