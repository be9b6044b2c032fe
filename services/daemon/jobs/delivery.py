"""The last step of a job: give its videos to each destination in turn. One that fails does not hold up the others."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from fragreel.core.files import MEGABYTE
from fragreel.services.base.wording import counted
from fragreel.services.daemon.jobs.consent import apply_opt_outs_to
from fragreel.services.daemon.jobs.housekeeping import remove_unused_films
from fragreel.services.publishers.base import NotYetError, OutsidePublisher, PublishError, RefusedError, Release, Video
from fragreel.services.publishers.discord import UNCONFIRMED, DiscordPublisher
from fragreel.services.publishers.gallery import GalleryPublisher
from fragreel.services.publishers.youtube.publisher import YouTubePublisher
from fragreel.services.settings.model import UNNAMED, Profile, Settings
from fragreel.services.store.clips import Clip, ClipKind
from fragreel.services.store.jobs import Job, JobStore, State, Step, Way
from fragreel.services.store.store import Store

GAME = "Quake II"
RECAP_IN_WAIT = 300.0
"""Seconds. A recap is filmed during a wait for a destination only if that is longer than this."""


def youtube_publisher(profile: Profile) -> YouTubePublisher | None:
    youtube = profile.youtube
    if youtube.login is None:
        return None
    return YouTubePublisher(youtube.login, youtube.privacy, youtube.playlist, youtube.tags, youtube.endpoint)


def discord_publisher(profile: Profile) -> DiscordPublisher | None:
    discord = profile.discord
    return DiscordPublisher(discord.webhook, int(discord.file_megabytes * MEGABYTE)) if discord.webhook else None


OUTSIDE: dict[type[OutsidePublisher], Callable[[Profile], OutsidePublisher | None]] = {
    YouTubePublisher: youtube_publisher,
    DiscordPublisher: discord_publisher,
}
"""Each destination but the gallery, and how a server's settings make it. Each gets the links of those before it."""

DESTINATIONS = "the gallery, " + " or ".join(sorted(kind.name for kind in OUTSIDE))


def small_bytes(profile: Profile) -> int:
    """Discord needs a copy that fits unless there is sure to be a link. YouTube may give none, or not today."""
    return 0 if profile.gallery.enabled and profile.gallery.address else int(profile.discord.file_megabytes * MEGABYTE)


def _outside(profile: Profile, job: Job) -> list[OutsidePublisher]:
    """No visitor can make a post or spend the upload quota: what they ask for goes only to the gallery."""
    return [] if job.way == Way.REQUEST else [one for make in OUTSIDE.values() if (one := make(profile))]


def video_of(key: str, clip: Clip, folder: Path, map_name: str) -> Video:
    return Video(
        key=key,
        path=folder / clip.video,
        title=f"Recap: {clip.title}" if clip.kind == ClipKind.RECAP else clip.title,
        duration=clip.duration,
        description=clip.description,
        tags=(GAME, map_name, *clip.players),
        take=clip.take,
        is_refilmed=clip.is_refilmed,
        chapters=clip.chapters,
        thumbnail=folder / clip.thumbnail if clip.thumbnail else None,
        small=folder / clip.small if clip.small else None,
    )


def release_of(store: Store, job: Job) -> Release:
    """The videos that may be published now, with the links that they have so far."""
    clips = sorted(store.clips.of(job), key=lambda one: (list(ClipKind).index(one.clip.kind), -one.clip.score))
    videos = tuple(
        replace(video_of(one.key, one.clip, store.data.films(job.key), job.map), links=store.clips.links(one))
        for one in clips
        if one.approved and not one.withheld
    )
    when = f"{datetime.fromtimestamp(job.played, UTC):%d %b %Y, %H:%M} UTC".lstrip("0")
    title = " \u00b7 ".join(filter(None, (job.map, "" if job.server == UNNAMED else job.server, when)))
    record = store.records.of(job)
    result = record.outcome.headline if record and record.outcome.score is not None else ""
    title = "The week's best" if job.way == Way.WEEKLY else title
    return Release(title, videos, is_wanted=store.clips.is_wanted, result=result)


def reason_to_hold(settings: Settings, job: Job) -> str:
    """Why nothing of a job can be published until a person acts, or nothing."""
    profile, approve = settings.profile(job.server), f"fragreel jobs approve {job.id}"
    if not settings.lists(job.server):
        return f'No [[server]] is named "{job.server}" now. Say whose rules apply: {approve} --server NAME'
    if not (profile.gallery.enabled or _outside(profile, job)):
        return f"It has no destination. Turn on {DESTINATIONS}, then: {approve}"
    return ""


def show_in_gallery(settings: Settings, store: Store, job: Job) -> None:
    """It needs no network, so it never waits for the other destinations."""
    apply_opt_outs_to(settings, store, job)
    if (gallery := settings.profile(job.server).gallery).enabled and settings.lists(job.server):
        publisher = GalleryPublisher(gallery.address, store.clips.show)
        publisher.publish(release_of(store, job), store.clips.receipts(job, publisher.name))


def deliver(settings: Settings, store: Store, job: Job) -> None:
    if reason := reason_to_hold(settings, job):
        store.jobs.move(job, Step.PUBLISH, State.HELD, reason)
        return
    show_in_gallery(settings, store, job)
    profile, errors = settings.profile(job.server), dict[str, PublishError]()
    publishers = _outside(profile, job)
    for publisher in publishers:
        more_links = not all(isinstance(error, RefusedError) for error in errors.values())
        # Read afresh, since a clip can be taken down while another destination is slow.
        if (release := replace(release_of(store, job), more_links=more_links)).videos:
            try:
                publisher.publish(release, store.clips.receipts(job, publisher.name))
            except PublishError as error:
                errors[publisher.name] = error
    if any(one.clip.is_refilmed for one in store.clips.of(job)):
        remove_unused_films(store, job)
    with store.transaction():
        names = [GalleryPublisher.name] * profile.gallery.enabled + [publisher.name for publisher in publishers]
        ended = _conclude(store, job, names, errors)
        if job.recap_due and (ended.state != State.WAITING or ended.due > time.time() + RECAP_IN_WAIT):
            store.jobs.move(ended, Step.RECAP, reason="Its recap is next.")


def _conclude(store: Store, job: Job, names: list[str], errors: Mapping[str, PublishError]) -> Job:
    notes = dict.fromkeys(one["note"] for _, _, one in store.clips.all_receipts(job.id) if one.get("note"))
    if errors:
        return _retry_later(store.jobs, job, errors, " ".join(notes))
    if videos := release_of(store, job).videos:
        names = [name for name in names if name != DiscordPublisher.name or UNCONFIRMED not in notes]
        reason = " ".join((f"Published {counted(len(videos), 'video')}: {', '.join(names)}." * bool(names), *notes))
        state = State.UNCONFIRMED if UNCONFIRMED in notes else State.DONE
        return store.jobs.move(job, Step.PUBLISH, state, reason.strip())
    return store.jobs.move(job, Step.PUBLISH, State.DONE, "Every video was removed, or has a player who opts out.")


def _retry_later(jobs: JobStore, job: Job, errors: Mapping[str, PublishError], notes: str) -> Job:
    reason = " ".join((*(f"{name}: {error}" for name, error in errors.items()), notes)).strip()
    retryable = [error for error in errors.values() if not isinstance(error, RefusedError)]
    waits = [error.seconds for error in retryable if isinstance(error, NotYetError)]
    if waits and len(waits) == len(retryable):
        return jobs.wait(job, min(waits), reason)
    return jobs.fail(job, reason, permanent=not retryable)
