from itertools import pairwise

import numpy as np
import pytest
from box_stage import BoxStage, Walker, kill
from briefing import WIDE, brief_for, standoff, write_files

from fragreel.core.events import Event
from fragreel.discourse.camera.sight import seen
from fragreel.discourse.directors.idioms.director import direct
from fragreel.discourse.directors.idioms.machine import run_idiom

NORTH, SOUTH, EAST = (
    f"fixed(A, {place}, 90)" for place in ("0, 300, 40, 0, -90", "0, -300, 40, 0, 90", "200, 0, 40, 0, 180")
)


def idiom(*states, head=""):
    """Each state is (name, its camera or call, actions...)."""
    tables = (
        f"[states.{name}]\n{what if '=' in what else f'camera = {what!r}'}\nactions = {list(actions)}\n"
        for name, what, *actions in states
    )
    return f'actors = ["A", "B"]\n{head}\n{"".join(tables)}'


@pytest.fixture
def run(tmp_path):
    def run(text, stage=None, events=None, start=10.0, end=16.0, **others):
        files = {f"idioms/{name}.toml": one for name, one in {"main": text, **others}.items()}
        brief = brief_for(
            stage or standoff(), events or [kill(50.0, "ann", "bob")], folder=write_files(tmp_path, files)
        )
        return run_idiom(brief, "main", ["ann", "bob"], start, end)

    return run


def cuts(shots):
    """When each shot starts, and which of the fixed cameras it is."""
    names = {(0, 300): "north", (0, -300): "south", (200, 0): "east"}
    return [(round(shot.start, 2), names.get(tuple(shot.path.positions[0, :2]), shot.label)) for shot in shots]


def test_arcs_are_tried_in_order_after_the_common_ones(run):
    text = idiom(
        ("one", NORTH, "when T >= 1: goto two", "when T >= 0.5: goto three"),
        ("two", SOUTH, "goto three"),
        ("three", EAST),
        head='common = "when T < 2: stay"',
    )
    assert cuts(run(text)) == [(10, "north"), (12, "south"), (14, "east")]


def test_the_entry_arcs_choose_the_first_state(run):
    text = idiom(("one", NORTH), ("two", SOUTH), head='enter = "when distance(A, B) > 250 and sees(A, B): goto two"')
    assert cuts(run(text)) == [(10, "south")]
    assert cuts(run(text, standoff(boxes=[((140, -50, 0), (160, 50, 300))]))) == [(10, "north")]


def test_two_states_with_one_camera_are_one_shot(run):
    assert cuts(run(idiom(("one", NORTH, "when T > 1: goto two"), ("two", NORTH)))) == [(10, "north")]


def test_a_called_idiom_returns_to_its_callers_actions(run):
    inner = idiom(("one", SOUTH, "when IdiomT >= 2: return"))
    text = idiom(
        ("one", NORTH, "when T >= 1: goto two"), ("two", 'call = "inner(A, B)"', "goto three"), ("three", EAST)
    )
    assert cuts(run(text, inner=inner)) == [(10, "north"), (11, "south"), (13, "east")]


def test_an_exception_ends_idioms_at_any_depth_even_while_they_stay(run):
    calling = 'call = "middle(A, B)"\nexceptions = { late = "T >= 5", shot = "since(kill, A, B) < 1" }'
    text = idiom(("one", calling, "when raised(late): goto two", "goto three"), ("two", NORTH), ("three", EAST))
    others = {"middle": idiom(("one", 'call = "inner"')), "inner": idiom(("one", SOUTH, "stay"))}
    assert cuts(run(text, **others)) == [(10, "south"), (15, "north")]
    assert cuts(run(text, events=[kill(12.0, "ann", "bob")], **others)) == [(10, "south"), (12, "east")]


def test_the_occlusion_counter_runs_while_an_actor_is_hidden_and_then_resets(run):
    doors = [((-50, 100, 0), (50, 120, 300), shut) for shut in ((12.01, 12.41), (13.01, 20))]
    text = idiom(("one", NORTH, "when Occluded > 0.55: goto two"), ("two", SOUTH))
    assert cuts(run(text, standoff(boxes=doors))) == [(10, "north"), (13.6, "south")]


def test_an_idiom_can_cut_before_the_wall_arrives(run):
    text = idiom(("one", NORTH, "when Clear < 0.2: goto two"), ("two", SOUTH))
    shots = run(text, standoff(boxes=[((-50, 100, 0), (50, 120, 300), (13.01, 20))]))
    assert cuts(shots) == [(10, "north"), (12.9, "south")]


