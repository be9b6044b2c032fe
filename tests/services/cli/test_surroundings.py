"""The command line among awkward terminals, pipes, paths and homes."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stdout

import pytest
from command import fragreel
from lxml import etree

from fragreel.discourse import read_plans
from fragreel.logger import SCHEMA
from fragreel.services.cli.main import main

NAME = "Zo\u00eb \u6c7a"
FRAGREEL = (sys.executable, "-m", "fragreel")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with a log of one kill and two patterns that find it."""
    fields = f"<killerName>{NAME}</killerName><killerPawn>a</killerPawn><victimName>Bo</victimName>"
    kill = (
        f"<ATMessage><type>kill</type>{fields}<victimPawn>b</victimPawn><timestamp>9</timestamp><ID>1</ID></ATMessage>"
    )
    (tmp_path / "log.xml").write_text(f"<ATMessages>{kill}</ATMessages>", encoding="utf-8")
    (tmp_path / "one.pattern").write_text('(pattern one :title "{?A}" (kill :killerName ?A))')
    (tmp_path / "two.pattern").write_text("(pattern two :score 0.1 (kill))")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def written_in(encoding, *arguments):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    with redirect_stdout(stream), pytest.raises(SystemExit) as stop:
        main(list(arguments))
    assert not stop.value.code
    return stream.buffer.getvalue()


@pytest.mark.parametrize(
    "command", ["events log.xml", "match log.xml --patterns one.pattern --format xml", "plan log.xml --add one.pattern"]
)
def test_xml_is_valid_and_keeps_its_names_whatever_the_encoding_of_the_output(folder, command):
    assert NAME in "".join(etree.fromstring(written_in("cp1252", *command.split())).itertext())


def test_a_field_whose_own_name_has_an_accent_is_still_valid_xml(folder):
    log = folder / "log.xml"
    log.write_text(log.read_text("utf-8").replace("victimPawn", "d\u00e9g\u00e2t"), "utf-8")
    assert etree.fromstring(written_in("cp1252", "events", "log.xml")).findtext("*/d\u00e9g\u00e2t") == "b"


def test_a_letter_that_the_terminal_lacks_becomes_a_question_mark(folder):
    assert b"Zo\xeb ?" in written_in("cp1252", "match", "log.xml", "--patterns", "one.pattern")


def test_plan_chooses_its_patterns_as_highlights_does(folder):
    planned = fragreel("plan", "log.xml", "--patterns", "one.pattern", "--add", "two.pattern", "--skip", "one").out
    (folder / "plan.xml").write_text(planned)
    assert [plan.pattern for plan in read_plans(folder / "plan.xml", SCHEMA)] == ["two"]


@pytest.mark.skipif(sys.platform == "win32", reason="there it is typer that expands paths")
def test_a_tilde_that_the_shell_left_alone_is_the_home_folder(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    assert NAME in fragreel("match", "~/log.xml", "--patterns=~/one.pattern").out


@pytest.mark.parametrize("command", ["copy log.xml", "init -c log.xml/settings.toml", f"info {'x' * 300}"])
def test_a_path_that_cannot_be_used_is_bad_input_and_is_named(folder, command):
    status, _, said = fragreel(*command.split())
    assert status == 2
    assert said.startswith(command.split()[-1].partition("/")[0])


def test_a_closed_pipe_ends_the_command_without_a_word(folder):
    reading, writing = os.pipe()
    os.close(reading)
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run([*FRAGREEL, "--version"], stdout=writing, stderr=subprocess.PIPE, env=buffered)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_compiled_loops_work_where_they_cannot_be_kept():
    script = (
        "from numba.core.caching import CacheImpl; CacheImpl._locator_classes.clear();"
        "from fragreel.core.compiling import compiled;"
        "print(compiled(lambda: 7)())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "7\n"


def test_ctrl_c_while_the_command_is_still_loading_shows_no_traceback(folder):
    (folder / "typer.py").write_text("raise KeyboardInterrupt")  # found first, since -m looks in the current folder
    done = subprocess.run([*FRAGREEL, "--help"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
