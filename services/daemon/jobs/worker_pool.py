"""Gives the steps that need a worker to the back end, newest match first, and brings their results back."""

import logging
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from fragreel.core.brands import Brand
from fragreel.core.errors import FragreelError, InputError
from fragreel.core.files import replacing
from fragreel.services.daemon.jobs.admission import identity_of
from fragreel.services.daemon.jobs.consent import match_of, opt_outs, shows_any, unwanted_moments
from fragreel.services.daemon.jobs.delivery import small_bytes
from fragreel.services.daemon.jobs.extras.requests import frag_of
from fragreel.services.daemon.jobs.extras.weekly import films_of_the_week, weekly_title
from fragreel.services.daemon.jobs.takes import next_folder
from fragreel.services.daemon.workers.backends import Backend
from fragreel.services.daemon.workers.orders import Order, OrderFolder, Recording, Result
from fragreel.services.settings.model import Settings
from fragreel.services.store.clips import ClipKind, Withheld
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store

LOGO = "logo"
NO_WORKER = "No worker has taken it yet. All are busy, or `fragreel worker` is not running."
_WITHOUT: dict[ClipKind, dict[str, object]] = {ClipKind.RECAP: {"recap": "never"}, ClipKind.REEL: {"reel": False}}


class WorkerPool:
    def __init__(self, settings: Settings, store: Store, backend: Backend) -> None:
        self._settings, self._store, self._jobs, self._backend = settings, store, store.jobs, backend
        self._orders = store.data.orders
        self._heartbeats: dict[str, tuple[str | None, float]] = {}
        self._paused_until = 0.0

    def use(self, settings: Settings) -> None:
        self._settings = settings

    def recover(self) -> None:
        """Workers inside the daemon died with it, which does not count as a failure."""
        for job in self._jobs.with_workers():
            if not self._backend.outlives_daemon and self._folder(job).result() is None:
                self._requeue(job, "A restart interrupted it.")

    def results(self) -> Iterator[tuple[Job, Result]]:
        """The jobs whose workers have finished or are lost. The caller must move each on."""
        for job in self._jobs.with_workers():
            folder = self._folder(job)
            if result := folder.result():
                yield job, result
            elif self._silent_for(job) > self._settings.jobs.lease_seconds:
                if folder.claim():
                    self._requeue(job, NO_WORKER)
                else:
                    yield job, Result(error="Its worker was lost.")

    def assign(self, may_start: Callable[[Job], bool]) -> None:
        self._cancel_stale_orders()
        while time.monotonic() >= self._paused_until and (
            waiting := next(filter(may_start, self._jobs.due_for_workers()), None)
        ):
            out = self._jobs.with_workers()
            unclaimed = [job for job in out if self._folder(job).heartbeat() is None]
            if self._backend.has_room(len(out) - len(unclaimed), len(unclaimed)):
                self._offer(waiting)
            elif older := next((job for job in unclaimed if self._withdraw_for(job, waiting)), None):
                self._requeue(older)
            else:
                return

    def _withdraw_for(self, job: Job, other: Job) -> bool:
        """Withdraw an order if `other` should go first. Claiming it keeps workers from taking it."""
        return self._jobs.goes_before(other, job) and self._folder(job).claim()

    def _order(self, job: Job) -> Order:
        settings, store, profile = self._settings, self._store, self._settings.profile(job.server)
        match = match_of(store, job)
        films = profile.films.model_copy(update={"opt_out": opt_outs(settings, store, job)})
        parts = [match] * (match is not job) + [one for one in self._jobs.kept_by(match) if one.state == State.JOINED]
        for one in store.clips.of(job):  # One that went because of a player can be made again without them.
            if not one.approved or (one.withheld == Withheld.REMOVED and not shows_any(one.clip, films.opt_out, job)):
                films = films.model_copy(update=_WITHOUT.get(one.clip.kind))
        is_weekly, is_request = job.way == Way.WEEKLY, job.way == Way.REQUEST
        return Order(
            **dict(_recording(job)),
            step=Step(job.step),
            server=job.server,
            parts=tuple(map(_recording, parts)),
            films=films,
            skip=profile.skip,
            small_bytes=small_bytes(profile) if profile.discord.webhook and not is_request else 0,
            seconds=settings.jobs.render_seconds,
            folder=next_folder(store, job),
            avoid=unwanted_moments(store, job),
            match_again=job.pinned or job.step == Step.REFILM,
            brand=None if job.step == Step.READ or job.way == Way.RECORD else self._brand(job),
            frag=frag_of(store, job) if is_request else None,
            title=weekly_title(settings, job) if is_weekly else "",
            films_to_join=films_of_the_week(settings, store, job) if is_weekly else {},
        )

    def _brand(self, job: Job) -> Brand | None:
        """The logo is copied, since a worker on another machine has only the data folder."""
        community, logo = self._settings.community, None
        if community.logo:
            try:
                with replacing(self._store.data.job(job.key) / LOGO) as draft:
                    shutil.copyfile(community.logo, draft)
                logo = Path(LOGO)
            except OSError as error:
                self._jobs.note(job, f"It is filmed without {community.logo}: {error.strerror}.", logging.WARNING)
        brand = Brand(community.name, logo, community.colour or None)
        return None if brand == Brand() else brand

    def _offer(self, job: Job) -> None:
        try:
            order, name = self._order(job), secrets.token_hex(8)
        except InputError as error:
            self._jobs.fail(job, str(error), permanent=True)
            return
        OrderFolder(self._orders / name).place(order)
        job = self._jobs.update(job, state=State.RUNNING, work=name)
        try:
            self._backend.offer(name)
        except FragreelError as error:
            self._paused_until = time.monotonic() + self._settings.jobs.retry_seconds
            self._requeue(job, str(error))

    def _requeue(self, job: Job, reason: str | None = None) -> None:
        self._jobs.update(job, state=State.WAITING, work="", reason=reason or job.reason)

    def _silent_for(self, job: Job) -> float:
        heartbeat, now = self._folder(job).heartbeat(), time.monotonic()
        if job.work not in self._heartbeats or self._heartbeats[job.work][0] != heartbeat:
            self._heartbeats[job.work] = heartbeat, now
        return now - self._heartbeats[job.work][1]

    def _cancel_stale_orders(self) -> None:
        current = {job.work for job in self._jobs.with_workers()}
        self._heartbeats = {name: heartbeat for name, heartbeat in self._heartbeats.items() if name in current}
        for path in self._orders.glob("*"):
            if path.name not in current and path.is_dir():
                OrderFolder(path).remove()

    def _folder(self, job: Job) -> OrderFolder:
        return OrderFolder(self._orders / job.work)


def _recording(job: Job) -> Recording:
    return Recording(key=job.key, demo=job.demo, way=Way(job.way), identity=identity_of(job) if job.identity else None)
