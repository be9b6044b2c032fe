"""Runs of the pipeline on the sample, at a tiny size."""

import errno
import json
import multiprocessing
import pickle
import shutil
from dataclasses import replace

import pytest
from duels import Duel
from filming import cameras, listed, probed, sine, track
from pydantic import TypeAdapter
from timelines import events_xml

from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.quake2.assets.sounds import Wave, wav_bytes
from fragreel.renderer.output.footage import Footage
from fragreel.services.output.listing import read_listing
from fragreel.services.pipeline.filming import ahead, story_planner, story_renderer
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.signatures import art_signature
from fragreel.services.pipeline.filming.tasks import BackgroundTask
from fragreel.services.pipeline.highlights import clip, film_stories, film_tracks, highlights
from fragreel.services.pipeline.moments import moment
from fragreel.services.pipeline.planning import PlanOptions
from fragreel.services.pipeline.sources import open_source
from fragreel.services.pipeline.stories import StoryOptions

TINY = FilmOptions(plan=PlanOptions("pov"), size=(64, 36), fps=2)
DRY = replace(TINY, dry_run=True)
FILES = ("jpg", "mp4", "plan.xml", "track.json")


@pytest.fixture(scope="module")
def source(sample, tmp_path_factory):
    """With its map and none of its art."""
    game = tmp_path_factory.mktemp("game")
    shutil.copytree(sample.game / "ctf", game / "ctf")
    return open_source(sample.demo, [game])


@pytest.fixture(scope="module")
def stories(source):
    first, second = (moment(source, at, None, 0.05, 0.05) for at in (6.9, 17.2))
    return [replace(first, pattern="first", score=2), replace(second, pattern="../Sec:ond", score=1)]


@pytest.fixture(scope="module")
def first_run(source, stories, tmp_path_factory):
    return film_stories(source, stories, tmp_path_factory.mktemp("first run"), TINY)


@pytest.fixture
def out(first_run, tmp_path):
    return shutil.copytree(first_run.folder, tmp_path / "out")


@pytest.fixture
def made(monkeypatch):
    """The names of the files that get made, by a renderer that draws nothing."""
    names = []

    def begin(_, task, progress):
        for file in task.files:
            names.append(file.name)
            file.draft.write_text(file.name)
            progress(file.name, 1, 1)
        return BackgroundTask(frozenset)

    monkeypatch.setattr(story_renderer.StoryRenderer, "begin", begin)
    return names


def test_a_run_writes_each_storys_files_and_lists_them_best_first(first_run):
    stems = ("01-first", "02-sec-ond")
    assert listed(first_run.folder) == [
        *(f"{s}.{end}" for s in stems for end in FILES),
        "highlights.json",
        "index.html",
    ]
    assert read_listing(first_run.folder).highlights == first_run.highlights
    best = json.loads((first_run.folder / "highlights.json").read_text())["highlights"][0]
    assert (best["demo"], best["map"], best["video"]) == ("sundown.mvd2", "sundown", "01-first.mp4")
    assert (best["events"][0]["type"], best["events"][0]["timestamp"], best["players"][0]) == (
        "kill",
        6.9,
        "Frostbyte",
    )
    assert float(probed(first_run.folder / best["video"]).video["duration"]) == best["duration"]
    assert {name.rpartition(".")[2] for name in first_run.missing} >= {"wal", "md2", "wav"}


def test_a_second_run_makes_only_what_is_missing_or_damaged(source, stories, out, made):
    film_stories(source, stories, out, TINY)
    assert made == []
    (out / "01-first.jpg").unlink()
    (out / "02-sec-ond.mp4").write_bytes((out / "02-sec-ond.mp4").read_bytes()[:999])
    film_stories(source, stories, out, TINY)
    assert made == ["01-first.jpg", "02-sec-ond.mp4"]


@pytest.mark.parametrize("change", [{"quality": "high"}, {"captions": False}, {"size": (128, 72)}, {"fps": 3}])
def test_a_changed_option_makes_the_videos_again(change, source, stories, out, made):
    film_stories(source, stories, out, replace(TINY, **change))
    assert {"01-first.mp4", "02-sec-ond.mp4"} <= set(made)
    assert not any(".bak" in name for name in listed(out))


