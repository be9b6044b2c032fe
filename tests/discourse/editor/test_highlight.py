from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from box_stage import BoxStage, Walker
from edited import broken_rules, edited

from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.core.visibility import Views, points_in_sight, sizes_seen

WALL = ((-1500, 480, 0), (1500, 520, 300))


def kill(time, victim="v", killer="k", number=1, weapon="Railgun"):
    fields = {"killerPawn": killer, "victimPawn": victim, "weapon": weapon, "hitTime": round(time - 0.05, 2)}
    return Event("kill", number, time, fields)


def shot(time, number=50):
    return Event("beginfire", number, time, {"playerPawn": "k"})


def duel(distance=900, **changes):
    killer = Walker("k", 0, [(0, -500, -1200), (4, -500, -1200), (12, -500, 200)], watches="v")
    return BoxStage([killer, Walker("v", 1, [(0, distance - 500, 0)], death=10)], **changes)


def highlight(stage, events, **brief):
    film = edited(stage, events, style="highlight", **brief)
    assert broken_rules(film) == set()
    assert film.measures.empty_frames == 0
    return film


def eyes(film):
    return [camera for camera in film.track.cameras if camera.first_person is not None]


def replay(film):
    shots = {one.shot for one in film.track.shots if one.replay}
    return [camera for camera in film.track.cameras if camera.shot in shots]


def sizes(film, cameras, name):
    views = Views.of(cameras)
    return sizes_seen(film.stage, views, film.stage.poses(name, views.times).positions)


@cache
def long_rail(aspect=16 / 9):
    return highlight(duel(), [kill(10)], aspect=aspect)


def test_the_aim_is_shown_at_full_speed_with_a_frame_on_the_hit():
    times = np.array([camera.time for camera in eyes(long_rail())])
    assert times[0] < 8 and times[-1] > 10.3
    assert np.diff(times[(times > 9.3) & (times <= 9.95)]) == pytest.approx(1 / 30, abs=1e-5)
    assert 9.95 in times
    assert (long_rail().measures.aim_share, long_rail().measures.on_target_share) == (1, 1)


def test_the_film_opens_outside_on_the_hero():
    first = long_rail().track.cameras[0]
    assert (first.first_person, first.subjects[0]) == (None, 0)


@pytest.mark.parametrize("aspect", [16 / 9, 9 / 16])
def test_a_long_shot_is_replayed_from_the_killer_to_the_victim_while_time_crawls(aspect):
    film = long_rail(aspect)
    cameras = replay(film)
    assert film.track.cameras[-1] is cameras[-1] and film.measures.replayed_share == 1
    assert len({camera.shot for camera in cameras}) == 1
    flight = [camera for camera in cameras if 9.93 <= camera.time <= 9.95]
    assert len(flight) > 30
    assert sizes(film, cameras[:15], "k").min() > 0.2 < sizes(film, flight[-1:], "v")[0]


def test_the_lead_starts_shortly_before_the_victim_comes_into_view():
    stage = duel(boxes=[((-300, -1500, 0), (-280, -330, 300))])
    views = Views.of(eyes(highlight(stage, [kill(10)])))
    seen = points_in_sight(stage, views, stage.poses("v", views.times).positions).any(axis=-1)
    assert 0.3 < views.times[seen][0] - views.times[0] < 1


def test_a_spree_gathers_pace_and_only_its_best_kill_is_replayed():
    victim = [(0, 100, 0), (12, 100, 0), (13, 1100, 0), (22, 1100, 0), (23, 100, 0)]
    lives = [Walker(f"v{n}", n, victim, spawn=10 * n - 8, death=10 * n, end=10 * n + 2) for n in (1, 2, 3, 4)]
    stage = BoxStage([Walker("k", 0, [(time, -200, time % 4 * 100) for time in range(0, 60, 2)], watches="v1"), *lives])
    events = [kill(10 * n, f"v{n}", number=n) for n in (1, 2, 3, 4)]
    film = highlight(stage, events, match=[*events, shot(20)])
    leads = [10 * n - min(one.time for one in eyes(film) if one.time > 10 * n - 6) for n in (2, 3, 4)]
    assert leads == sorted(leads, reverse=True) and leads[0] > leads[-1] + 0.3
    assert {round(camera.time, -1) for camera in replay(film)} == {20}


def test_a_chase_is_told_from_outside_up_to_the_shot():
    film = highlight(duel(300), Narrative("chase", 1, (kill(10),)))
    assert 8.5 < eyes(film)[0].time < 9.4
    assert film.measures.outside_share > 0.7


def test_a_story_does_not_open_on_its_hero_missing():
    starts = [highlight(duel(), [kill(10)], match=[shot(6.0), *more]).shots[0].start for more in ([], [kill(6.0)])]
    assert starts[0] > 6.5 > 6 > starts[1]


def lob(watches):
    grenade = Walker("g", None, [(8.6, 0, 0), (9.3, 0, 450, 200), (10, 0, 900)], spawn=8.6, end=9.9, kind="missile")
    grenade.owner = "k"
    return [Walker("k", 0, [(0, 0, 0)], watches=watches), Walker("v", 1, [(0, 20, 900)], death=10), grenade]