@pytest.mark.parametrize(("edge", "time"), [("forwardedge", 12.9), ("centerline", 13.1), ("rearedge", 13.2)])
@pytest.mark.parametrize("way", [1, -1])
def test_screen_edges_are_measured_the_way_that_the_actor_goes(run, edge, time, way):
    stage = BoxStage([Walker("ann", 0, [(10, 0, 0), (16, 600 * way, 0)]), Walker("bob", 1, [(0, 900, 900)])])
    shots = run(idiom(("one", NORTH, f"when {edge}(A) > 1.001: goto two"), ("two", "behind(A)")), stage)
    assert cuts(shots) == [(10, "north"), (time, "behind")]


def test_the_camera_stays_on_its_side_of_the_line(run):
    cameras = ["apex(A, B)", "external(A, B)", "external(B, A)", "apex(B, A)"]
    shots = run(idiom(*((f"s{n}", one, f"when T >= 1.5: goto s{(n + 1) % 4}") for n, one in enumerate(cameras))))
    assert [shot.label for shot in shots] == ["apex", "external", "external", "apex"]
    assert len({np.sign(shot.path.positions[0, 1]) for shot in shots}) == 1


def test_a_jump_cut_is_passed_over(run):
    text = idiom(("one", "apex(A, B)", "when T >= 2: goto two"), ("two", 'camera = ["apex(B, A)", "external(A, B)"]'))
    assert [shot.label for shot in run(text)] == ["apex", "external"]


def test_a_close_shot_waits_until_the_scene_is_established(run):
    cameras = 'camera = ["internal(A, B, closeup)", "apex(A, B)"]'
    text = idiom(("one", cameras, "when T >= 2: goto two"), ("two", cameras))
    assert [shot.label for shot in run(text)] == ["apex", "internal"]


def test_a_newcomer_makes_the_scene_need_establishing_again(run):
    close = 'camera = ["internal(A, B, closeup)", "apex(A, B)"]'
    text = idiom(("one", "track(A)", "when T >= 2: goto two"), ("two", close))
    assert [shot.label for shot in run(text)] == ["track", "apex"]


def test_only_a_bystander_who_blocks_the_lens_is_hidden(run):
    stage = BoxStage([*standoff().walkers, Walker("cy", 2, [(0, 0, 150)]), Walker("di", 3, [(0, 100, 150)])])
    assert [shot.hidden for shot in run(idiom(("one", NORTH)), stage)] == [("cy",)]


SCENES = {
    "duel": ([(0, -200, 0), (20, -100, 200)], [(0, 200, 0), (20, 100, -200)], "bob", "ann"),
    "chase": ([(10, -1400, 0), (21, 1000, 0)], [(10, -1100, 0), (21, 1300, 0)], None, None),
}


@pytest.mark.parametrize("name", ["duel", "chase", "fight", "story"])
def test_the_built_in_idioms_film_a_kill_in_several_clear_shots(name):
    first, second, *watched = SCENES.get(name, SCENES["duel"])
    stage = BoxStage(
        [Walker("ann", 0, first, watches=watched[0]), Walker("bob", 1, second, watches=watched[1], death=20)]
    )
    shots = run_idiom(brief_for(stage), name, ["ann", "bob"], 12.0, 21.0)
    assert len(shots) >= 3
    assert [shots[0].start, *(early.end - late.start for early, late in pairwise(shots)), shots[-1].end] == [
        12,
        *[0] * (len(shots) - 1),
        21,
    ]
    at_kill = next(shot for shot in shots if shot.start < 19.5 and shot.end > 20.4).path.at(20.0)
    assert all(seen(stage, at_kill, WIDE, pawn)[0] for pawn in ("ann", "bob"))


def test_one_against_several_opens_on_all_three():
    stage = BoxStage([*standoff().walkers, Walker("cy", 2, [(0, 300, 90)], watches="ann")])
    brief = brief_for(stage, [kill(20.0, "ann", "bob", 1), kill(21.5, "ann", "cy", 2)])
    shots = run_idiom(brief, "story", ["ann"], 17.0, 22.5)
    assert (shots[0].label, set(shots[0].subjects)) == ("ext1to2", {"ann", "bob", "cy"})
    assert "cy" in next(shot for shot in shots if shot.start < 21.5 < shot.end).subjects


@pytest.mark.parametrize("name", ["moving", "flag-run"])
def test_a_long_run_is_broken_into_shots_that_keep_its_direction(name):
    stage = BoxStage([Walker("ann", 0, [(10, -1300, 0), (21, 1300, 0)])])
    brief = brief_for(stage, [Event("flagscore", 1, 20.0, {"playerPawn": "ann"})])
    shots = run_idiom(brief, name, ["ann"], 11.0, 21.0)
    assert len({shot.label for shot in shots}) >= 2
    assert len({np.sign(shot.path.positions[0, 1].round()) for shot in shots} - {0}) == 1
    assert all(seen(stage, shot.path, WIDE, "ann").all() for shot in shots)


