"""From RGB to video's colours (ITU-R BT.709), in the layout that encoders take.

OpenCV's own conversion has the colours of standard definition, which many players ignore in a large picture, and takes
each chroma sample from one pixel of four, which makes thin coloured trails flicker.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from fragreel.core.compiling import compiled
from fragreel.renderer.base.pixels import Image

COLOUR_TAGS = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "color_range": "tv"}
"""What a video made from `i420` must say of itself, as options of ffmpeg."""

_BITS, _BLACK, _GREY = 14, 16, 128
_RED_BLUE, _GREEN = 0xFF00FF, 0x00FF00
_LUMA = np.array([0.2126, 0.7152, 0.0722])
_BLUE, _RED = (np.array([0, 0, 1]) - _LUMA) / 1.8556, (np.array([1, 0, 0]) - _LUMA) / 1.5748
# In fixed point: the weights of red, green and blue, then an offset with a half for rounding.
_Y, _U, _V = (
    tuple(round(value * (1 << _BITS)) for value in (*(weights * span / 255).tolist(), offset + 0.5))
    for weights, span, offset in ((_LUMA, 219, _BLACK), (_BLUE, 224, _GREY), (_RED, 224, _GREY))
)


def i420(picture: Image) -> Image:
    """The three planes of yuv420p, end to end, from RGB or faster from RGBA. The picture's sides must be even."""
    height, width, channels = picture.shape
    rgba = np.ascontiguousarray(picture) if channels == 4 else cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
    planes = np.empty(height * width * 3 // 2, np.uint8)
    luma, (blue, red) = planes[: height * width], planes[height * width :].reshape(2, height // 2, width // 2)
    _convert(rgba.view("<i4").reshape(height, width), luma.reshape(height, width), blue, red)
    return planes


def dimmed(planes: Image, brightness: float) -> Image:
    """Changes a frame of `i420` in place, towards black."""
    if brightness < 1:
        for plane, black in zip(np.split(planes[None], [len(planes) * 2 // 3], axis=1), (_BLACK, _GREY), strict=True):
            cv2.convertScaleAbs(plane, plane, brightness, black * (1 - brightness))
    return planes


@compiled
def _convert(rows: NDArray[np.int32], luma: Image, blue: Image, red: Image) -> None:
    """A pixel is one word, with red in its lowest byte, so that the compiler can take eight at once."""
    for y in range(len(luma)):
        row, out = rows[y], luma[y]
        for x in range(len(out)):
            r, g, b = row[x] & 0xFF, row[x] >> 8 & 0xFF, row[x] >> 16 & 0xFF
            out[x] = np.int32(_Y[0] * r + _Y[1] * g + _Y[2] * b + _Y[3]) >> _BITS
        if y % 2:
            above, us, vs = rows[y - 1], blue[y // 2], red[y // 2]
            for x in range(len(us)):
                p, q, s, t = row[2 * x], row[2 * x + 1], above[2 * x], above[2 * x + 1]
                outer = np.int32((p & _RED_BLUE) + (q & _RED_BLUE) + (s & _RED_BLUE) + (t & _RED_BLUE))
                green = np.int32((p & _GREEN) + (q & _GREEN) + (s & _GREEN) + (t & _GREEN))
                r, g, b = outer & 0xFFFF, green >> 8, outer >> 16
                us[x] = np.int32(_U[0] * r + _U[1] * g + _U[2] * b + 4 * _U[3]) >> _BITS + 2
                vs[x] = np.int32(_V[0] * r + _V[1] * g + _V[2] * b + 4 * _V[3]) >> _BITS + 2
