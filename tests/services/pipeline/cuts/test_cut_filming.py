"""Cut files filmed from the command line, at a tiny size. The pictures are stand-ins that tell the demo time."""

import json
import re
import shutil

import numpy as np
import opentimelineio as otio
import pytest
from command import fragreel
from filming import frames_of, listed, probed, samples_of
from lxml import etree
from quick_films import quick_filming

from fragreel.core.formats.trackfile import read_track
from fragreel.renderer.output import storyboards
from fragreel.services.output.listing import read_listing
from fragreel.services.pipeline.cuts.filming import film_cut
from fragreel.services.pipeline.filming import story_renderer

SIZE = (64, 36)
HEAD = 'version = 1\n[film]\nsize = "64x36"\nfps = 10\n'
CLIPS = [
    f'[[clip]]\ndemo = "a.mvd2"\nplayer = "{player}"\nfrom = {start}\nto = {start + 2}\n'
    f'view = "eyes"\ntitle = "{title}"\n'
    for title, player, start in (("Rail", "Tinfoil", 25.5), ("Rocket", "Emberwick", 16), ("Door", "Tinfoil", 46.5))
]


@pytest.fixture(scope="module")
def game(sample, sample_source):
    with quick_filming(sample_source):
        yield sample.game


def render(folder, game, text, *flags):
    (folder / "mine.cut.toml").write_text(text)
    outcome = fragreel("render", folder / "mine.cut.toml", "-g", game, "-o", folder / "out", *flags)
    assert outcome.status == 0, outcome.err
    return read_listing(folder / "out")


@pytest.fixture(scope="module")
def first_run(sample, game, tmp_path_factory):
    shutil.copy(sample.demo, (folder := tmp_path_factory.mktemp("cut")) / "a.mvd2")
    render(folder, game, HEAD + "".join(CLIPS))
    return folder


@pytest.fixture
def folder(first_run, tmp_path):
    """The whole project, moved."""
    return shutil.copytree(first_run, tmp_path / "moved")


@pytest.fixture
def drawn(monkeypatch):
    """The videos that are drawn whole."""
    names, begin = [], story_renderer.StoryRenderer.begin

    def watched(renderer, task, progress):
        names.extend(task.stem for file in task.files if file.kind in ("video", "master"))
        return begin(renderer, task, progress)

    monkeypatch.setattr(story_renderer.StoryRenderer, "begin", watched)
    return names


def titles(listing):
    assert [one.title for one in listing.highlights] == [one.title for one in listing.reel.chapters]
    return [one.title for one in listing.highlights]


def test_each_clip_is_an_entry_with_its_title_and_track_and_the_reel_keeps_their_order(first_run):
    out = first_run / "out"
    listing = read_listing(out)
    assert titles(listing) == [one["tags"]["title"] for one in probed(out / "reel.mp4").chapters]
    tracks = [read_track(out / one.track) for one in listing.highlights]
    assert [(one.title, one.cameras[0].time) for one in tracks] == [("Rail", 25.5), ("Rocket", 16), ("Door", 46.5)]
    assert len(frames_of(out / "reel.mp4", SIZE)) == 60


def test_a_change_films_only_its_clip_and_a_new_order_films_nothing(folder, game, drawn):
    files, (rail, rocket, door) = listed(folder / "out"), CLIPS
    assert (titles(render(folder, game, HEAD + door + rail + rocket)), drawn) == (["Door", "Rail", "Rocket"], [])
    listing = render(folder, game, HEAD + door + rail + rocket.replace("to = 18", "to = 17.5"))
    assert (drawn, listed(folder / "out"), listing.highlights[2].duration) == (["02-moment"], files, 1.5)


def test_a_clip_that_is_taken_out_leaves_the_listing_but_not_the_folder(folder, game, drawn):
    files = listed(folder / "out")
    assert titles(render(folder, game, HEAD + CLIPS[2])) == ["Door"]
    assert titles(render(folder, game, HEAD + CLIPS[0] + CLIPS[2])) == ["Rail", "Door"]
    assert (drawn, listed(folder / "out")) == ([], files)


def test_clips_meet_by_a_cut_a_dissolve_or_a_flash_without_being_filmed_again(folder, game, drawn):
    def joined(first, second):
        text = f'{HEAD}{CLIPS[0]}{CLIPS[1]}transition = "{first}"\n{CLIPS[2]}transition = "{second}"\n'
        return frames_of(folder / "out" / render(folder, game, text).reel.video, SIZE)

    cut, mixed = joined("cut", "fade"), joined("dissolve", "flash")
    light = cut.mean(axis=(1, 2, 3))
    assert (drawn, len(cut), len(mixed)) == ([], 60, 60)
    assert light[[0, 39, 40, 59]].max() < 3 < light[14] / 2 < light[16:24].min()
    assert np.abs(mixed[21] - (0.6 * cut[19] + 0.4 * cut[21])).mean() < np.abs(mixed[21] - cut[21]).mean() / 2
    assert mixed[40].mean() > 160 > mixed[43].mean()


