"""Starts the `fragreel` command, and `python -m fragreel` for where pip's scripts folder is not on the PATH."""

import gc
import sys

INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""A replay is millions of small tuples with no cycles, which Python's default of 700 would scan over and over."""

READERS, OBJECTS_WHILE_READING = {"info", "events", "match"}, 2_000_000
"""These commands keep nearly all that they make, so that a search would find nothing."""


def start() -> None:
    gc.set_threshold(OBJECTS_WHILE_READING if READERS & {*sys.argv[1:2]} else OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from fragreel.services.cli.main import main  # here, so that an early Ctrl-C shows no traceback either

        main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # spares the searches that Python makes as it exits


if __name__ == "__main__":
    start()
