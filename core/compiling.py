"""Compiles inner loops with numba. Importing this starts numba, which takes a quarter of a second."""

import logging
import os
import sys
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TypeVar, cast

import numba
from numba.core import event

from fragreel.core.geometry import Vec3

_Function = TypeVar("_Function", bound=Callable[..., object])

log = logging.getLogger(__name__)


class _Notice(event.Listener):
    """Explains the wait, once."""

    given = False

    def on_start(self, begun: event.Event) -> None:
        if not self.given and begun.data["dispatcher"].py_func.__module__.startswith("fragreel."):
            self.given = True
            log.info("Compiling the inner loops for this processor. Only the first run after installing waits for it.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())  # type: ignore[no-untyped-call]


def compiled(function: _Function) -> _Function:
    """The function as machine code, which is kept on disk for the next run."""
    jit = partial(numba.njit, nogil=True, error_model="numpy")
    try:
        return cast(_Function, jit(cache=True)(function))
    except RuntimeError:  # neither the package nor the user's home can be written to, so each run compiles
        return cast(_Function, jit()(function))


def compiled_with(*modules: ModuleType) -> Callable[[_Function], _Function]:
    """`compiled`, for a function with these modules' code or constants built in. numba watches only its own file."""

    def decorate(function: _Function) -> _Function:
        sources = b"".join(Path(module.__file__ or "").read_bytes() for module in modules)
        function.__qualname__ += f"_{zlib.crc32(sources):08x}"
        return compiled(function)

    return decorate


def floats(vector: Vec3, scale: float = 1.0) -> Vec3:
    """A function is compiled anew for each mixture of types that it is given."""
    return float(vector[0] * scale), float(vector[1] * scale), float(vector[2] * scale)


def cores() -> int:
    """How many this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
