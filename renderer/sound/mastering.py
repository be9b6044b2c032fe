"""Sets the loudness, measured as in ITU-R BS.1770, and keeps the peaks under a ceiling with a look-ahead limiter."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fragreel.core.geometry import Floats
from fragreel.renderer.sound.spool import RATE, Block, Spool

TARGET = -16.0
"""LUFS: as loud as video on the web usually is."""

CEILING = -3.0
"""dB of full scale. AAC overshoots the samples that it is given, so they need room."""

MOST_GAIN = 24.0
"""dB. A clip with nothing but distant hum stays quiet."""

ATTACK, RELEASE = 1500.0, 40.0
"""The fastest that the limiter turns down and up again, in dB a second."""

_STEP, _HOP = RATE // 400, RATE // 10
_HOPS_IN_WINDOW = 4
_ABSOLUTE_GATE, _RELATIVE_GATE = -70.0, -10.0
_REFINEMENTS = 6


def _k_weighting() -> Floats:
    """What each bin of a hop's spectrum adds to its mean square, after the standard's two filters at 48 kHz."""
    z = np.exp(2j * np.pi * np.fft.rfftfreq(_HOP))
    shelf = np.polyval([1.53512486, -2.69169619, 1.19839281], z) / np.polyval([1, -1.69065929, 0.73248077], z)
    high_pass = np.polyval([1, -2, 1], z) / np.polyval([1, -1.99004745, 0.99007225], z)
    return np.asarray(2 * np.abs(shelf * high_pass) ** 2 / _HOP**2)


_K_WEIGHTS = _k_weighting()


def _decibels(power: Floats | float) -> Floats:
    return np.asarray(10 * np.log10(np.maximum(power, 1e-20)))


def _gated(powers: Floats) -> float:
    width = min(_HOPS_IN_WINDOW, len(powers))
    windows = np.convolve(powers, np.ones(width) / width, mode="valid")
    windows = windows[_decibels(windows) > _ABSOLUTE_GATE]
    if not len(windows):
        return -math.inf
    return float(_decibels(windows[_decibels(windows / windows.mean()) > _RELATIVE_GATE].mean()) - 0.691)


def _held(reductions: Floats, slope: float) -> Floats:
    """Reductions that fall no faster than `slope` dB a second."""
    ramp = np.arange(len(reductions)) * slope * _STEP / RATE
    return np.maximum.accumulate(reductions + ramp) - ramp


@dataclass(frozen=True)
class Levels:
    """A sound in outline: the weighted power of each hop, and the energy and the peak (dB) of each step."""

    powers: Floats
    energies: Floats
    peaks: Floats

    @property
    def loudness(self) -> float:
        """In LUFS; minus infinity for silence."""
        return _gated(self.powers)

    def limited(self, gain: float) -> Floats:
        """The gain of each step in dB: `gain`, but less around the peaks."""
        excess = np.maximum(self.peaks + gain - CEILING, 0)
        return gain - _held(_held(excess, RELEASE)[::-1], ATTACK)[::-1]

    def normalising_gain(self) -> float:
        """The gain in dB that reaches the target even after the limiter has taken its share."""
        gain = min(TARGET - self.loudness, MOST_GAIN)
        energies = self.energies.reshape(len(self.powers), -1) + 1e-20
        for _ in range(_REFINEMENTS):
            boosts = np.average(10 ** (self.limited(gain) / 10).reshape(energies.shape), axis=1, weights=energies)
            gain = min(gain + TARGET - _gated(self.powers * boosts), MOST_GAIN)
        return gain


def levels_of(spool: Spool) -> Levels:
    powers, energies, peaks = [], [], []
    for block in spool:
        block = np.pad(block, ((0, -len(block) % _HOP), (0, 0)))
        spectra = np.fft.rfft(block.T.reshape(2, -1, _HOP))
        powers.append(np.sum(np.abs(spectra) ** 2 * _K_WEIGHTS, axis=(0, 2)))
        squares = np.square(block).reshape(-1, 2 * _STEP)
        energies.append(squares.sum(axis=1))
        peaks.append(_decibels(squares.max(axis=1)))
    return Levels(np.concatenate(powers), np.concatenate(energies), np.concatenate(peaks))


def mastered(spool: Spool, gain: float | None = None) -> Iterator[Block]:
    """The sound at the target loudness, or else raised by `gain` dB; never past the ceiling."""
    levels = levels_of(spool)
    steps = 10 ** (levels.limited(levels.normalising_gain() if gain is None else gain) / 20)
    # Each edge takes the lower of its two steps' gains, so the line between edges is never above either.
    edges = np.minimum(np.append(steps[0], steps), np.append(steps, steps[-1]))
    places, first = np.arange(len(edges)) * float(_STEP), 0
    for block in spool:
        yield block * np.interp(np.arange(first, first + len(block)), places, edges).astype(np.float32)[:, None]
        first += len(block)


def faded(blocks: Iterable[Block], length: int, fade_in: float, fade_out: float) -> Iterator[Block]:
    """`length` samples, rising from silence over `fade_in` seconds and falling to it over `fade_out`."""
    corners, first = (0, fade_in * RATE, length - fade_out * RATE, length), 0
    for block in blocks:
        yield block * np.interp(np.arange(first, first + len(block)), corners, (0, 1, 1, 0)).astype(np.float32)[:, None]
        first += len(block)
