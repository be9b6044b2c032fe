"""The first step of a job: take our own copy of its demo, which can then be neither renamed nor changed."""

import re
import shutil
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from fragreel.core.files import MEGABYTE, replacing
from fragreel.quake2.protocol.demofile import MAX_DEMO_BYTES
from fragreel.services.settings.model import Settings
from fragreel.services.store.data_folder import DEMO_FOLDER, GIGABYTE, UNREAD_SHARE, folder_bytes, stored_path
from fragreel.services.store.jobs import FILE_WAYS, Job, State, Step, Way
from fragreel.services.store.store import Store

MIN_POLL_SECONDS = 0.5


def file_name(text: str) -> str:
    """A name that is safe on any system, from text that someone else chose."""
    return re.sub(r"[^A-Za-z0-9._-]+", "_", text)[-80:].lstrip(".") or "demo"


def within(folders: Sequence[Path], name: str) -> list[Path]:
    """Where a demo that a client names may be. No link or `..` leads it out of the watched folders."""
    try:
        paths = [(folder, (folder / name.replace("\\", "/")).resolve()) for folder in folders]
    except (OSError, ValueError, RuntimeError):
        return []
    return [path for folder, path in paths if path.is_relative_to(folder)]


def can_wait_for_demo(settings: Settings, job: Job) -> bool:
    return time.time() < job.arrived + settings.jobs.patience_seconds


def poll_seconds(settings: Settings, job: Job) -> float:
    """Soon at first, and less often as time goes by."""
    return max(settings.jobs.quiet_seconds, (time.time() - job.arrived) / 4, MIN_POLL_SECONDS)


class UnreadCopies:
    """The room that copies of files take until they are read. One serves a round of fetches, and measures each once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def _sizes(self) -> dict[str, int]:
        copies = (job for job in self._store.jobs.unread(*FILE_WAYS) if job.demo and job.state != State.FAILED)
        return {job.key: folder_bytes(self._store.data.job(job.key)) for job in copies}

    def has_room_for(self, size: int) -> bool:
        room = UNREAD_SHARE * self._store.jobs.limits.disk_gigabytes * GIGABYTE
        return not self._sizes or sum(self._sizes.values()) + size <= room

    def add(self, job: Job) -> None:
        if job.way in FILE_WAYS:
            self._sizes[job.key] = folder_bytes(self._store.data.job(job.key))


def fetch_demo(settings: Settings, store: Store, job: Job, copies: UnreadCopies) -> None:
    if job.way == Way.SUBMIT:
        _fetch_submitted(settings, store, job, copies)
    elif job.way == Way.ADDED:  # Its command was killed while it copied the film.
        store.jobs.move(job, job.step, State.DROPPED)
    else:
        _fetch_wanted(settings, store, job, copies)


def _fetch_submitted(settings: Settings, store: Store, job: Job, copies: UnreadCopies) -> None:
    """A server may run its command before it closes the recording, whose last seconds hold the result."""
    inbox, written = store.inbox, store.inbox.last_written(job.key)
    if abs(time.time() - written) < settings.jobs.quiet_seconds and can_wait_for_demo(settings, job):
        store.jobs.wait(job, settings.jobs.quiet_seconds, "Its demo had no end yet, so it waits in case more comes.")
    elif copies.has_room_for(inbox.size(job.key)):
        name = f"{DEMO_FOLDER}/{file_name(stored_path(job.source).name)}"
        with replacing(store.data.job(job.key) / name) as draft:
            draft.write_bytes(inbox.content(job.key))
        store.jobs.move(job, Step.READ, demo=name)
        copies.add(job)


def _fetch_wanted(settings: Settings, store: Store, job: Job, copies: UnreadCopies) -> None:
    jobs = store.jobs
    if job.way == Way.SOCKET:
        places = within(settings.profile(job.server).folders, job.wanted)
    else:
        places = [store.data.recordings / job.wanted if job.way == Way.LIVE else stored_path(job.wanted)]
    if found := next((path for path in places if path.is_file()), None):
        _copy(store, job, found, copies)
    elif not places:
        jobs.move(job, Step.READ, reason=f"Its demo, {job.wanted!r}, is not within a watched folder.", wanted="")
    elif job.way != Way.LIVE and can_wait_for_demo(settings, job):
        jobs.wait(job, poll_seconds(settings, job), f"Waiting for its demo, {job.wanted}.")
    elif job.way == Way.FOLDER:
        jobs.move(job, job.step, State.FAILED, f"{job.wanted} went away before it was read.")
    else:
        jobs.move(job, Step.READ, reason=f"Its demo, {job.wanted}, never came.", wanted="")


def _copy(store: Store, job: Job, demo: Path, copies: UnreadCopies) -> None:
    """A watched folder can hold anything, so a file is measured first, and few are copied before they are read."""
    size = demo.stat().st_size
    if size > MAX_DEMO_BYTES:
        reason = f"{demo.name} is larger than the limit of {MAX_DEMO_BYTES // MEGABYTE} MB for a demo."
        if job.way == Way.SOCKET:
            store.jobs.move(job, Step.READ, reason=reason, wanted="")
        else:
            store.jobs.move(job, job.step, State.FAILED, reason)
    elif job.way != Way.FOLDER or copies.has_room_for(size):
        name = f"{DEMO_FOLDER}/{file_name(demo.name)}"
        with replacing(store.data.job(job.key) / name) as draft:
            shutil.copyfile(demo, draft)
        store.jobs.move(job, Step.READ, demo=name)
        copies.add(job)
