"""The players whom the gallery may name, each under all their names, and their records."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fragreel.core.results import ANONYMOUS
from fragreel.services.base.names import plain_name
from fragreel.services.store.catalogue.paging import Condition, Filters, Page, all_of
from fragreel.services.store.database import Database

PLAYERS_A_PAGE = 60
MAX_SEARCH_WORDS = 8

# Every query goes through one of these two.
_SHOWN_LINE = "hidden = 0 AND (published AND scored OR clips > 0)"
_SHOWN_NAME = f"(SELECT job FROM lines WHERE player = players.id AND {_SHOWN_LINE} ORDER BY job DESC LIMIT 1)"
_FIGURES = {
    "matches": "count(*) FILTER (WHERE scored OR seat < 0)",
    "wins": "count(*) FILTER (WHERE outcome = 1)",
    "losses": "count(*) FILTER (WHERE outcome = -1)",
    "ties": "count(*) FILTER (WHERE outcome = 0)",
    "kills": "sum(kills)",
    "deaths": "sum(deaths)",
    "captures": "sum(captures)",
    "plays": "sum(plays)",
    "played": "max(played) FILTER (WHERE seat IS NOT NULL)",
}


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
    """`outcome` is 1 for a win, 0 for a tie and -1 for a loss."""

    match: int
    map: str
    played: float
    outcome: int | None
    kills: int
    deaths: int


RANKINGS: Mapping[str, Callable[[PlayerRecord], tuple[int, ...]]] = {
    "wins": lambda one: (one.wins, one.kills, -one.deaths),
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

    def person(self, number: int) -> int:
        """Whose name has this ID, or 0."""
        return self._database.value("SELECT person FROM players WHERE id = ?", [number])

    def names(self, person: int) -> list[str]:
        """The latest first."""
        query = f"SELECT name, {_SHOWN_NAME} AS job FROM players WHERE person = ? AND job ORDER BY job DESC, id"
        return [row["name"] for row in self._database.rows(query, [person])]

    def players(self, people: Iterable[int]) -> list[GalleryPlayer]:
        """Each has the name that `aliases` give them, or else their latest."""
        listed = self._listed()
        return [GalleryPlayer(person, listed.get(person) or [*self.names(person), ANONYMOUS][0]) for person in people]

    def linked(self, names: Iterable[str]) -> dict[str, GalleryPlayer]:
        query = f"SELECT person FROM players WHERE name = ? AND {_SHOWN_NAME}"
        return {name: GalleryPlayer(self._database.value(query, [name]) or None, name) for name in names}

    def called(self, text: str) -> list[int]:
        """Those whose name this is, with or without a clan tag. `text` is as from `search_words`."""
        query = f"SELECT DISTINCT person FROM players WHERE (folded = :text OR stem = :text) AND {_SHOWN_NAME}"
        found = [row[0] for row in self._database.rows(query, {"text": text})]
        return found or [person for person in self._listed(text) if self.names(person)]

    def leaders(self, page: int, by: str, filters: Filters, size: int = PLAYERS_A_PAGE) -> Page[PlayerRecord]:
        """`by` is one of `RANKINGS`. To be in a weekly reel, or in a film added by hand, is not to have played."""
        records = self._records(("matches", "wins", "kills", "deaths", "plays"), *filters.on("job"))
        records = [one for one in records if one.matches or one.plays]
        return self._named(Page.of(sorted(records, key=RANKINGS[by], reverse=True), page, size))

    def regulars(self, page: int, filters: Filters, search: str) -> Page[PlayerRecord]:
        """Those with the most matches first. `search` may be any part of any of a player's names."""
        records = self._records(("matches", "played"), *filters.on("job"))
        if words := search_words(search):
            fit = all_of(*(Condition("instr(folded, ?)", [word]) for word in words), Condition(_SHOWN_NAME))
            people = {row[0] for row in self._database.rows(f"SELECT person FROM players WHERE {fit.sql}", fit.values)}
            people.update(self.called(" ".join(words)))
            records = [one for one in records if one.player.id in people]
        return self._named(Page.of(sorted(records, key=RANKINGS["matches"], reverse=True), page, PLAYERS_A_PAGE))

    def record(self, person: int) -> PlayerRecord | None:
        own = names_of([person])
        records = self._records(_FIGURES, Condition(f"player IN ({own.sql})", own.values))
        return next(iter(self._named(Page.of(records, 1, 1)).items), None)

    def latest_matches(self, person: int, limit: int) -> list[PlayedMatch]:
        own = names_of([person])
        latest = f"SELECT * FROM lines WHERE player IN ({own.sql}) AND scored AND {_SHOWN_LINE} ORDER BY played DESC"
        rows = self._database.rows(
            f"SELECT job, map, matches.played, outcome, kills, deaths FROM ({latest} LIMIT ?)"
            " JOIN matches USING (job) ORDER BY 3 DESC",
            [*own.values, limit],
        )
        return [PlayedMatch(*row) for row in rows]

    def _records(self, figures: Collection[str], *conditions: Condition) -> list[PlayerRecord]:
        """In the order of their names, as yet with no name, and with only these `figures`, since each takes time."""
        lines = all_of(*conditions, Condition(_SHOWN_LINE))
        of_names = ", ".join(f"{_FIGURES[name]} AS {name}" for name in figures)
        of_people = ", ".join(f"{'max' if name == 'played' else 'sum'}({name})" for name in figures)
        rows = self._database.rows(
            f"SELECT person, {of_people} FROM (SELECT player, {of_names} FROM lines WHERE {lines.sql} GROUP BY player)"
            " JOIN players ON id = player GROUP BY person ORDER BY min(stem), person",
            lines.values,
        )
        return [PlayerRecord(GalleryPlayer(one, ""), **dict(zip(figures, rest, strict=True))) for one, *rest in rows]

    def _named(self, page: Page[PlayerRecord]) -> Page[PlayerRecord]:
        players = self.players(one.player.id or 0 for one in page.items)
        return replace(page, items=[one._replace(player=own) for one, own in zip(page.items, players, strict=True)])

    def _listed(self, name: str = "") -> dict[int, str]:
        """The name that `aliases` give each person. With a `name` as from `search_words`, only whoever has that."""
        rows = self._database.rows("SELECT person, listed FROM players WHERE listed != ''")
        return {person: listed for person, listed in rows if name in ("", plain_name(listed))}
