"""Every name that the gallery knows, and which of them are one player's."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence

from fragreel.services.base.names import is_called, is_listed_as, one_players_names, plain_name, stem
from fragreel.services.store.database import Database

_FORMER = "NOT scored AND seat >= 0"  # as in the index
_CHANGES = (
    "SELECT 1 FROM players WHERE person = 0",
    "SELECT 1 FROM lines JOIN players ON id = player WHERE job = :job GROUP BY person HAVING count(DISTINCT seat) > 1",
    "SELECT 1 FROM lines AS own WHERE job = :job"
    f" AND EXISTS (SELECT 1 FROM lines INDEXED BY former_names WHERE player = own.player AND {_FORMER})",
)
"""A name is new; two who were taken for one player have met; a name is one that was changed in some match."""


def with_listed_names(names: Iterable[str], aliases: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """Followed by the other names that the `aliases` setting gives those players."""
    found = dict.fromkeys(names)
    for listed in ([name, *others] for name, others in aliases.items()):
        if any(is_called(alias, typed) or is_listed_as(typed, alias) for alias in listed for typed in found):
            found |= dict.fromkeys(listed)
    return tuple(found)


class PlayerStore:
    """A name keeps its ID for good, so the address of a player's page outlasts any regrouping."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, names: Iterable[str]) -> dict[str, int]:
        """A name that is new is added, and belongs to nobody until `regroup_after` is called."""
        known, add = "SELECT id FROM players WHERE name = ?", "INSERT INTO players (name, folded) VALUES (?, '')"
        return {name: self._database.value(known, [name]) or self._database.change(add, [name]) for name in names}

    def aliases(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, alias in self._database.rows("SELECT name, alias FROM aliases ORDER BY rowid"):
            found.setdefault(name, []).extend([alias] * (alias != name))
        return found

    def set_aliases(self, aliases: Mapping[str, Sequence[str]]) -> None:
        """Follow the `aliases` setting, which gives each player's other names."""
        with self._database.transaction():
            self._database.change("DELETE FROM aliases")
            for name, others in aliases.items():
                for alias in (name, *others):
                    self._database.change("INSERT INTO aliases VALUES (?, ?)", (name, alias))
            self.regroup()

    def with_aliases(self, names: Collection[str]) -> tuple[str, ...]:
        """Names as a person typed them, such as opt-outs, followed by the other names of those players."""
        if not names:
            return ()
        players: dict[int, list[str]] = {}
        for person, name in self._database.rows(
            "SELECT person, name FROM players WHERE person IN (SELECT person FROM players WHERE person != id)"
        ):
            players.setdefault(person, []).append(name)
        found = dict.fromkeys(names)
        for group in players.values():
            others = [name for name in group if not any(is_called(name, typed) for typed in names)]
            found |= dict.fromkeys(others if len(others) < len(group) else ())
        return with_listed_names(found, self.aliases())

    def regroup_after(self, job: int) -> None:
        """For a job that has gained names."""
        if any(self._database.rows(query, {"job": job}) for query in _CHANGES):
            self.regroup()

    def regroup(self) -> None:
        with self._database.transaction():
            rows = {row["name"]: row for row in self._database.rows("SELECT * FROM players ORDER BY id")}

            def have_met(players: Collection[set[str]]) -> bool:
                return self._have_met([[rows[name]["id"] for name in one if name in rows] for one in players])

            aliases = self.aliases()
            for names in one_players_names(list(rows), aliases, self._former_names(), have_met):
                own = [rows[name] for name in names if name in rows]
                person, listed = min(row["id"] for row in own), next((name for name in aliases if name in names), "")
                for row in (row for row in own if (row["person"], row["listed"]) != (person, listed)):
                    self._database.change(
                        "UPDATE players SET person = ?, listed = ?, folded = ?, stem = ? WHERE id = ?",
                        (person, listed, plain_name(row["name"]), stem(row["name"]), row["id"]),
                    )

    def _former_names(self) -> dict[str, list[str]]:
        """Each name that was only ever changed to another in its match, with those others."""
        found: dict[str, list[str]] = {}
        for former, later in self._database.rows(
            "SELECT (SELECT name FROM players WHERE id = former.player), name"
            f" FROM (SELECT player, job, seat FROM lines WHERE {_FORMER}) AS former"
            " CROSS JOIN lines AS later USING (job, seat) JOIN players ON id = later.player WHERE later.scored"
            " AND NOT EXISTS (SELECT 1 FROM lines WHERE player = former.player AND (scored OR seat < 0))"
        ):
            found.setdefault(former, []).append(later)
        return found

    def _have_met(self, players: Sequence[Sequence[int]]) -> bool:
        query = (
            "SELECT 1 FROM json_each(?) AS one CROSS JOIN json_each(one.value) AS name CROSS JOIN lines"
            " ON player = name.value WHERE seat IS NOT NULL"
            " GROUP BY job HAVING min(one.key) != max(one.key) AND min(seat) != max(seat) LIMIT 1"
        )
        return bool(self._database.rows(query, [json.dumps(players)]))
