import pytest
from timelines import act, kill, narratives

from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.ranking import heroes, ranked
from fragreel.matcher.runtime.scoring import rescored

LIBRARY = """(pattern rail :score 6 (kill :damagetype railgun))
             (pattern rocket :score 5 (kill :damagetype rocket))
             (pattern frag :score 1 (kill))
             (pattern drop :score 2 (flagdrop))"""


def top(text, *entries):
    return list(ranked(rescored(narratives(text, *entries), SCHEMA), SCHEMA))


def test_one_moment_is_not_told_twice_under_two_names():
    entries = kill(10, "a", "b", damagetype="railgun"), act(10.1, "flagdrop", "b"), act(10.1, "flagdrop", "far")
    assert [(one.pattern, one.players) for one in top(LIBRARY, *entries)] == [("rail", ("a", "b")), ("drop", ("far",))]


def test_neither_a_pattern_nor_a_player_fills_the_top_among_equals():
    rails = [kill(10 * n, name, f"v{n}", damagetype="railgun") for n, name in enumerate("aaab")]
    stories = top(LIBRARY.replace(":score 5", ":score 5.9"), *rails, kill(50, "a", "v", damagetype="rocket"))
    assert [(one.pattern, one.players[0]) for one in stories[:3]] == [("rail", "a"), ("rocket", "a"), ("rail", "b")]
    assert [one.score for one in stories] == sorted((one.score for one in stories), reverse=True)
    assert all(one.score == pytest.approx(sum(one.parts.values()), abs=0.011) for one in stories)


def test_variety_never_buries_a_story_that_is_clearly_better():
    rails = [kill(10 * n, "a", f"v{n}", damagetype="railgun") for n in range(8)]
    stories = top(LIBRARY, *rails, kill(90, "b", "v", damagetype="rocket"))
    assert [one.pattern for one in stories] == ["rail"] * 8 + ["rocket"]


def test_a_story_is_worth_less_in_a_match_that_is_full_of_it():
    text = ":score (:rarity 4 :difficulty 1) (kill)"
    once, often = (top(text, *(kill(9 * n, "a", f"v{n}") for n in range(count)))[0] for count in (1, 20))
    assert once.parts == {"rarity": 4, "difficulty": 1}
    assert often.parts["rarity"] < 2
    assert often.parts["difficulty"] == 1


def test_a_story_that_holds_another_gains_by_it():
    text = f"{LIBRARY} (pattern two :score 8 (repeat 2 (kill :killerName ?A)))"
    stories = top(
        text, kill(1, "a", "x"), kill(5, "a", "y"), kill(11, "b", "z", damagetype="railgun"), kill(15, "b", "w")
    )
    assert [one.players[0] for one in stories] == ["b", "a"]
    assert stories[0].parts["extras"] > stories[1].parts["extras"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(kill)", {"a"}),
        ("(kill +focus :victimName)", {"b"}),
        ("(concat (kill) (flagscore +focus :flagName))", {"a", "c"}),
        ("(concat (kill :killerPawn ?hero) (flagscore))", {"a"}),
    ],
)
def test_a_story_belongs_to_its_hero_or_else_to_those_in_focus(text, expected):
    (story,) = narratives(text, kill(1, "a", "b"), act(2, "flagscore", "c"))
    assert heroes(story, SCHEMA) == expected


def test_the_best_story_of_a_kind_gets_its_first_title_and_the_next_another():
    text = ':title "far" :title "long" :score :distance (kill)'
    stories = top(text, *(kill(9 * n, f"k{n}", f"v{n}", distance=far) for n, far in enumerate((10, 900, 5, 300))))
    assert [(one.events[0].get("distance"), one.title) for one in stories[:2]] == [(900, "far"), (300, "long")]


