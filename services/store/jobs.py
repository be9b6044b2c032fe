"""A job takes one match from its arrival to its destinations. Each change of step or state is one transaction."""

import logging
import random
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from fragreel.services.settings.model import Jobs
from fragreel.services.store.data_folder import GIGABYTE
from fragreel.services.store.database import Database, Parameters

log = logging.getLogger(__name__)

MAX_BACKOFF = 64  # times the first wait
HISTORY_LINES = 100
REMOVING = -1  # as a job's `bytes`
REQUESTS_SHARE = 0.1  # of `disk_gigabytes`
CLOCK_SLACK = 1.0  # seconds
READING_LEAD = 3600.0
"""A recording is read before matches up to this much newer are filmed, since it may be a fuller copy of one."""


class Way(StrEnum):
    SOCKET = "socket"
    LIVE = "live"
    FOLDER = "folder"
    SUBMIT = "submit"
    WEEKLY = "weekly"
    REQUEST = "request"
    ADDED = "added"
    RECORD = "record"  # reads an old match again for its result


FILE_WAYS = (Way.FOLDER, Way.SUBMIT)
"""Those that bring a demo and no events. Until it is read, it may hold any number of matches."""
EXTRA_WAYS = (Way.WEEKLY, Way.REQUEST, Way.ADDED, Way.RECORD)
"""Those of a job that is no match. If it is about one, `wanted` is that job's key."""


class Step(StrEnum):
    FETCH = "fetch"  # copy the demo into the job's folder
    READ = "read"  # learn which matches it holds
    FILM = "film"
    PUBLISH = "publish"
    RECAP = "recap"  # these two lead back to publishing
    REFILM = "refilm"


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    HELD = "held"  # for a person's approval
    DONE = "done"
    UNCONFIRMED = "unconfirmed"  # done, but a destination never said whether it took the post
    FAILED = "failed"
    SKIPPED = "skipped"  # the backlog was too long
    DUPLICATE = "duplicate"  # its `keeper` has the same match
    JOINED = "joined"  # it has a part of its `keeper`'s match, and is filmed with it
    REJECTED = "rejected"
    DROPPED = "dropped"  # nothing to keep: its folder and then its row are about to go


_ACTIVE = "state IN ('waiting', 'running')"
_UNREAD = "step IN ('fetch', 'read')"
_PAST_FILMING = "state IN ('done', 'unconfirmed', 'held') AND step != 'read'"
_NEWEST = "played DESC, id DESC"
_MATCH = "way NOT IN ('weekly', 'request', 'added', 'record')"
# New matches, then recaps, then requests in the order of asking, then the rest.
_URGENCY = f"CASE WHEN way = 'request' THEN 2 WHEN step = 'refilm' OR NOT {_MATCH} THEN 3 ELSE step = 'recap' END"
_WORKERS_ORDER = f"{_URGENCY}, (way = 'request') * id, played + (step = 'read') * {READING_LEAD} DESC, id DESC"
_AGE = "CASE WHEN pinned AND state = 'done' THEN waiting_since ELSE played END"
# A job's files can go once its match is published, or a person has let it go. A second recording follows its keeper.
_REMOVABLE = "coalesce((SELECT state FROM jobs AS own WHERE own.id = jobs.keeper), state) IN ('done', 'rejected')"


@dataclass(frozen=True)
class Job:
    """`key` names its folder. `source` is the demo's path or the sender's address, and `played` the match's end.

    `wanted` is the demo to fetch, and `demo` the name of our copy. `work` names the order that a worker has.
    A `pinned` job was retried or approved by hand: the backlog never skips it, and its films count as new.
    `bytes` is the size of an inactive job's folder: None until it is measured, and 0 once it has been removed.
    `waiting_since` is when `due` was set.

    `takedowns` counts the requests, not yet met, to withdraw its withheld clips. `takedown_note` says what the last
    attempt left undone. With `recap_due`, its recap is filmed once its stories have had their turn at publishing.
    """

    key: str
    server: str
    way: str
    source: str
    played: float
    arrived: float = field(default_factory=lambda: time.time())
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
    waiting_since: float = field(default_factory=lambda: time.time())
    takedowns: int = 0
    takedown_note: str = ""
    recap_due: bool = False
    id: int = 0

    @property
    def is_match(self) -> bool:
        return self.way not in EXTRA_WAYS

    @property
    def is_filmed(self) -> bool:
        return self.step in (Step.PUBLISH, Step.RECAP, Step.REFILM)

    @property
    def removed(self) -> bool:
        return self.bytes in (0, REMOVING)


