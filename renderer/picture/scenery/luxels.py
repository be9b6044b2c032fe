"""A map's light samples (luxels, one each 16 texels): where each is in the world, and in one atlas of them all."""

import numpy as np

from fragreel.core.errors import LimitError
from fragreel.core.geometry import Bools
from fragreel.quake2.bsp import Bsp
from fragreel.renderer.picture.gl import Singles
from fragreel.renderer.picture.scenery.atlas import shelved
from fragreel.renderer.picture.scenery.faces import UNLIT, Faces, Indexes, spans

MAX_LUXELS = 4_000_000
NO_STYLE = 255

_TEXELS_PER_LUXEL = 16
_MAX_FACE_SIDE = 512


class Luxels:
    """Face f has `counts[f]` luxels from `starts[f]`. The atlas's first texel is for the faces that have none."""

    def __init__(self, bsp: Bsp, faces: Faces) -> None:
        least, most = (extreme / _TEXELS_PER_LUXEL for extreme in faces.extents(faces.texels))
        low = np.floor(least)
        sides = np.clip(np.ceil(most) - low + 1, 1, _MAX_FACE_SIDE + 1).astype(np.int64)
        self.styles: Indexes = bsp.faces["styles"].astype(np.int64)
        self.styles[np.logical_or.accumulate(self.styles == NO_STYLE, axis=1)] = NO_STYLE
        self._offsets = bsp.faces["light"].astype(np.int64)
        self._samples = bsp.lighting
        lit = self._has_light(faces, sides)
        self.styles[~lit] = NO_STYLE
        sides[~lit] = 0
        self.counts: Indexes = sides.prod(axis=1)
        self.starts: Indexes = self.counts.cumsum() - self.counts
        if self.counts.sum() > MAX_LUXELS:
            raise LimitError(f"this map has more than {MAX_LUXELS:,} light samples.")

        self.face: Indexes = np.arange(len(sides)).repeat(self.counts)
        rows, columns = np.divmod(np.arange(len(self.face)) - self.starts[self.face], sides[self.face, 0])
        places, self.atlas_size = _laid_out(sides)
        self.in_atlas: Indexes = (places[self.face, 1] + rows) * self.atlas_size[0] + places[self.face, 0] + columns
        self.positions = _positions(faces, self.face, np.stack([columns, rows], axis=1) + low[self.face])

        owner = faces.face_of_corner
        within = (faces.texels / _TEXELS_PER_LUXEL - low[owner] + places[owner]) * lit[owner, None]
        self.corner_coordinates: Singles = ((within + 0.5) / self.atlas_size).astype(np.float32)

    def light(self, faces: Indexes, brightness: Singles) -> Singles:
        """The light on these faces' luxels, (3, luxels) from 0 to about 1, given each light style's brightness."""
        luxels = spans(self.starts[faces], self.counts[faces])
        total = np.zeros((3, len(luxels)), np.float32)
        owner = self.face[luxels]
        first = self._offsets[owner] + 3 * (luxels - self.starts[owner])
        for layer, styles in enumerate(self.styles.T):
            if (styles[faces] != NO_STYLE).any():
                at = first + 3 * layer * self.counts[owner]
                weight = np.where(styles == NO_STYLE, np.float32(0), brightness[styles] / 255)[owner]
                total += self._samples.take(at + np.arange(3)[:, None], mode="clip") * weight
        return total

    def _has_light(self, faces: Faces, sides: Indexes) -> Bools:
        layers = (self.styles != NO_STYLE).sum(axis=1)
        whole = (self._offsets >= 0) & (self._offsets + 3 * layers * sides.prod(axis=1) <= len(self._samples))
        return np.asarray(
            faces.drawn & ~faces.having(UNLIT) & whole & (layers > 0) & (sides.max(axis=1) <= _MAX_FACE_SIDE)
        )


def _laid_out(sides: Indexes) -> tuple[Indexes, tuple[int, int]]:
    """Each face's corner in the atlas, and the size of the whole."""
    width = 512 if sides.prod(axis=1).sum() < 512 * 1024 else 2048
    places, height = shelved(sides, width, reserved=2)
    # The software driver wraps coordinates fastest when the sides are powers of two.
    return places, (width, 1 << (height - 1).bit_length())


def _positions(faces: Faces, owner: Indexes, grid: Singles) -> Singles:
    """(3, luxels): where each face's plane meets the texture coordinates of its luxels."""
    systems = np.concatenate([faces.axes[..., :3], faces.normals[:, None]], axis=1)
    systems[np.abs(np.linalg.det(systems)) < 1e-9] = np.eye(3)
    inverses = np.linalg.inv(systems)
    known = np.column_stack([-faces.axes[..., 3], faces.distances])
    origins = np.einsum("fij,fj->if", inverses, known).astype(np.float32)
    along_s, along_t = (inverses[..., axis].T.astype(np.float32) * _TEXELS_PER_LUXEL for axis in (0, 1))
    s, t = grid.T.astype(np.float32)
    return np.asarray(origins.take(owner, axis=1) + along_s.take(owner, axis=1) * s + along_t.take(owner, axis=1) * t)
