"""The words of a recap are true, and the parts that it needs most come first."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scorelines import scoreline

from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.services.pipeline.recap.outline import candidates, fitting, scenes_of
from fragreel.services.pipeline.recap.turns import Weight, hindsight, turns
from fragreel.services.pipeline.summaries import summarise_match


def told(scorers, **how):
    events = scoreline(scorers, **how)
    return turns(summarise_match(events), {event.id: event for event in events})


def outline(events, stories=(), can_show=lambda _: True):
    return fitting(candidates(summarise_match(events), events, stories, 3, can_show), 15)


def test_each_score_is_told_for_what_it_meant():
    assert [(one.heading, one.words) for one in told("AABBBAAAB")] == [
        ("The opener", "First blood to Ana"),
        ("Minute 1", "Ana ahead, 2 to 0"),
        ("Minute 1", "Bo back to within 1"),
        ("The comeback", "Bo level, from 2 down"),
        ("Turning point", "The lead goes to Bo"),
        ("Minute 2", "An equaliser for Ana"),
        ("Turning point", "The lead goes back to Ana"),
        ("Key moment", "Ana ahead, 5 to 3"),
        ("The last word", "Bo back to within 1"),
    ]


@pytest.mark.parametrize(
    ("scorers", "how", "deciding"),
    [
        ("ABB", {}, [(30, "The lead goes to Bo")]),
        ("ABAA", {}, [(30, "Ana back in front")]),
        ("AAAB", {}, [(20, "Ana ahead, 2 to 0")]),
        ("AABA", {"reason": "scorelimit", "wait": 0}, [(40, "The match goes to Ana")]),
        ("ABa", {}, [(30, "A rival's mistake puts Bo ahead")]),
        ("AABB", {}, [(40, "Bo level, from 2 down")]),
        ("AAB", {"finished": 0, "reason": "cut"}, []),
        ("AAB", {"reason": "forfeit"}, []),
    ],
)
def test_the_decider_is_the_score_that_settled_it(scorers, how, deciding):
    found = [one for one in told(scorers, **how) if one.heading in ("The decider", "Key moment", "The equaliser")]
    assert [(one.event.timestamp, one.words) for one in found] == deciding


def test_a_lead_that_comes_of_a_suicide_is_not_called_a_score():
    assert [one.words for one in told("aBB")][:2] == [
        "A rival's mistake puts Bo ahead",
        "First blood to Bo",
    ]


def test_words_hold_only_until_the_score_belies_them():
    first, second, third, *_ = told("AAABBBB")
    assert (first.until, second.words, second.until, third.until) == (60, "Ana ahead, 2 to 0", 30, 40)


def test_a_margin_is_not_belied_by_the_score_of_a_player_further_back():
    margin = told("AABACA")[3]
    assert (margin.words, margin.until) == ("Ana ahead by 2", 60)


@settings(max_examples=60)
@given(st.text("AAABBBCab", min_size=1, max_size=70))
def test_any_match_keeps_its_opening_last_turn_and_decider_in_order_and_in_time(scorers):
    events = scoreline(scorers)
    match, parts = summarise_match(events), outline(events)
    times = [scene[0].turn.event.timestamp for scene in scenes_of(parts)]
    assert times == sorted(times)
    assert 15 + 5 * len(parts) <= 90
    leaders = [(one.time, one.leader) for one in match.standings if one.leader is not None]
    changes = [time for (_, old), (time, new) in pairwise(leaders) if old != new]
    assert set(changes[-1:]) <= set(times)
    for turn in (part.turn for part in parts):
        standing = match.standing_at(turn.event.timestamp)
        if "The lead goes" in turn.words or "in front" in turn.words or "ahead" in turn.words:
            assert match.sides[standing.leader].name in turn.words
        if "level" in turn.words or "equaliser" in turn.words:
            assert standing.leader is None
        if turn.heading in ("Key moment", "The decider"):
            assert {one.leader for one in match.standings if one.time >= standing.time} == {0}


def test_a_turn_that_cannot_be_shown_is_told_all_the_same():
    parts = outline(scoreline("ABB"), can_show=lambda event: event.get("killerName") == "Ana")
    assert {part.turn.words: bool(part.events) for part in parts} == {
        "First blood to Ana": True,
        "An equaliser for Bo": False,
        "The lead goes to Bo": False,
    }


def test_the_best_plays_outrank_lesser_scores_and_of_two_alike_the_harder_shot_wins():
    events = scoreline("AB" * 20 + "A")
    events[20] = Event("kill", 20, events[20].timestamp, {**events[20].fields, "difficulty": 9.0})
    stories = [Narrative("frag", n, (events[n],), title=f"Play {n}", score=5) for n in (8, 12, 16, 20)]
    parts = candidates(summarise_match(events), events, stories, 2, lambda _: True)
    assert [one.turn.words for one in parts if one.story and one.turn.weight is Weight.MAJOR] == ["Play 20", "Play 8"]
    assert {"Play 20", "Play 8"} <= {one.turn.words for one in fitting(parts, 15)}


def test_overtime_is_announced():
    *events, end = scoreline("AB")
    events += [Event("overtime", end.id, 25.0, {"suddenDeath": 1}), Event("endgame", end.id + 1, 50.0, end.fields)]
    assert ("Overtime", "The next score wins") in [(one.turn.words, one.turn.heading) for one in outline(events)]


def test_a_play_that_would_jump_away_from_a_turn_is_cut_down_to_its_finish():
    events = scoreline("AAA")
    first, last = (Event("kill", 90 + n, time, events[3].fields) for n, time in enumerate((7.0, 16.0)))
    (play,) = (one for one in outline(events, [Narrative("run", 0, (first, last), title="A run")]) if one.story)
    assert play.events == (last,)


@settings(max_examples=40)
@given(st.text("AAABBBCab", min_size=1, max_size=30))
def test_no_words_foretell_the_end_or_have_a_verb_that_must_agree_with_a_name(scorers):
    for turn in told(scorers):
        assert not re.search(r"\b(Ana|Bo|Cy) \w+s\b|enough|for good|wins|match|decider", f"{turn.words} {turn.heading}")


@pytest.mark.parametrize(
    ("scorers", "how", "why"),
    [
        ("AAAB", {}, "The key moment won it: Bo never got to 2"),
        ("ABCA", {}, "The key moment won it: nobody else got to 2"),
        ("BBbAA", {}, "The key moment won it: Ana led from then on"),
        ("AABA", {"reason": "scorelimit", "wait": 0}, None),
        ("AB", {}, None),
    ],
)
def test_the_key_moment_is_explained_afterwards(scorers, how, why):
    events = scoreline(scorers, **how)
    assert hindsight(summarise_match(events), {event.id: event for event in events}) == why
