"""A map's faces as flat arrays, ready to cull and draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fragreel.core.errors import InputError
from fragreel.core.geometry import Bools, Floats
from fragreel.quake2.assets.bsp import Bsp, Surface
from fragreel.renderer.picture.base.arrays import Singles

Indexes = NDArray[np.int64]

UNLIT = Surface.SKY | Surface.WARP | Surface.ALPHA_33 | Surface.ALPHA_66
_LARGEST_COORDINATE = 1e7


def spans(starts: NDArray[Any], counts: NDArray[Any]) -> Indexes:
    """Every index of the ranges that begin at `starts`, one range after another."""
    counts = counts.astype(np.int64, copy=False)
    ends = counts.cumsum()
    return np.asarray((starts - ends + counts).repeat(counts) + np.arange(ends[-1] if len(ends) else 0))


def usable_axes(axes: Singles) -> Floats:
    """(faces, 2, 4): two directions with their offsets, and 0 for what is out of range or not a number."""
    return np.where(np.abs(axes) < _LARGEST_COORDINATE, axes, 0).astype(np.float64)


class Faces:
    """Arrays with a row for each of the map's faces, in its order, and others with a row for each corner."""

    def __init__(self, bsp: Bsp) -> None:
        faces = bsp.faces
        self.texinfo: Indexes = faces["texinfo"].astype(np.int64)
        self.flags: Indexes = bsp.texinfo["flags"][self.texinfo].astype(np.int64)
        planes, flip = bsp.planes[faces["plane"]], np.where(faces["side"] != 0, -1, 1).astype(np.float32)
        self.normals: Singles = planes["normal"] * flip[:, None]
        self.distances: Singles = planes["distance"] * flip
        self.axes = usable_axes(np.stack([bsp.texinfo["s"], bsp.texinfo["t"]], axis=1)[self.texinfo])

        counts = faces["edge_count"].astype(np.int64)
        if not (counts >= 3).any():
            raise InputError("this map has no faces to draw.")
        self.corner_counts: Indexes = counts
        self.first_corners: Indexes = counts.cumsum() - counts
        self.face_of_corner: Indexes = np.arange(len(faces)).repeat(counts)
        edges = bsp.surfedges[spans(faces["first_edge"], counts)].astype(np.int64)
        self.corners: Singles = bsp.vertices[bsp.edges[np.abs(edges), (edges < 0).astype(np.int64)]]
        self.texels = self.along(self.axes)

        self.mins, self.maxs = self.extents(self.corners)
        self.centres: Singles = (self.mins + self.maxs) / 2
        self.radii: Singles = np.linalg.norm(self.maxs - self.centres, axis=1)
        self.drawn: Bools = (counts >= 3) & (self.having(Surface.SKY) | ~self.having(Surface.NO_DRAW))

    def along(self, axes: Floats) -> Singles:
        """Each corner's two coordinates on its face's `axes`."""
        # In double precision and then rounded, as the light compiler did: the lightmaps' sizes depend on it.
        own = axes[self.face_of_corner]
        return np.asarray(
            np.einsum("cij,cj->ci", own[..., :3], self.corners.astype(np.float64)) + own[..., 3], np.float32
        )

    def having(self, flags: Surface) -> Bools:
        return np.asarray(self.flags & int(flags) != 0)

    def extents(self, values: Singles) -> tuple[Singles, Singles]:
        """The least and the greatest, over each face, of something that each corner has."""
        padded = np.concatenate([values, values[-1:]])
        return np.minimum.reduceat(padded, self.first_corners), np.maximum.reduceat(padded, self.first_corners)
