"""Action Quake's modes, rounds and teams, in made-up matches."""

import pytest
from action_match import Match, table

from fragreel.core.results import Outcome
from fragreel.logger.derive.deriver import Deriver
from fragreel.quake2.state.constants import Stat

FOUR = ("Al", "Bo", "Cy", "Di")


def outcome(match):
    (end,) = match.events("endgame")
    return end.get("modes"), Outcome.of(end).words


def live(match):
    """The events of a stream, in which the mod has not looked ahead."""
    match.level.mod, deriver = None, Deriver()
    return [event for frame in match.frames for event in deriver.feed(frame)] + deriver.finish()


def test_a_round_counts_the_living_and_ends_with_its_winner_under_their_own_name():
    match = Match(*FOUR, teams=2)
    match.call_round()
    match.kills(0, 1)
    match.kills(0, 2)
    match.kills(3, 0)
    match.end_round("Back to: 2", "Nuts: 0 to Back to: 2: 1")
    match.finish()
    kills = table(match.events("kill"), "killerTeamName", "teamkill", "killerScore", "killerLiving", "killerEnemies")
    assert kills == [("Nuts", 0, 1, 2, 1), ("Nuts", 1, 0, 1, 1), ("Back to: 2", 0, 1, 1, 0)]
    assert table(match.events("endround"), "round", "winnerSide", "sideScore", "lead") == [(1, "Blue", 1, 1)]
    assert outcome(match) == ("teamplay action", "Back to: 2 wins, 1 to 0")


def test_deaths_in_the_warm_up_and_between_rounds_do_not_count():
    match = Match(*FOUR, teams=2)
    match.tick()
    match.frag(1, "Bo was picked off by Al")
    match.call_round()
    match.end_round(None, "Nuts: 0 to Cops: 0")
    match.kills(0, 2)
    match.fall(1)  # with `nomsgs 1`, not even printed
    match.tick(10)
    match.call_round()
    match.finish()
    assert table(match.events("kill", "suicide", "endround"), "type", "winnerSide") == [("endround", None)]
    assert match.events("endgame")[0].get("unknownDeaths") == 0
    assert outcome(match) == ("teamplay action", "a tie, 0 to 0")


def test_a_recording_that_starts_in_a_round_has_the_score_so_far():
    match = Match(*FOUR, teams=2)
    match.remove(3)
    match.stat(0, Stat.FRAGS, 7)
    match.tick(3)
    match.kills(0, 1)
    match.end_round("Nuts", "Nuts: 3 to Cops: 5")
    match.centre("LIGHTS...")
    match.spawn_all()
    match.stat(3, Stat.FRAGS, 4)
    match.tick()
    match.centre("ACTION!")
    match.kills(3, 0)
    kills = table(match.events("kill"), "killerName", "killerScore", "sideScore", "lead", "killerEnemies")
    assert kills == [("Al", 8, 2, -3, 0), ("Di", 5, 5, 2, 1)]
    assert outcome(match) == ("teamplay action", "unfinished; Cops leads, 5 to 3")


def test_a_living_player_who_quits_leaves_the_count():
    match = Match(*FOUR, teams=2)
    match.call_round()
    match.remove(2)
    match.say("Cy disconnected")
    match.tick(3)
    assert table(match.events("leave"), "playerName", "playerLiving", "playerEnemies") == [("Cy", 1, 2)]


@pytest.mark.parametrize("skins", [("sas/a", "sas/b"), ("sas/b", "male/nut")])
def test_teams_in_skins_of_their_own_are_told_by_who_survives(skins):
    match = Match(*FOUR, teams=2)
    for slot, name in enumerate(FOUR):
        match.name(slot, name, skins[slot % 2])
    match.call_round()
    match.kills(0, 1)
    match.kills(0, 3)
    match.end_round("Second", "First: 0 to Second: 1")
    assert table(match.events("kill"), "killerTeamName", "victimTeamName", "teamkill") == [("Second", "First", 0)] * 2
    assert match.events("endround")[0].get("winnerSide") == match.events("kill")[0].get("killerSide")


def test_a_league_match_ends_with_its_scores_and_another_can_follow():
    match = Match(*FOUR, teams=2)
    for scores in ((1, 0), (0, 1)):
        match.call_round()
        match.end_round("A" if scores[0] else "B", "A: {} to B: {}".format(*scores))
        match.say("     [{}]           [{}]".format(*scores))
        match.say("Match is over, waiting for next map, please vote a new one..")
        match.tick(20)
    assert [Outcome.of(end).words for end in match.events("endgame")] == ["A wins, 1 to 0", "B wins, 1 to 0"]


def test_deathmatch_pays_for_streaks():
    match = Match("Al", "Bo", "Cy")
    match.tick()
    match.fall(1)
    match.say("Bo was picked off by Al", level=1)
    match.say("Al has 8 kills in a row and receives 4 frags for the kill!", level=1)
    match.tick()
    match.finish("Fraglimit hit.")
    assert outcome(match) == ("ffa action", "Al wins, 4 to 0")


