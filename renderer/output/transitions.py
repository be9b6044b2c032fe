"""The pictures of a reel whose films meet in other ways than through black.

Each film is made once, with its fades. Its edges, the few frames that those darken, are drawn again without them.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np

from fragreel.core.tracks import Track
from fragreel.renderer.base.ffmpeg import check, decoded, feed, file_url
from fragreel.renderer.base.pixels import Image, Size
from fragreel.renderer.base.yuv import i420
from fragreel.renderer.output.encoding import Encoder, encoded, faded_frames, piped_i420
from fragreel.renderer.output.films import VideoOptions, pictures
from fragreel.renderer.studio import Studio

Transition = Literal["cut", "fade", "dissolve", "flash"]

SECONDS = {"dissolve": 0.35, "flash": 0.25}
_EDGES = Encoder("libx264", {"preset": "ultrafast", "qp": 20})
_WHITE, _GREY = 235, 128


class ReelPart(NamedTuple):
    """One film of a reel. All have the same size and frame rate.

    It fills `frames` of the reel: `slip` more than its own, by holding its last or dropping some, to keep to a beat.
    `transition` leads into it. Any but a fade needs the `edges` of the films on both sides.
    """

    video: Path
    title: str
    frames: int
    transition: Transition = "fade"
    edges: Path | None = None
    slip: int = 0


def write_edges(track: Track, studio: Studio, mp4: Path, options: VideoOptions) -> None:
    head, tail = faded_frames(track.frame_count, track.fps)
    wanted = {*range(head), *range(track.frame_count - tail, track.frame_count)} or {0}
    frames = (i420(picture).data for picture in pictures(track, studio, options, only=wanted))
    feed(encoded(piped_i420(options.size, track.fps), _EDGES, file_url(mp4)), frames)
    check(mp4, len(wanted))


def fading(parts: Sequence[ReelPart]) -> list[tuple[bool, bool]]:
    """Whether each part fades in, and out. A reel starts and ends on a fade."""
    joins = [True, *(part.transition == "fade" for part in parts[1:]), True]
    return list(pairwise(joins))


def planes_of(video: Path, size: Size) -> Iterator[Image]:
    """Its frames in yuv420p."""
    with closing(decoded(video, size[0] * size[1] * 3 // 2)) as frames:
        yield from (np.frombuffer(frame, np.uint8) for frame in frames)


def reel_frames(parts: Sequence[ReelPart], size: Size, fps: int) -> Iterator[Image]:
    frame = white = np.repeat(np.array([_WHITE, _GREY], np.uint8), [size[0] * size[1], size[0] * size[1] // 2])
    for part, (fades_in, fades_out) in zip(parts, fading(parts), strict=True):
        count, over = part.frames - part.slip, white if part.transition == "flash" else frame
        head, tail = faded_frames(count, fps)
        edges = list(planes_of(part.edges, size)) if part.edges else []
        plain = dict(zip(range(head * (not fades_in)), edges, strict=False))
        plain |= zip(range(count - tail * (not fades_out), count), edges[head:], strict=False)
        blending = 0 if fades_in else round(SECONDS.get(part.transition, 0) * fps)
        own = (plain.get(number, one) for number, one in enumerate(planes_of(part.video, size)))
        for number, one in enumerate(islice(chain(own, [None] * part.slip), part.frames)):
            frame = frame if one is None else one
            share = min((number + 1) / (blending + 1), 1.0)
            yield frame if share == 1 else np.ravel(cv2.addWeighted(frame, share, over, 1 - share, 0)).view(np.uint8)
