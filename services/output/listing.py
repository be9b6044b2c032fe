"""`highlights.json`: what an output folder holds. Paths are relative to the folder, with forward slashes."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from fragreel.core.errors import InputError, check_version
from fragreel.core.events import Value
from fragreel.core.files import read_text
from fragreel.renderer.output.reel import Chapter

LISTING = "highlights.json"
LISTING_VERSION = 1


class DamagedListingError(InputError):
    """The file is not a listing at all, as opposed to being one of a newer version."""


@dataclass(frozen=True)
class Highlight:
    """One story. `start` and `end` are demo seconds, and `duration` is the film's. `parts` make up `score`.

    A file that was not made is None. `request` stands for the command that made the entry. `named` are the
    names in its captions, `heroes` those of the players whose story it is, and `reasons` explain `parts`.
    """

    demo: str
    map: str
    pattern: str
    title: str
    score: float
    players: tuple[str, ...]
    events: tuple[dict[str, Value], ...]
    duration: float
    video: str | None
    track: str | None
    thumbnail: str | None = None
    plan: str | None = None
    storyboard: str | None = None
    footage: tuple[str, ...] = ()
    description: str = ""
    parts: dict[str, float] = field(default_factory=dict)
    start: float = 0.0
    end: float = 0.0
    request: str = ""
    named: tuple[str, ...] | None = None
    heroes: tuple[str, ...] = ()
    reasons: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reel:
    video: str
    thumbnail: str | None
    duration: float
    chapters: tuple[Chapter, ...]


@dataclass(frozen=True)
class Listing:
    """`highlights` are best first."""

    highlights: tuple[Highlight, ...] = ()
    reel: Reel | None = None


def listing_json(listing: Listing) -> str:
    return json.dumps({"version": LISTING_VERSION, **asdict(listing)}, indent=1) + "\n"


def read_listing(folder: Path) -> Listing:
    """The listing of an output folder. Raises `InputError` if it is missing, damaged or of a newer version."""
    path = folder / LISTING
    try:
        stored = json.loads(read_text(path))
        version = stored["version"]
    except (InputError, ValueError, LookupError, TypeError, RecursionError):
        raise DamagedListingError("this is missing, or is not a list of highlights. Film again.", path) from None
    check_version(version, LISTING_VERSION, path)
    try:
        return TypeAdapter(Listing).validate_python(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise DamagedListingError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", path) from None


def earlier_listing(folder: Path) -> Listing:
    """What a folder lists so far. Raises `InputError` if a newer Fragreel wrote it."""
    try:
        return read_listing(folder)
    except DamagedListingError:
        return Listing()
