"""A worker's task for a weekly reel: join finished films, which may differ in size and frame rate."""

import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import ffmpeg
import numpy as np
from PIL import Image, ImageFilter, ImageOps

from fragreel.core.files import replacing
from fragreel.renderer.base.ffmpeg import Graph, file_url, probe, run
from fragreel.renderer.captions import plates
from fragreel.renderer.captions.branding import accent_of, brand_mark
from fragreel.renderer.captions.layout import CARD_TITLE, GAP, MARGIN, CaptionLayout
from fragreel.renderer.captions.typesetting import column, fitted
from fragreel.renderer.output.encoding import X264_AGAIN, encoded
from fragreel.renderer.output.reel import chapters_of, write_reel
from fragreel.renderer.output.transitions import ReelPart
from fragreel.services.daemon.workers.clips import with_small_copies
from fragreel.services.daemon.workers.orders import Order, Result
from fragreel.services.store.clips import ChapterMark, Clip, ClipKind
from fragreel.services.store.data_folder import DataFolder

VIDEO, THUMBNAIL = "weekly.mp4", "weekly.jpg"
SAMPLE_RATE = 48_000
CARD_SECONDS, FADE_SECONDS = 2.5, 0.3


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
        films = [ffmpeg.input(file_url(data.matches / clip.video)) for clip in clips]
        (cover := _title_card(order, data, clips[0])).save(card := Path(scratch, "card.png"))
        still = ffmpeg.input(file_url(card), format="image2", pattern_type="none", loop=1, t=CARD_SECONDS).video
        opening = still.filter("fade", "out", st=CARD_SECONDS - FADE_SECONDS, d=FADE_SECONDS)
        silence = ffmpeg.input("anullsrc", format="lavfi", t=CARD_SECONDS).audio
        pieces = [(one.video, one.audio, clip.title, clip.duration) for one, clip in zip(films, clips, strict=True)]
        for index, (video, audio, title, seconds) in enumerate(
            [(opening, silence, order.title, CARD_SECONDS), *pieces]
        ):
            picture, path = _fitted(video, order.films.size, fps), Path(scratch, f"{index}.mp4")
            run(encoded(picture, X264_AGAIN[order.films.quality], file_url(path)), 20 * seconds)
            parts.append(part := ReelPart(path, title, probe(path).frames))
            sound = audio.filter("aresample", SAMPLE_RATE).filter("apad")
            sounds.append(sound.filter("atrim", end_sample=round(part.frames / fps * SAMPLE_RATE)))
        run(ffmpeg.concat(*sounds, v=0, a=1).output(file_url(wav)), sum(clip.duration for clip in clips))
        write_reel(parts, fps, wav, draft)
    cover.save(out / THUMBNAIL, quality=90)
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
        thumbnail=THUMBNAIL,
        chapters=tuple(ChapterMark(one.start if index else 0.0, one.title) for index, one in enumerate(chapters[1:])),
        holds=tuple(order.films_to_join),
    )
    return Result(stories=1, clips=tuple(with_small_copies([reel], out, order.small_bytes)))


def _title_card(order: Order, data: DataFolder, best: Clip) -> Image.Image:
    """The reel's title and the community's logo, over a blur of its best play."""
    size, brand = order.films.size, order.brand_in(data)
    backdrop = Image.new("RGB", size)
    with suppress(OSError), Image.open(data.matches / best.thumbnail) as thumbnail:
        untitled = thumbnail.convert("RGB").crop((0, thumbnail.height // 3, *thumbnail.size))
        backdrop = ImageOps.fit(untitled, size).filter(ImageFilter.GaussianBlur(min(size) / 30))
    pixels, picture = CaptionLayout.of(size).pixels, np.array(backdrop) // 2
    room = size[0] - 2 * pixels(MARGIN), size[1] - 2 * pixels(MARGIN)
    lines = plates.title(order.title, pixels(CARD_TITLE), room[0], 3, accent_of(brand))
    logo = brand_mark(brand and replace(brand, name=""), pixels(CARD_TITLE))  # The title says whose it is.
    words = fitted(column([*filter(None, [logo]), *lines], pixels(GAP)), room)
    words.draw(picture, (size[0] - words.width) / 2, (size[1] - words.height) / 2)
    return Image.fromarray(picture)


def _fitted(video: Graph, size: tuple[int, int], fps: int) -> Graph:
    """With bars if it has another shape."""
    video = video.filter("fps", fps).filter(
        "scale", *size, force_original_aspect_ratio="decrease", out_color_matrix="bt709"
    )
    return video.filter("format", "yuv420p").filter("pad", *size, -1, -1).filter("setsar", 1)
