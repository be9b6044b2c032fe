import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fragreel.services.daemon.identity import Identity, Mark, Views


def duel(seed, kills=25):
    """The hardest case: the same two players on the same map, night after night."""
    chance = random.Random(seed)
    times = sorted(round(chance.uniform(5, 600), 1) for _ in range(kills))
    marks = [Mark(time, chance.choice(["kill\tAna\tBo", "kill\tBo\tAna"])) for time in times]
    return Identity(map="q2dm1", marks=marks, start=0, duration=600, whole=True, views=Views.EVERYONE)


def part(match, start, end, **changes):
    marks = tuple(Mark(mark.time - start, mark.who) for mark in match.marks if start <= mark.time <= end)
    return match.model_copy(update={"marks": marks, "duration": end - start, "whole": end == 600, **changes})


@given(st.integers(0, 999), st.integers(0, 24))
def test_a_recording_that_starts_late_or_stops_early_is_the_same_match(seed, cut):
    match = duel(seed)
    time = match.marks[cut].time
    for piece in (part(match, 0, time + 0.01), part(match, time - 0.01, 600)):
        assert piece.same_match(match)
        assert match.same_match(piece)
        assert not piece.fuller_than(match)


def test_rematches_are_never_taken_for_each_other():
    matches = [duel(seed, kills) for seed, kills in enumerate([1, 2, 3, 5, 25, 60] * 12)]
    assert [(a, b) for a in matches for b in matches if a is not b and a.same_match(b)] == []


def test_the_map_tells_matches_apart_unless_a_log_leaves_it_out():
    assert not duel(1).same_match(part(duel(1), 0, 600, map="q2dm8"))
    assert duel(1).same_match(part(duel(1), 0, 600, map=""))


def test_two_recordings_that_only_overlap_are_one_match_and_two_that_do_not_are_two():
    assert part(duel(1), 0, 400).same_match(part(duel(1), 200, 600))
    assert not part(duel(1), 0, 300).same_match(part(duel(1), 301, 600))


@pytest.mark.parametrize(
    ("fuller", "lesser"),
    [
        ({}, {"views": Views.ONE_CLIENT}),
        ({"end": 570}, {"views": Views.ONE_CLIENT}),
        ({"views": Views.ONE_CLIENT}, {"end": 200}),
        ({"end": 100, "views": Views.ONE_CLIENT}, {"views": Views.NONE}),
        ({}, {"whole": False}),
    ],
)
def test_the_fuller_recording_is_the_one_with_more_to_film(fuller, lesser):
    fuller, lesser = (part(duel(1), 0, **({"end": 600} | changes)) for changes in (fuller, lesser))
    assert fuller.fuller_than(lesser)
    assert not lesser.fuller_than(fuller)
    assert not fuller.fuller_than(fuller)
