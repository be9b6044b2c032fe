"""Nobody who said no is shown, and what has been published can be taken down."""

import json
import shutil

import pytest
from daemon_rig import plain_clip
from waiting import until
from web_standin import Reply
from youtube_standin import CHUNK

from fragreel.services.daemon.jobs.takedown import remove_clips
from fragreel.services.daemon.serving import Daemon
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.output.listing import read_listing
from fragreel.services.publishers.discord import DiscordPublisher


@pytest.fixture
def published(rig, bench, youtube, discord):
    """One match everywhere: the first clip is Ana's and Shy's, and the second has only Bo."""
    rig.publish_to(youtube, discord)
    bench.restart()
    clips = [
        plain_clip(title="Ana rails", players=("Ana", "[tag]Shy")),
        plain_clip("1.mp4", title="Bo wins", players=("Bo",)),
    ]
    rig.add_filmed("a", clips=clips)
    assert bench.settle() == ["done"]


@pytest.mark.parametrize("way", ["folder", "live"])
def test_a_renamed_server_keeps_its_approval_opt_outs_and_webhook(rig, bench, discord, way):
    own = {"folders": "demos", "gtv": "127.0.0.1:1", "films.opt_out": "Shy", "discord.webhook": discord.webhook}
    source = "127.0.0.1:1" if way == "live" else str(rig.demos / "a.mvd2")
    rig.add_filmed("a", "Shy's", players=("Shy",), way=way, source=source)
    rig.add_filmed("b", "Ana's", way=way, source=source)
    rig.set({}, {"name": "renamed", "films.approve": True, **own})
    with Daemon(rig.settings):
        rig.until(lambda: len(rig.jobs("state = 'done'")) == 2)
    assert (rig.shown(), len(discord.messages)) == (["Ana's"], 1)
    assert {rig.settings.profile(job.server).films.approve for job in rig.jobs()} == {True}


def test_a_job_whose_server_cannot_be_found_is_held_until_a_person_names_one(rig, bench, duel):
    rig.set({"jobs.settle_seconds": 9999})
    (rig.demos / "a.mvd2").write_bytes(duel([3], 5).demo())
    bench.settle()
    rig.add_filmed("b", "Filmed before")
    rig.set({}, {"name": "other", "films.opt_out": "Shy"})
    bench.restart()
    rig.run("jobs", "retry", 1)
    assert (bench.settle(), rig.shown(), bench.filmed[0].films.opt_out) == (["held", "held"], [], ("Shy",))
    assert "--server" in rig.run("jobs", "approve", 2).err
    assert rig.run("jobs", "approve", 2, "--server", "other").status == 0
    assert (bench.settle(), rig.shown()) == (["held", "done"], ["Filmed before"])


def test_opting_out_takes_earlier_clips_from_every_destination(rig, published, youtube, discord):
    rig.set({"films.opt_out": ["shy"]})
    with Daemon(rig.settings):
        assert (rig.shown(), rig.get("/media/a-1.mp4").status_code) == (["Bo wins"], 404)
        until(lambda: youtube.deleted)
    [post] = discord.messages
    assert ("Ana rails" in post["content"], "Bo wins" in post["content"], post["files"]) == (False, True, [])
    assert youtube.deleted == ["video0"]


def test_a_clip_that_only_names_a_player_in_its_feed_goes_too(rig, bench):
    rig.add_filmed("a", clips=[plain_clip(named=("Ana", "Shy")), plain_clip("1.mp4", title="Clean", named=("Ana",))])
    bench.settle()
    assert [row["key"] for row in json.loads(rig.run("clips", "--json", "--player", "shy").out)] == ["a-1"]
    assert rig.run("forget", "shy").status == 0
    assert rig.shown() == ["Clean"]


@pytest.mark.parametrize("running", [False, True], ids=["daemon stopped", "daemon running"])
def test_removing_clips_edits_and_then_deletes_the_post(rig, published, youtube, discord, running):
    if running:
        rig.enter_context(Daemon(rig.settings))
    assert "a-2" in rig.run("clips").out
    assert rig.run("clips", "remove", "a-2", "a-9").status == 2
    assert rig.run("clips", "remove", "a-2").status == 0
    assert (rig.shown(), youtube.deleted, (rig.data.films("a") / "1.mp4").exists()) == (
        ["Ana rails"],
        ["video1"],
        False,
    )
    assert ("Bo wins" in discord.messages[0]["content"], discord.messages[0]["files"]) == (False, [b"video"])
    assert rig.run("clips", "remove", f"{rig.gallery}/clips/a-1").status == 0
    assert (rig.shown(), youtube.deleted, discord.messages) == ([], ["video1", "video0"], [{}])


