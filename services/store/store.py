"""`Store`: one data folder with its database open."""

import sqlite3
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

from fragreel.core.errors import FragreelError, InputError
from fragreel.core.files import replacing
from fragreel.services.settings.model import Settings
from fragreel.services.store.catalogue.films import Catalogue
from fragreel.services.store.clips import ClipStore
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.database import VERSION, Database
from fragreel.services.store.inbox import Inbox
from fragreel.services.store.jobs import JobStore
from fragreel.services.store.old_matches import index_old_matches
from fragreel.services.store.players import PlayerStore
from fragreel.services.store.publish_log import PublishLog
from fragreel.services.store.records import RecordStore
from fragreel.services.store.requests import RequestStore
from fragreel.services.store.watched import WatchedStore

NAMES_LISTED = 3


class Store:
    def __init__(self, settings: Settings, *, read_only: bool = False) -> None:
        self.data = DataFolder(settings.data)
        self.database = Database(self.data.database, read_only=read_only)
        self.jobs = JobStore(self.database, settings.jobs)
        log = PublishLog(self.database, self.data.publish_log)
        self.players = PlayerStore(self.database)
        self.records = RecordStore(self.database, self.players)
        self.clips = ClipStore(self.database, log, self.players, self.records)
        self.requests = RequestStore(self.database)
        self.watched = WatchedStore(self.database)
        self.inbox = Inbox(self.data)
        self.catalogue = Catalogue(self.database)
        try:
            if not read_only:
                index_old_matches(self.database, self.data, self.players, self.records, self.clips)
                log.replay_tail()
        except BaseException:
            self.close()
            raise

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def close(self) -> None:
        self.database.close()


def open_existing(settings: Settings) -> Store:
    """For a command, which may run beside the daemon."""
    data = DataFolder(settings.data)
    require_no_lost_matches(data)
    if not data.database.exists():
        raise InputError("there are no jobs here, since `fragreel serve` has not run yet.", data.root)
    with closing(Database(data.database, read_only=True)) as database:
        if database.version < VERSION and data.is_in_use():
            raise FragreelError("an older `fragreel serve` is running. Restart it, and it will upgrade the database.")
    return Store(settings)


def _job_keys(data: DataFolder) -> set[str]:
    if not data.database.exists():
        return set()
    with closing(Database(data.database, read_only=True)) as database:
        return {row["key"] for row in database.rows("SELECT key FROM jobs")} if database.version else set()


def require_no_lost_matches(data: DataFolder) -> None:
    """Refuse a folder that holds matches which its database does not know, since they would be published again."""
    folders = {path.name for path in data.matches.glob("*")}
    # A crash can leave a folder just before its row: that of a journal, or of a further match in one demo.
    pending, known = {path.stem for path in data.journals.glob("*")}, _job_keys(data)
    unknown = sorted(key for key in folders - known - pending if key.partition("m")[0] not in known)
    if lost := [key for key in unknown if data.holds_match(key)]:
        listed = ", ".join(lost[:NAMES_LISTED]) + ", ..." * (len(lost) > NAMES_LISTED)
        raise InputError(
            f"this database has lost {len(lost)} of the matches in {data.matches} ({listed}). Put the latest file from"
            " `fragreel backup` in its place. To go on without them, move their folders away: any of their demos that"
            " came after that backup and is still in a watched folder will then be published again.",
            data.database,
        )


def write_backup(data: DataFolder, path: Path) -> None:
    """Copy the database. Only an earlier backup is ever replaced, and never by a database that has lost matches."""
    require_no_lost_matches(data)
    if not data.database.exists():
        raise InputError("there is nothing to back up, since `fragreel serve` has not run yet.", data.root)
    if path.resolve().is_relative_to(data.root):
        raise InputError("this is inside the data folder. Keep a backup somewhere else.", path)
    if path.exists() and not _is_backup(path):
        raise InputError("this exists, and is not a backup. Name a new file.", path)
    with closing(Database(data.database, read_only=True)) as database, replacing(path) as draft:
        draft.touch(mode=0o600)
        try:
            database.copy_to(draft)
        except sqlite3.Error as error:
            raise FragreelError(f"{path}: the backup failed: {error}.") from None


def _is_backup(path: Path) -> bool:
    with suppress(InputError, sqlite3.Error), closing(Database(path, read_only=True)) as database:
        return not database.version or bool(database.rows("SELECT 1 FROM sqlite_master WHERE name = 'receipts'"))
    return False
