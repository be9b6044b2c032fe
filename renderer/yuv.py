"""From RGB to video's colours (ITU-R BT.709), in the layout that encoders take.

OpenCV's own conversion has the colours of standard definition, which many players ignore in a large picture, and takes
each chroma sample from one pixel of four, which makes thin coloured trails flicker.
"""

import numpy as np

from fragreel.core.compiling import compiled
from fragreel.renderer.pixels import Image

COLOUR_TAGS = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "color_range": "tv"}
"""What a video made from `i420` must say of itself, as options of ffmpeg."""

_BITS = 14
_LUMA = np.array([0.2126, 0.7152, 0.0722])
_BLUE, _RED = (np.array([0, 0, 1]) - _LUMA) / 1.8556, (np.array([1, 0, 0]) - _LUMA) / 1.5748
# In fixed point: the weights of red, green and blue, then an offset with a half for rounding.
_Y, _U, _V = (
    tuple(round(value * (1 << _BITS)) for value in (*(weights * span / 255).tolist(), offset + 0.5))
    for weights, span, offset in ((_LUMA, 219, 16), (_BLUE, 224, 128), (_RED, 224, 128))
)


def i420(rgb: Image) -> Image:
    """The three planes of yuv420p, end to end. The picture's sides must be even."""
    height, width = rgb.shape[:2]
    planes = np.empty(height * width * 3 // 2, np.uint8)
    luma, chroma = np.split(planes, [height * width])
    _convert(rgb.reshape(height, 3 * width), luma.reshape(height, width), *chroma.reshape(2, height // 2, width // 2))
    return planes


@compiled
def _convert(rows: Image, luma: Image, blue: Image, red: Image) -> None:
    for y in range(len(luma)):
        row, out = rows[y], luma[y]
        for x in range(len(out)):
            out[x] = np.int32(_Y[0] * row[3 * x] + _Y[1] * row[3 * x + 1] + _Y[2] * row[3 * x + 2] + _Y[3]) >> _BITS
        if y % 2:
            above, us, vs = rows[y - 1], blue[y // 2], red[y // 2]
            for x in range(len(us)):
                r = np.int32(row[6 * x] + row[6 * x + 3] + above[6 * x] + above[6 * x + 3])
                g = np.int32(row[6 * x + 1] + row[6 * x + 4] + above[6 * x + 1] + above[6 * x + 4])
                b = np.int32(row[6 * x + 2] + row[6 * x + 5] + above[6 * x + 2] + above[6 * x + 5])
                us[x] = np.int32(_U[0] * r + _U[1] * g + _U[2] * b + 4 * _U[3]) >> _BITS + 2
                vs[x] = np.int32(_V[0] * r + _V[1] * g + _V[2] * b + 4 * _V[3]) >> _BITS + 2
