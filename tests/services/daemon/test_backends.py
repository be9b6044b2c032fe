"""From each way in to every destination, with real workers and real films, on both back ends."""

import html
import os
import shutil
import signal
from dataclasses import replace

import pytest
from command import fragreel
from daemon_rig import FRAGREEL, kill_9, live_groups
from gtv_standin import GtvStandIn, captured_messages
from waiting import DEADLINE, until

from fragreel.core.eventlog import events_xml
from fragreel.core.trackfile import read_track
from fragreel.quake2.replay import read_replay
from fragreel.renderer.ffmpeg import probe
from fragreel.services.daemon import supervision
from fragreel.services.daemon.serving import Daemon
from fragreel.services.output.listing import read_listing

CHAT = 3

pytestmark = pytest.mark.skipif(os.name != "posix", reason="servers run Linux")


@pytest.fixture(params=["embedded", "celery"])
def start_worker(request, rig, youtube, discord, shared):
    """Starts a worker, if the back end has any. Each sees the data folder at a path of its own."""
    rig.publish_to(youtube, discord)
    rig.set({"games": shared / "game"})
    if request.param == "embedded":
        return lambda: None
    rig.start_redis()
    (rig.root / "mounted").symlink_to(rig.data.root)
    config = rig.root / "worker.toml"
    config.write_text(f'data = "mounted"\n{rig.config.read_text()}')
    return lambda: rig.start(*FRAGREEL, "worker", "-c", config, name="worker")


@pytest.fixture
def held_ffmpeg(rig, monkeypatch):
    """Holds every render in its middle for as long as the returned file exists. ffmpeg adds a line to it first."""
    hold, shim = rig.root / "hold", rig.root / "bin/ffmpeg"
    shim.parent.mkdir()
    shim.write_text(
        f"""#!/bin/sh
        case "$*" in *pipe:*) [ -e '{hold}' ] && echo $$ >> '{hold}'; while [ -e '{hold}' ]; do sleep 0.1; done; esac
        exec '{shutil.which("ffmpeg")}' "$@"
        """
    )
    shim.chmod(0o755)
    hold.touch()
    rig.callback(hold.unlink, missing_ok=True)
    monkeypatch.setenv("PATH", f"{shim.parent}{os.pathsep}{os.environ['PATH']}")
    return hold


def published(rig, youtube, discord):
    """The story, once it is certain that its video is in the gallery and at both stand-ins, once."""
    [job] = rig.until(lambda: rig.jobs("state = 'done'"))
    [story] = read_listing(rig.data.films(job.key)).highlights
    video = rig.data.films(job.key) / story.video
    assert probe(video).size == (64, 36)
    assert f"clips/{job.key}-1" in rig.get("/").text
    [upload], [post] = youtube.videos, discord.messages
    assert rig.get(f"/media/{job.key}-1.mp4").content == upload["bytes"] == post["files"][0] == video.read_bytes()
    assert f"{rig.gallery}/clips/{job.key}-1" in post["content"]
    assert "https://youtu.be/video0" in post["content"]
    assert (youtube.playlists["PL1"], list(youtube.thumbnails)) == (["video0"], ["video0"])
    return job, story


def test_a_live_stream_is_published_everywhere_without_its_chat_or_a_player_who_opts_out(
    rig, start_worker, youtube, discord, shared, opening
):
    stream = captured_messages(shared / "demos/live/ctf-a.gtv.bin")
    server = rig.enter_context(GtvStandIn([*stream[:700], stream[-1]]))  # The chat is at 57.9 s.
    kills = [event for event in opening.events if event.type == "kill"]
    willing = {kills[0].get("killerName"), kills[0].get("victimName")}
    shy = {event.get("playerName") for event in opening.events if event.type == "spawn"} - willing
    rig.set({"films.opt_out": sorted(shy)}, {"name": "ctf", "gtv": server.address})
    with Daemon(rig.settings):
        start_worker()
        job, story = published(rig, youtube, discord)
        pages = [rig.get(path).text for path in ("/", "/players", "/matches/1", f"/clips/{job.key}-1")]
    assert (job.way, story.map, set(story.players)) == ("live", "q2rdm2", willing)
    frames = read_replay(rig.data.job(job.key) / job.demo).frames()
    said = {line.text.strip() for frame in frames for line in frame.happenings.prints if line.level == CHAT}
    public = html.unescape(str([pages, youtube.videos[0]["snippet"], discord.messages[0]["content"]]))
    assert said
    assert [text for text in (*shy, *(line.partition(": ")[2] for line in said)) if text in public] == []


