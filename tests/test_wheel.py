"""The wheel, installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = "camera_series core discourse logger matcher patterns quake2 renderer sample services".split()  # noqa: SIM905


def run(*command, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}  # it may lead to the checkout
    env |= {"PYTHONHASHSEED": "7", "FRAGREEL_DRAWING": "opengl"}  # its shaders are data files, and need no compiling
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stderr
    return done.stdout


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in (*FOLDERS, "package"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", copy / "dist", copy)
    return next((copy / "dist").glob("*.whl"))


def test_it_holds_every_source_and_data_file_and_nothing_under_a_bare_name(wheel):
    packed = set(zipfile.ZipFile(wheel).namelist())
    files = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file())
    ours = {f"fragreel/{path.relative_to(ROOT).as_posix()}" for path in files if "__pycache__" not in path.parts}
    assert ours - packed == set()
    assert {name.split("/")[0].split("-")[0] for name in packed} == {"fragreel"}


def test_once_installed_it_writes_the_very_same_sample_and_films_it(wheel, sample, tmp_path):
    venv.create(tmp_path / "env")
    paths = sysconfig.get_paths(scheme="venv", vars={"base": tmp_path / "env"})
    scripts = Path(paths["scripts"])
    run(sys.executable, "-m", "pip", "--python", scripts / "python", "install", "--no-deps", wheel)
    # The libraries come from this environment. The checkout does not: its hook is a .pth file, and those do not chain.
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    where = run(scripts / "python", "-c", "import fragreel.core as c; print(c.__file__)", cwd=tmp_path)
    assert where.startswith(paths["purelib"])

    small = ("--size", "160x90", "--fps", "5", "--top", "1")
    run(scripts / "fragreel", "sample", "-o", "mes vidéos", *small, cwd=tmp_path)
    (highlight,) = json.loads((tmp_path / "mes vidéos/highlights.json").read_text(encoding="utf-8"))["highlights"]
    assert (tmp_path / "mes vidéos" / highlight["video"]).stat().st_size > 5000
    ours, theirs = contents(sample.demo.parent), contents(tmp_path / "mes vidéos/match")
    assert [path for path in ours.keys() | theirs.keys() if ours.get(path) != theirs.get(path)] == []
