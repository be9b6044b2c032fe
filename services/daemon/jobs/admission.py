"""Each stretch of a match is filmed once: a recording's matches are compared with all that we know.

A recording that adds nothing is a duplicate. One that holds a stretch which the others lack is joined to those that
are not filmed yet, so that the match is published as one; or else that stretch is filmed by itself.
"""

import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fragreel.core.files import replacing
from fragreel.services.daemon.jobs.consent import apply_rules_of_duplicate
from fragreel.services.daemon.matches.identity import MAX_GAP_SECONDS, Identity
from fragreel.services.daemon.workers.orders import FoundMatch
from fragreel.services.settings.model import Settings
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store


class KnownMatch(NamedTuple):
    job: Job
    identity: Identity

    @property
    def is_filmed(self) -> bool:
        return self.job.is_filmed

    @property
    def lead(self) -> int:
        """The job that films it."""
        return self.job.keeper or self.job.id


def identity_of(job: Job) -> Identity:
    return Identity.model_validate_json(job.identity)


def known_on(store: Store, map_name: str) -> list[KnownMatch]:
    """A part of a match that has been filmed counts as filmed. So does a match whose page has other jobs' films."""
    jobs = {job.id: job for job in store.jobs.matches_on(map_name)}
    for job in jobs.values():
        if (job.step, job.state) == (Step.FILM, State.DONE) and _has_extras(store, job):
            jobs[job.id] = replace(job, step=Step.PUBLISH)
    leads = {number: jobs.get(job.keeper or number, job) for number, job in jobs.items()}
    return [KnownMatch(replace(job, step=leads[number].step), identity_of(job)) for number, job in jobs.items()]


def _has_extras(store: Store, match: Job) -> bool:
    return bool(store.requests.of_match(match.id) or store.clips.of_match(match))


def admit(settings: Settings, store: Store, job: Job, matches: Sequence[FoundMatch]) -> None:
    """Turn a job that has been read into one job for each new match in it."""
    with store.transaction():
        admitted = 0
        for number, found in enumerate(matches):
            identity, known = found.identity, known_on(store, found.identity.map)
            same = [one for one in known if identity.same_match(one.identity)]
            keeper = keeper_among(same, identity)
            if job.way == Way.FOLDER and _read_before(store, job, identity, keeper):
                continue
            own = _sibling(store, job, number) if admitted else job
            admitted += 1
            own = store.jobs.update(own, played=job.played - found.before_end, map=identity.map)
            if keeper:
                reason, text = f"The same match as job {keeper}.", identity.model_dump_json()
                store.jobs.move(own, Step.FILM, State.DUPLICATE, reason, keeper=keeper, identity=text)
                apply_rules_of_duplicate(settings, store, keeper)
            else:
                _queue(store, own, identity, same, [one for one in known if _is_adjacent(one, own, identity)])
        if not admitted and job.way == Way.SUBMIT:  # Whoever submitted it may look for its job.
            store.jobs.move(job, Step.READ, State.DONE, "It holds no match with a death or a capture.")
        elif not admitted:
            store.jobs.move(job, Step.READ, State.DROPPED)


def keeper_among(same: Sequence[KnownMatch], identity: Identity) -> int | None:
    """The job that has all which this recording has, or None if it adds something."""
    kept = [one for one in same if not _is_superseded(one, identity)]
    as_good = [one for one in kept if one.is_filmed or one.identity.views >= identity.views]
    if not identity.views and (with_demo := [one for one in kept if one.identity.views]):
        return with_demo[0].lead
    return as_good[0].lead if as_good and not identity.adds_to(one.identity for one in as_good) else None


def _is_superseded(other: KnownMatch, identity: Identity) -> bool:
    """One with videos never does. One that lost its files before it was filmed always does."""
    if other.is_filmed:
        return False
    if (other.job.removed and other.job.state != State.DONE) or (identity.views and not other.identity.views):
        return True
    return identity.fullness > other.identity.fullness and not other.identity.adds_to([identity])


def _is_adjacent(other: KnownMatch, job: Job, identity: Identity) -> bool:
    """Whether the two are one live match, before and after a lost connection or a restart."""
    if (job.way, other.job.way, other.job.source) != (Way.LIVE, Way.LIVE, job.source):
        return False
    earlier, later = sorted((other, KnownMatch(job, identity)), key=lambda one: one.job.played)
    gap = later.job.played - later.identity.duration - earlier.job.played
    return gap < MAX_GAP_SECONDS and later.identity.resumes(earlier.identity)


def _read_before(store: Store, job: Job, identity: Identity, keeper: int | None) -> bool:
    """Whether this file has given this match already, as a growing file does each time that it is read."""
    earlier = [one for one in store.jobs.from_source(job.source) if one.way == job.way]
    if keeper and any(keeper in (one.id, one.keeper) for one in earlier):
        return True
    return not identity.adds_to(identity_of(one) for one in earlier if one.state == State.DUPLICATE)


def _sibling(store: Store, job: Job, number: int) -> Job:
    """A job for a further match in the same demo. Its key is the same if a crash makes us come here again."""
    key, demo = f"{job.key}m{number}", store.data.job(job.key) / job.demo
    with replacing(store.data.job(key) / job.demo) as draft:
        try:
            draft.hardlink_to(demo)
        except OSError:
            shutil.copyfile(demo, draft)
    return store.jobs.add(replace(job, key=key))


def _queue(
    store: Store, job: Job, identity: Identity, same: Sequence[KnownMatch], adjoining: Sequence[KnownMatch]
) -> None:
    filmed = [one for one in same if one.is_filmed]
    replaced = [one.job for one in same if _is_superseded(one, identity)]
    unfilmed = [one for one in (*same, *adjoining) if not (one.is_filmed or one.job.removed)]
    parts = [one for one in unfilmed if identity.views and one.identity.views]
    leads = {one.lead for one in parts} | {one.keeper for one in replaced if one.keeper}
    for lead in filter(None, map(store.jobs.numbered, leads)):
        store.jobs.transfer_kept(lead, job)
        store.records.drop(lead)
        if lead.id not in (one.id for one in replaced):
            reason = f"It is filmed with job {job.id}, which has more of the match."
            store.jobs.move(lead, Step.FILM, State.JOINED, reason, keeper=job.id)
    for other in replaced:
        store.jobs.transfer_kept(other, job)
        store.records.drop(other)
        if other.way == job.way == Way.FOLDER and other.source == job.source:
            store.jobs.move(other, Step.FILM, State.DROPPED)
        else:
            store.jobs.move(other, Step.FILM, State.DUPLICATE, f"Job {job.id} has a fuller recording.", keeper=job.id)
    limits, now = store.jobs.limits, time.time()
    due, reason = now + limits.settle_seconds, f"A match on {identity.map or 'an unnamed map'}."
    if filmed:
        reason = f"The part of job {filmed[0].lead}'s match that it did not have."
    later = [one for one in (*parts, *filmed) if one.identity.finished or one.job.played > job.played]
    if identity.views and not (identity.whole or any(one.identity.whole for one in later)):
        due = max(due, min(job.played, now) + limits.patience_seconds)
        reason = "The recording breaks off, so it waits in case the rest comes."
    identity = identity.model_copy(update={"filmed": identity.spans_in(one.identity for one in filmed)})
    store.jobs.move(job, Step.FILM, reason=reason, due=due, identity=identity.model_dump_json())
