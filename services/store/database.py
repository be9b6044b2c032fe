"""The daemon's SQLite file."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path

from fragreel.core.errors import InputError, check_version

VERSION = 3
SCHEMA_VERSION = 2  # of `schema.sql`
BUSY_SECONDS = 60.0

Parameters = Sequence[object] | Mapping[str, object]


class Database:
    """One connection that threads take turns on. One made by a newer release is refused before it is written to."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._lock = threading.RLock()
        self._on_commit: list[Callable[[], None]] = []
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
        if version := self.version:
            check_version(version, VERSION, path)
        elif self.value("SELECT count(*) FROM sqlite_master"):
            raise InputError("this database is not Fragreel's. Change `data`.", path)
        if read_only:
            return
        # With a checkpoint after every commit, the main file is up to date without its write-ahead log.
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 1; PRAGMA foreign_keys = ON;"
        )
        upgrades = [f"upgrade-{number + 1}.sql" for number in range(version or SCHEMA_VERSION, VERSION)]
        scripts = upgrades if version else ["schema.sql", *upgrades]
        if steps := "".join(resources.files(__package__).joinpath("sql", name).read_text("utf-8") for name in scripts):
            self._connection.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {VERSION}; COMMIT;")

    @property
    def version(self) -> int:
        """0 for an empty file."""
        return self.value("PRAGMA user_version")

    def copy_to(self, path: Path) -> None:
        """Write all that has been committed to one file, even while others are writing."""
        with self._lock, closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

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
                for action in self._on_commit:
                    action()
            finally:
                self._on_commit.clear()
                self._connection.rollback()

    def after_commit(self, action: Callable[[], None]) -> None:
        """Within a transaction: run `action` once it has been committed. It must not use the database."""
        self._on_commit.append(action)

    def _commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        with self._lock:
            self._connection.close()
