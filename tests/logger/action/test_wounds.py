"""Hits, bleeding and the hit behind a kill, in made-up fights."""

import gc

import pytest
from action_match import Match, table

from fragreel.logger.derive.deriver import Deriver, derive_events
from fragreel.quake2.mods.action.weapons import KNIFE, M3, M4, MK23, SNIPER
from fragreel.quake2.state.constants import Flash, Stat, Temp
from fragreel.quake2.state.frames import Entity, Frame, TempEntity

M4_KILL = "Bo has an upset stomach thanks to Al's M4 Assault Rifle"


@pytest.fixture
def match():
    """A deathmatch one second old. Al aims at Bo, and through him at Cy."""
    match = Match("Al", "Bo", "Cy")
    match.arm(0, M4)
    match.tick(10)
    return match


def bleed(match, slot, *healths):
    for health in healths:
        match.stat(slot, Stat.HEALTH, health)
        match.tick()


@pytest.mark.parametrize("is_told", [True, False])
def test_a_kill_has_the_time_and_the_distance_of_its_last_hit(match, is_told):
    for health in (80, 40):
        match.fire(0, Flash.ROCKET)
        match.wound(1, health)
        if is_told:
            match.say("You hit Bo in the stomach", to=0)
        match.tick()
    match.fire(0, Flash.ROCKET)  # a miss
    bleed(match, 1, 20, 10, 5, 3, 2)
    match.change(1, origin=(500.0, 0.0, 24.0))
    match.arm(0, MK23)
    bleed(match, 1, *[1] * 10)
    match.dies(1, M4_KILL)
    assert table(match.events("damage"), "timestamp", "instigatorName", "weapon") == [
        (1, "Al", "M4"),
        (1.1, "Al", "M4"),
    ]
    (kill,) = match.events("kill")
    assert (kill.timestamp, kill.get("weapon"), kill.get("distance")) == (2.7, "M4", 300)
    assert 1.0 < kill.hit_time <= 1.1


def test_the_hit_is_drawn_in_its_own_frame_and_not_in_the_deaths(match):
    match.fire(0, Flash.ROCKET)
    match.wound(1, 20)
    bleed(match, 1, 20, 5, 1)
    match.dies(1, M4_KILL)
    replay = match.replay()
    (kill,) = (event for event in derive_events(replay) if event.type == "kill")
    assert (replay.frame_at(1.0).hit, replay.frame_at(kill.timestamp).hit) == (kill.hit_time, None)


def test_the_killer_is_the_pawn_that_fired_though_its_player_has_another(match):
    match.fire(0, Flash.ROCKET)
    match.wound(1, 5)
    match.tick()
    match.kills(2, 0, respawns=True)
    match.dies(1, M4_KILL)
    assert table(match.events("kill"), "killerPawn", "victimPawn")[1] == ("Pawn_1_1", "Pawn_2_1")


def test_a_killer_who_is_out_of_the_round_does_not_come_back_to_life():
    match = Match("Al", "Bo", "Cy", teams=3)
    match.call_round()
    match.kills(2, 0)
    match.dies(1, M4_KILL)
    assert len(match.events("spawn")) == 3
    assert table(match.events("kill"), "killerPawn", "killerLiving")[1] == ("Pawn_1_1", 0)


def test_a_flash_that_comes_a_frame_late_still_names_the_hit(match):
    match.arm(0, M3)
    match.wound(1, 30)
    match.tick()
    match.fire(0, Flash.SHOTGUN)
    bleed(match, 1, 15, 5)
    match.dies(1, "Bo is full of buckshot from Al's M3 Super 90 Assault Shotgun")
    (hurt,), (kill,) = match.events("damage"), match.events("kill")
    assert hurt.get("instigatorName") == "Al"
    assert 0.9 < hurt.hit_time == kill.hit_time <= 1.0


def test_notices_tell_the_location_the_armour_and_everyone_whom_pellets_hit():
    match = Match("Al", "Bo and Cy", "Cy", "Di")
    match.tick()
    for line in (
        "You hit Cy in the legs",
        "Di has a Kevlar Vest - AIM FOR THE HEAD!",
        "Di has a Kevlar Helmet, too bad you have AP rounds...",
        "You hit Bo and Cy, Cy, and Di in the body",
        "You hit your TEAMMATE Cy!",
    ):
        match.say(line, to=0)
        match.tick()
    assert table(match.events("damage"), "victimName", "location", "stopped") == [
        ("Cy", "legs", 0),
        ("Di", "chest", 1),
        ("Di", "head", 0),
        *((name, None, 0) for name in ("Bo and Cy", "Cy", "Di")),
    ]


