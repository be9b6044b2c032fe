"""Watching folders of demos, which grow, get renamed, are copied slowly and may never get an end marker.

A file is read whenever it has been quiet for a while, and now and then if it never is. Reading it twice does no
harm, since each match is admitted once. Change events only make this prompt: a network share sends none.
"""

import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import watchfiles

from fragreel.quake2.demofile import DEMO_SUFFIXES
from fragreel.services.daemon.database import path_text, stored_path
from fragreel.services.daemon.jobs import Job, JobBook, State, Way
from fragreel.services.daemon.settings import Server, Settings

log = logging.getLogger(__name__)

SUFFIXES = (*DEMO_SUFFIXES, ".zip")
UNPLAYED_BYTES = 6  # what a map that nobody played leaves
TICK_SECONDS = 0.5
RESCAN_SECONDS = 30.0
GROWING_SECONDS = 300.0
BACKFILL_AT_ONCE = 16


class Stamp(NamedTuple):
    size: int
    modified: int  # nanoseconds


@dataclass
class _Change:
    server: Server
    stamp: Stamp
    first: float
    last: float


def stamp_of(path: Path) -> Stamp | None:
    """None unless a demo is there. Copying programs hide their drafts behind a dot."""
    try:
        if path.name.lower().endswith(SUFFIXES) and not path.name.startswith(".") and path.is_file():
            status = path.stat()
            return Stamp(status.st_size, status.st_mtime_ns)
    except OSError:
        pass
    return None


class FolderWatch:
    def __init__(self, settings: Settings, book: JobBook) -> None:
        self._settings, self._book, self._database = settings, book, book.database
        # The deepest folder comes first, so that it decides whose a file is.
        pairs = [(folder, server) for server in settings.server for folder in server.folders]
        self._owners = sorted(pairs, key=lambda pair: -len(pair[0].parts))
        rows = self._database.rows("SELECT * FROM files")
        self._known = {row["path"]: Stamp(row["size"], row["modified"]) for row in rows}
        self._paths = {stamp: path for path, stamp in self._known.items()}
        self._old = {row["path"] for row in rows if row["old"]}
        self._backfills = any(server.backfill for server in settings.server)
        self._changing: dict[Path, _Change] = {}
        self._backfill: dict[Path, Server] = {}

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            folders, next_scan = self._present(), 0.0
            for touched in _touched(folders, stop):
                if time.monotonic() >= next_scan or any(path.is_dir() for path in touched):
                    next_scan = time.monotonic() + RESCAN_SECONDS
                    self.scan()
                for path in touched:
                    self._look_at(path)
                self.tick()
                if folders != self._present():
                    break

    def scan(self) -> None:
        for folder, _ in self._owners:
            paths = list(self._files_in(folder))
            self._list_once(folder, paths)
            for path in paths:
                self._look_at(path)

    def tick(self) -> None:
        """Make a job of each file whose time has come."""
        for path in list(self._changing):
            self._look_at(path)
        now = time.monotonic()
        for path, change in list(self._changing.items()):
            if now - change.last >= self._settings.jobs.quiet_seconds or now - change.first >= GROWING_SECONDS:
                self._submit(path, change.server, change.stamp)
        if self._backfill:
            unread = "way = 'folder' AND step IN ('fetch', 'read') AND state = 'waiting' AND due <= ?"
            room = max(BACKFILL_AT_ONCE - self._book.count(unread, (time.time(),)), 0)
            newest = sorted(self._backfill, key=lambda path: -self._known[path_text(path)].modified) if room else []
            for path in newest[:room]:
                self._submit(path, self._backfill[path], self._known[path_text(path)])

    def _present(self) -> list[Path]:
        return [folder for folder, _ in self._owners if os.path.isdir(folder)]  # noqa: PTH112 (it never raises)

    def _files_in(self, folder: Path) -> Iterator[Path]:
        for parent, children, names in os.walk(folder):
            children[:] = [child for child in children if Path(parent, child) != self._settings.data]
            yield from (Path(parent, name) for name in names)

    def _list_once(self, folder: Path, paths: list[Path]) -> None:
        """Mark as old what was in a folder before we were, even if the folder is mounted or opened to us later."""
        rows = self._database.rows("SELECT since, listed FROM folders WHERE path = ?", (path_text(folder),))
        readable = os.access(folder, os.R_OK | os.X_OK)
        if rows and (rows[0]["listed"] or not readable):
            return
        since = rows[0]["since"] if rows else time.time()
        with self._database.transaction():
            for path in paths:
                stamp = stamp_of(path)
                if stamp and path_text(path) not in self._known and (not rows or stamp.modified / 1e9 < since):
                    self._remember(path, stamp, old=True)
            self._database.change(
                "INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", (path_text(folder), since, readable)
            )

    def _look_at(self, path: Path) -> None:
        stamp, now, text = stamp_of(path), time.monotonic(), path_text(path)
        if stamp and self._known.get(text) == stamp and not (self._backfills and text in self._old):
            self._changing.pop(path, None)
            return
        server = next((server for folder, server in self._owners if path.is_relative_to(folder)), None)
        if not stamp or not server or stamp.size <= UNPLAYED_BYTES or path.is_relative_to(self._settings.data):
            self._changing.pop(path, None)
            self._backfill.pop(path, None)
        elif self._known.get(text) == stamp or self._followed_rename(path, stamp):
            self._changing.pop(path, None)
            if server.backfill and text in self._old:
                self._backfill[path] = server
        else:
            self._backfill.pop(path, None)
            change = self._changing.setdefault(path, _Change(server, stamp, now, now))
            if change.stamp != stamp:
                change.stamp, change.last = stamp, now

    def _followed_rename(self, path: Path, stamp: Stamp) -> bool:
        former = self._paths.get(stamp)
        if former is None or former == path_text(path) or stored_path(former).exists():
            return False
        with self._database.transaction():
            self._remember(path, stamp, old=former in self._old)
            self._database.change(
                "UPDATE jobs SET source = :new, wanted = :new WHERE way = 'folder' AND source = :former",
                {"new": path_text(path), "former": former},
            )
        return True

    def _submit(self, path: Path, server: Server, stamp: Stamp) -> None:
        source, played = path_text(path), min(stamp.modified / 1e9, time.time())
        with self._database.transaction():
            unread = "source = ? AND step IN ('fetch', 'read') AND state IN ('waiting', 'failed')"
            for earlier in self._book.where(unread, (source,)):
                self._book.move(earlier, earlier.step, State.DROPPED)
            self._book.add(Job(secrets.token_hex(6), server.name, Way.FOLDER, source, played, wanted=source))
            self._remember(path, stamp, old=False)
        self._changing.pop(path, None)
        self._backfill.pop(path, None)

    def _remember(self, path: Path, stamp: Stamp, *, old: bool) -> None:
        text = path_text(path)
        self._database.change("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", (text, *stamp, old))
        self._known[text], self._paths[stamp] = stamp, text
        (self._old.add if old else self._old.discard)(text)


def _touched(folders: list[Path], stop: threading.Event) -> Iterator[set[Path]]:
    """What changed, at each tick until `stop`."""
    milliseconds = int(TICK_SECONDS * 1000)
    events = watchfiles.watch(
        *folders,
        watch_filter=None,
        debounce=milliseconds,
        rust_timeout=milliseconds,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    try:
        for changes in events if folders else ():
            yield {Path(path) for _, path in changes}
    except (OSError, RuntimeError) as error:
        log.warning("Cannot follow changes (%s), so the folders are searched every %g s.", error, RESCAN_SECONDS)
    while not stop.wait(TICK_SECONDS):
        yield set()
