"""A job takes one match from its arrival to its destinations. Each change of step or state is one transaction."""

import logging
import random
import time
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from fragreel.services.daemon.database import Database, Parameters
from fragreel.services.daemon.settings import Jobs

log = logging.getLogger(__name__)

LONGEST_BACKOFF = 64  # times the first wait
HISTORY_LINES = 100
REMOVING = -1  # as a job's `bytes`


class Way(StrEnum):
    SOCKET = "socket"
    LIVE = "live"
    FOLDER = "folder"


class Step(StrEnum):
    FETCH = "fetch"  # copy the demo into the job's folder
    READ = "read"  # learn which matches it holds
    FILM = "film"
    PUBLISH = "publish"


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    HELD = "held"  # for a person's approval
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"  # the backlog was too long
    DUPLICATE = "duplicate"  # its `keeper` has the same match
    REJECTED = "rejected"
    DROPPED = "dropped"  # nothing to keep: its folder and then its row are about to go


ACTIVE = "state IN ('waiting', 'running', 'held')"


@dataclass(frozen=True)
class Job:
    """`key` names its folder. `source` is the demo's path or the sender's address, and `played` the match's end.

    `wanted` is the demo to fetch, and `demo` the name of our copy. `work` names the order that a worker has.
    A `pinned` job was retried by hand, so the backlog never skips it. `bytes` is the size of a finished job's
    folder: None until it is measured, and 0 once it has been removed.
    """

    key: str
    server: str
    way: str
    source: str
    played: float
    arrived: float = field(default_factory=time.time)
    step: str = Step.FETCH
    state: str = State.WAITING
    reason: str = ""
    due: float = 0.0
    failures: int = 0
    failing_since: float | None = None
    pinned: bool = False
    wanted: str = ""
    demo: str = ""
    work: str = ""
    map: str = ""
    identity: str = ""
    keeper: int | None = None
    bytes: int | None = None
    id: int = 0

    @property
    def removed(self) -> bool:
        return self.bytes in (0, REMOVING)


class JobBook:
    def __init__(self, database: Database, limits: Jobs) -> None:
        self.database = database
        self.limits = limits

    def where(self, condition: str, parameters: Parameters = ()) -> list[Job]:
        return [Job(**row) for row in self.database.rows(f"SELECT * FROM jobs WHERE {condition}", parameters)]

    def count(self, condition: str, parameters: Parameters = ()) -> int:
        return self.database.value(f"SELECT count(*) FROM jobs WHERE {condition}", parameters)

    def due(self, *steps: Step, order: str = "played DESC, id DESC", limit: int = -1) -> list[Job]:
        """The jobs that are ready for one of these steps, the newest match first."""
        condition = f"state = 'waiting' AND step IN ({', '.join('?' * len(steps))}) AND due <= ?"
        return self.where(f"{condition} ORDER BY {order} LIMIT ?", (*steps, time.time(), limit))

    def add(self, job: Job) -> Job:
        """Add a job, and return it with its ID."""
        with self.database.transaction():
            columns = {name: value for name, value in asdict(job).items() if name != "id"}
            names, values = ", ".join(columns), ", ".join(f":{name}" for name in columns)
            job = replace(job, id=self.database.change(f"INSERT INTO jobs ({names}) VALUES ({values})", columns))
            self.note(job, f"Arrived by {job.way} from {job.source}.", logging.DEBUG)
            return job

    def update(self, job: Job, **changes: Any) -> Job:
        """Change a job. A new `reason` goes into its history and the log."""
        with self.database.transaction():
            columns = ", ".join(f"{name} = :{name}" for name in changes)
            self.database.change(f"UPDATE jobs SET {columns} WHERE id = :id", {**changes, "id": job.id})
            if changes.get("reason") not in (None, "", job.reason):
                trouble = changes.get("state") == State.FAILED or changes.get("failures")
                self.note(job, changes["reason"], logging.WARNING if trouble else logging.INFO)
        return replace(job, **changes)

    def move(self, job: Job, step: str, state: State = State.WAITING, reason: str = "", **changes: Any) -> Job:
        """Take a job to a step or an end with a clean slate."""
        fresh = {"due": 0.0, "failures": 0, "failing_since": None, "work": ""}
        return self.update(job, step=step, state=state, reason=reason, **(fresh | changes))

    def wait(self, job: Job, seconds: float, reason: str, **changes: Any) -> Job:
        """Put a job off, which is no failure and brings its deadline no nearer."""
        return self.move(job, changes.pop("step", job.step), reason=reason, due=time.time() + seconds, **changes)

    def fail(self, job: Job, reason: str, *, hopeless: bool = False) -> Job:
        """Try again after a growing wait, unless trying is `hopeless` or the deadline has passed."""
        now = time.time()
        since = job.failing_since or now
        if hopeless or now - since >= self.limits.deadline_seconds:
            return self.move(job, job.step, State.FAILED, f"{reason} Once mended: fragreel jobs retry {job.id}")
        wait = self.limits.retry_seconds * min(2 ** min(job.failures, 30), LONGEST_BACKOFF) * random.uniform(1.0, 1.25)
        due = min(now + wait, since + self.limits.deadline_seconds)
        return self.move(job, job.step, reason=reason, due=due, failures=job.failures + 1, failing_since=since)

    def note(self, job: Job, text: str, level: int = logging.INFO) -> None:
        log.log(level, "Job %d (%s): %s", job.id, job.server, text)
        with self.database.transaction():
            self.database.change("INSERT INTO history VALUES (?, ?, ?)", (job.id, time.time(), text))
            self.database.change(
                "DELETE FROM history WHERE rowid IN"
                " (SELECT rowid FROM history WHERE job = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (job.id, HISTORY_LINES),
            )

    def history(self, job: Job) -> list[tuple[float, str]]:
        rows = self.database.rows("SELECT time, text FROM history WHERE job = ? ORDER BY rowid", (job.id,))
        return [(row["time"], row["text"]) for row in rows]
