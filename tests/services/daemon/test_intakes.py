"""The socket and the live stream, as far as the jobs that they make."""

import asyncio
import re
import socket
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from command import fragreel
from gtv_standin import DATA, RESTART, GtvStandIn, captured_messages, demo_messages, message
from waiting import DEADLINE, free_port, until

from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.logger.dispatcher.dispatcher import Channel, Dispatcher
from fragreel.logger.dispatcher.journal import Origin
from fragreel.quake2.replay.replay import read_replay
from fragreel.services.daemon.jobs.housekeeping import remove_finished_recordings
from fragreel.services.daemon.matches.logged import read_journal, read_narratives, with_demo_pawns, write_narratives
from fragreel.services.daemon.serving import Daemon
from fragreel.services.daemon.sources import live
from fragreel.services.daemon.sources.games import GameListeners
from fragreel.services.daemon.sources.live import LiveStream

SUSPENDED = message(DATA)


@pytest.fixture
def dispatcher(rig):
    return Dispatcher(rig.data.journals, GameListeners(rig.settings, rig.store).listen)


@pytest.fixture
def follow(rig, dispatcher, monkeypatch):
    monkeypatch.setattr(live, "FIRST_RETRY_SECONDS", 0.01)

    def start(*scripts, password="", address=None):
        server = rig.enter_context(GtvStandIn(*scripts, password="open"))
        rig.set(
            {}, {"name": "ctf", "gtv": address or server.address, "password": password or "open", "folders": "demos"}
        )
        stream, stop = LiveStream(rig.settings.server[0], rig.data, dispatcher, {}), threading.Event()

        async def run():
            following = asyncio.create_task(stream.follow())
            await asyncio.to_thread(stop.wait)
            following.cancel()

        thread = threading.Thread(target=asyncio.run, args=(run(),))
        thread.start()
        rig.callback(thread.join)
        rig.callback(stop.set)
        return server

    return start


def play(dispatcher, events, **start):
    channel = Channel(dispatcher, Origin("ctf", "socket", "a game"))
    for event in events:
        outcome = channel.send(replace(event, fields={**event.fields, **start}) if event.type == "startgame" else event)
    return outcome


def test_a_story_keeps_what_it_added_to_its_events(tmp_path):
    kill = Event("kill", 1, 2.0, {"killerName": "Ana"})
    story = Narrative("run", 1, (replace(kill, fields={**kill.fields, "caption": "Two", "runIndex": 2}),))
    write_narratives(tmp_path, [story])
    assert read_narratives(tmp_path, [kill])[0].events[0].fields == story.events[0].fields


def test_a_real_stream_is_recorded_level_by_level_with_every_kill(rig, follow, shared, caplog):
    follow(captured_messages(shared / "demos/live/ctf-a.gtv.bin"))
    until(lambda: "shut down" in caplog.text)
    first, second = sorted(rig.data.recordings.iterdir(), key=lambda path: -path.stat().st_size)
    assert first.read_bytes() == (shared / "demos/scripted/ctf-a.mvd2").read_bytes()
    assert read_replay(second).complete
    job = rig.jobs()[0]
    events = read_journal(rig.data.job(job.key))
    assert [sum(event.type == kind for event in events) for kind in ("kill", "suicide", "flagscore")] == [104, 10, 7]
    assert (job.wanted, len(read_narratives(rig.data.job(job.key), events))) == (first.name, 104)


@pytest.mark.parametrize(
    ("between", "whole"), [([SUSPENDED], True), ([], True), ([message(RESTART)], True), ([None], False)]
)
def test_the_stream_outlasts_a_suspension_a_map_change_a_restart_and_a_lost_connection(
    rig, follow, opening, between, whole
):
    messages, path, events = opening
    again = [*messages, SUSPENDED]
    follow(*([[*messages, *between, *again]] if between in ([], [SUSPENDED]) else [[*messages, *between], again]))
    until(lambda: len(rig.jobs()) == 2)
    journals = [read_journal(rig.data.job(job.key)) for job in rig.jobs()]
    assert [[event.type for event in journal] for journal in journals] == [
        [event.type for event in events[: None if whole else -1]],
        [event.type for event in events],
    ]
    assert {(rig.data.recordings / job.wanted).read_bytes() for job in rig.jobs()} == {path.read_bytes()}


