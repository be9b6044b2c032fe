"""What a demo may expand to. Three bytes of it can stand for an object of hundreds, so its size is no bound."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import clear_frames
from typing import NamedTuple

from fragreel.core.errors import LimitError
from fragreel.core.files import MEGABYTE


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, count: float) -> None:
        if count > self.most:
            raise LimitError(f"this demo is past the limit of {self.most:,} {self.what}. Record it in shorter parts.")


DECODED = Limit(8192, "MB of decoded frames")
"""Real matches count for about 1 MB a minute for each player. Few of them are in memory at a time."""

MEMORY = Limit(512, "MB in memory")
"""For what must be kept of the frames: their configstrings, and the bookmarks to decode them again from."""

LEVELS = Limit(1000, "levels")
PAWNS = Limit(200_000, "lives")
MISSILES = Limit(500_000, "missiles")
MISSILE_FRAMES = Limit(10_000_000, "frames of missiles' flight")
MOVER_FRAMES = Limit(10_000_000, "frames of doors and lifts in one level")
EVENTS = Limit(3_000_000, "events")
EVENTS_A_FRAME = Limit(250, "events a frame, on average")
FRAMES_A_BLOCK = Limit(32, "frames in one block")
BYTES_A_FRAME = Limit(MEGABYTE, "bytes of messages in one frame")


@contextmanager
def naming(demo: Path | str) -> Iterator[None]:
    """Give the demo's name to a limit that it passes, the machine's own limit on memory included."""
    try:
        yield
    except LimitError as error:
        raise LimitError(error.message, error.place or demo or None) from None
    except MemoryError as error:
        clear_frames(error.__traceback__)  # they hold what filled the memory
        message = "this demo needs more memory than this process may have. Allow it more, or record in shorter parts."
        raise LimitError(message, demo or None) from None
