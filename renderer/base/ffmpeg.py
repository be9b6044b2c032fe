"""Runs the system's ffmpeg. ffmpeg-python only builds the command: its own runner hangs on its pipes."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from queue import Full, Queue
from typing import IO, Any

import ffmpeg

from fragreel.core.errors import FragreelError
from fragreel.renderer.base.mp4 import contents_of
from fragreel.renderer.base.pipes import FrameWriter, widen

Graph = Any
"""A stream of ffmpeg-python, which has no types."""
Stop = Callable[[], None]
"""Ends an ffmpeg at once, from any thread."""

PATIENCE = 120.0
"""Seconds for which ffmpeg may take no picture, or go on after the last, before it counts as hung."""

_QUEUED_FRAMES = 2
"""Within ffmpeg, whose usual eight only add to the memory of our own backlog."""
_NICENESS = 5
"""Added for an ffmpeg that is fed. It then falls behind while drawing can use every core, and has work when it cannot.
More gains little, and would starve it beside other programs."""
LENGTH_TOLERANCE = 0.1
"""Seconds by which a film's sound may differ in length from its picture."""
_UNREADABLE = "ffmpeg wrote a file that cannot be read. Is the disk full?"


class FfmpegError(FragreelError):
    """ffmpeg failed, or wrote something other than what was asked."""


def program(name: str) -> str:
    """The path of `ffmpeg` or `ffprobe`."""
    if path := shutil.which(name):
        return path
    raise FragreelError(
        f"{name} is not installed, or not on the PATH. Install it with `sudo apt-get install ffmpeg` (Debian, Ubuntu), "
        "`brew install ffmpeg` (macOS) or `winget install Gyan.FFmpeg` (Windows)."
    )


def file_url(path: Path) -> str:
    """A path that ffmpeg cannot take for an option or a network address."""
    return f"file:{path.absolute()}"


def piped(pixel_format: str, size: tuple[int, int], rate: int | Fraction, **options: str) -> Graph:
    """The raw pictures that `feed` writes, as a graph's input."""
    shape = {"pixel_format": pixel_format, "video_size": size, "framerate": str(rate)}
    return ffmpeg.input("pipe:", format="rawvideo", thread_queue_size=_QUEUED_FRAMES, **shape, **options)


@contextmanager
def _running(graph: Graph, patience: float, stdout: int = subprocess.DEVNULL) -> Iterator["subprocess.Popen[bytes]"]:
    """Start ffmpeg, and wait for it when the block ends. However the block ends, no process is left."""
    command = graph.compile([program("ffmpeg"), "-nostdin", "-loglevel", "error"], overwrite_output=True)
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=stdout, stderr=pipe)
    complaints: deque[bytes] = deque(maxlen=3)
    listener = threading.Thread(target=complaints.extend, args=(process.stderr,), daemon=True)
    try:
        listener.start()
        yield process
        process.wait(patience)
    except (Full, subprocess.TimeoutExpired):
        raise FfmpegError(f"ffmpeg made no progress for {patience:g} seconds, and was stopped.") from None
    finally:
        process.kill()
        process.wait()
        listener.join(1.0)
        for stream in filter(None, (process.stdin, process.stdout, None if listener.is_alive() else process.stderr)):
            with suppress(OSError):
                stream.close()
    if process.returncode:
        ending = f"was killed by signal {-process.returncode}" if process.returncode < 0 else "failed"
        said = " ".join(b" ".join(complaints).decode(errors="replace").split())
        raise FfmpegError(f"ffmpeg {ending}: {said}" if said else f"ffmpeg {ending}.")


def run(graph: Graph, seconds: float = 0.0) -> None:
    """Run a graph that reads files. It gets more time for each of the `seconds` of media that it handles."""
    with _running(graph, PATIENCE + seconds):
        pass


