"""Hand-made tracks, a studio with no walls and no OpenGL, and ways to read real output back."""

import json
import re
import subprocess
from types import SimpleNamespace

import numpy as np

from fragreel.core.tracks import Camera, Track
from fragreel.quake2.assets.gamefiles import GameFiles
from fragreel.renderer.sound.bank import SoundBank
from fragreel.renderer.sound.spool import RATE


def camera(frame=0, time=0.0, **changes):
    """At the origin, facing +X."""
    fields = {"shot": 0, "position": (0.0, 0.0, 24.0), "angles": (0.0, 0.0, 0.0), "fov": 90.0, "aspect": 16 / 9}
    return Camera(frame, float(time), **fields | changes)


def cameras(times, first=0, **changes):
    return [camera(frame, time, **changes) for frame, time in enumerate(times, first)]


def track(*shots, fps=10, **fields):
    return Track(fps, tuple(sorted((one for shot in shots for one in shot), key=lambda one: one.frame)), **fields)


def span(start, end, speed=1.0, fps=10):
    """Demo times, a frame apart."""
    return start + np.arange(round((end - start) / speed * fps)) * speed / fps


class OpenAir:
    """A stage that is empty, or has one wall across the X axis."""

    def __init__(self, wall=np.inf):
        self.wall = wall

    def trace(self, starts, ends, times, radius=0.0):
        return np.where(ends[..., 0] > self.wall, 0.5, 1.0)


def sound_studio(server, game=None, stage=None):
    files = GameFiles([game] if game else [])
    bsp = SimpleNamespace(models=[{"mins": np.array([-8.0, -108.0, 0.0]), "maxs": np.array([8.0, -92.0, 48.0])}] * 2)
    replay, stage = server.replay(), stage or OpenAir()
    return SimpleNamespace(replay=replay, level=server.level, bsp=bsp, stage=stage, sounds=SoundBank(files))


def _ffmpeg(path, *options):
    return subprocess.run(["ffmpeg", "-nostats", "-i", f"file:{path}", *options, "-"], capture_output=True, check=True)


def frames_of(path, size):
    raw = _ffmpeg(
        path, "-an", "-sws_flags", "accurate_rnd+full_chroma_int", "-f", "rawvideo", "-pix_fmt", "rgb24"
    ).stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, size[1], size[0], 3).astype(int)


def samples_of(path):
    return np.frombuffer(_ffmpeg(path, "-vn", "-f", "f32le", "-ac", "2", "-ar", str(RATE)).stdout, "<f4").reshape(-1, 2)


def loudness_of(path):
    """LUFS and true peak, by ffmpeg's own meter."""
    summary = _ffmpeg(path, "-vn", "-af", "ebur128=peak=true", "-f", "null").stderr.decode().rpartition("Summary")[2]
    return tuple(float(re.search(rf"{name}:\s+(\S+)", summary)[1]) for name in ("I", "Peak"))


def probed(path):
    """ffprobe's `video` and `audio` streams, and its `chapters`."""
    command = ["ffprobe", "-v", "error", "-show_streams", "-show_chapters", "-of", "json", f"file:{path}"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return SimpleNamespace(**{one["codec_type"]: one for one in found["streams"]}, chapters=found["chapters"])


def strength(samples, pitch):
    """The amplitude of one frequency in mono samples."""
    return 2 * abs(np.mean(samples * np.exp(2j * np.pi * pitch * np.arange(len(samples)) / RATE)))


def sine(pitch, seconds, amplitude=0.5, rate=RATE):
    return (amplitude * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def listed(folder):
    """The files of an output folder, but for the ledger and its lock."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(set(names) - {".fragreel/ledger.json", ".fragreel/lock"})
