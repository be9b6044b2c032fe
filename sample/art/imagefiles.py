"""Writes pictures as the game keeps them: WAL and PCX in our own palette, and TGA or PNG in true colour."""

import io
import struct
from functools import cache

import numpy as np
from PIL import Image

from fragreel.sample.arena.materials import Material
from fragreel.sample.art.noise import Picture

INTENSITY = 2
"""The game doubles the brightness of walls and skins as it loads them, so those in its palette are stored at half."""

_RAMP = 8
# The palette is 32 ramps, each from dark to bright. The game picks its particles' colours by index, so the ramps that
# it uses for smoke (0), mud (10), rails (14, 15), water (22), slime (26), fire (28) and blood (29) look the part.
_RAMP_TOPS = (
    *("3c3c3c", "ffffff", "665742", "706b60", "58524a", "2b292c", "786850", "6e5a3c", "7d786c", "4a4238", "7b5f4b"),
    *("3a2c16", "73591f", "26361a", "5878b4", "4c8cdc", "1e5252", "10305e", "601410", "80401e", "305c80", "2c5a20"),
    *("77a8cf", "808080", "484c54", "80643c", "50e650", "701c16", "ffb428", "a01e14", "1c3c6e", "807060"),
)
_BRIGHT_FIRST = (15, 22, 26, 28, 29)


@cache
def _palette() -> Image.Image:
    tops = np.array([list(bytes.fromhex(top)) for top in _RAMP_TOPS])
    ramps = tops[:, None] * np.linspace(0.3, 1, _RAMP)[:, None]
    ramps[0] = tops[0] * np.linspace(0, 1, _RAMP)[:, None]
    ramps[_BRIGHT_FIRST, :] = ramps[_BRIGHT_FIRST, ::-1]
    ramps[-1, -1] = ramps[-1, -2]  # the last index is transparent, so it must never be the nearest
    holder = Image.new("P", (1, 1))
    holder.putpalette(ramps.astype(np.uint8).tobytes())
    return holder


def image_of(picture: Picture) -> Image.Image:
    return Image.fromarray((np.clip(picture, 0, 1) * 255 + 0.5).astype(np.uint8))


def _indexed(image: Image.Image) -> Image.Image:
    return image.point(lambda value: value // INTENSITY).quantize(palette=_palette(), dither=Image.Dither.NONE)


def _saved(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png_bytes(image: Image.Image) -> bytes:
    return _saved(image, "PNG", compress_level=1)


def tga_bytes(image: Image.Image) -> bytes:
    return _saved(image, "TGA")


def pcx_bytes(image: Image.Image) -> bytes:
    return _saved(_indexed(image), "PCX")


def colormap_bytes() -> bytes:
    """`pics/colormap.pcx`, of which only the palette is read."""
    return pcx_bytes(Image.new("RGB", (256, 320)))


def wal_bytes(image: Image.Image, material: Material) -> bytes:
    width, height = material.size
    mips = [_indexed(image.resize((width >> level, height >> level))).tobytes() for level in range(4)]
    header = struct.Struct("<32s6I32x2I4x")
    offsets = [header.size + sum(map(len, mips[:level])) for level in range(4)]
    head = header.pack(material.texture.encode(), width, height, *offsets, material.flags, material.contents)
    return head + b"".join(mips)
