"""Taking clips down: from the gallery at once, and then from wherever else they were published."""

import logging
from collections.abc import Collection

from fragreel.core.errors import InputError
from fragreel.services.daemon.jobs.consent import clips_showing, hide_in_record, with_moments, withhold
from fragreel.services.daemon.jobs.delivery import OUTSIDE, release_of
from fragreel.services.daemon.jobs.housekeeping import remove_folder
from fragreel.services.publishers.base import PublishError, RefusedError
from fragreel.services.settings.model import Settings
from fragreel.services.store.clips import ClipKind, StoredClip, Withheld, share_a_moment
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store


def remove_clips(store: Store, keys: Collection[str]) -> list[StoredClip]:
    """Remove clips for good, each with the reels, recap and requested films that hold it. Returns them all."""
    with store.transaction():
        named = [store.clips.with_key(key) for key in keys]
        if None in named:
            raise InputError(f"there is no clip {list(keys)[named.index(None)][:60]!r}. `fragreel clips` lists them.")
        clips = {one.key: one for stored in filter(None, named) for one in (stored, *_films_holding(store, stored))}
        for stored in clips.values():
            withhold(store, stored, Withheld.REMOVED)
    return list(clips.values())


def _films_holding(store: Store, stored: StoredClip) -> list[StoredClip]:
    match = store.jobs.numbered(stored.match)
    if match is None or stored.clip.kind not in (ClipKind.STORY, ClipKind.REQUESTED):
        return []
    family = {one.key: one for one in (*store.clips.of_match(match), *with_moments(store, match))}
    moments, is_story, found = family[stored.key].clip.moments, stored.clip.kind == ClipKind.STORY, []
    for one in (one for one in family.values() if one.clip.kind != ClipKind.ADDED):
        holds = share_a_moment(one.clip.moments, moments)
        if one.clip.kind == ClipKind.REEL:
            holds = is_story
        elif one.clip.kind == ClipKind.STORY:  # It is a play of its own, unless one is an earlier take of the other.
            holds &= is_story and (one.clip.outdated or stored.clip.outdated)
        found += [one] * holds
    keys = {stored.key, *(one.key for one in found)}
    return found + [reel for reel in store.clips.weekly_reels() if not keys.isdisjoint(reel.clip.holds)]


def forget_player(store: Store, name: str) -> list[StoredClip]:
    """Leave a player out from now on, on every server, and remove each clip that shows them. Returns those."""
    found = []
    with store.transaction():
        store.clips.set_forgotten(name, True)
        names = store.players.with_aliases([name])
        for job in store.jobs.in_state(*State):
            hide_in_record(store, job, names, for_good=True)
            if showing := clips_showing(store, job, store.clips.of(job), names):
                why = Withheld.OPTED_OUT if _can_be_filmed_again(store, job) else Withheld.REMOVED
                for stored in showing:
                    withhold(store, stored, why)
                found += showing
    return found


def unforget_player(store: Store, name: str) -> None:
    """Undo `forget_player` for matches to come."""
    forgotten = store.clips.forgotten_names()
    if not (same := [one for one in forgotten if one.casefold() == name.casefold()]):
        raise InputError(f"{name!r} has not been forgotten. These have: {', '.join(forgotten) or 'nobody'}.")
    for one in same:
        store.clips.set_forgotten(one, False)


def _can_be_filmed_again(store: Store, job: Job) -> bool:
    """Whether nothing of it is out yet, so that it can start afresh without a player and lose nobody else's film."""
    is_waiting = job.step == Step.PUBLISH and job.state in (State.WAITING, State.HELD, State.FAILED)
    is_waiting |= job.step == Step.RECAP and job.state in (State.WAITING, State.RUNNING)
    is_edited = any(one.withheld >= Withheld.REMOVED or one.pinned or not one.approved for one in store.clips.of(job))
    has_source = bool(job.demo) or job.way in (Way.WEEKLY, Way.REQUEST)
    return is_waiting and has_source and not (job.removed or is_edited or store.clips.all_receipts(job.id))


def take_down(settings: Settings, store: Store, job: Job, *, has_secrets: bool = True) -> bool:
    """Withdraw a job's withheld clips, and note on it what is left. False if it is worth trying again later.

    It must not run while the job is being published. Unless it `has_secrets`, a destination that seems to be turned
    off is left to the daemon.
    """
    with store.transaction():
        job = store.jobs.numbered(job.id) or job
        withheld = [stored for stored in store.clips.of(job) if stored.withheld]
        if withheld and _can_be_filmed_again(store, job):
            remove_folder(store.data.films(job.key))
            store.clips.delete(job)
            store.jobs.move(job, Step.FILM, reason="Someone in it has opted out, so it is filmed again.")
            withheld = []
    # A reel has its best story's thumbnail.
    in_use = {name for one in store.clips.of(job) if one.withheld < Withheld.REMOVED for name in one.clip.files}
    for stored in withheld:
        for name in set(stored.clip.files) - in_use:
            (store.data.films(job.key) / name).unlink(missing_ok=True)
    keys, notes, finished = [stored.key for stored in withheld], [], True
    release = release_of(store, job)
    for kind, make in reversed(OUTSIDE.items()):  # a post goes before what it links to
        receipts, publisher, error = store.clips.receipts(job, kind.name), make(settings.profile(job.server)), None
        try:
            if publisher and kind.still_showing(keys, receipts, release.result):
                publisher.withdraw(release, keys, receipts)
        except PublishError as failure:
            error, finished = failure, finished and isinstance(failure, RefusedError)
        if left := ", ".join(kind.still_showing(keys, receipts, release.result)):
            notes.append(f"Remove {left} by hand." + (f" {kind.name}: {error}" if error else ""))
            finished &= has_secrets or publisher is not None
    note = " ".join(notes) + " The daemon will also keep trying." * (not finished)
    with store.transaction():
        if (withheld or note) and (finished or note != job.takedown_note):
            level = logging.WARNING if note else logging.INFO
            store.jobs.note(job, (f"Took down {', '.join(keys)}. " * bool(keys) + note).strip(), level)
        store.jobs.record_takedown(job, note, finished=finished)
    return finished