def decoded(video: Path, frame_bytes: int) -> Generator[bytes, None, None]:
    """The frames of one of our own videos, in yuv420p."""
    graph = ffmpeg.input(file_url(video), threads=1).video.output("pipe:", format="rawvideo", pix_fmt="yuv420p")
    with _running(graph, PATIENCE, subprocess.PIPE) as process:
        assert process.stdout
        widen(process.stdout)
        while len(frame := process.stdout.read(frame_bytes)) == frame_bytes:
            yield frame


def feed(graph: Graph, frames: Iterable[memoryview], backlog: int = 4) -> None:
    """Run a graph that reads `pipe:`. A thread writes the frames, of which `backlog` may wait their turn.

    A frame must not change once it has been given.
    """
    with feeding(graph, frames, backlog):
        pass


@contextmanager
def feeding(graph: Graph, frames: Iterable[memoryview], backlog: int) -> Iterator[Stop]:
    """Like `feed`. The block begins once the last frame is in the backlog, and ffmpeg is awaited when it ends."""
    waiting: Queue[memoryview | None] = Queue(backlog)
    refused = threading.Event()

    def write(pipe: IO[bytes], frame_writer: FrameWriter) -> None:
        pending = iter(waiting.get, None)
        try:
            for frame in pending:
                frame_writer.write(frame)
            pipe.flush()
        except (OSError, ValueError):
            refused.set()
            deque(pending, maxlen=0)
        with suppress(OSError):
            pipe.close()

    with _running(graph, PATIENCE) as process:
        assert process.stdin
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICENESS)
        frame_writer = FrameWriter(process.stdin)  # it outlives the thread, and ffmpeg
        (writer := threading.Thread(target=write, args=(process.stdin, frame_writer), daemon=True)).start()
        try:
            for frame in frames:
                if refused.is_set():
                    break
                waiting.put(frame, timeout=PATIENCE)
            waiting.put(None, timeout=PATIENCE)
            yield process.kill
            while left := waiting.qsize():
                writer.join(PATIENCE)
                if waiting.qsize() == left:
                    raise Full
        except BaseException:
            process.kill()
            with suppress(Full):
                waiting.put(None, timeout=1.0)
            writer.join(1.0)  # before the pipe is closed, and its number given to another
            raise


@dataclass(frozen=True)
class Probe:
    """What a media file really holds. Lengths are in seconds, and 0 for a stream that is not there."""

    frames: int
    size: tuple[int, int]
    duration: float
    sound_duration: float


def probe(path: Path) -> Probe:
    """Read a whole file, without decoding it."""
    entries = "stream=codec_type,width,height,duration,nb_read_packets"
    options = ["-loglevel", "error", "-count_packets", "-show_entries", entries, "-of", "json"]
    try:
        answer = subprocess.run([program("ffprobe"), *options, file_url(path)], capture_output=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        raise FfmpegError("ffprobe gave no answer.") from None
    if answer.returncode:
        raise FfmpegError(_UNREADABLE)
    streams = {stream.get("codec_type"): stream for stream in json.loads(answer.stdout)["streams"]}
    video, audio = streams.get("video", {}), streams.get("audio", {})
    size = int(video.get("width", 0)), int(video.get("height", 0))
    lengths = float(video.get("duration", 0)), float(audio.get("duration", 0))
    return Probe(int(video.get("nb_read_packets", 0)), size, *lengths)


def check(path: Path, frames: int, sound_duration: float = 0.0, *, is_mp4: bool = True) -> None:
    """Make sure that a video is whole: ffmpeg can exit with success having dropped part of it."""
    if (found := contents_of(path) if is_mp4 else probe(path)) is None:
        raise FfmpegError(_UNREADABLE)
    if found.frames != frames or abs(found.sound_duration - sound_duration) > LENGTH_TOLERANCE:
        raise FfmpegError(
            f"ffmpeg wrote {found.frames} frames and {found.sound_duration:.2f} s of sound, "
            f"not {frames} and {sound_duration:.2f} s. Is the disk full?"
        )
