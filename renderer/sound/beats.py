"""Finds the beats of a song with librosa (Ellis 2007), following its tempo as that drifts.

Importing librosa takes seconds, so import this module only to use it.
"""

import librosa
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fragreel.core.geometry import Floats

RATE = 22_050
HOP, WINDOW = 128, 512  # samples
TEMPOS = (72.0, 184.0)  # beats a minute; a faster song gives every other beat
_LIKELIEST, _OCTAVES = 116.0, 1.0  # the prior on tempo: its middle, and its spread
_FPS = RATE / HOP
_RECENT = 7  # hops
_TREBLE = 0.25  # the weight of the highest band
_LISTENING = 8.0  # seconds over which a tempo is judged
_LEAST_PULSE = 0.15  # the correlation of the onsets with themselves a beat later, in the clearer half of a song
_LEAST_ATTACK = 0.05  # an onset's rise, as a share of the level of the sound
_STRONG = 0.45  # of a typical beat's onset
_SNAP = 0.03  # seconds from where a faint beat is expected
_ON_A_GRID = 0.85  # the share of the strong beats that must be
_STEADY = 0.012  # seconds by which the beats of a song made on a grid may seem to stray from it


def beats_in(samples: NDArray[np.float32]) -> Floats:
    """Seconds into mono samples at `RATE`, from start to end, quiet stretches included. None, if it has no beat."""
    if len(samples) < RATE * 60 / TEMPOS[0] * 2 or not (onsets := _onset_strength(samples)).any():
        return np.empty(0)
    if (tempos := _tempos(onsets)) is None:
        return np.empty(0)
    _, frames = librosa.beat.beat_track(onset_envelope=onsets, sr=RATE, hop_length=HOP, bpm=tempos, trim=False)
    peaks = np.array([_peak(onsets, frame / _FPS) for frame in frames]).reshape(-1, 2)
    strong = peaks[peaks[:, 1] >= _STRONG * np.percentile(peaks[:, 1], 70), 0] if len(peaks) else peaks[:, 0]
    if len(strong) < 3:
        return np.empty(0)
    if (beats := _grid(strong, onsets)) is None:
        beats = _filled(_in_step(strong, 60 / tempos, onsets), 60 / tempos, onsets)
    inside = beats[(beats > -_STEADY) & (beats < len(samples) / RATE - _STEADY)]
    return np.maximum(inside, 0.0) if len(inside) > 1 else np.empty(0)


