"""Seamless noise, from which the stand-in textures, skies and smoke are made."""

from collections.abc import Iterable

import cv2
import numpy as np

from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base.arrays import Singles


def noise(side: int, cells: int | tuple[int, int], seed: int) -> Singles:
    """A smooth square that tiles, about -1 to 1, with this many bumps (across, down)."""
    across, down = (cells, cells) if isinstance(cells, int) else cells
    coarse = np.pad(np.random.default_rng(seed).uniform(-1, 1, (down, across)).astype(np.float32), 2, mode="wrap")
    margin_x, margin_y = 2 * side // across, 2 * side // down
    fine = cv2.resize(coarse, (side + 2 * margin_x, side + 2 * margin_y), interpolation=cv2.INTER_CUBIC)
    return np.asarray(fine[margin_y:-margin_y, margin_x:-margin_x], np.float32)


def clouds(side: int, cells: int, seed: int, roughness: float = 0.55) -> Singles:
    """Octaves of noise, from `cells` bumps a side down to the finest, each `roughness` times as strong as the last."""
    total, weight = np.zeros((side, side), np.float32), 0.7
    while cells <= side // 2:
        total += weight * noise(side, cells, seed + cells)
        cells, weight = 2 * cells, weight * roughness
    return total


def tinted(pattern: Singles, colour: Iterable[float]) -> Pixels:
    """Opaque RGBA from a pattern of brightness about 1, and a colour from 0 to 255."""
    channels = [cv2.convertScaleAbs(pattern, alpha=part) for part in colour]
    return np.asarray(cv2.merge([*channels, np.full_like(channels[0], 255)]), np.uint8)
