import pytest
from filming import probed
from waiting import until

from fragreel.services.pipeline.cuts.cutfile import read_cut
from fragreel.services.studio.exports import ExportTask, Stages, film

TINY = {"size": "160x90", "fps": 10}


@pytest.fixture(scope="module")
def studio(running_studio, duels, sample, tmp_path_factory):
    with running_studio([duels], tmp_path_factory.mktemp("previews") / "mine.cut.toml", [sample.game]) as running:
        yield running


def outcome(studio, preview):
    return studio.client.get(f"{preview['video']}/outcome")


def test_the_library_is_filtered(studio):
    def titles(**filters):
        return [card["title"] for card in studio.get("library", kind="frags", **filters).json()["cards"]]

    assert sorted(titles()) == ["<img src=x> rails Bo", "Ana rails Bo", "Ana rails Bo"]
    assert titles(player="Ana") == titles(text="FIRST bo") == ["Ana rails Bo"] * 2
    assert titles(weapon="Railgun") == titles()
    assert titles(weapon="Chaingun") == titles(map="q2dm1") == titles(air=True) == titles(far=True) == []
    stories = studio.get("library").json()
    assert stories["stories"] == len(stories["cards"]) > 0 == studio.get("library", weapon="M4").json()["stories"]


def test_a_preview_is_the_clip_and_is_not_drawn_twice(studio, clip, tmp_path):
    cut = {"film": TINY, "clip": [clip | {"view": "eyes"}]}
    preview = studio.post("preview", cut).json()
    (tmp_path / "a.mp4").write_bytes(video := studio.client.get(preview["video"]).content)
    assert (outcome(studio, preview).status_code, probed(tmp_path / "a.mp4").video["width"]) == (200, 160)
    assert video.count(b"moof") > 0
    assert preview["times"][0] == pytest.approx(1.0, abs=0.06)
    assert preview["times"][-1] == pytest.approx(2.4, abs=0.11)
    assert all(shot["first_person"] for shot in preview["shots"])
    assert studio.post("preview", cut).json() == preview


def test_the_newest_request_stops_the_one_before(studio, clip):
    long = clip | {"from": 0, "to": 6.5, "view": "eyes", "slow_motion": 0.05, "slow_from": 0, "slow_to": 6.5}
    old = studio.post("preview", {"film": TINY, "clip": [long]}).json()
    new = studio.post("preview", {"film": TINY, "clip": [clip | {"view": "eyes", "to": 1.5}]}).json()
    assert "took this one's place" in outcome(studio, old).json()["message"]
    assert outcome(studio, new).status_code == 200


def test_a_clip_that_cannot_be_filmed_says_why(studio, clip):
    answer = studio.post("preview", {"clip": [clip | {"player": "Anna"}]})
    assert (answer.status_code, 'Did you mean "Ana"' in answer.json()["message"]) == (422, True)


def test_a_story_becomes_a_clip_that_holds_it(studio):
    card = studio.get("library").json()["cards"][0]
    clip = studio.post("story", {"demo": card["demo"], **card["story"]}).json()
    assert clip["story"].startswith(card["story"]["pattern"])
    assert clip["from"] < card["time"] < clip["to"]


def test_an_export_can_be_cancelled_and_one_of_an_older_revision_is_refused(studio, clip):
    revision = studio.save({"clip": [clip]}).json()["revision"]
    assert studio.post("export", {"revision": "older"}).status_code == 422
    assert studio.post("export", {"revision": revision}).json()["state"] == "running"
    assert studio.post("export", {"revision": revision}).status_code == 422
    until(lambda: studio.get("export").json()["step"] != "Getting ready")
    assert studio.client.delete("/api/export").json()["state"] == studio.get("export").json()["state"] == "cancelled"
    assert not list(studio.cut.parent.rglob("reel.mp4"))


def test_an_export_always_has_a_reel_and_fits_only_that_to_the_limit(studio, clip, sample, tmp_path):
    assert studio.save({"film": TINY | {"max_megabytes": 0.02, "reel": False}, "clip": [clip]}).is_success
    path, _, _ = film(ExportTask(read_cut(studio.cut), (sample.game,), tmp_path), lambda *_: None)
    (single,) = tmp_path.glob("01-*.mp4")
    assert path.stat().st_size <= 0.02 * 2**20 < single.stat().st_size


def test_the_share_of_an_export_grows_through_its_stages():
    stages, labels = Stages(2, has_limit=True), ("Planning", "01-a.mp4", "02-b.mp4", "reel.mp4")
    shares = [stages.reached(label, share, 0)[0] for label in labels for share in (0.5, 1)]
    assert shares == sorted(set(shares))
    assert 0.95 < shares[-1] < 1


def test_the_time_left_follows_the_pace_of_each_stage_and_of_a_second_try():
    stages = Stages(2, has_limit=True)
    assert stages.reached("01-a.mp4", 0, 100)[2] is stages.reached("01-a.mp4", 0.1, 101)[2] is None
    assert 60 < stages.reached("01-a.mp4", 1, 120)[2] < 80  # the other clip, and a joining as long as both
    stages.reached("reel.mp4", 0.01, 140)
    assert stages.reached("reel.mp4", 0.51, 190)[2] == pytest.approx(50, abs=3)
    stages.reached("reel.mp4", 0.99, 238)
    stages.reached("reel.mp4", 0.5, 240)
    _, step, left = stages.reached("reel.mp4", 0.6, 250)
    assert (step, left) == ("Joining the clips to fit the limit, try 2", pytest.approx(40, abs=4))
