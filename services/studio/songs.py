"""The songs on offer. A file counts as one by what is in it: a playlist could name any other file."""

import re
import threading
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from filecmp import cmp
from itertools import count, islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np
from starlette.concurrency import run_in_threadpool

from fragreel.core.errors import InputError, LimitError
from fragreel.core.files import MEGABYTE
from fragreel.renderer.sound.music import check_music, mono_samples
from fragreel.services.base.processes import Progress
from fragreel.services.pipeline.filming.beats import LONGEST_SONG, MissingExtraError, Pulse, pulse_of
from fragreel.services.pipeline.frags.cache import file_stamp
from fragreel.services.studio.access import Access, real
from fragreel.services.studio.worker import WarmWorker

SUFFIXES = (".mp3", ".ogg", ".oga", ".opus", ".flac", ".m4a", ".aac", ".wav")
MAX_SONG_BYTES = 200 * MEGABYTE
MOST_LISTED = 500
_GAME_SOUNDS = {"sound", "players"}
_PEAKS, _PEAK_RATE = 1500, 4000


class HeardSong(NamedTuple):
    """`peaks` are its loudness from 0 to 1, at even steps. `remark` says why its beats could not be looked for."""

    pulse: Pulse
    peaks: list[float]
    remark: str = ""

    @property
    def tempo(self) -> float | None:
        beats = self.pulse.beats
        return 60 / float(np.median(np.diff(beats))) if len(beats) > 1 else None


def _heard(song: Path, _: Progress) -> HeardSong:
    check_music(song)
    samples = mono_samples(song, LONGEST_SONG, _PEAK_RATE)
    loudness = np.array([np.std(part) for part in np.array_split(samples, min(_PEAKS, len(samples)))])
    peaks = (loudness / max(loudness.max(), 1e-6)).astype(float).round(2).tolist()
    try:
        return HeardSong(pulse_of(song), peaks)
    except MissingExtraError as error:
        return HeardSong(Pulse((), len(samples) / _PEAK_RATE), peaks, f"Kills will not be on the beat, since {error}")


class Listener:
    """Listens to each song once, in a process that ends afterwards, since librosa takes much memory."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._songs: dict[object, HeardSong] = {}

    def heard(self, song: Path) -> HeardSong:
        if (stamp := file_stamp(song)) not in self._songs:
            with self._lock:
                if stamp not in self._songs:
                    with closing(WarmWorker()) as worker:
                        self._songs[stamp] = worker.run(_heard, song)
        return self._songs[stamp]


def songs_in(access: Access) -> list[Path]:
    def found() -> Iterator[Path]:
        for root in reversed(access.roots):
            for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
                is_song = path.suffix.lower() in SUFFIXES and _GAME_SOUNDS.isdisjoint(path.relative_to(root).parts)
                if is_song and not path.name.startswith(".") and path.is_file() and access.allows(path):
                    yield path

    return list(dict.fromkeys(islice(found(), MOST_LISTED)))


def _names_for(name: str) -> Iterator[str]:
    """Safe on every system: the first as like `name` as can be, and then numbered."""
    given = PureWindowsPath(name)
    stem = re.sub(r"[^\w ()&,'!+-]", "_", given.stem)[:50].strip() or "song"
    stem += "_" * bool(re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", stem))
    suffix = given.suffix.lower() if given.suffix.lower() in SUFFIXES else ".audio"
    return (f"{stem}{suffix}" if number == 1 else f"{stem} {number}{suffix}" for number in count(1))


async def keep_song(access: Access, name: str, chunks: AsyncIterator[bytes]) -> Path:
    """Copy a song from the browser into the cut's own folder for songs. It replaces no file."""
    folder = access.checked(access.song_folder)
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{uuid.uuid4().hex[:12]}.part"
    try:
        with draft.open("xb") as file:
            async for chunk in chunks:
                if file.tell() + len(chunk) > MAX_SONG_BYTES:
                    raise LimitError(f"this is over {MAX_SONG_BYTES // MEGABYTE} MB. Give it as MP3 or Ogg.")
                file.write(chunk)
        await run_in_threadpool(check_music, draft)
        places = (folder / one for one in _names_for(name))
        free = (one for one in places if real(one) == one and (not one.exists() or cmp(one, draft, shallow=False)))
        return draft.replace(next(free))
    except InputError as error:
        raise InputError(error.message, name) from None
    finally:
        draft.unlink(missing_ok=True)
