import json
import re
from dataclasses import asdict

import pytest
from pydantic import TypeAdapter
from reference import reference
from scorelines import scoreline
from scripted import Server

from fragreel.core import Event
from fragreel.core.results import MatchSummary, Outcome
from fragreel.services.pipeline.summaries import summarise_match, summarise_matches

SCORE = {"winnerName": "Al", "winnerScore": 2, "runnerUpScore": 5}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"finished": 1, "reason": "forfeit", **SCORE}, "Al wins by forfeit, at 2 to 5"),
        ({"finished": 1, "winnerScore": 3, "runnerUpScore": 3}, "a tie, 3 to 3"),
        ({"finished": 0, **SCORE, "winnerScore": 6}, "unfinished; Al leads, 6 to 5"),
        ({"finished": 1, "reason": "timelimit"}, "the full score is not in this recording"),
    ],
)
def test_each_ending_reads_as_what_happened(fields, words):
    assert Outcome.of(Event("endgame", 9, 60.0, fields)).words == words


def test_a_match_has_its_result_scoreboard_frags_and_score_over_time():
    match = summarise_match(scoreline("ABbBBB"))
    assert (match.result, match.outcome.winner, match.outcome.is_result) == ("Bo wins, 3 to 1", "Bo", True)
    assert [(one.name, one.score, one.kills, one.deaths) for one in match.players] == [
        ("Bo", 3, 4, 2),
        ("Ana", 1, 1, 4),
    ]
    assert [one.scores for one in match.standings] == [(0, 0), (0, 1), (1, 1), (0, 1), (1, 1), (2, 1), (3, 1)]
    assert [match.standing_at(time).leader for time in (-1, 10, 29.9, 50)] == [None, 1, None, 0]
    assert [(one.killer, one.victim) for one in match.frags[1:3]] == [("Bo", "Ana"), (None, "Bo")]
    assert TypeAdapter(MatchSummary).validate_json(json.dumps(asdict(match))) == match


def test_one_who_leaves_a_free_for_all_in_front_is_out_of_the_running():
    server = Server("Al", "Bo", "Cy")
    server.tick(5)
    for _ in range(2):
        server.frag()
    server.remove(0)
    server.name(0, "")
    server.tick(5)
    server.frag(1, "Bo was railed by Cy")
    server.say("Timelimit hit.")
    server.tick(5)
    match = summarise_match(server.events())
    assert [(side.name, side.score) for side in match.sides] == [("Cy", 1), ("Bo", 0), ("Al", None)]
    assert [match.sides[one.leader].name for one in match.standings if one.leader is not None] == ["Al", "Al", "Cy"]


def test_a_score_that_is_not_known_has_no_standings():
    *events, end = scoreline("AAB")
    unknown = Event("endgame", end.id, end.timestamp, {"finished": 1, "scoreKnown": 0, "unknownDeaths": 2})
    match = summarise_match([*events, unknown])
    assert (match.standings, match.outcome.is_result, [side.score for side in match.sides]) == ([], False, [None, None])


def test_a_log_may_hold_several_matches_and_stop_in_one():
    first, second = summarise_matches([*scoreline("AAB"), *scoreline("B")[:-1]])
    assert (first.result, second.outcome.is_result, len(second.frags)) == ("Ana wins, 2 to 1", False, 1)


def test_a_record_without_some_players_has_none_of_their_names():
    match = summarise_match(scoreline("AABC"))
    match.players[0].names += ("Old name",)
    hidden = match.without({"Old name", "Cy"}.__contains__)
    assert (hidden.result, [one.name for one in hidden.players]) == (
        "Player wins, 2 to 1",
        ["Player", "Bo", "Player 2"],
    )
    assert not re.search("Ana|Old name|Cy", json.dumps(asdict(hidden)))


def test_a_team_that_is_named_after_a_player_who_is_left_out_goes_by_its_colour(shared):
    source = reference(shared, "tdm-q2dm1.mvd2.gz")
    match = summarise_match(source.events, source.replay)
    assert [(side.name, side.score) for side in match.sides] == [("Away", 6), ("Home", 1)]
    match.players[0].names += ("away",)
    hidden = match.without(lambda name: name == "away")
    assert (hidden.result, hidden.players[1].team) == ("unfinished; Blue leads, 6 to 1", "Blue")
