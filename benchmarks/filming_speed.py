"""`fragreel highlights --top 3` from its start to its end, beside x264 alone on the same frames, and the peer.

usage: python benchmarks/filming_speed.py [STOCK_GAME_FOLDER] [--peer YAMAGI] [--demo FILE] [--drawing opengl]

Linux only; run it on an idle machine. Everything is held to two cores, at 1280x720 and the default quality. Without the
stock game's files the peer cannot run, and we draw stand-ins. A shared machine's speed drifts, so all take turns for
several rounds, and the median of the rounds' ratios counts.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import peer

from fragreel.renderer.base.ffmpeg import probe

SHARED = Path(__file__).resolve().parents[2] / "shared"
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


def resident_megabytes(pid: int, parent_command: bytes = b"") -> float:
    """Of a process and all that it started. A child shows its parent's memory until it has a program of its own."""
    with contextlib.suppress(OSError):
        if (command := Path(f"/proc/{pid}/cmdline").read_bytes()) == parent_command:
            return 0.0
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return own + sum(resident_megabytes(int(child), command) for child in children)
    return 0.0


def children_cpu() -> float:
    return os.times().children_user + os.times().children_system


def filmed(out: Path, *arguments: object) -> Run:
    """Time a command from its start to its end."""
    command = [str(part) for part in (Path(sys.executable).with_name("fragreel"), *arguments, "-o", out)]
    # An installed package has its bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before, start, peak = children_cpu(), time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, stdout=log, stderr=log, env=environment) as process:
            while process.poll() is None:
                peak = max(peak, resident_megabytes(process.pid))
                time.sleep(0.1)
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
            subprocess.run([*ffmpeg, "-i", str(raw), *peer.X264_VERYFAST, "-f", "null", "-"], check=True)
            seconds, cpu = seconds + time.perf_counter() - start, cpu + children_cpu() - before
    return Run([], run.frames, seconds, cpu, 0.0)


def peer_rate(program: Path, stock: Path, seconds: float, scratch: Path) -> float:
    rates = []
    for grab_rate in GRAB_RATES:
        with peer.playing(program, DEMO, stock) as display:
            peer.grab(display, seconds, grab_rate, scratch / "peer.mp4")
        rates.append(peer.distinct_frames(scratch / "peer.mp4") / seconds)
    return max(rates)


def spread(values: list[float], digits: int) -> str:
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def report(name: str, runs: list[Run]) -> None:
    cpu = [1000 * run.cpu_seconds / run.frames for run in runs]
    print(f"{name}: {spread([run.rate for run in runs], 1)} frames a second, {spread(cpu, 1)} ms of CPU a frame")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stock", nargs="?", type=Path)
    parser.add_argument("--peer", type=Path, help="Yamagi Quake II's program, with ref_soft.so beside it")
    parser.add_argument("--demo", type=Path, default=DEMO, help="what we film; the peer always plays the default")
    parser.add_argument("--drawing", choices=("software", "opengl"), default="software")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.peer and not (options.stock and options.peer.is_file() and shutil.which("Xvfb")):
        parser.error("--peer needs a program that exists, the stock game's folder, and Xvfb.")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ["FRAGREEL_DRAWING"] = options.drawing
    command = "highlights", options.demo, "-g", options.stock or SHARED / "game", "--top"
    ours, alone, peers = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        filmed(scratch / "warm", *command, 3, "--size", "320x180")  # has the inner loops compiled
        for turn in range(options.rounds):
            os.environ["XDG_CACHE_HOME"] = str(scratch / f"cache{turn}")  # so that the demo was never seen before
            ours.append(filmed(scratch / f"films{turn}", *command, 3))
            alone.append(x264_alone(ours[-1], scratch))
            if options.peer:
                peers.append(peer_rate(options.peer, options.stock, ours[-1].frames / FPS, scratch))
    print(f"{ours[0].frames} frames of {options.demo.name}; peak memory {max(run.megabytes for run in ours):.0f} MB")
    report("highlights --top 3", ours)
    report("x264 veryfast alone", alone)
    shares = [run.rate / other.rate for run, other in zip(ours, alone, strict=True)]
    print(f"highlights is {spread(shares, 2)} of x264 alone (target {TARGET_OF_X264})")
    if peers:
        times = [run.rate / rate for run, rate in zip(ours, peers, strict=True)]
        print(f"the peer: {spread(peers, 1)} distinct frames a second")
        print(f"highlights is {spread(times, 2)} times the peer (target {TARGET_OF_PEER})")


if __name__ == "__main__":
    main()
