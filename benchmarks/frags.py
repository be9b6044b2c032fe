"""A first and a second search of a folder of demos, each as a whole command with its start-up.

usage: python benchmarks/frags.py [DEMOS]

The folder holds 200 different recordings unless DEMOS says otherwise: the five-minute CTF match, cut off at as many
places in its second half. Times are CPU seconds, and the second search's is the least of three. The exit status is 1
if it takes over MOST_STARTUPS times as long as `fragreel --help`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
MOST_STARTUPS = 6
SEARCHES = (("--player", "vortex", "--weapon", "rail"), ("--format", "cut", "--top", "20"), (), ("--format", "json"))


def run(*arguments: object) -> tuple[float, int]:
    """Its seconds, and the lines that it prints."""
    command, before = [sys.executable, "-m", "fragreel", *map(str, arguments)], os.times()
    lines = subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")
    return sum(os.times()[2:4]) - sum(before[2:4]), lines


def main(count: int) -> int:
    match = (SHARED / "demos/scripted/ctf-a.mvd2").read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        (folder := Path(scratch, "demos")).mkdir()
        for number in range(count):
            (folder / f"{number}.mvd2").write_bytes(match[: len(match) - number * len(match) // (2 * count)])
        search = ("frags", folder, "-g", SHARED / "game")
        startup = min(run("--help")[0] for _ in range(3))
        print(f"fragreel --help: {startup:.2f} s")
        # The processes that read are killed once done, so only the clock has their time.
        before = os.times().elapsed
        run(*search)
        print(f"first search of {count} demos: {os.times().elapsed - before:.0f} s by the clock")
        ratios = []
        for flags in SEARCHES:
            seconds, lines = min(run(*search, *flags) for _ in range(3))
            ratios.append(seconds / startup)
            print(
                f"again, {' '.join(flags) or 'every frag'}: {seconds:.2f} s, {ratios[-1]:.1f} start-ups, {lines} lines"
            )
    return int(max(ratios) > MOST_STARTUPS)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200))
