"""Encodes a film to fill a given number of bytes, in the size of picture that looks best at that rate."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ffmpeg

from fragreel.core.errors import InputError
from fragreel.core.files import MEGABYTE
from fragreel.renderer.base.ffmpeg import Graph, check, feed, file_url, probe
from fragreel.renderer.base.pixels import Image, Size
from fragreel.renderer.output.encoding import AAC, KEY_FRAME_SECONDS, MP4, Encoder, encoded, piped_i420
from fragreel.renderer.output.films import Progress
from fragreel.renderer.output.transitions import planes_of

PRESET = "faster"
BITS_A_PIXEL = 0.08
"""At 30 frames a second. With fewer, a smaller picture looks better than a blocky one."""

_SMALLEST = 90  # pixels on the shorter side
_SOUND = ((1500, 128), (700, 96), (300, 64), (120, 40), (60, 24), (0, 12))  # kbit/s: from so many in all, for the sound
_LEAST_VIDEO = 8_000  # bit/s
_INDEX_BYTES, _BYTES_A_FRAME, _BYTES_A_SECOND = 3000, 14, 200  # what the MP4 itself takes
_AIM, _FULL, _TRIES = 0.985, 0.93, 6  # shares of the limit; encodings


@dataclass(frozen=True)
class Picture:
    """A film's frames in yuv420p, which `frames` gives afresh each time."""

    frames: Callable[[], Iterator[Image]]
    count: int
    size: Size
    fps: int

    def reported(self, progress: Progress) -> Iterator[memoryview]:
        for done, frame in enumerate(self.frames(), 1):
            yield frame.data
            progress(done, self.count)


def _rates(limit: int, count: int, fps: int) -> tuple[float, int]:
    """Bits a second for the picture, and for the sound."""
    seconds = count / fps
    total = (limit * _AIM - _INDEX_BYTES - _BYTES_A_FRAME * count - _BYTES_A_SECOND * seconds) * 8 / seconds
    sound = next((1000 * rate for least, rate in _SOUND if total >= 1000 * least), 1000 * _SOUND[-1][1])
    return total - sound, sound


def check_room(limit: int, count: int, fps: int) -> None:
    """Refuse a limit that so many frames cannot be made to fit."""
    if _rates(limit, count, fps)[0] < _LEAST_VIDEO:
        raise _too_small(limit, count / fps)


def _too_small(limit: int, seconds: float) -> InputError:
    return InputError(
        f"{seconds:.0f} seconds of film cannot fit in {limit / MEGABYTE:.3g} MiB. Raise --max-megabytes, to "
        f"{max(seconds * 0.04, 2 * limit / MEGABYTE):.2g} or more for a fair picture, or make the film shorter."
    )


def size_for(rate: float, size: Size, fps: int) -> Size:
    """The largest picture of this shape that so many bits a second can keep sharp."""
    scale = math.sqrt(rate / (BITS_A_PIXEL * 30 * (fps / 30) ** 0.6 * size[0] * size[1]))
    scale = max(scale, _SMALLEST / min(size))
    if scale > 0.9:
        return size
    shorter = round(min(size) * scale / 18) * 18  # so that 16 by 9 comes out whole
    return 2 * round(size[0] * shorter / min(size) / 2), 2 * round(size[1] * shorter / min(size) / 2)


def write_shrunk(video: Path, limit: int, fps: int, mp4: Path, progress: Progress) -> None:
    """A finished film within `limit` bytes. One that fits as it is is copied."""
    if video.stat().st_size <= limit:
        shutil.copyfile(video, mp4)
    else:
        found = probe(video)
        picture = Picture(partial(planes_of, video, found.size), found.frames, found.size, fps)
        write_within(limit, picture, [ffmpeg.input(file_url(video)).audio], mp4, progress)


def write_within(limit: int, picture: Picture, others: list[Graph], mp4: Path, progress: Progress) -> None:
    """Two passes of x264, and the second again if it misses. `others` are the sound, and any chapters."""
    check_room(limit, picture.count, picture.fps)
    rate, sound_rate = _rates(limit, picture.count, picture.fps)
    size, seconds = size_for(rate, picture.size, picture.fps), picture.count / picture.fps
    sound = AAC | {"audio_bitrate": sound_rate} | ({"ac": 1, "ar": 24000} if sound_rate < 40_000 else {})
    with TemporaryDirectory() as folder:

        def encode(number: int, *rest: Graph | str, **options: str | int) -> None:
            frames = picture.reported(lambda done, count: progress((done - 1 + (number - 1) * count) // 2, count))
            video = piped_i420(picture.size, picture.fps).filter("scale", *size, flags="lanczos").filter("setsar", 1)
            passes = {"b:v": round(rate), "pass": number, "passlogfile": str(Path(folder) / "log")}
            encoder = Encoder("libx264", {"preset": PRESET, "g": KEY_FRAME_SECONDS * picture.fps} | passes)  # type: ignore[arg-type]
            feed(encoded(video, encoder, *rest, **options), frames)

        encode(1, "-", format="null")
        for attempt in range(_TRIES):
            encode(2, *others, file_url(mp4), **sound, **MP4)
            if (written := mp4.stat().st_size) <= limit and (attempt or written >= limit * _FULL):
                check(mp4, picture.count, seconds)
                return progress(picture.count, picture.count)
            spare = (limit * (_AIM - 0.02 * attempt) - written) * 8 / seconds
            rate = max(rate + min(spare, rate / 3), rate / 2, _LEAST_VIDEO / 2)
    raise _too_small(limit, seconds)
