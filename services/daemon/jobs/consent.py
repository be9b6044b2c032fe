"""Who may be shown. A clip that shows or names someone who opts out is withheld, and nothing withheld is published."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from fragreel.services.base.names import is_called, mentions
from fragreel.services.daemon.matches.identity import Identity, moments_of
from fragreel.services.settings.model import Settings
from fragreel.services.store.clips import Clip, ClipKind, StoredClip, Withheld
from fragreel.services.store.data_folder import stored_path
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store


def match_of(store: Store, job: Job) -> Job:
    """The job that has the match which this job's film is of, or else itself."""
    return (not job.is_match and store.jobs.with_key(job.wanted)) or job


def _matches_in(store: Store, job: Job, holding: Iterable[str] = ()) -> tuple[Job, ...]:
    """A job's match, and any in its weekly reel."""
    reels = store.clips.of(job) if job.way == Way.WEEKLY else ()
    held = filter(None, map(store.clips.with_key, (*holding, *(key for one in reels for key in one.clip.holds))))
    return match_of(store, job), *filter(None, (store.jobs.numbered(one.match) for one in held))


def _servers_of(store: Store, job: Job, holding: Iterable[str] = ()) -> tuple[str, ...]:
    """Every server that recorded any of a job's matches. All their rules apply."""
    matches = _matches_in(store, job, holding)
    recordings = (one for match in matches for one in (match, *store.jobs.kept_by(match)))
    return tuple(dict.fromkeys(one.server for one in (job, *recordings)))


def opt_outs_on(settings: Settings, store: Store, servers: Iterable[str]) -> tuple[str, ...]:
    """With each one's other names."""
    names = (name for server in servers for name in settings.profile(server).films.opt_out)
    return store.players.with_aliases(dict.fromkeys((*names, *store.clips.forgotten_names())))


def opt_outs(settings: Settings, store: Store, job: Job, holding: Iterable[str] = ()) -> tuple[str, ...]:
    """`holding` are the keys of the clips in a weekly reel that is not stored yet."""
    return opt_outs_on(settings, store, _servers_of(store, job, holding))


def knows_all_rules(settings: Settings, store: Store, job: Job) -> bool:
    """The opt-outs of a server that is no longer listed are not known, so nobody whom they hid may return."""
    return all(map(settings.lists, _servers_of(store, job)))


def approval_needed(settings: Settings, store: Store, job: Job) -> str:
    """The reason to hold a job for approval, or nothing. A server that is no longer listed may have asked for it."""
    needed = any(settings.profile(name).films.approve or not settings.lists(name) for name in _servers_of(store, job))
    return f"To publish: fragreel jobs approve {job.id}" if needed else ""


def shows_any(clip: Clip, names: Collection[str], job: Job | None = None) -> bool:
    """A clip that does not list the names in its captions may have that of anyone who fought in its `job`'s match."""
    shown = {*clip.players, *clip.aliases, *(clip.named or ())}
    if names and clip.named is None and job and job.identity:
        shown |= Identity.model_validate_json(job.identity).names
    if clip.kind == ClipKind.ADDED and any(mentions(text, names) for text in (clip.title, clip.description)):
        return True
    return any(is_called(known, name) for name in names for known in shown)


def clips_showing(store: Store, job: Job, clips: Iterable[StoredClip], names: Collection[str]) -> list[StoredClip]:
    """Those of a job's `clips` that show or name any of these players, or a team that is named after one."""
    if not names:
        return []
    teams = {team for match in _matches_in(store, job) for team in store.records.teams_named_after(match, names)}
    return [one for one in clips if shows_any(one.clip, names, job) or teams & {*(one.clip.named or ())}]


def is_out(store: Store, stored: StoredClip) -> bool:
    """Whether any destination has been given it."""
    unlisted = "" if stored.clip.take else stored.key  # A post of version 0.1 does not list its videos.
    return stored.shown or any(
        stored.key in (item, *one.get("videos", unlisted * (item == "post")).split())
        for _, item, one in store.clips.all_receipts(stored.job)
    )


