"""What a run made, and what it could not."""

from dataclasses import dataclass
from pathlib import Path

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.output.listing import Highlight, Reel


@dataclass(frozen=True)
class Failure:
    """`name` is a story's, a demo's or the reel's. With `bad_input`, trying again will not help."""

    name: str
    reason: str
    bad_input: bool = False


@dataclass(frozen=True)
class Report:
    """`highlights` are this run's, best first, without those that failed. Their paths are relative to `folder`.

    `missing` is the art and sound that had stand-ins in what this run drew. `cut` is the cut file that it wrote.
    """

    folder: Path
    highlights: tuple[Highlight, ...] = ()
    failures: tuple[Failure, ...] = ()
    reel: Reel | None = None
    missing: frozenset[str] = frozenset()
    cut: str | None = None


def failure_of(name: str, error: Exception) -> Failure:
    if isinstance(error, OSError) and error.strerror:
        return Failure(name, f"{error.strerror}.")
    reason = str(error) if isinstance(error, FragreelError) else f"{type(error).__name__}: {error}"
    return Failure(name, reason, isinstance(error, InputError))
