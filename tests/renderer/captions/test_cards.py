"""Cards, a story's own captions, a brand, and what a whole match has on screen, laid on plain grey."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from action_match import Match
from filming import cameras, span, track
from PIL import Image, ImageDraw
from reference import of_type, reference
from scorelines import scoreline

from fragreel.core.brands import Brand
from fragreel.core.errors import InputError
from fragreel.core.results import PlayerSummary, SideSummary
from fragreel.core.tracks import Card
from fragreel.renderer.base.cast import colours_at, side_colours
from fragreel.renderer.captions import Captions, plates, typesetting
from fragreel.renderer.captions.branding import read_logo
from fragreel.renderer.captions.cards.lead_graph import LeadGraph
from fragreel.renderer.captions.cards.score_bug import ScoreBug
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.captions.layout import CaptionLayout
from fragreel.services.pipeline.summaries import summarise_match

WIDE, TALL, GREY = (640, 360), (360, 640), 90


def drawn(source, film, frame, size=WIDE, **options):
    studio = SimpleNamespace(replay=source.replay, events=source.events, level=source.replay.level_at(0))
    studio.stage = source.stage(0)
    picture = np.full((size[1], size[0], 3), GREY, np.uint8)
    Captions(film, studio, size, **options).draw(picture, frame)
    return picture


def has(picture, colour):
    return (picture == colour).all(axis=-1)


@pytest.fixture
def written(monkeypatch):
    """Each text that is set in type."""
    texts, write = [], ImageDraw.ImageDraw.text
    for cached in (typesetting.plate, plates.score, plates.news, plates.player):
        cached.cache_clear()
    monkeypatch.setattr(
        ImageDraw.ImageDraw, "text", lambda pen, at, text, *a, **k: texts.append(text) or write(pen, at, text, *a, **k)
    )
    return texts


@pytest.fixture(scope="module")
def match(sample_source):
    return summarise_match(sample_source.events, sample_source.replay)


def test_a_title_card_darkens_the_picture_for_its_time_and_replaces_the_title(sample_source, written):
    film = track(cameras(span(1, 5)), title="The usual title", cards=(Card(0, 2, "Finals", "Week 3"),))
    during, after = drawn(sample_source, film, 10), drawn(sample_source, film, 30)
    assert (during[-1, -1, 0] < GREY, after[-1, -1, 0]) == (True, GREY)
    assert (has(during[150:210], 255).any(), has(after[150:210], GREY).all()) == (True, True)
    assert {"Finals", "Week 3"} <= set(written)
    assert has(drawn(sample_source, replace(film, cards=(Card(0, 0.1, ""),)), 10)[100:], GREY).all()


def test_cards_can_be_drawn_with_no_other_caption(sample_source):
    film = track(cameras(span(1, 5)), cards=(Card(0, 2, "Finals", kind="label"),))
    assert not has(drawn(sample_source, film, 10)[:60], GREY).all()
    alone = drawn(sample_source, film, 10, cards_only=True)
    assert (has(alone[:250], GREY).all(), has(alone[250:], GREY).all()) == (True, False)


def test_a_storys_own_caption_comes_with_its_event_and_names_nobody_who_is_left_out(sample_source, written):
    event = of_type(sample_source, "flagpickup")[0]
    name = event.get("playerName")
    event = replace(event, fields={**event.fields, "caption": f"{name} is away!"})
    film = track(cameras(event.timestamp + span(-1, 4)), events=(event,))
    shown = [has(drawn(sample_source, film, n)[240:300], typesetting.ACCENT[:3]).any() for n in (8, 12, 22, 45)]
    assert shown == [False, True, True, False]
    drawn(sample_source, film, 12, unnamed={name})
    assert "Player is away!" in written
    assert (
        name
        in CaptionContent(track(cameras([0.0]), events=(event,)), sample_source.events, sample_source.replay).names()
    )


def test_a_storys_caption_that_is_not_yet_read_stays_on_above_the_next(sample_source):
    event = of_type(sample_source, "flagpickup")[0]
    events = tuple(
        replace(event, id=number, timestamp=event.timestamp + delay, fields={**event.fields, "caption": text})
        for number, (delay, text) in enumerate([(0, "One"), (0.5, "Two"), (2.5, "Three")])
    )
    film = track(cameras(event.timestamp + span(-1, 4)), events=events)
    one, two, three = (has(drawn(sample_source, film, n), typesetting.ACCENT[:3]).any(1).sum() for n in (13, 19, 39))
    assert two > 1.8 * one > 0
    assert three == one
    crowd = tuple(replace(events[0], id=n, fields={**event.fields, "caption": f"One {n}"}) for n in range(4))
    rows = has(drawn(sample_source, replace(film, events=crowd), 13), typesetting.ACCENT[:3]).any(1)
    assert (rows.sum(), rows[-10:].any()) == (4 * one, False)


def test_a_brand_has_its_logo_and_name_in_a_corner_and_its_colour_on_the_captions(sample_source, tmp_path, written):
    Image.new("RGB", (900, 100), (0, 200, 0)).save(tmp_path / "logo.png")
    film = track(cameras(span(1, 5)), title="A title")
    picture = drawn(sample_source, film, 10, brand=Brand("Frag Club", tmp_path / "logo.png", "#60f"))
    rows, columns = np.nonzero(has(picture, (0, 200, 0)))
    assert (rows.min() > 315, columns.max() < 100, "Frag Club" in written) == (True, True, True)
    assert (has(picture, (102, 0, 255)).sum() > 500, has(picture, typesetting.ACCENT[:3]).any()) == (True, False)
    assert (drawn(sample_source, film, 10, brand=Brand()) == drawn(sample_source, film, 10)).all()


def test_a_bad_colour_or_logo_is_refused_with_its_cause(tmp_path):
    (tmp_path / "logo.svg").write_text("<svg/>")
    Image.new("1", (5000, 5000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="#ff8800"):
        Brand(colour="orange")
    for name, words in (("logo.svg", "PNG, JPEG"), ("huge.png", "too large"), ("none.png", "No such file")):
        with pytest.raises(InputError, match=words):
            read_logo(tmp_path / name)


def test_a_whole_match_keeps_its_new_score_on_screen_through_a_replay(sample_source, match, written):
    times = of_type(sample_source, "flagscore")[0].timestamp + span(-1, 1)
    film = track(cameras(times), cameras(times, 20, shot=1), match=match)
    content = CaptionContent(film, sample_source.events, sample_source.replay)
    assert [sum(content.standing(frame).scores) for frame in (5, 15, 22, 39)] == [0, 1, 1, 1]
    live, again = (drawn(sample_source, film, frame)[12:32, 20:220] for frame in (19, 22))
    assert ("REPLAY" in written, "1" in written, (live == again).all(), has(live, GREY).all()) == (
        True,
        True,
        True,
        False,
    )


def test_the_graph_is_drawn_up_to_its_marker_with_the_last_leader_on_top():
    graph = LeadGraph(summarise_match(scoreline("BBAAAA", wait=40)), (200, 80), 10)

    def coloured(time):
        picture = np.zeros((80, 200, 3), np.uint8)
        graph.draw(picture, 0, 0, time)
        red, green, _ = picture.astype(int).transpose(2, 0, 1)
        marker = np.flatnonzero((picture.min(axis=-1) > 120).mean(axis=0) > 0.7)
        return np.nonzero(green > red + 80), np.nonzero(red > green + 80), marker.mean()

    ana, bo, marker = coloured(45)
    assert (len(ana[0]), bo[0].min() >= 39, marker) == (0, True, pytest.approx(5 + 190 * 0.45, abs=1.5))
    ana, _, marker = coloured(80)
    assert (ana[0].max() <= 40, ana[1].max() <= marker, marker) == (True, True, pytest.approx(157, abs=1.5))


def test_the_result_has_each_players_line(sample_source, match, written):
    film = track(cameras([match.end] * 10), match=match, cards=(Card(0, 1, match.result, kind="result"),))
    drawn(sample_source, film, 9)
    text = "|".join(filter(None, written))
    assert all(f"{one.name}|{one.captures}|{one.kills}|{one.deaths}" in text for one in match.players)
    assert {"Red wins, 2 to 1", "FINAL"} <= set(written)


def test_a_match_with_no_known_score_says_so_in_its_place(sample_source, match, written):
    drawn(sample_source, track(cameras(span(1, 2)), match=replace(match, standings=[])), 5)
    assert "SCORE NOT RECORDED" in written


@pytest.mark.parametrize("size", [WIDE, TALL, (300, 300)])
@pytest.mark.parametrize("kind", ["players", "lead", "result"])
def test_a_crowd_with_long_odd_names_stays_inside_the_frame(sample_source, size, kind):
    odd = {"A": "W" * 40, "B": "{0}\n%s <b>\u202e\u4e2d", "C": " "}
    match = summarise_match(scoreline("ABBCAAA", names=odd))
    more = [PlayerSummary(f"M{n}" * 9, score=-10, id=n, side=f"P{n}", names=("M",)) for n in range(4, 33)]
    match = replace(
        match,
        players=[*match.players, *more],
        sides=[*match.sides, *(SideSummary(one.side, one.name, False, -10) for one in more)],
        standings=[replace(one, scores=(*one.scores, *[-10] * len(more))) for one in match.standings],
    )
    film = track(cameras([30.0] * 20), match=match, cards=(Card(0, 2, match.result * 3, odd["B"] * 9, kind),))
    picture = drawn(sample_source, film, 19, size)
    marked = ~has(picture, picture[0, 0])
    assert marked.mean() > 0.15
    assert marked.sum() == marked[6:-6, 6:-6].sum()


def test_outlines_change_colour_with_their_players_at_half_time(shared):
    source = reference(shared, "ctf-tjt.mvd2")
    stage, capture = source.stage(50), of_type(source, "flagscore")[0]
    slot = stage.actor(capture.get("playerPawn")).slot
    colours = side_colours(track(cameras([50.0, 200.0]), events=(capture,)), stage)
    first, second = (colours_at(colours, stage, time)[slot] for time in (50, 200))
    assert (np.argmax(first), np.argmax(second)) == (0, 2)


def test_points_for_holding_a_flag_are_on_screen_as_they_mount():
    game = Match("Al", "Bo")
    game.model("models/flags/flag1.md2")
    for slot, skin in enumerate(("male/ctf_r", "male/ctf_b")):
        game.name(slot, game.names[slot], skin)
    game.status_bar("xr -92 num 4 26 xr -92 num 4 27")
    game.call_round()
    game.say("Bo secured a flag in the yard for BLUE!")
    start = game.level.end
    for points in (1, 2, 3):
        game.stat(0, 27, points)
        game.tick(10)
    game.finish("BLUE team wins!")
    events, replay = game.events(), game.replay()
    content = CaptionContent(
        track(cameras(start + span(0.5, 3.5, 10)), match=summarise_match(events, replay)), events, replay
    )
    bug = ScoreBug(content, CaptionLayout.of(WIDE))
    for sides in (lambda n: bug.sides(n).values(), lambda n: content.sides(content.times[n])):
        assert [[side.score for side in sides(frame)] for frame in range(3)] == [[0, 1], [0, 2], [0, 3]]


def test_the_graph_keeps_the_colour_that_a_team_wore_when_it_led(shared):
    source, picture = reference(shared, "ctf-tjt.mvd2"), np.zeros((80, 200, 3), np.uint8)
    match = summarise_match(source.events, source.replay)
    LeadGraph(match, (200, 80), 10).draw(picture, 0, 0, match.end)
    assert [picture[30, x].argmax() for x in (90, 110)] == [0, 2]


@pytest.mark.parametrize(
    ("scorers", "bonus", "notes"),
    [
        ("AAB", 0, []),
        ("AABa", 0, ["Points are kills, less suicides"]),
        ("AAB", 2, ["Points are kills, plus bonuses, less suicides"]),
    ],
)
def test_the_result_names_its_graph_and_says_why_points_are_not_kills(sample_source, written, scorers, bonus, notes):
    match = summarise_match(scoreline(scorers))
    match.players[0].score += bonus
    drawn(sample_source, track(cameras([30.0] * 10), match=match, cards=(Card(0, 1, "Over", kind="result"),)), 9)
    assert {"POINTS", "THE LEAD"} <= set(written)
    assert [text for text in written if text.startswith("Points are")] == notes


def test_health_goes_with_its_scene_at_the_middle_of_a_dissolve(shared, written):
    source = reference(shared, "ctf-tjt.mvd2")
    capture = next(one for one in of_type(source, "flagscore") if one.get("playerHealth") <= 30)
    slot, times = source.replay.roster.pawns[capture.get("playerPawn")].slot, [capture.timestamp] * 2
    for opacity in (0.4, 0.6):
        going, coming = cameras(times, subjects=(slot,), opacity=opacity), cameras(times, shot=1, opacity=1 - opacity)
        drawn(source, track(going, coming, events=(capture,), match=summarise_match(source.events, source.replay)), 1)
        assert ("HEALTH" in written) == (opacity > 0.5)
