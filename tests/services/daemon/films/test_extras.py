"""Weekly reels, requested films, films made by hand, and pins."""

import subprocess
import time
from datetime import UTC, datetime
from functools import cache

import pytest
from daemon_rig import plain_clip
from PIL import Image

from fragreel.renderer.base.ffmpeg import probe
from fragreel.services.daemon.jobs.consent import apply_opt_outs, follow_renamed_servers
from fragreel.services.daemon.workers.tasks import result_of
from fragreel.services.settings.schedule import parse_weekly_time
from fragreel.services.store.data_folder import GIGABYTE
from fragreel.services.store.requests import RequestLimits

DAY = 86_400.0


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    @cache
    def made(size="64x36", rate=4):
        path = tmp_path_factory.mktemp("film") / "My cut.mp4"
        inputs = ("-f", "lavfi", "-i", f"testsrc=size={size}:rate={rate}", "-f", "lavfi", "-i", "sine")
        subprocess.run(["ffmpeg", "-v", "error", *inputs, "-t", "1", "-pix_fmt", "yuv420p", path], check=True)
        return path

    return made


def hour_of(moment):
    return f"{datetime.fromtimestamp(moment, UTC):%A %H:%M}"


@pytest.fixture
def week(rig, bench, crew, discord):
    """Publishes plays of a week that ended two days ago, while the daemon was down. Then starts it."""
    end = time.time() - 2 * DAY

    def start(plays, *servers, content=b"video"):
        rig.set({"discord.webhook": discord.webhook}, *servers)
        bench.restart()
        for key, (player, score, days, server) in plays.items():
            clip = plain_clip(title=key, players=(player,), score=score, duration=1)
            rig.add_filmed(key, clips=[clip], played=end - days * DAY, server=server, content=content)
        bench.settle()
        discord.messages.clear()
        rig.set({"weekly.at": hour_of(end), "weekly.timezone": "UTC", "weekly.videos": 3})
        bench.restart()

    start.end = end
    start.reels = lambda: [one.clip.holds for one in rig.store.clips.weekly_reels() if one.shown and not one.withheld]
    return start


TWO = {"a": ("Ana", 5, 1, "ctf"), "b": ("Bo", 7, 2, "ctf")}


@pytest.mark.parametrize(
    ("at", "zone", "now", "latest"),
    [
        ("Sunday 18:00", "Europe/Berlin", "2026-07-05T15:59Z", "2026-06-28T16:00Z"),
        ("sun 6pm", "Europe/Berlin", "2026-07-05T16:00Z", "2026-07-05T16:00Z"),
        ("Sundays at 18:00", "Europe/Berlin", "2026-12-09T00:00Z", "2026-12-06T17:00Z"),
        ("Monday 08:00", "Pacific/Auckland", "2026-07-05T20:30Z", "2026-07-05T20:00Z"),
        ("Sunday 02:30", "Europe/Berlin", "2026-03-29T02:00Z", "2026-03-29T01:30Z"),  # the clocks skip it
        ("Sunday 02:30", "Europe/Berlin", "2026-10-25T01:45Z", "2026-10-25T00:30Z"),  # they repeat it
    ],
)
def test_the_hour_is_that_of_its_time_zone(at, zone, now, latest):
    _, end = parse_weekly_time(at).latest(datetime.fromisoformat(now).timestamp(), zone)
    assert end.timestamp() == datetime.fromisoformat(latest).timestamp()


def test_a_reel_that_was_missed_is_made_once_of_its_own_weeks_best(rig, bench, week, discord):
    others = {
        "c": ("Bo", 9, 3, "ctf"),
        "d": ("Bo", 6, 3, "ctf"),
        "old": ("Cy", 9, 8, "ctf"),
        "new": ("Cy", 9, -1, "ctf"),
    }
    week(TWO | others)
    bench.settle()
    renamed = {"name": "ctf"}, {"name": "first"}
    for change in ({}, {"weekly.at": hour_of(week.end + 1.5 * DAY)}, {"weekly.timezone": "asia/tokyo"}):
        rig.set(change, *reversed(renamed))
        bench.restart()
        bench.settle()
    assert (week.reels(), len(discord.messages)) == ([("c-1", "b-1", "a-1")], 1)
    assert "The best of the week to " in discord.messages[0]["content"]


