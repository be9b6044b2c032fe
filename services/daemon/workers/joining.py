"""A worker's task for a weekly reel: join finished films, which may differ in size and frame rate."""

import shutil
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import ffmpeg

from fragreel.core.files import replacing
from fragreel.renderer.base.ffmpeg import Graph, file_url, probe, run
from fragreel.renderer.output.encoding import X264_AGAIN, encoded
from fragreel.renderer.output.reel import chapters_of, write_reel
from fragreel.renderer.output.transitions import ReelPart
from fragreel.services.daemon.workers.clips import with_small_copies
from fragreel.services.daemon.workers.orders import Order, Result
from fragreel.services.store.clips import ChapterMark, Clip, ClipKind
from fragreel.services.store.data_folder import DataFolder

VIDEO, THUMBNAIL = "weekly.mp4", "weekly.jpg"
SAMPLE_RATE = 48_000


def join_weekly_reel(order: Order, data: DataFolder) -> Result:
    """The paths of the order's `films_to_join` start at the folder of all matches."""
    out, fps, clips = data.films(order.key), order.films.fps, list(order.films_to_join.values())
    if not clips:
        return Result()
    out.mkdir(parents=True, exist_ok=True)
    for abandoned in out.glob(".parts*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with TemporaryDirectory(prefix=".parts", dir=out) as scratch, replacing(out / VIDEO) as draft:
        parts, sounds, wav = [], [], Path(scratch, "sound.wav")
        for index, clip in enumerate(clips):
            film = ffmpeg.input(file_url(data.matches / clip.video))
            picture, path = _fitted(film.video, order.films.size, fps), Path(scratch, f"{index}.mp4")
            run(encoded(picture, X264_AGAIN[order.films.quality], file_url(path)), 20 * clip.duration)
            parts.append(part := ReelPart(path, clip.title, probe(path).frames))
            sound = film.audio.filter("aresample", SAMPLE_RATE).filter("apad")
            sounds.append(sound.filter("atrim", end_sample=round(part.frames / fps * SAMPLE_RATE)))
        run(ffmpeg.concat(*sounds, v=0, a=1).output(file_url(wav)), sum(clip.duration for clip in clips))
        write_reel(parts, fps, wav, draft)
    if clips[0].thumbnail:
        shutil.copyfile(data.matches / clips[0].thumbnail, out / THUMBNAIL)
    chapters = chapters_of(parts, fps)
    reel = Clip(
        title=order.title,
        description=" ".join(f"{number}. {clip.title}." for number, clip in enumerate(clips, 1)),
        pattern=ClipKind.WEEKLY,
        kind=ClipKind.WEEKLY,
        score=min(clip.score for clip in clips),
        players=tuple(dict.fromkeys(chain(*(clip.players for clip in clips)))),
        aliases=tuple(dict.fromkeys(chain(*(clip.aliases for clip in clips)))),
        named=tuple(dict.fromkeys(chain(*(clip.named or () for clip in clips)))),
        duration=chapters[-1].end,
        size=order.films.size,
        video=VIDEO,
        thumbnail=THUMBNAIL if clips[0].thumbnail else "",
        chapters=tuple(ChapterMark(chapter.start, chapter.title) for chapter in chapters),
        holds=tuple(order.films_to_join),
    )
    return Result(stories=1, clips=tuple(with_small_copies([reel], out, order.small_bytes)))


def _fitted(video: Graph, size: tuple[int, int], fps: int) -> Graph:
    """With bars if it has another shape."""
    video = video.filter("fps", fps).filter("scale", *size, force_original_aspect_ratio="decrease")
    return video.filter("pad", *size, -1, -1).filter("setsar", 1)
