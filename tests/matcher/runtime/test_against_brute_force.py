"""Seeded random patterns and logs: the automata must give just what trying every choice of events gives."""

import random
from collections import Counter

import pytest
from brute_force import SCHEMA, every_match, fullest, random_condition, random_log, random_pattern, random_step, written

from fragreel.core.events import Event
from fragreel.matcher import Matcher, compile_patterns
from fragreel.matcher.language.world import Games
from fragreel.matcher.runtime import runner, runs
from fragreel.matcher.tools.explain import explain
from fragreel.matcher.tools.lint import mistakes

PATTERNS_A_SEED, LOGS_A_PATTERN = 350, 4


def found(pattern, log, every):
    matcher = Matcher([pattern], SCHEMA, every=every)
    return Counter((one.events, frozenset(one.bindings.items())) for event in log for one in matcher.feed(event))


def cases(seed):
    rng = random.Random(seed)
    for _ in range(PATTERNS_A_SEED):
        node = random_pattern(rng, rng.choice((2, 3, 3, 4)))
        (pattern,) = compile_patterns(f"(pattern p {written(node)})", SCHEMA)
        for _ in range(LOGS_A_PATTERN):
            yield node, pattern, random_log(rng, rng.randint(5, 8))


@pytest.mark.parametrize("seed", range(3))
def test_both_modes_and_the_explainer_agree_with_brute_force(seed):
    with_matches = with_merging = 0
    for node, pattern, log in cases(seed):
        expected = every_match(node, log)
        assert found(pattern, log, every=True) == Counter(expected), (written(node), log)
        assert found(pattern, log, every=False) == Counter(fullest(expected)), (written(node), log)
        explained = {(one.events, frozenset(one.bindings.items())) for one in explain(pattern, SCHEMA, log).matches}
        assert explained == fullest(expected), (written(node), log)
        with_matches += bool(expected)
        with_merging += len(expected) > len(fullest(expected))
    assert with_matches > 400
    assert with_merging > 100


def tallied_run(rng):
    condition = (rng.choice(("<", ">=")), rng.choice((("count",), ("sum", ":x"), ("max", ":y"))), rng.randint(2, 5))
    condition = ("not", condition) if rng.random() < 0.3 else condition
    return ("concat", ("constrain", condition, ("oneormore", ("union", ("a",), random_step(rng)))), random_step(rng))


def fresh_run_with_a_late_variable(rng):
    tested = ("constrain", random_condition(rng, ("?P",)), (rng.choice("ab"), ":x", "?P"))
    return ("concat", ("oneormore", ("fresh", ("?P",), tested)), (rng.choice("bc"), ":x", "?Q", ":y", "?R"))


@pytest.mark.parametrize("shape", [tallied_run, fresh_run_with_a_late_variable])
def test_shapes_that_chance_seldom_makes_agree_with_brute_force(shape):
    rng, compared = random.Random(7), 0
    for _ in range(200):
        node, log = shape(rng), random_log(rng, 8)
        (pattern,) = compile_patterns(f"(pattern p {written(node)})", SCHEMA)
        expected = every_match(node, log)
        assert found(pattern, log, every=True) == Counter(expected), (written(node), log)
        assert found(pattern, log, every=False) == Counter(fullest(expected)), (written(node), log)
        compared += len(expected)
    assert compared > 300


def run_of_distinct_values(rng):
    def comparison():
        tally = rng.choice((("distinct", ":x"), ("distinct", ":x"), ("distinct", "a", ":x"), ("distinct", ":y")))
        sides = (tally, rng.choice((0, 1, 2, 2, 3, 3, 4, "?P", ("count",))))
        return (rng.choice((">=", ">=", ">=", "<", "==", "!=")), *(sides if rng.random() < 0.8 else sides[::-1]))

    condition = rng.choice(
        (comparison(), comparison(), ("not", comparison()), (rng.choice(("and", "or")), comparison(), comparison()))
    )
    step = rng.choice((("a",), ("union", ("a",), ("b",)), ("a", ":y", "?P")))
    part = rng.choice(
        (("repeat", 2, step), ("repeat", 3, step), ("concat", ("repeat", 2, step), ("b",)), ("oneormore", step))
    )
    node = ("constrain", condition, part)
    return rng.choice(
        (node, node, ("within-time", 6, node), ("dontmatch", ":bad_dfa", node, ":good_dfa", ("concat", ("b",), ("b",))))
    )


