"""Seeded random patterns and logs: the automata must give just what trying every choice of events gives."""

import random
from collections import Counter

import pytest
from brute_force import SCHEMA, every_match, fullest, random_log, random_pattern, written

from fragreel.matcher import Matcher, compile_patterns
from fragreel.matcher.explain import explain
from fragreel.matcher.lint import mistakes

PATTERNS_A_SEED, LOGS_A_PATTERN = 500, 4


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


@pytest.mark.parametrize("seed", range(4))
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
    assert with_matches > 600
    assert with_merging > 150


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
