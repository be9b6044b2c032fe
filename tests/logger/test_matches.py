"""When a match starts and ends."""

import pytest
from scripted import Server

from fragreel.logger.deriver import Deriver


def frag(server, victim=1, line="Bo was railed by Al"):
    server.fall(victim)
    server.say(line, level=1)
    server.tick(12)
    server.spawn(victim)
    server.tick()


def outline(server):
    return [(event.type, event.timestamp) for event in server.events("startgame", "kill", "endgame")]


def opentdm(status):
    server = Server("Al", "Bo", gamedir="renamed")
    for index, text in enumerate(("Al", "Bo", "0", "0", "10:00", "0:00", status)):
        server.general(index, text)
    return server


def test_opentdm_warm_up_and_an_aborted_countdown_are_no_part_of_a_match():
    server = opentdm("Warmup")
    server.tick()
    frag(server)
    server.general(6, "Countdown")
    server.tick(5)
    server.general(6, "Warmup")
    frag(server)
    assert server.events() == []


def test_fight_after_a_timeout_does_not_start_another_match():
    server = opentdm("Countdown")
    server.tick(10)
    server.general(6, "Match")
    server.say("Fight!")
    server.tick(10)
    server.say("Fight!")
    server.tick(10)
    frag(server)
    assert outline(server) == [("startgame", 1.0), ("kill", 3.0), ("endgame", 4.2)]


def test_a_recording_that_starts_late_begins_from_the_shown_score():
    server = opentdm("Match")
    server.general(2, "  4")
    server.general(3, "  9")
    server.tick()
    frag(server)
    (kill,) = server.events("kill")
    assert (kill.get("killerScore"), kill.get("lead")) == (5, -4)
    assert server.events("leadchange") == []


@pytest.mark.parametrize("call", ["Match has started!", "Fight!"])
def test_a_countdown_shows_that_what_came_before_was_warm_up(call):
    server = Server("Al", "Bo")
    server.tick()
    frag(server)
    server.say(call)
    server.tick()
    frag(server)
    assert outline(server) == [("startgame", 1.4), ("kill", 1.5), ("endgame", 2.7)]
    deriver = Deriver()
    live = [event for frame in server.frames for event in deriver.feed(frame)]
    assert [event.get("reason") for event in live if event.type == "endgame"] == ["warmup"]


def test_openffa_warm_up_is_told_by_the_status_bar():
    server = Server("Al", "Bo")
    server.general(7, "WRMUP")
    server.general(8, "CNTDN")
    server.stat(0, 18, 1568 + 7)
    server.tick()
    frag(server)
    assert server.events() == []


def test_ctf_competition_setup_is_warm_up():
    server = Server("Al", "Bo")
    server.store.set(29, "09:40 SETUP: 2 not ready")
    server.tick()
    frag(server)
    server.store.set(29, "20:00 MATCH")
    server.tick()
    server.say("MATCH COMPLETED!", level=3)
    server.tick(3)
    assert outline(server) == [("startgame", 1.4), ("endgame", 1.5)]


def test_the_winning_frag_counts_although_its_frame_has_no_players():
    server = Server("Al", "Bo")
    server.tick(5)
    server.say("Bo was railed by Al", level=1)
    server.say("Fraglimit hit.")
    server.remove(0)
    server.remove(1)
    server.tick(20)
    kill, ending = server.events("kill", "endgame")
    assert (kill.get("distance"), kill.get("killerHealth"), kill.get("killerPawn")) == (300, 100, "Pawn_1_1")
    assert (ending.timestamp, ending.get("winnerName"), ending.get("reason")) == (0.5, "Al", "scorelimit")
    assert "timeLeft" not in kill.fields


def test_time_left_counts_down_to_a_time_limit():
    server = Server("Al", "Bo")
    server.tick()
    frag(server)
    server.say("Timelimit hit.")
    server.tick()
    assert server.events("kill")[0].get("timeLeft") == 1.3


def test_lead_changes_skip_ties_and_overtime_is_noticed():
    server = Server("Al", "Bo")
    server.tick()
    frag(server)
    frag(server, 0, "Al was railed by Bo")
    server.say("Scores are tied 1 - 1, entering Sudden Death!")
    server.tick()
    frag(server, 0, "Al cratered.")
    told = [(e.type, e.get("previousSide"), e.get("side")) for e in server.events("leadchange", "overtime")]
    assert told == [("leadchange", None, "P1"), ("overtime", None, None), ("leadchange", "P1", "P2")]


@pytest.mark.parametrize(("held", "modes"), [("v_rail", "ffa instagib"), ("v_blast", "ffa")])
def test_instagib_is_when_everyone_spawns_with_a_railgun(held, modes):
    server = Server("Al", "Bo", "Cy")
    server.store.set(32 + 5, f"models/weapons/{held}/tris.md2")
    server.players = {slot: state._replace(gun_model=5) for slot, state in server.players.items()}
    server.tick(3)
    assert server.events("startgame")[0].get("modes") == modes
