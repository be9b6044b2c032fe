"""Matches from before results were kept get theirs from their demos, one at a time, when nothing else waits."""

import logging
import time

from fragreel.services.daemon.jobs.consent import match_of
from fragreel.services.daemon.jobs.takes import keep_record
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.settings.model import Settings
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store


def queue_old_match(store: Store) -> None:
    """Each is tried once. Its key starts as its match's does, so that a backup which lacks it has not lost a match."""
    if not store.records.next_recalled() or store.jobs.due_for_workers() or store.jobs.with_workers():
        return
    with store.transaction():
        while match := store.jobs.numbered(store.records.next_recalled()):
            store.records.set_tried(match)
            if not match.removed and (store.data.job(match.key) / match.demo).exists():
                job = Job(f"{match.key}mk", match.server, Way.RECORD, f"job {match.id}", time.time(), step=Step.FILM)
                store.jobs.update(store.jobs.add(job), wanted=match.key, map=match.map)
                return


def keep_old_result(settings: Settings, store: Store, job: Job, result: Result) -> None:
    """Nothing is filmed or posted, and the job leaves no trace."""
    match = match_of(store, job)
    with store.transaction():
        if result.record:
            keep_record(settings, store, match, result.record)
        elif result.error:
            store.jobs.note(match, f"Its result could not be read: {result.error}", logging.WARNING)
        store.jobs.move(job, job.step, State.DROPPED)
