from pathlib import Path

import pytest
from briefing import brief_for, column, standoff

from fragreel.core.errors import InputError
from fragreel.discourse import planned, plans_xml, read_plans, track_of_plan
from fragreel.logger.schema import SCHEMA

PLAN = Path(__file__).parent / "fixtures" / "version1" / "plan.xml"


def edited(folder, old, new):
    assert old in PLAN.read_text()
    (folder / "plan.xml").write_text(PLAN.read_text().replace(old, new, 1))
    return folder / "plan.xml"


def test_a_version_1_plan_still_films():
    (plan,) = read_plans(PLAN, SCHEMA)
    track = track_of_plan(plan, standoff(), 2)

    assert (track.title, track.crosshair, [event.id for event in track.events]) == ("Ann & Bob", True, [7])
    assert column(track, "time").tolist()[:7] == [10, 10, 10, 10.5, 11, 11.5, 12]
    assert (track.cameras[4].position, track.cameras[4].fov, track.cameras[4].hidden) == ((-150, 0, 90), 80, (1,))
    eyes, pane = list(track.frames())[-1]
    assert (eyes.time, eyes.first_person, eyes.aspect, pane.position) == (12.75, 0, 1, (180, 0, 24))


def test_the_thesis_own_plan_can_be_read(shared):
    (plan,) = read_plans(shared / "thesis-example" / "camera-event.xml")
    assert [action.transition_end for action in plan.camera_actions[:3]] == [None, 18.5101, 21.5101]


@pytest.mark.parametrize("style", ["thesis", "follow", "idioms", "pov", None])
def test_a_plan_reads_back_as_it_was_written(tmp_path, style):
    plans = [planned(brief_for(standoff(), style=style))] if style else read_plans(PLAN, SCHEMA)
    (tmp_path / "plan.xml").write_text(plans_xml(plans))
    assert read_plans(tmp_path / "plan.xml", SCHEMA) == plans


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_means_the_same_however_it_was_saved(tmp_path, encoding):
    text = (
        PLAN.read_text()
        .replace("Keyframes", " KEYFRAMES ")
        .replace("end-time>", "End-Time>")
        .replace(" 0 40", "\t0 40")
    )
    (tmp_path / "plan.xml").write_bytes(text.replace("\n", "\r\n\r\n").encode(encoding))
    assert read_plans(tmp_path / "plan.xml") == read_plans(PLAN)


@pytest.mark.parametrize(
    ("old", "new", "line", "complaint"),
    [
        ('version="1"', 'version="2"', 1, "newer Fragreel"),
        ("<FOV>80", "<FOV>wide", 31, "should be a number"),
        ("<FOV>80", "<FOV>nan", 31, "from 1 to 179"),
        ("<FOV>80", "<FOV>180", 31, "from 1 to 179"),
        ("<FOV>80</FOV>", "", 31, "needs a fov"),
        ("<FOV>80</FOV>", "<FOV>80</FOV><fov>70</fov>", 31, "given twice"),
        ("<distance>120</distance>", "<distanse>120</distanse>", 37, 'Did you mean "distance"?'),
        ("ATCamMod_FOV", "ATCamMod_FOW", 31, 'Did you mean "ATCamMod_FOV"?'),
        ("ATAction_StopCapture", "Stop", 41, "no action of type"),
        ("12 -200 0 140 30 0 0 70", "12 -200 0 140 30 0 70", 18, "holds 8 numbers"),
        ("12 -200 0", "9 -200 0", 18, "order of time"),
        ("12 0.5", "12 0", 29, "from 0.01 to 100"),
        ("<end-time>12</end-time><tr", "<end-time>9</end-time><tr", 6, "comes before start-time"),
        ("0.5 0 0.5 1", "0.6 0 0.5 1", 35, "leaves the frame"),
        ("<subject>ann</subject>", "<subjct>ann</subjct>", 8, 'Did you mean "subject"?'),
        ("<ATMessages>", "<camera-acton/><ATMessages>", 43, 'Did you mean "camera-action"?'),
        ("</pane>", "</pain>", 39, "not well-formed"),
        ("<target>bob", "<target>rob", 33, 'no actor called "rob"'),
    ],
)
def test_a_slip_in_a_hand_edited_plan_is_shown_by_line(tmp_path, old, new, line, complaint):
    with pytest.raises(InputError) as raised:
        track_of_plan(read_plans(edited(tmp_path, old, new))[0], standoff(), 2)
    assert complaint in raised.value.message
    assert (raised.value.place.file.name, raised.value.place.line) == ("plan.xml", line)
