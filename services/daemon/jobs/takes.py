"""What becomes of the films that a worker brings back: a match's stories, its recap, or a new take of both."""

import logging
from collections.abc import Sequence

from fragreel.services.daemon.jobs.consent import (
    apply_opt_outs_to,
    approval_needed,
    is_out,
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
            store.records.put(job, result.record, opt_outs(settings, store, job))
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
        for key in (key for key, no in zip(keys, disallowed, strict=True) if no and store.clips.is_wanted(key)):
            store.clips.set_withheld(key, Withheld.OPTED_OUT)
        if job.step == Step.FILM and not (clips or result.recap_due):
            kept = f"With no demo to film, its stories and plans are kept in {store.data.films(job.key)}."
            _end_unfilmed(settings, store, job, kept if result.stories else "It has no story to publish.")
        else:
            made = "Filmed its recap." if job.step == Step.RECAP else f"Filmed {len(clips)}."
            said = " ".join(filter(None, (made if clips else "", result.shortfall)))
            _go_on(settings, store, job, said, recap_due=result.recap_due)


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
    """A moment that is chosen again keeps its key, and so its links. The rest are outdated once this is published."""
    old = [one for one in with_moments(store, job) if one.approved and one.withheld <= Withheld.OPTED_OUT]
    was_held = any(not (one.withheld or is_out(store, one)) for one in old)
    needs_approval, fresh = approval_needed(settings, store, job), list[Clip]()
    if not any(clip.kind == ClipKind.STORY for clip in clips):
        store.jobs.note(job, "It has no new story, so its earlier ones stay.")
        old = [one for one in old if one.clip.kind == ClipKind.RECAP]
    if not any(clip.kind == ClipKind.RECAP for clip in clips):
        old = [one for one in old if one.clip.kind != ClipKind.RECAP]
    for clip in clips:
        twin = next((one for one in old if not one.withheld and _is_twin(one.clip, clip)), None)
        must_stay = twin is not None and (twin.pinned or bool(needs_approval and is_out(store, twin)))
        if twin is None or (must_stay and not twin.pinned and twin.clip.title != clip.title):
            fresh.append(clip)
        else:
            old.remove(twin)
            store.clips.rewrite(twin, job, _marked(twin, outdated=False) if must_stay else _successor(twin.clip, clip))
    for one in old:
        store.clips.rewrite(one, job, _marked(one, outdated=True))
    if fresh:
        store.clips.add(job, fresh)
    apply_opt_outs_to(settings, store, job)
    is_held = was_held or (fresh and needs_approval)
    hold = reason_to_hold(settings, job) or (f"To publish: fragreel jobs approve {job.id}" if is_held else "")
    said = f"Filmed again: {len(fresh)} new, {len(clips) - len(fresh)} chosen again, {len(old)} no longer. {hold}"
    store.jobs.move(job, Step.PUBLISH, State.HELD if hold else State.WAITING, said.strip(), recap_due=False)


def _is_twin(old: Clip, new: Clip) -> bool:
    return old.kind == new.kind and (new.kind != ClipKind.STORY or share_a_moment(old.moments, new.moments))


def _marked(stored: StoredClip, *, outdated: bool) -> Clip:
    return stored.clip.model_copy(update={"outdated": outdated})


def _successor(old: Clip, new: Clip) -> Clip:
    """The old film may stay on YouTube under this key, so whatever would have taken that down still does."""
    others = {*old.players, *old.aliases, *(old.named or ()), *new.aliases} - {*new.players, *(new.named or ())}
    moments = tuple(sorted({*old.moments, *new.moments}))
    named = None if old.named is None else new.named
    aliases = tuple(sorted(others if named is not None else others.union(new.named or ())))
    return new.model_copy(update={"aliases": aliases, "named": named, "moments": moments})
