"""What the captions say of a kill is what the recording says."""

import pytest
from box_stage import BoxStage, Walker, kill
from filming import camera, cameras, span, track

from fragreel.core.events import Event
from fragreel.renderer.captions.callouts import callouts, distance_of
from fragreel.renderer.captions.hit_markers import HitMarkers


def test_a_run_is_counted_from_the_storys_first_kill_and_within_one_life():
    killers = ("a", "a", "a", "other", "a", "a again")
    kills = [kill(number, killer, "b", number) for number, killer in enumerate(killers)]
    team_kill = Event("kill", 9, 3.5, {"killerPawn": "a", "teamkill": 1})
    assert callouts([kills[1], kills[4], kills[5]], [*kills[:4], team_kill, *kills[4:]]) == {4: (("3", "KILLS"),)}


@pytest.mark.parametrize(
    ("means", "distance", "shown"),
    [
        ("railgun", 1250, "1,250"),
        ("rocket", 500, "500"),
        ("railgun", 500, ""),
        ("grenade", 900, ""),
        ("railgun", "", ""),
    ],
)
def test_only_a_long_aimed_shot_has_its_distance_shown(means, distance, shown):
    figures = distance_of(Event("kill", 1, 0, {"damagetype": means, "distance": distance}))
    assert "".join(figure.number for figure in figures) == shown


def test_a_marker_shows_from_the_hit_and_only_to_whoever_hurt_someone_else():
    def hurt(time, **pawns):
        return Event("damage", 1, time, pawns)

    events = [
        hurt(1, instigatorPawn="a", victimPawn="b"),
        hurt(2, instigatorPawn="a", victimPawn="a"),
        hurt(3, instigatorPawn="b", victimPawn="a"),
        hurt(4, victimPawn="b"),
        Event("kill", 2, 5, {"killerPawn": "a", "victimPawn": "b", "hitTime": 4.95}),
        hurt(5.05, instigatorPawn="a", victimPawn="c"),
    ]
    stage = BoxStage([Walker(name, slot, [(0, 0, 0)]) for slot, name in enumerate("ab")])
    markers = HitMarkers(track(cameras(span(0, 7))), events, stage)
    times = (0.99, 1, 1.3, 2, 3, 4, 4.94, 4.96, 5.1, 5.5)
    shown = {time: marker.is_kill for time in times if (marker := markers.at(camera(0, time, first_person=0)))}
    assert shown == {1: False, 4.96: True, 5.1: True}
    assert markers.at(camera(0, 1)) is None


def test_a_run_of_hits_with_one_weapon_is_counted():
    hits = [Event("damage", number, number, {"instigatorPawn": "a", "weapon": "Railgun"}) for number in (1, 2)]
    last = Event("kill", 3, 3, {"killerPawn": "a", "weapon": "Railgun"})
    assert callouts([*hits, last], [last]) == {1: (("1", "HIT"),), 2: (("2", "HITS"),), 3: (("3", "HITS"),)}
    assert callouts([*hits, Event("kill", 3, 3, {"killerPawn": "b", "weapon": "Railgun"})], []) == {}


@pytest.mark.parametrize(("enemies", "winner", "shown"), [(0, "Red", True), (1, "Red", False), (0, None, False)])
def test_the_kill_that_wins_a_round_says_so(enemies, winner, shown):
    last = Event("kill", 1, 3, {"killerPawn": "a", "killerSide": "Red", "killerEnemies": enemies})
    end = Event("endround", 2, 9, {"winnerSide": winner} if winner else {})
    assert callouts([last], [last, end]) == ({1: (("ROUND", "WON"),)} if shown else {})


def test_a_run_of_which_only_some_kills_are_shown_has_their_true_numbers():
    kills = [kill(number, "a", "b", number) for number in range(5)]
    story = [Event("kill", n, n, {**kills[n].fields, "runIndex": n + 1}) for n in (2, 4)]
    assert callouts(story, kills) == {2: (("3", "KILLS"),), 4: (("5", "KILLS"),)}
