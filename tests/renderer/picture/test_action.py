"""Tracers, scopes, laser dots and blood."""

from dataclasses import replace

import numpy as np
import pytest
from action_set import ActionSet
from room import SIZE, Set, changed, colour_at, filmed, game_folder, grey, md2, patch, saved

from fragreel.core.events import Event
from fragreel.quake2.mods.action.weapons import KNIFE, M4, SNIPER
from fragreel.quake2.state.constants import Effect, Flash, RenderFx
from fragreel.quake2.state.frames import CROUCH_FRAMES, MuzzleFlash
from fragreel.renderer.picture.effects.tracers import Tracers

CAST = {0: (1.0, 0.0, 0.0), 1: (0.0, 0.0, 1.0)}
HIT = 0.96
NEAR_AL, NEAR_BO = (0, -50, 38), (0, 70, 38)


def shot(server, flash, late=0, pose=0):
    """Al, on the right, hits Bo, on the left. Gives the event."""
    for slot, y in enumerate((-130, 130)):
        server.spawn(slot, (0.0, y, 24.0))
        server.change(slot, angles=(0, 90, 0))
    server.change(1, frame=pose)
    server.tick(10 + late)
    server.now.flashes += [MuzzleFlash(1, flash)] if flash else []
    server.tick(10)
    al, bo = (server.replay().roster.pawn_at(slot, HIT).name for slot in (0, 1))
    return Event("kill", 1, 1.5, {"killerPawn": al, "victimPawn": bo, "hitTime": HIT})


def traced(shoot, time, cast=CAST):
    picture, plain = shoot(time, outlines=cast), shoot(time)
    return [
        bool(patch(picture, point, 3)[:, 0].max() > patch(plain, point, 3)[:, 0].max() + 40)
        for point in (NEAR_AL, NEAR_BO)
    ]


@pytest.mark.parametrize(("make", "flash"), [(ActionSet, Flash.ROCKET), (Set, Flash.CHAINGUN1)])
def test_a_tracer_flies_to_the_victim_until_the_hit_and_then_fades(make, flash):
    server = make("Al", "Bo")
    with filmed(server, events=[shot(server, flash)]) as shoot:
        seen = [traced(shoot, HIT + age) for age in (-0.021, -0.011, 0, 0.03, 0.25)]
        assert seen == [[False, False], [True, False], [True, True], [True, True], [False, False]]
        assert traced(shoot, HIT, {0: CAST[0]}) == [False, False]


@pytest.mark.parametrize(("make", "flash", "head"), [(ActionSet, Flash.ROCKET, 34), (Set, Flash.CHAINGUN1, 24)])
def test_a_tracer_finds_a_head_as_low_as_its_game_lets_it_crouch(make, flash, head):
    server = make("Al", "Bo")
    kill = shot(server, flash, pose=CROUCH_FRAMES[0])
    with filmed(server, events=[replace(kill, fields={**kill.fields, "location": "head"})]) as shoot:
        line = shoot(HIT, outlines=CAST) - shoot(HIT)
    assert max((24, 34), key=lambda height: patch(line, (0, 100, height), 1)[:, 0].sum()) == head


@pytest.mark.parametrize(("aside", "hit", "lines"), [(12.0, HIT, 1), (90.0, HIT, 2), (12.0, HIT - 0.01, 2)])
def test_a_bullet_that_goes_through_one_player_to_another_has_one_tracer(aside, hit, lines):
    server = ActionSet("Al", "Bo", "Cy")
    server.spawn(2, (aside, 0.0, 24.0))
    far = shot(server, Flash.ROCKET)
    replay = server.replay()
    near = Event("kill", 2, 1.5, {**far.fields, "victimPawn": replay.roster.pawn_at(2, HIT).name, "hitTime": hit})
    tracers = Tracers(replay, [far, near], lambda *_: np.float32((0, -110, 38)))
    assert len(list(tracers.at(HIT, (0, 1, 2), None, None))) == lines
    assert len(list(tracers.at(HIT, (0, 2), None, None))) == 1


@pytest.mark.parametrize("flash", [None, Flash.ROCKET, Flash.RAILGUN])
def test_only_a_bullet_has_a_tracer(flash):
    server = Set("Al", "Bo")
    with filmed(server, events=[shot(server, flash)]) as shoot:
        assert traced(shoot, HIT) == [False, False]


def test_a_flash_that_is_sent_a_frame_late_is_drawn_once_with_its_tracer():
    pictures = []
    for late in (0, 1):
        server = ActionSet("Al", "Bo")
        with filmed(server, events=[shot(server, Flash.SHOTGUN, late)]) as shoot:
            assert traced(shoot, HIT - 0.001) == [True, True]
            pictures.append([grey(shoot(time)) - grey(shoot(0.5)) for time in (HIT, 1.05)])
    assert pictures[1][0] > 0.5 * pictures[0][0] > 0 == pictures[1][1]


