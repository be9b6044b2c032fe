"""A map's light samples (luxels): where each is in the world, and in one atlas of them all."""

from typing import NamedTuple

import numpy as np

from fragreel.core.errors import LimitError
from fragreel.core.geometry import Bools, Floats
from fragreel.quake2.assets.bsp import Bsp
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.scenery.atlas import shelved
from fragreel.renderer.picture.scenery.faces import UNLIT, Faces, Indexes, spans, usable_axes

MAX_LUXELS = 4_000_000
NO_STYLE = 255

_TEXELS_PER_LUXEL = 16
_MAX_FACE_SIDE = 510
_COARSEST_STEP = 4


class _Grids(NamedTuple):
    """Each face's samples as the map stores them. `axes` take a point to its column and row."""

    sides: Indexes
    offsets: Indexes
    axes: Floats


def _grids(bsp: Bsp, faces: Faces) -> _Grids:
    """A face's grid follows its texture, a luxel each 16 texels, unless the map gives it one of its own."""
    if (own := bsp.decoupled_lightmaps) is not None:
        return _Grids(own["size"].astype(np.int64), own["light"].astype(np.int64), usable_axes(own["axes"]))
    least, most = (extreme / _TEXELS_PER_LUXEL for extreme in faces.extents(faces.texels))
    low, axes = np.floor(least), faces.axes / _TEXELS_PER_LUXEL
    axes[..., 3] -= low
    sides = np.clip(np.ceil(most) - low + 1, 1, 1 << 16).astype(np.int64)
    return _Grids(sides, bsp.faces["light"].astype(np.int64), axes)


def _thinned(stored: Indexes) -> tuple[Indexes, Indexes]:
    """The step between the samples that each face keeps, and the sides that leaves. Only very fine light needs one."""
    for least in range(1, _COARSEST_STEP + 1):
        steps = np.maximum(-(-(stored - 1) // (_MAX_FACE_SIDE - 1)), least)
        sides = np.where(stored > 0, -(-(stored - 1) // steps) + 1, 0)
        if sides.prod(axis=1).sum() <= MAX_LUXELS:
            return steps, sides
    raise LimitError(f"this map has more than {MAX_LUXELS * _COARSEST_STEP**2:,} light samples.")


class Luxels:
    """Face f has `counts[f]` luxels from `starts[f]`. The atlas's first texel is for the faces that have none."""

    def __init__(self, bsp: Bsp, faces: Faces) -> None:
        stored, self._offsets, axes = _grids(bsp, faces)
        self.styles: Indexes = bsp.faces["styles"].astype(np.int64)
        self.styles[np.logical_or.accumulate(self.styles == NO_STYLE, axis=1)] = NO_STYLE
        self._samples = bsp.lighting
        lit = self._has_light(faces, stored)
        self.styles[~lit] = NO_STYLE
        stored[~lit] = 0
        steps, sides = _thinned(stored)
        axes = axes / steps[..., None]
        self.counts: Indexes = sides.prod(axis=1)
        self.starts: Indexes = self.counts.cumsum() - self.counts

        self.face: Indexes = np.arange(len(sides)).repeat(self.counts)
        rows, columns = np.divmod(np.arange(len(self.face)) - self.starts[self.face], sides[self.face, 0])
        places, self.atlas_size = _laid_out(sides)
        self.in_atlas: Indexes = (places[self.face, 1] + rows) * self.atlas_size[0] + places[self.face, 0] + columns
        grid = np.stack([columns, rows], axis=1)
        self.positions = _positions(faces, axes, self.face, grid)
        across, down = np.minimum(grid * steps[self.face], stored[self.face] - 1).T
        self._sources, self._layer_sizes = down * stored[self.face, 0] + across, stored.prod(axis=1)

        owner = faces.face_of_corner
        self.corner_coordinates: Singles = ((faces.along(axes) + places[owner]) * lit[owner, None]).astype(np.float32)

    def light(self, faces: Indexes, brightness: Singles) -> Singles:
        """The light on these faces' luxels, (3, luxels) from 0 to about 1, given each light style's brightness."""
        luxels = spans(self.starts[faces], self.counts[faces])
        total = np.zeros((3, len(luxels)), np.float32)
        owner = self.face[luxels]
        first = self._offsets[owner] + 3 * self._sources[luxels]
        for layer, styles in enumerate(self.styles.T):
            if (styles[faces] != NO_STYLE).any():
                at = first + 3 * layer * self._layer_sizes[owner]
                weight = np.where(styles == NO_STYLE, np.float32(0), brightness[styles] / 255)[owner]
                total += self._samples.take(at + np.arange(3)[:, None], mode="clip") * weight
        return total

    def _has_light(self, faces: Faces, sides: Indexes) -> Bools:
        layers = (self.styles != NO_STYLE).sum(axis=1)
        whole = (self._offsets >= 0) & (self._offsets + 3 * layers * sides.prod(axis=1) <= len(self._samples))
        return np.asarray(faces.drawn & ~faces.having(UNLIT) & whole & (layers > 0) & (sides.min(axis=1) > 0))


def _laid_out(sides: Indexes) -> tuple[Indexes, tuple[int, int]]:
    """Each face's corner in the atlas, and the size of the whole."""
    width = 512 if sides.prod(axis=1).sum() < 512 * 1024 else 2048
    places, height = shelved(sides, width, reserved=2)
    return places, (width, height + 1)  # filtering reads one row further


def _positions(faces: Faces, axes: Floats, owner: Indexes, grid: Indexes) -> Singles:
    """(3, luxels): where each face's plane meets the columns and rows of its luxels."""
    systems = np.concatenate([axes[..., :3], faces.normals[:, None]], axis=1)
    systems[np.abs(np.linalg.det(systems)) < 1e-12] = np.eye(3)
    inverses = np.linalg.inv(systems)
    known = np.column_stack([-axes[..., 3], faces.distances])
    origins = np.einsum("fij,fj->if", inverses, known).astype(np.float32)
    along_s, along_t = (inverses[..., axis].T.astype(np.float32) for axis in (0, 1))
    s, t = grid.T.astype(np.float32)
    return np.asarray(origins.take(owner, axis=1) + along_s.take(owner, axis=1) * s + along_t.take(owner, axis=1) * t)
