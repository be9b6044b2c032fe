"""What becomes of the films that a worker brings back: a match's stories, its recap, or a new take of both."""

import logging
from collections.abc import Sequence

from fragreel.core.results import MatchSummary
from fragreel.services.daemon.jobs.admission import KnownMatch, identity_of, known_on
from fragreel.services.daemon.jobs.consent import (
    apply_opt_outs_to,
    approval_needed,
    is_out,
    knows_all_rules,
    match_of,
    opt_outs,
    shows_any,
    unwanted_moments,
    with_moments,
)
from fragreel.services.daemon.jobs.delivery import reason_to_hold
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.settings.model import Settings
from fragreel.services.store.clips import Clip, ClipKind, StoredClip, Withheld, share_a_moment
from fragreel.services.store.data_folder import RECAP_FOLDER, TAKE_FOLDER
from fragreel.services.store.jobs import Job, State, Step
from fragreel.services.store.store import Store


def next_folder(store: Store, job: Job) -> str:
    """Where, within a job's films, its present step writes. No film that may be published is ever written over."""
    if job.step != Step.REFILM:
        return RECAP_FOLDER if job.step == Step.RECAP else ""
    takes = (one.clip.take for one in store.clips.of(job) if one.clip.is_refilmed)
    return f"{TAKE_FOLDER}{max((int(take.removeprefix(TAKE_FOLDER)) for take in takes), default=1) + 1}"


def is_disallowed(settings: Settings, store: Store, job: Job, clips: Sequence[Clip]) -> list[bool]:
    """For each new clip, whether someone in it opts out, or a film in it has been taken down."""
    names = opt_outs(settings, store, job, holding=[key for clip in clips for key in clip.holds])
    return [shows_any(clip, names, job) or not all(map(store.clips.is_wanted, clip.holds)) for clip in clips]


def keep_films(settings: Settings, store: Store, job: Job, result: Result) -> None:
    with store.transaction():
        if result.record:
            keep_record(settings, store, job, result.record)
        match = match_of(store, job)
        unwanted = unwanted_moments(store, match) if result.clips else ()
        clips = [clip for clip in result.clips if not share_a_moment(clip.moments, unwanted)]
        if len(clips) < len(result.clips):
            store.jobs.note(job, "A new film is left out, as it shows a moment that was taken down or not approved.")
        disallowed = is_disallowed(settings, store, job, clips)
        if job.step == Step.REFILM:
            _keep_take(settings, store, job, [clip for clip, no in zip(clips, disallowed, strict=True) if not no])
            return
        keys = store.clips.add(job, clips, match if match is not job else None) if clips else []
        if job.is_match and identity_of(job).filmed and not store.records.of(job):  # Another job tells the result.
            store.records.discount(job)
        for key in (key for key, no in zip(keys, disallowed, strict=True) if no and store.clips.is_wanted(key)):
            store.clips.set_withheld(key, Withheld.OPTED_OUT)
        if job.step == Step.FILM and not (clips or result.recap_due):
            kept = f"With no demo to film, its stories and plans are kept in {store.data.films(job.key)}."
            _end_unfilmed(settings, store, job, kept if result.stories else "It has no story to publish.")
        else:
            made = "Filmed its recap." if job.step == Step.RECAP else f"Filmed {len(clips)}."
            said = " ".join(filter(None, (made if clips else "", result.shortfall)))
            _go_on(settings, store, job, said, recap_due=result.recap_due)


def keep_record(settings: Settings, store: Store, job: Job, record: MatchSummary) -> None:
    """A recording that was filmed before a fuller one came counts for nothing, or its frags would count twice."""
    names, restore = opt_outs(settings, store, job), knows_all_rules(settings, store, job)
    is_again = store.records.of(job) is not None
    store.records.put(job, record, names, restore=restore)
    own = KnownMatch(job, identity_of(job))
    for other in known_on(store, job.map) if is_again or own.identity.filmed else ():
        if other.lead != job.id and own.identity.same_match(other.identity) and store.records.of(other.job):
            lesser, fuller = sorted((own, other), key=lambda one: one.identity.duration)
            if not lesser.identity.adds_to([fuller.identity]):
                store.records.discount(lesser.job)


def do_without_recap(settings: Settings, store: Store, job: Job, why: str) -> None:
    with store.transaction():
        store.jobs.note(job, f"It has no recap: {why} To try again: fragreel jobs refilm {job.id}", logging.WARNING)
        _go_on(settings, store, job, "", recap_due=False)


