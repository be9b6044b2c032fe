import ctypes
import sys
from pathlib import Path

import pytest

from fragreel.quake2 import machine_code
from fragreel.quake2.machine_code import MachineCode

SOURCE = """
import numba, numpy as np

def total(at, count, scale):
    return int(scale * (numba.carray(at, count, np.int64)[0] + {}))

def allocates(count):
    return np.ones(count).nonzero()[0].size
"""


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Gives what a kernel answers with this source, and how often anything has been compiled."""
    compiled, real = [], machine_code._compile
    monkeypatch.setattr(machine_code, "_compile", lambda *given: compiled.append(1) or real(*given))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name, appauthor: tmp_path / "cache")

    def kernel(added):
        (tmp_path / "summing.py").write_text(SOURCE.format(added))
        sys.modules.pop("summing", None)
        code = MachineCode("summing", {"total": "pif"}, "a sum")
        return code.functions["total"](ctypes.byref(ctypes.c_int64(4)), 1, 2.0), len(compiled)

    return kernel


def test_code_is_kept_until_its_source_changes_or_its_file_is_damaged(kernel, tmp_path):
    assert [kernel(1), kernel(1), kernel(2)] == [(10, 1), (10, 1), (12, 2)]
    (kept,) = tmp_path.rglob("*.kept")
    kept.write_bytes(kept.read_bytes()[:-50])
    assert kernel(2) == (12, 3)


def test_where_the_package_cannot_be_written_to_code_is_kept_for_the_user_or_not_at_all(kernel, tmp_path):
    Path(tmp_path, "__pycache__").touch()
    Path(tmp_path, "cache").touch()
    assert kernel(1) == (10, 1)
    Path(tmp_path, "cache").unlink()
    assert [kernel(1), kernel(1)] == [(10, 2), (10, 2)]


def test_a_function_that_would_need_numba_when_it_runs_is_refused(kernel):
    kernel(1)
    with pytest.raises(TypeError, match="may neither raise nor allocate"):
        MachineCode("summing", {"allocates": "i"}, "a sum")
