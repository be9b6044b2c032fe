"""Writes takes for an editor: no fades and no captions, in a codec made for cutting, with the sound as a WAV."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

from fragreel.core.files import replacing
from fragreel.core.tracks import Track
from fragreel.renderer.base.ffmpeg import check, feed, file_url, piped
from fragreel.renderer.base.pixels import Size
from fragreel.renderer.base.yuv import COLOUR_TAGS
from fragreel.renderer.output.films import Progress, VideoOptions, pictures
from fragreel.renderer.output.soundtrack import game_sound
from fragreel.renderer.sound.mastering import mastered
from fragreel.renderer.sound.spool import spooled, write_wav
from fragreel.renderer.studio import Studio

GAIN = -6.0
"""dB, the same for every take, so that they cut together. It leaves the limiter little to do."""
PRORES_HQ = {"vcodec": "prores", "profile:v": 3, "pix_fmt": "yuv422p10le"}
FFV1 = {"vcodec": "ffv1", "level": 3, "g": 1, "pix_fmt": "bgr0"}

_RGB_TAGS = {"color_primaries": "bt709", "color_trc": "bt709", "color_range": "pc"}


@dataclass(frozen=True)
class Footage:
    """`codec` is ProRes 422 HQ in QuickTime or FFV1 in Matroska. `handles` are seconds; `fps` None is the film's."""

    codec: Literal["prores", "lossless"] = "prores"
    fps: float | None = None
    handles: float = 1.0

    @property
    def suffix(self) -> str:
        return ".mov" if self.codec == "prores" else ".mkv"

    def rate(self, film_fps: int) -> Fraction:
        """Frames a second, where 23.976, 29.97 and the like stand for television's exact rates."""
        fps = self.fps or film_fps
        television = Fraction(round(fps) * 1000, 1001)
        return (
            television
            if fps != round(fps) and abs(fps - float(television)) < 0.005
            else Fraction(round(fps * 1000), 1000)
        )


def write_take(take: Track, studio: Studio, path: Path, size: Size, footage: Footage, progress: Progress) -> None:
    video = piped("rgb24", size, footage.rate(take.fps))
    with replacing(path) as draft:
        if footage.codec == "prores":
            video = video.filter("scale", out_color_matrix="bt709", out_range="tv")
            codec, tags = PRORES_HQ, COLOUR_TAGS
        else:
            codec, tags = FFV1, _RGB_TAGS
        # The container takes its tags from the options, but ProRes, and ffmpeg 7 and later, from the frames.
        on_frames = {name.replace("color_range", "range"): value for name, value in tags.items()}
        graph = video.filter("setparams", **on_frames).output(file_url(draft), **codec, **tags)
        frames = pictures(take, studio, VideoOptions(size, captions=False, outlines=False), progress)
        feed(graph, (picture.reshape(-1).data for picture in frames))
        check(draft, take.frame_count, is_mp4=False)


def write_take_sound(take: Track, studio: Studio, wav: Path, footage: Footage) -> None:
    with replacing(wav) as draft, spooled(game_sound(take, studio, float(footage.rate(take.fps)))) as sound:
        write_wav(draft, mastered(sound, GAIN))
