"""A child process that stays warm between tasks, so that a demo and its level are loaded once."""

import logging
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import cast

from fragreel.core.errors import FragreelError
from fragreel.services.base.processes import ChildMessage, ChildProcess, Progress, Result, Task

BACKGROUND = 2
"""The niceness of all work but previews. More would starve it while a game is running."""


class WarmWorker:
    """It runs one task at a time. If its process dies, that task fails and the next gets a new process."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._turn, self._changing = threading.Lock(), threading.Lock()
        self._inbox = SimpleQueue[ChildMessage]()
        self._child: ChildProcess | None = None
        self._is_closed = False
        self._logged: set[object] = set()

    def run(self, work: Callable[[Task, Progress], Result], task: Task, progress: Progress | None = None) -> Result:
        """Wait for the task's result, or raise what it raised."""
        with self._turn:
            child = self._living_child()
            child.submit(work, task)
            while True:
                sender, kind, content = self._inbox.get()
                if sender is not child:
                    continue
                if kind == "result":
                    if isinstance(content, Exception):
                        raise content
                    return cast(Result, content)
                if kind == "progress" and progress:
                    progress(*content)
                elif kind == "log" and content[1] >= logging.WARNING and content not in self._logged:
                    self._logged.add(content)
                    logging.getLogger(content[0]).warning("%s", content[2])

    def _living_child(self) -> ChildProcess:
        with self._changing:
            if self._is_closed:
                raise FragreelError("This was stopped.")
            if self._child is None or not self._child.is_alive:
                if self._child:
                    self._child.close()
                self._child = ChildProcess(self._inbox, self._niceness)
            return self._child

    def close(self) -> None:
        """Kill it, with any ffmpeg. Any thread may call this."""
        with self._changing:
            self._is_closed = True
            if self._child:
                self._child.close()
