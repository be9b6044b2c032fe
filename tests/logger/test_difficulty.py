"""How hard a kill was, and what else only the whole match tells."""

from dataclasses import replace

import pytest
from reference import of_type, reference
from scorelines import scoreline
from scripted import Server, ctf

from fragreel.core.events import Event
from fragreel.logger.derive.hindsight.difficulty import estimate, weighed
from fragreel.logger.derive.hindsight.outcomes import add_outcomes

PLAIN = {"weapon": "Railgun", "damagetype": "railgun", "distance": 400, "victimSpeed": 300, "victimCrossing": 100}
PLAIN |= {"victimAge": 20.0, "killerHealth": 100, "killerTurn": 10, "victimFacing": 20, "victimWeapon": "Railgun"}


def kill(number=0, **fields):
    return Event("kill", number, 10.0, PLAIN | fields)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"victimCrossing": 400}, "a target crossing at 400 units a second"),
        ({"distance": 1400}, "from 1,400 units"),
        ({"killerTurn": 130, "killerTurnSpeed": 700}, "a turn of 130 degrees, at up to 700 a second"),
        ({"victimAirTime": 0.9, "victimHeight": 150}, "a target in the air for 0.9 s"),
        ({"killerAirTime": 0.9, "killerHeight": 150}, "the shooter in the air for 0.9 s"),
        ({"killerHealth": 6}, "on 6 health"),
        ({"victimLastShot": 0.4}, "the victim was firing back"),
        ({"weapon": "Grenades", "damagetype": "handgrenade"}, "a direct hit"),
    ],
)
def test_what_makes_a_kill_harder_is_said(fields, reason):
    hard = estimate(kill(**fields))
    assert hard.value > estimate(kill()).value + 0.5
    assert reason in hard.reasons


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"victimAge": 1.0}, "the victim had just spawned"),
        ({"victimSpeed": 0}, "the victim stood still"),
        ({"victimWeapon": "Blaster"}, "the victim had only a blaster"),
    ],
)
def test_what_makes_a_kill_easier_is_said(fields, reason):
    easy = estimate(kill(**fields))
    assert easy.value < estimate(kill()).value - 0.5
    assert reason in easy.reasons


def test_a_fast_turn_is_harder_than_a_slow_one_and_a_scope_makes_a_target_larger():
    assert (
        estimate(kill(killerTurn=90, killerTurnSpeed=800)).value
        > estimate(kill(killerTurn=90, killerTurnSpeed=300)).value
    )
    assert estimate(kill(distance=1200, killerZoom=4)).value < estimate(kill(distance=1200)).value


def test_luck_earns_nothing():
    grenade = {"weapon": "Grenades", "damagetype": "handgrenade", "flightTime": 0.8}
    assert estimate(kill(**grenade | {"flightTime": 2.9})).value < estimate(kill(**grenade)).value / 3
    assert estimate(kill(**grenade, killerTurn=150)) == estimate(kill(**grenade))  # it had left the hand by then
    assert estimate(kill(killerHealth=3, killerSurvives=0.1)) == estimate(kill())


def test_the_same_kill_counts_for_more_among_easy_ones_and_most_among_easy_ones_of_its_weapon():
    def among(**others):
        return weighed([kill(0, distance=900), *(kill(n, **others) for n in range(1, 9))])[0]

    hard, easy = among(distance=1600, victimCrossing=400), among(distance=100)
    assert hard.value < estimate(kill(distance=900)).value < easy.value
    assert among(distance=100, weapon="Sniper Rifle").value < easy.value
    assert easy.reasons[-1] == "the hardest of the match's 9 kills"


def test_the_measures_come_from_the_frames():
    server = Server("Al", "Bo")
    server.tick(30)
    for step in range(1, 5):
        server.change(1, origin=(300.0, 32.0 * step - 96, 24.0))
        server.players[0] = server.players[0]._replace(view_angles=(0.0, (120.0, 110.0, 40.0, 0.0)[step - 1], 0.0))
        server.tick(step < 4)
    server.frag()
    (event,) = server.events("kill")
    assert [event.get(name) for name in ("victimCrossing", "killerTurn", "killerTurnSpeed")] == [320, 120, 700]


def test_a_kill_knows_its_place_in_a_run_and_how_long_the_killer_lived():
    server = Server("Al", "Bo")
    server.tick()
    server.frag()
    server.frag()
    server.frag(0, "Al was railed by Bo")
    told = [(event.get("killerStreak"), event.get("killerSurvives")) for event in server.events("kill")]
    assert told == [(1, 2.6), (2, 1.3), (1, None)]


@pytest.mark.parametrize(("ending", "decisive"), [("Capturelimit hit.", 3), ("Timelimit hit.", 2), (None, None)])
def test_the_winning_capture_is_the_last_at_a_limit_and_otherwise_the_first_never_matched(ending, decisive):
    server = ctf()
    for name, flag in (("Bo", "RED"), ("Al", "BLUE"), ("Al", "BLUE"), ("Al", "BLUE")):
        server.tick(50)
        server.say(f"{name} got the {flag} flag!")
        server.tick(50)
        server.say(f"{name} captured the {flag} flag!")
    server.tick()
    server.say(ending or "")
    server.tick()
    assert [event.get("decisive") for event in server.events("flagscore")] == [
        1 if n == decisive else None for n in range(4)
    ]


@pytest.mark.parametrize(("scorers", "decisive"), [("ABA", [30]), ("ABb", []), ("AAB", []), ("AaBAA", [50])])
def test_a_frag_wins_only_if_it_breaks_the_last_tie(scorers, decisive):
    *game, end = scoreline(scorers)
    game.append(replace(end, fields={**end.fields, "margin": 1}))
    add_outcomes(game)
    assert [event.timestamp for event in game if event.get("decisive")] == decisive


def test_the_winning_capture_may_come_before_the_teams_swap_colours():
    captures = [("Red", 1, 1), ("Red", 2, 2), ("Red", 1, -1)]  # the last is by the team that began in blue
    game = [
        Event("flagscore", n, 100.0 * n, {"playerSide": side, "sideScore": score, "lead": lead})
        for n, (side, score, lead) in enumerate(captures)
    ]
    result = {"modes": "ctf", "finished": 1, "reason": "timelimit", "winnerSide": "Blue", "runnerUpScore": 1}
    game.append(Event("endgame", 3, 300.0, result))
    add_outcomes(game)
    assert [event.id for event in game if event.get("decisive")] == [1]


def test_in_a_real_duel_the_direct_hits_are_the_hard_ones(shared):
    kills = sorted(of_type(reference(shared, "duel-q2dm1.mvd2"), "kill"), key=lambda event: -event.get("difficulty"))
    assert {event.get("damagetype") for event in kills[:8]} <= {"handgrenade", "grenade", "rocket", "railgun"}
    assert all(0 <= event.get("difficulty") <= 10 for event in kills)
