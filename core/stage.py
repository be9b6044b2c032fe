"""`Stage`: all that the director knows of a game. Times are demo seconds; see `geometry` for axes and angles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:  # the command line imports `core` just to show its help, which must not wait for numpy
    from numpy.typing import ArrayLike

    from fragreel.core.geometry import Bools, Floats, Vec3

# A standing body's box, in units from its origin. Another game's stage scales its own units to fit.
BODY_HALF_WIDTH, BODY_BELOW, BODY_ABOVE = 16.0, 24.0, 32.0
BODY_HEIGHT = BODY_BELOW + BODY_ABOVE
BODY_LEVELS = (24.0, 6.0, -12.0)  # of the three points by which a body is seen or aimed at


@dataclass(frozen=True)
class Actor:
    """Something to film, under the name that events use: a pawn (one life of one player), a flag or a missile.

    It exists from `spawn` until `end`. A pawn that dies does so at `death`, and its body lies there until `end`.
    `slot` is a pawn's client slot, and `owner` the pawn that fired a missile, where that is known.
    """

    name: str
    kind: Literal["pawn", "flag", "missile"]
    spawn: float
    end: float
    death: float | None = None
    slot: int | None = None
    team: str | None = None
    owner: str | None = None


@dataclass(frozen=True)
class Poses:
    """One actor at n instants. Where it is not `present`, the nearest pose that is known stands in.

    `positions` (n, 3) are origins, from which the `BODY_` sizes are measured.
    `angles` (n, 3) are where it looks, and `eyes` (n, 3) where from. A carried flag is where its carrier is.
    """

    positions: Floats
    angles: Floats
    eyes: Floats
    present: Bools


class Stage(Protocol):
    """One level of one recording. Methods take and return arrays, so ask for many instants or lines at once."""

    @property
    def span(self) -> tuple[float, float]:
        """The first and last instants that can be filmed."""

    @property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The low and high corners of a box around the level."""

    def actor(self, name: str) -> Actor | None: ...

    def actors(self, start: float, end: float) -> Sequence[Actor]:
        """Every actor that exists at some time from `start` to `end`."""

    def poses(self, name: str, times: ArrayLike) -> Poses:
        """An actor's poses, just as they are drawn. Raises `KeyError` for a name that `actor` does not know."""

    def zooms(self, name: str, times: ArrayLike) -> Floats:
        """By how much a scope magnifies a pawn's view at each time: 1 without one."""

    def jumps(self, name: str) -> Sequence[float]:
        """The times at which an actor is suddenly elsewhere, as after a teleport: each is the first instant there."""

    def recorder(self, time: float) -> str | None:
        """The pawn through whose eyes this was recorded, or None if the recording holds every player."""

    def trace(self, starts: ArrayLike, ends: ArrayLike, times: ArrayLike, radius: float = 0.0) -> Floats:
        """For each line, the share of its length that is free of walls, doors and lifts: 1 when clear, 0 from inside.

        `starts` and `ends` (..., 3) and `times` (...) broadcast together. With a `radius`, a cube of that half-width
        is swept along the line. Bodies block nothing.
        """

    def solid(self, points: ArrayLike, times: ArrayLike, radius: float = 0.0) -> Bools:
        """Whether each point (..., 3), or a cube around it, is in a wall, door or lift, or outside the level."""

    def submerged(self, points: ArrayLike) -> Bools:
        """Whether each point (..., 3) is under water, slime or lava."""
