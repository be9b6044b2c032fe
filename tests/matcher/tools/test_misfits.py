"""`check` finds the wrong kind of thing, what no mod has, and a variable without its mark, with no false alarm."""

import json

import pytest
from command import fragreel
from reference import reference
from timelines import act, events_xml, kill, log_of

from fragreel.logger.schema import SCHEMA
from fragreel.matcher.compile.vocabulary import unlisted_fields
from fragreel.services.pipeline.checking import check_pattern_files


def written(tmp_path, text):
    (tmp_path / "p.pattern").write_text(text if "(pattern" in text else f"(pattern p {text})")
    return tmp_path / "p.pattern"


@pytest.mark.parametrize(
    ("text", "marked", "said"),
    [
        (
            ":score (score ?A) (kill :killerPawn ?A)",
            "?A",
            'a side, and ?A is a pawn (:killerPawn). Did you mean ":killerSide"',
        ),
        ("(kill +if (> (living :victimPawn) 3))", ":victimPawn", 'Did you mean ":victimSide"'),
        ("(kill :killerName ?A +if (alive ?A))", "?A", 'Did you mean ":killerPawn"'),
        ("(kill :killerSide ?A +if (== (flag ?A) home))", "?A", "Bind one, as in :flagName ?X"),
        ("(kill +if (== (carrier RedFlag) :killerName))", ":killerName", 'Did you mean ":killerPawn"'),
        ("(kill :killerPawn (!= :victimName))", ":victimName", 'Did you mean ":victimPawn"'),
        ("(kill :killerPawn Ann)", "Ann", 'Did you mean ":killerName"'),
        ("(kill :weapon ?W :damagetype ?W)", "?W", "both a :weapon and a :damagetype"),
        (":score ?A (kill :killerPawn ?A)", "?A", "a score is a number"),
        (":score (sum kill :weapon) (kill)", ":weapon", "sum takes numbers"),
        (':title "{score ?A}" (kill :killerPawn ?A)', '"{score ?A}"', "and ?A is a pawn"),
        ('(kill +caption "{health :killerName}")', '"{health :killerName}"', 'Did you mean ":killerPawn"'),
        (":score (share ?A 1 2) (kill :killerPawn ?A)", "?A", "takes numbers, and ?A is a pawn"),
        ("(concat (spawn :playerName ?N) (frags ?N ?B))", "?N", 'Did you mean ":playerPawn"'),
        (
            "(define (up ?S) (score ?S)) (define (in2 ?T) (up ?T)) (pattern p (kill :killerID ?K +if (in2 ?K)))",
            "?K",
            "a side",
        ),
        ('(pickupitem :item "Red Armour")', '"Red Armour"', 'Did you mean "Body Armor"'),
        ("(pickupitem :item (in Railgun megahealth))", "megahealth", 'Did you mean "Mega Health"'),
        ("(pickupitem :item Banana)", "Banana", "add (event pickupitem :item)"),
        ("(kill :teamkill false)", "false", "Yes is 1, and no is 0."),
        ("(kill :weapon ssg)", "ssg", 'Did you mean "Super Shotgun"'),
        ("(kill :location haed)", "haed", 'Did you mean "head"'),
        ("(kill :victimSide Bleu)", "Bleu", 'Did you mean "Blue"'),
        ("(kill +if (mode cft))", "cft", 'Did you mean "ctf"'),
        ("(kill +if (== (flag Red) home))", "Red", 'Did you mean "RedFlag"'),
        ("(kill +if (== (flag RedFlag) taken))", "taken", "one of: carried, dropped, home"),
        ("(kill +if (== (weapon :killerPawn) rail))", "rail", 'Did you mean "Railgun"'),
        ("(constrain (== (last :damagetype) rockit) (kill))", "rockit", 'Did you mean "rocket"'),
        ("(concat (kill :killerName runner) (spawn :playerName ?RUNNER))", "runner", 'Did you mean "?RUNNER"'),
        ("(concat (kill :killerName WHO) (spawn :playerName WHO))", "WHO", 'Did you mean "?WHO"'),
        ("(kill :killerPawn killer)", "killer", 'Did you mean "?killer"'),
        ("(frags A ?B)", "A", 'Did you mean "?A"'),
        ("(kill :killerPawn ?HE +if (alive HE))", "HE", 'Did you mean "?HE"'),
        ("(fresh (X) (kill))", "X", 'Did you mean "?X"'),
        ("(define (d X) (kill)) (pattern p (kill))", "X", 'Did you mean "?X"'),
        (':title "{A} wins" (kill :killerPawn ?A)', "{A}", 'Did you mean "?A"'),
        (':title "?A wins" (kill :killerPawn ?A)', "p", 'Did you mean "{?A}"'),
        ("(constrain (>= (distinct kill :weapon) 3) (repeat 2 (kill)))", ">=", "is at most 2 here"),
        ("(constrain (>= (count damage) 1) (oneormore (kill)))", ">=", "is at most 0 here"),
        ('(concat (spawn +offscreen +caption "Hi") (kill))', "+caption", "never shown"),
    ],
)
def test_a_misfit_is_marked_where_it_was_written_with_the_nearest_word(tmp_path, text, marked, said):
    first, *_ = check_pattern_files([written(tmp_path, text)])[1]
    assert (first.place.file, first.place.text[first.place.column - 1 :][: first.place.width]) == (
        tmp_path / "p.pattern",
        marked,
    )
    assert said in first.message


