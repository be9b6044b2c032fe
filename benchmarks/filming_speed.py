"""`fragreel highlights --top 3` from its start to its end, beside x264 alone on the same frames, and the peer.

usage: python benchmarks/filming_speed.py [STOCK_GAME_FOLDER] [--peer YAMAGI] [--demo FILE] [--drawing opengl]

Linux only; run it on an idle machine. Everything is held to two cores, at 1280x720 and the default quality. Without the
stock game's files the peer cannot run, and we draw stand-ins. A shared machine's speed drifts, so all take turns for
several rounds, and the median of the rounds' ratios counts. The exit status is 1 if a target is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from film_memory import MEGABYTE, SHARED, resident_bytes
from reading import Figure
from rigs import yamagi

from fragreel.renderer.base.ffmpeg import probe

DEMO = SHARED / "demos/people/duel-q2rdm2.dm2"
FPS = 30
TARGET_OF_X264, TARGET_OF_PEER = 0.85, 1.5
GRAB_RATES = (30, 60)
"""At 30 the grab can hold a fast peer back, and at 60 it can starve a slow one. The better figure counts."""
CHUNK_SECONDS = 10


class Run(NamedTuple):
    videos: list[Path]
    frames: int
    seconds: float
    cpu_seconds: float
    megabytes: float

    @property
    def rate(self) -> float:
        return self.frames / self.seconds


def children_cpu() -> float:
    return os.times().children_user + os.times().children_system


def filmed(out: Path, *arguments: object, watch: bool = False) -> Run:
    """Time a command from its start to its end. To `watch` its memory slows it down."""
    command = [str(part) for part in (Path(sys.executable).with_name("fragreel"), *arguments, "-o", out)]
    # An installed package has its bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before, start, peak = children_cpu(), time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, stdout=log, stderr=log, env=environment) as process:
            while watch and process.poll() is None:
                peak = max(peak, resident_bytes(process.pid) / MEGABYTE)
                time.sleep(0.25)
        if process.returncode:
            log.seek(0)
            raise SystemExit(log.read())
    seconds, cpu_seconds, videos = time.perf_counter() - start, children_cpu() - before, sorted(out.glob("*.mp4"))
    return Run(videos, sum(probe(video).frames for video in videos), seconds, cpu_seconds, peak)


def x264_alone(run: Run, scratch: Path) -> Run:
    """x264 veryfast alone on a run's frames, which are decoded to I420 beforehand, a chunk at a time."""
    ffmpeg, raw, seconds, cpu = ["ffmpeg", "-v", "error", "-nostdin", "-y"], scratch / "chunk.y4m", 0.0, 0.0
    for video in run.videos:
        for first in range(0, probe(video).frames, CHUNK_SECONDS * FPS):
            chunk = ["-ss", str(first / FPS), "-i", str(video), "-frames:v", str(CHUNK_SECONDS * FPS)]
            subprocess.run([*ffmpeg, *chunk, str(raw)], check=True)
            start, before = time.perf_counter(), children_cpu()
            subprocess.run([*ffmpeg, "-i", str(raw), *yamagi.X264_VERYFAST, "-f", "null", "-"], check=True)
            seconds, cpu = seconds + time.perf_counter() - start, cpu + children_cpu() - before
    return Run([], run.frames, seconds, cpu, 0.0)


def peer_rate(program: Path, stock: Path, seconds: float, scratch: Path) -> float:
    rates = []
    for grab_rate in GRAB_RATES:
        with yamagi.playing(program, DEMO, stock) as display:
            yamagi.grab(display, seconds, grab_rate, scratch / "peer.mp4")
        rates.append(yamagi.distinct_frames(scratch / "peer.mp4") / seconds)
    return max(rates)


def peer_problem(program: Path | None, stock: Path | None) -> str | None:
    if program and not (stock and program.is_file() and shutil.which("Xvfb")):
        return "the filming peer needs a program that exists, the stock game's folder, and Xvfb."
    return None


def _figure(what: str, values: list[float], unit: str, least: float | None = None, detail: str = "") -> Figure:
    return Figure(what, median(values), unit, least, f"{min(values):.2f} to {max(values):.2f}{detail}", is_floor=True)


def _rate(what: str, runs: list[Run]) -> Figure:
    cpu = median(1000 * run.cpu_seconds / run.frames for run in runs)
    return _figure(what, [run.rate for run in runs], "frames a second", detail=f"; {cpu:.1f} ms of CPU a frame")


def filming_figures(stock: Path | None, peer: Path | None, rounds: int = 3, demo: Path = DEMO) -> Iterator[Figure]:
    command = "highlights", demo, "-g", stock or SHARED / "game", "--top", 3
    ours, alone, peers = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        filmed(scratch / "compiling", *command, "--size", "320x180")
        first = filmed(scratch / "memory", *command, watch=True)
        for turn in range(rounds):
            ours.append(filmed(scratch / f"films{turn}", *command))
            alone.append(x264_alone(ours[-1], scratch))
            if peer and stock:
                peers.append(peer_rate(peer, stock, first.frames / FPS, scratch))
    yield _rate("highlights --top 3", ours)
    yield Figure("  its peak memory", first.megabytes, "MB", None, f"{first.frames} frames of {demo.name}")
    yield _rate("x264 veryfast alone", alone)
    shares = [run.rate / other.rate for run, other in zip(ours, alone, strict=True)]
    yield _figure("Filming, beside x264", shares, "x its speed", TARGET_OF_X264)
    if peers:
        yield _figure("The peer's screen, grabbed", peers, "frames a second")
        times = [run.rate / rate for run, rate in zip(ours, peers, strict=True)]
        yield _figure("Filming, beside the peer", times, "x its speed", TARGET_OF_PEER)


def print_figures(figures: Iterable[Figure]) -> bool:
    """Each as soon as it is measured. Says whether all met their targets."""
    verdicts = []
    for figure in figures:
        print(figure, flush=True)
        verdicts.append(figure.is_met)
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stock", nargs="?", type=Path)
    parser.add_argument("--peer", type=Path, help="Yamagi Quake II's program, with ref_soft.so beside it")
    parser.add_argument("--demo", type=Path, default=DEMO, help="what we film; the peer always plays the default")
    parser.add_argument("--drawing", choices=("software", "opengl"), default="software")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if problem := peer_problem(options.peer, options.stock):
        parser.error(problem)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ["FRAGREEL_DRAWING"] = options.drawing
    sys.exit(not print_figures(filming_figures(options.stock, options.peer, options.rounds, options.demo)))


if __name__ == "__main__":
    main()
