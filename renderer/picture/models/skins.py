"""Pictures made ready for a model to wear."""

import cv2
import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.placeholders.figures.paints import finishes
from fragreel.renderer.picture.base.arrays import Texture
from fragreel.renderer.picture.base.noise import clouds, noise, tinted
from fragreel.renderer.picture.models.shapes import SkinTexture

_WANTED_MEAN = 105.0
"""The mean of a skin's strongest channel, of 255, that its gain aims at. The game's own are half as bright."""
_GAINS = 1.25, 2.6
_PICTURE_GLOSS, _PAINT_GLOSS = 0.12, 0.3
_PAINT_GAIN = 1.0
_SWATCH_SIDE = 128
_DYE_SHARE = 0.75


def skin_texture(pixels: Pixels, largest_side: int, dye: Vec3 | None = None) -> SkinTexture:
    """An opaque skin, brightened as far as it needs. `dye` recolours one that takes the place of another."""
    height, width = pixels.shape[:2]
    if max(width, height) > largest_side:
        size = min(width, largest_side), min(height, largest_side)
        pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    pixels = _dyed(pixels, dye) if dye else pixels.copy()
    pixels[..., 3] = 255
    strongest = pixels[::4, ::4, :3].max(axis=2)
    painted = strongest[strongest > 8]  # what no triangle uses is mostly black
    gain = float(np.clip(_WANTED_MEAN / painted.mean(), *_GAINS)) if len(painted) else _GAINS[1]
    return SkinTexture(Texture(pixels, mipmaps=True), gain, _PICTURE_GLOSS)


def mottled() -> Pixels:
    """A plain picture, for a model that was found without its skin."""
    return tinted(1 + 0.25 * clouds(_SWATCH_SIDE, 8, 21), (110, 110, 110))


def swatches(team: Vec3) -> SkinTexture:
    """The skin of all our figures: a scuffed square for each paint, from the top down."""
    wear = 1 + 0.1 * clouds(_SWATCH_SIDE, 4, 22, roughness=0.8) + 0.035 * noise(_SWATCH_SIDE, (4, 32), 23)
    squares = [
        tinted(np.ones_like(wear) if glows else wear, np.multiply(colour, 255)) for colour, glows in finishes(team)
    ]
    return SkinTexture(Texture(np.vstack(squares)), _PAINT_GAIN, _PAINT_GLOSS)


def _dyed(pixels: Pixels, dye: Vec3) -> Pixels:
    mixing = np.eye(4) * (1 - _DYE_SHARE)
    mixing[:3, :3] += np.outer(dye, (0.6, 1.1, 0.3)) * _DYE_SHARE
    return np.asarray(cv2.transform(pixels, mixing), np.uint8)
