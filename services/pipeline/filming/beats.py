"""A song's beats, found once and then kept in the user's cache."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from pydantic import TypeAdapter

from fragreel.core.errors import FragreelError, InputError
from fragreel.core.files import cache_folder, read_text, write_text
from fragreel.renderer.sound.music import check_music, mono_samples
from fragreel.services.output.manifest import file_digest

log = logging.getLogger(__name__)

BEATS_VERSION = 1
"""Raise it when the beats that are found change."""
LONGEST_SONG = 20 * 60.0
"""Seconds of a file that are listened to."""


class MissingExtraError(FragreelError):
    """librosa is not installed."""


@dataclass(frozen=True)
class Pulse:
    """`beats` are seconds into a song that lasts so many `seconds`."""

    beats: tuple[float, ...]
    seconds: float

    def played(self, start: float, until: float) -> list[float]:
        """The beats as they are heard up to `until`, when the song plays from `start` over and over."""
        once = [max(beat - start, 0.0) for beat in self.beats if beat >= start - 0.005]

        def heard() -> Iterator[float]:
            for turn in count() if self.seconds < LONGEST_SONG else [0]:
                yield from (turn * (self.seconds - start) + beat for beat in once)

        return list(takewhile(lambda beat: beat <= until, heard())) if once and self.seconds - start > 0.1 else []


def pulse_of(song: Path) -> Pulse:
    check_music(song)
    stored = cache_folder() / "beats" / f"{file_digest(song)}-{BEATS_VERSION}.json"
    with suppress(InputError, ValueError):
        return TypeAdapter(Pulse).validate_json(read_text(stored))
    log.info("Finding the beats of %s. The first song after installing takes half a minute more.", song.name)
    try:
        from fragreel.renderer.sound import beats
    except ImportError:
        raise MissingExtraError(
            'finding beats needs librosa, the extra `beats`. In Fragreel\'s folder, run: pip install ".[beats]"'
        ) from None
    samples = mono_samples(song, LONGEST_SONG, beats.RATE)
    pulse = Pulse(tuple(beats.beats_in(samples).round(4).tolist()), len(samples) / beats.RATE)
    with suppress(OSError):
        write_text(stored, TypeAdapter(Pulse).dump_json(pulse).decode())
    return pulse


def beats_of(song: Path) -> tuple[float, ...]:
    """Seconds into the file. None, if it has no beat."""
    return pulse_of(song).beats
