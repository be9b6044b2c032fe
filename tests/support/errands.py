"""Tasks for a crew's processes, which can run only what they can import."""

import logging
import os
import time
from contextlib import nullcontext


class UnpicklableError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def errand(task, progress):
    logging.getLogger("fragreel.errands").warning("said by all")
    progress(task, os.getpid(), os.getpid())
    if task == "crash":
        os._exit(7)
    if task == "raise":
        raise UnpicklableError("went", "wrong")
    while task == "endless":
        progress(task, 0, 1)
        time.sleep(0.01)
    return task.upper()


def workplace():
    return nullcontext(errand)
