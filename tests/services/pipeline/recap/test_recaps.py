"""Recaps of whole demos, against their known answers. The cameras are the cheapest: through the players' eyes."""

import json
import re
from functools import cache
from importlib import resources
from itertools import accumulate
from pathlib import Path

import pytest
from reference import reference

from fragreel.core.tracks import track_json
from fragreel.renderer.captions.cards.score_bug import ScoreBug
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.captions.layout import CaptionLayout
from fragreel.services import FilmOptions, StoryOptions
from fragreel.services.pipeline.planning import PlanOptions
from fragreel.services.pipeline.recap.film import recap_stories
from fragreel.services.pipeline.stories import find_stories

FEW = tuple(Path(str(resources.files("fragreel.patterns") / f"{name}.pattern")) for name in ("definitions", "frag"))
SLACK = 0.25  # seconds: a score is shown at its hit, just before the server prints it
ANSWERS = {
    "duel-q2rdm2.dm2": ("claire wins, 4 to 2, on q2rdm2", {"claire": 4, "shloo": 2}),
    "ctf-a-pov.dm2": ("Red wins, 5 to 2, on q2rdm2", {"Red": 5, "Blue": 2}),
    "ctf-tjt.mvd2": ("A tie, 4 to 4, on tjt", {"Team Harry": 4, "Team Emile": 4}),
    "tp3-asylum.mvd2.gz": ("The Po-leese wins, 6 to 3, on asylum", {"The Po-leese": 6, "Nuts": 3, "Crazies": 3}),
    "ctf-mapchange.mvd2": ("Red wins, 1 to 0, on q2rdm2", {"Red": 1, "Blue": 0}),
    "openffa-30fps.mvd2": (
        "he was lag wins, 11 to 4, on q2rdm2",
        {"he was lag": 11, "Mad Dog Mabel": 4, "O'Malley 100%": 3},
    ),
}


@cache
def recaps(shared, name, without=(), match=None):
    options = FilmOptions(StoryOptions(FEW, top=3, without=without), PlanOptions("pov"), fps=5)
    return [story.track for story in recap_stories(reference(shared, name), options, match)]


def on_screen(shared, name):
    """For each frame, the latest demo time so far, and the sides on the score plate."""
    source, (track,) = reference(shared, name), recaps(shared, name)
    content = CaptionContent(track, source.events, source.replay)
    bug = ScoreBug(content, CaptionLayout.of((1280, 720)))
    return [(time, list(bug.sides(frame).values())) for frame, time in enumerate(accumulate(content.times, max))]


def scores(sides):
    return {side.name: side.score for side in sides}


