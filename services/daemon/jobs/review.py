"""What a person can do to a job: retry, refilm, approve or reject it, or pin a clip. The daemon sees it at once."""

from collections.abc import Collection

from fragreel.core.errors import InputError
from fragreel.services.daemon.jobs.admission import identity_of, keeper_among, known_on
from fragreel.services.daemon.jobs.consent import is_out
from fragreel.services.daemon.jobs.takes import retire_outdated
from fragreel.services.publishers.discord import UNCONFIRMED
from fragreel.services.settings.model import Settings
from fragreel.services.store.clips import REEL, Withheld
from fragreel.services.store.jobs import REMOVING, Job, State, Step, Way
from fragreel.services.store.requests import RequestState
from fragreel.services.store.store import Store


def job_numbered(store: Store, number: int) -> Job:
    if (job := store.jobs.numbered(number)) is None:
        raise InputError(f"there is no job {number}. `fragreel jobs` lists them.")
    return job


def retry(store: Store, number: int, *, repost: bool = False, anyway: bool = False) -> None:
    """Run a job's current step again now. What it has published stays published once, but for a `repost`.

    With `anyway`, a duplicate is filmed as a match of its own.
    """
    with store.transaction():
        job = job_numbered(store, number)
        if job.removed:
            raise InputError(f"job {number}'s files were removed to save space. Copy its demo to a watched folder.")
        if job.state in (State.RUNNING, State.HELD):
            raise InputError(f"job {number} is {job.state}, so there is nothing to retry.")
        if job.state == State.JOINED:
            raise InputError(f"job {number} is a part of job {job.keeper}'s match. Retry that one.")
        if job.state == State.DUPLICATE and not anyway:
            job = _recheck_duplicate(store, job)
        if repost:
            _resolve_unconfirmed(store, job, posted=False)
        step = Step.FETCH if (job.way, job.step, job.demo) == (Way.FOLDER, Step.READ, "") else job.step
        state = State.HELD if (job.state, job.step) == (State.REJECTED, Step.PUBLISH) else State.WAITING
        store.jobs.move(job, step, state, "Retried by hand.", pinned=True, keeper=None)
        if request := store.requests.filmed_by(job.id):
            store.requests.update(request, RequestState.WAITING)


def refilm(store: Store, number: int) -> None:
    """Film a match again with the patterns and settings of today."""
    with store.transaction():
        job = job_numbered(store, number)
        if not job.is_match or not job.identity:
            raise InputError(f"job {number} is not a match that has been read. See `fragreel jobs show {number}`.")
        if job.keeper:
            raise InputError(f"job {job.keeper} has the films of job {number}'s match. Refilm that one.")
        if job.removed:
            raise InputError(f"job {number}'s demo was cleared to save space, so it cannot be filmed again.")
        if job.state == State.REJECTED:
            raise InputError(f"job {number} was rejected. Take it up again first: fragreel jobs retry {number}")
        if job.state == State.RUNNING or (job.state == State.WAITING and job.step in (Step.PUBLISH, Step.RECAP)):
            raise InputError(f"job {number} has yet to {job.step}. Refilm it when it has; see `fragreel jobs`.")
        step, pinned = (Step.REFILM, job.pinned) if job.is_filmed else (Step.FILM, True)
        store.jobs.move(job, step, reason="To be filmed again.", pinned=pinned)


def pin(store: Store, key: str, *, pinned: bool) -> None:
    """A pinned clip outlasts its job's other files, and any new take."""
    with store.transaction():
        stored = store.clips.with_key(key)
        if not (stored and (job := store.jobs.numbered(stored.job))):
            raise InputError(f"there is no clip {key[:60]!r}. `fragreel clips` lists them.")
        if pinned and (stored.withheld >= Withheld.REMOVED or (job.removed and not stored.pinned)):
            raise InputError(f"clip {key} has been {'taken down' if stored.withheld else 'cleared'} already.")
        store.clips.set_pinned(key, pinned)
        if job.removed and not pinned:
            store.clips.expire(job)
            store.jobs.update(job, bytes=REMOVING)


