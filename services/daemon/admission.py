"""Each match is filmed once: a recording's matches are held against all that we know, and the fullest is kept."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import replace

from fragreel.core.files import replacing
from fragreel.services.daemon.database import DataFolder
from fragreel.services.daemon.identity import CONVINCING, Identity
from fragreel.services.daemon.jobs import Job, JobBook, State, Step, Way
from fragreel.services.daemon.orders import Found
from fragreel.services.daemon.settings import Settings


def admit(settings: Settings, book: JobBook, job: Job, matches: Sequence[Found]) -> None:
    """Turn a job that has been read into one job for each match in it that is news."""
    with book.database.transaction():
        admitted = 0
        for number, found in enumerate(matches):
            rivals = rivals_of(book, found.identity)
            keeper = next((rival for rival in rivals if not _gives_way(rival, found.identity)), None)
            if keeper and job.way == Way.FOLDER and _read_before(book, job, keeper):
                continue
            own = _sibling(settings, book, job, number) if admitted else job
            admitted += 1
            known = {"map": found.identity.map, "identity": found.identity.model_dump_json()}
            own = book.update(own, played=job.played - found.before_end, **known)
            if keeper:
                book.move(own, Step.FILM, State.DUPLICATE, f"The same match as job {keeper.id}.", keeper=keeper.id)
            else:
                _replace(book, rivals, own)
                _queue(settings, book, own, found.identity)
        if not admitted:
            book.move(job, Step.READ, State.DROPPED)


def rivals_of(book: JobBook, identity: Identity) -> list[Job]:
    on_map = "map IN (:map, '')" if identity.map else ":map = ''"
    known = book.where(f"{on_map} AND identity != '' AND state NOT IN ('duplicate', 'dropped')", {"map": identity.map})
    return [job for job in known if _is_rival(job, identity)]


def _is_rival(job: Job, identity: Identity) -> bool:
    """A filmed scrap of a few kills is too little to turn a whole match away on."""
    known = Identity.model_validate_json(job.identity)
    is_scrap = len(known.marks) < CONVINCING and len(identity.marks) > 2 * len(known.marks)
    return not (is_scrap and job.step == Step.PUBLISH) and identity.same_match(known)


def _gives_way(rival: Job, identity: Identity) -> bool:
    """A rival with videos never does. One that lost its files before it was filmed always does."""
    if rival.step != Step.FILM:
        return False
    lost = rival.state in (State.FAILED, State.SKIPPED) and rival.removed
    return lost or identity.fuller_than(Identity.model_validate_json(rival.identity))


def _read_before(book: JobBook, job: Job, keeper: Job) -> bool:
    """Whether this file has given this match already, as a growing file does each time that it is read."""
    return bool(book.count("source = :source AND :id IN (id, keeper)", {"source": job.source, "id": keeper.id}))


def _sibling(settings: Settings, book: JobBook, job: Job, number: int) -> Job:
    """A job for a further match in the same demo. Its key is the same if a crash makes us come here again."""
    data, key = DataFolder(settings.data), f"{job.key}m{number}"
    with replacing(data.job(key) / job.demo) as draft:
        try:
            draft.hardlink_to(data.job(job.key) / job.demo)
        except OSError:
            shutil.copyfile(data.job(job.key) / job.demo, draft)
    return book.add(replace(job, key=key))


def _replace(book: JobBook, rivals: Sequence[Job], job: Job) -> None:
    for rival in rivals:
        book.database.change("UPDATE jobs SET keeper = ? WHERE keeper = ?", (job.id, rival.id))
        if rival.way == Way.FOLDER and rival.source == job.source:
            book.move(rival, Step.FILM, State.DROPPED)
        else:
            book.move(rival, Step.FILM, State.DUPLICATE, f"Job {job.id} has a fuller recording.", keeper=job.id)


def _queue(settings: Settings, book: JobBook, job: Job, identity: Identity) -> None:
    due, reason = time.time() + settings.jobs.settle_seconds, f"A match on {identity.map or 'an unnamed map'}."
    if identity.views and not identity.whole:
        due = max(due, min(job.played, time.time()) + settings.jobs.patience_seconds)
        reason = "The recording breaks off, so it waits in case the rest comes."
    book.move(job, Step.FILM, reason=reason, due=due)
