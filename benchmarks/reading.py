"""How long reading takes beside a peer, and the memory that a crowded match needs with filming. Linux only.

usage: python benchmarks/reading.py [STOCK_GAME_FOLDER] [--peer AQ2REPLAY] [--minutes 10 100] [--cpu]

The peer is `load_mvd2` in a clone of github.com/vrolse/aq2replay. The duel needs the stock game for its map. Every
command is a new process that keeps nothing about a demo; they take turns, and each figure is the best of its runs.
The exit status is 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from film_memory import COMMAND, MEGABYTE, SHARED, watched
from growth import made_up_demo

from fragreel.quake2.replay.replay import read_replay

TEAMPLAY, DUEL = SHARED / "demos/action/tp3-asylum.mvd2.gz", SHARED / "demos/people/duel-q2dm1.mvd2"
PLAYERS, MOST_MEGABYTES = 32, {10: 500, 100: 1000}
MOST_GROWTH = 1.2  # of the processor time that a minute takes
_PEER = "import sys; sys.path.insert(0, sys.argv[1]); from parsers.mvd2 import load_mvd2; load_mvd2(sys.argv[2])"


class Figure(NamedTuple):
    """`value` must be at most `target`, or with `is_floor` at least. Without a target it is only reported."""

    what: str
    value: float
    unit: str
    target: float | None
    detail: str
    is_floor: bool = False

    @property
    def is_met(self) -> bool:
        return self.target is None or (self.value >= self.target if self.is_floor else self.value <= self.target)

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"target {self.target:g}: {'met' if self.is_met else 'MISSED'}"
        return f"{self.what:32}{self.value:7.{2 if self.value < 20 else 0}f} {self.unit:18}{verdict:21}{self.detail}"


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost_of(command: Sequence[object], cpu: bool) -> Cost:
    """The peak is read as the command runs, since the system's own count includes this process, which started it."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = next((1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM:")), peak)
        time.sleep(0.005)
    taken, (_, process.returncode, usage) = time.perf_counter() - start, ended
    if process.returncode:
        sys.exit(f"This failed: {command}")
    return Cost(usage.ru_utime + usage.ru_stime if cpu else taken, peak / MEGABYTE)


def best_costs(commands: Mapping[str, Sequence[object]], runs: int, cpu: bool) -> dict[str, Cost]:
    rounds = [{name: cost_of(command, cpu) for name, command in commands.items()} for _ in range(1 + runs)]
    return {name: min(costs[name] for costs in rounds[1:]) for name in commands}  # the first may compile


def speed_figures(peer: Path | None, stock: Path | None, runs: int = 5, cpu: bool = False) -> Iterator[Figure]:
    commands = {"info": (*COMMAND, "info", TEAMPLAY), "match": (*COMMAND, "match", TEAMPLAY, "-g", SHARED / "game")}
    commands |= {"peer": (sys.executable, "-c", _PEER, peer / "web", TEAMPLAY)} if peer else {}
    commands |= {"duel": (*COMMAND, "match", DUEL, "-g", stock, "--top", 8)} if stock else {}
    costs = best_costs(commands, runs, cpu)
    for name, most in (("info", 1.0), ("match", 2.5)):
        what, cost = f"{name}, tp3-asylum", costs[name]
        if theirs := costs.get("peer"):
            yield Figure(what, cost.seconds / theirs.seconds, "x the peer's time", most, f"{cost}; the peer {theirs}")
        else:
            yield Figure(what, cost.seconds, "s", None, f"{cost.megabytes:.0f} MB; give --peer for the ratio")
    if duel := costs.get("duel"):
        speed = read_replay(DUEL, motion=False).duration / duel.seconds
        yield Figure("A duel's ranked stories", speed, "x its own speed", 400, str(duel), is_floor=True)


def memory_figures(lengths: Iterable[int] = MOST_MEGABYTES) -> Iterator[Figure]:
    """Of `highlights --top 3`, with ffmpeg and any other child, on made-up demos of these lengths in minutes."""
    paces = []
    with tempfile.TemporaryDirectory() as name:
        for minutes in (1, *lengths):  # the first may compile
            demo = made_up_demo(Path(name, f"{minutes}.mvd2"), minutes, PLAYERS)
            top, out, before = 3 if paces else 1, Path(name, str(minutes)), sum(os.times()[2:4])
            peak, _ = watched(("highlights", demo, "-g", SHARED / "game", "--top", top), out)
            paces.append((taken := sum(os.times()[2:4]) - before) / minutes)
            if len(paces) > 1:
                what, most = f"{PLAYERS} players, {minutes} minutes, filmed", MOST_MEGABYTES.get(minutes)
                yield Figure(what, peak / MEGABYTE, "MB", most, f"{taken:.0f} s of CPU")
    if len(paces) > 2:
        yield Figure("Time for a minute, last to first", paces[-1] / paces[1], "x", MOST_GROWTH, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stock", nargs="?", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--minutes", type=int, nargs="*", default=list(MOST_MEGABYTES), help="none skips the memory")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cpu", action="store_true", help="use processor time, as on a busy machine")
    given, missed = parser.parse_args(), False
    speeds = speed_figures(given.peer, given.stock, given.runs, given.cpu) if given.runs else ()
    for figures in (speeds, memory_figures(given.minutes) if given.minutes else ()):
        for figure in figures:
            print(figure, flush=True)
            missed |= not figure.is_met
    sys.exit(missed)


if __name__ == "__main__":
    main()
