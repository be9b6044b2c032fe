"""`fragreel clips add`: a film made by hand becomes a job that has only to be published."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import ffmpeg

from fragreel.core.errors import InputError
from fragreel.core.files import replacing
from fragreel.renderer.base.ffmpeg import FfmpegError, file_url, probe, run
from fragreel.services.base.ownership import give_to_owner_of
from fragreel.services.daemon.jobs.consent import approval_needed, opt_outs, shows_any
from fragreel.services.daemon.jobs.delivery import small_bytes
from fragreel.services.daemon.jobs.housekeeping import remove_folder
from fragreel.services.daemon.matches.identity import Identity
from fragreel.services.daemon.workers.clips import clips_from, with_small_copies
from fragreel.services.output.listing import earlier_listing
from fragreel.services.output.manifest import file_digest
from fragreel.services.publishers.base import one_line
from fragreel.services.settings.model import UNNAMED, Settings
from fragreel.services.store.clips import Clip, ClipKind
from fragreel.services.store.data_folder import GIGABYTE, UNREAD_SHARE, path_text
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store

VIDEO, THUMBNAIL = "film.mp4", "film.jpg"
MAX_TITLE = 100  # YouTube's
COPY_SECONDS = 3600.0
"""After this long, the daemon drops the job of a command that was killed while it copied."""


def described_film(settings: Settings, path: Path, title: str, description: str, players: Sequence[str]) -> Clip:
    """What is not given comes from the `highlights.json` beside it, if that lists it."""
    if not path.is_file() or path.suffix.lower() != ".mp4":
        raise InputError("give one MP4 video." if path.exists() else "there is no such video.", path)
    if path.stat().st_size > UNREAD_SHARE * settings.jobs.disk_gigabytes * GIGABYTE:
        raise InputError("this is larger than a tenth of `disk_gigabytes`. Make it smaller, or raise that.", path)
    found = None
    with suppress(FfmpegError):
        found = probe(path)
    if not found or found.frames < 2 or not found.duration:
        raise InputError("this is not a video that ffmpeg can read. Export it again as an MP4.", path)
    listing = earlier_listing(path.parent)
    listed = next(
        (one for one in clips_from(listing.highlights, listing.reel, path.parent) if one.video == path.name), None
    )
    title = one_line(title) or (listed.title if listed else one_line(path.stem))
    if len(title) > MAX_TITLE and not (listed and title == listed.title):
        raise InputError(f"a title may have {MAX_TITLE} characters. Give a shorter --title.")
    return Clip(
        title=title,
        description=one_line(description) or (listed.description if listed else ""),
        pattern=ClipKind.ADDED,
        kind=ClipKind.ADDED,
        score=listed.score if listed else 0.0,
        players=tuple(dict.fromkeys(filter(None, map(one_line, (*players, *(listed.players if listed else ())))))),
        named=listed.named if listed else None,
        duration=found.duration,
        size=found.size,
        video=VIDEO,
        thumbnail=THUMBNAIL,
        chapters=listed.chapters if listed else (),
        moments=listed.moments if listed else (),
    )


def add_film(settings: Settings, store: Store, path: Path, clip: Clip, server: str, match: Job | None) -> str:
    """Queue a copy, and return the clip's key. A film is known by its content, so it is added only once."""
    if match and not match.identity:
        raise InputError(f"--match {match.id}: that job is not a match. `fragreel jobs` lists them.")
    owner = match.server if match and not server else settings.server_named(server)
    if owner == UNNAMED and len(settings.server) > 1 and not (server or match):
        raise InputError(f"say whose film it is with --server: {', '.join(one.name for one in settings.server)}.")
    match = store.jobs.numbered(match.keeper) or match if match else None
    if match and not store.records.is_published(match) and approval_needed(settings, store, match):
        raise InputError(f"--match {match.id}: this would show a match that has not been approved. Approve it first.")
    if match and clip.named is None:
        clip = clip.model_copy(update={"named": tuple(sorted(Identity.model_validate_json(match.identity).names))})
    now, key = time.time(), f"added{file_digest(path)[:12]}"
    job = Job(key, owner, Way.ADDED, path_text(path.resolve()), now, due=now + COPY_SECONDS)
    job = replace(job, wanted=match.key, map=match.map) if match else job
    store.players.set_aliases(settings.aliases)
    if shows_any(clip, opt_outs(settings, store, job)):
        raise InputError("this shows or names a player who opts out. Film it again with --without.", path)
    with store.transaction():  # The row comes first, since a folder with no job counts as a lost match.
        if (known := store.jobs.with_key(key)) and known.step != Step.FETCH:
            raise InputError(f"this was added before, as job {known.id}.", path)
        job = store.jobs.update(known, due=job.due, server=owner, wanted=job.wanted) if known else store.jobs.add(job)
    try:
        clip = _copied(settings, store, job, path, clip)
    except BaseException:
        remove_folder(store.data.job(key))
        store.jobs.delete(job)
        raise
    with store.transaction():
        [clip_key] = store.clips.add(job, [clip], match)
        store.jobs.move(job, Step.PUBLISH, State.WAITING, "Added by hand.", pinned=True)
    return clip_key


def _copied(settings: Settings, store: Store, job: Job, path: Path, clip: Clip) -> Clip:
    """The command may lack the webhook, so a small copy is made wherever Discord might need one."""
    folder = store.data.films(job.key)
    with replacing(folder / VIDEO) as draft:
        shutil.copyfile(path, draft)
    picture = ffmpeg.input(file_url(folder / VIDEO), ss=clip.duration / 3).video
    run(picture.output(file_url(folder / THUMBNAIL), vframes=1, update=1, **{"q:v": 3}))
    [clip] = with_small_copies([clip], folder, small_bytes(settings.profile(job.server)))
    for made in (store.data.matches, folder.parent, folder, *folder.iterdir()):
        give_to_owner_of(made, store.data.root)
    return clip
