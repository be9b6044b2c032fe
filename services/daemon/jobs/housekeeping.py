"""Keeping the data folder within its budget. Nothing outside it, unpublished or pinned is ever removed."""

import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fragreel.core.errors import InputError
from fragreel.logger.dispatcher.journal import SUFFIX, read_origin
from fragreel.services.store.clips import StoredClip, Withheld
from fragreel.services.store.data_folder import GIGABYTE, folder_bytes
from fragreel.services.store.jobs import FILE_WAYS, REMOVING, Job, State, Step, Way
from fragreel.services.store.store import Store

GALLERY_SHARE = 0.5
"""Of the budget. Unpublished matches never push the published ones out of this much."""


class Usage(NamedTuple):
    """With `is_full`, matches that wait for a person or a destination have taken the room that new films need."""

    bytes: int = 0
    is_full: bool = False


def remove_folder(folder: Path) -> None:
    with suppress(FileNotFoundError):
        folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)


def remove_dropped(store: Store) -> None:
    for job in store.jobs.in_state(State.DROPPED):
        remove_folder(store.data.job(job.key))
        store.jobs.delete(job)


def remove_finished_recordings(store: Store, in_use: Collection[str]) -> None:
    """A live recording goes once it is closed and each of its matches has read its own copy."""
    data = store.data
    closed = {path.name for path in data.recordings.glob("*.mvd2") if path.name not in in_use}
    for journal in data.journals.glob(f"*{SUFFIX}") if closed else ():
        with suppress(FileNotFoundError, InputError):  # A journal outlasts its recording if handing it on failed.
            closed -= {origin.recording} if (origin := read_origin(journal)) else set()
    for name in closed - {job.wanted for job in store.jobs.unread(Way.LIVE) if not job.removed}:
        (data.recordings / name).unlink()


def enforce_budget(store: Store) -> Usage:
    """Remove the files of the oldest published matches until the rest fit."""
    data, jobs, budget = store.data, store.jobs, store.jobs.limits.disk_gigabytes * GIGABYTE
    for job in jobs.half_removed():
        _remove_files(store, job)
    for job in jobs.unmeasured():
        jobs.set_measured(job, folder_bytes(data.job(job.key)))
    # A file that has not been read may be no demo at all, so nothing makes way for it.
    active = [job for job in jobs.in_state(State.WAITING, State.RUNNING) if job.way not in FILE_WAYS or job.identity]
    sizes = [(job, folder_bytes(data.job(job.key))) for job in active]
    removable, waiting = jobs.inactive_bytes(removable=True), jobs.inactive_bytes(removable=False)
    arriving = sum(map(folder_bytes, (data.recordings, data.journals, data.inbox)))
    kept = waiting + sum(size for _, size in sizes) + arriving + _pinned_bytes(store, store.clips.pinned_past_expiry())
    while kept + removable > budget and removable > GALLERY_SHARE * budget:
        with store.transaction():
            if (oldest := jobs.next_to_expire()) is None:
                break
            store.clips.expire(oldest)
            jobs.update(oldest, bytes=REMOVING)
            jobs.note(oldest, "Its files were removed to keep within `disk_gigabytes`.")
        _remove_files(store, oldest)
        removable, kept = removable - (oldest.bytes or 0), kept + _pinned_bytes(store, store.clips.of(oldest))
    waiting += sum(size for job, size in sizes if job.step == Step.PUBLISH and job.due > time.time())
    return Usage(kept + removable, kept + removable > budget and waiting > (1 - GALLERY_SHARE) * budget)


def _pinned_files(store: Store, clips: Iterable[StoredClip]) -> set[Path]:
    pinned = (one for one in clips if one.pinned)
    return {store.data.films(one.key.rpartition("-")[0]) / name for one in pinned for name in one.clip.files}


def _pinned_bytes(store: Store, clips: Iterable[StoredClip]) -> int:
    return sum(path.stat().st_size for path in _pinned_files(store, clips) if path.is_file())


def remove_unused_films(store: Store, job: Job) -> None:
    """Those that a later take has replaced under the same key, or that it had no use for."""
    films = store.data.films(job.key)
    used = {films / name for one in store.clips.of(job) if one.withheld != Withheld.REPLACED for name in one.clip.files}
    for path in {*films.rglob("*.mp4"), *films.rglob("*.jpg")} - used:
        path.unlink(missing_ok=True)


def _remove_files(store: Store, job: Job) -> None:
    folder = store.data.job(job.key)
    if pinned := _pinned_files(store, store.clips.of(job)):
        for path in [path for path in folder.rglob("*") if path not in pinned and not path.is_dir()]:
            path.unlink()
    else:
        remove_folder(folder)
    store.jobs.update(job, bytes=0)
