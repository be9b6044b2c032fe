"""What each key of a clip does to its track. Nothing is drawn."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from fragreel.services.pipeline.cuts.directing import (
    ClipError,
    clip_of_story,
    other_angles,
    plan_clip,
    shots_of_clip,
    track_of_clip,
)
from fragreel.services.pipeline.cuts.model import Angle, Clip
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.planning import plan_story
from fragreel.services.pipeline.sources import open_source
from fragreel.services.pipeline.stories import find_narratives

OPTIONS = FilmOptions()
RAIL = 26.9  # Tinfoil's


@pytest.fixture(scope="module")
def narrative(sample_source):
    return next(one for one in find_narratives(sample_source) if (one.pattern, one.end) == ("longrail", RAIL))


@pytest.fixture(scope="module")
def story(sample_source, narrative):
    return clip_of_story(sample_source, narrative)


@pytest.fixture
def plain(sample):
    return Clip(demo=sample.demo, player="tinfoil", start=25, end=28)


@pytest.fixture
def tracked(sample_source):
    return lambda clip, **changes: track_of_clip(sample_source, clip.changed(**changes), OPTIONS)


def live(track):
    return [camera for camera in track.cameras if not track.shots[camera.shot].replay]


def speeds(cameras):
    return np.diff([camera.time for camera in cameras]) * OPTIONS.fps


def test_a_storys_clip_is_that_story_and_a_new_title_changes_nothing_else(sample_source, narrative, story):
    directed = plan_story(sample_source, narrative, OPTIONS.plan)
    assert plan_clip(sample_source, story, OPTIONS) == directed
    assert plan_clip(sample_source, story.changed(title="Mine"), OPTIONS) == replace(directed, title="Mine")


def test_trimming_a_story_or_lengthening_it_keeps_its_cameras_and_its_replay(sample_source, story):
    def cameras(clip):
        actions = plan_clip(sample_source, clip, OPTIONS).camera_actions
        return actions, {(one.label, getattr(one.modifiers[-1], "keys", None)) for one in actions}

    (_, whole), (shorter, kept) = cameras(story), cameras(story.changed(start=RAIL - 1, end=RAIL + 0.3))
    assert (shorter[0].start, max(one.end for one in shorter)) == (RAIL - 1, RAIL + 0.3)
    assert (kept <= whole, shorter[-1].label.endswith("replay")) == (True, True)
    longer, more = cameras(story.changed(start=story.start - 2, end=story.end + 1))
    assert (longer[0].start, max(one.end for one in longer)) == pytest.approx((story.start - 2, story.end + 1))
    assert whole <= more


def test_a_story_that_is_no_longer_found_is_filmed_as_its_stretch_of_time(story, tracked, caplog):
    track = tracked(story, story="nosuchpattern 1-2", view="eyes")
    assert (track.pattern, track.title, "no longer find" in caplog.text) == ("moment", story.title, True)
    assert track.duration == pytest.approx(story.end - story.start, abs=0.04)


def test_each_view(plain, tracked, sample_source):
    slot = next(one.slot for one in sample_source.replay.roster.pawns.values() if one.player_name == "Tinfoil")
    eyes, outside, both = (tracked(plain, view=view) for view in ("eyes", "outside", "both"))
    assert ({one.first_person for one in eyes.cameras}, eyes.duration, eyes.crosshair) == ({slot}, 3, True)
    assert {one.first_person for one in outside.cameras} == {None}
    assert (outside.cameras[0].time, outside.cameras[-1].time) == pytest.approx((25, 28), abs=0.04)
    again = both.cameras[len(eyes.cameras) :]
    assert live(both) == list(eyes.cameras)
    assert ({one.first_person for one in again}, again[0].time < RAIL < again[-1].time) == ({None}, True)


def test_a_replay_can_be_taken_away(story, tracked):
    assert list(tracked(story, replay=False).cameras) == live(tracked(story)) != list(tracked(story).cameras)


def test_slow_motion_is_for_the_main_kill_or_for_the_times_given(plain, tracked):
    for changes, slow, full in [({}, RAIL, 25.5), ({"slow_from": 25.3, "slow_to": 25.8}, 25.5, RAIL)]:
        cameras = tracked(plain, view="eyes", slow_motion=0.25, **changes).cameras
        found = np.interp([slow, full], [one.time for one in cameras[1:]], speeds(cameras))
        assert found == pytest.approx([0.25, 1], abs=0.02)
    assert speeds(tracked(plain, view="outside", slow_motion=1).cameras) == pytest.approx(1, abs=0.01)


def test_a_title_card_takes_no_time_from_the_play(plain, tracked):
    track = tracked(plain, view="eyes", card="Round one", title="The rail")
    assert [(one.title, one.start) for one in track.cards] == [("Round one", 0), ("The rail", 2)]
    assert (track.duration, track.cameras[60].time) == (5, 25)


def test_a_shot_has_three_other_angles_that_differ_and_leave_the_other_shots_alone(sample_source, story, tracked):
    *others, shot = shots_of_clip(sample_source, story, OPTIONS)
    choices = other_angles(sample_source, story, shot.number, OPTIONS)
    tracks = [tracked(one) for one in (story, *choices)]
    assert (len(choices), {one.frame_count for one in tracks}) == (3, {tracks[0].frame_count})
    paths = [np.array([camera.position for camera in one.by_shot()[shot.number]]) for one in tracks]
    assert min(np.linalg.norm(a - b, axis=1).mean() for a, b in combinations(paths, 2)) > 56  # a body's height
    assert all(live(one) == live(tracks[0]) for one in tracks)
    assert [one.angle for one in shots_of_clip(sample_source, choices[1], OPTIONS)] == [0] * len(others) + [2]
    assert tracked(story, angles=(Angle(shot=shot.number, angle=2),)) == tracks[2]
    trimmed = tracked(choices[1], start=RAIL - 1)
    assert trimmed.cameras[-1].position == pytest.approx(tracks[2].cameras[-1].position, abs=10)


def test_every_angle_on_a_kill_shows_the_victim_though_the_shooter_is_far_away(sample_source, plain, tracked):
    clip = plain.changed(view="eyes", start=RAIL - 0.6, end=RAIL + 1.2)
    (victim,) = (sample_source.replay.roster.pawns[kill.get("victimPawn")].slot for kill in tracked(clip).events)
    angles = [tracked(one).cameras[17].subjects for one in other_angles(sample_source, clip, 0, OPTIONS)]
    assert [victim in subjects for subjects in angles] == [True] * 3


@pytest.mark.parametrize(
    ("changes", "key", "said"),
    [
        ({"player": "Tinfoyl"}, "player", 'Did you mean "Tinfoil"'),
        ({"view": "eyes", "slow_from": 1, "slow_to": 2}, "slow_from", "from the demo's start"),
        ({"end": 99}, "to", "0 to 60.9 seconds"),
        ({"start": 90, "end": 99}, "from", "Keep the clip within"),
        ({"view": "eyes", "angles": (Angle(shot=4),)}, "angles", "It has: 0 (first-person)"),
    ],
)
def test_a_clip_that_cannot_be_filmed_names_its_key(changes, key, said, plain, tracked):
    with pytest.raises(ClipError) as raised:
        tracked(plain, **changes)
    assert (raised.value.key, said in raised.value.message) == (key, True), raised.value


def test_a_clients_demo_has_only_the_eyes_of_its_recorder(shared):
    source = open_source(shared / "demos/people/duel-q2rdm2.dm2", [shared / "game"])
    clip = Clip(demo=source.path, start=34, end=36, view="eyes")
    assert None not in {one.first_person for one in track_of_clip(source, clip, OPTIONS).cameras}
    with pytest.raises(ClipError, match=r'only the view of claire, not of shloo\. Use view = "outside"'):
        plan_clip(source, clip.changed(player="shloo"), OPTIONS)


def test_a_shot_that_has_fewer_angles_since_it_was_lengthened_takes_its_last(plain, tracked, monkeypatch, caplog):
    monkeypatch.setattr("fragreel.services.pipeline.cuts.direction.MOST_ANGLES", 1)
    clip = plain.changed(view="eyes", start=RAIL - 0.4, end=RAIL + 0.4)
    assert tracked(clip, angles=(Angle(at=RAIL, angle=3),)) == tracked(clip, angles=(Angle(at=RAIL, angle=1),))
    assert "no angle 3" in caplog.text