def test_a_fall_after_a_kick_has_its_hit_at_the_kick(match):
    match.spawn(1, (40.0, 0.0, 24.0))
    match.tick(5)
    match.sound(0, "weapons/kick.wav")
    match.say("You kick Bo's MP5/10 Submachinegun from her hands!", to=0)
    bleed(match, 1, *[80] * 15)
    match.dies(1, "Bo was taught how to fly by Al")
    assert table(match.events("disarm"), "instigatorName", "victimName", "weapon") == [("Al", "Bo", "MP5")]
    (kill,) = match.events("kill")
    assert table([kill], "timestamp", "damagetype", "shove", "distance") == [(3.0, "falling", "kick", 40)]
    assert 1.4 < kill.hit_time <= 1.5


def test_those_whom_one_grenade_kills_share_its_time(match):
    match.sound(0, "weapons/hgrent1a.wav")
    for x in (100.0, 250.0, 450.0):
        match.entities[20] = Entity(20, (match.model("models/objects/grenade2/tris.md2"), 0, 0, 0), origin=(x, 0, 24))
        match.tick()
    del match.entities[20]
    match.now.temp_entities.append(TempEntity(Temp.ROCKET_EXPLOSION, (450.0, 0.0, 24.0)))
    match.wound(1, 30)
    match.wound(2, 30)
    match.tick(3)
    match.dies(1, "Bo didn't see Al's handgrenade")
    match.dies(2, "Cy didn't see Al's handgrenade")
    assert table(match.events("damage", "kill"), "hitTime", "weapon") == [(1.22, "M26 Grenade")] * 4


@pytest.mark.parametrize(
    ("weapon", "flash", "sound"),
    [
        (M4, Flash.ROCKET, None),
        (SNIPER, Flash.HYPERBLASTER, None),
        (SNIPER, Flash.MACHINEGUN, "weapons/ssgfire.wav"),
        (SNIPER, None, "misc/silencer.wav"),
        (KNIFE, None, "weapons/throw.wav"),
    ],
)
def test_a_shot_is_its_own_weapons_with_either_llsound_or_a_silencer(match, weapon, flash, sound):
    match.arm(0, weapon)
    if flash:
        match.fire(0, flash)
    if sound:
        match.sound(0, sound)
    match.tick(3)
    assert table(match.events("beginfire"), "weapon") == [(weapon.name,)]
    assert len(match.events("throw")) == (weapon is KNIFE)


def test_a_wound_bleeds_until_it_is_bandaged(match):
    match.wound(1, 80)
    bleed(match, 1, 80, *[70] * 10, *[69] * 10)
    match.stat(1, 11, match.image("i_health"))
    match.tick(20)
    events = match.events("startbleeding", "bandage", "stopbleeding")
    assert table(events, "type", "playerBleeding") == [("startbleeding", 1), ("bandage", 1), ("stopbleeding", 0)]


def test_a_shot_that_takes_the_eye_from_the_scope_was_zoomed(match):
    match.arm(0, SNIPER)
    match.stat(0, 18, match.image("scope4x"))
    match.tick(5)
    match.stat(0, 18, 0)
    match.fire(0, Flash.HYPERBLASTER)
    match.wound(1, 10)
    match.tick(5)
    match.kills(0, 1)
    assert table(match.events("zoom"), "playerZoom") == [(4,), (1,)]
    assert table(match.events("kill"), "killerZoom", "victimZoom") == [(4, 1)]


def test_awards_go_to_players_only(match):
    for text in ("IMPRESSIVE Al!", "EXCELLENT Bo (2x)!", "Cy IS UNSTOPPABLE!", "RED TEAM IS DOMINATING!"):
        match.centre(text)
    match.tick()
    awards = table(match.events("award"), "playerName", "award", "times")
    assert awards == [("Al", "impressive", 1), ("Bo", "excellent", 2), ("Cy", "unstoppable", 1)]


def test_an_old_hit_lets_go_of_its_frames_and_still_describes_the_kill(match):
    match.fire(0, Flash.ROCKET)
    match.wound(1, 80)
    match.tick()
    match.change(1, origin=(500.0, 0.0, 24.0))
    match.tick(450)
    match.dies(1, M4_KILL)
    deriver, events, level = Deriver(), [], match.level
    while match.frames[0].time < 45:
        events += deriver.feed(match.frames.pop(0))
    assert not [one for one in gc.get_objects() if type(one) is Frame and one.level is level and one.time < 44]
    events += (event for frame in match.frames for event in deriver.feed(frame))
    assert table([event for event in events if event.type == "kill"], "distance") == [(300,)]


@pytest.mark.parametrize(("seconds", "distance"), [(25, 300), (35, 500)])
def test_an_aim_that_showed_no_wound_is_the_fatal_hit_only_for_half_a_minute(match, seconds, distance):
    match.fire(0, Flash.ROCKET)
    match.tick()
    match.change(1, origin=(500.0, 0.0, 24.0))
    match.tick(10 * seconds)
    match.dies(1, M4_KILL)
    assert table(match.events("kill"), "distance") == [(distance,)]
