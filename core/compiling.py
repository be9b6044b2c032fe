"""Compiles inner loops with numba. Starting that takes a quarter of a second, so it waits for the first call."""

import logging
import os
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, update_wrapper
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from fragreel.core.geometry import Vec3

_Function = TypeVar("_Function", bound=Callable[..., object])

log = logging.getLogger(__name__)

_ours: set[object] = set()
_starting = threading.Lock()


@cache
def _compiler() -> Callable[[Callable[..., object]], Any]:
    """What makes a function into one of numba's dispatchers."""
    import numba
    from numba.core import event
    from numba.core.caching import FunctionCache
    from numba.core.runtime.nrt import rtsys

    class Notice(event.Listener):
        """Explains the wait, once."""

        given = False

        def on_start(self, begun: event.Event) -> None:
            if not self.given and begun.data["dispatcher"] in _ours:
                self.given = True
                log.info(
                    "Compiling the inner loops for this processor. Only the first run after installing waits for it."
                )

        def on_end(self, ended: event.Event) -> None:
            pass

    class QuickCache(FunctionCache):
        """numba's own gets ready to compile before it loads anything, which takes 0.4 s and 50 MB."""

        def load_overload(self, sig: Any, target_context: Any) -> Any:
            rtsys.initialize(target_context)
            with suppress(OSError):
                return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def dispatcher_of(function: Callable[..., object]) -> Any:
        dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
        _ours.add(dispatcher)
        with suppress(RuntimeError):  # neither the package nor the user's home can be written to, so each run compiles
            dispatcher._cache = QuickCache(function)  # type: ignore[no-untyped-call]
        return dispatcher

    event.register("numba:compile", Notice())  # type: ignore[no-untyped-call]
    return dispatcher_of


class _Compiled:
    """Stands for a dispatcher until that is needed, by Python or by another function that is being compiled."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function, self._dispatcher = function, None
        update_wrapper(self, function)

    def __call__(self, *arguments: object, **named: object) -> object:
        return (self._dispatcher or self._started())(*arguments, **named)

    @property
    def _numba_type_(self) -> object:
        return self._started()._numba_type_

    def _started(self) -> Any:
        with _starting:
            self._dispatcher = self._dispatcher or _compiler()(self._function)
        return self._dispatcher


def compiled(function: _Function) -> _Function:
    """The function as machine code, which is kept on disk for the next run."""
    return cast(_Function, _Compiled(function))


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