def test_no_play_goes_to_the_webhook_of_another_server(bench, week, discord):
    private = {"c": ("Cy", 9, 1, "private"), "d": ("Di", 8, 1, "private")}
    week(TWO | private, {"name": "ctf"}, {"name": "private", "discord.webhook": ""})
    bench.settle()
    assert (sorted(week.reels()), len(discord.messages)) == ([("b-1", "a-1"), ("c-1", "d-1")], 1)
    assert "ctf\\: the best of the week" in discord.messages[0]["content"]


def test_a_reel_follows_its_matches_to_their_renamed_server(rig, bench, week):
    week(TWO)
    bench.settle()
    rig.store.database.change("UPDATE jobs SET source = ? WHERE way = 'folder'", [str(rig.demos / "a.mvd2")])
    rig.set({}, {"name": "flags", "folders": "demos"})
    follow_renamed_servers(rig.settings, rig.store)
    bench.restart()
    assert (bench.settle(), {job.server for job in rig.jobs()}) == (["done"] * 3, {"flags"})


def test_a_week_with_one_play_has_no_reel(rig, bench, week):
    week({"a": TWO["a"]})
    assert bench.settle() == ["done"]


@pytest.mark.parametrize("how", ["remove", "forget", "opt_out"])
def test_a_takedown_reaches_a_reel_that_is_out(rig, bench, week, discord, how):
    week(TWO | {"c": ("Cy", 9, 1, "duel")}, {"name": "ctf"}, {"name": "duel"})
    bench.settle()
    rig.set({"aliases.Cyrus": "Cy"}, {"name": "ctf"}, {"name": "duel", "films.opt_out": ["Cy"] * (how == "opt_out")})
    if how == "opt_out":
        apply_opt_outs(rig.settings, rig.store)
    else:
        rig.run(*{"remove": ("clips", "remove", "c-1"), "forget": ("forget", "cyrus")}[how])
    bench.settle()
    assert (week.reels(), discord.messages, sorted(rig.shown())) == ([], [{}], ["a", "b"])


def test_a_reel_does_without_a_player_who_opts_out_on_only_one_of_its_servers(rig, bench, week):
    others = {"c": ("Cy", 9, 1, "ctf"), "d": ("Di", 6, 1, "duel")}
    week(TWO | others, {"name": "ctf"}, {"name": "duel", "films.opt_out": "Cy"})
    bench.run_until(lambda: rig.jobs("way = 'weekly' AND state = 'done'"))
    assert week.reels() == [("b-1", "d-1", "a-1")]


def test_a_play_that_is_removed_while_the_reel_is_joined_is_left_out(rig, bench, crew, week):
    week(TWO | {"c": ("Cy", 9, 1, "ctf")})
    bench.film = lambda order: (rig.run("clips", "remove", "c-1"), crew(order))[1]
    assert bench.run_until(week.reels) == [("b-1", "a-1")]


def test_a_reel_joins_films_of_any_size_and_rate(rig, bench, week, film):
    week(TWO, content=film().read_bytes())
    (rig.data.films("b") / "0.mp4").write_bytes(film("48x48", 10).read_bytes())
    bench.film = lambda order: result_of(order, rig.data, rig.settings)
    assert bench.settle() == ["done"] * 3
    [reel] = (one.clip for one in rig.store.clips.weekly_reels())
    found = probe(rig.data.films(rig.jobs()[-1].key) / reel.video)
    assert (found.size, found.frames, round(found.sound_duration), reel.players) == ((64, 36), 9, 4, ("Bo", "Ana"))
    assert reel.chapters == ((0.0, "b"), (3.5, "a"))
    with Image.open(rig.data.films(rig.jobs()[-1].key) / reel.thumbnail) as card:
        assert card.convert("L").getextrema()[1] > 100  # words, on black


@pytest.fixture
def ask(rig, bench, crew, discord):
    rig.set({"requests.enabled": True, "discord.webhook": discord.webhook})
    bench.restart()
    crew.play()

    def request(frag=0):
        assert rig.store.requests.ask(1, frag, "someone", RequestLimits(9, 9, 9)) is None

    request.states = lambda: [one.state for one in rig.store.requests.of_match(1)]
    return request


