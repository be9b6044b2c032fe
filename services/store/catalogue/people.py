"""The players whom the gallery may name, each under all their names, and their records."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fragreel.services.base.names import plain_name
from fragreel.services.store.catalogue.paging import EVERY_MATCH, Condition, Filters, Page, all_of
from fragreel.services.store.database import Database

PLAYERS_A_PAGE = 60
MAX_SEARCH_WORDS = 8

# Every query goes through one of these two.
_SHOWN_LINE = "hidden = 0 AND (published AND scored OR clips > 0)"
_SHOWN_NAME = f"(SELECT job FROM lines WHERE player = players.id AND {_SHOWN_LINE} ORDER BY job DESC LIMIT 1)"


class GalleryPlayer(NamedTuple):
    """`id` is that of any of their names, and None for a name that has no page."""

    id: int | None
    name: str


class PlayerRecord(NamedTuple):
    """`played` is when their last match ended, and `plays` counts the stories in the gallery that are theirs."""

    player: GalleryPlayer
    matches: int = 0
    wins: int = 0
    losses: int = 0
    ties: int = 0
    kills: int = 0
    deaths: int = 0
    captures: int = 0
    played: float | None = None
    plays: int = 0


class PlayedMatch(NamedTuple):
    """`outcome` is 1 for a win, 0 for a tie and -1 for a loss. A match with no `clips` left has no page."""

    match: int
    map: str
    played: float
    clips: int
    outcome: int | None
    kills: int
    deaths: int


RANKINGS: Mapping[str, Callable[[PlayerRecord], tuple[int, ...]]] = {
    "wins": lambda one: (one.wins, one.kills),
    "frags": lambda one: (one.kills, -one.deaths),
    "plays": lambda one: (one.plays, one.kills),
    "matches": lambda one: (one.matches,),
}


def search_words(search: str) -> list[str]:
    return plain_name(search).split()[:MAX_SEARCH_WORDS]


def names_of(people: Sequence[int]) -> Condition:
    """A query for the IDs of these players' names."""
    return Condition(f"SELECT id FROM players WHERE person IN ({', '.join('?' * len(people))})", people)


class People:
    """A `person` is the number that all of one player's names share."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def person(self, number: int) -> int | None:
        """Whose name has this ID, if they may be shown."""
        person = self._database.value("SELECT person FROM players WHERE id = ?", [number])
        return person if self.names(person) else None

    def names(self, person: int) -> list[str]:
        """The latest first."""
        query = f"SELECT name, {_SHOWN_NAME} AS job FROM players WHERE person = ? AND job ORDER BY job DESC, id"
        return [row["name"] for row in self._database.rows(query, [person])]

    def players(self, people: Iterable[int]) -> list[GalleryPlayer]:
        """Each has the name that `aliases` give them, or else their latest."""
        listed = self._listed()
        return [GalleryPlayer(person, listed.get(person) or self.names(person)[0]) for person in people]

    def linked(self, names: Iterable[str]) -> dict[str, GalleryPlayer]:
        query = f"SELECT person FROM players WHERE name = ? AND {_SHOWN_NAME}"
        return {name: GalleryPlayer(self._database.value(query, [name]) or None, name) for name in names}

    def called(self, text: str) -> list[int]:
        """Those whose name this is, with or without a clan tag. `text` is as from `search_words`."""
        query = f"SELECT DISTINCT person FROM players WHERE (folded = :text OR stem = :text) AND {_SHOWN_NAME}"
        found = [row[0] for row in self._database.rows(query, {"text": text})]
        return found or [person for person, name in self._listed(text).items() if self.names(person)]

    def ranked(
        self, page: int, by: str, filters: Filters = EVERY_MATCH, search: str = "", size: int = PLAYERS_A_PAGE
    ) -> Page[PlayerRecord]:
        """`by` is one of `RANKINGS`. `search` may be any part of any of a player's names."""
        conditions = []
        if words := search_words(search):
            fit = all_of(Condition(_SHOWN_NAME), *(Condition("instr(folded, ?)", [word]) for word in words))
            people = {row[0] for row in self._database.rows(f"SELECT person FROM players WHERE {fit.sql}", fit.values)}
            conditions = [names_of(sorted(people.union(self.called(" ".join(words)))))]
        records = sorted(self._records(filters, *conditions), key=RANKINGS[by], reverse=True)
        found = Page.of(records, page, size)
        players = self.players(one.player.id or 0 for one in found.items)
        return replace(found, items=[one._replace(player=own) for one, own in zip(found.items, players, strict=True)])

    def record(self, person: int) -> PlayerRecord:
        [record], [player] = self._records(EVERY_MATCH, names_of([person])), self.players([person])
        return record._replace(player=player)

    def latest_matches(self, person: int, limit: int) -> list[PlayedMatch]:
        own = names_of([person])
        latest = f"SELECT * FROM lines WHERE player IN ({own.sql}) AND scored AND {_SHOWN_LINE} ORDER BY played DESC"
        rows = self._database.rows(
            f"SELECT job, map, matches.played, matches.clips, outcome, kills, deaths FROM ({latest} LIMIT ?)"
            " JOIN matches USING (job) ORDER BY 3 DESC",
            [*own.values, limit],
        )
        return [PlayedMatch(*row) for row in rows]

    def _records(self, filters: Filters, names: Condition | None = None) -> list[PlayerRecord]:
        """In the order of their names, and as yet with no name. `names` is a query for the IDs of those wanted."""

        def among(column: str) -> list[Condition]:
            return [Condition(f"{column} IN ({names.sql})", names.values)] if names else []

        lines = all_of(Condition(_SHOWN_LINE), *filters.on("job"), *among("player"))
        rows = self._database.rows(
            "SELECT person, sum(a), sum(b), sum(c), sum(d), sum(e), sum(f), sum(g), max(h) FROM (SELECT player,"
            " count(*) FILTER (WHERE scored OR seat < 0) a, count(*) FILTER (WHERE outcome = 1) b,"
            " count(*) FILTER (WHERE outcome = -1) c, count(*) FILTER (WHERE outcome = 0) d, sum(kills) e,"
            " sum(deaths) f, sum(captures) g, max(played) FILTER (WHERE seat IS NOT NULL) h"
            f" FROM lines WHERE {lines.sql} GROUP BY player) JOIN players ON id = player"
            " GROUP BY person ORDER BY min(stem), person",
            lines.values,
        )
        stories = all_of(
            Condition("shown = 1 AND withheld = 0 AND kind = 'story'"), *filters.on("match"), *among("star")
        )
        by_star = (
            f"SELECT star, count(*) AS plays FROM clips INDEXED BY clips_by_star WHERE {stories.sql} GROUP BY star"
        )
        query = f"SELECT person, sum(plays) FROM ({by_star}) JOIN players ON id = star GROUP BY person"
        plays = dict(map(tuple, self._database.rows(query, stories.values)))
        return [PlayerRecord._make((GalleryPlayer(one, ""), *rest, plays.get(one, 0))) for one, *rest in rows]

    def _listed(self, name: str = "") -> dict[int, str]:
        """The name that `aliases` give each person. With a `name` as from `search_words`, only whoever has that."""
        rows = self._database.rows("SELECT person, listed FROM players WHERE listed != ''")
        return {person: listed for person, listed in rows if name in ("", plain_name(listed))}
