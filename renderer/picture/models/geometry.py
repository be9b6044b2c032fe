"""Models, figures and sprites in the one form that is drawn."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fragreel.core.geometry import angles_of
from fragreel.quake2.assets.models import ModelSurface
from fragreel.quake2.assets.sprites import SpriteFrame
from fragreel.quake2.placeholders.figures.catalogue import Figure
from fragreel.quake2.placeholders.figures.meshes import Mesh, rotation, vertex_normals
from fragreel.quake2.placeholders.figures.paints import Paint, finishes
from fragreel.renderer.picture.base.arrays import Singles

_SWATCH_UNITS = 16.0
"""The least height of a figure that one swatch covers."""
_GRIP_SHARE, _GRIP_DROP = 0.3, 2.0
"""Where a carried model is gripped: so far along from its butt, and so many units below its middle."""
_LEAST_AGREEMENT = 0.4
"""The mean cosine between a model's stored normals and its shape's, below which the stored ones are nonsense."""


class Geometry(NamedTuple):
    """`pose(frame)` has each vertex's position and normal; `paint` its place in the skin, and 1 if it glows."""

    frame_count: int
    pose: Callable[[int], Singles]
    paint: Singles
    triangles: NDArray[np.int32]


def of_surface(surface: ModelSurface) -> Geometry:
    """The game hardly uses normals, so many models were saved with blank or inverted ones. Those are made anew."""
    poses, triangles = surface.poses, np.ascontiguousarray(surface.triangles)

    def mended(frame: int) -> Singles:
        return np.hstack([poses[frame, :, :3], vertex_normals(poses[frame, :, :3], triangles)], dtype=np.float32)

    is_sound = np.sum(mended(0)[:, 3:] * poses[0, :, 3:], axis=1).mean() > _LEAST_AGREEMENT
    return Geometry(
        len(poses), poses.__getitem__ if is_sound else mended, np.pad(surface.uv, ((0, 0), (0, 1))), triangles
    )


def of_figure(figure: Figure) -> Geometry:
    """It wears `skins.swatches`, projected from the side."""

    def pose(frame: int) -> Singles:
        mesh = figure.pose(frame)
        return np.hstack([mesh.positions, mesh.normals()], dtype=np.float32)

    first = figure.pose(0)
    x, y, z = first.positions.T
    across, up = x + 0.5 * y, z + 0.7 * y
    span = max(float(np.ptp(up)), _SWATCH_UNITS)
    within = 0.02 + 0.96 * (up - up.min()) / span
    glows = np.array([finish.glows for finish in finishes((1, 1, 1))])[first.paints]
    paint = np.stack([across / span, (first.paints + within) / len(Paint), glows], axis=1, dtype=np.float32)
    return Geometry(figure.frame_count, pose, paint, first.triangles.astype(np.int32, order="C"))


def held_like(gun: Mesh, other: ModelSurface) -> Figure:
    """One of our guns, moving from frame to frame as a carried model does (the fit of Kabsch 1976)."""
    first = other.poses[0, :, :3].astype(np.float64)
    centre = first.mean(axis=0)
    barrel = np.linalg.svd(first - centre, full_matrices=False)[2][0]
    barrel *= 1 if barrel[0] > 0 else -1
    reach = (first - centre) @ barrel
    grip = (reach.min() + _GRIP_SHARE * np.ptp(reach), 0, -_GRIP_DROP)
    points = (gun.positions + grip) @ rotation(angles_of(barrel))

    def pose(frame: int) -> Mesh:
        moved = other.poses[frame, :, :3]
        left, _, right = np.linalg.svd((first - centre).T @ (moved - moved.mean(axis=0)))
        left[:, 2] *= np.sign(np.linalg.det(left @ right))
        return replace(gun, positions=points @ left @ right + moved.mean(axis=0))

    return Figure(len(other.poses), pose)


def of_sprite(frame: SpriteFrame) -> Geometry:
    """A glowing square that faces -X."""
    uv = np.array(((0, 0), (0, 1), (1, 0), (1, 1)), np.float32)
    corners = np.zeros((4, 6), np.float32)
    corners[:, 1:3] = (frame.left, frame.height - frame.bottom) - uv * (frame.width, frame.height)
    paint = np.hstack([uv, np.ones((4, 1), np.float32)])
    return Geometry(1, lambda _: corners, paint, np.array(((0, 1, 2), (2, 1, 3)), np.int32))
