"""Pictures as arrays of bytes, top row first."""

import ctypes
import sys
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
_ROOMY_KILOBYTES = 350_000
"""A process under this keeps its free memory, since to fault that in again costs 1% of the time."""


def prepare_for_frames() -> None:
    """Set this process up for a stream of pictures. At 1280x720, it saves about 5 ms of CPU a frame."""
    # OpenCV's threads would spin while the drawing and the encoder want the cores.
    cv2.setNumThreads(1)
    # glibc gives large blocks back to the system, to be faulted in again for the next frame, until it has freed a
    # larger one: see M_MMAP_THRESHOLD in `man mallopt`.
    np.empty(_LARGEST_REUSED_BLOCK, np.uint8)


def release_free_memory() -> None:
    """Frames leave holes in glibc's heap, which would come to 60 MB. See `man malloc_trim`."""
    if sys.platform == "linux":
        import resource

        is_large = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > _ROOMY_KILOBYTES
        if is_large and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)


def without_alpha(rgba: Image) -> Image:
    return cast(Image, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB))


def write_jpeg(path: Path, rgb: Image) -> None:
    # `cv2.imwrite` reports no full disk, and on Windows fails on a path with an accent.
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    with replacing(path) as draft:
        draft.write_bytes(encoded.tobytes())
