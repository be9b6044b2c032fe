"""`doctor`, `login`, `upload` and `send`, and the clips that a worker hands back."""

import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from command import fragreel
from daemon_rig import plain_clip
from gtv_standin import GtvStandIn
from waiting import free_port
from youtube_standin import google_error

from fragreel.core.tracks import Camera, Track, track_json
from fragreel.logger.schema import SCHEMA
from fragreel.renderer.base.ffmpeg import probe
from fragreel.renderer.output.reel import Chapter
from fragreel.services.daemon.sources.sending import events_to_send
from fragreel.services.daemon.workers.clips import CHAPTER_TITLES, clips_from, with_small_copy
from fragreel.services.output.listing import Highlight, Listing, Reel, listing_json

ANA = {"playerName": "Ana", "playerPawn": "a", "playerID": 1}
EVENTS = (
    {"type": "flagpickup", "timestamp": 102.0, **ANA},
    {"type": "damage", "timestamp": 110.0},
    {"type": "kill", "timestamp": 120.0, "killerName": "Ana", "victimName": "Bo"},
    {"type": "flagscore", "timestamp": 240.0, **ANA},
)


def findings(rig):
    """The doctor's exit status, and each finding with its remedy, by its subject."""
    status, out, _ = fragreel("doctor", "-c", rig.config)
    found = {}
    for finding in out.replace("\n      ", " ").splitlines():
        subject, _, text = finding[6:].partition(": ")
        found[subject] = found.get(subject, "") + f"{finding[:5].strip()} {text} "
    return status, found


def test_the_doctor_passes_a_working_set_up_and_says_which_art_to_copy(rig, youtube, discord, opening, sample):
    server = rig.enter_context(GtvStandIn(opening.messages[:5]))
    rig.publish_to(youtube, discord)
    shutil.copytree(sample.game / "ctf", rig.root / "game/ctf")  # the map, and no art
    (rig.root / "game/baseq2").mkdir()
    rig.set({"games": "game"}, {"name": "ctf", "folders": "demos", "gtv": server.address})
    (rig.demos / "a.mvd2").write_bytes(opening.path.read_bytes())
    status, found = findings(rig)
    assert status == 0
    assert all(found[subject].startswith("ok") for subject in ("ffmpeg", "OpenGL", "settings", "gallery", "ctf, demos"))
    assert (found["ctf, YouTube"], found["ctf, Discord"]) == ("ok Frags ", "ok Clips ")
    assert "is streaming sundown (ctf)" in found["ctf, GTV"]
    assert all(part in found["ctf, game files"] for part in ("baseq2/pak0.pak", "baseq2/players/", "ctf/pak0.pak"))
    assert (discord.messages, rig.data.root.exists()) == ([], False)


def test_the_doctor_gives_a_remedy_for_each_fault(rig, youtube, discord, opening, monkeypatch):
    rig.publish_to(youtube, discord)
    youtube.refresh_token = "another"
    rig.enter_context(socket.create_server(rig.settings.gallery.listen))
    locked = rig.enter_context(GtvStandIn(password="shut"))
    (rig.demos / "a.mvd2").write_bytes(opening.path.read_bytes())
    (rig.root / "game/baseq2").mkdir(parents=True)
    monkeypatch.setenv("PATH", "")
    rig.set(
        {"games": "game", "discord.webhook": f"{discord.url}/gone", "jobs.redis": f"redis://127.0.0.1:{free_port()}"},
        {"name": "ctf", "folders": "demos", "gtv": f"127.0.0.1:{free_port()}"},
        {"name": "tdm", "folders": "game/opentdm/demos", "gtv": locked.address, "films.style": "thesys"},
        {"name": "ffa", "folders": "game/baseq2", "games": "nowhere"},
    )
    status, found = findings(rig)
    remedies = {
        "ffmpeg": "apt-get install ffmpeg",
        "gallery": "Change `listen` under [gallery]",
        "Redis": "Cannot reach Redis",
        "ctf, GTV": "+set sv_mvd_enable 2",
        "ctf, game files": "maps/sundown.bsp is not in",
        "ctf, YouTube": "Run `fragreel login`",
        "ctf, Discord": "Copy its URL",
        "tdm, GTV": "denied access",
        "tdm, demos": "set g_record_mvd 1",
        "tdm, stories": '"thesis"',
        "ffa, demos": 'set sv_changemapcmd "mvdrecord',
        "ffa, game files": "Set `games`",
    }
    assert status == 1
    assert {subject: found[subject] for subject, remedy in remedies.items() if remedy not in found[subject]} == {}


