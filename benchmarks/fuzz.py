"""A long fuzzing run over our parsers, under a cap on memory, with the slowest case of each.

usage: python benchmarks/fuzz.py [SECONDS_EACH [FIRST_SEED [TARGET...]]]
"""

import logging
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
from fuzzing import TARGETS, Target, outcomes, targets

from fragreel.sample import write_sample

MEMORY_CAP = 4 << 30  # bytes of address space
HANG = 20  # CPU seconds for one case


def hang(*_: object) -> None:
    raise RuntimeError("this case hangs")


def run(target: Target, seconds: float, first: int) -> tuple[int, int, int, float]:
    """Cases, cases accepted, crashes, and the slowest case's CPU seconds."""
    cases, accepted, crashes, slowest, stop = 0, 0, 0, 0.0, time.process_time() + seconds
    while (started := time.process_time()) < stop:
        signal.setitimer(signal.ITIMER_PROF, HANG)
        try:
            accepted += next(outcomes(target, first + cases))
        except Exception:
            crashes += 1
            traceback.print_exc(limit=-2)
        cases, slowest = cases + 1, max(slowest, time.process_time() - started)
    return cases, accepted, crashes, slowest


def main(seconds: str = "30", first: str = "1000", *names: str) -> int:
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGPROF, hang)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        prepared = targets(write_sample(Path(folder, "sample")), Path(folder))
        print(f"{'parser':10}{'cases':>8}{'accepted':>10}{'crashes':>9}{'slowest s':>11}")
        for name in names or TARGETS:
            cases, accepted, crashes, slowest = run(prepared[name], float(seconds), int(first))
            print(f"{name:10}{cases:8}{accepted:10}{crashes:9}{slowest:11.2f}", flush=True)
            failed |= crashes > 0
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