FEATS = """(pattern shot :title "{?A} shoots" :mention "a shot from {:distance}" :score (/ :distance 100)
             (kill :killerPawn ?A :distance (> 0)))
           (pattern back :title "{?A} is back" :mention "" :score 7
             (concat (kill :victimPawn ?A +focus :victimName) (kill :killerPawn ?A)))
           (pattern run :title "{?A} gets {count kill}" :mention "" :score 5 :best-kills 2
             (atleast 3 (kill :killerPawn ?A)))"""


@pytest.mark.parametrize(("distance", "title"), [(300, "a is back"), (750, "a shoots"), (2000, "a shoots")])
def test_of_two_stories_about_one_kill_the_stronger_is_filmed(distance, title):
    assert top(FEATS, kill(1, "b", "a"), kill(9, "a", "b", distance=distance))[0].title == title


def test_a_run_keeps_its_best_shot_names_it_and_ranks_above_it():
    run = [kill(10 * n, "a", f"v{n}", difficulty=n % 3) for n in range(1, 21)]
    run[4] = kill(50, "a", "v5", distance=1500, difficulty=9)
    first, second = top(FEATS, *run, kill(300, "c", "d", distance=1400))
    assert (first.title, second.title) == ("a gets 20, with a shot from 1,500", "c shoots")
    assert [(event.timestamp, event.get("runIndex")) for event in first.events] == [(50, 5), (200, 20)]


def test_a_runs_score_is_explained_by_all_of_it_and_not_only_by_what_is_filmed():
    run = "(pattern run :score (:difficulty 1 :stakes 1) :best-kills 2 (atleast 3 (kill :killerPawn ?A)))"
    (story,) = top(run, *(kill(10 * n, "a", f"v{n}", difficulty=9 - n, lead=n) for n in (1, 2, 3)))
    assert story.reasons == {
        "difficulty": "The hardest of its 3 kills rates 8 of 10.",
        "stakes": "Its side is then 3 up.",
    }


def test_a_run_is_counted_whole_although_a_part_of_it_scores_as_much():
    (story,) = top(FEATS, *(kill(10 * n, "a", f"v{n}") for n in range(9)))
    assert story.title == "a gets 9"


def test_a_designers_title_is_left_as_written():
    run = [kill(10 * n, "a", f"v{n}", distance=1500 * (n == 1)) for n in range(3)]
    assert top(FEATS.replace(':mention "" :score 5', ":score 5"), *run)[0].title == "a gets 3"


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        ({"killerSide": "P2"}, "Ann Ann"),
        ({"killerSide": "Red"}, "Red Red"),
        ({"killerSide": "Red", "killerTeamName": "Cops"}, "Cops Cops"),
    ],
)
def test_a_side_is_shown_by_its_name(fields, title):
    (story,) = narratives(':title "{?S} {:killerSide}" (kill :killerSide ?S)', kill(1, "Ann", "Bob", **fields))
    assert story.title == title


def test_a_title_that_could_only_give_a_sides_number_is_skipped():
    text = ':title "{leader} leads" :title "{:side} leads" :title "A new leader" (concat (leadchange) (kill))'
    (story,) = narratives(text, (1, "leadchange", {"side": "P7"}), kill(2, "Ann", "Bob", killerSide="P2"))
    assert story.title == "A new leader"


def test_difficulty_is_a_kills_own_in_a_step_and_the_hardest_elsewhere():
    text = ':title "{difficulty}" (repeat 2 (kill +if (> (difficulty) 4)))'
    (story,) = narratives(text, *(kill(n, "a", "b", difficulty=hard) for n, hard in enumerate((8.5, 2.0, 5.0))))
    assert ([event.id for event in story.events], story.title) == ([1, 3], "8.5")


def test_narratives_are_numbered_as_they_are_found_even_where_a_run_keeps_only_its_best_kills():
    found = narratives(FEATS, *(kill(10 * n, "a", f"v{n}", distance=900) for n in range(1, 7)))
    assert [one.id for one in found] == list(range(1, len(found) + 1))
    assert sum(one.pattern == "run" for one in found) == 4