@pytest.fixture
def films(tmp_path):
    """An output folder with two stories and their reel. The first is filmed from 100 to 130 s and from 235 s on."""
    folder = tmp_path / "out"
    folder.mkdir()
    times = [*range(100, 130), *range(235, 255)]
    cameras = tuple(Camera(frame, float(time), 0, (0, 0, 0), (0, 0, 0), 90, 1.5) for frame, time in enumerate(times))
    (folder / "1.json").write_text(track_json(Track(1, cameras)))
    first = Highlight("a.mvd2", "q2rdm2", "run", "Ana's run", 9, ("Ana",), EVENTS, 50, "1.mp4", "1.json")
    second = replace(first, title="Bo's answer", players=("Bo",), events=(), video="2.mp4", track=None)
    listing = Listing((first, second), Reel("reel.mp4", None, 99, (Chapter("A", 0, 50), Chapter("B", 50, 99))))
    (folder / "highlights.json").write_text(listing_json(listing))
    for name in ("1.mp4", "2.mp4", "reel.mp4"):
        (folder / name).write_bytes(name.encode())
    return folder, listing


def test_a_clip_knows_its_players_other_names_and_the_reel_knows_them_all(films):
    folder, listing = films
    first, second, reel = clips_from(listing.highlights, listing.reel, folder, alias_groups=[{"Ana", "Shy"}, {"Cy"}])
    assert (first.aliases, second.aliases, reel.aliases, reel.players) == (("Shy",), (), ("Shy",), ("Ana", "Bo"))


def test_chapters_are_worded_from_events_and_fields_that_exist():
    for kind, wording in CHAPTER_TITLES.items():
        assert set(re.findall(r"{(\w+)}", wording)) <= SCHEMA.events[kind].fields.keys()


def test_upload_sends_a_folder_once_with_chapters_and_goes_on_after_a_spent_quota(rig, youtube, discord, films):
    rig.publish_to(youtube, discord)
    youtube.faults["start"] = [None, google_error(403, "quotaExceeded")]
    stopped = fragreel("upload", films[0], "-c", rig.config, "--privacy", "Public")
    assert (stopped.status, stopped.out) == (1, "https://youtu.be/video0  Ana's run\n")
    assert "quota" in stopped.err
    for path in (films[0], films[0] / "2.mp4"):
        assert "video1  Bo's answer" in fragreel("upload", path, "-c", rig.config).out
    assert [(up["bytes"], up["status"]["privacyStatus"]) for up in youtube.videos] == [
        (b"1.mp4", "public"),
        (b"2.mp4", "unlisted"),
        (b"reel.mp4", "unlisted"),
    ]
    chapters = "00:00 Ana takes the flag\n00:16 Ana frags Bo\n00:31 Ana captures"
    assert chapters in youtube.videos[0]["snippet"]["description"]


def test_upload_refuses_bad_input_before_it_sends_anything(rig, youtube, discord, films):
    assert "fragreel login" in fragreel("upload", films[0], "-c", rig.config).err
    rig.publish_to(youtube, discord)
    assert fragreel("upload", films[0], rig.root / "absent.mp4", "-c", rig.config).status == 2
    (films[0] / "uploads.json").write_text('{"version": 2}')
    assert "newer Fragreel" in fragreel("upload", films[0], "-c", rig.config).err
    assert ((films[0] / "uploads.json").read_text(), youtube.videos) == ('{"version": 2}', [])


def test_login_shows_the_address_to_open_and_refuses_a_wrong_paste(rig, youtube, monkeypatch):
    monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
    monkeypatch.setattr("sys.stdin", io.StringIO("oops\n"))
    client = {"client_id": "i", "client_secret": "s", "auth_uri": f"{youtube.url}/auth", "token_uri": youtube.url}
    (rig.root / "client.json").write_text(json.dumps({"installed": client}))
    status, _, err = fragreel("login", rig.root / "client.json", "-c", rig.config)
    assert (status, f"{youtube.url}/auth?" in err, youtube.requests) == (2, True, [])


