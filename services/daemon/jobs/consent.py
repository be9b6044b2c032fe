"""Who may be shown. A clip that shows or names someone who opts out is withheld, and nothing withheld is published."""

from collections.abc import Collection, Iterable
from itertools import groupby

from fragreel.services.base.names import is_called
from fragreel.services.daemon.matches.identity import Identity
from fragreel.services.settings.model import Settings
from fragreel.services.store.clips import Clip, StoredClip, Withheld
from fragreel.services.store.data_folder import stored_path
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store


def _servers_of(store: Store, job: Job) -> list[str]:
    """Every server that recorded a job's match. All their rules apply."""
    return list(dict.fromkeys(one.server for one in (job, *store.jobs.kept_by(job))))


def opt_outs(settings: Settings, store: Store, job: Job) -> tuple[str, ...]:
    names = (name for server in _servers_of(store, job) for name in settings.profile(server).films.opt_out)
    return tuple(dict.fromkeys((*names, *store.clips.forgotten_names())))


def approval_needed(settings: Settings, store: Store, job: Job) -> str:
    """The reason to hold a job for approval, or nothing. A server that is no longer listed may have asked for it."""
    needed = any(settings.profile(name).films.approve or not settings.lists(name) for name in _servers_of(store, job))
    return f"To publish: fragreel jobs approve {job.id}" if needed else ""


def shows_any(clip: Clip, names: Collection[str], job: Job | None = None) -> bool:
    """A clip that does not list the names in its captions may have that of anyone who fought in its `job`'s match."""
    shown = {*clip.players, *clip.aliases, *(clip.named or ())}
    if names and clip.named is None and job and job.identity:
        shown |= Identity.model_validate_json(job.identity).names
    return any(is_called(known, name) for name in names for known in shown)


def withhold(store: Store, stored: StoredClip, why: Withheld) -> None:
    """It leaves the gallery now, and the other destinations when the takedown has been carried out."""
    with store.transaction():
        store.clips.set_withheld(stored.key, why)
        store.jobs.request_takedown(stored.job)


def apply_opt_outs_to(settings: Settings, store: Store, job: Job, *, restore: bool = False) -> None:
    """Withhold the clips of those who opt out now. With `restore`, one who has opted back in returns to the gallery.

    A delivery must not restore, since its settings may have been replaced since it began.
    """
    with store.transaction():
        names = opt_outs(settings, store, job)
        for stored in store.clips.of(job):
            if shows_any(stored.clip, names, job):
                if not stored.withheld:
                    withhold(store, stored, Withheld.OPTED_OUT)
            elif (
                restore and stored.withheld == Withheld.OPTED_OUT and all(map(settings.lists, _servers_of(store, job)))
            ):
                store.clips.set_withheld(stored.key, Withheld.NO)


def apply_opt_outs(settings: Settings, store: Store) -> None:
    with store.transaction():
        for job in store.jobs.in_state(*State):
            apply_opt_outs_to(settings, store, job, restore=True)


def apply_rules_of_duplicate(settings: Settings, store: Store, number: int) -> None:
    """For a job that has just gained a duplicate, perhaps from a stricter server, and may be filmed already."""
    keeper = store.jobs.numbered(number)
    assert keeper
    apply_opt_outs_to(settings, store, keeper)
    is_unpublished = keeper.step == Step.PUBLISH and keeper.state == State.WAITING and not keeper.pinned
    if is_unpublished and (reason := approval_needed(settings, store, keeper)):
        store.jobs.move(keeper, Step.PUBLISH, State.HELD, reason)


def by_job(store: Store, clips: Iterable[StoredClip]) -> list[tuple[Job, list[StoredClip]]]:
    groups = ((store.jobs.numbered(number), list(own)) for number, own in groupby(clips, lambda stored: stored.job))
    return [(job, own) for job, own in groups if job]


def follow_renamed_servers(settings: Settings, store: Store) -> None:
    """Give each job to the server that now has its stream or its folder, since a name can pass to another server.

    One that is left with an unlisted server is held, since we cannot know its opt-outs or its destinations.
    """
    with store.transaction():
        for job in store.jobs.reassignable([server.name for server in settings.server]):
            with_current_server(settings, store, job)


def with_current_server(settings: Settings, store: Store, job: Job) -> Job:
    owners = _servers_with_source_of(settings, job)
    return store.jobs.update(job, server=owners[0]) if len(owners) == 1 and owners[0] != job.server else job


def _servers_with_source_of(settings: Settings, job: Job) -> list[str]:
    if job.way == Way.FOLDER:
        return settings.servers_watching(stored_path(job.source))
    return [one.name for one in settings.server if job.way == Way.LIVE and str(one.gtv) == job.source]
