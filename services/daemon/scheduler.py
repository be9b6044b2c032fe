"""Moves every job along. A job's trouble, whatever it is, is that job's alone."""

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from fragreel.core.errors import FragreelError
from fragreel.services.daemon.admission import admit
from fragreel.services.daemon.backends import Backend
from fragreel.services.daemon.clips import add_clips
from fragreel.services.daemon.database import DataFolder
from fragreel.services.daemon.delivery import deliver
from fragreel.services.daemon.fetching import fetch_demo, is_patient, look_again_in
from fragreel.services.daemon.foreman import Foreman
from fragreel.services.daemon.housekeeping import keep_to_budget, remove_dropped, remove_spent_recordings
from fragreel.services.daemon.jobs import ACTIVE, Job, JobBook, State, Step, Way
from fragreel.services.daemon.orders import Result
from fragreel.services.daemon.settings import Settings

log = logging.getLogger(__name__)

DELIVERIES_AT_ONCE = 4
HOUSEKEEPING_SECONDS = 30.0
TRIES_FOR_EVERY_CLIP = 2

_UNMEASURED = f"bytes IS NULL AND NOT {ACTIVE}"


class Scheduler:
    """`recordings` holds the names of the live recordings that are still being written."""

    def __init__(self, settings: Settings, book: JobBook, backend: Backend, recordings: Collection[str] = ()) -> None:
        self._settings, self._book, self._recordings = settings, book, recordings
        self._data = DataFolder(settings.data)
        self._foreman = Foreman(settings, book, backend)
        self._deliveries: dict[int, threading.Thread] = {}
        self._next_housekeeping, self._tidy = 0.0, True
        self.bytes_used = 0
        self._foreman.recover()

    def tick(self) -> None:
        self._keep_house()  # First, since on a full disk nothing else can succeed.
        for job, result in self._foreman.results():
            with self._guarding(job):
                self._take_result(job, result)
        for job in self._book.due(Step.FETCH):
            with self._guarding(job):
                fetch_demo(self._settings, self._book, job)
        self._skip_past_backlog()
        self._foreman.assign()
        self._start_deliveries()

    def finish_deliveries(self, seconds: float) -> None:
        """Give what is being published a moment to end. The next start takes up whatever does not."""
        deadline = time.monotonic() + seconds
        while self._deliveries:
            self._deliveries.popitem()[1].join(max(deadline - time.monotonic(), 0.0))

    @contextmanager
    def _guarding(self, job: Job) -> Iterator[None]:
        try:
            yield
        except (FragreelError, OSError) as error:
            self._book.fail(job, str(error))
        except Exception as error:
            log.exception("Job %d met a fault of ours.", job.id)
            self._book.fail(job, f"A fault of ours: {type(error).__name__}. The log has more.")

    def _take_result(self, job: Job, result: Result) -> None:
        if not self._book.count("id = ? AND work = ?", (job.id, job.work)):
            return  # An earlier result of this tick replaced it.
        if result.error:
            # A render that runs out of time twice would otherwise keep a worker from every other match.
            again = result.timed_out and job.reason == result.error
            self._book.fail(job, result.error, hopeless=result.hopeless or again)
        elif job.step == Step.FILM:
            self._take_films(job, result)
        elif result.shortfall and job.way == Way.SOCKET and is_patient(self._settings, job):
            self._book.wait(job, look_again_in(self._settings, job), result.shortfall, step=Step.FETCH)
        else:
            with self._book.database.transaction():
                if result.shortfall:
                    self._book.note(job, result.shortfall, logging.WARNING)
                admit(self._settings, self._book, job, result.matches)

    def _take_films(self, job: Job, result: Result) -> None:
        book = self._book
        if result.shortfall and not result.hopeless and job.failures + 1 < TRIES_FOR_EVERY_CLIP:
            book.fail(job, result.shortfall)
        elif result.clips:
            with book.database.transaction():
                add_clips(book.database, job, result.clips)
                reason = f"Filmed {len(result.clips)}. {result.shortfall}".strip()
                if self._settings.profile(job.server).films.approve:
                    book.move(job, Step.PUBLISH, State.HELD, f"{reason} To publish: fragreel jobs approve {job.id}")
                else:
                    book.move(job, Step.PUBLISH, reason=reason)
        elif result.stories:
            kept = f"With no demo to film, its stories and plans are kept in {self._data.films(job.key)}."
            book.move(job, Step.FILM, State.DONE, kept)
        else:
            book.move(job, Step.FILM, State.DONE, "It has no story to publish.")

    def _skip_past_backlog(self) -> None:
        limit = self._settings.jobs.backlog
        waiting = "state = 'waiting' AND step = 'film' AND NOT pinned ORDER BY played DESC, id DESC LIMIT -1 OFFSET ?"
        for job in self._book.where(waiting, (limit,)):
            reason = f"{limit} newer matches were waiting. To film it anyway: fragreel jobs retry {job.id}"
            self._book.move(job, Step.FILM, State.SKIPPED, reason)

    def _start_deliveries(self) -> None:
        self._deliveries = {job: thread for job, thread in self._deliveries.items() if thread.is_alive()}
        for job in self._book.where("state = 'running' AND step = 'publish'"):
            if job.id not in self._deliveries:  # Its thread died, or the whole daemon did.
                self._book.update(job, state=State.WAITING)
        for job in self._book.due(Step.PUBLISH, limit=DELIVERIES_AT_ONCE - len(self._deliveries)):
            running = self._book.update(job, state=State.RUNNING)
            self._deliveries[job.id] = threading.Thread(target=self._deliver, args=(running,), daemon=True)
            self._deliveries[job.id].start()

    def _deliver(self, job: Job) -> None:
        with self._guarding(job):
            deliver(self._settings, self._book, job)

    def _keep_house(self) -> None:
        """Now and then, and as soon as a job ends unless the last attempt failed."""
        if time.monotonic() < self._next_housekeeping and not (self._tidy and self._book.count(_UNMEASURED)):
            return
        self._next_housekeeping, self._tidy = time.monotonic() + HOUSEKEEPING_SECONDS, False
        try:
            remove_dropped(self._data, self._book)
            remove_spent_recordings(self._data, self._book, self._recordings)
            self.bytes_used, self._tidy = keep_to_budget(self._data, self._book), True
        except OSError as error:
            log.warning("Could not remove old files: %s", error)