def _go_on(settings: Settings, store: Store, job: Job, said: str, *, recap_due: bool) -> None:
    """The stories go out before the recap is filmed, unless a person must first see them all."""
    hold, has_clips = reason_to_hold(settings, job) or approval_needed(settings, store, job), store.clips.of(job)
    if recap_due and (hold or not has_clips):
        store.jobs.move(job, Step.RECAP, reason=f"{said} Its recap is next.".strip(), recap_due=True)
    elif has_clips:
        state = State.HELD if hold else State.WAITING
        store.jobs.move(job, Step.PUBLISH, state, f"{said} {hold}".strip(), recap_due=recap_due)
    else:
        _end_unfilmed(settings, store, job, "It has no story to publish.")


def _end_unfilmed(settings: Settings, store: Store, job: Job, reason: str) -> None:
    """A match with no film still counts in its players' records, if nobody has to approve of that."""
    if settings.profile(job.server).gallery.enabled and not approval_needed(settings, store, job):
        store.records.publish(job)
    store.jobs.move(job, Step.FILM, State.DONE, reason, recap_due=False)


def _keep_take(settings: Settings, store: Store, job: Job, clips: Sequence[Clip]) -> None:
    """No link dies: a play that is chosen again keeps its key, and one that is not stays if it has been published."""
    old = [one for one in with_moments(store, job) if one.approved and one.withheld <= Withheld.OPTED_OUT]
    out = {one.key for one in old if is_out(store, one)}
    was_held = any(not (one.withheld or one.key in out) for one in old)
    needs_approval, fresh = approval_needed(settings, store, job), list[Clip]()
    remade = {kind for clip in clips for kind in (clip.kind, ClipKind.REEL if clip.kind == ClipKind.STORY else None)}
    old = [one for one in old if one.clip.kind in remade]
    for clip in clips:
        if twin := next((one for one in old if not one.withheld and _is_twin(one.clip, clip)), None):
            old.remove(twin)
            must_stay = twin.pinned or bool(needs_approval and twin.key in out)
            is_outdated = must_stay and not twin.pinned and twin.clip.title != clip.title
            kept = _marked(twin, outdated=is_outdated) if must_stay else _successor(twin.clip, clip)
            store.clips.rewrite(twin, job, kept)
        fresh += [clip] * (not twin or is_outdated)
    for one in old:
        store.clips.rewrite(one, job, _marked(one, outdated=not (one.pinned or one.key in out)))
    if fresh:
        store.clips.add(job, fresh)
    apply_opt_outs_to(settings, store, job)
    is_held = was_held or (fresh and needs_approval)
    hold = reason_to_hold(settings, job) or (f"To publish: fragreel jobs approve {job.id}" if is_held else "")
    if not hold:
        retire_outdated(store, job)
    if staying := ", ".join(one.key for one in old if one.key in out and not one.withheld):
        store.jobs.note(job, f"No longer chosen, but kept for their links until `fragreel clips remove`: {staying}.")
    said = f"Filmed again: {len(fresh)} new, {len(clips) - len(fresh)} chosen again. {hold}"
    store.jobs.move(job, Step.PUBLISH, State.HELD if hold else State.WAITING, said.strip(), recap_due=False)


def retire_outdated(store: Store, job: Job) -> None:
    """Once a new take may be published. A film that is out lends its key to its successor, if that was approved."""
    for old in (one for one in store.clips.of(job) if one.clip.outdated and one.withheld < Withheld.REMOVED):
        if not (old.pinned or is_out(store, old)):
            store.clips.set_withheld(old.key, Withheld.REPLACED)
            continue
        ready = (one for one in store.clips.of(job) if one.approved and not (one.withheld or one.clip.outdated))
        new = next((one for one in ready if _is_twin(old.clip, one.clip) and not is_out(store, one)), None)
        if new and not (old.pinned or old.withheld):
            store.clips.rewrite(old, job, _successor(old.clip, new.clip))
            store.clips.set_withheld(new.key, Withheld.REPLACED)
        else:
            store.clips.rewrite(old, job, _marked(old, outdated=False))


def _is_twin(old: Clip, new: Clip) -> bool:
    """A link to a play must not come to show another player's story of it, or only a part of it."""
    if old.kind != new.kind or new.kind != ClipKind.STORY:
        return old.kind == new.kind
    if not old.moments:
        return old.title == new.title
    told = [share_a_moment([moment], new.moments) for moment in old.moments]
    return old.star in ("", new.star) and (any(told) if old.pattern == new.pattern else all(told))


def _marked(stored: StoredClip, *, outdated: bool) -> Clip:
    return stored.clip.model_copy(update={"outdated": outdated})


def _successor(old: Clip, new: Clip) -> Clip:
    """The old film may stay on YouTube under this key, so whatever would have taken that down still does."""
    others = {*old.players, *old.aliases, *(old.named or ()), *new.aliases} - {*new.players, *(new.named or ())}
    moments = tuple(sorted({*old.moments, *new.moments}))
    named = None if old.named is None else new.named
    aliases = tuple(sorted(others if named is not None else others.union(new.named or ())))
    return new.model_copy(update={"aliases": aliases, "named": named, "moments": moments})
