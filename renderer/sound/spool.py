"""Sound of any length in a fixed amount of memory: it moves in blocks, and waits between passes in a file."""

import tempfile
import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

RATE = 48_000
BLOCK = RATE
"""Samples in each block that a spool gives, but the last."""

Block = NDArray[np.float32]
"""Samples (n, 2), left then right. Full scale is 1."""

_SAMPLE_BYTES = 8


def sample_count(frames: int, fps: float) -> int:
    return round(frames * RATE / fps)


class Spool:
    """Raw samples in an open file, to be read from the start as often as needed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.length = file.seek(0, 2) // _SAMPLE_BYTES

    def __iter__(self) -> Iterator[Block]:
        for start in range(0, self.length, BLOCK):
            self._file.seek(start * _SAMPLE_BYTES)
            yield np.frombuffer(self._file.read(min(BLOCK, self.length - start) * _SAMPLE_BYTES), "<f4").reshape(-1, 2)

    def cycled(self, start: int, count: int) -> Block:
        """So many samples from `start` on, where the sound begins again each time that it ends."""
        self._file.seek(start % self.length * _SAMPLE_BYTES)
        ending = self._file.read(count * _SAMPLE_BYTES)
        self._file.seek(0)
        again = np.frombuffer(self._file.read(count * _SAMPLE_BYTES - len(ending)), "<f4")
        return np.append(np.frombuffer(ending, "<f4"), np.resize(again, 2 * count - len(ending) // 4)).reshape(-1, 2)


@contextmanager
def spooled(blocks: Iterable[Block]) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        file.writelines(block.astype("<f4").tobytes() for block in blocks)
        yield Spool(file)


def write_wav(path: Path, blocks: Iterable[Block]) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        for block in blocks:
            file.writeframesraw(np.round(np.clip(block, -1, 1) * 32767).astype(np.int16).tobytes())