def truth(shared, name):
    return json.loads((shared / f"demos/action/{name}.truth.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_each_kind_of_match_is_told_in_order_from_who_played_to_its_known_result(shared, name):
    (track,), (title, final), shown = recaps(shared, name), ANSWERS[name], on_screen(shared, name)
    assert (track.title, 40 <= track.duration <= 100) == (title, True)
    assert [event.id for event in track.events] == sorted({event.id for event in track.events})
    assert (track.cards[0].kind, track.cards[0].start, track.cards[-1].kind) == ("players", 0, "result")
    assert track.match.map in track.cards[0].subtitle
    assert track.cards[-1].title == title.partition(", on ")[0]
    assert all(sides for _, sides in shown)
    assert (set(scores(shown[0][1]).values()), scores(shown[-1][1])) == ({0}, final)
    # This style steps back a little where two players act at once.
    assert all(cameras[-1].time > time - 3 for cameras, (time, _) in zip(track.frames(), shown, strict=True))
    assert all(sum(one.opacity for one in cameras) == pytest.approx(1, abs=1e-4) for cameras in track.frames())


def test_three_teams_have_the_servers_own_score_in_every_frame(shared):
    rounds = [one for one in truth(shared, "tp3-asylum")["rounds"] if "score" in one]
    for time, sides in on_screen(shared, "tp3-asylum.mvd2.gz"):
        line = next((one["score"] for one in reversed(rounds) if one["end"] <= time + 1e-6), None)
        assert " to ".join(f"{side.name}: {side.score}" for side in sides) == (
            line or "Nuts: 0 to Crazies: 0 to The Po-leese: 0"
        )


def test_teams_that_swap_colours_keep_their_names_places_and_captures(shared):
    captures = [(one["t"], one["line"]) for one in truth(shared, "ctf-tjt")["flags"] if " captured " in one["line"]]
    assert len(captures) == 8
    for time, sides in on_screen(shared, "ctf-tjt.mvd2"):
        made = [line for at, line in captures if at <= time + 1e-6]
        harrys = sum(line.startswith(("Harry", "Randy", "Castiel")) for line in made)
        colours = ("Red", "Blue") if time < 152.6 else ("Blue", "Red")
        if not any(0 < at - time < SLACK for at, _ in captures):
            assert [side[:3] for side in sides] == [
                (colours[0], "Team Harry", harrys),
                (colours[1], "Team Emile", len(made) - harrys),
            ]
    assert "Half-time" in [card.title for card in recaps(shared, "ctf-tjt.mvd2")[0].cards]


def test_a_duel_has_the_count_of_its_obituaries_in_every_frame(shared):
    deaths = [one for one in reference(shared, "duel-q2rdm2.dm2").events if one.type in ("kill", "suicide")]
    for time, sides in on_screen(shared, "duel-q2rdm2.dm2"):
        count = dict.fromkeys(("claire", "shloo"), 0)
        for death in (one for one in deaths if one.timestamp <= time):
            count[death.get("killerName") or death.get("playerName")] += 1 if death.type == "kill" else -1
        assert scores(sides) == count or any(0 < one.timestamp - time < SLACK for one in deaths)


def test_a_clients_demo_tells_by_the_graph_a_turn_that_it_did_not_see(shared):
    (track,) = recaps(shared, "ctf-a-pov.dm2")
    said = {card.title: card.kind for card in track.cards}
    assert (said["The lead goes to Blue"], said["The lead goes back to Red"]) == ("lead", "label")
    assert "The lead changed hands twice" in said


def test_the_map_moves_behind_every_card_and_the_camera_is_in_the_open(shared):
    (track,), stage = recaps(shared, "duel-q2rdm2.dm2"), reference(shared, "duel-q2rdm2.dm2").stage(20)
    frames = list(track.frames())
    for card in (one for one in track.cards if one.kind != "label"):
        cameras = [one[0] for one in frames[round(card.start * track.fps) + 1 : round(card.end * track.fps) - 1]]
        assert len({one.position for one in cameras}) == len(cameras)
        assert not stage.solid([one.position for one in cameras], cameras[0].time, 4).any()


@pytest.mark.parametrize(
    ("name", "without", "banned", "title"),
    [
        ("duel-q2rdm2.dm2", "claire", "claire", "Player wins, 4 to 2, on q2rdm2"),
        ("ctf-a-pov.dm2", "Pixelmoth", "Pixelmoth|Mothra", "Red wins, 5 to 2, on q2rdm2"),
        ("ctf-tjt.mvd2", "harry", "Harry", "A tie, 4 to 4, on tjt"),
    ],
)
def test_a_player_who_is_left_out_is_in_no_scene_and_named_nowhere(shared, name, without, banned, title):
    source, (track,) = reference(shared, name), recaps(shared, name, (without,))
    assert (track.title, 40 <= track.duration <= 100) == (title, True)
    assert re.search(banned, track_json(recaps(shared, name)[0]))
    assert not re.search(banned, track_json(track))
    # The stored track needs no --without to keep them out of the feed.
    names = CaptionContent(track, source.events, source.replay).names()
    assert ("Player" in names, re.search(banned, " ".join(names))) == (True, None)


def test_another_match_of_a_demo_can_be_asked_for(shared):
    (track,) = recaps(shared, "openffa-30fps.mvd2", match=2)
    assert track.title == "No result on q2rdm2: the recording stops with <QX>Vortex ahead, 6 to 4"
    assert (track.cards[-1].title, 40 <= track.duration <= 100) == ("No result", True)
    assert min(camera.time for camera in track.cameras) >= 70
    assert not {"The decider", "Key moment", "Final result"} & {card.subtitle for card in track.cards}


def test_a_match_in_which_nothing_happens_has_no_recap_and_that_is_said(shared, caplog):
    caplog.set_level("INFO", "fragreel")
    assert recaps(shared, "two-seconds.dm2") == []
    assert "no death and no score" in caplog.text


def test_a_player_who_is_renamed_has_one_name_throughout(shared):
    source = reference(shared, "ctf-a.mvd2")
    options = FilmOptions(StoryOptions(FEW, top=3, players=("Pixelmoth",)), PlanOptions("pov"), fps=5)
    (track,) = (story.track for story in recap_stories(source, options))
    content = CaptionContent(track, source.events, source.replay)
    opener = next(one for one in source.events if one.type == "flagscore")
    slot = source.replay.roster.pawns[opener.get("playerPawn")].slot
    feed = {row.event.get(f"{role}Name") for rows in content.rows for row in rows for role in row.event.roles}
    words = " ".join(card.title for card in track.cards)
    assert (opener.get("playerName"), content.player(slot, opener.timestamp)) == ("Pixelmoth", "Mothra Prime")
    assert "Mothra Prime" in feed <= {player.name for player in track.match.players}
    assert ("Mothra Prime" in words, "Pixelmoth" in words) == (True, False)


def test_no_highlight_gives_the_result_away(sample_source):
    choice = StoryOptions((*FEW, FEW[0].with_stem("decider")), top=3)
    assert any("wins the match" in story.title for story in find_stories(sample_source, choice))
    (story,) = recap_stories(sample_source, FilmOptions(choice, PlanOptions("pov"), fps=5))
    assert not [card for card in story.track.cards[:-1] if "wins" in card.title]


def test_each_round_is_told_over_one_who_survived_to_win_it(shared):
    source, (track,) = reference(shared, "tp3-asylum.mvd2.gz"), recaps(shared, "tp3-asylum.mvd2.gz")
    frames, ends = list(track.frames()), [one for one in source.events if one.type == "endround"]
    told = [card for card in track.cards if card.kind == "label" and card.title and "Highlight" not in card.subtitle]
    assert (len(told) >= 5, told[-1].title) == (True, "The last round to Crazies")
    for card in told:
        camera = frames[round((card.start + card.end) / 2 * track.fps)][-1]
        pawn = source.replay.roster.pawn_at(camera.first_person, camera.time)
        won = min(ends, key=lambda one: abs(one.timestamp - camera.time))
        assert (pawn.team, (pawn.death or pawn.end) > camera.time) == (won.get("winnerSide"), True)


def test_half_time_says_who_wears_what(shared):
    (card,) = (one for one in recaps(shared, "ctf-tjt.mvd2")[0].cards if one.title == "Half-time")
    assert card.subtitle.endswith("Team Harry now in blue, Team Emile now in red")
