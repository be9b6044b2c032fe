"""Joins finished films into one with chapters. Where they meet through black, their pictures are only copied."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import ffmpeg

from fragreel.renderer.base.ffmpeg import check, feed, file_url, probe, run
from fragreel.renderer.output.encoding import AAC, KEY_FRAME_SECONDS, MP4, X264_AGAIN, encoded, piped_i420
from fragreel.renderer.output.films import Progress
from fragreel.renderer.output.shrinking import Picture, write_within
from fragreel.renderer.output.transitions import ReelPart as ReelPart
from fragreel.renderer.output.transitions import fading, reel_frames


@dataclass(frozen=True)
class Chapter:
    """From `start` to `end`, in seconds of the reel."""

    title: str
    start: float
    end: float


def chapters_of(parts: Sequence[ReelPart], fps: int) -> tuple[Chapter, ...]:
    edges = [round(frame / fps, 3) for frame in accumulate((part.frames for part in parts), initial=0)]
    return tuple(Chapter(part.title, *span) for part, span in zip(parts, pairwise(edges), strict=True))


def _playlist_entry(part: ReelPart, fps: int) -> str:
    quoted = file_url(part.video).replace("'", "'\\''")
    return f"file '{quoted}'\nduration {part.frames / fps:.6f}\n"


def _metadata_entry(chapter: Chapter) -> str:
    # ffmpeg takes a backslash at the end of a line to continue it, even one that is escaped.
    title = re.sub(r"[=;#\\]", r"\\\g<0>", " ".join(chapter.title.split())) + " " * chapter.title.strip().endswith("\\")
    return (
        f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={chapter.start * 1000:.0f}\nEND={chapter.end * 1000:.0f}\ntitle={title}\n"
    )


def write_reel(
    parts: Sequence[ReelPart],
    fps: int,
    wav: Path,
    mp4: Path,
    quality: str = "default",
    limit: int | None = None,
    progress: Progress = lambda *_: None,
) -> None:
    """`wav` is the sound of the whole reel. Joining the parts' own AAC would add a gap at every join.

    The file takes at most `limit` bytes.
    """
    frames, size = sum(part.frames for part in parts), probe(parts[0].video).size
    picture = Picture(partial(reel_frames, parts, size, fps), frames, size, fps)
    with tempfile.TemporaryDirectory() as folder:
        playlist, metadata = Path(folder) / "playlist", Path(folder) / "metadata"
        entries = map(_metadata_entry, chapters_of(parts, fps))
        metadata.write_bytes("".join((";FFMETADATA1\n", *entries)).encode(errors="replace"))
        # ffmpeg-python drops an input that gives no stream, so this one is asked for streams that it need not have.
        others = [ffmpeg.input(file_url(wav)).audio, ffmpeg.input(file_url(metadata), format="ffmetadata")["d?"]]
        if limit and sum(part.video.stat().st_size for part in parts) > limit:
            return write_within(limit, picture, others, mp4, progress)
        if all(map(all, fading(parts))) and not any(part.slip for part in parts):
            playlist.write_bytes("".join(_playlist_entry(part, fps) for part in parts).encode(errors="surrogateescape"))
            video = ffmpeg.input(file_url(playlist), format="concat", safe=0).video
            graph = ffmpeg.output(video, *others, file_url(mp4), vcodec="copy", **AAC, **MP4)
            # Left to itself, ffmpeg would delay the picture by the 21 ms with which the first part's AAC warms up.
            run(graph.global_args("-copyts"), frames / fps)
            progress(frames, frames)
        else:
            rest = {"g": KEY_FRAME_SECONDS * fps, **AAC, **MP4}
            graph = encoded(piped_i420(size, fps), X264_AGAIN[quality], *others, file_url(mp4), **rest)  # type: ignore[arg-type]
            feed(graph, picture.reported(progress))
        if limit and mp4.stat().st_size > limit:
            return write_within(limit, picture, others, mp4, progress)
    return check(mp4, frames, frames / fps)
