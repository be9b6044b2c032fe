"""Gives the steps that need a worker to the back end, newest match first, and brings their results back."""

import logging
import secrets
import time
from collections.abc import Iterator

from fragreel.core.errors import FragreelError
from fragreel.core.files import MEGABYTE
from fragreel.services.daemon.backends import Backend
from fragreel.services.daemon.database import DataFolder
from fragreel.services.daemon.identity import Identity
from fragreel.services.daemon.jobs import Job, JobBook, State, Step, Way
from fragreel.services.daemon.orders import Order, OrderFolder, Result
from fragreel.services.daemon.settings import Server, Settings

log = logging.getLogger(__name__)

READING_LEAD = 3600.0
"""A recording is read before matches up to this much newer are filmed, since it may be a fuller copy of one."""
NO_WORKER = "No worker has taken it yet. All are busy, or `fragreel worker` is not running."

_TURN = f"played + (step = 'read') * {READING_LEAD} DESC, id DESC"
_OUT = "state = 'running' AND work != ''"


class Foreman:
    def __init__(self, settings: Settings, book: JobBook, backend: Backend) -> None:
        self._settings, self._book, self._backend = settings, book, backend
        self._orders = DataFolder(settings.data).orders
        self._pulses: dict[str, tuple[str | None, float]] = {}
        self._resting_until = 0.0

    def recover(self) -> None:
        """Workers inside the daemon died with it, which is no fault of their jobs."""
        for job in self._book.where(_OUT):
            if not self._backend.outlives_daemon and self._folder(job).result() is None:
                self._take_back(job, "A restart interrupted it.")

    def results(self) -> Iterator[tuple[Job, Result]]:
        """The jobs whose workers have finished or are lost. The caller must move each on."""
        for job in self._book.where(_OUT):
            folder = self._folder(job)
            if result := folder.result():
                yield job, result
            elif self._silent_for(job) > self._settings.jobs.lease_seconds:
                if folder.claim():
                    self._take_back(job, NO_WORKER)
                else:
                    yield job, Result(error="Its worker was lost.")

    def assign(self) -> None:
        self._call_off_stale_orders()
        while time.monotonic() >= self._resting_until and (
            waiting := self._book.due(Step.READ, Step.FILM, order=_TURN, limit=1)
        ):
            out = self._book.where(_OUT)
            unclaimed = [job for job in out if self._folder(job).pulse() is None]
            if self._backend.has_room(len(out) - len(unclaimed), len(unclaimed)):
                self._offer(waiting[0])
            elif older := next((job for job in unclaimed if self._gives_way(job, waiting[0])), None):
                self._take_back(older)
            else:
                return

    def _gives_way(self, job: Job, other: Job) -> bool:
        """Whether an order is withdrawn for a job that should go before it. Our own claim shuts workers out."""
        first = self._book.where(f"id IN (?, ?) ORDER BY {_TURN}", (job.id, other.id))[0]
        return first.id == other.id and self._folder(job).claim()

    def _offer(self, job: Job) -> None:
        profile = self._settings.profile(job.server)
        order = Order(
            step=Step(job.step),
            key=job.key,
            server=job.server,
            demo=job.demo,
            way=Way(job.way),
            identity=Identity.model_validate_json(job.identity) if job.identity else None,
            films=profile.films,
            small_bytes=_small_bytes(profile),
            seconds=self._settings.jobs.render_seconds,
        )
        name = secrets.token_hex(8)
        OrderFolder(self._orders / name).place(order)
        job = self._book.update(job, state=State.RUNNING, work=name)
        try:
            self._backend.offer(name)
        except FragreelError as error:
            self._resting_until = time.monotonic() + self._settings.jobs.retry_seconds
            self._take_back(job, str(error))

    def _take_back(self, job: Job, reason: str | None = None) -> None:
        self._book.update(job, state=State.WAITING, work="", reason=reason or job.reason)

    def _silent_for(self, job: Job) -> float:
        pulse, now = self._folder(job).pulse(), time.monotonic()
        if job.work not in self._pulses or self._pulses[job.work][0] != pulse:
            self._pulses[job.work] = pulse, now
        return now - self._pulses[job.work][1]

    def _call_off_stale_orders(self) -> None:
        current = {job.work for job in self._book.where(_OUT)}
        self._pulses = {name: pulse for name, pulse in self._pulses.items() if name in current}
        for path in self._orders.glob("*"):
            if path.name not in current and path.is_dir():
                OrderFolder(path).remove()

    def _folder(self, job: Job) -> OrderFolder:
        return OrderFolder(self._orders / job.work)


def _small_bytes(profile: Server) -> int:
    """Discord needs a copy that fits only when there will be no link to post instead."""
    linked = profile.youtube.login or (profile.gallery.enabled and profile.gallery.address)
    return int(profile.discord.file_megabytes * MEGABYTE) if profile.discord.webhook and not linked else 0
