"""Loops that numba compiles once, and that later runs load without it.

Starting numba to read its own cache takes half a second and 100 MB. Loading object code takes a tenth of that time,
and even LLVM is imported only when a loop is needed.
"""

import ctypes
import logging
import threading
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

from fragreel.core.formats.kept import kept

log = logging.getLogger(__name__)

_Function = TypeVar("_Function", bound=Callable[..., object])
_loading = threading.Lock()
_C_TYPES = {"p": ctypes.c_void_p, "i": ctypes.c_int64, "f": ctypes.c_double}
_PREFIX = "fragreel_"
_NO_COUNTING = """
define void @NRT_incref(i8* %memory) { ret void }
define void @NRT_decref(i8* %memory) { ret void }
"""  # in place of numba's counts of references, since no array here owns its memory


def inlined(function: _Function) -> _Function:
    """For a helper of the functions that `MachineCode` compiles."""
    import numba

    return cast(_Function, numba.njit(error_model="numpy", forceinline=True)(function))


def _machine() -> Any:
    """For any processor of this kind, so that what is kept can be shared or moved."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(opt=3, reloc="static" if target.name.startswith("x86") else "default", jit=True)


def _compile(module: str, signatures: Mapping[str, str]) -> bytes:
    import llvmlite.binding as llvm
    import numba

    kinds = {"p": numba.types.voidptr, "i": numba.int64, "f": numba.float64}
    whole = llvm.parse_assembly(_NO_COUNTING)
    for name, letters in signatures.items():
        compiler = numba.cfunc(numba.int64(*map(kinds.get, letters)), error_model="numpy")
        function = compiler(getattr(import_module(module), name))
        part = llvm.parse_assembly(function.inspect_llvm())
        part.get_function(function.native_name).name = _PREFIX + name
        whole.link_in(part)
    for symbol in (*whole.functions, *whole.global_variables):
        if not symbol.is_declaration and not symbol.name.startswith(_PREFIX):
            symbol.linkage = "internal"
    machine = _machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(whole, passes)  # drops what would report an exception to Python
    if needed := [one.name for one in whole.functions if one.is_declaration and not one.name.startswith("llvm.")]:
        raise TypeError(f"{module} may neither raise nor allocate, but it calls {', '.join(needed)}.")
    return bytes(machine.emit_object(whole))


def _object_code(module: str, signatures: Mapping[str, str], job: str) -> bytes:
    import llvmlite.binding

    def make() -> bytes:
        log.info("Compiling %s. Only the first run after installing waits for it.", job)
        return _compile(module, signatures)

    spec = find_spec(module)
    assert spec and spec.origin
    source, setting = Path(spec.origin), f"{signatures} {llvmlite.__version__} {llvmlite.binding.get_process_triple()}"
    return kept(source, (source, Path(__file__)), setting, make)


class MachineCode:
    """A module's functions, by name. Each returns a whole number, and neither raises nor allocates.

    A signature has a letter for each argument: `p` for an address, `i` for a whole number and `f` for a real one.
    Nothing checks an address, and the functions must hold all that they use in their one module.

    Only the `lengthy` let other threads run meanwhile, since each call may then wait milliseconds for its turn again.
    """

    def __init__(self, module: str, signatures: Mapping[str, str], job: str, lengthy: Collection[str] = ()) -> None:
        import llvmlite.binding as llvm

        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())  # it owns the code's memory
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(module, signatures, job)))
        self._engine.finalize_object()
        self.functions: dict[str, Callable[..., int]] = {}
        for name, letters in signatures.items():
            kind = ctypes.CFUNCTYPE if name in lengthy else ctypes.PYFUNCTYPE
            prototype = kind(ctypes.c_int64, *(_C_TYPES[letter] for letter in letters))
            self.functions[name] = prototype(self._engine.get_function_address(_PREFIX + name))


def loaded_once(
    module: str, signatures: Mapping[str, str], job: str, lengthy: Collection[str] = ()
) -> Callable[[], Mapping[str, Callable[..., int]]]:
    """Gives the functions of a `MachineCode` that is loaded when they are first asked for, by any thread."""
    load = cache(partial(MachineCode, module, signatures, job, lengthy))

    @cache
    def functions() -> Mapping[str, Callable[..., int]]:
        with _loading:
            return load().functions

    return functions
