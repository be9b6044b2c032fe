"""What every publisher is given, and how it answers."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from fragreel.core.errors import FragreelError
from fragreel.services.store.clips import ChapterMark, Receipt


@dataclass(frozen=True)
class Video:
    """`key` is unique to it. `links` are where it is published already, by destination.

    `small` is a copy that fits where a file's size is limited. `take` changes when the video under this key does, and
    is empty for a release's first videos. One that `is_refilmed` is never worth a second post.
    """

    key: str
    path: Path
    title: str
    duration: float
    description: str = ""
    tags: tuple[str, ...] = ()
    chapters: tuple[ChapterMark, ...] = ()
    thumbnail: Path | None = None
    small: Path | None = None
    links: Mapping[str, str] = field(default_factory=dict)
    take: str = ""
    is_refilmed: bool = False


@dataclass(frozen=True)
class Release:
    """One match's videos, best first. `more_links` says that an earlier destination has yet to take some.

    `is_wanted` turns false for the key of a video that is taken down meanwhile. `result` is as in `Ana wins, 3 to 1`.
    """

    title: str
    videos: tuple[Video, ...]
    more_links: bool = False
    is_wanted: Callable[[str], bool] = lambda _: True
    result: str = ""

    def require_wanted(self, *videos: Video) -> None:
        """Call this before each step that cannot be undone. The takedown runs, and then the rest is published."""
        if not all(self.is_wanted(video.key) for video in videos):
            raise NotYetError("a clip was taken down during the upload.", 0)


class Receipts(Protocol):
    """One destination's memory of one release. What is put has reached the disk when `put` returns."""

    def get(self, item: str) -> Receipt: ...

    def put(self, item: str, receipt: Receipt) -> None: ...


class Publisher(Protocol):
    name: str

    def publish(self, release: Release, receipts: Receipts) -> None:
        """Do whatever the receipts show to be left. It is called again after any failure or crash."""


class OutsidePublisher(Publisher, Protocol):
    """One that puts videos where we cannot simply stop serving them.

    `name` is set on the class, and in lower case is its table in the settings. In a video's receipt, a `link` is passed
    on to later publishers, and a `note` to the admin.
    """

    def describe(self) -> str:
        """For `doctor`: where it publishes, having checked that it can. It raises `PublishError` if not."""

    def withdraw(self, release: Release, keys: Collection[str], receipts: Receipts) -> None:
        """Take down the videos with these keys. `release` holds the others. It too may be called again."""

    @staticmethod
    def still_showing(keys: Collection[str], receipts: Receipts, result: str = "") -> list[str]:
        """Where these videos, or a result that is not this one, may still be seen, in words for the admin."""


class PublishError(FragreelError):
    """It failed, and may work on a later try. The message gives the remedy, if there is one."""


class RefusedError(PublishError):
    """It will fail until someone changes something."""


class NotYetError(PublishError):
    """The service asked us to come back in `seconds`."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


def one_line(text: str) -> str:
    """Text with no line breaks or control characters."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "\u2026"
