"""A first search of one demo and a second search of 200, each as a whole command with its start-up.

usage: python benchmarks/frags.py

The demos are copies of the five-minute CTF match, with its 104 frags. To spare 200 readings, one is read, and its
record is cached for each copy under a fingerprint of its own. Times are CPU seconds, the least of three for a second
search. The exit status is 1 if that takes over MOST_STARTUPS times as long as `fragreel --help`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from fragreel.services.pipeline.frags.index import DemoIndex

SHARED = Path(__file__).resolve().parents[2] / "shared"
DEMOS, MOST_STARTUPS = 200, 6
SEARCHES = (("--player", "vortex", "--weapon", "rail"), ("--format", "cut", "--top", "20"), (), ("--format", "json"))


def run(*arguments: object) -> tuple[float, int]:
    """Its seconds, and the lines that it prints."""
    command, before = [sys.executable, "-m", "fragreel", *map(str, arguments)], os.times()
    lines = subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")
    return sum(os.times()[2:4]) - sum(before[2:4]), lines


def main() -> int:
    game, ratios = SHARED / "game", []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        (folder := Path(scratch, "demos")).mkdir()
        demos = [Path(shutil.copy(SHARED / "demos/scripted/ctf-a.mvd2", folder / f"{n}.mvd2")) for n in range(DEMOS)]
        startup = min(run("--help")[0] for _ in range(3))
        print(
            f"fragreel --help: {startup:.2f} s\nfirst search of 1 demo: {run('frags', demos[0], '-g', game)[0]:.2f} s"
        )
        index = DemoIndex(demos, [game])
        for task in list(index.unread):
            index.add(task, replace(index.records[demos[0]], fingerprint=task.demo.name))
        for flags in SEARCHES:
            seconds, lines = min(run("frags", folder, "-g", game, *flags) for _ in range(3))
            ratios.append(seconds / startup)
            print(
                f"{DEMOS} again, {' '.join(flags) or 'all'}: {seconds:.2f} s, {ratios[-1]:.1f} start-ups, {lines} lines"
            )
    return int(max(ratios) > MOST_STARTUPS)


if __name__ == "__main__":
    sys.exit(main())
