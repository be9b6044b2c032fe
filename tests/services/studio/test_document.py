import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from command import fragreel

from fragreel.services.pipeline.cuts.model import Clip, Cut
from fragreel.services.studio.document import ConflictError, CutDocument


def cut_of(title):
    return Cut(clip=[Clip.model_validate({"demo": "/a.dm2", "from": 1, "to": 2, "title": title})])


def test_no_file_is_made_until_the_first_change_and_then_each_is_saved(start, clip):
    studio = start()
    assert (studio.get("cut").json()["cut"], list(studio.cut.parent.iterdir())) == ({}, [])
    for title in ('"]]\\ é', "second"):
        assert studio.save({"clip": [clip | {"title": title}]}).status_code == 200
        assert studio.saved().clips[0].title == title
    assert list(studio.cut.parent.iterdir()) == [studio.cut]


def test_an_edit_by_hand_is_never_overwritten_and_its_comments_stay(start, clip):
    studio = start()
    old = studio.save({"clip": [clip]}).json()["revision"]
    studio.cut.write_text(by_hand := studio.cut.read_text() + 'title = "Mine"  # keep me\n')
    answer = studio.save({"clip": []}, old).json()
    assert (answer["conflict"], answer["cut"]["clip"][0]["title"], studio.cut.read_text()) == (True, "Mine", by_hand)
    studio.save({"clip": [answer["cut"]["clip"][0] | {"to": 3}]}, answer["revision"])
    assert studio.saved().clips[0].end == 3
    assert "# keep me" in studio.cut.read_text()


def test_a_file_with_a_mistake_is_reported_by_line_and_left_alone(start, clip):
    studio = start()
    studio.cut.write_text("version = 1\n[[clip]\n")
    assert "mine.cut.toml:2" in studio.get("cut").json()["problem"]
    assert studio.save({"clip": [clip]}).json()["conflict"]
    assert studio.cut.read_text() == "version = 1\n[[clip]\n"


def test_a_bad_value_is_refused_with_its_remedy(start, clip):
    answer = (studio := start()).save({"clip": [clip | {"to": 1.1}]})
    assert (answer.status_code, studio.saved()) == (422, None)
    assert "to: give a time from 0.5" in answer.json()["message"]


def test_of_several_studios_that_change_one_revision_only_one_succeeds(tmp_path):
    documents = [CutDocument(tmp_path / "a.cut.toml", tmp_path) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        saves = [pool.submit(one.save, cut_of(str(number)), "") for number, one in enumerate(documents)]
    [winner] = (save.result() for save in saves if not isinstance(save.exception(), ConflictError))
    assert documents[0].read() == winner


def test_a_save_that_fails_leaves_the_file_whole(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    document = CutDocument(tmp_path / "work/a.cut.toml", tmp_path)
    first = document.save(cut_of("first"), "")
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError, match="descriptor"):
        document.save(cut_of("second"), first.name)
    assert [path.read_text() for path in (tmp_path / "work").iterdir()] == [first.text]


@pytest.mark.parametrize(
    ("name", "text"),
    [("notes.txt", ""), ("pyproject.toml", "[project]\n"), ("a.toml", "version = 1\n"), ("a.cut.toml", "version = 9")],
)
def test_an_unrelated_or_newer_file_is_refused_untouched(duels, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    status, _, err = fragreel("studio", duels, "--cut", tmp_path / name, "--no-browser")
    assert (status, name in err, (tmp_path / name).read_text()) == (2, True, text)


def test_the_work_survives_a_kill(duels, sample, clip, tmp_path, running_studio, monkeypatch):
    command = [sys.executable, "-m", "fragreel", "studio", duels, "-g", sample.game, "--port", "0", "--no-browser"]
    scratch = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, env=scratch) as process:
        try:
            address = process.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            body = {"revision": "", "cut": {"clip": [clip]}}
            httpx.put(f"{address}api/cut", json=body, trust_env=False, timeout=120).raise_for_status()
        finally:
            process.kill()
    [left] = tmp_path.glob("fragreel-studio-*")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with running_studio([duels], tmp_path / "movie.cut.toml", [sample.game]) as again:
        assert not left.exists()
        assert again.get("cut").json()["cut"] == {"clip": [clip]}