def test_a_removed_clip_takes_its_reel_along_and_no_retry_brings_either_back(rig, bench, youtube, discord):
    rig.publish_to(youtube, discord)
    bench.restart()
    rig.add_filmed("a", clips=[plain_clip(), plain_clip("1.mp4", title="Stays"), plain_clip("2.mp4", pattern="reel")])
    bench.settle()
    rig.run("clips", "remove", "a-1")
    rig.run("jobs", "retry", 1, "--repost")
    assert (bench.settle(), rig.shown(), youtube.deleted) == (["done"], ["Stays"], ["video0", "video2"])
    assert (len(youtube.videos), len(discord.messages), discord.messages[0]["content"].count("\n")) == (3, 1, 1)


def test_a_story_keeps_its_thumbnail_when_the_reel_that_shares_it_goes(rig, bench):
    clips = [plain_clip(thumbnail="0.jpg"), plain_clip("1.mp4"), plain_clip("2.mp4", pattern="reel", thumbnail="0.jpg")]
    rig.add_filmed("a", clips=clips)
    (rig.data.films("a") / "0.jpg").touch()
    rig.run("clips", "remove", "a-2")
    assert sorted(path.name for path in rig.data.films("a").iterdir()) == ["0.jpg", "0.mp4"]


def test_what_cannot_be_reached_is_named_for_the_admin(rig, published, discord):
    rig.set({"youtube.login": "", "discord.webhook": f"{discord.url}/api/webhooks/2/other"})
    status, out, _ = rig.run("forget", "shy")
    assert (status, rig.shown()) == (0, ["Bo wins"])
    assert "Remove https://youtu.be/video0 by hand" in out
    assert "Remove Discord's message 1 by hand" in out


def test_a_takedown_that_discord_fails_is_finished_by_the_daemon(rig, bench, published, discord):
    discord.faults["patch"] = [Reply(502)] * 2
    assert "keep trying" in rig.run("clips", "remove", "a-1").out
    bench.run_until(lambda: "Ana rails" not in discord.messages[0]["content"])
    assert discord.count("patch") == 3


def test_a_clip_whose_files_have_expired_can_still_be_taken_down(rig, bench, published, youtube):
    rig.add_filmed("b", "Newer", played=2e9)
    rig.set({"jobs.disk_gigabytes": 1e-12})
    bench.settle()
    assert not rig.data.job("a").exists()
    rig.run("forget", "shy")
    assert youtube.deleted == ["video0"]


def test_a_forgotten_player_is_left_out_of_later_matches_until_that_is_undone(rig, bench, duel):
    assert rig.run("forget", "sh*").status == 0
    for number in (1, 2):
        (rig.demos / f"{number}.mvd2").write_bytes(duel([3 * number], 9).demo())
        bench.settle()
        assert rig.run("forget", "SH*", "--undo").status == (0 if number == 1 else 2)
    assert [order.films.opt_out for order in bench.filmed] == [("sh*",), ()]


def test_a_held_match_is_filmed_again_without_a_player_who_opts_out(rig, bench, duel):
    def film(order):
        return Result(stories=1, clips=[plain_clip(named=() if order.films.opt_out else ("Shy",))])

    rig.set({"films.approve": True})
    bench.restart()
    bench.film = film
    (rig.demos / "a.mvd2").write_bytes(duel([3], 5).demo())
    bench.settle()
    rig.run("forget", "shy")
    assert bench.settle() == ["held"]
    rig.run("jobs", "approve", 1)
    assert (bench.settle(), rig.shown(), len(bench.filmed)) == (["done"], ["A frag"], 2)


def test_a_film_records_the_names_in_its_captions_and_has_none_that_opts_out(rig, bench, sample, really_film):
    rig.set({"films.opt_out": "tinfoil", "films.videos": 2})
    bench.restart()
    (rig.demos / "a.mvd2").write_bytes(sample.demo.read_bytes())
    assert (bench.settle(), len(rig.shown())) == (["done"], 2)
    for story in read_listing(rig.data.films(rig.jobs()[0].key)).highlights:
        assert set(story.players) <= set(story.named) - {"Tinfoil"} == set(story.named)


