"""Moves every job along. An error in one job never stops another."""

import errno
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from fragreel.core.errors import FragreelError
from fragreel.services.daemon.jobs.admission import admit, identity_of
from fragreel.services.daemon.jobs.consent import with_current_server
from fragreel.services.daemon.jobs.delivery import deliver, show_in_gallery
from fragreel.services.daemon.jobs.extras.old_results import keep_old_result, queue_old_match
from fragreel.services.daemon.jobs.extras.requests import follow_requests
from fragreel.services.daemon.jobs.extras.weekly import is_week_unfinished, queue_weekly_reels
from fragreel.services.daemon.jobs.fetching import UnreadCopies, can_wait_for_demo, fetch_demo, poll_seconds
from fragreel.services.daemon.jobs.housekeeping import (
    Usage,
    enforce_budget,
    remove_dropped,
    remove_finished_recordings,
    remove_folder,
)
from fragreel.services.daemon.jobs.submissions import Submissions
from fragreel.services.daemon.jobs.takedown import take_down
from fragreel.services.daemon.jobs.takes import do_without_recap, is_disallowed, keep_films, next_folder
from fragreel.services.daemon.jobs.worker_pool import WorkerPool
from fragreel.services.daemon.workers.backends import Backend
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.settings.model import Settings
from fragreel.services.store.jobs import FILE_WAYS, Job, State, Step, Way
from fragreel.services.store.store import Store

log = logging.getLogger(__name__)

DELIVERIES_AT_ONCE = 4
HOUSEKEEPING_SECONDS = 30.0
DISK_CHECK_SECONDS = 1.0
WEEKLY_CHECK_SECONDS = 20.0
FILM_ATTEMPTS = 2
TAKEDOWN_BACKOFF = 10  # times `retry_seconds`
DISK_FULL = "The disk is full, so jobs wait until there is room."
BUDGET_FULL = (
    "Unpublished matches fill `disk_gigabytes`, so filming has stopped. Approve, retry or reject the jobs that are"
    " held, failed, skipped or unconfirmed, or raise it."
)
_DISK_FULL_ERRORS = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))