def test_a_clip_has_its_own_captions_and_volume_and_a_card_shows_without_captions(folder, game):
    quiet = CLIPS[0] + "game_volume = 0.25\ncaptions = false\n"
    (usual,) = (one for one in read_listing(folder / "out").highlights if one.title == "Rail")
    loud = samples_of(folder / "out" / usual.video).std()
    plain, carded = render(folder, game, HEAD + quiet + quiet + 'card = "Round one"\n', "--size", "128x72").highlights
    assert (bool(usual.named), plain.named) == (True, ())
    assert samples_of(folder / "out" / plain.video).std() == pytest.approx(loud / 4, rel=0.1)
    card, after = frames_of(folder / "out" / carded.video, (128, 72))[[10, 24]]
    assert np.abs(after - frames_of(folder / "out" / plain.video, (128, 72))).mean(axis=(1, 2, 3)).argmin() == 4
    assert (card.min(axis=-1) > 150).sum() > 30 and np.median(card) < np.median(after)


def test_footage_comes_with_a_timeline_of_the_clips_with_a_marker_on_each_kill(folder, game):
    listing = render(folder, game, HEAD + CLIPS[1] + CLIPS[0] + "slow_motion = 0.5\n", "--footage", "--handles", "0.5")
    timeline = otio.adapters.read_from_file(str(folder / "out" / "timeline.otio"))
    films, takes = timeline.video_tracks()
    assert [(one.name, one.duration().to_seconds()) for one in films] == [
        (one.title, one.duration) for one in listing.highlights
    ]
    assert [one.duration().to_seconds() for one in timeline.tracks] == pytest.approx([listing.reel.duration] * 3)
    for film, highlight in zip(films, listing.highlights, strict=True):
        (marker,), (kill,) = film.markers, highlight.events
        shown = read_track(folder / "out" / highlight.track).cameras[int(marker.marked_range.start_time.value)].time
        assert (shown, marker.name) == (
            pytest.approx(kill["hitTime"]),
            "{killerName} kills {victimName}".format(**kill),
        )
    for one in timeline.find_clips():
        length = probed(folder / "out" / one.media_reference.target_url).video["duration"]
        assert one.available_range().duration.to_seconds() == pytest.approx(float(length))
    assert takes[0].source_range.start_time.to_seconds() == 0.5
    assert min(effect.time_scalar for one in takes for effect in one.effects) == pytest.approx(0.5, abs=0.06)


def test_every_video_fits_the_limit_and_nearly_fills_it_and_a_new_limit_draws_nothing(folder, game, drawn):
    usual = [(folder / "out" / f"0{number}-moment.mp4").stat().st_size for number in (1, 2, 3)]
    limit = 0.8 * min(usual)
    listing = render(folder, game, HEAD + "".join(CLIPS[:2]), "--max-megabytes", limit / 2**20)
    for one in (*listing.highlights, listing.reel):
        assert 0.6 * limit < (folder / "out" / one.video).stat().st_size <= limit
        assert len(frames_of(folder / "out" / one.video, SIZE)) == one.duration * 10
    assert len(probed(folder / "out" / "reel.mp4").chapters) == 2
    render(folder, game, HEAD + "".join(CLIPS[:2]))
    assert (drawn, (folder / "out" / "01-moment.mp4").stat().st_size) == ([], usual[0])


def test_a_limit_that_cannot_be_met_is_refused_before_anything_is_drawn(folder, game, drawn):
    (folder / "long.cut.toml").write_text(HEAD + CLIPS[0].replace("27.5", "40"))
    outcome = fragreel("render", folder / "long.cut.toml", "-g", game, "-o", folder / "out", "--max-megabytes", 0.02)
    assert (outcome.status, "Raise --max-megabytes" in outcome.err, drawn) == (2, True, [])


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('"Emberwick"', '"Emberwik"', r'mine.cut.toml:14:1: .*Did you mean "Emberwick"'),
        ('"a.mvd2"\nplayer = "E', '"b.mvd2"\nplayer = "E', r"mine.cut.toml:13:1: there is no demo at .*b.mvd2"),
        ('"a.mvd2"\nplayer = "E', '"mine.cut.toml"\nplayer = "E', r"mine.cut.toml:13:1: .*demo"),
        ("fps = 10", 'style = "cinematik"', r'mine.cut.toml:4:1: .*Did you mean "cinematic"'),
        ("fps = 10", 'without = ["Mothbal"]', r'mine.cut.toml:4:1: .*Did you mean "Mothball"'),
        ("fps = 10", 'without = ["Kazoo"]', r"mine.cut.toml:8:1: .*to be left out"),
        ("fps = 10", '[music]\nfile = "song.mp3"', r"mine.cut.toml:5:1: .*no such music file"),
    ],
)
def test_a_mistake_that_only_filming_finds_names_its_line_and_nothing_is_drawn(right, wrong, said, folder, game, drawn):
    (folder / "mine.cut.toml").write_text((HEAD + "".join(CLIPS)).replace(right, wrong))
    outcome = fragreel("render", folder / "mine.cut.toml", "-g", game, "-o", folder / "new")
    assert (outcome.status, bool(re.search(said, outcome.err)), drawn) == (2, True, []), outcome.err