def test_a_request_is_filmed_after_new_matches_for_the_matchs_page_alone(rig, bench, crew, ask, discord):
    crew.arrive()
    ask(1)
    ask(0)
    bench.settle()
    assert [order.frag and round(order.frag.time) for order in bench.filmed[1:]] == [None, 5, 3]
    assert (ask.states(), len(discord.messages)) == (["done", "done"], 2)
    assert [one.clip.title for one in rig.store.clips.of_match(rig.jobs()[0]) if one.shown].count("Asked for") == 2


@pytest.mark.parametrize(("verdict", "state"), [("approve", "done"), ("reject", "refused")])
def test_a_request_obeys_approval(rig, bench, ask, verdict, state):
    rig.set({"films.approve": True})
    bench.restart()
    ask()
    assert (bench.settle(), ask.states(), "Asked for" in rig.shown()) == (["done", "held"], ["held"], False)
    rig.run("jobs", verdict, 2)
    bench.settle()
    assert (ask.states(), "Asked for" in rig.shown()) == ([state], state == "done")


def test_requests_that_await_approval_count_as_waiting_or_visitors_could_fill_the_disk(rig, bench, ask):
    rig.set({"films.approve": True})
    bench.restart()
    ask()
    bench.settle()
    assert rig.store.requests.ask(1, 1, "another", RequestLimits(9, 9, waiting=1)) == "overall"


def test_requested_films_past_their_share_of_the_disk_go_before_any_match(rig, bench):
    for key, way in enumerate(("folder", "request", "request", "folder")):
        rig.add_filmed(f"k{key}", f"{way}{key}", way=way, played=1.7e9 + key, content=bytes(100_000))
    rig.set({"jobs.disk_gigabytes": 350_000 / GIGABYTE})
    bench.settle()
    assert rig.shown() == ["folder3", "request2", "folder0"]


def test_a_match_with_no_film_has_a_page_and_its_frags_can_be_asked_for(rig, bench, crew, ask):
    crew.stories = {}
    crew.play()
    assert [(one.number, len(one.entries)) for one in rig.store.catalogue.matches(1).items] == [(2, 0), (1, 2)]
    rig.store.requests.ask(2, 0, "someone", RequestLimits(9, 9, 9))
    bench.settle()
    assert [one.clip.title for one in rig.store.catalogue.match(2).entries] == ["Asked for"]


def test_the_opt_outs_of_a_second_server_with_the_match_reach_a_requested_film(rig, bench, ask):
    (rig.root / "more").mkdir()
    rig.set({}, {"name": "ctf", "folders": "demos"}, {"name": "strict", "folders": "more", "films.opt_out": "Ana"})
    bench.restart()
    ask()
    bench.settle()
    (rig.root / "more/copy.mvd2").write_bytes((rig.demos / "1.mvd2").read_bytes())
    assert (bench.settle()[-1], rig.shown()) == ("duplicate", ["First", "Second"])


def test_a_request_fails_clearly_once_the_demo_has_been_cleared(rig, bench, ask):
    bench.room = 0
    ask()
    bench.tick()
    rig.add_filmed("b", "Newer", played=2e9)
    rig.set({"jobs.disk_gigabytes": 1e-12})
    assert (bench.settle(), ask.states()) == (["done", "failed", "done"], ["failed"])
    assert "The demo of job 1 has been cleared" in rig.jobs()[1].reason


def test_a_frag_that_was_taken_down_cannot_be_asked_back(rig, bench, crew, ask):
    ask(0)
    bench.settle()
    rig.run("clips", "remove", *(f"{rig.jobs()[0].key}-{rank}" for rank in (1, 2)))
    ask(1)
    bench.settle()
    assert (ask.states(), rig.shown()) == (["done", "refused"], [])


def test_removing_a_requested_film_leaves_the_story_of_that_frag(rig, bench, ask):
    ask(0)
    bench.settle()
    assert rig.run("clips", "remove", f"{rig.jobs()[1].key}-1").status == 0
    assert rig.shown() == ["First", "Second"]


