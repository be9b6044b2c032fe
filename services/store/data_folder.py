"""Where everything lies in the daemon's data folder."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import unquote_to_bytes

from filelock import FileLock, Timeout

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.base.ownership import give_to_owner_of

DEMO_FOLDER = "demo"
RECAP_FOLDER, TAKE_FOLDER = "recap", "take-"
"""Within a job's films. Each time that a match is filmed again is a take, and has a number."""
GIGABYTE = 1 << 30
PROBE_BYTES = 256 << 10
UNREAD_SHARE = 0.1
"""Of the disk budget: the most for the inbox, and again for the copies of demos that have yet to be read."""


class FolderInUseError(FragreelError):
    """A daemon has the data folder."""


def path_text(path: Path) -> str:
    """A path as the database holds it. Old servers leave names that are not UTF-8, which become `file:` URLs."""
    return path.as_uri() if re.search("[\ud800-\udfff]", str(path)) else str(path)


def stored_path(text: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(text.removeprefix("file://"))) if text.startswith("file://") else text)


def folder_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # A worker may rename its draft under us.
                total += Path(parent, name).lstat().st_size
    return total


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "fragreel.db"

    @property
    def publish_log(self) -> Path:
        return self.root / "publish-log.jsonl"

    @property
    def journals(self) -> Path:
        """The journals of the games in progress."""
        return self.root / "journals"

    @property
    def recordings(self) -> Path:
        """The demos that live streams are being written to."""
        return self.root / "recordings"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def alerts(self) -> Path:
        return self.root / "alerts"

    @property
    def orders(self) -> Path:
        return self.root / "orders"

    @property
    def matches(self) -> Path:
        return self.root / "matches"

    def job(self, key: str) -> Path:
        return self.matches / key

    def films(self, key: str) -> Path:
        return self.job(key) / "films"

    def holds_match(self, key: str) -> bool:
        """Whether a job's folder has a demo or a video."""
        return any(self.job(key).glob(f"{DEMO_FOLDER}/[!.]*")) or any(self.films(key).glob("[!.]*.mp4"))

    def can_be_written(self) -> bool:
        """False while the disk is full or read-only, or this user is past a quota."""
        try:
            with TemporaryFile(dir=self.root) as probe:
                probe.write(bytes(PROBE_BYTES))
        except OSError:
            return False
        return True

    def is_in_use(self) -> bool:
        try:
            with self.locked() if self.database.exists() else nullcontext():
                return False
        except FragreelError as error:
            return isinstance(error, FolderInUseError)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second daemon out. The lock dies with its process."""
        lock = FileLock(self.root / "serve.lock", thread_local=False)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
            give_to_owner_of(Path(lock.lock_file), self.root)
        except Timeout:
            raise FolderInUseError(f"{self.root}: another `fragreel serve` is using this folder.") from None
        except OSError:
            raise InputError("cannot write here. Give this user the folder, or change `data`.", self.root) from None
        try:
            yield
        finally:
            lock.release()
