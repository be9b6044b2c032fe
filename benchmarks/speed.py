"""Every figure of speed and memory, beside its peer and its target. Linux only; run it on an idle machine.

usage: python benchmarks/speed.py [STOCK_GAME_FOLDER] [--yamagi PROGRAM] [--aq2replay CLONE] [--only PART ...]

`filming_speed.py` and `reading.py` describe the peers. `live` streams a CTF match to the daemon, with default settings,
and times its posts to Discord. Everything is held to two cores. The exit status is 1 if a target is missed.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from filming_speed import SHARED, filming_figures, peer_problem, print_figures
from reading import MOST_MEGABYTES, Figure, memory_figures, speed_figures
from rigs.live_match import posts_after_a_match

PARTS = ("filming", "live", "reading", "memory")
MOST_SECONDS_TO_A_POST = 120


def live_figures(stock: Path | None) -> Iterator[Figure]:
    delays, history, videos = posts_after_a_match(stock or SHARED / "game")
    steps = "".join(f"\n{at:39.0f} s   {text}" for at, text in history)
    yield Figure("Match's end to its first post", delays[0], "s", MOST_SECONDS_TO_A_POST, "")
    yield Figure("To its last post or edit", delays[-1], "s", None, f"{videos} videos attached{steps}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stock", nargs="?", type=Path)
    parser.add_argument("--yamagi", type=Path, help="the filming peer's program, with ref_soft.so beside it")
    parser.add_argument("--aq2replay", type=Path, help="a clone of the reading peer")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3, help="of filming")
    parser.add_argument("--minutes", type=int, nargs="+", default=list(MOST_MEGABYTES), help="of the crowded demos")
    given = parser.parse_args()
    if problem := peer_problem(given.yamagi, given.stock):
        parser.error(problem)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    parts = {
        "filming": filming_figures(given.stock, given.yamagi, given.rounds),
        "live": live_figures(given.stock),
        "reading": speed_figures(given.aq2replay, given.stock),
        "memory": memory_figures(given.minutes),
    }
    sys.exit(not print_figures(figure for name in given.only for figure in parts[name]))


if __name__ == "__main__":
    main()