@pytest.mark.parametrize(
    "text",
    [
        "(kill :killerName Vortex :victimName QX :weapon M4 :killerSide P3 :killerID 3 :killerPawn ATPawn_2)",
        '(kill :killerName "A" :victimName ?A)',
        "(kill :killerTeamColor ?RED :victimTeamColor Red :killerSide ?RED :killerTeamName ?RED)",
        "(kill :location head :victimPawn ?HEAD +if (and (!= (leader) none) (== (leader) :killerSide)))",
        "(kill +if (and (== (carrier RedFlag) :victimPawn) (!= (carrier BlueFlag) none) (> (score Red) 1)))",
        "(kill :killerTeamColor ?T +if (== (flag (stradd ?T Flag)) home) +if (== (volume :killerPawn) Rocket_Room))",
        "(concat (pickupitem :item ?W) (kill :weapon ?W) (endgame :winnerName ?N) )",
        "(concat (kill :killerName ?N :killerSide ?S) (endgame :winnerName ?N :winnerSide ?S))",
        "(constrain (in ?HOW railgun Quad_Room) (union (kill :damagetype ?HOW) (playerentersvolume :volumeName ?HOW)))",
        "(union (kill :damagetype ?HOW) (pickupitem :item ?HOW))",
        ":score (+ (count flagscore) (if (== :weapon railgun) 2) (max :timestamp)) (kill :killerPawn ?KILL)",
        ':title "Who? {?A}, {plural 2 kill}" (kill :killerPawn ?A :victimPawn ?KILL)',
        '(event pickupitem :item) (pattern p (pickupitem :item "Jet Pack"))',
        "(event goal :byName :metres :kind) (pattern p (goal :byName ?A :metres (> 3) :kind header +if (score ?A)))",
    ],
)
def test_what_can_match_is_left_alone(tmp_path, text):
    assert [str(error) for error in check_pattern_files([written(tmp_path, text)])[1]] == []


def test_check_exits_2_but_match_only_warns_and_not_of_a_value_that_its_log_holds(tmp_path):
    pattern = written(tmp_path, '(pickupitem :item "Jet Pack")')
    assert fragreel("check", pattern).status == 2
    for item, warnings, stories in (("Railgun", 1, 0), ("Jet Pack", 0, 1)):
        log = log_of(kill(1, "a", "b"), act(2, "pickupitem", "a", item=item))
        (tmp_path / "log.xml").write_text(events_xml(log))
        outcome = fragreel("match", tmp_path / "log.xml", "--patterns", pattern, "--format", "json")
        assert (outcome.status, outcome.err.count("is never"), len(json.loads(outcome.out))) == (0, warnings, stories)


@pytest.mark.parametrize("name", ["ctf-a.mvd2", "duel-q2rdm2.dm2", "tp-tjt.mvd2"])
def test_every_value_in_a_real_match_is_one_that_check_knows(shared, name):
    events = reference(shared, name).events
    assert [(event.type, odd) for event in events if (odd := unlisted_fields(event, SCHEMA))] == []
