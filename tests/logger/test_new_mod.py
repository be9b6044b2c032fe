"""A mod that the product has never heard of works once it is registered."""

import runpy

import pytest
from arena_mod import GREEN, Arena, play
from room import Set, colour_at, filmed
from scripted import Server

from fragreel.core.results import Outcome
from fragreel.logger import schema
from fragreel.quake2.mods.client_sounds import sounds_of
from fragreel.quake2.mods.registry import MODS
from fragreel.quake2.state.constants import Flash
from fragreel.quake2.state.frames import MuzzleFlash
from fragreel.renderer.captions import plates
from fragreel.renderer.captions.match import Scoreboard
from fragreel.renderer.picture.models.colours import player_colour


@pytest.fixture(autouse=True)
def registered():
    MODS.insert(0, Arena)
    yield
    MODS.remove(Arena)


@pytest.fixture
def server():
    return play(Server("Al", "Bo", "Cy", gamedir="arena"))


def table(events, *names):
    return [tuple(map(event.get, names)) for event in events]


def test_its_weapon_is_read_from_its_obituary_its_flash_and_its_hits(server):
    kills = table(server.events("kill"), "victimTeamColor", "killerTeamColor", "weapon", "damagetype")
    assert kills == [("Red", "Green", "Crossbow", "arrow"), ("Blue", "Green", "Railgun", "railgun")] * 3
    assert table(server.events("beginfire"), "playerName", "weapon") == [("Cy", "Crossbow")] * 3
    assert table(server.events("damage"), "instigatorName", "damagetype", "fatal")[0] == ("Cy", "arrow", 0)


def test_rounds_are_scored_and_deaths_between_them_are_not(server):
    assert table(server.events("startround", "endround"), "type", "round", "winnerName", "sideScore") == [
        ("startround", 1, None, None),
        ("endround", 1, "Frogs", 1),
        ("startround", 2, None, None),
        ("endround", 2, "Frogs", 2),
        ("startround", 3, None, None),
        ("endround", 3, None, None),
    ]
    assert table(server.events("leadchange", "suicide"), "type", "side") == [("leadchange", "Green")]
    assert Outcome.of(server.events()[-1]).words == "Frogs wins, 2 to 0"


def test_a_survivor_starts_each_round_with_a_new_life():
    server = Server("Al", gamedir="arena")
    server.tick(5)
    server.say("Go!")
    server.tick()
    assert table(server.events("spawn"), "playerPawn", "timestamp") == [("Pawn_1_1", 0.0), ("Pawn_1_2", 0.5)]


def test_other_levels_keep_their_own_mod():
    events = play(Server("Al", "Bo", "Cy")).events("beginfire", "startround")
    assert table(events, "weapon", "playerTeamColor") == [("Rocket Launcher", None)] * 3


def test_the_schema_offers_its_values_to_patterns(server):
    with_arena = runpy.run_path(schema.__file__)["SCHEMA"]
    for event in server.events():
        for name, value in event.fields.items():
            assert value in (with_arena.events[event.type].fields[name].choices or [value])
    assert with_arena.events["kill"].fields["killerTeamColor"].choices == ("Red", "Blue", "Green")
    assert "Crossbow" not in schema.SCHEMA.events["kill"].fields["weapon"].choices


def test_its_teams_have_their_own_names_and_colours_in_a_film(server):
    replay = server.replay()
    sides = Scoreboard(server.events(), replay, 4.5, "Green").sides(4.5)
    assert [(side.name, side.score) for side in sides] == [("Foxes", 0), ("Jays", 0), ("Frogs", 2)]
    assert player_colour(server.level, replay.frame_at(0).strings, 2, [0, 1, 2]) == GREEN.colour
    assert (plates.score(sides, "", 40, 800).colour[..., :3] == (26, 204, 51)).all(axis=-1).any()


@pytest.mark.parametrize(("gamedir", "sound", "strongest"), [("arena", "twang", 1), ("baseq2", "rocklf1a", 0)])
def test_one_flash_looks_and_sounds_as_each_mod_says(gamedir, sound, strongest):
    server = Set("Al", gamedir=gamedir)
    server.spawn(0, (180.0, 0.0, 24.0))
    server.tick(5)
    server.now.flashes.append(MuzzleFlash(1, Flash.ROCKET))
    server.tick(5)
    frame = server.replay().frame_at(0.5)
    assert sounds_of(frame)[0].name == f"weapons/{sound}.wav"
    with filmed(server) as shoot:
        lit, dark = (colour_at(shoot(time), (256, 70, 46)) for time in (frame.onset + 0.01, 0.2))
    assert (lit - dark).argmax() == strongest and (lit - dark).max() > 10
