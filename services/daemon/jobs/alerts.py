"""Tells the admin's webhook of a lasting trouble: once, and again only after it has passed and come back.

An empty file says that a trouble has been told, since a full disk usually still has room for one.
"""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import httpx

from fragreel.services.daemon.jobs.worker_pool import NO_WORKER
from fragreel.services.daemon.workers.backends import NO_REDIS
from fragreel.services.publishers.base import shortened
from fragreel.services.publishers.discord import as_text
from fragreel.services.settings.model import Settings
from fragreel.services.store.data_folder import GIGABYTE
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 8.0
RECOVERED_ROOM = 1.5  # times `free_gigabytes`, so that a disk which hovers at the mark is told of once
RESEND_BACKOFF = 2  # times `retry_seconds`
MAX_REASON = 600


class _Condition(NamedTuple):
    """One that has no `trouble` and is not `sound` either stays as it was."""

    name: str
    trouble: str
    is_sound: bool


class AlertSender:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.data.alerts
        self._told = {path.name for path in self._folder.glob("*")}
        self._next_try = 0.0
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)

    def check(self, settings: Settings, *, is_out_of_room: bool = False) -> None:
        if not (settings.alerts.webhook or self._told):
            return
        for name, trouble, is_sound in (*self._jobs(settings), self._disk(settings, is_out_of_room)):
            if trouble and name not in self._told and self._send(settings, trouble):
                self._told.add(name)
            elif is_sound:
                self._told.discard(name)
            with suppress(OSError):
                if name not in self._told:
                    (self._folder / name).unlink(missing_ok=True)
                elif not (self._folder / name).exists():
                    (self._folder / name).touch()

    def _jobs(self, settings: Settings) -> Iterator[_Condition]:
        """A job that was given up counts until a later one of its server has come through."""
        jobs, most = self._store.jobs, settings.alerts.failures
        troubled = jobs.in_state(State.WAITING, State.RUNNING, State.FAILED)
        is_idle = not any(self._store.data.orders.glob("*/claim"))
        for name, is_publishing in (("filming", False), ("publishing", True)):
            own = [job for job in troubled if (job.step == Step.PUBLISH) == is_publishing]
            successes = jobs.last_successes(published=is_publishing) if own or name in self._told else {}
            counts = {job: _failures(settings, job, successes.get(job.server, 0.0), is_idle) for job in own}
            if sum(counts.values()) >= most:
                job = max(counts, key=lambda job: (counts[job], job.id))
                text = f"{name} keeps failing. Job {job.id} ({job.server}): {shortened(job.reason, MAX_REASON)}"
                yield _Condition(name, text, False)
            else:
                has_worked = max(successes.values(), default=0.0) > self._told_at(name)
                yield _Condition(name, "", has_worked and not any(counts.values()))

    def _told_at(self, name: str) -> float:
        with suppress(OSError):
            return (self._folder / name).stat().st_mtime
        return 0.0

    def _disk(self, settings: Settings, is_out_of_room: bool) -> _Condition:
        free, least = shutil.disk_usage(self._store.data.root).free / GIGABYTE, settings.alerts.free_gigabytes
        if free < least:
            return _Condition("disk", f"the disk is running low, with {free:.1f} GB free.", False)
        if is_out_of_room:
            text = "filming has stopped, as the disk or `disk_gigabytes` is full. See `fragreel jobs`."
            return _Condition("disk", text, False)
        return _Condition("disk", "", free >= RECOVERED_ROOM * least)

    def _send(self, settings: Settings, trouble: str) -> bool:
        """Discord reads `content`, and Slack and Mattermost `text`. No message may hold the address, a secret."""
        if not settings.alerts.webhook or time.monotonic() < self._next_try:
            return False
        text = f"{settings.gallery.title}: {trouble}"
        plain = text.replace("&", "&amp;").replace("<", "&lt;").replace("@", "@\u200b")
        message = {"content": as_text(text), "text": plain, "allowed_mentions": {"parse": []}}
        try:
            response = httpx.post(settings.alerts.webhook, json=message, timeout=TIMEOUT_SECONDS)
            problem = "" if response.is_success else f"it answered {response.status_code}"
        except httpx.ReadTimeout:
            problem = ""  # It has the whole request.
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            problem = type(error).__name__
        if problem:
            self._next_try = time.monotonic() + RESEND_BACKOFF * settings.jobs.retry_seconds
            log.warning("The `webhook` under [alerts] could not be told (%s), and will be tried again.", problem)
        else:
            log.info("Sent an alert: %s", trouble)
        return not problem


def _failures(settings: Settings, job: Job, last_success: float, is_idle: bool) -> int:
    """A destination's refusal, and a long wait while no worker does anything, will not pass by themselves.

    A file that is no demo, or a request that cannot be met, is no fault of ours.
    """
    if job.state == State.FAILED:
        if job.waiting_since < last_success or job.step in (Step.FETCH, Step.READ) or job.way == Way.REQUEST:
            return 0
        return settings.alerts.failures if job.step == Step.PUBLISH else 1
    is_late = is_idle and time.time() - max(job.due, job.waiting_since) > settings.jobs.patience_seconds
    return settings.alerts.failures if is_late and job.reason.startswith((NO_WORKER, NO_REDIS)) else job.failures
