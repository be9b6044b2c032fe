"""Compiles inner loops with numba. Importing this starts numba, which takes a quarter of a second."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    """The function as machine code, which is kept on disk for the next run."""
    jit = partial(numba.njit, nogil=True, error_model="numpy")
    try:
        return cast(_Function, jit(cache=True)(function))
    except RuntimeError:  # neither the package nor the user's home can be written to, so each run compiles
        return cast(_Function, jit()(function))
