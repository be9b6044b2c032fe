"""Keeping the data folder within its budget. Nothing outside it is ever removed."""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.logger.dispatcher_journal import SUFFIX, read_origin
from fragreel.services.daemon.database import DataFolder
from fragreel.services.daemon.jobs import ACTIVE, REMOVING, Job, JobBook

GIGABYTE = 1 << 30


def folder_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # A worker may rename its draft under us.
                total += Path(parent, name).lstat().st_size
    return total


def _remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)


def remove_dropped(data: DataFolder, book: JobBook) -> None:
    for job in book.where("state = 'dropped'"):
        _remove(data.job(job.key))
        book.database.change("DELETE FROM jobs WHERE id = ?", (job.id,))


def remove_spent_recordings(data: DataFolder, book: JobBook, in_use: Collection[str]) -> None:
    """A live recording goes once it is closed and each of its matches has read its own copy."""
    closed = {path.name for path in data.recordings.glob("*.mvd2") if path.name not in in_use}
    for journal in data.journals.glob(f"*{SUFFIX}") if closed else ():
        with suppress(FileNotFoundError, InputError):  # A journal outlasts its recording if handing it on failed.
            closed -= {origin.recording} if (origin := read_origin(journal)) else set()
    unread = book.where("way = 'live' AND step IN ('fetch', 'read') AND state != 'dropped'")
    for name in closed - {job.wanted for job in unread if not job.removed}:
        (data.recordings / name).unlink()


def keep_to_budget(data: DataFolder, book: JobBook) -> int:
    """Remove the files of the oldest finished jobs until the rest fit. Returns the bytes in use."""
    for job in book.where("bytes = ?", (REMOVING,)):
        _remove_files(data, book, job)
    for job in book.where(f"bytes IS NULL AND NOT {ACTIVE}"):
        size = max(folder_bytes(data.job(job.key)), 1)
        book.database.change(f"UPDATE jobs SET bytes = ? WHERE id = ? AND NOT {ACTIVE}", (size, job.id))
    changing = [data.recordings, data.journals, *(data.job(job.key) for job in book.where(ACTIVE))]
    used = sum(map(folder_bytes, changing)) + book.database.value(f"SELECT sum(bytes) FROM jobs WHERE NOT {ACTIVE}")
    while used > book.limits.disk_gigabytes * GIGABYTE:
        with book.database.transaction():
            oldest = book.where(f"bytes > 0 AND NOT {ACTIVE} ORDER BY played, id LIMIT 1")
            if not oldest:
                break
            job = oldest[0]
            book.database.change("DELETE FROM clips WHERE job = ?", (job.id,))
            book.update(job, bytes=REMOVING)
            book.note(job, "Its files were removed to keep within `disk_gigabytes`.")
        _remove_files(data, book, job)
        used -= job.bytes or 0
    return used


def _remove_files(data: DataFolder, book: JobBook, job: Job) -> None:
    _remove(data.job(job.key))
    book.update(job, bytes=0)