def _onset_strength(samples: NDArray[np.float32]) -> Floats:
    """The rise of each band over its recent peak. On this scale, unlike in decibels, a drum outweighs a hi-hat."""
    padded, step = np.pad(samples, (WINDOW // 2 + _RECENT * HOP, WINDOW // 2)), 4096 * HOP
    bands = librosa.filters.mel(sr=RATE, n_fft=WINDOW, n_mels=32, fmax=8000.0)
    bands *= np.geomspace(1.0, _TREBLE, len(bands))[:, None]
    blocks = (padded[at : at + step + WINDOW - HOP] for at in range(0, len(padded) - WINDOW + 1, step))
    spectra = (np.abs(librosa.stft(block, n_fft=WINDOW, hop_length=HOP, center=False)) for block in blocks)
    levels = np.hstack([(bands @ spectrum) ** 0.7 for spectrum in spectra])
    recent = sliding_window_view(levels[:, :-2], _RECENT - 1, axis=1).max(axis=-1)
    rises = np.maximum(levels[:, _RECENT:] - recent, 0).sum(axis=0, dtype=np.float64)
    is_even = np.percentile(rises, 99) <= _LEAST_ATTACK * levels.sum(axis=0).mean()
    return np.asarray(np.maximum(rises - np.median(rises), 0) * (not is_even))


def _tempos(onsets: Floats) -> Floats | None:
    """For each frame, along the likeliest path that never leaps. None, if no tempo stands out."""
    width, stride = min(round(_LISTENING * _FPS), len(onsets)), round(_FPS)
    windows = sliding_window_view(np.convolve(onsets, np.hanning(9), "same"), width)[::stride]
    echoes = librosa.autocorrelate(windows - windows.mean(axis=1, keepdims=True))
    echoes /= np.maximum(echoes[:, :1], 1e-12)
    choices = np.geomspace(*TEMPOS, 160)
    lags, every = 60 * _FPS / choices, np.arange(width)
    # A beat comes again after one, two and four of itself, and is more often halved than cut in three.
    multiples, shares = np.array([(1, 1), (2, 1), (4, 1), (1 / 2, 0.3), (1 / 3, -0.5)]).T
    heard = multiples * lags[0] < width * 0.6
    heard[0], echoes = True, echoes / np.maximum(1 - every / width, 0.3)
    combed = (np.interp(np.outer(lags, multiples[heard]), every, one) @ shares[heard] for one in echoes)
    pulse = np.column_stack(list(combed)) / heard[:3].sum()
    weight = np.sqrt(windows.var(axis=1) / max(windows.var(axis=1).max(), 1e-12))
    scores = weight * pulse * np.exp(-((np.log2(choices / _LIKELIEST) / _OCTAVES) ** 2) / 2)[:, None]
    likelihood = np.exp(8 * (scores - scores.max(axis=0)))
    path = librosa.sequence.viterbi(likelihood, librosa.sequence.transition_local(len(choices), 13))
    if np.percentile(pulse[path, np.arange(len(path))], 75) < _LEAST_PULSE:
        return None
    return np.asarray(np.interp(np.arange(len(onsets)), np.arange(len(path)) * stride + width / 2, choices[path]))


def _peak(onsets: Floats, time: float) -> tuple[float, float]:
    """When the strongest onset near a time is, and its strength."""
    first = max(round((time - _SNAP) * _FPS), 0)
    near = onsets[first : max(round((time + _SNAP) * _FPS) + 1, 0)]
    if not near.any():
        return time, 0.0
    weights = np.maximum(near - near.max() / 2, 0)
    return float(first + np.average(np.arange(len(near)), weights=weights)) / _FPS, float(near.max())


def _in_step(strong: Floats, periods: Floats, onsets: Floats) -> Floats:
    """Without the stretches that are off the beat of a stronger one, as where only a hi-hat plays."""

    def beats_between(earlier: Floats, later: Floats) -> Floats:
        return np.asarray((later - earlier) / np.interp((earlier + later) / 2 * _FPS, np.arange(len(periods)), periods))

    steps = beats_between(strong[:-1], strong[1:])
    runs = np.split(strong, np.flatnonzero((np.abs(steps - np.round(steps)) > 0.12) | (steps > 4.5)) + 1)
    weights = [sum(_peak(onsets, time)[1] for time in run) for run in runs]
    best = int(np.argmax(weights))
    kept = [runs[best]]
    for way in (range(best + 1, len(runs)), range(best - 1, -1, -1)):
        last = runs[best]
        for index in way:
            earlier, later = sorted((last, runs[index]), key=lambda run: run[0])
            step = float(beats_between(earlier[-1:], later[:1])[0])
            is_firm = len(runs[index]) >= 8 and weights[index] / len(runs[index]) > 0.8 * weights[best] / len(
                runs[best]
            )
            if is_firm or (step > 0.5 and abs(step - round(step)) < 0.15):
                kept.append(last := runs[index])
    return np.sort(np.concatenate(kept))


def _grid(strong: Floats, onsets: Floats) -> Floats | None:
    """Evenly spaced beats, if nearly all the strong ones are on them or halfway between."""
    duration, period = len(onsets) / _FPS, float(np.median(np.diff(strong)))
    periods = period * (1 + np.arange(-0.02, 0.02, _STEADY / duration / 4))
    turns = np.array([np.exp(4j * np.pi * strong / one).mean() for one in periods])
    period = float(periods[np.abs(turns).argmax()])
    halves = (strong - np.angle(turns[np.abs(turns).argmax()]) / (4 * np.pi) * period) / (period / 2)
    near = np.abs(halves - np.round(halves)) * period / 2 < _STEADY
    if near.mean() < _ON_A_GRID or len(set(np.round(halves[near]))) < 2:
        return None
    half, phase = np.polyfit(np.round(halves[near]), strong[near], 1)
    grids = (np.arange((phase + shift) % (2 * half) - 2 * half, duration, 2 * half) for shift in (0, half))
    grid = max(grids, key=lambda grid: sum(_peak(onsets, time)[1] for time in grid))
    # A tempo that is all but steady bends the grid a little.
    strays = strong - phase - half * np.round(halves)
    close = np.abs(strays) < 2 * _STEADY
    bend = np.polyval(np.polyfit(strong[close], strays[close], 2), grid) if close.sum() > 16 else np.zeros(1)
    return np.asarray(grid + bend * (np.abs(bend).max() > _STEADY / 2))


def _filled(strong: Floats, periods: Floats, onsets: Floats) -> Floats:
    """The strong beats, with those that a break, an intro or an outro leaves faint or silent."""
    gaps = np.diff(strong)
    counts = np.maximum(np.round(gaps / np.interp(strong[1:] - gaps / 2, np.arange(len(periods)) / _FPS, periods)), 1)
    if (single := counts == 1).any():  # the beats on each side of a break tell its tempo better than the break does
        counts = np.maximum(np.round(gaps / np.interp(strong[1:], strong[1:][single], _medians(gaps[single]))), 1)
    numbers = np.concatenate([[0], np.cumsum(counts)])
    # In half beats, since an intro may have only the hi-hat between them.
    halves: list[float] = np.interp(np.arange(0, numbers[-1] + 0.1, 0.5), numbers, strong).tolist()
    for _ in ("outro", "intro"):
        while len(halves) > 2 and (0 < halves[-1] < len(onsets) / _FPS or len(halves) % 2 == 0):
            recent = halves[-7:]
            expected = halves[-1] + (recent[-1] - recent[0]) / (len(recent) - 1)
            time, strength = _peak(onsets, expected)
            is_heard = strength > 4 * onsets[round(max(expected - 0.5, 0) * _FPS) :][: round(_FPS)].sum() / _FPS
            halves.append(time if is_heard else expected)
        halves.reverse()
    return np.array(halves[::2])


def _medians(values: Floats) -> Floats:
    return np.asarray(np.median(sliding_window_view(np.pad(values, 4, "edge"), 9), axis=1))