def with_moments(store: Store, match: Job) -> list[StoredClip]:
    """A job's own clips. Those from before moments were kept get them from the listing beside their files."""
    clips = store.clips.of(match)
    if all(one.clip.moments for one in clips if one.clip.kind == ClipKind.STORY):
        return clips
    from fragreel.services.output.listing import earlier_listing  # It brings the renderer with it.

    listed = {one.video: moments_of(one.events) for one in earlier_listing(store.data.films(match.key)).highlights}
    moments = (one.clip.moments or listed.get(one.clip.video, ()) for one in clips)
    return [
        replace(one, clip=one.clip.model_copy(update={"moments": own})) for one, own in zip(clips, moments, strict=True)
    ]


def unwanted_moments(store: Store, match: Job) -> tuple[float, ...]:
    """Those of the plays that were removed or not approved. No new film of the match may tell them."""
    clips = (*with_moments(store, match), *(one for one in store.clips.of_match(match) if one.job != match.id))
    plays = (one for one in clips if one.clip.kind in (ClipKind.STORY, ClipKind.REQUESTED))
    return tuple(
        time for one in plays if one.withheld == Withheld.REMOVED or not one.approved for time in one.clip.moments
    )


def withhold(store: Store, stored: StoredClip, why: Withheld) -> None:
    """It leaves the gallery now, and the other destinations when the takedown has been carried out."""
    with store.transaction():
        store.clips.set_withheld(stored.key, why)
        store.jobs.request_takedown(stored.job)


def hide_in_record(
    store: Store, job: Job, names: Collection[str], *, for_good: bool = False, restore: bool = False
) -> None:
    """A takedown also puts right a post that gives the result."""
    has_changed = store.records.hide(job, names, for_good=for_good, restore=restore)
    is_being_posted = (job.step, job.state) == (Step.PUBLISH, State.RUNNING)
    if has_changed and (is_being_posted or any(one.get("result") for _, _, one in store.clips.all_receipts(job.id))):
        store.jobs.request_takedown(job.id)


def apply_opt_outs_to(settings: Settings, store: Store, job: Job) -> None:
    """Withhold the clips of those who opt out now. It brings no clip back, as `settings` may have been replaced."""
    with store.transaction():
        _apply(store, job, opt_outs(settings, store, job), restore=False)


def apply_opt_outs(settings: Settings, store: Store) -> None:
    """To every job. One who has opted back in returns to the gallery."""
    names_on = cache(partial(opt_outs_on, settings, store))
    with store.transaction():
        for job in store.jobs.in_state(*State):
            servers = _servers_of(store, job)
            _apply(store, job, names_on(servers), restore=all(map(settings.lists, servers)))


def _apply(store: Store, job: Job, names: Collection[str], *, restore: bool) -> None:
    hide_in_record(store, job, names, restore=restore)
    clips = store.clips.of(job)
    showing = {one.key for one in clips_showing(store, job, clips, names)}
    for stored in clips:
        if stored.key not in showing:
            if restore and stored.withheld == Withheld.OPTED_OUT:
                store.clips.set_withheld(stored.key, Withheld.NO)
        elif not stored.withheld:
            withhold(store, stored, Withheld.OPTED_OUT)


def apply_rules_of_duplicate(settings: Settings, store: Store, number: int) -> None:
    """For a job that has just gained a duplicate, perhaps from a stricter server, and may be filmed already."""
    keeper = store.jobs.numbered(number)
    assert keeper
    films = (*store.clips.of_match(keeper), *store.clips.weekly_reels(since=keeper.played))
    for job in filter(None, map(store.jobs.numbered, {number, *(one.job for one in films)})):
        apply_opt_outs_to(settings, store, job)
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
        jobs = store.jobs.reassignable([server.name for server in settings.server])
        for job in sorted(jobs, key=lambda job: not job.is_match):
            with_current_server(settings, store, job)


def with_current_server(settings: Settings, store: Store, job: Job) -> Job:
    owners = _servers_with_source_of(settings, job)
    if not (job.is_match or settings.lists(job.server)):  # It follows its match, or the first in its reel.
        owners = [name for name in _servers_of(store, job) if settings.lists(name)][:1]
    return store.jobs.update(job, server=owners[0]) if len(owners) == 1 and owners[0] != job.server else job


def _servers_with_source_of(settings: Settings, job: Job) -> list[str]:
    if job.way == Way.FOLDER:
        return settings.servers_watching(stored_path(job.source))
    return [one.name for one in settings.server if job.way == Way.LIVE and str(one.gtv) == job.source]