class Scheduler:
    """`recordings` names the live recordings that are being written. Beside each is the level whose match it has taken
    up midway, for as long as that match lasts.
    """

    def __init__(
        self, settings: Settings, store: Store, backend: Backend, recordings: Mapping[str, int | None] | None = None
    ) -> None:
        self._settings, self._store, self._jobs = settings, store, store.jobs
        self._recordings = {} if recordings is None else recordings
        self._pool = WorkerPool(settings, store, backend)
        self._submissions = Submissions(store)
        self._threads: dict[int, threading.Thread] = {}
        self._shown: set[int] = set()
        self._takedown_waits: dict[tuple[int, int], float] = {}
        self._next_housekeeping, self._housekeeping_ok = 0.0, True
        self._next_disk_check, self._can_write, self._disk_full_until = 0.0, True, 0.0
        self._next_weekly_check, self.usage = 0.0, Usage()
        self._pool.recover()

    @property
    def is_out_of_room(self) -> bool:
        return not self._can_write or self.usage.is_full or time.monotonic() < self._disk_full_until

    def use(self, settings: Settings) -> None:
        """Between ticks. What is being filmed or sent ends under the old settings."""
        self._settings, self._jobs.limits = settings, settings.jobs
        self._next_housekeeping = self._next_weekly_check = 0.0
        self._pool.use(settings)

    def tick(self) -> None:
        self._check_disk()
        self._housekeep()  # First, since on a full disk nothing else can succeed.
        self._start_takedowns()
        if not self._can_write:
            return
        self._jobs.follow_clock()
        self._submissions.take()
        for job, result in self._pool.results():
            with self._failing_on_error(job):
                if job.way == Way.RECORD:
                    keep_old_result(self._settings, self._store, job, result)
                else:
                    (self._take_result if job.step == Step.READ or result.error else self._take_films)(job, result)
        copies = UnreadCopies(self._store)
        for job in filter(self._may_start, self._jobs.due(Step.FETCH)):
            with self._failing_on_error(job):
                # A live match may have begun before its server was renamed.
                job = with_current_server(self._settings, self._store, job) if job.way == Way.LIVE else job
                fetch_demo(self._settings, self._store, job, copies)
        self._skip_past_backlog()
        self._queue_extras()
        self._pool.assign(self._may_start)
        self._start_deliveries()

    def finish_deliveries(self, seconds: float) -> None:
        """Give what is being published a moment to end. The next start takes up whatever does not."""
        deadline = time.monotonic() + seconds
        for thread in list(self._threads.values()):
            thread.join(max(deadline - time.monotonic(), 0.0))

    @contextmanager
    def _failing_on_error(self, job: Job) -> Iterator[None]:
        try:
            yield
        except (FragreelError, OSError) as error:
            self._fail(job, str(error))
        except Exception as error:
            log.exception("Job %d: internal error.", job.id)
            self._fail(job, f"Internal error: {type(error).__name__}. The log has more.")

    def _fail(self, job: Job, reason: str, *, permanent: bool = False) -> None:
        """A full disk does not count as a failure of the job, and a recap that fails holds nothing up."""
        if _is_disk_full_error(reason):
            seconds = self._settings.jobs.retry_seconds
            self._disk_full_until = time.monotonic() + seconds + HOUSEKEEPING_SECONDS
            self._jobs.wait(job, seconds, DISK_FULL)
        elif job.step == Step.RECAP and (permanent or job.failures + 1 >= FILM_ATTEMPTS):
            do_without_recap(self._settings, self._store, job, reason)
        else:
            self._jobs.fail(job, reason, permanent=permanent)

    def _may_start(self, job: Job) -> bool:
        if job.id in self._threads or (job.way == Way.WEEKLY and is_week_unfinished(self._store, job)):
            return False
        takes_room = job.step in (Step.FILM, Step.REFILM) or (job.step == Step.FETCH and job.way in FILE_WAYS)
        if self.usage.is_full and takes_room:
            if job.reason != BUDGET_FULL:
                self._jobs.update(job, reason=BUDGET_FULL)
            return False
        return not (job.step == Step.FILM and job.way == Way.LIVE and self._has_more_coming(job))

    def _has_more_coming(self, job: Job) -> bool:
        """Whether another part of a live match is still being recorded, or has yet to be read."""
        identity = identity_of(job)
        if identity.whole and identity.from_start:
            return False
        if not identity.whole and identity.level is not None and identity.level in list(self._recordings.values()):
            return True
        unread = (one for one in self._jobs.unread(Way.LIVE) if one.state != State.FAILED and not one.failures)
        return any(one.source == job.source for one in unread)

    def _accept(self, job: Job, result: Result) -> bool:
        """Note a result's warnings. False if an earlier result, or a takedown, has moved its job on."""
        current = self._jobs.numbered(job.id)
        if current is None or current.work != job.work:
            return False
        said = {text for _, text in self._jobs.history(job)}
        for warning in (text for text in result.warnings if text not in said):
            self._jobs.note(job, warning, logging.WARNING)
        return True

    def _take_result(self, job: Job, result: Result) -> None:
        with self._store.transaction():
            if not self._accept(job, result):
                return
            if result.error and result.permanent and (job.way, job.step) == (Way.FOLDER, Step.READ):
                remove_folder(self._store.data.job(job.key))  # It is no demo, and a retry copies it again.
                self._jobs.fail(self._jobs.update(job, demo=""), result.error, permanent=True)
            elif result.error:
                # A render that runs out of time twice would otherwise keep a worker from every other match.
                again = result.timed_out and job.reason == result.error
                self._fail(job, result.error, permanent=result.permanent or again)
            elif result.shortfall and job.way == Way.SOCKET and can_wait_for_demo(self._settings, job):
                self._jobs.wait(job, poll_seconds(self._settings, job), result.shortfall, step=Step.FETCH)
            else:
                if result.shortfall:
                    self._jobs.note(job, result.shortfall, logging.WARNING)
                admit(self._settings, self._store, job, result.matches)

    def _take_films(self, job: Job, result: Result) -> None:
        """A new take replaces the old one only if it is whole."""
        has_tries = job.failures + 1 < FILM_ATTEMPTS
        with self._store.transaction():
            if not self._accept(job, result):
                return
            if _is_disk_full_error(result.shortfall) or (result.shortfall and not result.permanent and has_tries):
                self._fail(job, result.shortfall)
            elif result.shortfall and job.step == Step.REFILM:
                self._fail(job, result.shortfall, permanent=True)
            elif has_tries and any(is_disallowed(self._settings, self._store, job, result.clips)):
                remove_folder(self._store.data.films(job.key) / next_folder(self._store, job))
                self._jobs.fail(job, "Someone in it opted out while it was filmed, so it is filmed again.")
            else:
                keep_films(self._settings, self._store, job, result)
                self._disk_full_until = 0.0 if result.clips else self._disk_full_until

    def _skip_past_backlog(self) -> None:
        why = f"{self._jobs.limits.backlog} newer matches were waiting."
        for job in self._jobs.past_backlog(Step.FILM):
            self._jobs.move(job, Step.FILM, State.SKIPPED, f"{why} To film it anyway: fragreel jobs retry {job.id}")
        for job in self._jobs.past_backlog(Step.RECAP):
            do_without_recap(self._settings, self._store, job, why)

    def _queue_extras(self) -> None:
        follow_requests(self._settings, self._store)
        queue_old_match(self._store)
        if time.monotonic() >= self._next_weekly_check:
            self._next_weekly_check = time.monotonic() + WEEKLY_CHECK_SECONDS
            queue_weekly_reels(self._settings, self._store)

    def _start_takedowns(self) -> None:
        """A job has one thread at a time, so a takedown never crosses an upload."""
        self._threads = {number: thread for number, thread in self._threads.items() if thread.is_alive()}
        for job in filter(self._takedown_is_due, self._jobs.with_takedowns()):
            if job.id not in self._threads and len(self._threads) < 2 * DELIVERIES_AT_ONCE:
                self._start(self._take_down, job)

    def _start_deliveries(self) -> None:
        for job in self._jobs.in_state(State.RUNNING):
            if job.step == Step.PUBLISH and job.id not in self._threads:  # Its thread died, or the whole daemon did.
                self._jobs.update(job, state=State.WAITING)
        due = [job for job in self._jobs.due(Step.PUBLISH) if job.id not in self._threads]
        self._shown &= {job.id for job in due}
        for job in (job for job in due if not self._takedown_is_due(job)):
            if len(self._threads) < DELIVERIES_AT_ONCE:
                self._start(self._deliver, self._jobs.update(job, state=State.RUNNING))
            elif job.id not in self._shown:
                self._shown.add(job.id)
                with self._failing_on_error(job):
                    show_in_gallery(self._settings, self._store, job)

    def _start(self, work: Callable[[Job], None], job: Job) -> None:
        self._threads[job.id] = thread = threading.Thread(target=work, args=(job,), daemon=True)
        thread.start()

    def _deliver(self, job: Job) -> None:
        with self._failing_on_error(job):
            deliver(self._settings, self._store, job)

    def _takedown_is_due(self, job: Job) -> bool:
        return job.takedowns > 0 and time.monotonic() >= self._takedown_waits.get((job.id, job.takedowns), 0.0)

    def _take_down(self, job: Job) -> None:
        request = job.id, job.takedowns
        self._takedown_waits[request] = time.monotonic() + TAKEDOWN_BACKOFF * self._settings.jobs.retry_seconds
        try:
            if take_down(self._settings, self._store, job):
                del self._takedown_waits[request]
        except Exception:
            log.exception("Job %d: its clips could not be taken down, and it will be tried again.", job.id)

    def _check_disk(self) -> None:
        if time.monotonic() >= self._next_disk_check:
            self._next_disk_check = time.monotonic() + DISK_CHECK_SECONDS
            could, self._can_write = self._can_write, self._store.data.can_be_written()
            if could and not self._can_write:
                log.warning("%s cannot be written to. %s", self._store.data.root, DISK_FULL)

    def _housekeep(self) -> None:
        """Now and then, and as soon as a job becomes inactive unless the last attempt failed."""
        if time.monotonic() < self._next_housekeeping and not (self._housekeeping_ok and self._jobs.unmeasured()):
            return
        self._next_housekeeping = time.monotonic() + HOUSEKEEPING_SECONDS
        self._housekeeping_ok, was_full = False, self.usage.is_full
        try:
            remove_dropped(self._store)
            self._store.inbox.remove_abandoned()
            remove_finished_recordings(self._store, self._recordings)
            self.usage, self._housekeeping_ok = enforce_budget(self._store), True
        except OSError as error:
            log.warning("Could not remove old files: %s", error)
        if self.usage.is_full and not was_full:
            log.warning("%s", BUDGET_FULL)


def _is_disk_full_error(reason: str) -> bool:
    """By its words, since it may have come from ffmpeg on another machine."""
    return any(words in reason for words in _DISK_FULL_ERRORS)
