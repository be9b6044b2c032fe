"""How each match went, and who played in it. What leaves here has nobody in it who opts out."""

import json
from collections.abc import Collection, Iterable
from enum import IntEnum

from pydantic import TypeAdapter

from fragreel.core.results import MatchSummary, PlayerSummary
from fragreel.services.base.names import is_called, mentions
from fragreel.services.store.database import Database
from fragreel.services.store.jobs import Job
from fragreel.services.store.players import PlayerStore

_RECORD = TypeAdapter(MatchSummary)
_FIGURES = "(outcome, kills, deaths, captures)"


class Withheld(IntEnum):
    NO = 0
    OPTED_OUT = 1  # for as long as someone in it opts out
    REMOVED = 2  # for good
    REPLACED = 3  # by filming its match again


def public_record(database: Database, match: int) -> MatchSummary | None:
    rows = database.rows("SELECT coalesce(public, content) FROM records WHERE job = ?", [match])
    return _RECORD.validate_json(rows[0][0]) if rows else None


class RecordStore:
    def __init__(self, database: Database, players: PlayerStore) -> None:
        self._database, self._players = database, players

    def put(
        self, job: Job, record: MatchSummary, opt_outs: Collection[str], *, recalled: bool = False, restore: bool = True
    ) -> None:
        """Keep a match's record, in place of any earlier one. Nothing of it is shown until it is published.

        One that is `recalled` was put together from a list of deaths, which does not say who changed their name.
        """
        change = self._database.change
        with self._database.transaction():
            self.add_match(job)
            facts = record.mod, record.outcome.is_result, job.id
            change("UPDATE matches SET mod = ?, decided = ? WHERE job = ?", facts)
            teams = json.dumps([side.name for side in record.sides if side.is_team and side.name != side.key])
            change(
                "INSERT INTO records (job, recalled, teams, content) VALUES (?, ?, ?, ?) ON CONFLICT (job) DO UPDATE"
                " SET recalled = excluded.recalled, teams = excluded.teams, content = excluded.content",
                (job.id, recalled, teams, _RECORD.dump_json(record).decode()),
            )
            change(f"UPDATE lines SET scored = 0, seat = -player, {_FIGURES} = (NULL, 0, 0, 0) WHERE job = ?", [job.id])
            scored = set[str]()
            for seat, player in enumerate(record.players):
                numbers = self.add_lines(job, _names(player))
                for number in (number for name, number in numbers.items() if name not in scored):
                    change("UPDATE lines SET seat = ? WHERE player = ? AND job = ?", (seat, number, job.id))
                if player.name and player.name not in scored:  # Of two with one name, only the first is counted.
                    scored.add(player.name)
                    figures = _outcome(record, player), player.kills, player.deaths, player.captures
                    change(
                        f"UPDATE lines SET scored = 1, {_FIGURES} = (?, ?, ?, ?) WHERE player = ? AND job = ?",
                        (*figures, numbers[player.name], job.id),
                    )
            if not recalled:  # Those come by the thousand, and are regrouped once.
                self._players.regroup_after(job.id)
            self.hide(job, opt_outs, restore=restore)

    def of(self, job: Job) -> MatchSummary | None:
        """With `Player` for each who opts out."""
        return public_record(self._database, job.id)

    def publish(self, job: Job) -> None:
        """Count a match in its players' records. Showing any clip of it does this too."""
        self._database.change("UPDATE matches SET published = 1 WHERE job = ?", [job.id])

    def hide(self, job: Job, opt_outs: Collection[str], *, for_good: bool = False, restore: bool = True) -> bool:
        """Leave these players out of a match's record, under each name that they used in it.

        To `restore` is to take `opt_outs` for all that apply, so that whoever is no longer among them returns, unless
        they were hidden `for_good`. Returns whether what may be shown of the record has changed.
        """
        database, why = self._database, Withheld.REMOVED if for_good else Withheld.OPTED_OUT
        stays = Withheld.REMOVED if restore and not for_good else Withheld.OPTED_OUT
        with database.transaction():
            query = "SELECT id, name, hidden FROM lines JOIN players ON id = player WHERE job = ?"
            lines = database.rows(query, [job.id])
            named = {line["name"] for line in lines if any(is_called(line["name"], typed) for typed in opt_outs)}
            query = "SELECT teams, hidden_teams, recalled FROM records WHERE job = ?"
            teams, were_hidden, is_recalled = next(iter(database.rows(query, [job.id])), ("[]", "{}", False))
            hidden_teams = {name: level for name, level in json.loads(were_hidden).items() if level >= stays}
            for team in (team for team in json.loads(teams) if mentions(team, opt_outs)):
                hidden_teams[team] = max(why, hidden_teams.get(team, why))
            if not (named or hidden_teams or were_hidden != "{}" or any(line["hidden"] for line in lines)):
                return False
            stored = database.rows("SELECT content, public FROM records WHERE job = ?", [job.id])
            record = _RECORD.validate_json(stored[0][0]) if stored else None
            named, unnamed = _with_other_names(named, record, is_recalled), set(hidden_teams)
            for number, name, level in lines:
                level = max(why * (name in named), level * (level >= stays))
                database.change("UPDATE lines SET hidden = ? WHERE player = ? AND job = ?", (level, number, job.id))
                unnamed |= {name} if level else set()
            public = _RECORD.dump_json(record.without(unnamed.__contains__)).decode() if record and unnamed else None
            database.change(
                "UPDATE records SET public = ?, hidden_teams = ? WHERE job = ?",
                (public, json.dumps(hidden_teams), job.id),
            )
        return bool(stored) and public != stored[0]["public"]

    def teams_named_after(self, job: Job, names: Collection[str]) -> list[str]:
        """The teams of a match that are named after any of these who played in it."""
        query = "SELECT value FROM records, json_each(teams) WHERE job = ?"
        teams = [team for (team,) in self._database.rows(query, [job.id]) if mentions(team, names)]
        query = "SELECT name FROM lines JOIN players ON id = player WHERE job = ?"
        players = self._database.rows(query, [job.id]) if teams else ()
        present = [typed for typed in names if any(is_called(name, typed) for (name,) in players)]
        return [team for team in teams if mentions(team, present)]

    def discount(self, job: Job) -> None:
        """Keep a record for its page, but leave it out of its players' figures."""
        query = f"UPDATE lines SET scored = 0, seat = NULL, {_FIGURES} = (NULL, 0, 0, 0) WHERE job = ?"
        self._database.change(query, [job.id])

    def is_published(self, job: Job) -> bool:
        return bool(self._database.value("SELECT published FROM matches WHERE job = ?", [job.id]))

    def next_recalled(self) -> int:
        """The job of the latest record that is `recalled`, and whose demo has not been tried, or 0."""
        return self._database.value("SELECT max(job) FROM records WHERE recalled = 1")

    def set_tried(self, job: Job) -> None:
        self._database.change("UPDATE records SET recalled = 2 WHERE job = ?", [job.id])

    def drop(self, job: Job) -> None:
        """For a job with no clips, whose match another job has taken over."""
        with self._database.transaction():
            for table in ("lines", "records", "matches"):
                self._database.change(f"DELETE FROM {table} WHERE job = ?", [job.id])

    def add_match(self, job: Job) -> None:
        self._database.change(
            "INSERT OR IGNORE INTO matches (job, played, server, map) SELECT id, played, server, map FROM jobs"
            " WHERE id = ?",
            [job.id],
        )

    def add_lines(self, job: Job, names: Iterable[str]) -> dict[str, int]:
        """Note that these names are in a job's match or films, and return their IDs.

        In a match, each is a player of their own until a record says otherwise.
        """
        numbers = self._players.ids(names)
        for number in numbers.values():
            self._database.change(
                "INSERT OR IGNORE INTO lines (player, job, seat, played, published)"
                " SELECT :player, id, CASE WHEN job THEN -:player END, jobs.played, coalesce(published, 0)"
                " FROM jobs LEFT JOIN matches ON job = id WHERE id = :job",
                {"player": number, "job": job.id},
            )
        return numbers


def _names(player: PlayerSummary) -> list[str]:
    return [name for name in dict.fromkeys((player.name, *player.names)) if name]


def _outcome(record: MatchSummary, player: PlayerSummary) -> int | None:
    """1 for a win, 0 for a tie, -1 for a loss, and None with no result."""
    if not record.outcome.is_result:
        return None
    if record.outcome.side is not None:
        return 1 if player.side == record.outcome.side else -1
    own = next((side.score for side in record.sides if side.key == player.side), None)
    return 0 if own == record.outcome.score else -1


def _with_other_names(names: set[str], record: MatchSummary | None, is_recalled: bool) -> set[str]:
    """In a record that is recalled, only those who fought a player are surely someone else."""
    if record is None:
        return names
    found = names.union(*(_names(player) for player in record.players if not names.isdisjoint(_names(player))))
    if is_recalled:
        fought = {frozenset((frag.killer, frag.victim)) for frag in record.frags}
        found |= {one.name for one in record.players for name in names if {one.name, name} not in fought}
    return found