def test_a_damaged_stream_keeps_what_came_before_and_connects_again(rig, follow, opening, caplog):
    server = follow([*opening[0], message(DATA, b"\x1f")])
    until(lambda: server.connections == 2)
    assert "damaged" in caplog.text
    assert (rig.data.recordings / rig.jobs()[0].wanted).read_bytes() == opening[1].read_bytes()


def test_an_idle_server_is_pinged_and_a_dead_one_is_left(follow, monkeypatch, caplog):
    monkeypatch.setattr(live, "PING_SECONDS", 0.05)
    thaw = threading.Event()
    server = follow([SUSPENDED, thaw.wait])
    until(lambda: "stopped answering" in caplog.text and server.pings >= 3)
    thaw.set()


def test_an_endless_level_is_cut_into_recordings(rig, follow, opening, monkeypatch):
    monkeypatch.setattr(live, "MAX_RECORDING_SECONDS", 12.0)
    server = follow(opening[0])
    until(lambda: server.connections == 2)
    assert read_replay(rig.data.recordings / rig.jobs()[0].wanted).duration == pytest.approx(12.1)


def test_a_wrong_password_is_logged_once_with_its_remedy(follow, caplog):
    server = follow(password="wrong")
    until(lambda: server.connections >= 3)
    assert caplog.text.count("sv_mvd_password") == 1


def test_a_server_that_is_down_is_reported(follow, caplog):
    follow(address=f"127.0.0.1:{free_port()}")
    assert until(lambda: "refused the connection" in caplog.text)


def test_one_match_by_all_three_ways_is_filmed_once_and_its_recording_is_then_removed(
    rig, follow, dispatcher, opening, request
):
    messages, path, events = opening
    follow([*messages, SUSPENDED])
    until(rig.jobs)
    bench = request.getfixturevalue("bench")
    remove_finished_recordings(rig.store, ())
    (rig.demos / "a.mvd2").write_bytes(path.read_bytes())
    play(dispatcher, events, demo="a.mvd2")
    assert sorted(bench.settle()) == ["done", "duplicate", "duplicate"]
    assert (len(bench.filmed), {job.way for job in rig.jobs()}) == (1, {"live", "socket", "folder"})
    assert all(job.demo for job in rig.jobs())
    remove_finished_recordings(rig.store, ())
    assert list(rig.data.recordings.iterdir()) == []


