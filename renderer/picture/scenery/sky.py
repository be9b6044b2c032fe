"""The sky: six pictures on a box around the eye, which shows through the sky faces of the map."""

import math
from functools import cache

import cv2
import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.state.configstrings import SKY, SKY_AXIS, SKY_SPEED, ConfigStrings
from fragreel.quake2.state.frames import ZERO
from fragreel.renderer.picture.base.arrays import Singles, Texture
from fragreel.renderer.picture.base.art import Art
from fragreel.renderer.picture.base.lens import placing
from fragreel.renderer.picture.base.noise import clouds

_SIDES = {
    "rt": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "lf": ((-1, 0, 0), (0, 1, 0), (0, 0, -1)),
    "bk": ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    "ft": ((0, -1, 0), (-1, 0, 0), (0, 0, -1)),
    "up": ((0, 0, 1), (0, -1, 0), (1, 0, 0)),
    "dn": ((0, 0, -1), (0, -1, 0), (-1, 0, 0)),
}
"""For each picture's suffix: the direction of its centre, and those in which its columns and its rows run."""

_DEFAULT_NAME = "unit1_"
_LARGEST_SIDE = 1024
_STAND_IN_SIDE = 192
_HEIGHTS = (-1.0, -0.05, 0.05, 0.3, 0.6, 1.0)
_EVENING = ((30, 32, 40), (124, 104, 92), (208, 150, 104), (98, 112, 142), (52, 78, 122), (34, 56, 102))
_CLOUD = (196, 170, 152)


class Sky:
    def __init__(self, art: Art) -> None:
        self._art, self._boxes = art, cache(self._loaded)

    def box(self, strings: ConfigStrings) -> Texture:
        """The level's six square pictures, one below another in the order of `_SIDES`."""
        return self._boxes(strings.get(SKY) or _DEFAULT_NAME)

    def _loaded(self, name: str) -> Texture:
        found = [self._art.picture(f"env/{name}{suffix}.tga") for suffix in _SIDES]
        pictures = [picture for picture in found if picture is not None]
        if len(pictures) < len(_SIDES):
            self._art.missing.add(f"env/{name}*.tga")
            pictures = _evening()
        side = min(max(len(picture) for picture in pictures), _LARGEST_SIDE)
        sides = [cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA) for picture in pictures]
        return Texture(np.vstack(sides, dtype=np.uint8), repeats=False)


def into_sky(eye: Vec3, strings: ConfigStrings, time: float) -> Singles:
    """The matrix from a point of the world to its direction within the box."""
    matrix = placing((-eye[0], -eye[1], -eye[2]), ZERO)
    if (turn := _turn(strings, time)) is not None:
        matrix[:, :3] = matrix[:, :3] @ turn
    return matrix


def _turn(strings: ConfigStrings, time: float) -> Singles | None:
    try:
        x, y, z = map(float, strings.get(SKY_AXIS).split())
        angle = math.radians(float(strings.get(SKY_SPEED)) * time % 360) / math.hypot(x, y, z)
    except (ValueError, ZeroDivisionError):
        return None
    return np.asarray(cv2.Rodrigues(np.nan_to_num((x * angle, y * angle, z * angle)))[0], np.float32) if angle else None


def _evening() -> list[Pixels]:
    """A stand-in: blue above, warm at the horizon, under a layer of broken cloud."""
    rows, columns = np.mgrid[-1 : 1 : _STAND_IN_SIDE * 1j, -1 : 1 : _STAND_IN_SIDE * 1j]
    directions = np.stack([np.ones_like(rows), columns, rows], axis=-1).reshape(-1, 3) @ np.array(list(_SIDES.values()))
    x, y, z = (directions / np.linalg.norm(directions, axis=-1, keepdims=True)).reshape(-1, _STAND_IN_SIDE, 3).T
    overhead = [(70 * axis / (np.abs(z) + 0.25)).astype(np.float32, order="C") for axis in (x, y)]
    density = cv2.remap(clouds(256, 4, 11), overhead[0], overhead[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    cover = 0.7 * np.clip(1.3 * density + 0.1, 0, 1) * np.clip(5 * z, 0, 1)
    clear = (np.interp(z, _HEIGHTS, channel) for channel in np.transpose(_EVENING))
    channels = [blue + (white - blue) * cover for blue, white in zip(clear, _CLOUD, strict=True)]
    pixels = np.array([*channels, np.full_like(z, 255)]).T.astype(np.uint8, order="C")
    return list(pixels.reshape(len(_SIDES), _STAND_IN_SIDE, _STAND_IN_SIDE, 4))
