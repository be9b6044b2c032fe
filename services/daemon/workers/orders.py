"""How the daemon and its workers talk: through one small folder for each piece of work, on the disk that they share.

The daemon writes the order. The one worker that creates the claim does the work, rewrites the claim as a
heartbeat, and writes the result. Removing the folder cancels the work. Workers never touch the database.
"""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from fragreel.core.brands import Brand
from fragreel.core.files import write_text
from fragreel.core.results import Frag, MatchSummary
from fragreel.services.daemon.matches.identity import Identity
from fragreel.services.settings.model import Films
from fragreel.services.store.clips import Clip
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.jobs import Step, Way

VERSION = 3


class Recording(BaseModel, frozen=True):
    """`key` is its job's, and `demo` a file in that folder. A match that came as events has its journal there too."""

    key: str
    demo: str
    way: Way
    identity: Identity | None


class Order(Recording, frozen=True):
    """`parts` are recordings of other stretches of the match. Videos that are to be attached to a post get smaller
    copies where they need them; `small_bytes` is the limit for one file, or 0 if none is attached.

    The films go to `folder` within the job's, and tell none of the moments to `avoid`. With `match_again`, a log's
    narratives are found afresh. The `brand`'s logo is a file in the job's folder. A request has a `frag`, and a weekly
    reel a `title` and `films_to_join`.
    """

    version: int = VERSION
    step: Step
    server: str
    parts: tuple[Recording, ...] = ()
    films: Films
    skip: tuple[str, ...] = ()
    small_bytes: int
    seconds: float
    folder: str = ""
    avoid: tuple[float, ...] = ()
    match_again: bool = False
    brand: Brand | None = None
    frag: Frag | None = None
    title: str = ""
    films_to_join: dict[str, Clip] = {}

    def brand_in(self, data: DataFolder) -> Brand | None:
        return self.brand and replace(self.brand, logo=self.brand.logo and data.job(self.key) / self.brand.logo)


class FoundMatch(BaseModel, frozen=True):
    """A match, which ended `before_end` seconds before its recording did."""

    identity: Identity
    before_end: float = 0.0


class Result(BaseModel, frozen=True):
    """An `error` is `permanent` if the input is at fault. `shortfall` says what was done without."""

    error: str = ""
    permanent: bool = False
    timed_out: bool = False
    shortfall: str = ""
    warnings: tuple[str, ...] = ()
    matches: tuple[FoundMatch, ...] = ()
    stories: int = 0
    clips: tuple[Clip, ...] = ()
    record: MatchSummary | None = None
    recap_due: bool = False


@dataclass(frozen=True)
class OrderFolder:
    path: Path

    def place(self, order: Order) -> None:
        write_text(self.path / "order.json", order.model_dump_json())

    def order_text(self) -> str | None:
        """None once it has been cancelled."""
        return self._read("order.json")

    def claim(self) -> bool:
        """True for only one caller, however many try."""
        try:
            (self.path / "claim").touch(exist_ok=False)
        except (FileExistsError, FileNotFoundError):
            return False
        return True

    def write_heartbeat(self, count: int) -> bool:
        """Show that the work goes on. False if it has been cancelled."""
        try:
            with (self.path / "claim").open("r+", encoding="ascii") as claim:
                claim.write(f"{count:012}")
        except FileNotFoundError:
            return False
        return True

    def heartbeat(self) -> str | None:
        """Something that changes while the work goes on, whatever the machines' clocks say. None until claimed."""
        return self._read("claim")

    def finish(self, result: Result) -> None:
        if self.order_text() is not None:
            write_text(self.path / "result.json", result.model_dump_json())

    def result(self) -> Result | None:
        text = self._read("result.json")
        try:
            return None if text is None else Result.model_validate_json(text)
        except ValidationError:  # as when a power cut leaves it empty
            return Result(error="Its worker's result cannot be read.")

    def remove(self) -> None:
        (self.path / "order.json").unlink(missing_ok=True)
        shutil.rmtree(self.path, ignore_errors=True)

    def _read(self, name: str) -> str | None:
        try:
            return (self.path / name).read_text(encoding="utf-8")
        except FileNotFoundError:
            return None