def test_runs_that_count_distinct_values_are_merged_and_dropped_without_loss(monkeypatch):
    rng, compared, outnumbered, rule = random.Random(11), 0, Counter(), runs._is_outnumbered
    monkeypatch.setattr(runs, "_is_outnumbered", lambda *given: outnumbered.update([rule(*given)]) or rule(*given))
    for _ in range(250):
        node = run_of_distinct_values(rng)
        values = [
            {"x": rng.randint(1, 5), "y": rng.choice((1, 1, 2))}
            for _ in range(8 if "oneormore" in written(node) else 11)
        ]
        log = [
            Event(rng.choice("aaab"), time, time, fields if rng.random() < 0.95 else {})
            for time, fields in enumerate(values)
        ]
        (pattern,) = compile_patterns(f"(pattern p {written(node)})", SCHEMA)
        expected = every_match(node, log)
        assert found(pattern, log, every=True) == Counter(expected), (written(node), log)
        assert found(pattern, log, every=False) == Counter(fullest(expected)), (written(node), log)
        compared += len(expected)
    assert compared > 3000
    assert outnumbered[True] > 50


@pytest.mark.parametrize(
    "text",
    [
        "(constrain (>= (distinct a :x) 2) (repeat 2 (a)))",
        "(constrain (== (distinct a :x) 4) (repeat 4 (a)))",
        "(constrain (> (distinct :x) 2) (concat (oneormore (a)) (b)))",
        "(constrain (<= (distinct a :y) 2) (concat (oneormore (a)) (b)))",
    ],
)
def test_counting_distinct_values_keeps_few_runs_however_many_values_there_are(text):
    (pattern,) = compile_patterns(f"(pattern p {text})", SCHEMA)
    running, games, live = (
        runner.Runner(pattern.automaton, runs.Keep.BEST, pattern.place),
        Games(SCHEMA, frozenset()),
        [],
    )
    for number in range(120):
        running.feed(games.observe(Event("a", number, number, {"x": number, "y": number % 5})))
        live.append(running.live_runs)
    assert max(live) == max(live[:30]) < 40


def test_letting_go_of_the_past_changes_no_match(monkeypatch):
    rng, compared = random.Random(5), 0
    for _ in range(60):
        node = (
            "within-time",
            6,
            ("dontmatch", ":bad_dfa", random_pattern(rng, 3), ":good_dfa", random_pattern(rng, 3)),
        )
        (pattern,) = compile_patterns(f"(pattern p {written(node)})", SCHEMA)
        log = [event for event in random_log(rng, 60) if event.type in "abc"]
        results = []
        for interval in (0, 1000):
            monkeypatch.setattr(runner, "_COLLECT_EVERY", interval)
            monkeypatch.setattr(runner, "_FIRST_SWEEP", interval)
            results.append(found(pattern, log, every=False))
        assert results[0] == results[1], written(node)
        compared += len(results[0])
    assert compared > 500


def test_no_state_has_two_transitions_with_one_label():
    for _, pattern, _ in cases(10):
        for state in pattern.automaton.states:
            labels = [(way.before, str(way.step), way.after) for way in state.transitions]
            assert len(labels) == len(set(labels))


def test_a_plain_pattern_that_check_calls_impossible_never_matches():
    """Only patterns with no choice in them: elsewhere the impossible part can be one that a match goes round."""
    called = 0
    for node, pattern, log in cases(20):
        plain = not any(word in written(node) for word in ("union", "star", "optional", " 0 ", "dontmatch"))
        if plain and any("can never match" in mistake.message for mistake in mistakes(pattern, SCHEMA)):
            called += 1
            assert not every_match(node, log), written(node)
    assert called > 5
