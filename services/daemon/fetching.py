"""The first step of a job: take our own copy of its demo, which can then be neither renamed nor changed."""

import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from fragreel.core.files import replacing
from fragreel.services.daemon.database import DataFolder, stored_path
from fragreel.services.daemon.jobs import Job, JobBook, State, Step, Way
from fragreel.services.daemon.settings import Settings

DEMO_FOLDER = "demo"
SHORTEST_WAIT = 0.5


def file_name(text: str) -> str:
    """A name that is safe on any system, from text that someone else chose."""
    return re.sub(r"[^A-Za-z0-9._-]+", "_", text)[-80:].lstrip(".") or "demo"


def within(folders: Sequence[Path], name: str) -> list[Path]:
    """Where a demo that a client names may be. No link or `..` leads it out of the watched folders."""
    try:
        paths = [(folder, (folder / name.replace("\\", "/")).resolve()) for folder in folders]
    except (OSError, ValueError, RuntimeError):
        return []
    return [path for folder, path in paths if path.is_relative_to(folder)]


def is_patient(settings: Settings, job: Job) -> bool:
    return time.time() < job.arrived + settings.jobs.patience_seconds


def look_again_in(settings: Settings, job: Job) -> float:
    """Soon at first, and less often as time goes by."""
    return max(settings.jobs.quiet_seconds, (time.time() - job.arrived) / 4, SHORTEST_WAIT)


def fetch_demo(settings: Settings, book: JobBook, job: Job) -> None:
    data = DataFolder(settings.data)
    if job.way == Way.SOCKET:
        places = within(settings.profile(job.server).folders, job.wanted)
    else:
        places = [data.recordings / job.wanted if job.way == Way.LIVE else stored_path(job.wanted)]
    if found := next((path for path in places if path.is_file()), None):
        name = f"{DEMO_FOLDER}/{file_name(found.name)}"
        with replacing(data.job(job.key) / name) as draft:
            shutil.copyfile(found, draft)
        book.move(job, Step.READ, demo=name)
    elif not places:
        book.move(job, Step.READ, reason=f"Its demo, {job.wanted!r}, is not within a watched folder.", wanted="")
    elif job.way != Way.LIVE and is_patient(settings, job):
        book.wait(job, look_again_in(settings, job), f"Waiting for its demo, {job.wanted}.")
    elif job.way == Way.FOLDER:
        book.move(job, job.step, State.FAILED, f"{job.wanted} went away before it was read.")
    else:
        book.move(job, Step.READ, reason=f"Its demo, {job.wanted}, never came.", wanted="")
