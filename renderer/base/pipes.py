"""Moves raw frames through a pipe with as little copying as the system allows."""

import ctypes
import sys
from collections import deque
from contextlib import suppress
from typing import IO

import numpy as np

PIPE_BYTES = 1 << 20


def widen(pipe: IO[bytes]) -> None:
    """A pipe that holds most of a frame saves the two processes many turns. The system may refuse."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


class FrameWriter:
    """On Linux the pipe is lent each frame's own memory: see `man vmsplice`. Elsewhere it is given a copy.

    So a frame must not change once it is written, and this must be kept until the reader has ended.
    """

    def __init__(self, pipe: IO[bytes]) -> None:
        widen(pipe)
        self._pipe, self._lent = pipe, deque[memoryview]()
        self._lent_bytes = 0
        self._vmsplice = getattr(ctypes.CDLL(None), "vmsplice", None) if sys.platform == "linux" else None

    def write(self, frame: memoryview) -> None:
        rest = np.frombuffer(frame, np.uint8)
        self._lent.append(frame)
        while self._vmsplice and len(rest):
            span = (ctypes.c_size_t * 2)(rest.ctypes.data, min(len(rest), PIPE_BYTES))
            if (taken := self._vmsplice(self._pipe.fileno(), span, ctypes.c_size_t(1), 0)) > 0:
                rest = rest[taken:]
            else:  # a sandbox may forbid it. Any other trouble is raised by the plain write
                self._vmsplice = None
        self._pipe.write(rest.data)
        self._lent_bytes += frame.nbytes
        while self._lent_bytes - self._lent[0].nbytes >= PIPE_BYTES:  # the pipe has no room for the oldest as well
            self._lent_bytes -= self._lent.popleft().nbytes
