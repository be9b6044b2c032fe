"""Uploading an output folder, or single videos, by hand. A file beside them remembers what has gone up."""

import json
from dataclasses import dataclass
from pathlib import Path

from fragreel.core.errors import InputError, check_version
from fragreel.core.files import read_text, write_text
from fragreel.renderer.ffmpeg import probe
from fragreel.services.daemon.delivery import video_of
from fragreel.services.daemon.showreel import clips_from
from fragreel.services.output.ledger import file_digest
from fragreel.services.output.listing import LISTING, read_listing
from fragreel.services.publishers.base import Receipt, Release, Video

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


def release_at(path: Path) -> tuple[Release, FileReceipts]:
    """All of an output folder, or one video, with its title from the folder's listing if it is there."""
    folder = path if path.is_dir() else path.parent
    videos = []
    if path.is_dir() or (folder / LISTING).exists():
        listing = read_listing(folder)
        maps = {highlight.video: highlight.map for highlight in listing.highlights}
        for clip in clips_from(listing.highlights, listing.reel, folder):
            if path in (folder, folder / clip.video):
                videos.append(video_of(_key(folder / clip.video), clip, folder, maps.get(clip.video, "")))
    if not videos and path.is_dir():
        raise InputError("this folder lists no videos. Film again without --dry-run.", path)
    if not videos:
        key = _key(path)
        if path.suffix.lower() != ".mp4":
            raise InputError("give an MP4 video, or the folder that `fragreel highlights` wrote.", path)
        videos.append(Video(key, path, path.stem, probe(path).duration))
    return Release("", tuple(videos)), FileReceipts(folder / RECEIPTS)
