"""Peak memory of `fragreel clip`, ffmpeg included, for a short video and one ten times as long. Linux only.

usage: python benchmarks/film_memory.py [STOCK_GAME_FOLDER] [--seconds 6]

It also reports the most that the output folder held, against the finished video: raw frames would be 40 times that.
The exit status is 1 if either run passes 1 GB, or the long one needs a fifth more than the short one.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMMAND = (sys.executable, "-m", "fragreel")
LIMIT, MOST_GROWTH, MEGABYTE = 1e9, 1.2, 1e6


def resident_bytes(pid: int) -> int:
    """Of a process and its descendants. What a fork shares with its parent counts once.

    Each program's libraries count once and in full: the system would put a share of them down to this benchmark.
    """
    own, libraries, waiting = 0, Counter[Path](), [Path(f"/proc/{pid}")]
    for process in waiting:
        with suppress(OSError, KeyError):  # it has ended
            lines = (process / "smaps_rollup").read_text().splitlines()[1:]
            sizes = {name: 1024 * int(kilobytes) for name, kilobytes, _ in map(str.split, lines)}
            own += sizes["Pss_Anon:"]
            libraries |= Counter({(process / "exe").readlink(): sizes["Rss:"] - sizes["Anonymous:"]})
            children = " ".join(path.read_text() for path in process.glob("task/*/children")).split()
            waiting += (Path("/proc", child) for child in children)
    return own + libraries.total()


def bytes_in(folder: Path) -> int:
    with suppress(OSError):
        return sum(path.stat().st_size for path in folder.rglob("*"))
    return 0


def watched(arguments: Sequence[object], out: Path) -> tuple[int, int]:
    """The most bytes that a filming command has in memory, and in its output folder."""
    memory = disk = 0
    with subprocess.Popen([*COMMAND, *map(str, arguments), "-o", out], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory, disk = max(memory, resident_bytes(process.pid)), max(disk, bytes_in(out))
            time.sleep(0.25)
    if process.returncode or not memory:
        sys.exit("The filming failed, or /proc does not tell its memory.")
    return memory, disk


def peak_of(demo: Path, game: Path, seconds: int) -> int:
    with tempfile.TemporaryDirectory() as out:
        memory, disk = watched(("clip", demo, "-g", game, "--at", 32, "--before", 2, "--after", seconds - 2), Path(out))
        video = next(Path(out).glob("*.mp4")).stat().st_size
    print(f"{seconds:4} s of demo: {memory / MEGABYTE:4.0f} MB of memory; {disk / video:.1f} times the video on disk")
    return memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stock", nargs="?", type=Path)
    parser.add_argument("--seconds", type=int, default=6)
    arguments = parser.parse_args()
    demo = SHARED / "demos" / ("people/duel-q2dm1.mvd2" if arguments.stock else "scripted/ctf-a.mvd2")
    short, long = (peak_of(demo, arguments.stock or SHARED / "game", n * arguments.seconds) for n in (1, 10))
    print(f"Ten times the length takes {long / short:.2f} times the memory.")
    sys.exit(max(short, long) > LIMIT or long > MOST_GROWTH * short)


if __name__ == "__main__":
    main()
