from pathlib import Path

import pytest
from box_stage import BoxStage, Walker, kill
from briefing import brief_for, filmed, standoff, write_files

from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.discourse import planned
from fragreel.discourse.directors.series.generator import LogBrief
from fragreel.discourse.directors.series.staging import offered_shots
from fragreel.discourse.model.modifiers import (
    BulletTime,
    FieldOfView,
    InLineWithTwoTargets,
    Keyframes,
    LocationRelative,
)

CAMERAS = Path(__file__).parent / "fixtures" / "version1" / "cameras"
ONE_ACTION = """<camera-actions>
<camera-action target="[killerPawn]" target2="[victimPawn]" start-time="[timestamp]-2" end-time="[timestamp]+1"
  must-include-timestamp="[timestamp]">{}</camera-action>
</camera-actions>"""


def kinds(action):
    return [type(modifier) for modifier in action.modifiers]


def main_action(brief):
    return next(action for action in planned(brief).camera_actions if BulletTime in kinds(action))


def with_series(folder, inside):
    return write_files(folder, {"kill.killerName.xml": ONE_ACTION.format(inside)})


def as_log(brief):
    return LogBrief(brief.narrative, brief.events, brief.style, brief.aspect, brief.window, brief.schema, brief.library)


@pytest.mark.parametrize(
    ("focus", "targets"),
    [({}, ("ann", "bob")), ({1: "victimName"}, ("bob", "ann")), ({1: "victimPawn"}, ("bob", "ann"))],
)
def test_a_series_is_chosen_by_event_type_and_focus(focus, targets):
    assert main_action(brief_for(standoff(), focus=focus)).targets == targets


@pytest.mark.parametrize(
    ("event", "targets"),
    [
        (Event("taunt", 1, 20.0, {"jesterPawn": "bob", "buttPawn": "ann"}), ("bob", "ann")),
        (Event("pickupitem", 1, 20.0, {"playerPawn": "bob"}), ("bob",)),
        (Event("kill", 1, 20.0, {"victimPawn": "bob"}), ("bob",)),
        (kill(20.0, "ann", "never recorded"), ("ann",)),
        (Event("endgame", 1, 20.0), ("ann",)),
    ],
)
def test_any_event_can_be_filmed_by_the_generic_series(event, targets):
    assert main_action(brief_for(standoff(), [event])).targets == targets


def test_a_log_takes_spawn_times_from_its_events():
    brief = brief_for(standoff(), [kill(20.0, "ann", "bob", 2)])
    spawn = Event("spawn", 1, 18.5, {"playerPawn": "bob"})
    plan = planned(LogBrief(brief.narrative, [spawn], brief.style, brief.aspect, None, brief.schema, brief.library))
    assert [(action.start, action.end) for action in plan.camera_actions] == [(14, 17), (18.5, 23), (23, 26)]


def test_a_designers_files_come_first_and_the_rest_are_built_in():
    crane, main = planned(brief_for(standoff(), folder=CAMERAS)).camera_actions
    assert crane.modifiers == (LocationRelative(16, 18, "ann", 180, 60, 0, 140), FieldOfView(16, 18, 70))
    assert (main.label, kinds(main)) == ("apex", [BulletTime, Keyframes])


def test_the_alternative_that_sees_most_is_taken(tmp_path):
    folder = with_series(
        tmp_path, '<alternative module="fixed(target, 150, 600, 40, 0, -90, 90)"/><alternative module="apex"/>'
    )
    screen = ((-400, 400, 0), (700, 420, 300))
    assert main_action(brief_for(standoff(), folder=folder)).label == "fixed"
    assert main_action(brief_for(standoff(boxes=[screen]), folder=folder)).label == "apex"


@pytest.mark.parametrize(
    ("way", "label"), [("<idiom>duel(target, target2)</idiom>", "external"), ("<shot>side-on</shot>", "side-on")]
)
def test_a_series_can_call_an_idiom_or_a_solved_shot(tmp_path, way, label):
    actions = planned(brief_for(standoff(), folder=with_series(tmp_path, way))).camera_actions
    assert (actions[0].start, actions[-1].end) == (18, 21)
    assert actions[-1].label == label


def test_a_log_takes_the_alternative_that_needs_no_map(tmp_path):
    assert InLineWithTwoTargets in kinds(main_action(as_log(brief_for(standoff(), folder=CAMERAS))))
    with pytest.raises(InputError, match="needs the demo and its map"):
        planned(as_log(brief_for(standoff(), folder=with_series(tmp_path, "<module>apex</module>"))))


def test_only_a_designers_series_is_offered_to_the_editor(tmp_path):
    event = kill(20.0, "ann", "bob")
    assert offered_shots(brief_for(standoff(), folder=tmp_path), event) == []
    labels = {shot.label for shot in offered_shots(brief_for(standoff(), folder=CAMERAS), event)}
    assert {"apex", "over-shoulder", "series"} < labels


def test_a_series_is_clipped_to_the_recording():
    stage = BoxStage(standoff().walkers, span=(18.0, 21.0))
    assert [(action.start, action.end) for action in planned(brief_for(stage)).camera_actions] == [(18, 21)]


def test_a_story_with_nobody_to_film_is_refused():
    with pytest.raises(InputError, match="nobody to film"):
        planned(brief_for(BoxStage([Walker("ann", 0, [(0, 0, 0)], spawn=70, end=80)]), [Event("endgame", 1, 20.0)]))


def test_a_secondary_action_does_not_outlive_its_target():
    stage = BoxStage([Walker("ann", 0, [(0, 0, 0)], death=21, end=22), standoff().walkers[1]])
    assert [(action.start, action.end) for action in planned(brief_for(stage)).camera_actions] == [(14, 17), (17, 23)]


def test_a_designers_series_for_the_event_type_comes_before_a_built_in_one_for_its_focus(tmp_path):
    folder = write_files(tmp_path, {"Kill.XML": ONE_ACTION.format("<module>apex</module>")})
    assert main_action(brief_for(standoff(), folder=folder)).label == "apex"


@pytest.mark.parametrize(("speed", "seconds"), [(1, 3), (0.5, 6)])
def test_an_action_with_a_speed_has_no_bullet_time(tmp_path, speed, seconds):
    folder = with_series(tmp_path, f'<speed>{speed}</speed><alternative module="behind(target)"/>')
    assert filmed(brief_for(standoff(), folder=folder)).frame_count == 30 * seconds
