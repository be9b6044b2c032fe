"""Starts the `fragreel` command, and `python -m fragreel` for where pip's scripts folder is not on the PATH."""

import sys

INTERRUPTED = 130


def start() -> None:
    try:
        from fragreel.services.cli.main import main  # here, so that an early Ctrl-C shows no traceback either

        main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    start()
