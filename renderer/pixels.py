"""Pictures as arrays of bytes, top row first, and their conversion to video's colours (ITU-R BT.709)."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from fragreel.core.files import replacing

Image = NDArray[np.uint8]
Size = tuple[int, int]
"""Width and height, in pixels."""

JPEG_QUALITY = 90
_LARGEST_REUSED_BLOCK = 31 << 20

_LUMA = np.array([0.2126, 0.7152, 0.0722])
_BLUE, _RED = (np.array([0, 0, 1]) - _LUMA) / 1.8556, (np.array([1, 0, 0]) - _LUMA) / 1.5748
_RGB_TO_VIDEO = np.array([[*_LUMA * 219 / 255, 16], [*_BLUE * 224 / 255, 128], [*_RED * 224 / 255, 128]], np.float32)

COLOUR_TAGS = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "color_range": "tv"}
"""What a video made from `i420` must say of itself, as options of ffmpeg."""


def prepare_for_frames() -> None:
    """Set this process up for a stream of pictures. At 1280x720, it saves about 5 ms of CPU a frame."""
    # OpenCV's threads would spin while the drawing and the encoder want the cores.
    cv2.setNumThreads(1)
    # glibc gives large blocks back to the system, to be faulted in again for the next frame, until it has freed a
    # larger one: see M_MMAP_THRESHOLD in `man mallopt`.
    np.empty(_LARGEST_REUSED_BLOCK, np.uint8)


def without_alpha(rgba: Image) -> Image:
    return cast(Image, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB))


def i420(rgb: Image) -> Image:
    """The three planes of yuv420p, end to end.

    OpenCV's own conversion has the colours of standard definition, which many players ignore in a large picture,
    and takes each chroma sample from one pixel of four, which makes thin coloured trails flicker.
    """
    height, width = rgb.shape[:2]
    luma, *chromas = cv2.split(cv2.transform(rgb, _RGB_TO_VIDEO))
    halves = [cv2.resize(plane, (width // 2, height // 2), interpolation=cv2.INTER_AREA) for plane in chromas]
    return cast(Image, np.concatenate([luma, *halves], axis=None))


def write_jpeg(path: Path, rgb: Image) -> None:
    # `cv2.imwrite` reports no full disk, and on Windows fails on a path with an accent.
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    with replacing(path) as draft:
        draft.write_bytes(encoded.tobytes())
