"""A designer's one folder: a pattern, and the cameras that are written for it."""

import re
import shutil

import pytest
from briefing import write_files
from command import fragreel

from fragreel.core.formats.eventlog import events_xml_pieces
from fragreel.discourse.files.library import BUILT_IN
from fragreel.services.pipeline.planning import PlanOptions, plan_story
from fragreel.services.pipeline.stories import StoryOptions, find_stories

GRAB = "(pattern grab {} (within-time 5 (concat (kill :killerPawn ?A) (flagpickup :playerPawn ?A))))"
SERIES = """<camera-actions>
<camera-action module="internal(target)" target="[{0}]" start-time="[timestamp]-3" end-time="[timestamp]-1"/>
<camera-action module="behind(target)" target="[{0}]" start-time="[timestamp]-1" end-time="[timestamp]+0.5"
  must-include-timestamp="[timestamp]"/>
</camera-actions>"""
KILL = SERIES.format("killerPawn")
IDIOM = 'actors = {}\n[states.only]\ncamera = "{}"\n'
FOLLOW, FACE = IDIOM.format('["A"]', "behind(A)"), IDIOM.format('["A", "B"]', "behind(B)")


@pytest.fixture
def plan(sample, tmp_path):
    def planned(files, *flags, source=sample.demo):
        write_files(tmp_path / "mine", {"grab.pattern": GRAB.format("")} | files)
        outcome = fragreel("plan", source, "-g", sample.game, "--patterns", tmp_path / "mine", "--top=1", *flags)
        assert outcome.status == 0, outcome.err
        style, labels = re.search(' style="(.*?)"', outcome.out)[1], re.findall(' label="(.*?)"', outcome.out)
        return style, labels, outcome.err.replace(f"{tmp_path}", "").replace("\\", "/")

    return planned


@pytest.mark.parametrize("name", ["grab.kill.xml", "series/Grab.kill.killerName.xml", "grab.xml", "kill.xml"])
def test_a_series_beside_its_pattern_wins_whole_over_the_default_style(plan, name):
    style, labels, said = plan({name: KILL})
    assert (style, labels) == ("thesis", ["internal", "behind"])
    assert f"the series that were written for grab: /mine/{name}, the built-in flagpickup.playerName.xml." in said


def test_so_does_one_in_the_series_folder(plan, tmp_path):
    assert plan({}, "--series", write_files(tmp_path / "cameras", {"kill.xml": KILL}))[1] == ["internal", "behind"]


def test_the_most_particular_name_comes_first(plan):
    said = plan({"grab.xml": SERIES.format("focusActor"), "grab.kill.xml": KILL, "kill.killerName.xml": KILL})[2]
    assert ": /mine/grab.kill.xml, /mine/grab.xml." in said


@pytest.mark.parametrize("name", ["grab.toml", "idioms/grab.toml"])
def test_an_idiom_of_the_patterns_name_wins(plan, name):
    style, labels, said = plan({name: FOLLOW})
    assert (style, set(labels)) == ("idioms", {"behind"})
    assert f"the idiom /mine/{name}, which was written for grab." in said
    assert re.search(r"\n  0:0\d\.\d only: behind\(A\)\n", said)


def test_an_idioms_second_actor_is_the_other_player_of_each_event(sample_source, tmp_path):
    pattern = "(pattern two (within-time 6 (repeat 2 (kill :killerPawn ?A))))"
    write_files(tmp_path, {"two.pattern": pattern, "two.toml": FACE})
    (story,) = find_stories(sample_source, StoryOptions((tmp_path,), top=1))
    actions = plan_story(sample_source, story, PlanOptions()).camera_actions
    followed = [next(one for one in actions if one.start <= kill.timestamp <= one.end) for kill in story.events]
    assert [one.subjects[0] for one in followed] == [kill.get("victimPawn") for kill in story.events]


def test_a_pattern_can_name_a_style_and_an_explicit_one_still_wins(plan):
    files = {"grab.pattern": GRAB.format(":style pov"), "grab.kill.xml": KILL}
    style, _, said = plan(files)
    assert style == "pov"
    assert "the pov style, which the pattern names. /mine/grab.kill.xml is not used." in said
    style, _, said = plan({"grab.pattern": GRAB.format("")}, "--style", "chase")
    assert style == "chase"
    assert "as asked for. /mine/grab.kill.xml is not used. To have it win, leave out --style." in said