def test_a_requested_film_keeps_its_page_when_a_fuller_recording_of_its_storyless_match_comes(rig, bench, crew, duel):
    rig.set({"requests.enabled": True, "jobs.patience_seconds": 0})
    bench.restart()
    crew.stories, match = {}, duel([3, 5, 14], 16, 1)
    (rig.demos / "part.mvd2").write_bytes(match.demo(mod="baseq2", end=10, closed=False))
    bench.settle()
    rig.store.requests.ask(1, 0, "someone", RequestLimits(9, 9, 9))
    bench.settle()
    (rig.demos / "whole.mvd2").write_bytes(match.demo(mod="baseq2"))
    bench.settle()
    assert [one.clip.title for one in rig.store.catalogue.match(1).entries] == ["Asked for"]


def test_a_frag_that_is_taken_down_while_it_is_filmed_stays_down(rig, bench, crew, ask):
    bench.film = lambda order: (rig.run("clips", "remove", f"{rig.jobs()[0].key}-1"), crew(order))[1]
    ask(0)
    bench.settle()
    assert (ask.states(), rig.shown()) == (["refused"], ["Second"])


def test_forgetting_reaches_a_requested_film(rig, bench, ask):
    ask()
    bench.settle()
    rig.run("forget", "ana")
    assert rig.shown() == ["First", "Second"]


def test_a_film_made_by_hand_is_published_once_and_opt_outs_reach_it(rig, bench, discord, film):
    rig.set({"discord.webhook": discord.webhook})
    bench.restart()
    status, key, _ = rig.run("clips", "add", path := film(), "--player", "Ana")
    assert (status, "added before" in rig.run("clips", "add", path).err) == (0, True)
    assert (bench.settle(), rig.shown(), discord.messages[0]["files"]) == (["done"], ["My cut"], [path.read_bytes()])
    clip = rig.store.catalogue.clip(key.strip()).clip
    assert (clip.size, probe(rig.data.films(rig.jobs()[0].key) / clip.thumbnail).size) == ((64, 36), (64, 36))
    rig.run("forget", "ana")
    assert (rig.shown(), discord.messages) == ([], [{}])


def test_a_film_of_a_match_is_on_its_page_and_may_show_anyone_in_it(rig, bench, crew, film):
    crew.play()
    rig.run("clips", "add", film(), "--match", 1, "--title", "By hand")
    bench.settle()
    assert [one.clip.title for one in rig.store.clips.of_match(rig.jobs()[0]) if one.shown][-1] == "By hand"
    rig.run("forget", "ana")
    assert rig.shown() == ["First", "Second"]


def test_a_film_made_by_hand_does_not_bring_out_a_match_that_awaits_approval(rig, bench, crew, film):
    rig.set({"films.approve": True})
    bench.restart()
    crew.play()
    assert "Approve it first" in rig.run("clips", "add", film(), "--match", 1).err
    assert (bench.settle(), rig.store.catalogue.match(1)) == (["held"], None)


def test_what_cannot_be_added_is_refused_and_leaves_nothing(rig, bench, film):
    rig.set({"films.opt_out": "Shy"})
    (broken := rig.root / "broken.mp4").write_bytes((path := film()).read_bytes()[:300])
    refused = {
        "no such video": [rig.root / "none.mp4"],
        "one MP4": [rig.config],
        "not a video": [broken],
        "opts out": [path, "--title", "Shy's best"],
        "no job 7": [path, "--match", 7],
        "shorter --title": [path, "--title", "x" * 200],
    }
    for why, arguments in refused.items():
        status, _, err = rig.run("clips", "add", *arguments)
        assert (status, why in err, rig.jobs(), list(rig.data.matches.glob("*"))) == (2, True, [], [])


def test_a_pinned_clip_outlasts_its_matchs_other_files_until_it_is_unpinned(rig, bench, crew):
    crew.play()
    key = rig.jobs()[0].key
    assert [rig.run("clips", "pin", one).status for one in (f"{key}-2", "none-1")] == [0, 2]
    rig.add_filmed("b", "Newer", played=2e9)
    rig.set({"jobs.disk_gigabytes": 1e-12})
    bench.settle()
    assert (rig.shown(), [path.name for path in rig.data.job(key).rglob("*.*")]) == (
        ["Newer", "Second"],
        ["Second.mp4"],
    )
    assert ("published, pinned" in rig.run("clips").out, "cleared" in rig.run("clips", "pin", f"{key}-1").err) == (
        True,
        True,
    )
    rig.run("clips", "unpin", f"{key}-2")
    bench.restart()
    bench.settle()
    assert (rig.shown(), rig.data.job(key).exists()) == (["Newer"], False)
