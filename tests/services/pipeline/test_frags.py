import json
import os
import shutil
from dataclasses import replace

import pytest
from command import fragreel
from duels import Duel

from fragreel.core import InputError
from fragreel.services.pipeline.cuts.cutfile import parse_cut
from fragreel.services.pipeline.frags import cache, index, reading
from fragreel.services.pipeline.frags.clips import clips_of_frags, title_of
from fragreel.services.pipeline.frags.records import DemoRecord, Frag, LevelRecord
from fragreel.services.pipeline.frags.search import FragQuery, find_frags

PLAIN = Frag(10, 10, "q2dm1", "Ana", 1, "Bo", "Railgun", "railgun", 300, 0, 0, 1, (), True)


@pytest.fixture(autouse=True)
def cache_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def demos(sample, tmp_path):
    (folder := tmp_path / "demos" / "older").mkdir(parents=True)
    (folder / "a.mvd2").write_bytes(Duel(sample, [1, 3], 4, seed=1).demo())
    (folder.parent / "b.mvd2").write_bytes(Duel(sample, [2], 3, seed=2, names=("[x]Cy\x1b[2J", "Ana")).demo())
    return folder.parent


@pytest.fixture
def reads(monkeypatch):
    names, open_source = [], reading.open_source
    monkeypatch.setattr(reading, "open_source", lambda path, games: names.append(path.name) or open_source(path, games))
    return names


@pytest.fixture
def search(sample, demos):
    def search(*flags, game=sample.game):
        status, out, err = fragreel("frags", demos, "-g", game, "--format", "json", *flags)
        assert status == 0, err
        return json.loads(out)

    return search


def found(*frags, **query):
    players = {frag.player: (frag.player_id,) for frag in frags}
    record = DemoRecord("f", (LevelRecord("q2dm1", 8, 31, "", ()),), players, frags)
    return find_frags({cache.cache_folder() / "a.dm2": record}, FragQuery(**query))


def test_folders_are_searched_and_the_hardest_frag_is_first(search):
    frags = search()
    assert sorted((os.path.split(one["demo"])[1], one["time"]) for one in frags) == [
        ("a.mvd2", 1),
        ("a.mvd2", 3),
        ("b.mvd2", 2),
    ]
    difficulties = [one["difficulty"] for one in frags]
    assert difficulties == sorted(difficulties, reverse=True) != [difficulties[0]] * 3
    assert search("--top", 1) == frags[:1]


def test_each_flag_narrows_the_search(search):
    frags = search()
    assert [one["victim"] for one in search("--player", "ana")] == ["Bo", "Bo"]
    assert (search("--weapon", "rail"), search("--weapon", "rl")) == (frags, [])
    farthest = max(frags, key=lambda one: one["distance"])
    assert search("--min-distance", farthest["distance"]) == [farthest]
    assert search("--min-difficulty", frags[0]["difficulty"]) == frags[:1]


def test_in_the_air_is_higher_than_a_jump():
    frags = [replace(PLAIN, victim_height=height) for height in (None, 45, 90)] + [replace(PLAIN, player_height=90)]
    assert [one.frag for one in found(*frags, in_air=True)] == [frags[2]]
    assert [one.frag for one in found(*frags, from_air=True)] == [frags[3]]


def test_a_real_demo_has_its_known_kills_and_its_shot_in_the_air(shared):
    def frags(*flags):
        demo = shared / "demos/people/duel-q2rdm2.dm2"
        return json.loads(fragreel("frags", demo, "-g", shared / "game", "--format", "json", *flags).out)

    assert (len(frags()), len(frags("--player", "claire"))) == (6, 4)
    assert 35.7 in [one["time"] for one in frags("--in-air")]
    assert all(one["victim_height"] > 45 for one in frags("--in-air"))
    assert 35.7 not in [one["time"] for one in frags("--from-air")]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("shotgun", {"Shotgun"}),
        ("SSG", {"Super Shotgun"}),
        ("rocket", {"Rocket Launcher"}),
        ("knife", {"Combat Knife"}),
    ],
)
def test_a_weapon_is_called_as_players_call_it(typed, meant):
    kinds = {"Shotgun": "shotgun", "Super Shotgun": "super_shotgun", "Rocket Launcher": "rocket_splash"}
    frags = [replace(PLAIN, weapon=a, damagetype=b) for a, b in (*kinds.items(), ("Combat Knife", "thrown_knife"))]
    assert {one.frag.weapon for one in found(PLAIN, *frags, weapons=(typed,))} == meant


def test_a_mistyped_weapon_or_player_gets_a_suggestion(demos, sample):
    with pytest.raises(InputError, match='Did you mean "Railgun"'):
        FragQuery(weapons=("railgnu",)).means()
    assert 'Did you mean "Ana"' in fragreel("frags", demos, "-g", sample.game, "--player", "Anna").err


