"""Makes a job of each visitor's request for a frag, and keeps the request's state in step with it."""

import time

from fragreel.core.results import Frag
from fragreel.services.daemon.jobs.consent import match_of, unwanted_moments
from fragreel.services.settings.model import Settings
from fragreel.services.store.clips import share_a_moment
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.requests import FilmRequest, RequestState
from fragreel.services.store.store import Store

_STATES = {
    State.HELD: RequestState.HELD,
    State.FAILED: RequestState.FAILED,
    State.REJECTED: RequestState.REFUSED,
    State.DONE: RequestState.DONE,
}


def follow_requests(settings: Settings, store: Store) -> None:
    for request in store.requests.unfinished():
        with store.transaction():
            if job := store.jobs.numbered(request.job) or _queue(store, request):
                is_unfilmed = (job.step, job.state) == (Step.FILM, State.WAITING)
                _report(store, request, _checked(settings, store, job) if is_unfilmed else job)


def frag_of(store: Store, job: Job) -> Frag | None:
    request, record = store.requests.filmed_by(job.id), store.records.of(match_of(store, job))
    return record.frags[request.frag] if request and record and 0 <= request.frag < len(record.frags) else None


def _queue(store: Store, request: FilmRequest) -> Job | None:
    """Its key starts as its match's does, so that a backup which lacks it has not lost a match."""
    if (match := store.jobs.numbered(request.match)) is None:
        return None
    key, source = f"{match.key}mr{request.id}", f"a visitor to job {match.id}"
    job = Job(key, match.server, Way.REQUEST, source, time.time(), step=Step.FILM, wanted=match.key, map=match.map)
    job = store.jobs.add(job)
    store.requests.update(request, RequestState.WAITING, job.id)
    frag = frag_of(store, job)
    if frag is None or share_a_moment([frag.time], unwanted_moments(store, match)):
        return store.jobs.move(job, Step.FILM, State.REJECTED, "A film of this frag was taken down or not approved.")
    return job


def _checked(settings: Settings, store: Store, job: Job) -> Job:
    """It can wait for long, and much can change meanwhile."""
    match = match_of(store, job)
    if match.removed or not match.demo:
        why = f"The demo of job {match.id} has been cleared, so this frag cannot be filmed."
        return store.jobs.move(job, Step.FILM, State.FAILED, why)
    if not (settings.profile(match.server).requests.enabled or job.pinned):
        return store.jobs.fail(job, "Requests have been turned off.", permanent=True)
    return job if job.server == match.server else store.jobs.update(job, server=match.server)


def _report(store: Store, request: FilmRequest, job: Job) -> None:
    is_waiting = (job.step, job.state) == (Step.FILM, State.WAITING)
    state = _STATES.get(State(job.state), RequestState.WAITING if is_waiting else RequestState.FILMING)
    key = next((one.key for one in store.clips.of(job) if one.approved and not one.withheld), "")
    state = RequestState.REFUSED if state == RequestState.DONE and not key else state
    if state != request.state:
        store.requests.update(request, state, clip=key)
