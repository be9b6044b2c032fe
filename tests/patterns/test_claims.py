"""Every title and description is true: on each reference demo, and on made-up matches for what those lack."""

from dataclasses import replace

import pytest
from action_match import Match
from claims import CHECKS, check_claims, games_in
from reference import reference
from scripted import Server, ctf

from fragreel.logger.schema import SCHEMA
from fragreel.matcher import Matcher
from fragreel.quake2.assets.maps import Maps
from fragreel.quake2.mods.action.weapons import SNIPER
from fragreel.quake2.state.configstrings import CLASSIC
from fragreel.quake2.state.constants import Effect, Flash, Stat, Temp
from fragreel.quake2.state.frames import Entity, MuzzleFlash, Sound, TempEntity
from fragreel.sample.arena.layout import DAIS, FLAG_X
from fragreel.services.pipeline.library import built_in_files, load_patterns
from fragreel.services.pipeline.stories import find_narratives

DEMOS = (
    *("duel-q2dm1.mvd2", "tdm-q2dm1.mvd2.gz", "duel-q2rdm2.dm2", "two-seconds.dm2", "action-city.dm2", "ctf-a.mvd2"),
    *("ctf-a-pov.dm2", "ctf-mapchange.mvd2", "openffa-30fps.mvd2", "ffa-with-ctf-icons.dm2", "tp3-asylum.mvd2.gz"),
    *("tp-tjt.mvd2", "dm-tjt.mvd2", "ctf-tjt.mvd2"),
)
ROCKET = 9  # a model's number


def hurt(server, slot, health):
    server.stat(slot, Stat.HEALTH, health)
    server.stat(slot, Stat.HURT, 1)
    server.now.temp_entities.append(TempEntity(Temp.BLOOD, server.entities[slot + 1].origin))


def fire_rocket(server, slot, *path):
    server.store.set(CLASSIC.models + ROCKET, "models/objects/rocket/tris.md2")
    server.now.flashes.append(MuzzleFlash(slot + 1, Flash.ROCKET))
    for point in path:
        server.entities[40] = Entity(40, (ROCKET, 0, 0, 0), origin=point)
        server.tick()
    del server.entities[40]
    server.now.temp_entities.append(TempEntity(Temp.ROCKET_EXPLOSION, path[-1]))


def take_quad(server, slot):
    server.store.set(CLASSIC.items + 3, "Quad Damage")
    server.tick()
    server.stat(slot, 8, CLASSIC.items + 3)
    server.now.sounds.append(Sound("items/pkup.wav", slot + 1, 3))
    server.change(slot, effects=int(Effect.QUAD))
    server.tick(20)


def blaster(_):
    server = Server("Al", "Bo")
    server.store.set(CLASSIC.models + 2, "#w_railgun.md2")
    server.change(1, skin=1 | 1 << 8)
    server.tick(30)
    server.now.flashes.append(MuzzleFlash(2, Flash.RAILGUN))
    server.tick(5)
    server.frag(line="Bo was blasted by Al")
    return server.events(), "Al beats Bo's Railgun with a blaster"


def combo(_):
    server = Server("Al", "Bo")
    server.tick(30)
    fire_rocket(server, 0, *((float(x), 0.0, 30.0) for x in range(30, 300, 65)))
    hurt(server, 1, 30)
    server.tick()
    server.stat(1, Stat.HURT, 0)
    server.tick(12)
    server.frag()
    return server.events(), "Al hits Bo with a rocket and finishes with the rail"


def fromthegrave(_):
    server = Server("Al", "Bo", "Cy")
    server.tick(30)
    server.fall(0)
    server.say("Al was railed by Cy", level=1)
    server.tick(9)
    server.frag(line="Bo ate Al's rocket")
    return server.events(), "Al gets Bo from beyond the grave"


def longrail(_):
    server = Server("Al", "Bo")
    server.spawn(1, (1250.0, 0.0, 24.0))
    server.tick(30)
    server.frag()
    return server.events(), "Al rails Bo from 1,250 units"


def lastsecond(_):
    server = Server("Al", "Bo")
    server.tick(30)
    server.frag(0, "Al was railed by Bo")
    server.frag()
    server.tick(300)
    server.frag()
    server.tick(27)
    server.say("Timelimit hit.")
    server.tick()
    return server.events(), "Al wins it with four seconds left"


def quaddenied(_):
    server = Server("Al", "Bo")
    take_quad(server, 1)
    server.frag()
    return server.events(), "Al denies Bo's Quad"


def quadrun(_):
    server = Server("Al", "Bo", "Cy", "Di")
    take_quad(server, 0)
    for slot, name in enumerate(("Bo", "Cy", "Di"), 1):
        server.frag(slot, f"{name} was railed by Al")
    return server.events(), "Al turns the Quad into three kills"


def limphome(_):
    server = ctf()
    server.tick()
    server.say("Al got the BLUE flag!")
    server.tick(20)
    server.stat(0, Stat.HEALTH, 4)
    server.tick(20)
    server.say("Al captured the BLUE flag!")
    server.tick()
    return server.events(), "Al captures on 4 health"


