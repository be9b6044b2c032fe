"""docs/patterns.md: its tutorial is run as written, and its tables are held against the code."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from command import fragreel

from fragreel.matcher.compile.body import MARKS, OPERATORS
from fragreel.matcher.compile.expressions import FUNCTION_WORDS
from fragreel.matcher.compile.library import DECLARATIONS, read_file
from fragreel.matcher.compile.patterns import PROPERTIES
from fragreel.matcher.language import limits
from fragreel.matcher.language.world import MODE
from fragreel.services.pipeline.library import DEFINITIONS, load_patterns

MANUAL = (Path(__file__).parents[2] / "docs/patterns.md").read_text(encoding="utf-8")


def section(heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", MANUAL, re.DOTALL | re.MULTILINE)[1]


def rows(heading):
    return [line.strip("| ").split(" | ") for line in section(heading).splitlines() if line.startswith("| ")][1:]


def listed(heading):
    return [code for row in rows(heading) for code in re.findall("`(.*?)`", row[0])]


def blocks(heading):
    return re.findall(r"```(\w+)\n(.*?)```", section(heading), re.DOTALL)


def test_the_tutorial_goes_from_an_empty_file_to_a_video(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (_, first), *steps = blocks("From an empty file to a video")
    assert first.startswith("fragreel sample ")  # whose own tests show that it leaves these files
    shutil.copytree(sample.game, "out/sample/match/game")
    shutil.copy(sample.demo, "out/sample/match")
    for kind, text in steps:
        if kind == "lisp":
            Path("grab.pattern").write_text(text)
            continue
        command, *shown = text.removeprefix("$ ").splitlines()
        small = ["--size", "64x36", "--fps", "2", "--style", "chase"] if " highlights " in command else []
        outcome = fragreel(*shlex.split(command)[1:], *small)
        printed = [line.split() for line in (outcome.out + outcome.err).splitlines()]
        assert [line for line in shown if line.split() not in printed] == [], outcome
        assert outcome.status == (2 if "^^^" in text else 0), outcome.err
    assert Path("out/grab/01-grab.mp4").stat().st_size > 0


def test_the_references_patterns_pass_their_examples(tmp_path):
    (tmp_path / "manual.pattern").write_text(
        "".join(text for _, text in blocks("Operators") + blocks("Functions") + blocks("The library"))
    )
    assert fragreel("check", tmp_path).out == "No mistakes in 4 patterns, 4 examples.\n"


def test_each_operator_is_shown_as_its_errors_spell_it():
    assert listed("Operators") == list(OPERATORS.values())


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        ("Declarations", DECLARATIONS),
        ("Events", [f"+{mark}" for mark in MARKS]),
        ("Functions", [*FUNCTION_WORDS, MODE]),
        ("Properties", [f":{name}" for name in PROPERTIES]),
        ("Built-in definitions", [form.items[1].head for form in read_file(DEFINITIONS).forms]),
    ],
)
def test_the_reference_lists_just_the_words_of_the_language(heading, words):
    assert {code.strip("()").split()[0] for code in listed(heading)} == set(words)


def test_the_stated_limits_are_the_real_ones():
    stated = [int(number.replace(",", "")) for row in rows("Limits") for number in re.findall(r"\d[\d,]*\d", row[1])]
    real = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert rows("Limits")[0][1] == f"{real.pop('MAX_FILE_BYTES') >> 20} MB"
    assert sorted(stated) == sorted(real.values())


def test_the_library_table_is_current():
    def modes(pattern):
        return ", ".join([*sorted(pattern.modes), *(f"not {mode}" for mode in sorted(pattern.unless))]) or "all"

    assert rows("The library") == [[f"`{one.name}`", modes(one), one.description] for one in load_patterns()]
