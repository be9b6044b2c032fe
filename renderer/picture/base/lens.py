"""A camera as the drawers and the culling need it."""

import math
from typing import NamedTuple

import numpy as np

from fragreel.core.geometry import Bools, Floats, Vec3
from fragreel.renderer.picture.base.arrays import Singles

NEAR, FAR = 2.0, 32768.0


def placing(origin: Vec3, angles: Vec3, scale: float = 1.0) -> Singles:
    """The matrix that takes a model's row vectors into the world. Its rows are forward, left, up and the origin.

    This is `core.geometry.basis` in plain arithmetic, which is ten times as fast for one set of angles.
    """
    pitch, yaw, roll = math.radians(angles[0]), math.radians(angles[1]), math.radians(angles[2])
    sp, cp, sy, cy = math.sin(pitch), math.cos(pitch), math.sin(yaw), math.cos(yaw)
    sr, cr = scale * math.sin(roll), scale * math.cos(roll)
    rows = (
        (scale * cp * cy, scale * cp * sy, -scale * sp, 0),
        (sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, sr * cp, 0),
        (cr * sp * cy + sr * sy, cr * sp * sy - sr * cy, cr * cp, 0),
        (*origin, 1),
    )
    return np.array(rows, np.float32)


def into_model(point: Vec3, matrix: Singles) -> Vec3:
    """A point of the world in the space of a model that `matrix` places without scaling."""
    x, y, z = (matrix[:3, :3] @ (point - matrix[3, :3])).tolist()
    return x, y, z


class Lens(NamedTuple):
    """`spread` is the tangent of half the field of view, across and up. `jitter` shifts the picture, in pixels."""

    eye: Vec3
    angles: Vec3
    spread: tuple[float, float]
    size: tuple[int, int]
    jitter: tuple[float, float]
    projection: Singles
    planes: Singles

    @classmethod
    def of(
        cls, eye: Vec3, angles: Vec3, spread: tuple[float, float], size: tuple[int, int], jitter: tuple[float, float]
    ) -> "Lens":
        forward, left, up = placing(eye, angles)[:3, :3].astype(np.float64)

        def about_eye(*axes: Floats) -> Floats:
            columns = np.array(axes).T
            return np.vstack([columns, -(eye @ columns)])

        across, down = -left / spread[0], -up / spread[1]  # upside down, so that the top row is read back first
        shift_x, shift_y = 2 * jitter[0] / size[0], 2 * jitter[1] / size[1]
        depth = forward * (FAR + NEAR) / (FAR - NEAR)
        projection = about_eye(across + shift_x * forward, down + shift_y * forward, depth, forward)
        projection[3, 2] -= 2 * FAR * NEAR / (FAR - NEAR)
        planes = about_eye(forward + across, forward - across, forward + down, forward - down)
        planes /= np.sqrt((planes[:3] ** 2).sum(axis=0))
        return cls(eye, angles, spread, size, jitter, projection.astype(np.float32), planes.astype(np.float32))

    @property
    def pixel(self) -> float:
        """The height of a pixel at a distance of one unit."""
        return 2 * self.spread[1] / self.size[1]

    @property
    def to_pixels(self) -> Floats:
        """From a point to its column, row and 1, all times its depth. Pixels' centres are at whole numbers."""
        across, down = self.size[0] / 2, self.size[1] / 2
        scaling = (across, 0, 0), (0, down, 0), (0, 0, 0), (across - 0.5, down - 0.5, 1)
        return np.asarray(self.projection @ np.array(scaling))

    def sees(self, centres: Singles, radii: Singles | float) -> Bools:
        """Which of these spheres reach into the picture."""
        inside = self.planes[:3].T @ centres.T + self.planes[3, :, None]
        return np.asarray(inside.min(axis=0) > -radii)