def test_a_log_on_the_socket_is_published_everywhere_on_its_demos_clock(rig, start_worker, youtube, discord, opening):
    (rig.demos / "match.mvd2").write_bytes(opening.path.read_bytes())
    events = opening.events
    kill = next(event for event in events if event.type == "kill")
    own = replace(kill, fields={**kill.fields, "killerPawn": "ATPawn_1", "victimPawn": "ATPawn_2"})
    log = [replace(event, timestamp=event.timestamp + 1000) for event in (events[0], own, events[-1])]
    (rig.root / "log.xml").write_text(events_xml(log))
    with Daemon(rig.settings):
        start_worker()
        sent = fragreel("send", rig.root / "log.xml", "-c", rig.config, "--demo", "match.mvd2", "--offset", -1000)
        assert sent.out == "Job 1: 3 events, 1 narrative.\n"
        job, story = published(rig, youtube, discord)
    assert story.events == (kill.flat(),)
    times = [camera.time for camera in read_track(rig.data.films(job.key) / story.track).cameras]
    assert min(times) < kill.timestamp < max(times) < 41


def test_a_watched_demo_is_published_everywhere_though_a_worker_and_then_the_daemon_are_killed_mid_render(
    rig, start_worker, held_ffmpeg, youtube, discord, opening
):
    def rendering(count):
        """The process group of a render, once there have been so many."""
        rig.until(lambda: len(held_ffmpeg.read_text().split()) == count)
        return os.getpgid(int(held_ffmpeg.read_text().split()[-1]))

    rig.set({"jobs.lease_seconds": 5}, {"name": "ctf", "folders": "demos", "backfill": True})
    (rig.demos / "match.mvd2").write_bytes(opening.path.read_bytes())
    daemon = rig.start(*FRAGREEL, "serve")
    rig.until(rig.is_healthy)
    worker = start_worker()

    first = rendering(1)
    assert os.getpriority(os.PRIO_PROCESS, first) == min(os.nice(0) + 1, 19)
    kill_9(worker) if worker else os.kill(first, signal.SIGKILL)
    until(lambda: first not in live_groups())
    start_worker()

    second = rendering(2)
    kill_9(daemon)
    if not worker:
        until(lambda: second not in live_groups())
    held_ffmpeg.unlink()
    daemon = rig.start(*FRAGREEL, "serve")
    rig.until(rig.is_healthy)
    job, _ = published(rig, youtube, discord)

    history = str(rig.book.history(job))
    assert ("worker was lost" if worker else "status -9") in history
    assert ("A restart interrupted it" in history) == (not worker)  # A worker's render outlives the daemon.
    daemon.terminate()
    assert daemon.wait(DEADLINE) == 0
    assert "Traceback" not in rig.story()


def test_a_render_that_never_ends_is_stopped_twice_then_given_up_and_leaves_no_process(rig, monkeypatch):
    monkeypatch.setattr(supervision, "TASK", ("sh", "-c", f"echo $$ > '{rig.root}/pid'; sleep 999 & wait"))
    rig.set({"jobs.render_seconds": 1}, {"name": "ctf", "folders": "demos", "backfill": True})
    (rig.demos / "match.mvd2").write_bytes(b"never read")
    with Daemon(rig.settings):
        [job] = until(lambda: rig.jobs("state = 'failed'"))
    assert "render_seconds" in job.reason
    until(lambda: int((rig.root / "pid").read_text()) not in live_groups())