def test_new_art_changes_a_recipe_but_a_servers_new_demo_does_not(tmp_path):
    signatures = []
    for name in ("maps/a.bsp", "demos/a.mvd2", "PAK1.PAK", "sound/weapons/a.wav", "a.pk3", "a.zip"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x")
        signatures.append(art_signature([tmp_path]))
    assert [signatures.index(one) for one in signatures] == [0, 0, 2, 3, 4, 5]


def test_a_story_keeps_its_number_when_its_rank_changes(source, stories, out, made):
    before = listed(out)
    film_stories(source, [replace(stories[1], score=3), stories[0]], out, TINY)
    assert (made, listed(out)) == ([], before)
    assert [one.video for one in read_listing(out).highlights] == ["02-sec-ond.mp4", "01-first.mp4"]


def test_a_dry_run_reports_no_video_and_removes_none(source, stories, out, made):
    before = listed(out)
    assert [one.video for one in film_stories(source, stories, out, DRY).highlights] == [None, None]
    assert (made, listed(out)) == ([], before)


def test_storyboards_take_the_place_of_videos_but_leave_those_that_are_there(source, stories, out, made):
    (out / "02-sec-ond.mp4").unlink()
    report = film_stories(source, stories, out, replace(TINY, storyboard=True))
    assert made == ["01-first.storyboard.jpg", "02-sec-ond.storyboard.jpg"]
    assert [one.video for one in report.highlights] == ["01-first.mp4", None]


def test_footage_is_a_take_and_a_wav_for_each_shot(source, stories, out, made):
    report = film_stories(source, stories[:1], out, replace(TINY, footage=Footage("lossless", 60)))
    assert made == list(report.highlights[0].footage) == ["01-first.footage/01.mkv", "01-first.footage/01.wav"]


def test_clips_join_what_is_in_the_folder_and_last_as_long_as_asked(source, out, made):
    for at in (50, 40, 50):
        (one,) = clip(source, at, 2, 1, out, TINY).highlights
    assert made == ["03-moment.mp4", "03-moment.jpg", "04-moment.mp4", "04-moment.jpg"]
    assert len(read_listing(out).highlights) == 4
    times = [camera["time"] for camera in json.loads((out / one.track).read_text())["cameras"]]
    assert (times[0], times[-1]) == pytest.approx((48, 51), abs=0.51)


@pytest.mark.parametrize(
    ("error", "reason"),
    [(IndexError("a bug"), "IndexError: a bug"), (OSError(errno.ENOSPC, "No space left on device"), "No space left")],
)
def test_one_bad_story_does_not_sink_the_rest(error, reason, source, stories, tmp_path, made):
    def progress(name, *_):
        if name == "01-first.jpg":
            raise error

    report = film_stories(source, stories, tmp_path, TINY, progress)
    ((name, said, bad_input),) = [vars(failure).values() for failure in report.failures]
    assert (name, reason in said, bad_input) == ("01-first", True, False)
    assert listed(tmp_path) == [*(f"02-sec-ond.{end}" for end in FILES), "highlights.json", "index.html"]
    assert read_listing(tmp_path).highlights == report.highlights


def test_the_next_story_is_planned_while_this_one_is_filmed_and_may_fail_alone(
    source, stories, tmp_path, made, monkeypatch
):
    filming, planning, plan = multiprocessing.Event(), multiprocessing.Event(), story_planner.plan_stories

    def second_fails(source, narratives, options):
        if narratives[0] is stories[0]:
            return plan(source, narratives, options)
        planning.set()
        raise ValueError("during filming" if filming.wait(20) else "before filming")

    def progress(*_):
        filming.set()
        assert planning.wait(20)

    monkeypatch.setattr(story_planner, "plan_stories", second_fails)
    report = film_stories(source, stories, tmp_path, TINY, progress)
    assert [(one.name, "during filming" in one.reason) for one in report.failures] == [("02-sec-ond", True)]
    assert [one.video for one in report.highlights] == ["01-first.mp4"]


@pytest.mark.parametrize("cores", [1, 2])
def test_each_story_is_planned_once(cores, source, stories, tmp_path, made, monkeypatch):
    monkeypatch.setattr(ahead, "cores", lambda: cores)
    monkeypatch.setattr(ahead, "LARGEST_FORKED", 1 << 40)
    stories = [*stories, replace(stories[0], pattern="third", score=0)]
    plan, notes = story_planner.plan_stories, tmp_path / "planned"

    def noted(source, narratives, options):
        with notes.open("a") as file:  # a fork may be the one that plans
            file.writelines(f"{stories.index(one)}\n" for one in narratives)
        return plan(source, narratives, options)

    monkeypatch.setattr(story_planner, "plan_stories", noted)
    report = film_stories(source, stories, tmp_path / "out", TINY)
    assert [one.pattern for one in report.highlights] == [one.pattern for one in stories]
    assert sorted(map(int, notes.read_text().split())) == list(range(len(stories)))


def test_a_story_planned_early_gets_the_track_that_it_would_get_alone(source, stories, tmp_path, monkeypatch):
    monkeypatch.setattr(ahead, "LARGEST_FORKED", 1 << 40)
    options = replace(TINY, plan=PlanOptions("cinematic"), fps=5)
    both = film_stories(source, stories, tmp_path / "both", options)
    alone = film_stories(source, stories[1:], tmp_path / "alone", replace(options, dry_run=True))
    tracks = [(one.folder / one.highlights[-1].track).read_text() for one in (both, alone)]
    assert tracks[0] == tracks[1]


def test_after_an_interruption_the_folder_lists_old_and_new_and_the_next_run_goes_on(source, stories, out, made):
    def progress(name, *_):
        if name == "02-sec-ond.mp4":
            raise KeyboardInterrupt

    before, old, options = listed(out), (out / "02-sec-ond.mp4").read_bytes(), replace(TINY, quality="high")
    with pytest.raises(KeyboardInterrupt):
        film_stories(source, stories, out, options, progress)
    assert (listed(out), (out / "02-sec-ond.mp4").read_bytes()) == (before, old)
    assert [one.video for one in read_listing(out).highlights] == ["01-first.mp4", "02-sec-ond.mp4"]
    made.clear()
    film_stories(source, stories, out, options)
    assert made == ["02-sec-ond.mp4", "02-sec-ond.jpg"]


def test_a_reel_has_a_chapter_for_each_story_that_fits(source, stories, first_run, out, made):
    first, second = first_run.highlights
    reel = film_stories(source, stories, out, replace(TINY, reel=True)).reel
    found = probed(out / reel.video)
    assert [one["tags"]["title"] for one in found.chapters] == [first.title, second.title]
    assert float(found.audio["duration"]) == pytest.approx(first.duration + second.duration, abs=0.03)
    assert (made, read_listing(out).reel) == ([], reel)
    short = film_stories(source, stories, out, replace(TINY, reel=True, reel_limit=reel.duration - 0.1)).reel
    assert [one.title for one in short.chapters] == [first.title]
    (failure,) = film_stories(source, stories, out, replace(TINY, reel=True, reel_limit=0.1)).failures
    assert (failure.bad_input, "--reel-limit" in failure.reason) == (True, True)


def test_changed_music_makes_the_videos_again_but_not_the_thumbnails(source, stories, out, made, tmp_path):
    for pitch in (440, 550):
        (tmp_path / "song.wav").write_bytes(wav_bytes(Wave(sine(pitch, 0.2), 48000)))
        film_stories(source, stories[:1], out, replace(TINY, music=tmp_path / "song.wav"))
    assert made == ["01-first.mp4"] * 2


def test_several_demos_share_one_ranking_and_an_unreadable_one_is_only_a_failure(sample, tmp_path):
    (tmp_path / "duel.mvd2").write_bytes(Duel(sample, [1, 5], 6).demo())
    (tmp_path / "bad.dm2").write_text("no demo")
    copy = shutil.copy(tmp_path / "duel.mvd2", tmp_path / "copy.mvd2")
    demos = [tmp_path / "bad.dm2", tmp_path / "duel.mvd2", sample.demo, copy]
    report = highlights(demos, [sample.game], tmp_path / "out", replace(DRY, stories=StoryOptions(top=2), best=3))
    assert [(failure.name, failure.bad_input) for failure in report.failures] == [("bad.dm2", True)]
    assert {one.demo for one in report.highlights} == {"sundown.mvd2", "duel.mvd2"}
    assert [one.track[:2] for one in sorted(report.highlights, key=lambda one: -one.score)] == ["01", "02", "03"]


def test_a_track_that_leaves_its_level_is_refused(source, tmp_path):
    (failure,) = film_tracks(source, [track(cameras([20, 21, 9999]))], "edited", tmp_path, DRY).failures
    assert (failure.bad_input, "9999" in failure.reason) == (True, True)


def test_a_track_of_one_frame_with_odd_events_and_players_is_filmed(source, tmp_path):
    odd = Event("kill", 1, -5.0, {"killerPawn": 7, "killerHealth": "low", "victimPawn": "nobody", "victimName": "?"})
    one = track(cameras([0], subjects=(-1, 900), first_person=900), fps=1, events=(odd,), title=" ", crosshair=True)
    report = film_tracks(
        source, [one], "edited", tmp_path, replace(TINY, footage=Footage(), storyboard=True, reel=True)
    )
    assert report.failures == ()
    assert probed(tmp_path / "01-clip.mp4").video["nb_frames"] == "1"


def test_a_log_keeps_its_plans_on_a_dry_run_and_cannot_be_filmed(source, stories, tmp_path):
    (tmp_path / "log.xml").write_text(events_xml(source.events[:400]), encoding="utf-8")
    log, story = open_source(tmp_path / "log.xml"), stories[:1]
    (planned,) = film_stories(log, story, tmp_path / "out", FilmOptions(dry_run=True)).highlights
    assert (planned.plan, planned.track) == ("01-first.plan.xml", None)
    assert film_stories(log, story, tmp_path / "out", TINY).failures[0].bad_input


def test_a_folder_of_a_newer_version_is_refused_and_left_untouched(source, stories, tmp_path):
    (tmp_path / "highlights.json").write_text('{"version": 2}')
    with pytest.raises(InputError, match="newer Fragreel"):
        film_stories(source, stories, tmp_path, DRY)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"highlights.json": '{"version": 2}'}


def test_options_survive_pickle_and_json(tmp_path):
    options = replace(TINY, music=tmp_path, footage=Footage(), stories=StoryOptions((tmp_path,), players=("Ann",)))
    adapter = TypeAdapter(FilmOptions)
    assert pickle.loads(pickle.dumps(options)) == adapter.validate_json(adapter.dump_json(options)) == options
