"""Music whose beats are known."""

import numpy as np

from fragreel.quake2.assets.sounds import Wave, wav_bytes

RATE = 22_050


def beat_times(seconds, tempo, final_tempo=None, first=0.23):
    """At a tempo that is steady, or drifts evenly to the final one."""
    times = [first]
    while (time := times[-1] + 60 / np.interp(times[-1], (0, seconds), (tempo, final_tempo or tempo))) < seconds:
        times.append(time)
    return np.array(times)


def _struck(pitch, decay, noise=0.0, sweep=0.0, bright=False):
    clock = np.arange(round(RATE * decay * 5)) / RATE
    hiss = np.random.default_rng(1).standard_normal(len(clock) + 1)
    tone = np.sin(2 * np.pi * (pitch * clock + sweep * 0.03 * -np.expm1(-clock / 0.03)))
    return (tone * (1 - noise) + noise * (np.diff(hiss) if bright else hiss[1:]) / 2) * np.exp(-clock / decay)


def _played(seconds, *parts):
    samples = np.zeros(round(seconds * RATE) + 2 * RATE)
    for sound, times in parts:
        for start in np.round(np.asarray(times) * RATE).astype(int):
            samples[start : start + len(sound)] += sound
    return samples[: round(seconds * RATE)]


def clicks(beats, seconds):
    return (0.8 * _played(seconds, (_struck(1000, 0.008), beats))).astype(np.float32)


def band(beats, seconds, intro=0.0):
    """Kick and snare, with hi-hats and a bass off the beat, over a chord. The `intro` has only the chord and hats."""
    offbeats, loud = beats[:-1] + np.diff(beats) / 2, beats[beats >= intro]
    drums = _played(
        seconds,
        (_struck(50, 0.09, sweep=110), loud[::2]),
        (0.7 * _struck(190, 0.06, noise=0.6), loud[1::2]),
        (0.25 * _struck(0, 0.02, noise=1, bright=True), offbeats),
        (0.4 * _struck(82, 0.12), offbeats[offbeats >= intro]),
    )
    return (0.55 * drums + chord(seconds)).astype(np.float32)


def chord(seconds):
    clock = np.arange(round(seconds * RATE)) / RATE
    return sum(0.04 * np.sin(2 * np.pi * pitch * clock) for pitch in (220, 277.2, 329.6)).astype(np.float32)


def write_song(path, samples):
    path.write_bytes(wav_bytes(Wave(samples, RATE)))
    return path
