"""Lays the user's own music under a film's sound."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import ffmpeg
import numpy as np
from numpy.typing import NDArray

from fragreel.core.errors import InputError
from fragreel.renderer.base.ffmpeg import FfmpegError, file_url, run
from fragreel.renderer.sound.mastering import MOST_GAIN, TARGET, faded, levels_of
from fragreel.renderer.sound.spool import BLOCK, RATE, Block, Spool, spooled

BELOW_GAME = 6.0
"""How much quieter the music is than the game, in loudness units."""

FADE_IN, FADE_OUT = 0.005, 1.5
DUCK = 7.0
"""dB by which the music gives way to a pay-off."""

_DUCKING = ((-0.2, 0.0, 0.5, 1.1), (0.0, 1.0, 1.0, 0.0))  # seconds from a pay-off; the share of the ducking then
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,eac3,flac,flv,libgme,libmodplug,libopenmpt,matroska,mov,mp3,mpc,mpc8,"
    "mpeg,mpegts,ogg,oma,rm,shn,tak,tta,voc,w64,wav,wv"
)
"""Those that hold their own sound. A playlist would have ffmpeg open other files."""


@dataclass(frozen=True)
class Music:
    """A file from `start` seconds on, over and over. A film begins `played` seconds into that."""

    file: Path
    start: float = 0.0
    volume: float = 1.0
    played: float = 0.0


@contextmanager
def _decoded(file: Path, start: float, seconds: float, rate: int = RATE, channels: int = 2) -> Iterator[Path]:
    """Raw floats. It decodes from the top, since seeking in an MP3 is not exact."""
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder) / "music"
        sound = ffmpeg.input(file_url(file), protocol_whitelist="file", format_whitelist=_FORMATS)["a:0"]
        span = {"ss": f"{start:.6f}", "t": f"{seconds:.3f}"}
        run(sound.output(file_url(raw), format="f32le", ac=channels, ar=rate, **span), start + seconds)
        yield raw


def mono_samples(file: Path, seconds: float, rate: int) -> NDArray[np.float32]:
    """The first seconds of a file."""
    with _decoded(file, 0.0, seconds, rate, 1) as raw:
        return np.asarray(np.nan_to_num(np.fromfile(raw, "<f4"), posinf=0.0, neginf=0.0))


def check_music(music: Path, start: float = 0.0) -> None:
    """Refuse a file with no sound in it, or none from `start` on, before any time is spent on pictures."""
    if not music.is_file():
        raise InputError("there is no such music file.", music)
    try:
        with _decoded(music, start, 0.1) as raw:
            if raw.stat().st_size:
                return
    except FfmpegError:
        start = 0.0
    if start:
        raise InputError(f"this music is over by {start:g} seconds. Start it earlier.", music)
    raise InputError("ffmpeg finds no sound in this file. Give music as MP3, Ogg, FLAC, M4A or WAV.", music)


def _looped(music: Music, length: int) -> Iterator[Block]:
    with _decoded(music.file, music.start, music.played + length / RATE + 0.1) as raw, raw.open("rb") as file:
        song = Spool(file)
        first = round(music.played * RATE)
        for at in range(first, first + length, BLOCK):
            yield song.cycled(at, min(BLOCK, first + length - at))


def over_music(game: Spool, music: Music, payoffs: Sequence[float] = ()) -> Iterator[Block]:
    """The sum of the music and of game sound that is at the target loudness. It needs mastering again.

    The music dips at each of the `payoffs`, which are seconds into the film.
    """
    with spooled(_looped(music, game.length)) as tune:
        gain = music.volume * 10 ** (min(TARGET - BELOW_GAME - levels_of(tune).loudness, MOST_GAIN) / 20)
        blocks = faded(tune, game.length, FADE_IN, min(FADE_OUT, game.length / RATE / 2))
        for second, (block, under) in enumerate(zip(game, blocks, strict=True)):
            times = (second * BLOCK + np.arange(len(block))) / RATE
            near = (np.interp(times - at, *_DUCKING) for at in payoffs if abs(times[0] - at) < 3)
            ducking = np.max([np.zeros(len(block)), *near], axis=0)
            yield block + under * (gain * 10 ** (-DUCK * ducking / 20)).astype(np.float32)[:, None]