def test_a_log_waits_for_its_demo_to_come_and_to_be_long_enough(rig, dispatcher, opening, request):
    rig.set({}, {"name": "ctf", "folders": "demos"})
    bench, content = request.getfixturevalue("bench"), opening[1].read_bytes()
    play(dispatcher, opening[2], demo="late.rec")
    bench.run_until(lambda: "Waiting for its demo" in rig.jobs()[0].reason)
    (rig.demos / "late.rec").write_bytes(content[: len(content) // 2])
    bench.run_until(lambda: "s long, and the log" in rig.jobs()[0].reason)
    (rig.demos / "late.rec").write_bytes(content)
    bench.run_until(lambda: rig.jobs("state = 'done'"))
    assert (bench.filmed[0].identity.views, bench.filmed[0].identity.map) == (2, "sundown")


@pytest.mark.parametrize("name", ["../outside.mvd2", "link.mvd2", "{root}/outside.mvd2", "never.mvd2"])
def test_a_demo_outside_the_watched_folders_is_never_read_and_the_log_is_kept(rig, dispatcher, opening, request, name):
    (rig.root / "outside.mvd2").write_bytes(opening[1].read_bytes())
    (rig.demos / "link.mvd2").symlink_to(rig.root / "outside.mvd2")
    rig.set({"jobs.patience_seconds": 0})
    bench = request.getfixturevalue("bench")
    play(dispatcher, opening[2], demo=name.format(root=rig.root))
    assert bench.settle() == ["done"]
    assert (bench.filmed[0].demo, bench.filmed[0].identity.views) == ("", 0)


def test_a_match_kept_without_a_demo_is_filmed_when_one_turns_up(rig, bench, dispatcher, opening):
    play(dispatcher, opening[2])
    assert bench.settle() == ["done"]
    (rig.demos / "a.mvd2").write_bytes(opening[1].read_bytes())
    assert bench.settle() == ["duplicate", "done"]
    assert [order.identity.views for order in bench.filmed] == [0, 2]


def test_a_warm_up_or_an_empty_game_makes_no_job(rig, dispatcher, opening):
    *game, end = opening[2]
    assert "warm-up" in play(dispatcher, [*game, replace(end, fields={"reason": "warmup"})])
    assert "Nothing happened" in play(dispatcher, [Event("startgame", 0, 0), Event("endgame", 1, 5)])
    assert (rig.jobs(), list(rig.data.journals.iterdir())) == ([], [])


def test_a_senders_own_pawns_become_the_demos(opening):
    _, path, events = opening
    kills = [event for event in events if event.type in ("kill", "spawn")]
    foreign = [
        replace(
            event, fields={name: "ATPawn" if name.endswith("Pawn") else value for name, value in event.fields.items()}
        )
        for event in kills
    ]
    assert foreign != kills
    assert with_demo_pawns(foreign, read_replay(path).roster.pawns.values()) == kills


def test_the_manuals_example_gets_the_reply_that_it_shows(rig):
    manual = (Path(__file__).resolve().parents[3] / "docs/server-protocol.md").read_text(encoding="utf-8")
    sent, reply = re.findall(r"```xml\n(.*?)```", manual, re.DOTALL)
    rig.set({"socket.token": "SECRET"})
    with Daemon(rig.settings), socket.create_connection(rig.settings.socket.listen, DEADLINE) as client:
        client.sendall(sent.encode())
        client.shutdown(socket.SHUT_WR)
        assert client.makefile().readlines()[1] == reply.replace("Job 12", "Job 1")
    assert [(job.server, job.wanted) for job in rig.jobs()] == [("ctf", "friday/final.mvd2")]


def test_the_thesis_log_with_no_demo_keeps_its_story_and_its_plan(rig, shared):
    example = shared / "thesis-example"
    rig.set({"patterns": example / "patterns", "socket.token": "sesame", "films.style": ""})
    with Daemon(rig.settings):
        assert fragreel("send", example / "log.xml", "-c", rig.config, "--token", "guess").status == 2
        assert "no [[server]]" in fragreel("send", example / "log.xml", "-c", rig.config, "--server", "tdm").err
        assert fragreel("send", example / "log.xml", "-c", rig.config).out == "Job 1: 11 events, 1 narrative.\n"
        [job] = rig.until(lambda: rig.jobs("state = 'done'"))
        assert "/clips/" not in rig.get("/").text
    films = rig.data.films(job.key)
    assert "capturetheflag" in (films / "highlights.json").read_text()
    assert "<camera-events" in next(films.glob("*.plan.xml")).read_text()


def test_a_crowded_level_is_cut_before_it_is_too_large_to_read(rig, follow, duel, monkeypatch):
    monkeypatch.setattr(live, "MAX_PLAYER_FRAMES", 100)
    server = follow(demo_messages(duel([3], 9, finished=False).demo()))
    until(lambda: server.connections == 2)
    assert read_replay(rig.data.recordings / rig.jobs()[0].wanted).duration == pytest.approx(5)