def test_a_table_has_a_row_for_each_frag_and_no_control_character(demos, sample):
    out = fragreel("frags", demos, "-g", sample.game).out
    assert len(out.splitlines()) == 4
    assert "[x]Cy" in out
    assert "\x1b" not in out


def test_a_cut_has_the_frags_in_order_wherever_it_is_saved(demos, sample, search, tmp_path, monkeypatch):
    monkeypatch.chdir(demos)
    cut = parse_cut(fragreel("frags", ".", "-g", sample.game, "--format", "cut").out, tmp_path / "far/away.cut.toml")
    for clip, frag in zip(cut.clips, search(), strict=True):
        assert (str(clip.demo), clip.player) == (frag["demo"], frag["player"])
        assert 0 <= clip.start < frag["time"] < clip.end


def test_a_cut_shows_no_moment_twice_and_none_that_was_not_recorded():
    frags = [replace(PLAIN, time=time, hit_time=time, filmable=time != 20) for time in (10, 10.2, 20, 30)]
    assert [(clip.start, clip.end) for clip in clips_of_frags(found(*frags))] == [(8, 11.5), (27, 31)]


def test_a_clips_title_says_only_what_the_kill_shows():
    changes = ({}, {"victim_height": 90}, {"damagetype": "m4", "distance": 1200}, {"player_height": 90})
    assert [title_of(replace(PLAIN, **one)) for one in changes] == [
        "Ana rails Bo",
        "Ana rails Bo in mid-air",
        "Ana frags Bo from 1,200 units",
        "Ana rails Bo from mid-air",
    ]


def test_a_second_search_reads_no_demo_and_nothing_is_written_beside_them(search, demos, reads):
    before = sorted(demos.rglob("*"))
    assert search() == search()
    assert sorted(reads) == ["a.mvd2", "b.mvd2"]
    assert sorted(demos.rglob("*")) == before


def test_a_changed_demo_is_read_again_even_with_its_old_size_and_time(search, demos, sample):
    (demo := demos / "b.mvd2").write_bytes(Duel(sample, [2], 3, names=("Cy", "Bo")).demo())
    search()
    was = demo.stat()
    demo.write_bytes(Duel(sample, [2], 3, names=("Di", "Bo")).demo())
    os.utime(demo, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert demo.stat().st_size == was.st_size
    assert len(search("--player", "Di")) == 1


def test_a_map_that_comes_or_goes_has_its_demos_read_again(search, sample, tmp_path):
    (game := tmp_path / "game").mkdir()
    assert {one["victim_height"] for one in search(game=game)} == {None}
    shutil.copytree(sample.game, game, dirs_exist_ok=True)
    assert None not in {one["victim_height"] for one in search(game=game)}
    next(game.rglob("*.bsp")).write_bytes(b"another build")
    assert {one["victim_height"] for one in search(game=game)} == {None}


def test_another_release_reads_again(search, reads, monkeypatch):
    search()
    monkeypatch.setattr(cache, "RELEASE", "99.0")
    monkeypatch.setattr(cache, "release_stamp", cache.release_stamp.__wrapped__)
    search()
    assert len(reads) == 4


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:40] + data[41:]])
def test_a_damaged_cache_is_harmless(search, cache_home, damage):
    before, files = search(), list(cache_home.rglob("*.gz"))
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert len(files) == 2
    assert search() == before


def test_a_cache_that_cannot_be_written_is_harmless(search, cache_home):
    cache_home.write_text("in the way")
    assert len(search()) == 3


def test_a_broken_demo_stops_nothing_and_is_reported_each_time_but_read_once(demos, sample, reads):
    (demos / "0-broken.dm2").write_bytes(b"not a demo at all")
    for _ in range(2):
        status, out, err = fragreel("frags", demos, "-g", sample.game)
        assert (status, len(out.splitlines())) == (0, 4)
        assert "0-broken.dm2: " in err
    assert reads.count("0-broken.dm2") == 1
    status, out, err = fragreel("frags", demos / "0-broken.dm2", demos / "b.mvd2", "-g", sample.game)
    assert (status, len(out.splitlines())) == (2, 2)


def test_a_failure_that_is_not_the_demos_fault_is_not_remembered(search, demos, sample, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reading, "difficulties", lambda events: [0] * 2**62)
        assert "MemoryError" in fragreel("frags", demos, "-g", sample.game).err
    assert len(search()) == 3


def test_copies_of_a_recording_count_once_and_several_processes_find_the_same(search, demos, cache_home, monkeypatch):
    alone = search()
    shutil.rmtree(cache_home)
    shutil.copy(demos / "b.mvd2", demos / "copy.mvd2")
    monkeypatch.setattr(index, "DEMOS_PER_PROCESS", 1)
    monkeypatch.setattr(index, "MOST_PROCESSES", 2)
    assert search() == alone
