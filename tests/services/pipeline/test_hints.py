"""A pattern that finds nothing says where its most promising runs died."""

import shutil

import pytest
from command import fragreel
from timelines import act, events_xml, kill, log_of

from fragreel.services.pipeline.library import BUILT_IN

RUN = """(pattern run
  (within-time 10
    (concat (flagpickup :playerPawn ?A)
            (frags ?A ?B)
            (flagpickup :playerPawn ?A))))"""


def said(tmp_path, text, *entries, flag="--patterns"):
    (tmp_path / "p.pattern").write_text(text)
    (tmp_path / "log.xml").write_text(events_xml(log_of(*entries)))
    outcome = fragreel("match", tmp_path / "log.xml", flag, tmp_path / "p.pattern")
    assert outcome.status == 0
    return [line.strip() for line in outcome.err.splitlines()]


def test_it_names_the_step_that_the_furthest_runs_died_at_and_not_the_one_that_most_did(tmp_path):
    idle = [act(time, "flagpickup", name) for time, name in enumerate("uvwxyz")]
    two = act(10, "flagpickup", "Ann"), kill(11, "Ann", "Bob"), act(12, "flagpickup", "Cat"), kill(13, "Cat", "Dan")
    assert said(tmp_path, RUN, *idle, *two, act(22, "flagpickup", "Ann"))[:8] == [
        "run finds nothing in log.xml.",
        "Its 2 most promising runs died at step 3 of 3:",
        "p.pattern:5: (flagpickup :playerPawn ?A)",
        "For example:",
        "took     0:10.0 flagpickup: player Ann",
        "took     0:11.0 kill: killer Ann, victim Bob",
        "refused  0:22.0 flagpickup: player Ann",
        "p.pattern:2: within-time 10: it took 12.0 s",
    ]


def test_a_step_of_a_definition_is_shown_where_the_pattern_uses_it(tmp_path):
    lines = said(tmp_path, RUN, act(1, "flagpickup", "Ann"), kill(2, "Bob", "Cat"))
    assert lines[1:3] == ["Its most promising run died at step 2 of 3:", "p.pattern:4: (frags ?A ?B)"]


def test_it_says_what_the_source_lacks(tmp_path):
    assert "There is no flagpickup event here at all." in said(tmp_path, RUN, kill(1, "a", "b"))
    lines = said(tmp_path, "(pattern p (kill :victimHeight (> 90)))", kill(1, "a", "b"))
    assert any(line.startswith(":victimHeight: ") and line.endswith("Needs the map.") for line in lines)
    lines = said(tmp_path, "(pattern p :modes ctf (kill))", (0, "startgame", {"modes": "duel"}), kill(1, "a", "b"))
    assert "Its :modes or :unless keep it out of a game here, which is duel." in lines


def test_an_added_pattern_gets_its_hint_while_the_library_and_its_copies_get_none(tmp_path):
    lines = said(tmp_path, RUN, kill(1, "a", "b"), flag="--add")
    assert [line for line in lines if "nothing" in line] == ["run finds nothing in log.xml."]
    copied = fragreel("match", tmp_path / "log.xml", "--patterns", shutil.copytree(BUILT_IN, tmp_path / "copy"))
    assert "nothing" not in copied.err
    assert "nothing" not in " ".join(said(tmp_path, "(pattern p (kill))", kill(1, "a", "b")))


@pytest.mark.parametrize("command", ["plan", "highlights"])
def test_the_commands_that_film_give_it_too(sample, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.pattern").write_text("(pattern p (kill :distance (> 9000)))")
    outcome = fragreel(command, sample.demo, "-g", sample.game, "--patterns", "p.pattern")
    assert outcome.status == 0
    assert "died at step 1 of 1" in outcome.err
    assert "(> :distance 9000) is false: :distance is " in outcome.err
