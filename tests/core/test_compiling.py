import os
import subprocess
import sys

KERNEL = """
import numpy as np
import constants
from fragreel.core.compiling import compiled_with

def steps(count):
    return np.full(count, constants.STEP)


steps = compiled_with(constants)(steps)
"""
SCRIPT = """
import logging, sys
logging.basicConfig(level="INFO", format="%(message)s", stream=sys.stdout)
from kernel import steps
print(steps(3), "numba.np.arraymath" in sys.modules)
"""


def test_numba_waits_for_the_first_call():
    script = "import sys, fragreel.services.pipeline.highlights; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_only_the_first_run_compiles_and_says_so_until_what_is_built_in_changes(tmp_path):
    def run(step):
        (tmp_path / "constants.py").write_text(f"STEP = {step}")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment, text=True)

    (tmp_path / "kernel.py").write_text(KERNEL)
    notice, result = run(2).splitlines()
    assert notice.startswith("Compiling") and result == "[2 2 2] True"
    assert run(2) == "[2 2 2] False\n"
    assert run(3) == f"{notice}\n[3 3 3] True\n"