def test_what_cannot_film_the_story_is_passed_over_with_the_reason(plan):
    files = {"grab.toml": IDIOM.format('["A", "B", "C"]', "behind(A)"), "grab.flagscore.xml": KILL}
    style, _, said = plan(files | {"styles/highlight.toml": 'director = "eyes"'})
    assert style == "highlight"
    assert "/mine/grab.flagscore.xml is not used" in said
    assert "/mine/grab.toml is not used: it has 3 actors, and the story has 2." in said


def test_a_log_takes_the_built_in_series_where_the_storys_own_need_a_map(plan, sample_source, tmp_path):
    log = (
        write_files(tmp_path, {"mine/kill.xml": "".join(events_xml_pieces(sample_source.events))}) / "mine" / "kill.xml"
    )
    style, _, said = plan({"grab.kill.xml": KILL, "grab.toml": FOLLOW}, source=log)
    assert style == "thesis"
    assert "/mine/grab.toml is not used: it needs the demo and its map." in said


def test_copies_of_the_built_in_files_are_not_a_designers_own(plan, tmp_path):
    shutil.copytree(BUILT_IN, tmp_path / "mine")
    style, _, said = plan(
        {"grab.pattern": GRAB.replace("grab", "chase").format(""), "styles/highlight.toml": 'director = "eyes"'}
    )
    assert (style, said) == ("highlight", "chase at 0:11.5: Filmed by the highlight style, which is the default.\n")


def test_a_story_of_the_library_keeps_the_editor_until_a_series_has_its_name(sample, tmp_path):
    files = {"frag.pattern": "(pattern frag (kill))", "kill.xml": KILL}
    command = ("plan", sample.demo, "-g", sample.game, "--top", 1, "--patterns", write_files(tmp_path, files))
    offered = fragreel(*command)
    assert ' style="highlight"' in offered.out
    assert "kill.xml is only offered to the editor. To have it win, name it frag.kill.xml." in offered.err
    (tmp_path / "kill.xml").rename(tmp_path / "frag.kill.xml")
    assert ' style="thesis"' in fragreel(*command).out


def test_highlights_films_by_them_too_and_says_so(sample, tmp_path):
    mine = write_files(tmp_path / "mine", {"grab.pattern": GRAB.format(""), "grab.kill.xml": KILL})
    done = fragreel(
        "highlights", sample.demo, "-g", sample.game, "--patterns", mine, "--dry-run", "--top=1", "-o", tmp_path / "o"
    )
    assert "the series that were written for grab" in done.err
    assert 'label="internal"' in (tmp_path / "o" / "01-grab.plan.xml").read_text()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"grap.kill.xml": KILL}, '"grap" is none. Did you mean "grab"?'),
        ({"grab.toml": FOLLOW.replace("[states.", "[state.")}, "grab.toml:"),
        ({"grab.flagscore.xml": KILL}, 'grab films no "flagscore" event.'),
        ({"grab.flagpickup.xml": KILL}, "there is no variable [killerPawn] here."),
        ({"grab.toml": IDIOM.format('["A"]', "behnd(A)")}, 'Did you mean "behind"?'),
        (
            {"grab.pattern": GRAB.format(":style cinemtic")},
            'grab.pattern:1:22: there is no "cinemtic" among the styles.',
        ),
    ],
)
def test_check_holds_camera_files_against_their_pattern(tmp_path, files, message):
    sound = {"grab.pattern": GRAB.format(":style pov"), "grab.xml": KILL, "revenge.kill.xml": KILL, "grab.toml": FACE}
    assert fragreel("check", write_files(tmp_path, sound)).out == "No mistakes in 1 pattern, 3 camera files.\n"
    assert fragreel("check", tmp_path / "grab.xml").status == 0
    outcome = fragreel("check", write_files(tmp_path, files))
    assert outcome.status == 2
    assert message in outcome.err
