import subprocess
import sys
from importlib import metadata

import pytest
from command import fragreel


def test_the_command_line_loads_no_heavy_library_before_it_knows_the_command():
    listing = "import sys, fragreel.services.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "cv2", "lxml", "lark", "pydantic", "moderngl", "fastapi", "PIL", "httpx"}


def test_it_tells_its_version():
    assert fragreel("--version") == (0, f"fragreel {metadata.version('fragreel')}\n", "")


@pytest.mark.parametrize(("command", "spared"), [("info", {"numpy", "lxml"}), ("match", set())])
def test_reading_loads_only_what_it_needs(sample, sample_source, command, spared):
    arguments = [command, str(sample.demo), *(("-g", str(sample.game)) if command == "match" else ())]
    assert fragreel(*arguments).status == 0  # this may compile
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
    listing += "import fragreel.__main__ as main; main.start()"
    loaded = set(subprocess.check_output([sys.executable, "-c", listing, *arguments], text=True).split())
    assert "fragreel.logger.derive.game" in loaded
    assert not loaded & {"numba", "lark", "rich", "cv2", "pydantic", *spared}