def directed(tmp_path, text, events, stage=None):
    """The shots and the notes of a story that this idiom films whole."""
    files = {"idioms/main.toml": text, "styles/mine.toml": 'director = "idioms"\n[settings]\nidiom = "main"'}
    trio = BoxStage([*standoff().walkers, Walker("cy", 2, [(0, 250, 90)], watches="ann")])
    brief = brief_for(stage or trio, events, "mine", write_files(tmp_path, files))
    return direct(brief), [(round(time, 1), note) for time, note in brief.notes]


HOLDING = (("one", NORTH, "when T >= 1: goto two"), ("two", SOUTH))


def test_a_state_holds_through_a_change_of_cast_and_a_jump_in_time(tmp_path):
    kills = [kill(20.0, "ann", "bob", 1), kill(23.0, "ann", "cy", 2), kill(40.0, "ann", "bob", 3)]
    assert cuts(directed(tmp_path, idiom(*HOLDING), kills)[0]) == [(16, "north"), (17, "south"), (36, "south")]
    again = directed(tmp_path, idiom(*HOLDING, head='enter = "goto one"'), kills)[0]
    assert cuts(again) == [(16, "north"), (17, "south"), (36, "north"), (37, "south")]


def test_a_states_clock_counts_only_what_is_filmed(tmp_path):
    text = idiom(("one", NORTH, "when T >= 7: goto two"), ("two", SOUTH))
    shots, _ = directed(tmp_path, text, [kill(20.0, "ann", "bob", 1), kill(40.0, "ann", "bob", 2)])
    assert cuts(shots) == [(16, "north"), (36, "north"), (37.2, "south")]


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ("internal(A, closeup)", "apex(A, B)", ["internal", "apex"]),
        ("apex(A, B)", "apex(B, A)", ["apex", "apex"]),
    ],
)
def test_a_designers_only_camera_is_used_even_against_continuity(run, first, second, labels):
    assert [shot.label for shot in run(idiom(("one", first, "when T >= 2: goto two"), ("two", second)))] == labels


def test_a_state_that_is_left_at_once_makes_no_flicker(run):
    assert cuts(run(idiom(("one", NORTH, "goto two"), ("two", SOUTH)))) == [(10, "south")]


def test_the_fallback_gives_way_once_the_camera_is_clear_and_the_notes_say_why(tmp_path):
    stage = standoff(boxes=[((-50, 100, 0), (50, 120, 300), (0, 17.95))])
    text = idiom(("one", NORTH, "when T > 60: goto two"), ("two", SOUTH))
    shots, notes = directed(tmp_path, text, [kill(20.0, "ann", "bob")], stage)
    assert cuts(shots) == [(16, "behind"), (18.1, "north")]
    assert notes == [
        (16, f"one: behind, for want of a camera; {NORTH} is clear for only 0%"),
        (18.1, f"one: {NORTH}"),
        (21.8, "the end, with no action having led to two"),
    ]


def test_a_state_that_holds_turns_to_its_camera_that_shows_the_kill(run):
    stage = BoxStage([Walker("ann", 0, [(0, 0, 0)]), Walker("bob", 1, [(0, 600, 0)])])
    text = idiom(("one", f'camera = ["{NORTH}", "external(B, A)"]'))
    assert cuts(run(text, stage)) == [(10, "north")]
    assert cuts(run(text, stage, [kill(15.05, "ann", "bob")])) == [(10, "north"), (13, "external")]


def test_before_a_kill_a_camera_that_waits_for_the_victim_beats_one_that_never_shows_them(run):
    stage = standoff(boxes=[((140, -200, 0), (160, 200, 300), (0, 11.3))])
    text = idiom(("one", f'camera = ["{NORTH.replace("300", "100")}", "external(B, A)"]'))
    assert cuts(run(text, stage, [kill(11.7, "ann", "bob")], end=13.0)) == [(10, "external")]


@pytest.mark.parametrize(("camera", "label"), [(NORTH.replace("A,", "A, B,"), "behind"), (NORTH, "north")])
def test_a_camera_that_is_meant_to_show_the_victim_gives_way_if_it_would_not(run, camera, label):
    stage = BoxStage([Walker("ann", 0, [(0, 0, 0)], watches="bob"), Walker("bob", 1, [(0, 600, 0)])])
    assert cuts(run(idiom(("one", camera)), stage, [kill(11.5, "ann", "bob")], end=12.0)) == [(10, label)]
