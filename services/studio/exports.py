"""Films the whole cut in a process of its own, which cancelling kills. Clips that were finished are kept."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.base.processes import Progress, result_or_error
from fragreel.services.pipeline.cuts.cutfile import CutFile
from fragreel.services.pipeline.cuts.filming import film_cut
from fragreel.services.pipeline.filming.reels import REEL
from fragreel.services.studio.worker import BACKGROUND, WarmWorker


class ExportTask(NamedTuple):
    file: CutFile
    games: tuple[Path, ...]
    out: Path


@dataclass(frozen=True)
class ExportStatus:
    """`share` runs from 0 to 1. `revision` names the cut that is filmed."""

    state: Literal["none", "running", "done", "failed", "cancelled"] = "none"
    revision: str = ""
    share: float = 0.0
    step: str = ""
    message: str = ""
    path: Path | None = None
    duration: float = 0.0


def film(task: ExportTask, progress: Progress) -> tuple[Path, float]:
    """In the child. A reel that lacks a clip is a failure."""
    report = film_cut(task.file, task.games, task.out, None, progress)
    if report.failures or report.reel is None:
        raise FragreelError("\n".join(dict.fromkeys(f"{one.name}: {one.reason}" for one in report.failures)))
    return report.folder / report.reel.video, report.reel.duration


class Stages:
    """Turns the progress of each file into that of the whole. The shares are typical of the time that each takes."""

    def __init__(self, clips: int) -> None:
        self._clips = clips
        self._filmed: dict[str, float] = {}
        self._fitted: dict[str, float] = {}

    def reached(self, label: str, share: float) -> tuple[float, str]:
        if label == "Planning":
            return 0.08 * share, "Placing the cameras"
        if label == REEL:
            return 0.8 + 0.19 * share, "Joining the clips"
        seen, start, width = (self._fitted, 0.75, 0.05) if label.endswith("to fit") else (self._filmed, 0.08, 0.67)
        seen[label] = share
        step = (
            f"{'Filming' if seen is self._filmed else 'Shrinking'} clip {min(len(seen), self._clips)} of {self._clips}"
        )
        return start + width * min(sum(seen.values()) / self._clips, 1), step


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
        stages = Stages(len(task.file.cut.clips))

        def show(label: str, done: int, total: int) -> None:
            share, step = stages.reached(label, done / max(total, 1))
            with self._lock:
                if self._worker is worker:
                    self.status = replace(self.status, share=max(share, self.status.share), step=step)

        result = result_or_error(worker.run, film, task, show)
        worker.close()
        with self._lock:
            if self._worker is worker:
                self._worker = None
                if isinstance(result, Exception):
                    self.status = ExportStatus("failed", message=str(result))
                else:
                    self.status = ExportStatus("done", self.status.revision, 1.0, path=result[0], duration=result[1])
