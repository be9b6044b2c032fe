"""Vectors and angles. The world is right-handed with +Z up.

Angles are (pitch, yaw, roll) in degrees: yaw 0 faces +X, yaw 90 faces +Y, and a positive pitch looks down.
Every function takes one vector or an array of them, along the last axis.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vec3 = tuple[float, float, float]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

UP = np.array([0.0, 0.0, 1.0])


def _parts(vectors: Floats) -> tuple[Floats, Floats, Floats]:
    return vectors[..., 0], vectors[..., 1], vectors[..., 2]


def _vectors(*parts: Floats) -> Floats:
    """`np.stack` on the last axis, at a fifth of its cost for the short arrays of camera work."""
    vectors = np.empty((*parts[0].shape, len(parts)))
    for index, part in enumerate(parts):
        vectors[..., index] = part
    return vectors


def basis(angles: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The unit vectors that point forward, right and up from a viewer with these angles."""
    radians = np.radians(np.asarray(angles, dtype=np.float64))
    (sin_p, sin_y, sin_r), (cos_p, cos_y, cos_r) = _parts(np.sin(radians)), _parts(np.cos(radians))
    up_x, up_y = sin_p * cos_y, sin_p * sin_y
    return (
        _vectors(cos_p * cos_y, cos_p * sin_y, -sin_p),
        _vectors(sin_y * cos_r - up_x * sin_r, -cos_y * cos_r - up_y * sin_r, 0.0 - cos_p * sin_r),
        _vectors(up_x * cos_r + sin_y * sin_r, up_y * cos_r - cos_y * sin_r, cos_p * cos_r),
    )


def angles_of(direction: ArrayLike) -> Floats:
    """The angles, with no roll, of a viewer who looks along `direction`."""
    x, y, z = _parts(np.asarray(direction, dtype=np.float64))
    return _vectors(np.degrees(np.arctan2(-z, np.hypot(x, y))), np.degrees(np.arctan2(y, x)), 0 * x)


def unit(vectors: ArrayLike) -> Floats:
    """The same directions at length 1. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(np.asarray(vectors), axis=-1, keepdims=True), 1e-9))


def turn(start: ArrayLike, end: ArrayLike) -> Floats:
    """The degrees from `start` to `end` the short way round, from -180 up to 180."""
    return np.asarray((np.subtract(end, start, dtype=np.float64) + 180.0) % 360.0 - 180.0)


def interpolated(times: ArrayLike, key_times: ArrayLike, keys: ArrayLike) -> Floats:
    """The row at each of `times`, on straight lines between the rows of `keys` (n, k), and level past either end."""
    at, known = np.asarray(times, dtype=np.float64), np.asarray(key_times, dtype=np.float64)
    return _vectors(*(np.interp(at, known, column) for column in np.transpose(keys)))


def off_aim(points: ArrayLike, eyes: ArrayLike, angles: ArrayLike) -> Floats:
    """How far each point is from the line of sight of a viewer with these eyes and angles."""
    offsets, forward = np.subtract(points, eyes, dtype=np.float64), basis(angles)[0]
    along = np.maximum(np.sum(offsets * forward, axis=-1, keepdims=True), 0.0)
    return np.asarray(np.linalg.norm(offsets - forward * along, axis=-1))


def eased(values: ArrayLike, start: float, end: float) -> Floats:
    """From 0 at `start` to 1 at `end`, setting out and arriving gently."""
    share = np.clip(np.subtract(values, start) / (end - start), 0.0, 1.0)
    return np.asarray(share**2 * (3 - 2 * share))


def project(points: ArrayLike, position: ArrayLike, angles: ArrayLike, fov: ArrayLike, aspect: ArrayLike) -> Floats:
    """Where points fall in a camera's picture, as (x, y, depth). `fov` is horizontal, in degrees.

    x runs from -1 (left) to 1 (right) and y from -1 (bottom) to 1 (top). They mean nothing unless depth is positive.
    """
    offsets = np.subtract(points, position, dtype=np.float64)
    depth, across, above = ((offsets * axis).sum(axis=-1) for axis in basis(angles))
    half_width = np.maximum(depth, 1e-6) * np.tan(np.radians(fov) / 2)
    return _vectors(across / half_width, above * np.asarray(aspect) / half_width, depth)
