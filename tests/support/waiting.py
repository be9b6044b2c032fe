"""Waiting on conditions, for tests of things that run by themselves."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

DEADLINE = 240.0
_PORTS = iter(range(first := 12_000 + 1000 * (os.getpid() % 20), first + 1000))  # each worker has its own


def until(condition, seconds=DEADLINE, explain=lambda: ""):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s\n{explain()}"
        time.sleep(0.03)
    return value


def free_port():
    """From below the range in which the system picks ports, so that no other program is given it meanwhile."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def is_running(pid):
    """Linux only. A zombie does not count, since a container may have nobody to collect it."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
