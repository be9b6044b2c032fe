"""Models as a drawer takes them: their geometry, their skins, their places and their light."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.state.frames import ZERO
from fragreel.renderer.picture.base.animation import Blend
from fragreel.renderer.picture.base.arrays import Singles, Texture
from fragreel.renderer.picture.models.geometry import Geometry

_MUZZLE_DEPTH, _MUZZLE_WIDTH = 2.0, 6.5  # units


class SkinTexture(NamedTuple):
    texture: Texture
    gain: float
    gloss: float


class Shading(NamedTuple):
    """`flash` is a passing light that comes from `to_flash`. A `glow` of 1 ignores all light.

    An opaque part leaves `surface_id`, of 255, as its alpha.
    """

    light: Vec3
    flash: Vec3 = ZERO
    to_flash: Vec3 = ZERO
    rim: Vec3 = ZERO
    glow: float = 0.0
    opacity: float = 1.0
    surface_id: int = 255


class Shape:
    """Every pose is within `radius` of the origin, and the first within `extent` of `centre`."""

    def __init__(self, geometry: Geometry) -> None:
        self.frame_count, self.triangles = geometry.frame_count, geometry.triangles
        self.paint: Singles = np.ascontiguousarray(geometry.paint, np.float32)
        self._pose = lru_cache(256)(geometry.pose)
        first = self._pose(0)
        self.radius = float(np.linalg.norm(first[:, :3], axis=1).max()) * (1.5 if self.frame_count > 1 else 1)
        self.centre = (first[:, :3].min(axis=0) + first[:, :3].max(axis=0)) / 2
        self.extent = float(np.linalg.norm(first[:, :3] - self.centre, axis=1).max())

    def vertices(self, blend: Blend) -> Singles:
        old, new, share = self._in_range(blend)
        before = self._pose(old)
        return before + (self._pose(new) - before) * np.float32(share) if share else before

    def _in_range(self, blend: Blend) -> Blend:
        old, new = (frame if 0 <= frame < self.frame_count else 0 for frame in blend[:2])
        return Blend(old, new, blend.share if old != new else 0.0)


class PlacedShape(NamedTuple):
    """One shape, placed and lit. `shell` is the colour of a power-up around it."""

    shape: Shape
    skin: SkinTexture
    matrix: Singles
    blend: Blend
    shading: Shading
    shell: Vec3 | None = None

    def faded(self, opacity: float) -> "PlacedShape":
        return self._replace(shading=self.shading._replace(opacity=self.shading.opacity * opacity))

    def muzzle(self, turn: int = 0) -> Singles:
        """The middle of the part's foremost vertices, in the world. Of two guns abreast, it is each in `turn`."""
        points = self.shape.vertices(self.blend)[:, :3]
        foremost = points[points[:, 0] > points[:, 0].max() - _MUZZLE_DEPTH]
        across = foremost[:, 1] * (-1) ** turn
        return np.asarray(
            foremost[across > across.max() - _MUZZLE_WIDTH].mean(axis=0) @ self.matrix[:3, :3] + self.matrix[3, :3]
        )
