import os
import shutil
import socket

import numpy as np
import pytest

from fragreel.renderer.sound.spool import write_wav
from fragreel.services.pipeline.cuts.model import Cut
from fragreel.services.studio import songs
from fragreel.services.studio.access import Access
from fragreel.services.studio.serving import StudioOptions, open_studio_server


@pytest.fixture(scope="module")
def studio(running_studio, duels, sample, tmp_path_factory):
    """Given `given/`, whose links and playlist lead to the demo and the song in `private/`."""
    root = tmp_path_factory.mktemp("access")
    given, private = root / "given", root / "private"
    for folder in (given, private):
        folder.mkdir()
    write_wav(private / "song.wav", [np.full((4800, 2), 0.1, np.float32)])
    for name in ("first.mvd2", "song.wav"):
        (given / name).symlink_to(private / name)
    shutil.copy(duels / "first.mvd2", private)
    (given / "door").symlink_to(private)
    (given / "list.mp3").write_text("ffconcat version 1.0\nfile song.wav\n")
    with running_studio([duels, given], root / "mine.cut.toml", [sample.game]) as running:
        yield running


def test_it_listens_on_loopback_only(duels, sample, tmp_path):
    with open_studio_server(StudioOptions([duels], tmp_path / "a.cut.toml", tmp_path, [sample.game], port=0)) as opened:
        assert (opened.listener.family, opened.listener.getsockname()[0]) == (socket.AF_INET, "127.0.0.1")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.org"},
        {"host": "127.0.0.1.example.org"},
        {"host": "localhost:1"},
        {"origin": "https://example.org"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"referer": "https://example.org/"},
    ],
    ids=str,
)
def test_other_hosts_and_sites_can_neither_read_nor_write(studio, clip, headers):
    for path in ("/", "/api/cut", "/api/library", "/static/scripts/main.js"):
        assert (studio.client.get(path).status_code, studio.client.get(path, headers=headers).status_code) == (200, 403)
    before, body = studio.get("cut").json(), {"cut": {"clip": [clip]}}
    answer = studio.client.put("/api/cut", json=body | {"revision": before["revision"]}, headers=headers)
    assert (answer.status_code, studio.get("cut").json()) == (403, before)


def test_the_page_cannot_be_framed_and_loads_nothing_from_elsewhere(studio):
    policy = studio.client.get("/").headers["content-security-policy"]
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))


@pytest.mark.parametrize("folder", ["private", "given", "given/door", "given/../private"])
def test_no_call_reads_outside_the_folders_given(studio, clip, folder):
    demo, song = (str(studio.cut.parent / folder / name) for name in ("first.mvd2", "song.wav"))
    outside = {"clip": [clip | {"demo": demo}]}
    answers = [studio.post(call, outside) for call in ("preview", "measure", "angles/0")]
    answers += [studio.get("song", file=song), studio.get("song/facts", file=song), studio.get("marks", demo=demo)]
    answers += [studio.post("story", {"demo": demo, "pattern": "x", "events": []})]
    answers += [studio.post("preview", {"film": {"series": str(studio.cut.parent / "private")}, "clip": [clip]})]
    answers += [studio.save(outside), studio.save({"music": {"file": song}})]
    assert {answer.status_code for answer in answers} == {403}
    assert studio.post("pictures", [{"demo": demo, "from": 2, "to": 2}]).json() == {"0": None}
    assert "outside" in studio.post("layout", outside).json()["clips"][0]["problem"]


def test_links_that_lead_outside_are_not_listed(studio):
    assert studio.get("library").json()["demos"] == 2
    assert studio.get("songs").json() == [str(studio.cut.parent / "given/list.mp3")]
    assert studio.client.get("/static/%2e%2e/app.py").status_code == 404


def test_a_file_whose_name_no_cut_can_hold_is_left_out(tmp_path, caplog):
    for name in (b"j\xf6rg.mvd2", b"j\xf6rg.mp3", "jörg.mvd2".encode(), "jörg.mp3".encode()):
        (tmp_path / os.fsdecode(name)).touch()
    access = Access([tmp_path], [], tmp_path / "mine.cut.toml", Cut())
    assert (access.demos, songs.songs_in(access)) == ([tmp_path / "jörg.mvd2"], [tmp_path / "jörg.mp3"])
    assert "j\ufffdrg.mvd2 is left out, since its path is not UTF-8" in caplog.text


def test_a_playlist_is_no_song(studio):
    playlist = studio.cut.parent / "given/list.mp3"
    assert studio.get("song", file=str(playlist)).status_code == 422
    assert studio.client.post("/api/songs?name=a.mp3", content=playlist.read_bytes()).status_code == 422
    assert not list(studio.cut.parent.glob("mine.music/*"))


@pytest.mark.parametrize("line", ['[music]\nfile = "../song.wav"', '[film]\nadd = ["../x.pattern"]'])
def test_a_path_written_into_the_cut_by_hand_is_kept_but_not_read(start, clip, tmp_path, line):
    (tmp_path / "work/mine.cut.toml").write_text(f"version = 1\n{line}\n")
    studio = start()
    revision = studio.save(studio.get("cut").json()["cut"] | {"clip": [clip]}).json()["revision"]
    assert line in studio.cut.read_text()
    assert studio.post("export", {"revision": revision}).status_code == 403


def test_a_cut_opens_with_the_demos_beside_it_but_nothing_else_there(start, duels, tmp_path):
    for name in ("named.mvd2", "other.mvd2"):
        shutil.copy(duels / "first.mvd2", tmp_path / "work" / name)
    (tmp_path / "work/mine.cut.toml").write_text('[[clip]]\ndemo = "named.mvd2"\nfrom = 1\nto = 2\n')
    studio = start()
    assert studio.get("marks", demo=str(tmp_path / "work/named.mvd2")).status_code == 200
    assert studio.get("marks", demo=str(tmp_path / "work/other.mvd2")).status_code == 403


def test_a_song_from_the_browser_stays_in_its_folder_replaces_nothing_and_has_a_limit(start, tmp_path, monkeypatch):
    def upload(level):
        write_wav(wav := tmp_path / f"{level}.wav", [np.full((4800, 2), level, np.float32)])
        return studio.client.post("/api/songs", params={"name": "..\\../a:b.wav"}, content=wav.read_bytes())

    studio = start()
    kept = [upload(level).json()["file"] for level in (0.1, 0.2, 0.1)]
    assert kept == [str(tmp_path / "work/mine.music" / name) for name in ("a_b.wav", "a_b 2.wav", "a_b.wav")]
    monkeypatch.setattr(songs, "MAX_SONG_BYTES", 1000)
    assert upload(0.3).status_code == 422
    assert len(list((tmp_path / "work/mine.music").iterdir())) == 2