class JobStore:
    def __init__(self, database: Database, limits: Jobs) -> None:
        self._database = database
        self.limits = limits

    def _where(self, condition: str, parameters: Parameters = ()) -> list[Job]:
        return [Job(**row) for row in self._database.rows(f"SELECT * FROM jobs WHERE {condition}", parameters)]

    def numbered(self, number: int | None) -> Job | None:
        fits = number is not None and abs(number) < 1 << 62
        return next(iter(self._where("id = ? AND state != 'dropped'", (number,)) if fits else ()), None)

    def with_key(self, key: str) -> Job | None:
        return next(iter(self._where("key = ?", (key,))), None)

    def in_state(self, *states: State, limit: int = -1) -> list[Job]:
        """The newest match first."""
        return self._where(f"state IN ({', '.join('?' * len(states))}) ORDER BY {_NEWEST} LIMIT ?", (*states, limit))

    def counts(self) -> dict[State, int]:
        counted = dict(map(tuple, self._database.rows("SELECT state, count(*) FROM jobs GROUP BY state")))
        return {state: counted.get(state, 0) for state in State if state != State.DROPPED}

    def oldest_arrival(self) -> float | None:
        """Of the jobs that wait or run."""
        return self._database.value(f"SELECT min(arrived) FROM jobs WHERE {_ACTIVE}") or None

    def last_successes(self, *, published: bool) -> dict[str, float]:
        """When each server last had a job come through filming, or through publishing."""
        ended = "state IN ('done', 'unconfirmed') AND step = 'publish'" if published else _PAST_FILMING
        query = f"SELECT server, max(waiting_since) FROM jobs WHERE {ended} AND {_MATCH} GROUP BY server"
        return dict(map(tuple, self._database.rows(query)))

    def due(self, step: Step) -> list[Job]:
        """The jobs that are ready for a step, the newest match first."""
        return self._where(f"state = 'waiting' AND step = ? AND due <= ? ORDER BY {_NEWEST}", (step, time.time()))

    def due_for_workers(self) -> list[Job]:
        ready = "state = 'waiting' AND step NOT IN ('fetch', 'publish') AND due <= ?"
        return self._where(f"{ready} ORDER BY {_WORKERS_ORDER}", (time.time(),))

    def goes_before(self, job: Job, other: Job) -> bool:
        """Whether workers should take `job` first."""
        return self._where(f"id IN (?, ?) ORDER BY {_WORKERS_ORDER}", (job.id, other.id))[0].id == job.id

    def with_workers(self) -> list[Job]:
        return self._where("state = 'running' AND work != ''")

    def past_backlog(self, step: Step) -> list[Job]:
        waiting = f"state = 'waiting' AND step = ? AND NOT pinned AND {_MATCH}"
        return self._where(f"{waiting} ORDER BY {_NEWEST} LIMIT -1 OFFSET ?", (step, self.limits.backlog))

    def played_since(self, way: Way, moment: float) -> list[Job]:
        return self._where("way = ? AND played >= ?", (way, moment))

    def unread(self, *ways: Way) -> list[Job]:
        """Those whose matches are not known yet, failed ones included."""
        states = "state IN ('waiting', 'running', 'failed')"
        return self._where(f"{states} AND {_UNREAD} AND way IN ({', '.join('?' * len(ways))})", ways)

    def from_source(self, source: str) -> list[Job]:
        return self._where("source = ? AND state != 'dropped'", (source,))

    def matches_on(self, map_name: str) -> list[Job]:
        """The recordings that count and may be on this map. An empty name is a map that is not known."""
        on_map = "map IN (:map, '')" if map_name else ":map = ''"
        return self._where(f"{on_map} AND identity != '' AND state NOT IN ('duplicate', 'dropped')", {"map": map_name})

    def kept_by(self, job: Job) -> list[Job]:
        """Its duplicates, and the parts that are joined to it."""
        return self._where("keeper = ? ORDER BY id", (job.id,))

    def transfer_kept(self, former: Job, keeper: Job) -> None:
        """Give a job's duplicates and parts to another."""
        self._database.change("UPDATE jobs SET keeper = ? WHERE keeper = ?", (keeper.id, former.id))

    def reassignable(self, servers: Collection[str]) -> list[Job]:
        """The jobs of no server among these, and the unfinished ones that nobody has placed by hand."""
        unfinished = "NOT pinned AND state NOT IN ('done', 'unconfirmed')"
        return self._where(f"server NOT IN ({', '.join('?' * len(servers))}) OR {unfinished}", tuple(servers))

    def follow_clock(self) -> None:
        """When the clock has been set back, start each wait again, so that it lasts no longer than was meant."""
        ahead, now = f"state = 'waiting' AND waiting_since > :now + {CLOCK_SLACK}", {"now": time.time()}
        if self._where(f"{ahead} LIMIT 1", now):
            moved = ", ".join(f"{name} = {name} - waiting_since + :now" for name in ("due", "failing_since", "arrived"))
            self._database.change(f"UPDATE jobs SET {moved}, waiting_since = :now WHERE {ahead}", now)

    def unmeasured(self) -> list[Job]:
        return self._where(f"bytes IS NULL AND NOT {_ACTIVE}")

    def set_measured(self, job: Job, size: int) -> None:
        """Unless it has been retried meanwhile."""
        self._database.change(f"UPDATE jobs SET bytes = ? WHERE id = ? AND NOT {_ACTIVE}", (max(size, 1), job.id))

    def half_removed(self) -> list[Job]:
        return self._where("bytes = ?", (REMOVING,))

    def inactive_bytes(self, *, removable: bool) -> int:
        """The size of the measured jobs whose files may be removed, or of those that wait for a person."""
        return self._database.value(f"SELECT sum(bytes) FROM jobs WHERE bytes > 0 AND ({_REMOVABLE}) = ?", (removable,))

    def next_to_expire(self) -> Job | None:
        """The oldest job whose files may be removed. The newest that is published never is.

        Requests go first once they have more than their share, so that visitors cannot push the matches out.
        """
        asked = self._database.value("SELECT sum(bytes) FROM jobs WHERE way = 'request' AND state = 'done'")
        first = "way != 'request', " * (asked > REQUESTS_SHARE * self.limits.disk_gigabytes * GIGABYTE)
        published = "state = 'done' AND step = 'publish'"
        newest = f"SELECT id FROM jobs WHERE {published} ORDER BY {_MATCH} DESC, {_AGE} DESC LIMIT 1"
        found = self._where(f"bytes > 0 AND {_REMOVABLE} AND id NOT IN ({newest}) ORDER BY {first}{_AGE}, id LIMIT 1")
        return next(iter(found), None)

    def with_takedowns(self) -> list[Job]:
        return self._where("takedowns > 0")

    def request_takedown(self, number: int) -> None:
        self._database.change("UPDATE jobs SET takedowns = takedowns + 1, takedown_note = '' WHERE id = ?", (number,))

    def record_takedown(self, job: Job, note: str, *, finished: bool) -> None:
        """A request that came since `job` was read is still to be met."""
        self._database.change(
            "UPDATE jobs SET takedowns = ?, takedown_note = ?, bytes = CASE WHEN bytes > 0 THEN NULL ELSE bytes END"
            " WHERE id = ? AND takedowns = ?",
            (0 if finished else job.takedowns, note, job.id, job.takedowns),
        )

    def delete(self, job: Job) -> None:
        self._database.change("DELETE FROM jobs WHERE id = ?", (job.id,))

    def add(self, job: Job) -> Job:
        """Add a job, and return it with its ID."""
        with self._database.transaction():
            columns = {name: value for name, value in asdict(job).items() if name != "id"}
            names, values = ", ".join(columns), ", ".join(f":{name}" for name in columns)
            job = replace(job, id=self._database.change(f"INSERT INTO jobs ({names}) VALUES ({values})", columns))
            self.note(job, f"Arrived by {job.way} from {job.source}.", logging.DEBUG)
            return job

    def update(self, job: Job, **changes: Any) -> Job:
        """Change a job. A new `reason` goes into its history and the log."""
        with self._database.transaction():
            columns = ", ".join(f"{name} = :{name}" for name in changes)
            self._database.change(f"UPDATE jobs SET {columns} WHERE id = :id", {**changes, "id": job.id})
            if changes.get("reason") not in (None, "", job.reason):
                problem = changes.get("state") == State.FAILED or changes.get("failures")
                self.note(job, changes["reason"], logging.WARNING if problem else logging.INFO)
        return replace(job, **changes)

    def move(self, job: Job, step: str, state: State = State.WAITING, reason: str = "", **changes: Any) -> Job:
        """Take a job to a step or an end and reset its failures."""
        fresh = {"due": 0.0, "failures": 0, "failing_since": None, "work": "", "waiting_since": time.time()}
        fresh |= {} if job.removed else {"bytes": None}
        return self.update(job, step=step, state=state, reason=reason, **(fresh | changes))

    def wait(self, job: Job, seconds: float, reason: str, **changes: Any) -> Job:
        """Delay a job, which does not count as a failure."""
        return self.move(job, changes.pop("step", job.step), reason=reason, due=time.time() + seconds, **changes)

    def fail(self, job: Job, reason: str, *, permanent: bool = False) -> Job:
        """Try again after a growing wait, unless the error is `permanent` or the deadline has passed."""
        now = time.time()
        since = job.failing_since or now
        if permanent or now - since >= self.limits.deadline_seconds:
            return self.move(job, job.step, State.FAILED, f"{reason} Once fixed: fragreel jobs retry {job.id}")
        wait = self.limits.retry_seconds * min(2 ** min(job.failures, 30), MAX_BACKOFF) * random.uniform(1.0, 1.25)
        due = min(now + wait, since + self.limits.deadline_seconds)
        return self.move(job, job.step, reason=reason, due=due, failures=job.failures + 1, failing_since=since)

    def note(self, job: Job, text: str, level: int = logging.INFO) -> None:
        log.log(level, "Job %d (%s): %s", job.id, job.server, text)
        with self._database.transaction():
            self._database.change("INSERT INTO history VALUES (?, ?, ?)", (job.id, time.time(), text))
            self._database.change(
                "DELETE FROM history WHERE rowid IN"
                " (SELECT rowid FROM history WHERE job = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (job.id, HISTORY_LINES),
            )

    def history(self, job: Job) -> list[tuple[float, str]]:
        rows = self._database.rows("SELECT time, text FROM history WHERE job = ? ORDER BY rowid", (job.id,))
        return [(row["time"], row["text"]) for row in rows]
