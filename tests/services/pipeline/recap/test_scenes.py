"""What is kept of a scene's film, and what its label owns up to."""

from dataclasses import replace

import pytest
from filming import OpenAir, cameras, span, track

from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.services.pipeline.recap.blind_spots import without_blind_starts
from fragreel.services.pipeline.recap.labels import labelled
from fragreel.services.pipeline.recap.outline import Part
from fragreel.services.pipeline.recap.turns import Turn, Weight


@pytest.mark.parametrize(
    ("kinds", "fields", "start", "heading"),
    [
        ("kill kill kill", {}, 8, "Highlight"),
        ("kill kill kill", {}, 28, "Highlight: 1 of the 3 kills"),
        ("flagpickup kill flagscore", {}, 18, "Highlight: the finish"),
        ("kill kill kill", {"runIndex": 4}, 8, "Highlight: part of the run"),
    ],
)
def test_a_highlight_says_when_it_shows_less_than_its_title_tells(kinds, fields, start, heading):
    events = tuple(Event(kind, n, 10.0 * n, fields) for n, kind in enumerate(kinds.split(), start=1))
    part = Part(Turn(events[-1], "Highlight", "A feat", Weight.MAJOR), events, Narrative("feat", 0, events))
    assert {card.subtitle for card in labelled(track(cameras(span(start, 31))), [part]).cards} == {heading}


@pytest.mark.parametrize(("turns_away", "resumes"), [(0.0, 1.0), (2.0, 2.0), (9.0, 3.1)])
def test_a_wait_facing_a_wall_is_dropped_but_never_the_moment_before_the_hit(turns_away, resumes):
    eyes = cameras(span(1, 5), 10, shot=1, first_person=0, position=(0, 0, 0))
    eyes = [replace(one, angles=(0, 180 * (one.time >= turns_away), 0)) for one in eyes]
    film = without_blind_starts(track(cameras(span(0, 1)), eyes), [Event("kill", 1, 3.95, {})], OpenAir(50))
    assert [one.frame for one in film.cameras] == list(range(film.frame_count))
    assert (film.cameras[10].time, film.cameras[-1].time) == pytest.approx((resumes, 4.9))
    assert film.shots[1].follows == (0 if resumes == 1 else None)


def test_a_highlights_title_does_not_stand_over_another_players_score():
    capture, kill = Event("flagscore", 1, 3.0, {}), Event("kill", 2, 7.0, {})
    score = Part(Turn(capture, "The opener", "First capture to Red", Weight.MAJOR), (capture,))
    play = Part(Turn(kill, "Highlight", "A feat", Weight.MAJOR), (kill,), Narrative("feat", 0, (kill,)))
    cards = labelled(track(cameras(span(0, 9))), [score, play]).cards
    assert [(card.subtitle, card.title) for card in cards] == [
        ("The opener", ""),
        ("The opener", "First capture to Red"),
        ("Highlight", "A feat"),
    ]


@pytest.mark.parametrize(("next_score", "words"), [(3.3, "Ana ahead by 4"), (6.0, "")])
def test_the_key_moment_is_marked_even_if_its_words_would_only_flash(next_score, words):
    first, second = Event("kill", 1, 3.0, {}), Event("kill", 2, next_score, {})
    key = Part(Turn(first, "Key moment", "Ana ahead by 3", Weight.ESSENTIAL, until=3.3), (first,))
    after = Part(Turn(second, "Minute 1", "Ana ahead by 4", Weight.FILLER), (second,))
    play = Part(Turn(first, "Highlight", "A feat", Weight.MAJOR), (first,), Narrative("feat", 0, (first,)))
    cards = labelled(track(cameras(span(0, 9))), [play, key, after]).cards
    shown = next(card for card in cards if card.start <= 4 < card.end)
    assert (shown.subtitle, shown.title) == ("Key moment", words)