def test_a_clip_that_is_removed_during_an_upload_never_reaches_youtube(rig, bench, youtube, discord):
    rig.publish_to(youtube, discord)
    bench.restart()
    rig.add_filmed("a", "Being sent", "Next", "Stays", content=bytes(9 * CHUNK))
    receive = youtube.chunk
    youtube.chunk = lambda request: (youtube.received or remove_clips(rig.store, ["a-1", "a-2"]), receive(request))[1]
    bench.run_until(lambda: rig.jobs("state = 'done' AND NOT takedowns"))
    assert [video["snippet"]["title"] for video in youtube.videos] == rig.shown() == ["Stays"]


def test_a_clip_that_is_removed_while_its_post_is_sent_never_reaches_discord(rig, bench, discord, monkeypatch):
    def remove_and_send(*arguments, **body):
        if not rig.store.clips.with_key("a-1").withheld:
            remove_clips(rig.store, ["a-1"])
        return send(*arguments, **body)

    send = DiscordPublisher._send
    monkeypatch.setattr(DiscordPublisher, "_send", remove_and_send)
    rig.set({"discord.webhook": discord.webhook})
    bench.restart()
    rig.add_filmed("a", "Removed", "Stays")
    bench.run_until(lambda: rig.jobs("state = 'done' AND NOT takedowns"))
    assert [len(post["sent"]) for post in discord.messages] == [1]


@pytest.mark.parametrize("former", ["default", "lax"])
def test_a_waiting_job_goes_to_the_server_with_the_deepest_folder_even_if_its_name_is_still_in_use(rig, former):
    job = rig.add_filmed("a", "One", server=former, source=str(rig.demos / "private/a.mvd2"), state="held")
    rig.add_filmed("b", "Placed by hand", server="lax", source=job.source, state="held", pinned=True)
    rig.set({}, {"name": "lax", "folders": "demos"}, {"name": "strict", "folders": "demos/private"})
    with Daemon(rig.settings):
        assert [job.server for job in rig.jobs()] == ["strict", "lax"]


@pytest.fixture
def seen_twice(rig, bench, duel):
    """Gives a match to a lax server, lets it get so far, and gives a copy to a server with these settings."""

    def arrive(strict, *, is_published):
        rig.set({}, {"name": "lax", "folders": "demos"}, {"name": "strict", "folders": "strict", **strict})
        rig.set({"jobs.settle_seconds": 0 if is_published else 9999})
        (rig.root / "strict").mkdir()
        bench.restart()
        (rig.demos / "a.mvd2").write_bytes(duel([3], 5).demo())
        bench.settle()
        shutil.copyfile(rig.demos / "a.mvd2", rig.root / "strict/a.mvd2")
        bench.settle()
        rig.store.database.change("UPDATE jobs SET due = 0")
        return bench.settle()

    return arrive


def test_a_match_that_two_servers_see_is_filmed_under_the_rules_of_both(bench, seen_twice):
    assert seen_twice({"films.approve": True, "films.opt_out": "Shy"}, is_published=False) == ["held", "duplicate"]
    assert [order.films.opt_out for order in bench.filmed] == [("Shy",)]


def test_a_published_match_is_taken_down_when_a_stricter_server_sees_it_too(rig, seen_twice):
    assert (seen_twice({"films.opt_out": "Ana"}, is_published=True), rig.shown()) == (["done", "duplicate"], [])
    with Daemon(rig.settings):
        assert rig.shown() == []


def test_a_match_that_waits_for_discord_is_held_when_a_stricter_server_sees_it_too(rig, discord, seen_twice):
    rig.set({"discord.webhook": discord.webhook})
    discord.faults["post"] = [Reply(429, {"retry_after": 9999})]
    assert seen_twice({"films.approve": True}, is_published=True) == ["held", "duplicate"]


def test_a_takedown_waits_for_the_daemon_when_the_command_lacks_the_webhook(rig, bench, published, discord):
    rig.config.write_text(rig.config.read_text().replace(discord.webhook, "${ONLY_THE_DAEMON_HAS_THIS}"))
    assert "keep trying" in rig.run("clips", "remove", "a-1", "a-2").out
    bench.tick()
    assert discord.messages == [{}]


def test_a_takedown_starts_even_on_a_full_disk(rig, bench, published, youtube, monkeypatch):
    monkeypatch.setattr(type(rig.data), "can_be_written", lambda _: False)
    bench.restart()
    remove_clips(rig.store, ["a-1"])
    bench.tick()
    assert youtube.deleted == ["video0"]