def test_a_cut_takes_no_demo_and_a_plan_needs_one(folder):
    assert "Leave out DEMO" in fragreel("render", folder / "mine.cut.toml", folder / "a.mvd2").err
    assert "needs its demo" in fragreel("render", folder / "out" / "01-moment.plan.xml").err


def test_filming_is_cancelled_from_its_progress_even_in_the_reel(folder, game):
    def progress(label, done, _):
        if label == "reel.mp4" and done > 5:
            raise KeyboardInterrupt

    before = (folder / "out" / "reel.mp4").read_bytes()
    (folder / "mine.cut.toml").write_text(HEAD + 'transition = "cut"\n' + "".join(CLIPS))
    with pytest.raises(KeyboardInterrupt):
        film_cut(folder / "mine.cut.toml", [game], folder / "out", progress=progress)
    assert (folder / "out" / "reel.mp4").read_bytes() == before
    assert not (folder / "out" / ".fragreel" / "work").exists()


def test_clips_come_from_any_demos_maps_and_mods(folder, game, shared):
    city = (
        f'[[clip]]\ndemo = "{(shared / "demos/people/action-city.dm2").as_posix()}"\nfrom = 2\nto = 3\nview = "eyes"\n'
    )
    listing = render(folder, game, HEAD + CLIPS[0] + city + CLIPS[1], "-g", shared / "game")
    assert [one.map for one in listing.highlights] == ["sundown", "city", "sundown"]
    assert len(frames_of(folder / "out" / "reel.mp4", SIZE)) == 50


@pytest.fixture(scope="module")
def chosen(sample, game, tmp_path_factory):
    """A run of `highlights`, and its command."""
    shutil.copy(sample.demo, (folder := tmp_path_factory.mktemp("chosen")) / "a.mvd2")
    (folder / "far.pattern").write_text('(pattern far (kill :killerName "Tinfoil" :damagetype "railgun"))')
    flags = (
        "-g",
        game,
        "--top",
        2,
        "--size",
        "64x36",
        "--fps",
        3,
        "--style",
        "pov",
        "--patterns",
        folder / "far.pattern",
    )
    outcome = fragreel("highlights", folder / "a.mvd2", "-o", folder / "out", *flags)
    assert outcome.status == 0, outcome.err
    return folder, ("highlights", folder / "a.mvd2", "-o", folder / "out", *flags)


def test_the_cut_that_highlights_writes_gives_the_same_films(chosen, game, drawn, tmp_path):
    out = chosen[0] / "out"
    first = read_listing(out).highlights
    for target in (out, tmp_path):
        assert fragreel("render", out / "highlights.cut.toml", "-g", game, "-o", target).status == 0
        assert [(one.video, one.title) for one in read_listing(target).highlights] == [
            (one.video, one.title) for one in first
        ]
        assert len(drawn) == 2 * (target == tmp_path)
    for name in (name for one in first for name in (one.video, one.track, one.plan)):
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()


def test_highlights_leaves_a_cut_file_that_was_changed(chosen, drawn):
    out, command = chosen[0] / "out", chosen[1]
    written = (out / "highlights.cut.toml").read_text()
    (out / "highlights.cut.toml").write_text(written + "# mine\n")
    assert "highlights-2.cut.toml" in fragreel(*command).err
    assert [path.read_text() for path in sorted(out.glob("*.toml"))] == [written, written + "# mine\n"]
    assert (drawn, len(read_listing(out).highlights)) == ([], 2)


def test_a_reel_draws_only_the_stories_that_it_has_room_for(chosen, drawn, tmp_path):
    best = read_listing(chosen[0] / "out").highlights[0]
    assert fragreel(*chosen[1], "-o", tmp_path, "--reel-limit", best.duration + 1).status == 0
    assert (titles(read_listing(tmp_path)), len(drawn)) == ([best.title], 1)


def test_shots_have_the_same_numbers_in_the_storyboard_the_plan_and_the_track(chosen, game, tmp_path, monkeypatch):
    labels, label = [], storyboards._label
    monkeypatch.setattr(storyboards, "_label", lambda *panel: labels.append(label(*panel)) or labels[-1])
    monkeypatch.setattr(storyboards, "LONG_SIDE", 64)
    assert fragreel(*chosen[1], "-o", tmp_path, "--top", 1, "--style", "highlight", "--storyboard").status == 0
    (one,) = read_listing(tmp_path).highlights
    in_plan = {int(one.get("shot")): one.get("label") for one in etree.parse(tmp_path / one.plan).iter("camera-action")}
    in_track = {shot["shot"]: shot["label"] for shot in json.loads((tmp_path / one.track).read_text())["shots"]}
    assert (in_plan, len(in_plan) > 1) == (in_track, True)
    assert {int(re.search(r"shot (\d+)", text)[1]) for text in labels} == set(in_track)
