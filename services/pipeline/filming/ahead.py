"""Works out results in Python ahead of their turn, without taking the interpreter's lock from the drawing."""

import gc
import logging
import os
import signal
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from logging.handlers import BufferingHandler
from mmap import PAGESIZE
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Generic, cast

from fragreel.core.compiling import cores
from fragreel.core.files import MEGABYTE
from fragreel.services.base.processes import Result
from fragreel.services.pipeline.filming.tasks import BackgroundTask

PATIENCE = 60.0
"""Seconds for which a result is awaited. A fork hangs if it needs a lock that another thread held when it was made."""

LARGEST_FORKED = 110 * MEGABYTE
"""A fork comes to need most of its parent's own memory again, which a long or crowded match cannot spare."""


class Ahead(Generic[Result]):
    """Calls functions that change nothing, in order. `close` it.

    On Linux a fork calls them, since it starts with all that is loaded. Elsewhere forks are unsafe, and a thread
    keeps one call ahead, as it does once the fork has failed. So an error is always raised by a call made here.
    """

    def __init__(self, calls: Iterable[Callable[[], Result]]) -> None:
        self._calls = deque(calls)
        self._thread: BackgroundTask[Result] | None = None
        self._fork: tuple[int, Any] | None = None
        if sys.platform == "linux" and self._calls and can_fork():
            reader, writer = Pipe(duplex=False)
            with writer, suppress(OSError), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                if not (pid := os.fork()):
                    try:
                        _send_results(self._calls, writer)
                    finally:
                        os._exit(0)
                self._fork = pid, reader

    def resume(self) -> None:
        """Say that the caller's own work in Python is done for now, so that a thread would not hold it up."""
        if self._calls and not self._fork and not self._thread:
            self._thread = BackgroundTask(self._calls[0])

    def take(self) -> Result:
        """The next call's result. What it logged in the fork is logged now."""
        call, thread, self._thread = self._calls.popleft(), self._thread, None
        try:
            return thread.future.result() if thread else self._received(call)
        finally:
            if self._calls:
                self.resume()
            else:
                self.close()

    def close(self) -> None:
        fork, self._fork = self._fork, None
        if sys.platform == "linux" and fork:
            fork[1].close()
            with suppress(OSError):
                os.kill(fork[0], signal.SIGKILL)
                os.waitpid(fork[0], 0)

    def _received(self, call: Callable[[], Result]) -> Result:
        with suppress(EOFError, OSError):
            if self._fork and self._fork[1].poll(PATIENCE):
                result, logged = self._fork[1].recv()
                for name, level, message in logged:
                    logging.getLogger(name).log(level, "%s", message)
                return cast(Result, result)
        self.close()
        return call()


def can_fork() -> bool:
    return sys.platform == "linux" and cores() > 1 and _own_bytes() < LARGEST_FORKED


def _own_bytes() -> int:
    """What is resident, less the libraries and other files, which a fork never copies."""
    with suppress(OSError):
        _, resident, of_files, *_ = Path("/proc/self/statm").read_bytes().split()
        return (int(resident) - int(of_files)) * PAGESIZE
    return LARGEST_FORKED


def _send_results(calls: Iterable[Callable[[], object]], pipe: Any) -> None:
    """In the fork. Once the parent is gone, sending fails."""
    gc.freeze()  # a collection would write to every shared page
    # The parent's locks and pipes must end with the parent.
    os.closerange(3, pipe.fileno())
    os.closerange(pipe.fileno() + 1, 1 << 16)
    log, handler = logging.getLogger("fragreel"), BufferingHandler(sys.maxsize)
    log.handlers, log.propagate = [handler], False
    for call in calls:
        pipe.send((call(), [(one.name, one.levelno, one.getMessage()) for one in handler.buffer]))
        handler.flush()
