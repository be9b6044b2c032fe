"""Uploading an output folder, or single videos, by hand. A file beside them remembers what has gone up."""

import json
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from fragreel.core.errors import InputError, check_version
from fragreel.core.files import read_text, write_text
from fragreel.renderer.base.ffmpeg import probe
from fragreel.services.daemon.jobs.consent import opt_outs_on, shows_any
from fragreel.services.daemon.jobs.delivery import video_of
from fragreel.services.daemon.workers.clips import clips_from
from fragreel.services.output.listing import LISTING, read_listing
from fragreel.services.output.manifest import file_digest
from fragreel.services.publishers.base import Release, Video
from fragreel.services.settings.model import Server, Settings
from fragreel.services.store.clips import Receipt
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.players import with_listed_names
from fragreel.services.store.store import open_existing

VERSION = 1
RECEIPTS = "uploads.json"


@dataclass(frozen=True)
class FileReceipts:
    path: Path

    def get(self, item: str) -> Receipt:
        return self._read().get(item, {})

    def put(self, item: str, receipt: Receipt) -> None:
        receipts = {**self._read(), item: dict(receipt)}
        write_text(self.path, json.dumps({"version": VERSION, "youtube": receipts}, indent=1) + "\n")

    def _read(self) -> dict[str, dict[str, str]]:
        if not self.path.exists():
            return {}
        try:
            stored = json.loads(read_text(self.path))
            check_version(stored["version"], VERSION, self.path)
            return {item: dict(receipt) for item, receipt in stored["youtube"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError("this is damaged. Remove it to upload everything here again.", self.path) from None


def _key(path: Path) -> str:
    """By content, so that a video is known under a new name, and is not mistaken for a remake under its old one."""
    if not path.is_file():
        raise InputError("there is no such video.", path)
    return file_digest(path)[:16]


def opt_outs_for_upload(settings: Settings, profile: Server) -> tuple[str, ...]:
    if not DataFolder(settings.data).database.exists():
        return with_listed_names(profile.films.opt_out, settings.aliases)
    with closing(open_existing(settings)) as store:
        store.players.set_aliases(settings.aliases)
        return opt_outs_on(settings, store, [profile.name])


def release_at(path: Path, left_out: Collection[str] = ()) -> tuple[Release, FileReceipts]:
    """All of an output folder, or one video, with its title from the folder's listing if it is there."""
    folder = path if path.is_dir() else path.parent
    videos = []
    if path.is_dir() or (folder / LISTING).exists():
        listing = read_listing(folder)
        maps = {highlight.video: highlight.map for highlight in listing.highlights}
        for clip in clips_from(listing.highlights, listing.reel, folder):
            if path in (folder, folder / clip.video):
                if shows_any(clip, left_out):
                    reason = "this shows a player who opts out. Film again with --without."
                    raise InputError(reason, folder / clip.video)
                videos.append(video_of(_key(folder / clip.video), clip, folder, maps.get(clip.video, "")))
    if not videos and path.is_dir():
        raise InputError("this folder lists no videos. Film again without --dry-run.", path)
    if not videos:
        key = _key(path)
        if path.suffix.lower() != ".mp4":
            raise InputError("give an MP4 video, or the folder that `fragreel highlights` wrote.", path)
        videos.append(Video(key, path, path.stem, probe(path).duration))
    return Release("", tuple(videos)), FileReceipts(folder / RECEIPTS)
