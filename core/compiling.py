"""Compiles inner loops with numba. Importing this starts numba, which takes a quarter of a second."""

import logging
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

from fragreel.core.geometry import Vec3

_Function = TypeVar("_Function", bound=Callable[..., object])

log = logging.getLogger(__name__)

_ours: set[object] = set()


class _Notice(event.Listener):
    """Explains the wait, once."""

    given = False

    def on_start(self, begun: event.Event) -> None:
        if not self.given and begun.data["dispatcher"] in _ours:
            self.given = True
            log.info("Compiling the inner loops for this processor. Only the first run after installing waits for it.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())  # type: ignore[no-untyped-call]


class _QuickCache(FunctionCache):
    """numba's own gets ready to compile before it loads anything, which takes 0.4 s and 50 MB."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def compiled(function: _Function) -> _Function:
    """The function as machine code, which is kept on disk for the next run."""
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
    _ours.add(dispatcher)
    with suppress(RuntimeError):  # neither the package nor the user's home can be written to, so each run compiles
        dispatcher._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    return cast(_Function, dispatcher)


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
