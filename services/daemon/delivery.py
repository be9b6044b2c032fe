"""The last step of a job: give its videos to each destination in turn. One that fails does not hold up the others."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from fragreel.core.files import MEGABYTE
from fragreel.services.daemon.clips import Clip, StoredReceipts, clips_of, receipts_of, show_clip
from fragreel.services.daemon.database import Database, DataFolder
from fragreel.services.daemon.jobs import Job, JobBook, State, Step
from fragreel.services.daemon.settings import UNNAMED, Discord, Profile, Settings, YouTube
from fragreel.services.publishers.base import NotYetError, Publisher, PublishError, RefusedError, Release, Video
from fragreel.services.publishers.discord import DiscordPublisher
from fragreel.services.publishers.gallery import GalleryPublisher
from fragreel.services.publishers.youtube import YouTubePublisher
from fragreel.services.wording import counted

GAME = "Quake II"


def youtube_publisher(youtube: YouTube) -> YouTubePublisher | None:
    if youtube.login is None:
        return None
    return YouTubePublisher(youtube.login, youtube.privacy, youtube.playlist, youtube.tags, youtube.endpoint)


def discord_publisher(discord: Discord) -> DiscordPublisher | None:
    return DiscordPublisher(discord.webhook, int(discord.file_megabytes * MEGABYTE)) if discord.webhook else None


def _publishers(profile: Profile, database: Database) -> list[Publisher]:
    """In the order that lets each pass its links on."""
    gallery = GalleryPublisher(profile.gallery.address, partial(show_clip, database))
    every = (
        gallery if profile.gallery.enabled else None,
        youtube_publisher(profile.youtube),
        discord_publisher(profile.discord),
    )
    return [publisher for publisher in every if publisher]


def video_of(key: str, clip: Clip, folder: Path, map_name: str) -> Video:
    return Video(
        key=key,
        path=folder / clip.video,
        title=clip.title,
        duration=clip.duration,
        description=clip.description,
        tags=(GAME, map_name, *clip.players),
        chapters=clip.chapters,
        thumbnail=folder / clip.thumbnail if clip.thumbnail else None,
        small=folder / clip.small if clip.small else None,
    )


def _release(settings: Settings, database: Database, job: Job) -> Release:
    films, folder = settings.profile(job.server).films, DataFolder(settings.data).films(job.key)
    videos = tuple(
        video_of(stored.key, stored.clip, folder, job.map)
        for stored in clips_of(database, job)
        if stored.approved and not films.leaves_out((*stored.clip.players, *stored.clip.aliases))
    )
    when = f"{datetime.fromtimestamp(job.played, UTC):%d %b %Y, %H:%M} UTC".lstrip("0")
    return Release(" \u00b7 ".join(filter(None, (job.map, "" if job.server == UNNAMED else job.server, when))), videos)


def _with_links(release: Release, receipts: StoredReceipts) -> Release:
    def linked(video: Video) -> Video:
        link = receipts.get(video.key).get("link")
        return replace(video, links={**video.links, receipts.destination: link}) if link else video

    return replace(release, videos=tuple(map(linked, release.videos)))


def deliver(settings: Settings, book: JobBook, job: Job) -> None:
    database, release = book.database, _release(settings, book.database, job)
    publishers = _publishers(settings.profile(job.server), database)
    if not (release.videos and publishers):
        reason = "It has no destination." if release.videos else "Every video has a player who opts out."
        book.move(job, Step.PUBLISH, State.DONE, reason)
        return
    troubles: dict[str, PublishError] = {}
    for publisher in publishers:
        receipts = StoredReceipts(database, job.id, publisher.name)
        try:
            publisher.publish(release, receipts)
        except PublishError as error:
            troubles[publisher.name] = error
            release = replace(release, more_links=release.more_links or not isinstance(error, RefusedError))
        release = _with_links(release, receipts)
    notes = dict.fromkeys(receipt["note"] for _, _, receipt in receipts_of(database, job) if receipt.get("note"))
    if troubles:
        _put_off(book, job, troubles, " ".join(notes))
    else:
        videos, names = counted(len(release.videos), "video"), ", ".join(publisher.name for publisher in publishers)
        reason = " ".join((f"Published {videos}: {names}.", *notes))
        book.move(job, Step.PUBLISH, State.DONE, reason)


def _put_off(book: JobBook, job: Job, troubles: Mapping[str, PublishError], notes: str) -> None:
    reason = " ".join((*(f"{name}: {error}" for name, error in troubles.items()), notes)).strip()
    hopes = [error for error in troubles.values() if not isinstance(error, RefusedError)]
    waits = [error.seconds for error in hopes if isinstance(error, NotYetError)]
    if waits and len(waits) == len(hopes):
        book.wait(job, min(waits), reason)
    else:
        book.fail(job, reason, hopeless=not hopes)
