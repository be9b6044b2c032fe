"""`data-2` is what version 2 wrote for the sample match. Its listing has less of each event."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fragreel.services.store.database import Database
from fragreel.services.store.records import RecordStore

HERE, KEY = Path(__file__).parent, "62151643203c"
VERSIONS = {1: HERE.parent / "daemon/fixtures/database-1-in-use.sql", 2: HERE / "data-2/database.sql"}


def write_old(rig, version, more=""):
    rig.data.films(KEY).mkdir(parents=True)
    shutil.copy(HERE / "data-2/highlights.json", rig.data.films(KEY))
    with closing(sqlite3.connect(rig.data.database)) as connection:
        connection.executescript(VERSIONS[version].read_text("utf-8") + more)


def scoreboard(rig, number):
    rows = rig.page(f"/matches/{number}").xpath('//table[@aria-label="Scoreboard"]/tbody/tr')
    return [" ".join(cell.text_content().strip() for cell in row) for row in rows]


@pytest.mark.parametrize("version", VERSIONS)
def test_an_upgraded_database_has_the_indexes_and_triggers_of_a_new_one(rig, tmp_path, version):
    def shape(database):
        rows = database.rows("SELECT name, sql FROM sqlite_master WHERE type IN ('index', 'trigger') AND sql != ''")
        return {name: sql.split() for name, sql in rows}

    write_old(rig, version)
    with closing(Database(tmp_path / "new.db")) as new:
        assert shape(rig.store.database) == shape(new)


def test_a_match_of_version_2_shows_its_frags_and_when_its_clips_happened_but_claims_no_result(rig):
    write_old(rig, 2)
    match = rig.page("/matches/1")
    assert scoreboard(rig, 1) == [  # the game's points, frags, deaths, captures
        *("Emberwick 30 3 1 1", "Mothball 29 4 3 1", "Tinfoil 26 4 0 0"),
        *("Wobblegong 17 2 2 1", "Kazoo 11 1 6 0", "Frostbyte 10 1 4 0"),
    ]
    assert (match.findtext(".//h1"), "no result was recorded" in match.text_content()) == ("sundown", True)
    assert match.xpath('//a[@class="mark"]/title/text()')[0] == "0:17 Emberwick rockets Frostbyte out of the air"
    assert (len(match.xpath('//ol[@class="frags"]/li')), len(match.xpath('//a[@class="card"]'))) == (16, 4)
    assert len(rig.page("/leaderboard?period=all").xpath('//a[@class="card"]')) == 3  # The reel is no play.


@pytest.mark.parametrize(("version", "name"), [(1, "Ana"), (2, "Tinfoil")])
def test_a_players_old_address_is_still_theirs(rig, version, name):
    write_old(rig, version)
    with closing(sqlite3.connect(rig.data.database)) as connection:
        [(number,)] = connection.execute("SELECT id FROM players WHERE name = ?", [name])
    assert rig.page(f"/players/{number}").findtext(".//h1") == name


def test_what_version_1_held_back_stays_unseen_and_what_expired_still_counts(rig):
    write_old(rig, 1)
    assert scoreboard(rig, 2) == ["Ana 1 0", "Bo 0 1"]
    listed = rig.page("/players").xpath('//ul[@class="players"]//a')
    assert [(one.findtext("strong"), one.findtext("small")[0]) for one in listed] == [
        *(("Ana", "2"), ("Bo", "2"), ("Cy", "1"), ("Shy", "1"))
    ]


def test_whoever_was_forgotten_is_on_no_old_scoreboard_nor_is_a_name_that_may_be_theirs(rig):
    write_old(rig, 2, "INSERT INTO forgotten VALUES ('kazoo');")
    named = {row.split()[0] for row in scoreboard(rig, 1)}
    assert named == {"Player", "Mothball", "Emberwick", "Tinfoil"}  # those who fought Kazoo


def test_an_upgrade_that_is_cut_short_is_finished_by_the_next_start(rig, monkeypatch):
    write_old(rig, 2)
    with monkeypatch.context() as patch:
        patch.setattr(RecordStore, "put", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            _ = rig.store
    assert (len(rig.shown()), len(scoreboard(rig, 1))) == (4, 6)