def on_the_arena(server, sample):
    (map_file,) = sample.game.glob("*/maps/*.bsp")
    server.level.map_name, server.level.gamedir = map_file.stem, map_file.parents[1].name
    return server.events(maps=Maps([sample.game]))


def helpgettingflag(sample):
    server = ctf()
    stands = {"flag1": (Effect.RED_FLAG, -FLAG_X), "flag2": (Effect.BLUE_FLAG, FLAG_X)}
    for number, (model, (effect, x)) in enumerate(stands.items(), 20):
        server.store.set(CLASSIC.models + number, f"players/male/{model}.md2")
        server.entities[number] = Entity(number, (number, 0, 0, 0), 175, effects=effect, origin=(x, 0.0, DAIS + 16.0))
    server.name(2, "Cy", "male/ctf_r")
    server.spawn(2, (0.0, 100.0, 24.0))
    server.spawn(0, (FLAG_X - 20.0, 0.0, DAIS + 25.0))
    server.tick(5)
    for line in ("Cy got the BLUE flag!", "Cy lost the BLUE flag!", "Bo returned the BLUE flag!"):
        server.say(line)
        server.tick(10)
    for line in ("Al got the BLUE flag!", "Al captured the BLUE flag!"):
        server.say(line)
        server.tick(100)
    return on_the_arena(server, sample), "Bo returns the flag, straight into Al's hands"


def rocketjump(sample):
    server = Server("Al", "Bo")
    server.spawn(0, (0.0, 200.0, 24.0))
    server.tick(30)
    fire_rocket(server, 0, (0.0, 200.0, 4.0))
    hurt(server, 0, 55)
    for height in (60, 110, 150, 180, 200):
        server.change(0, origin=(0.0, 200.0, 24.0 + height))
        server.tick()
        server.stat(0, Stat.HURT, 0)
    server.frag()
    return on_the_arena(server, sample), "Al rocket-jumps and kills Bo before landing"


def won_round():
    match = Match("Al", "Bo", "Cy", "Di", "Ed", "Flo", teams=2)
    match.call_round()
    for victim in (1, 3, 5):
        match.kills(0, victim)
    match.end_round("Nuts", "Nuts: 5 to Cops: 4")
    match.finish("Roundlimit hit.")
    return match.events()


def ace(_):
    return won_round(), "Ace: Al kills all three of Cops"


def matchround(_):
    return won_round(), "Al wins the match for Nuts, 5 to 4"


def ledgekick(_):
    match = Match("Al", "Bo")
    match.spawn(1, (40.0, 0.0, 24.0))
    match.tick(5)
    match.sound(0, "weapons/kick.wav")
    match.wound(1, 80)
    match.say("You kick Bo's MP5/10 Submachinegun from her hands!", to=0)
    match.tick(15)
    match.dies(1, "Bo was taught how to fly by Al")
    return match.events(), "Al kicks Bo off a ledge"


def noscope(_):
    match = Match("Al", "Bo")
    match.arm(0, SNIPER)
    match.image("scope2x")
    match.tick(30)
    match.fire(0, Flash.HYPERBLASTER)
    match.wound(1, 10)
    match.tick()
    match.kills(0, 1)
    return match.events(), "Al no-scopes Bo"


MADE_UP = (
    *(ace, blaster, combo, fromthegrave, helpgettingflag, lastsecond, ledgekick, limphome, longrail, matchround),
    *(noscope, quaddenied, quadrun, rocketjump),
)


def stories_in(events):
    matcher = Matcher(load_patterns(), SCHEMA)
    return [story for event in events for story in matcher.feed(event)]


@pytest.mark.parametrize("play", MADE_UP, ids=lambda play: play.__name__)
def test_a_story_that_no_demo_holds_fires_on_a_made_up_match(play, sample):
    events, title = play(sample)
    stories = stories_in(events)
    assert [story.title for story in stories if story.pattern == play.__name__] == [title]
    for story in stories:
        check_claims(story, games_in(events))


def test_every_claim_on_every_demo_follows_from_its_events_and_every_pattern_fires_somewhere(shared, sample_source):
    fired = {play.__name__ for play in MADE_UP}
    for source in (sample_source, *(reference(shared, name) for name in DEMOS)):
        games = games_in(source.events)
        for story in find_narratives(source):
            fired.add(story.pattern)
            try:
                check_claims(story, games)
            except AssertionError as error:
                pytest.fail(f"{source.path.name} at {story.end}: {story.pattern}: {story.title}: {error}")
    assert fired == set(CHECKS) == set(built_in_files())


@pytest.mark.parametrize(
    "title",
    ["Al rails Bo from 1,300 units", "Al knifes Bo from 1,250 units", "P1 rails Bo from 1,250 units", "Al rails Bo"],
)
def test_a_false_or_empty_claim_is_caught(title):
    events, _ = longrail(None)
    (story,) = (story for story in stories_in(events) if story.pattern == "longrail")
    with pytest.raises(AssertionError):
        check_claims(replace(story, title=title), games_in(events))
