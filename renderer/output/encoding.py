"""The edit (Dominguez 2010, section 3.6): pictures and a soundtrack into an MP4 that plays anywhere."""

import math
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import ffmpeg

from fragreel.core.compiling import cores
from fragreel.renderer.base.ffmpeg import FfmpegError, Graph, Stop, feed, feeding, file_url, piped
from fragreel.renderer.base.pixels import Image, Size
from fragreel.renderer.base.yuv import COLOUR_TAGS, dimmed, i420

FADE_IN, FADE_OUT = 0.25, 0.4
"""Seconds. Short, since chat programs show a video's opening as its preview."""

BACKLOG_BYTES = 8 << 20
"""How far the encoder may fall behind, so that it has work in hand whenever the drawing leaves a core idle."""

CORES_PER_LIGHT_THREAD, LEAST_THREADS, MOST_THREADS = 2, 2, 8
KEY_FRAME_SECONDS = 4
AAC = {"acodec": "aac", "audio_bitrate": "160k", "aac_coder": "fast"}
MP4 = {"format": "mp4", "movflags": "+faststart"}


@dataclass(frozen=True)
class Encoder:
    """One of ffmpeg's H.264 encoders with its options. One that `uploads` takes its frames in the GPU's memory.

    One that is `light` beside the drawing gets a thread for every few cores, and two on two, so that it can catch
    up. Its own choice, more threads than cores, costs a fifth more CPU.
    """

    codec: str
    options: Mapping[str, str | int] = field(hash=False)
    uploads: bool = False
    light: bool = False


_NO_LOOKAHEAD = "bframes=0:weightp=0:scenecut=0:partitions=i8x8:ipratio=1.8"
"""With a fixed quantiser and no search for cuts, x264 needs no look ahead, which would take a fifth more time."""
_KEEP_TEXTURE = "dct-decimate=0:deadzone-inter=16:deblock=-2,-2"
"""At a coarse quantiser, x264 would otherwise smooth the faint detail of dark walls away."""

X264 = {
    "draft": Encoder("libx264", {"preset": "ultrafast", "crf": 26}),
    "default": Encoder(
        "libx264", {"preset": "superfast", "qp": 30, "x264-params": f"{_NO_LOOKAHEAD}:{_KEEP_TEXTURE}"}, light=True
    ),
    "high": Encoder("libx264", {"preset": "medium", "crf": 18}),
}
"""By quality. `benchmarks/encoders.py` measures the default against x264's presets."""

X264_AGAIN = X264 | {"default": Encoder("libx264", {"preset": "veryfast", "crf": 22})}
"""For pictures that have been encoded once, and should lose no more."""

HARDWARE = (
    Encoder("h264_nvenc", {"preset": "p5", "rc": "vbr", "cq": 24, "b:v": 0}),
    Encoder("h264_videotoolbox", {"q:v": 62}),
    Encoder("h264_qsv", {"global_quality": 23}),
    Encoder("h264_amf", {"rc": "cqp", "qp_i": 22, "qp_p": 24}),
    Encoder("h264_vaapi", {"qp": 23, "init_hw_device": "vaapi"}, uploads=True),
)


def options_of(encoder: Encoder) -> dict[str, str | int]:
    """All that ffmpeg is told about an encoder on this machine."""
    count = min(max(cores() // CORES_PER_LIGHT_THREAD, LEAST_THREADS), MOST_THREADS, cores())
    threads = {"threads": count} if encoder.light else {}
    return {"vcodec": encoder.codec, **encoder.options, **threads}


def piped_i420(size: Size, fps: int) -> Graph:
    return piped("yuv420p", size, fps, **COLOUR_TAGS)


def encoded(video: Graph, encoder: Encoder, *rest: Graph | str, **options: str | int) -> Graph:
    if encoder.uploads:
        video = video.filter("format", "nv12").filter("hwupload")
    return ffmpeg.output(video, *rest, **options_of(encoder), **COLOUR_TAGS, **options)


def _works(encoder: Encoder, size: Size) -> bool:
    """ffmpeg lists encoders for hardware that is not there, so the only test is to try."""
    try:
        feed(encoded(piped_i420(size, 30), encoder, "-", format="null"), [memoryview(bytes(size[0] * size[1] * 3))])
    except FfmpegError:
        return False
    return True


@cache
def hardware_encoder(size: Size) -> Encoder | None:
    """The first hardware encoder that can encode a picture of this size on this machine."""
    return next((encoder for encoder in HARDWARE if _works(encoder, size)), None)


def fades(duration: float) -> tuple[float, float]:
    """The seconds of fade at the start and at the end of a film, which a very short one shortens."""
    return min(FADE_IN, duration / 4), min(FADE_OUT, duration / 4)


def faded_frames(count: int, fps: int) -> tuple[int, int]:
    """How many of a film's first and last frames are darkened."""
    fade_in, fade_out = fades(count / fps)
    return round(fade_in * fps), round(fade_out * fps)


def encode(pictures: Iterable[Image], count: int, size: Size, fps: int, wav: Path, encoder: Encoder, mp4: Path) -> None:
    """Write `count` RGB or RGBA pictures, faded from and to black, with their sound."""
    with encoding(pictures, count, size, fps, wav, encoder, mp4):
        pass


def encoding(
    pictures: Iterable[Image], count: int, size: Size, fps: int, wav: Path, encoder: Encoder, mp4: Path
) -> AbstractContextManager[Stop]:
    """Like `encode`, with a block that runs while the encoder catches up."""
    video, sound = piped_i420(size, fps), ffmpeg.input(file_url(wav)).audio
    graph = encoded(video, encoder, sound, file_url(mp4), g=KEY_FRAME_SECONDS * fps, **AAC, **MP4)
    backlog = max(BACKLOG_BYTES // (size[0] * size[1] * 3 // 2), 2)
    frames = (dimmed(i420(picture), _brightness(frame, count, fps)).data for frame, picture in enumerate(pictures))
    return feeding(graph, frames, backlog)


def _brightness(frame: int, count: int, fps: int) -> float:
    """ffmpeg's own fades would copy every frame of the film."""
    ends = zip((frame, count - 1 - frame), faded_frames(count, fps), strict=True)
    return math.prod(max(inward, 0) / length for inward, length in ends if length and inward < length)
