"""What a story says of itself: distinct values in constraints, titles and scores, and its own captions."""

import pytest
from timelines import act, ids, kill, narratives

from fragreel.core.errors import InputError
from fragreel.core.formats.narrative_xml import narratives_xml


def captions(text, *entries):
    return [event.get("caption") for event in narratives(text, *entries)[-1].events]


def test_distinct_weapons_against_a_side_that_is_down_to_three():
    text = "(constrain (>= (distinct kill :weapon) 2) (repeat 2 (kill :victimSide ?S +if (<= (living ?S) 3))))"
    weapons = ("blaster", "railgun", "railgun", "shotgun")
    kills = [kill(n, "a", "b", weapon=one, victimSide="Red", victimLiving=4 - n) for n, one in enumerate(weapons, 1)]
    assert ids(text, *kills) == [[3, 4]]
    assert ids(text, *kills, every=True) == [[3, 4], [2, 4]]


def test_distinct_counts_in_titles_and_scores_and_skips_what_is_unknown():
    text = """:title "{distinct kill :weapon} of {count kill}" :score (* 2 (distinct :victimName))
        (constrain (>= (distinct :victimName) 2) (oneormore (kill)))"""
    kills = kill(1, "a", "b", weapon="blaster"), kill(2, "a", "c"), kill(3, "a", "d", weapon="blaster")
    story = narratives(text, *kills)[-1]
    assert (story.title, story.score) == ("1 of 3", 6)


def test_a_file_that_defines_its_own_distinct_keeps_it():
    text = "(define (distinct ?X ?Y) (!= ?X ?Y)) (pattern p (kill +if (distinct :killerName :victimName)))"
    assert ids(text, kill(1, "a", "a"), kill(2, "a", "b")) == [[2]]


def test_a_caption_reads_its_own_event_the_totals_so_far_and_variables_bound_later():
    text = """(concat (spawn) (oneormore (kill +caption "{count kill}: {:distance} units, for {?F}"))
                      (flagscore :flagName ?F +caption "{plural (count kill) 'kill'}"))"""
    log = act(0, "spawn", "a"), kill(1, "a", "b", distance=1200), kill(2, "a", "c", distance=90)
    said = [None, "1: 1,200 units, for red flag", "2: 90 units, for red flag", "two kills"]
    assert captions(text, *log, act(3, "flagscore", "a", flagName="RedFlag")) == said


def test_a_caption_names_the_player_of_a_pawn_even_a_fresh_one_in_a_definition():
    text = """(define (downs ?A ?SAY) (kill :killerPawn ?A :victimPawn ?V +caption "{?A}{?SAY}{?V}, {:victimPawn}"))
              (pattern p (repeat 2 (downs ?K " > ")))"""
    log = [kill(n, "Ann", name, killerPawn="P_0", victimPawn=f"P_{n}") for n, name in enumerate(("Bob", "Cat"), 1)]
    assert captions(text, *log) == ["Ann > Bob, Bob", "Ann > Cat, Cat"]


def test_the_first_caption_that_has_its_values_is_shown():
    text = '(repeat 3 (kill +caption "{:distance} units" +caption "By {:weapon}"))'
    log = kill(1, "a", "b", distance=5, weapon="blaster"), kill(2, "a", "b", weapon="railgun"), kill(3, "a", "b")
    assert captions(text, *log) == ["5 units", "By railgun", None]


def test_a_caption_belongs_to_one_story_and_is_in_its_xml():
    stories = narratives('(pattern p (kill +caption "<Wow>")) (pattern q (kill))', kill(1, "a", "b"))
    assert [story.captions for story in stories] == [{1: "<Wow>"}, {}]
    assert narratives_xml(stories).count('<ATMessageID caption="&lt;Wow&gt;">1<') == 1


def test_steps_that_differ_only_in_their_captions_keep_them_and_in_a_union_the_first_wins():
    log = kill(1, "a", "b"), kill(2, "a", "b", weapon="railgun"), kill(3, "a", "b")
    assert captions('(concat (kill) (kill +caption "Two") (kill +caption "Three"))', *log) == [None, "Two", "Three"]
    either = '(oneormore (union (kill :weapon railgun +caption "Rail") (kill +caption "Other")))'
    assert captions(either, *log) == ["Other", "Rail", "Other"]


DEFINED = """(define (downs ?A) (kill :killerName ?A :victimName ?V +focus :killerName +caption "Down"))
(define (hits ?A) (union (downs ?A +if (known :weapon)) (damage :instigatorName ?A)))
(define (twice ?A) (repeat 2 (downs ?A)))
(pattern p {})"""


def test_marks_and_fields_go_on_a_definition_of_one_event_and_come_before_its_own():
    body = '(concat (downs ?K +offscreen) (hits ?K :victimName ?V +focus :victimName +caption "{?V} at {:timestamp}"))'
    log = kill(1, "a", "b"), kill(2, "a", "c"), kill(3, "a", "d", weapon="railgun")
    (story,) = narratives(DEFINED.format(body), *log)
    assert (story.captions, story.focus, len(story.events)) == ({3: "d at 3"}, {3: "victimName"}, 1)
    assert captions(DEFINED.format('(downs ?K +caption "{:distance} units")'), *log) == ["Down"]
    assert ids(DEFINED.format("(downs ?K +if (> :timestamp 2))"), *log) == [[3]]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('(twice ?K +caption "Two")', 'is for one event, and "twice" stands for a whole repeat'),
        ('(downs +caption "Two")', "this has 0 arguments, and should read"),
        ('(downs ?K +captoin "Two")', 'there is no mark "[+]captoin"'),
        ('(union (kill) (damage) +caption "Two")', "belongs directly inside an event's brackets"),
    ],
)
def test_a_mark_that_has_no_one_event_says_so(body, message):
    with pytest.raises(InputError, match=message):
        narratives(DEFINED.format(body))


def test_a_flag_is_shown_in_words_but_a_player_of_that_name_is_not():
    text = '(flagscore :flagName ?F +caption "{?F}: {:playerName} has the {:flagName}")'
    assert captions(text, act(3, "flagscore", "RedFlag", flagName="BlueFlag")) == [
        "Blue flag: RedFlag has the blue flag"
    ]
