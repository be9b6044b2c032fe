"""Filters over evenly spaced samples. The whole match is known, so they look ahead as far as they look back."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from fragreel.core.geometry import Bools, Floats

KEY_STEP = 0.05  # demo seconds between the keys of a path


def key_times(start: float, end: float, step: float = KEY_STEP) -> Floats:
    """Evenly spaced times from `start` to `end`, both included, about `step` apart."""
    return np.linspace(start, end, max(round((end - start) / step), 1) + 1) if end > start else np.array([start])


def _windows(values: Floats, times: Floats | float, reach: float, drifting: bool = False) -> Floats:
    step = times if isinstance(times, float) else float(np.ptp(times)) / max(len(times) - 1, 1)
    count = min(round(reach / step), len(values)) if step > 0 else 0
    if drifting:
        padded = np.pad(values, [(count, count)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    else:
        padded = values.take(np.arange(-count, len(values) + count), axis=0, mode="clip")
    return as_strided(padded, (*values.shape, 2 * count + 1), (*padded.strides, padded.strides[0]), writeable=False)


def smoothed(values: Floats, times: Floats | float, reach: float, *, drifting: bool = False) -> Floats:
    """Each value as a bell-weighted mean of those up to `reach` seconds away. `times` may be just their spacing.

    With `drifting`, a steady change passes through right to the ends, where it would otherwise come to rest.
    """
    windows = _windows(values, times, reach, drifting)
    weights = np.hanning(windows.shape[-1] + 2)[1:-1]
    return np.asarray(windows @ (weights / weights.sum()))


def lowest_near(values: Floats, times: Floats | float, reach: float) -> Floats:
    return np.asarray(_windows(values, times, reach).min(axis=-1))


def smoothed_below(values: Floats, times: Floats, reach: float) -> Floats:
    """A smooth curve that never rises above `values`: it starts to fall `reach` seconds or more before they do."""
    return smoothed(lowest_near(values, times, reach), times, reach)


def runs(flags: Bools) -> list[tuple[int, int]]:
    """The first index of each unbroken run of true flags, and the index after its last."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], flags, [0]]).astype(np.int8)))
    return [(int(first), int(after)) for first, after in edges.reshape(-1, 2)]