def test_a_missile_is_followed_in_flight():
    film = highlight(BoxStage(lob("v")), [kill(10, weapon="Grenades")])
    flight = [camera for camera in replay(film) if 8.8 < camera.time < 9.9]
    assert (sizes(film, flight, "g") > 0.2).mean() > 0.9


def test_a_kill_that_the_killer_cannot_see_is_told_from_outside():
    film = highlight(BoxStage(lob("v"), [WALL]), [kill(10, weapon="Grenades")])
    assert not eyes(film) and replay(film)
    assert film.measures.readable_share == 1


def test_a_shooter_who_turns_away_is_left_to_see_the_missile_land():
    walkers = [*lob("gaze"), Walker("gaze", None, [(8.9, 0, 900), (9.2, 900, -100)], kind="missile")]
    film = highlight(BoxStage(walkers), [kill(10, weapon="Grenades")])
    assert eyes(film)[0].time < 8 < 8.6 < eyes(film)[-1].time < 9.7
    live = [camera for camera in film.track.cameras if 9.8 < camera.time < 10.1 and camera not in replay(film)]
    assert sizes(film, live, "v").min() > 0.12


def test_the_eyes_of_a_player_who_did_not_record_the_demo_are_not_made_up():
    assert {camera.first_person for camera in eyes(highlight(duel(400, recorded_by="v"), [kill(10)]))} <= {1}


@pytest.mark.parametrize("style", ["highlight", "cinematic"])
def test_a_film_in_which_everyone_dies_does_not_linger_on_nobody(style):
    stage = BoxStage([Walker("a", 0, [(0, -900, 0), (10, 0, 0)], death=10)])
    film = edited(stage, [Event("suicide", 1, 10.0, {"playerPawn": "a"})], style=style)
    assert film.measures.empty_frames == 0
    assert 10.2 < film.shots[-1].end < 10.4


def test_a_window_has_the_aim_and_no_replay():
    film = highlight(duel(), [kill(10)], window=(6, 12))
    assert film.measures.aim_share == 1 and not replay(film)
    assert film.track.duration == pytest.approx(6, abs=0.04)


def bleeding(seconds):
    runner = Walker("v", 1, [(0, 100, 0), (10, 100, 0), (16, 100, 900)], death=10 + seconds)
    stage = BoxStage([duel().walkers[0], runner])
    event = Event("kill", 1, 10 + seconds, {**kill(10).fields})
    return highlight(stage, [event])


def test_a_victim_who_bleeds_briefly_is_seen_to_fall_in_the_aim_and_in_the_replay():
    film = bleeding(0.8)
    assert (film.measures.aim_share, film.measures.on_target_share, film.measures.replayed_share) == (1, 1, 1)
    assert eyes(film)[-1].time > 11 < replay(film)[-1].time
    assert sum(9.93 <= camera.time <= 9.95 for camera in replay(film)) > 10, "bullet time is on the hit"


def test_a_victim_who_bleeds_for_long_is_found_again_as_they_fall():
    film = bleeding(6)
    assert film.measures.aim_share == 1
    assert not any(11.5 < camera.time < 14 for camera in film.track.cameras)
    assert sizes(film, [camera for camera in film.track.cameras if 15.5 < camera.time < 16.2], "v").min() > 0.2
    assert sum(camera.time > 16 for camera in film.track.cameras) > 15, "the fall is slowed, or the fade would hide it"


def test_a_long_shot_is_magnified_and_a_near_one_is_not():
    assert [round(eyes(highlight(duel(distance), [kill(10)]))[0].fov) for distance in (200, 1200)] == [90, 69]


def test_a_blast_that_kills_both_players_is_told_from_outside():
    walkers = [
        Walker("k", 0, [(0, -900, 0), (10, 0, 0), (11, 90, 0)], death=10),
        Walker("v", 1, [(0, 120, 70)], death=10),
    ]
    assert not eyes(highlight(BoxStage(walkers), [kill(10, weapon="Rocket Launcher")]))


def test_when_two_players_shoot_each_other_both_aims_are_shown():
    killer, victim = duel(400).walkers
    killer.death, victim.watches = 10, "k"
    film = highlight(BoxStage([killer, victim]), [kill(10, "k", "v"), kill(10, number=2)])
    assert (film.measures.aims_shown, film.measures.on_target, film.measures.replayed_share) == (2, 2, 1)
    assert eyes(film)[0].first_person == 0, "the hero's comes first"


def test_the_kill_that_is_replayed_is_the_one_rated_hardest():
    lives = [Walker(f"v{n}", n, [(0, 300, 0)], spawn=10 * n - 8, death=10 * n, end=10 * n + 2) for n in (1, 2, 3)]
    stage = BoxStage([Walker("k", 0, [(time, -200, time % 4 * 100) for time in range(0, 40, 2)], watches="v1"), *lives])
    events = [kill(10 * n, f"v{n}", number=n) for n in (1, 2, 3)]
    rated = [replace(one, fields={**one.fields, "difficulty": 8.0 if one.id == 1 else 2.0}) for one in events]
    assert {round(camera.time, -1) for camera in replay(highlight(stage, rated))} == {10}
