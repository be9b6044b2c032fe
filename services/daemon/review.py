"""What a person can do to a job: retry it, approve it or reject it. The daemon sees the change at once."""

from collections.abc import Collection

from fragreel.core.errors import InputError
from fragreel.services.daemon.clips import REEL, StoredReceipts, clips_of, receipts_of
from fragreel.services.daemon.jobs import Job, JobBook, State, Step
from fragreel.services.publishers.discord import UNCONFIRMED


def job_numbered(book: JobBook, number: int) -> Job:
    found = book.where("id = ? AND state != 'dropped'", (number,)) if abs(number) < 1 << 62 else []
    if not found:
        raise InputError(f"there is no job {number}. `fragreel jobs` lists them.")
    return found[0]


def retry(book: JobBook, number: int, *, repost: bool = False) -> None:
    """Run a job's current step again now. What it has published stays published once, but for a `repost`."""
    with book.database.transaction():
        job = job_numbered(book, number)
        if job.removed:
            raise InputError(f"job {number}'s files were removed to save space. Copy its demo to a watched folder.")
        if job.state in (State.RUNNING, State.HELD):
            raise InputError(f"job {number} is {job.state}, so there is nothing to retry.")
        if job.state == State.DUPLICATE:
            _take_over(book, job)
        for destination, item, receipt in receipts_of(book.database, job):
            if repost and receipt.get("note") == UNCONFIRMED:
                StoredReceipts(book.database, job.id, destination).put(item, {})
        state = State.HELD if job.state == State.REJECTED else State.WAITING
        book.move(job, job.step, state, "Retried by hand.", pinned=True, bytes=None, keeper=None)


def _take_over(book: JobBook, job: Job) -> None:
    """A second recording may stand in for one that could not be filmed."""
    for keeper in book.where("id = ?", (job.keeper,)):
        if (keeper.step, keeper.state) != (Step.FILM, State.FAILED):
            raise InputError(f"job {job.id} is the same match as job {keeper.id}, which is {keeper.state}.")
        book.move(keeper, Step.FILM, State.DUPLICATE, f"Job {job.id} was retried in its place.", keeper=job.id)
        book.database.change("UPDATE jobs SET keeper = ? WHERE keeper = ?", (job.id, keeper.id))


def approve(book: JobBook, number: int, only: Collection[int] = ()) -> None:
    """Publish a held job's videos, or `only` some. The reel holds them all, so it goes only if they all do."""
    with book.database.transaction():
        job = _held(book, number)
        clips = clips_of(book.database, job)
        stories = {stored.rank for stored in clips if stored.clip.pattern != REEL}
        if unknown := set(only) - stories:
            raise InputError(f"--only {min(unknown)}: job {number}'s stories are numbered 1 to {len(stories)}.")
        for stored in clips:
            approved = not only or stored.rank in only or stories <= set(only)
            book.database.change("UPDATE clips SET approved = ? WHERE key = ?", (approved, stored.key))
        book.move(job, Step.PUBLISH, reason="Approved.")


def reject(book: JobBook, number: int) -> None:
    with book.database.transaction():
        book.move(_held(book, number), Step.PUBLISH, State.REJECTED, "Rejected. `jobs retry` holds it again.")


def _held(book: JobBook, number: int) -> Job:
    job = job_numbered(book, number)
    if job.state != State.HELD:
        raise InputError(f"job {number} is {job.state}, not held for approval.")
    return job
