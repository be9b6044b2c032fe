"""All of a map's textures in one atlas, so that its walls can be drawn nearest first in one call."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from fragreel.core.files import MEGABYTE
from fragreel.core.geometry import Bools
from fragreel.quake2.assets.bsp import Bsp, Surface
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.art import Art, WallTexture
from fragreel.renderer.picture.base.noise import tinted
from fragreel.renderer.picture.base.quality import QualitySettings
from fragreel.renderer.picture.scenery import atlas, materials
from fragreel.renderer.picture.scenery.faces import Faces

_MEMORY = 96 * MEGABYTE
"""For the textures at full size. Their mipmaps take half as much again."""
_LARGEST_ATLAS = 16384
_LONGEST_ANIMATION = 32
_GAMMA = 0.88
"""Lifts the darkest textures, which no amount of light would show."""
_LIFTED = np.round(255 * np.linspace(0, 1, 256)[:, None, None] ** (_GAMMA, _GAMMA, _GAMMA, 1)).astype(np.uint8)


class _Layer(NamedTuple):
    texture: WallTexture
    stands_in: bool


class WallTextures:
    """`cells` has a row for each frame of each animation: its place in the `atlas`, and its size in the map's texels.

    `texels` are each corner's coordinates. `surfaces` has, for each face, its first row of `cells`, its number of
    frames, and how many texels lie along a unit of each coordinate.
    """

    def __init__(self, bsp: Bsp, faces: Faces, art: Art, settings: QualitySettings, largest_atlas: int) -> None:
        self._bsp, self._art = bsp, art
        self._layers: list[_Layer] = []
        self._known: dict[tuple[str, bool] | materials.StandInMaterial, int | None] = {}
        shown = np.flatnonzero(faces.drawn & ~faces.having(Surface.SKY))
        used, examples = np.unique(faces.texinfo[shown], return_index=True)
        self._largest = _largest_side(len({bsp.texture_names[texinfo] for texinfo in used}), settings)

        rows: list[int] = []
        first_rows: dict[tuple[int, ...], int] = {}
        animations = np.tile(np.array((0, 1, 0), np.float32), (len(bsp.texinfo), 1))
        for texinfo, face in zip(used.tolist(), shown[examples].tolist(), strict=True):
            frames = self._animation(texinfo, is_floor=faces.normals[face, 2] > 0.7)
            if frames not in first_rows:
                first_rows[frames] = len(rows)
                rows += frames
            animations[texinfo] = first_rows[frames], len(frames), self._layers[frames[0]].stands_in

        own = animations[faces.texinfo]
        self.texels: Singles = np.where(own[faces.face_of_corner, 2:] > 0, _projected(faces), faces.texels)
        densities = np.where(own[:, 2:] > 0, 1, np.linalg.norm(faces.axes[..., :3], axis=2))
        self.surfaces: Singles = np.hstack([own[:, :2], densities], dtype=np.float32)
        textures = [layer.texture for layer in self._layers] or [WallTexture(np.zeros((1, 1, 4), np.uint8), (1, 1))]
        pictures = [texture.pixels for texture in textures]
        self.atlas, places = atlas.packed(pictures, min(largest_atlas, _LARGEST_ATLAS))
        self.cells: Singles = np.array([(*places[layer], *textures[layer].size) for layer in rows or [0]], np.float32)
        self._layers.clear()

    def _animation(self, texinfo: int, is_floor: bool) -> tuple[int, ...]:
        chain = [texinfo]
        while len(chain) < _LONGEST_ANIMATION:
            following = int(self._bsp.texinfo["next"][chain[-1]])
            if not 0 < following < len(self._bsp.texinfo) or following in chain:
                break
            chain.append(following)
        names = [self._bsp.texture_names[link] for link in chain]
        flags = int(self._bsp.texinfo["flags"][texinfo])
        has_holes = bool(flags & Surface.ALPHA_TEST)
        found = tuple(layer for name in names if (layer := self._layer(name, has_holes)) is not None)
        return found or (self._stand_in(names[0], flags, is_floor),)

    def _layer(self, name: str, has_holes: bool) -> int | None:
        if (name, has_holes) not in self._known:
            if (texture := self._art.wall(name)) and has_holes:
                texture = texture._replace(pixels=_cut_out(texture.pixels, texture.pixels[..., 3] >= 128))
            self._known[name, has_holes] = None if texture is None else self._added(texture, stands_in=False)
        return self._known[name, has_holes]

    def _stand_in(self, name: str, flags: int, is_floor: bool) -> int:
        material = materials.material_for(name, flags, is_floor)
        if (layer := self._known.get(material)) is None:
            pixels = tinted(material.pattern(), material.colour)
            if material is materials.FENCE:
                pixels = _cut_out(pixels, material.pattern() > 0)
            texture = WallTexture(pixels, (materials.UNITS, materials.UNITS))
            layer = self._known[material] = self._added(texture, stands_in=True)
        return layer

    def _added(self, texture: WallTexture, stands_in: bool) -> int:
        pixels = np.asarray(cv2.LUT(_fitted(texture.pixels, self._largest), _LIFTED), np.uint8)
        self._layers.append(_Layer(texture._replace(pixels=pixels), stands_in))
        return len(self._layers) - 1


def _largest_side(count: int, settings: QualitySettings) -> int:
    affordable = math.isqrt(_MEMORY // (4 * max(count, 1)))
    return min(settings.texture_side, 1 << affordable.bit_length() - 1)


def _cut_out(pixels: Pixels, kept: Bools) -> Pixels:
    """Opaque where `kept` and all zeros elsewhere, so that filtering mixes in no colour from the holes."""
    return np.asarray((pixels | np.array((0, 0, 0, 255), np.uint8)) * kept[..., None], np.uint8)


def _fitted(pixels: Pixels, largest: int) -> Pixels:
    height, width = pixels.shape[:2]
    size = min(width, largest), min(height, largest)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def _projected(faces: Faces) -> Singles:
    """Coordinates straight from the world's axes: a stand-in cannot know how the real texture was meant to lie."""
    x, y, z = faces.corners.T
    along = np.abs(faces.normals * (1, 1.01, 1.02)).argmax(axis=1)[faces.face_of_corner]
    return np.stack([np.where(along == 0, y, x), np.where(along == 2, -y, -z)], axis=1)
