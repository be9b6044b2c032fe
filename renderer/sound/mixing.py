"""Adds voices up into samples."""

from collections.abc import Iterator, Sequence

import numpy as np

from fragreel.renderer.sound.listening import Voice
from fragreel.renderer.sound.spool import BLOCK, RATE, Block

DECLICK = 0.006
"""Seconds over which a voice that is cut into or cut off rises or falls."""


def _add(voice: Voice, block: Block, first: int) -> None:
    low = max(int(np.ceil(voice.start * RATE)), first)
    high = min(int((voice.end + DECLICK) * RATE), first + len(block))
    if high <= low:
        return
    times = np.arange(low, high) / RATE
    places = (np.interp(times, voice.times, voice.progress) + np.maximum(times - voice.times[-1], 0)) * RATE
    whole = places.astype(np.intp)
    before, after = (voice.samples.take(at, mode="wrap" if voice.looping else "clip") for at in (whole, whole + 1))
    wave = before + (after - before) * (places - whole)
    # A sound that starts from its own beginning keeps its attack.
    cut_into = voice.looping or voice.progress[0] > 0
    edges = (voice.start - DECLICK, voice.start, voice.start + DECLICK, voice.end + DECLICK)
    wave *= np.minimum(np.interp(times, edges[1:3] if cut_into else edges[:2], (0, 1)), (edges[3] - times) / DECLICK)
    for ear in range(2):
        block[low - first : high - first, ear] += wave * np.interp(times, voice.times, voice.gains[:, ear])


def mixed(voices: Sequence[Voice], length: int) -> Iterator[Block]:
    """`length` samples, which may pass full scale."""
    for first in range(0, length, BLOCK):
        block = np.zeros((min(BLOCK, length - first), 2), np.float32)
        for voice in voices:
            if voice.start * RATE < first + BLOCK and (voice.end + DECLICK) * RATE > first:
                _add(voice, block, first)
        yield block
