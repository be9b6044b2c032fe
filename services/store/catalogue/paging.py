"""Pages of results, and the filters that every list takes."""

import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from fragreel.services.store.database import Database

Item = TypeVar("Item")

FACETS = ("server", "map", "mod")


class Condition(NamedTuple):
    """A piece of SQL, and a value for each `?` in it."""

    sql: str
    values: Sequence[object] = ()


def all_of(*conditions: Condition) -> Condition:
    sql = " AND ".join(f"({one.sql})" for one in conditions) or "1"
    return Condition(sql, [value for one in conditions for value in one.values])


class Filters(NamedTuple):
    """Which matches count. An empty one lets all through. `since` is in seconds from 1970."""

    server: str = ""
    map: str = ""
    mod: str = ""
    since: float = 0.0

    def on(self, match: str) -> list[Condition]:
        """For a table that has `played`, and a match's job in the column `match`."""
        own = all_of(*(Condition(f"{name} = ?", [value]) for name in FACETS if (value := getattr(self, name))))
        among = Condition(f"+{match} IN (SELECT job FROM matches WHERE {own.sql})", own.values)
        return [among] * bool(own.values) + [Condition("played >= ?", [self.since])] * bool(self.since)


EVERY_MATCH = Filters()


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    number: int
    total: int
    size: int

    @classmethod
    def of(cls, everything: Sequence[Item], number: int, size: int) -> "Page[Item]":
        return cls(everything[(number - 1) * size : number * size], number, len(everything), size)

    @property
    def last(self) -> int:
        return max(math.ceil(self.total / self.size), 1)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size


def page_of_rows(database: Database, query: Condition, order: Condition, number: int, size: int) -> Page[sqlite3.Row]:
    offset = (number - 1) * size
    rows = database.rows(
        f"{query.sql} ORDER BY {order.sql} LIMIT ? OFFSET ?", [*query.values, *order.values, size, offset]
    )
    is_last = 0 < len(rows) < size or not (rows or offset)
    total = offset + len(rows) if is_last else database.value(f"SELECT count(*) FROM ({query.sql})", query.values)
    return Page(rows, number, total, size)