def _recheck_duplicate(store: Store, job: Job) -> Job:
    """A duplicate may be filmed if the evidence does not hold, or in place of a recording that could not be."""
    identity = identity_of(job)
    same = [one for one in known_on(store, job.map) if identity.same_match(one.identity)]
    if keeper := store.jobs.numbered(keeper_among(same, identity)):
        if (keeper.step, keeper.state) != (Step.FILM, State.FAILED):
            remedy = "If it is another match, add --anyway."
            raise InputError(f"job {job.id} is the same match as job {keeper.id}, which is {keeper.state}. {remedy}")
        store.jobs.transfer_kept(keeper, job)
        store.jobs.move(keeper, Step.FILM, State.DUPLICATE, f"Job {job.id} was retried in its place.", keeper=job.id)
    filmed = identity.spans_in(one.identity for one in same if one.is_filmed)
    return store.jobs.update(job, identity=identity.model_copy(update={"filmed": filmed}).model_dump_json())


def _resolve_unconfirmed(store: Store, job: Job, *, posted: bool) -> None:
    for destination, item, receipt in store.clips.all_receipts(job.id):
        if receipt.get("note") == UNCONFIRMED:
            store.clips.receipts(job, destination).put(item, {**receipt, "note": ""} if posted else {})


def approve(settings: Settings, store: Store, number: int, only: Collection[int] = (), server: str = "") -> None:
    """Publish a held job's videos, or `only` some. The reel holds them all, so it goes only if they all do.

    `server` says whose settings apply from now on. For an unconfirmed job, this says that its post is there.
    One that could not be filmed again goes on with the films that it had.
    """
    with store.transaction():
        job = job_numbered(store, number)
        if job.state == State.UNCONFIRMED:
            _resolve_unconfirmed(store, job, posted=True)
            store.jobs.move(job, Step.PUBLISH, State.DONE, "Its post was confirmed by hand.")
            return
        if job.state != State.HELD and (job.step, job.state) != (Step.REFILM, State.FAILED):
            raise InputError(f"job {number} is {job.state}, not held for approval.")
        if not (server or settings.lists(job.server)):
            raise InputError(f'no [[server]] is named "{job.server}" now. Say whose rules apply with --server NAME.')
        clips = store.clips.of(job)
        if job.step == Step.REFILM or any(one.clip.is_refilmed for one in clips):  # What was decided before stays so.
            clips = [one for one in clips if one.approved and not (one.clip.outdated or is_out(store, one))]
        stories = {stored.rank for stored in clips if stored.clip.pattern != REEL}
        if unknown := set(only) - stories:
            raise InputError(f"--only {min(unknown)}: job {number}'s stories are numbered {_numbers(stories)}.")
        for stored in clips if only else ():
            store.clips.set_approved(stored.key, stored.rank in only or stories <= set(only))
        retire_outdated(store, job)
        owner = settings.server_named(server) if server else job.server
        store.jobs.move(job, Step.PUBLISH, reason="Approved.", server=owner, pinned=True)


def _numbers(ranks: set[int]) -> str:
    is_run = ranks and len(ranks) == max(ranks) - min(ranks) + 1
    return f"{min(ranks)} to {max(ranks)}" if is_run else ", ".join(map(str, sorted(ranks))) or "nothing"


def reject(store: Store, number: int) -> None:
    """Give up what a job has not published, so that its files may be removed when room is needed."""
    with store.transaction():
        job = job_numbered(store, number)
        if job.state not in (State.HELD, State.FAILED, State.SKIPPED):
            raise InputError(f"job {number} is {job.state}. Only one that is held, failed or skipped can be rejected.")
        store.jobs.move(job, job.step, State.REJECTED, "Rejected. `jobs retry` takes it up again.")
