"""The commands, flags, settings and Python names that README.md and docs/ show all exist."""

import pkgutil
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest
from duels import Duel
from filming import probed
from typer.main import get_command

from fragreel.services.cli.main import app_for
from fragreel.services.settings.file import read_settings
from fragreel.services.settings.model import Settings

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
MANUAL = "\n".join(PAGES.values())
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
PACKAGES = ("core", "quake2", "logger", "matcher", "discourse", "renderer", "sample", "services")
FRAGREEL = get_command(app_for())


def blocks(text, *languages):
    return [code for language, code in BLOCK.findall(text) if language in languages]


def inline_code(text):
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", BLOCK.sub("", text))]


def command_lines():
    lines = [*inline_code(MANUAL), *(line for code in blocks(MANUAL, "sh", "console") for line in code.splitlines())]
    return sorted({found[1] for line in lines if (found := re.match(r"(?:\$ |\.venv/bin/)?fragreel (.+)", line))})


def flags_of(command):
    return {flag: one for one in command.params for flag in (*one.opts, *one.secondary_opts) if flag.startswith("-")}


def subcommands(command):
    return getattr(command, "commands", {})


def all_flags(command):
    return {"--help", *flags_of(command)}.union(*map(all_flags, subcommands(command).values()))


def problem_in(line):
    command, words = FRAGREEL, iter(shlex.split(line.partition(">")[0], comments=True))
    for word in words:
        if word.startswith("-"):
            if (option := flags_of(command).get(word)) is None:
                return f"no flag {word}"
            if not option.is_flag:
                next(words, None)
        elif word in subcommands(command):
            command = subcommands(command)[word]
        elif not any(one.param_type_name == "argument" for one in command.params):
            return f"nothing takes {word}"
    return None


def test_every_command_line_is_accepted():
    assert len(command_lines()) > 40
    assert {line: problem_in(line) for line in command_lines() if problem_in(line)} == {}


@pytest.mark.parametrize("line", ["film a.dm2", "info a.dm2 --top 1", "jobs undo 1"])
def test_a_wrong_command_line_would_be_noticed(line):
    assert problem_in(line)


def test_every_command_is_shown():
    shown = {tuple(line.split()[:length]) for line in command_lines() for length in (1, 2)}
    inner = {(name, key) for name, command in subcommands(FRAGREEL).items() for key in subcommands(command)}
    assert {(name,) for name in subcommands(FRAGREEL)} | inner <= shown


def test_every_flag_that_is_shown_alone_belongs_to_a_command():
    guides = "\n".join(text for name, text in PAGES.items() if name != "figures.md")  # it has the benchmarks' flags
    shown = {code.split()[0] for code in inline_code(guides) if re.match("--?[a-z]", code)}
    assert len(shown) > 30
    assert shown - all_flags(FRAGREEL) == set()


def test_the_example_settings_open(tmp_path, monkeypatch):
    (example,) = blocks(PAGES["server.md"], "toml")
    for name in re.findall(r"\$\{(\w+)\}", example):
        monkeypatch.setenv(name, f"https://example.org/{name}")
    (tmp_path / "fragreel.toml").write_text(example, encoding="utf-8")
    ctf, duel = read_settings(tmp_path / "fragreel.toml").server
    assert [(one.films.videos, one.films.opt_out) for one in (ctf, duel)] == [(3, ("shy",)), (1, ("shy",))]
    assert ctf.discord.webhook != duel.discord.webhook


@pytest.mark.filterwarnings("ignore:Pydantic serializer")  # of the defaults, which are not looked at
def test_every_setting_that_is_named_exists():
    schema = Settings.model_json_schema()
    settings = {key for model in (schema, *schema["$defs"].values()) for key in model.get("properties", ())}
    ours = [code for code in inline_code(PAGES["server.md"]) if not code.startswith(("sv_", "g_", "spectator_"))]
    named = {found[1] for code in ours if (found := re.fullmatch(r"([a-z]+_[a-z_]+|\w+(?= =))( = .*)?", code))}
    assert len(named) > 5
    assert named - settings == set()


def test_every_python_name_can_be_imported():
    dotted = re.compile(rf"(?:fragreel\.)?((?:{'|'.join(PACKAGES)})\.(?!mp4|jpg|py)[\w.]+)")
    names = {found[1] for code in inline_code(MANUAL) if (found := dotted.fullmatch(code))}
    assert "core.InputError" in names
    for package in PACKAGES:
        names |= {f"{package}.{name}" for name in getattr(import_module(f"fragreel.{package}"), "__all__", ())}
    for name in names:
        assert pkgutil.resolve_name(f"fragreel.{name}") is not None


def test_the_python_example_runs_as_written(sample, tmp_path, monkeypatch, capsys):
    (example,) = blocks(PAGES["architecture.md"], "python")
    (tmp_path / "match.mvd2").write_bytes(Duel(sample, [1], 2, seed=1).demo())
    (tmp_path / "quake2").symlink_to(sample.game)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    title, video = capsys.readouterr().out.rsplit(maxsplit=1)
    assert "Ana" in title
    assert probed(tmp_path / "out" / video).video["width"] == 640