def test_zoomed_eyes_look_through_a_scope_and_see_no_gun():
    server = ActionSet("Al")
    server.arm(0, SNIPER)
    server.tick(10)
    server.zoom(0, 45)
    server.tick(10)
    with filmed(server) as shoot:
        outside, open_eyed, scoped = shoot(1.5), shoot(0.5, first_person=0), shoot(1.5, first_person=0)
    x, y = SIZE[0] // 2, SIZE[1] // 2
    glass = np.s_[y + 15 : y + 35, x + 10 : x + 35]
    assert changed(open_eyed, outside)[glass].any() and not changed(scoped, outside)[glass].any()
    assert grey(scoped[:, :40]) < 0.25 * grey(outside[:, :40])
    assert grey(scoped[y, x - 60 : x - 40]) < 0.6 * grey(outside[y, x - 60 : x - 40])


def test_a_laser_sight_is_a_red_dot_and_a_team_arrow_is_nothing():
    server = ActionSet()
    server.tick(5)
    server.put(20, "models/indicator/arrow_red.md2", (-100, 0, 60))
    server.tick(5)
    server.put(21, "sprites/lsight.sp2", (0, 40, 46))
    server.tick(5)
    with filmed(server) as shoot:
        empty, arrowed, dotted = shoot(0.2), shoot(0.7), shoot(1.2)
        assert not any(path.endswith((".md2", ".sp2")) for path in shoot.painter.missing)
    assert (arrowed == empty).all() and changed(dotted, empty).sum() < 40
    red, green, _ = colour_at(dotted, (0, 40, 46), 1)
    assert red > green + 50


def test_flung_blood_is_a_short_spray_and_not_a_missile():
    server = ActionSet()
    server.tick(10)
    for y in (-100, 0, 100, 200):
        server.put(20, "sprites/null.sp2", (0, y, 60), old_origin=(0, -150, 60), effects=int(Effect.GIB))
        server.tick()
    server.tick(5)
    with filmed(server) as shoot:
        columns = np.flatnonzero(changed(shoot(1.2), shoot(0)).any(axis=0))
    assert columns.min() > 0.6 * SIZE[0]


def knife_thrown(renderfx=0):
    """It goes 80 units a frame from 1.0 s, and is gone with the frame at 1.3 s."""
    server = ActionSet()
    server.tick(10)
    for y in (-120, -40, 40):
        server.put(20, KNIFE.missile, (0, y, 100), old_origin=(0, y - 80, 100), renderfx=renderfx)
        server.tick()
    del server.entities[20]
    server.tick(10)
    return server


@pytest.mark.parametrize(("renderfx", "has_streak"), [(0, True), (int(RenderFx.GLOW), False)])
def test_a_knife_in_flight_leaves_a_streak_behind_it_and_one_that_is_an_item_does_not(renderfx, has_streak):
    with filmed(knife_thrown(renderfx)) as shoot:
        empty, flying, later = shoot(0.5), shoot(1.15), shoot(2.0)
    behind, ahead = (colour_at(flying, (0, y, 100), 1) - colour_at(empty, (0, y, 100), 1) for y in (-70, 60))
    assert (behind.min() > 25, ahead.any(), changed(later, empty).any()) == (has_streak, False, False)


def test_a_knife_leaves_the_hand_and_flies_on_to_its_hit():
    replay = knife_thrown().replay()
    replay.place_hits({replay.times[13]: 1.29})
    places = [replay.world_at(time).entities[20].origin[1] for time in (0.95, 1.25)]
    assert places == pytest.approx([-160, 80])


def test_a_missing_knife_is_not_drawn_as_the_usual_rifle(tmp_path):
    art = {
        f"action/players/male/{name}.md2": md2(b"players/male/grunt.png", [at])
        for name, at in (("tris", (0, 0, 0)), ("weapon", (0, 0, 50)), ("w_m4", (0, 0, 50)))
    }
    art["action/players/male/grunt.png"] = saved(np.full((8, 8, 3), (0, 200, 0)), "PNG")
    server = ActionSet("Al")
    server.tick(5)
    server.spawn(0, (-80.0, 0.0, 24.0))
    for weapon in (M4, KNIFE):
        server.arm(0, weapon)
        server.tick(5)
    with filmed(server, game=game_folder(tmp_path, art) / "action") as shoot:
        rifle, knife = (changed(shoot(time), shoot(0))[: SIZE[1] // 2].sum() for time in (0.8, 1.3))
    assert 0 < knife < rifle / 10
