"""Films the whole cut in a process of its own, which cancelling kills. Clips that were finished are kept."""

import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from fragreel.core.errors import FragreelError, InputError
from fragreel.renderer.base.ffmpeg import probe
from fragreel.renderer.base.pixels import Size
from fragreel.services.base.processes import Progress, result_or_error
from fragreel.services.pipeline.cuts.cutfile import CutFile
from fragreel.services.pipeline.cuts.filming import PLANNING, film_cut, options_for
from fragreel.services.pipeline.filming.reels import REEL
from fragreel.services.studio.worker import BACKGROUND, WarmWorker


class ExportTask(NamedTuple):
    file: CutFile
    games: tuple[Path, ...]
    out: Path


@dataclass(frozen=True)
class ExportStatus:
    """`share` runs from 0 to 1. `revision` names the cut that is filmed. `size` is the picture's, as it came out."""

    state: Literal["none", "running", "done", "failed", "cancelled"] = "none"
    revision: str = ""
    share: float = 0.0
    step: str = ""
    message: str = ""
    path: Path | None = None
    duration: float = 0.0
    seconds_left: float | None = None
    size: Size | None = None


def film(task: ExportTask, progress: Progress) -> tuple[Path, float, Size]:
    """In the child. A reel that lacks a clip is a failure."""
    options = replace(options_for(task.file.cut), reel=True, fits_only_reel=True)
    report = film_cut(task.file, task.games, task.out, options, progress)
    if report.failures or report.reel is None:
        raise FragreelError("\n".join(dict.fromkeys(f"{one.name}: {one.reason}" for one in report.failures)))
    path = report.folder / report.reel.video
    return path, report.reel.duration, probe(path).size


class Stages:
    """Turns the progress of each file into that of the whole. The shares are typical of the time that each takes.

    The time left goes by the pace of the present stage, once that has run for `SETTLED` seconds.
    """

    SETTLED, PLANNED = 4.0, 0.08

    def __init__(self, clips: int, *, has_limit: bool) -> None:
        self._clips, self._has_limit = clips, has_limit
        self._all_filmed = 0.5 if has_limit else 0.85
        self._filmed: dict[str, float] = {}
        self._joined, self._tries = 0.0, 1
        self._stage, self._began = "", (0.0, 0.0)
        self._end: float | None = None

    def reached(self, label: str, share: float, now: float) -> tuple[float, str, float | None]:
        """The share of the whole, the step in words, and the seconds left if they can be told."""
        if label == PLANNING:
            return self.PLANNED * share, "Placing the cameras", None
        whole, step = self._joining(share) if label == REEL else self._filming(label, share)
        if (stage := step if label == REEL else "filming") != self._stage:
            self._stage, self._began = stage, (now, whole)
        seconds, gained = now - self._began[0], whole - self._began[1]
        if seconds >= self.SETTLED and gained > 0:
            self._end = now + (1 - whole) * seconds / gained
        return whole, step, self._end - now if self._end and self._end > now else None

    def _filming(self, name: str, share: float) -> tuple[float, str]:
        self._filmed[name] = share
        filmed = min(sum(self._filmed.values()) / self._clips, 1)
        step = f"Filming clip {min(len(self._filmed), self._clips)} of {self._clips}"
        return self.PLANNED + (self._all_filmed - self.PLANNED) * filmed, step

    def _joining(self, share: float) -> tuple[float, str]:
        """An encoding that misses the limit is made again, and its share then goes back."""
        self._tries, self._joined = self._tries + (share < self._joined), share
        step = "Joining the clips" + " to fit the limit" * self._has_limit + f", try {self._tries}" * (self._tries > 1)
        return self._all_filmed + (
            0.99 - self._all_filmed
        ) * share, step if share or self._tries > 1 else "Mixing the sound"


class Exporter:
    def __init__(self) -> None:
        self.status = ExportStatus()
        self._lock = threading.Lock()
        self._worker: WarmWorker | None = None

    def start(self, task: ExportTask, revision: str) -> None:
        with self._lock:
            if self._worker:
                raise InputError("An export is running already. Wait for it, or cancel it.")
            self._worker, self.status = WarmWorker(BACKGROUND), ExportStatus("running", revision, step="Getting ready")
            threading.Thread(target=self._run, args=(self._worker, task), daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.close()
                self._worker, self.status = (
                    None,
                    ExportStatus("cancelled", message="Cancelled. Finished clips are kept."),
                )

    def _run(self, worker: WarmWorker, task: ExportTask) -> None:
        stages = Stages(len(task.file.cut.clips), has_limit=task.file.cut.film.max_megabytes is not None)

        def show(label: str, done: int, total: int) -> None:
            share, step, left = stages.reached(label, done / max(total, 1), time.monotonic())
            with self._lock:
                if self._worker is worker:
                    self.status = replace(
                        self.status, share=max(share, self.status.share), step=step, seconds_left=left
                    )

        result = result_or_error(worker.run, film, task, show)
        worker.close()
        with self._lock:
            if self._worker is worker:
                self._worker = None
                if isinstance(result, Exception):
                    self.status = ExportStatus("failed", message=str(result))
                else:
                    path, duration, size = result
                    self.status = ExportStatus("done", self.status.revision, 1, path=path, duration=duration, size=size)
