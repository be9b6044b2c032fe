"""Where pictures are drawn, and how they come back."""

from functools import cache, partial

import moderngl
import numpy as np

from fragreel.core.errors import LimitError
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.drawer import NOTHING, PendingPicture
from fragreel.renderer.picture.opengl import gl

_KEPT_SIZES = 4


class Canvas:
    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._targets: dict[tuple[int, int], moderngl.Framebuffer] = {}
        self._unread: PendingPicture | None = None
        self._largest = int(context.info["GL_MAX_RENDERBUFFER_SIZE"])

    def clear(self, size: tuple[int, int]) -> PendingPicture:
        """Begin a picture. It is read back when it is asked for, or when the next one needs the canvas."""
        if max(size) > self._largest:
            raise LimitError(f"this graphics driver draws at most {self._largest} pixels a side. Use a smaller --size.")
        if self._unread:
            self._unread()
        if size not in self._targets:
            if len(self._targets) == _KEPT_SIZES:
                oldest = self._targets.pop(next(iter(self._targets)))
                for part in (oldest, *oldest.color_attachments, oldest.depth_attachment):
                    part.release()
            colour, depth = self._context.renderbuffer(size), self._context.depth_renderbuffer(size)
            self._targets[size] = self._context.framebuffer(colour, depth)
        self._targets[size].use()
        gl.write_depth(self._context, True)
        self._targets[size].clear(*NOTHING)
        self._unread = cache(partial(_read, self._targets[size]))
        return self._unread


def _read(target: moderngl.Framebuffer) -> Pixels:
    pixels = np.empty((target.height, target.width, 4), np.uint8)
    target.read_into(pixels, components=4)
    return pixels
