"""Visitors' requests for the film of a frag. The gallery adds them, and the daemon works through them."""

import time
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from fragreel.services.store.database import Database, Parameters

HOUR = 3600.0


class RequestState(StrEnum):
    WAITING = "waiting"
    FILMING = "filming"
    HELD = "held"  # for a person's approval
    DONE = "done"
    FAILED = "failed"  # it may be asked for again
    REFUSED = "refused"  # it was rejected, or someone in it opts out


class RequestLimits(NamedTuple):
    """The most in any hour from one visitor and from all, and the most that may wait for a worker or approval."""

    each: int
    overall: int
    waiting: int


class Limit(StrEnum):
    VISITOR = "visitor"
    OVERALL = "overall"


@dataclass(frozen=True)
class FilmRequest:
    """`match` is a job's ID, and `frag` the place of a frag in that match's record.

    `visitor` tells visitors apart, and is no address. `job` films it, if it has one of its own, and `clip` is the film.
    """

    id: int
    match: int
    frag: int
    asked: float
    visitor: str
    state: str
    job: int | None
    clip: str


class RequestStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ask(self, match: int, frag: int, visitor: str, limits: RequestLimits) -> Limit | None:
        """Add a request, or return the limit that forbids it. A frag that has been asked for already costs nothing."""
        database, now = self._database, time.time()
        with database.transaction():
            if self._where("match = ? AND frag = ? AND state != 'failed'", (match, frag)):
                return None
            recent = self._where("asked BETWEEN ? AND ?", (now - HOUR, now + HOUR))
            if sum(one.visitor == visitor for one in recent) >= limits.each:
                return Limit.VISITOR
            if len(recent) >= limits.overall or len(self.unfinished()) >= limits.waiting:
                return Limit.OVERALL
            database.change(
                "INSERT INTO requests (match, frag, asked, visitor, state) VALUES (?, ?, ?, ?, 'waiting')",
                (match, frag, now, visitor),
            )
        return None

    def in_state(self, *states: RequestState) -> list[FilmRequest]:
        """The oldest first."""
        return self._where(f"state IN ({', '.join('?' * len(states))})", states)

    def unfinished(self) -> list[FilmRequest]:
        return self.in_state(RequestState.WAITING, RequestState.FILMING, RequestState.HELD)

    def of_match(self, match: int) -> list[FilmRequest]:
        return self._where("match = ?", (match,))

    def filmed_by(self, job: int) -> FilmRequest | None:
        return next(iter(self._where("job = ?", (job,))), None)

    def update(self, request: FilmRequest, state: RequestState, job: int | None = None, clip: str = "") -> None:
        """A `job` or `clip` that is left out stays as it was."""
        self._database.change(
            "UPDATE requests SET state = ?, job = coalesce(?, job), clip = coalesce(nullif(?, ''), clip) WHERE id = ?",
            (state, job, clip, request.id),
        )

    def _where(self, condition: str, parameters: Parameters) -> list[FilmRequest]:
        rows = self._database.rows(f"SELECT * FROM requests WHERE {condition} ORDER BY id", parameters)
        return [FilmRequest(**row) for row in rows]
