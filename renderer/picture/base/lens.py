"""A camera as the drawers and the culling need it."""

import math
from typing import NamedTuple

import numpy as np

from fragreel.core.compiling import compiled
from fragreel.core.geometry import Bools, Floats, Vec3
from fragreel.renderer.picture.base.arrays import Singles

NEAR, FAR = 2.0, 32768.0


def placing(origin: Vec3, angles: Vec3, scale: float = 1.0) -> Singles:
    """The matrix that takes a model's row vectors into the world. Its rows are forward, left, up and the origin."""
    forward, left, up = _axes(angles, scale)
    return np.array((*forward, 0, *left, 0, *up, 0, *origin, 1), np.float32).reshape(4, 4)


def _axes(angles: Vec3, scale: float = 1.0) -> tuple[Vec3, Vec3, Vec3]:
    """`core.geometry.basis` in plain arithmetic, which is ten times as fast for one set of angles."""
    pitch, yaw, roll = math.radians(angles[0]), math.radians(angles[1]), math.radians(angles[2])
    sp, cp, sy, cy = math.sin(pitch), math.cos(pitch), math.sin(yaw), math.cos(yaw)
    sr, cr = scale * math.sin(roll), scale * math.cos(roll)
    return (
        (scale * cp * cy, scale * cp * sy, -scale * sp),
        (sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, sr * cp),
        (cr * sp * cy + sr * sy, cr * sp * sy - sr * cy, cr * cp),
    )


def into_model(point: Vec3, matrix: Singles) -> Vec3:
    """A point of the world in the space of a model that `matrix` places without scaling."""
    *axes, origin = matrix.tolist()
    x, y, z = point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]
    forward, left, up = (axis[0] * x + axis[1] * y + axis[2] * z for axis in axes)
    return forward, left, up


class Lens(NamedTuple):
    """`spread` is the tangent of half the field of view, across and up. `jitter` shifts the picture, in pixels.

    `to_pixels` takes a point to its column, row and 1, all times its depth. Pixels' centres are at whole numbers.
    """

    eye: Vec3
    angles: Vec3
    spread: tuple[float, float]
    size: tuple[int, int]
    jitter: tuple[float, float]
    projection: Singles
    to_pixels: Floats
    planes: Singles

    @classmethod
    def of(
        cls, eye: Vec3, angles: Vec3, spread: tuple[float, float], size: tuple[int, int], jitter: tuple[float, float]
    ) -> "Lens":
        """Each column of the three matrices is a mixture of how far a point is ahead of the eye, left and up, and 1."""
        about_eye = [(*axis, -(axis[0] * eye[0] + axis[1] * eye[1] + axis[2] * eye[2])) for axis in _axes(angles)]
        across, down = -1 / spread[0], -1 / spread[1]  # upside down, so that the top row is read back first
        (width, height), side, top = size, math.hypot(1, across), math.hypot(1, down)
        mixtures = (
            (2 * jitter[0] / width, across, 0, 0),
            (2 * jitter[1] / height, 0, down, 0),
            ((FAR + NEAR) / (FAR - NEAR), 0, 0, -2 * FAR * NEAR / (FAR - NEAR)),
            (1, 0, 0, 0),
            (jitter[0] + (width - 1) / 2, across * width / 2, 0, 0),
            (jitter[1] + (height - 1) / 2, 0, down * height / 2, 0),
            (1, 0, 0, 0),
            *((1 / side, way * across / side, 0, 0) for way in (1, -1)),
            *((1 / top, 0, way * down / top, 0) for way in (1, -1)),
        )
        columns = np.dot(mixtures, (*about_eye, (0, 0, 0, 1))).T
        projection, planes = columns[:, :4].astype(np.float32, "C"), columns[:, 7:].astype(np.float32, "C")
        return cls(eye, angles, spread, size, jitter, projection, columns[:, 4:7].copy(), planes)

    @property
    def pixel(self) -> float:
        """The height of a pixel at a distance of one unit."""
        return 2 * self.spread[1] / self.size[1]

    def sees(self, centres: Singles, radii: Singles) -> Bools:
        """Which of these spheres reach into the picture."""
        return _within(self.planes, np.ascontiguousarray(centres), radii)


@compiled
def _within(planes: Singles, centres: Singles, radii: Singles) -> Bools:
    within = np.empty(len(radii), np.bool_)
    for index in range(len(radii)):
        x, y, z, inside = centres[index, 0], centres[index, 1], centres[index, 2], True
        for side in range(4):
            inside &= x * planes[0, side] + y * planes[1, side] + z * planes[2, side] + planes[3, side] > -radii[index]
        within[index] = inside
    return within