def team_deathmatch():
    match = Match(*FOUR, teams=2)
    match.name(0, "Al")
    match.tick()
    match.name(0, "Al", "male/nut")
    match.say("Al joined The Nuts.")
    match.call_round()
    for killer, victim in ((0, 1), (1, 0), (2, 1), (0, 3), (1, 3)):
        match.kills(killer, victim, respawns=True)
    match.finish()
    return match


def test_team_deathmatch_is_known_by_its_respawns_and_scored_by_frags():
    match = team_deathmatch()
    assert outcome(match) == ("team action", "The Nuts wins, 3 to 0")
    assert {event.get("killerLiving") for event in match.events("kill")} == {None}


def test_a_stream_of_team_deathmatch_comes_to_the_same_result():
    end = live(team_deathmatch())[-1]
    assert (end.get("modes"), Outcome.of(end).words) == ("team action", "The Nuts wins, 3 to 0")


def with_flags(*skins):
    match = Match("Al", "Bo")
    match.model("models/flags/flag1.md2")
    for slot, skin in enumerate(skins):
        match.name(slot, match.names[slot], skin)
    return match


def test_at_half_time_the_scores_and_flags_change_sides():
    match = with_flags("female/ctf_r", "male/ctf_b")
    match.call_round()
    for line in ("Al got the BLUE flag!", "Al captured the BLUE flag!", "Al got the BLUE flag!"):
        match.say(line)
        match.tick()
    match.centre("The teams have been switched!")
    match.name(0, "Al", "female/ctf_b")
    match.name(1, "Bo", "male/ctf_r")
    match.tick(5)
    match.call_round()
    match.say("Al captured the RED flag!")
    match.finish("Capturelimit hit.")
    assert table(match.events("switchsides"), "side", "sideScore", "leader") == [
        ("Red", 0, "Blue"),
        ("Blue", 1, "Blue"),
    ]
    assert table(match.events("flagautoreturning"), "flagName") == [("BlueFlag",)]
    assert len(match.events("leadchange")) == 1
    assert outcome(match) == ("ctf action", "Blue wins, 2 to 0")


def test_domination_is_scored_by_the_status_bar():
    match = with_flags("male/ctf_r", "male/ctf_b")
    match.status_bar("xr -92 num 4 26 xr -92 num 4 27")
    match.call_round()
    match.say("Bo secured a flag in the yard for BLUE!")
    match.kills(0, 1, respawns=True)
    match.stat(0, 26, 120)
    match.stat(0, 27, 400)
    match.tick()
    match.finish("BLUE team wins!")
    assert table(match.events("kill", "flagpickup"), "killerName", "sideScore") == [("Al", 0)]
    assert outcome(match) == ("domination action", "Blue wins, 400 to 120")


def test_espionage_has_rounds_with_respawns_and_leaders_in_their_own_skins():
    match = Match(*FOUR, teams=2)
    match.status_bar("xr -100 num 4 10 xr -100 num 4 26 xr -100 num 4 27")
    for slot, skin in enumerate(("male/boss", "male/chief")):
        match.image(f"../players/{skin}_i")
        match.name(slot, FOUR[slot], skin)
    match.call_round()
    match.kills(1, 2, respawns=True)
    match.kills(1, 3, respawns=True)
    match.kills(2, 1)
    match.end_round("Spies", "Spies: 1 to Guards: 0")
    match.finish("Roundlimit hit.")
    assert table(match.events("kill"), "killerTeamName", "teamkill") == [("Guards", 0), ("Guards", 1), ("Spies", 0)]
    assert outcome(match) == ("espionage action", "Spies wins, 1 to 0")


def test_a_clients_demo_has_the_result_although_it_is_not_told_of_every_death():
    match = Match(*FOUR, teams=2, viewpoint=0)
    match.call_round()
    match.fall(3)
    match.tick(10)
    match.say("You hit Bo in the chest")
    match.tick(5)
    match.kills(0, 1)
    match.end_round("Nuts", "Nuts: 1 to Cops: 0")
    match.finish()
    (kill,) = match.events("kill")
    assert table([kill], "killerScore", "victimScore", "killerLiving") == [(1, None, None)]
    assert kill.timestamp - kill.hit_time == pytest.approx(0.55, abs=0.05)
    assert outcome(match) == ("teamplay action", "Nuts wins, 1 to 0")


def test_the_head_of_a_bot_who_has_no_player_state_is_not_a_new_life():
    match = Match(*FOUR, teams=2)
    del match.players[1]
    match.call_round()
    match.players.pop(1)
    match.change(1, models=(match.model("models/objects/gibs/skull/tris.md2"), 0, 0, 0))
    match.say("Bo caught a sniper bullet between the eyes from Al", level=1)
    match.tick(11)
    assert len(match.events("spawn")) == 4
    assert table(match.events("kill"), "killerEnemies") == [(1,)]
