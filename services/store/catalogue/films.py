"""The clips and matches that the gallery may show. Every query of clips goes through `_VISIBLE`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fragreel.core.results import MatchSummary
from fragreel.services.store.catalogue.paging import EVERY_MATCH, FACETS, Condition, Filters, Page, all_of, page_of_rows
from fragreel.services.store.catalogue.people import People, names_of, search_words
from fragreel.services.store.clips import Clip, ClipKind, read_receipt
from fragreel.services.store.database import Database
from fragreel.services.store.records import public_record

CLIPS_A_PAGE, MATCHES_A_PAGE = 24, 8

_VISIBLE = "shown = 1 AND withheld = 0"
_LISTED = "clips > 0 OR decided AND published"
_NEWEST = "played DESC, job, rank"
_BEST = f"score DESC, {_NEWEST}"


class GalleryEntry(NamedTuple):
    """A clip. `job` made it, in the `folder` of its key. `match` is None for a film that is of no one match."""

    key: str
    clip: Clip
    job: int
    folder: str
    match: int | None
    map: str
    server: str
    played: float


class GalleryMatch(NamedTuple):
    """It has entries, with any recap first, or a record. `has_demo` says whether more of it can be filmed."""

    number: int
    map: str
    mod: str
    server: str
    played: float
    has_demo: bool
    entries: list[GalleryEntry]
    record: MatchSummary | None


class Search(NamedTuple):
    """What was typed, understood: the `people` whom it names, and what a clip must meet."""

    people: Sequence[int] = ()
    conditions: Sequence[Condition] = ()


EVERY_CLIP = Search()


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.people = People(database)

    def count(self) -> int:
        return self._database.value("SELECT count(*) FROM clips INDEXED BY clips_by_pattern WHERE " + _VISIBLE)

    def clip(self, key: str) -> GalleryEntry | None:
        return next(iter(self._entries("clips.key = ?", [key])), None)

    def match(self, number: int) -> GalleryMatch | None:
        rows = self._database.rows(
            "SELECT job, matches.map, mod, matches.server, matches.played, demo != '' AND coalesce(bytes, 1) > 0"
            " FROM matches JOIN jobs ON id = job WHERE job = ? AND published",
            [number],
        )
        entries, record = self._entries("match = ?", [number]), public_record(self._database, number)
        return GalleryMatch._make((*rows[0], entries, record)) if rows and (entries or record) else None

    def matches(self, page: int, filters: Filters = EVERY_MATCH) -> Page[GalleryMatch]:
        wanted = all_of(Condition(_LISTED), *filters.on("job"))
        query = Condition(f"SELECT job FROM matches WHERE {wanted.sql}", wanted.values)
        found = page_of_rows(self._database, query, Condition("played DESC, job"), page, MATCHES_A_PAGE)
        matches = [match for row in found.items if (match := self.match(row["job"]))]
        return Page(matches, page, found.total, found.size)

    def last_played(self, filters: Filters) -> float:
        """When the latest match that counts ended, or 0."""
        wanted = all_of(Condition("published"), *filters.on("job"))
        return self._database.value(
            f"SELECT played FROM matches WHERE {wanted.sql} ORDER BY 1 DESC LIMIT 1", wanted.values
        )

    def stories(
        self,
        page: int,
        search: Search = EVERY_CLIP,
        filters: Filters = EVERY_MATCH,
        pattern: str = "",
        best: bool = False,
    ) -> Page[GalleryEntry]:
        """The newest or the `best` first."""
        wanted = [*search.conditions, *filters.on("match"), *[Condition("pattern = ?", [pattern])] * bool(pattern)]
        index = "clips_by_score" if best and not search.conditions else "clips_by_time"
        return self._page(wanted, Condition(_BEST if best else _NEWEST), page, index=index)

    def best_plays(self, filters: Filters, limit: int) -> Sequence[GalleryEntry]:
        wanted = all_of(Condition(f"{_VISIBLE} AND kind = 'story'"), *filters.on("match"))
        query = f"SELECT key FROM clips INDEXED BY clips_by_score WHERE {wanted.sql} ORDER BY {_BEST} LIMIT ?"
        return [entry for row in self._database.rows(query, [*wanted.values, limit]) if (entry := self.clip(row[0]))]

    def films_of(self, person: int, page: int, best: bool) -> Page[GalleryEntry]:
        """All that they are in. Their `best` are their own plays, and then those of others."""
        own = names_of([person])
        order = Condition(f"star IN ({own.sql}) IS 1 DESC, {_BEST}", own.values) if best else Condition(_NEWEST)
        return self._page([_showing([person])], order, page, index="clips_by_time")

    def weekly_reel(self, since: float) -> GalleryEntry | None:
        reels = f"SELECT key FROM clips INDEXED BY clips_by_kind WHERE {_VISIBLE} AND kind = ? AND played >= ?"
        rows = self._database.rows(f"{reels} ORDER BY {_NEWEST} LIMIT 1", [ClipKind.WEEKLY, since])
        return self.clip(rows[0][0]) if rows else None

    def search(self, text: str) -> Search:
        """A player's name means the clips that they are in, under any name. `#name` is also a kind of story.

        Other words may be any part of a clip's title, description, players, map or server.
        """
        people, conditions = list[int](), []
        for term, called in self._terms(search_words(text)):
            people += called
            conditions.append(self._named(term, called) if called else Condition("instr(words, ?)", [term]))
        return Search(list(dict.fromkeys(people)), conditions)

    def patterns(self) -> list[tuple[str, int]]:
        """The kinds of story and how many there are of each, the commonest first."""
        query = f"SELECT pattern, count(*) FROM clips WHERE {_VISIBLE} GROUP BY pattern ORDER BY 2 DESC, 1"
        return [(row[0], row[1]) for row in self._database.rows(query)]

    def facets(self, filters: Filters) -> dict[str, list[str]]:
        """The values of each of `FACETS` that the other filters leave, the commonest first."""
        rows = self._database.rows(f"SELECT server, map, mod, count(*) FROM matches WHERE {_LISTED} GROUP BY 1, 2, 3")
        counts = {name: Counter[str]() for name in FACETS}
        for row in rows:
            misfits = {name for name in FACETS if getattr(filters, name) not in ("", row[name])}
            for name in (name for name in FACETS if row[name] and misfits <= {name}):
                counts[name][row[name]] += row[3]
        return {name: [value for value, _ in values.most_common()] for name, values in counts.items()}

    def youtube_link(self, entry: GalleryEntry) -> str:
        return read_receipt(self._database, entry.job, "YouTube", entry.key).get("link", "")

    def _named(self, term: str, people: Sequence[int]) -> Condition:
        """A player who is named like a map, a server or a kind of story does not hide those from a search."""
        sql, values = _showing(people)
        matches = "SELECT job FROM matches WHERE ? IN (lower(map), lower(server))"
        if self._database.rows(f"{matches} LIMIT 1", [term]):
            sql, values = f"{sql} OR match IN ({matches})", [*values, term]
        return Condition(f"{sql} OR pattern = ?", [*values, term[1:]]) if term[0] == "#" else Condition(sql, values)

    def _terms(self, words: list[str]) -> Iterator[tuple[str, list[int]]]:
        """Each word, or the longest run of words that is a name, with whose it is."""
        while words:
            runs = ((size, self.people.called(" ".join(words[:size]))) for size in range(len(words), 0, -1))
            size, called = next((run for run in runs if run[1]), (1, []))
            yield " ".join(words[:size]), called
            words = words[size:]

    def _page(self, wanted: Sequence[Condition], order: Condition, page: int, index: str) -> Page[GalleryEntry]:
        """Each index holds all that its queries need, which is several times faster than reading the rows."""
        condition = all_of(Condition(_VISIBLE), *wanted)
        query = Condition(f"SELECT key FROM clips INDEXED BY {index} WHERE {condition.sql}", condition.values)
        found = page_of_rows(self._database, query, order, page, CLIPS_A_PAGE)
        return Page([entry for row in found.items if (entry := self.clip(row["key"]))], page, found.total, found.size)

    def _entries(self, condition: str, values: Sequence[object]) -> list[GalleryEntry]:
        # The plus keeps SQLite from choosing the index of all visible clips over the narrow one.
        rows = self._database.rows(
            "SELECT clips.key, content, clips.job, own.key, matches.job, game.map, game.server, clips.played FROM clips"
            " JOIN jobs AS own ON own.id = clips.job JOIN jobs AS game ON game.id = match"
            f" LEFT JOIN matches ON matches.job = match WHERE +{_VISIBLE} AND {condition}"
            " ORDER BY kind != 'recap', kind = 'requested', clips.job, rank",
            values,
        )
        return [GalleryEntry(key, Clip.model_validate_json(content), *rest) for key, content, *rest in rows]


def _showing(people: Sequence[int]) -> Condition:
    return Condition(" OR ".join(["instr(people, ?)"] * len(people)), [f" {person} " for person in people])
