"""Adds voices up into samples."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fragreel.core.compiling import compiled
from fragreel.core.geometry import Floats
from fragreel.quake2.assets.sounds import Samples
from fragreel.renderer.sound.listening import Voice
from fragreel.renderer.sound.spool import BLOCK, RATE, Block

DECLICK = 0.006
"""Seconds over which a voice that is cut into or cut off rises or falls."""


@compiled
def _play(
    samples: Samples,
    looping: bool,
    times: Floats,
    progress: Floats,
    gains: Floats,
    rise: float,
    end: float,
    first: int,
    out: Block,
) -> None:
    """Add a voice to `out`, which begins at sample `first`. It is at full strength from `rise` to `end`."""
    key, last = 0, len(times) - 1
    for index in range(len(out)):
        time = (first + index) / RATE
        while key < last and times[key + 1] <= time:
            key += 1
        following = min(key + 1, last)
        share = max(time - times[key], 0) / (times[following] - times[key]) if key < last else 0.0
        place = (progress[key] + (progress[following] - progress[key]) * share + max(time - times[last], 0)) * RATE
        whole = int(place)
        if looping:
            before, after = samples[whole % len(samples)], samples[(whole + 1) % len(samples)]
        else:
            before, after = (
                samples[min(max(whole, 0), len(samples) - 1)],
                samples[min(max(whole + 1, 0), len(samples) - 1)],
            )
        wave = (before + (after - before) * (place - whole)) * min(1, 1 + min(time - rise, end - time) / DECLICK)
        for ear in range(2):
            out[index, ear] += wave * (gains[key, ear] + (gains[following, ear] - gains[key, ear]) * share)


def _add(voice: Voice, block: Block, first: int) -> None:
    low = max(math.ceil(voice.start * RATE), first)
    high = min(int((voice.end + DECLICK) * RATE), first + len(block))
    if high > low:
        # A sound that starts from its own beginning keeps its attack.
        rise = voice.start + (DECLICK if voice.looping or voice.progress[0] > 0 else 0.0)
        keys = voice.times, voice.progress, voice.gains
        _play(voice.samples, voice.looping, *keys, rise, voice.end, low, block[low - first : high - first])


def mixed(voices: Sequence[Voice], length: int) -> Iterator[Block]:
    """`length` samples, which may pass full scale."""
    for first in range(0, length, BLOCK):
        block = np.zeros((min(BLOCK, length - first), 2), np.float32)
        for voice in voices:
            if voice.start * RATE < first + BLOCK and (voice.end + DECLICK) * RATE > first:
                _add(voice, block, first)
        yield block