def test_a_demo_sent_from_a_watched_folder_names_itself_and_its_server(rig, opening):
    rig.set({}, {"name": "duel"}, {"name": "ctf", "folders": "demos"})
    (rig.demos / "may").mkdir()
    (rig.demos / "may/a.mvd2").write_bytes(opening.path.read_bytes())
    server, events = events_to_send(rig.settings, rig.demos / "may/a.mvd2", [rig.root], "", "", 0.0)
    assert (server, events[0].get("demo"), events[1:]) == ("ctf", "may/a.mvd2", opening.events[1:])


def test_a_video_too_large_for_discord_gets_a_copy_that_fits(tmp_path):
    sources = ["-f", "lavfi", "-i", "testsrc2=s=320x180:r=15:d=3", "-f", "lavfi", "-i", "anoisesrc=d=3"]
    subprocess.run(
        ["ffmpeg", "-v", "error", *sources, "-qp", "0", "-preset", "ultrafast", tmp_path / "0.mp4"], check=True
    )
    clip, limit = plain_clip(duration=3), 150_000
    small = tmp_path / with_small_copy(clip, tmp_path, limit).small
    assert small.stat().st_size <= limit < (tmp_path / "0.mp4").stat().st_size
    assert (probe(small).frames, round(probe(small).sound_duration)) == (45, 3)
    assert with_small_copy(clip, tmp_path, 99 * limit) == clip


@pytest.mark.parametrize("name", ["bo", "robert"])
def test_upload_refuses_a_film_of_a_player_who_opts_out(rig, youtube, discord, films, name):
    rig.publish_to(youtube, discord)
    rig.set({"films.opt_out": name, "aliases.Robert": "Bo"})
    assert ("opts out" in rig.run("upload", films[0]).err, youtube.videos) == (True, [])


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize(
    ("clue", "owner", "mode"), [("fragreel-data", (4321, 99), 0o600), ("fragreel.toml", (0, 99), 0o640)]
)
def test_a_login_written_by_root_can_be_read_by_the_service_and_nobody_else(
    rig, youtube, monkeypatch, clue, owner, mode
):
    def paste():
        query = dict(parse_qsl(urlsplit(re.search(r"http\S+", sys.stderr.getvalue())[0]).query))
        youtube.challenge = query["code_challenge"]
        return f"http://127.0.0.1:8765/?state={query['state']}&code=granted"

    monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
    monkeypatch.setattr("sys.stdin", SimpleNamespace(readline=paste))
    client = {"client_id": "i", "client_secret": "s", "auth_uri": youtube.url, "token_uri": f"{youtube.url}/token"}
    (rig.root / "client.json").write_text(json.dumps({"installed": client}))
    rig.data.root.mkdir()
    os.chown(rig.root / clue, *owner)
    assert rig.run("login", rig.root / "client.json").status == 0
    status = (rig.root / "youtube-login.json").stat()
    assert ((status.st_uid, status.st_gid), status.st_mode & 0o777) == (owner, mode)


def test_the_doctor_finds_demos_that_a_system_wide_server_writes_at_home(rig, monkeypatch):
    monkeypatch.setenv("HOME", str(rig.root))
    (rig.root / ".q2pro/ctf/demos").mkdir(parents=True)
    (rig.root / ".q2pro/ctf/demos/a.mvd2").touch()
    rig.set({}, {"name": "ctf", "folders": "game/ctf/demos"})
    assert f"writes its demos to {rig.root}/.q2pro/ctf/demos" in findings(rig)[1]["ctf, demos"]


def test_no_advice_asks_for_the_dummy_that_passwords_and_forced_joining_break(rig):
    rig.set({}, {"name": "none"}, {"name": "tdm", "folders": "opentdm/demos"})
    fragreel("init", "-c", rig.root / "new.toml")
    manual = (Path(__file__).resolve().parents[3] / "docs/server.md").read_text(encoding="utf-8")
    for advice in (*map(findings(rig)[1].get, ("none", "tdm, demos")), (rig.root / "new.toml").read_text(), manual):
        assert set(re.findall(r"\+set sv_mvd_spawn_dummy (\d)", advice)) == {"0"}
        assert "maxclients" in advice
