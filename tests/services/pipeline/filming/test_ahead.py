import logging
import os
import signal
import sys
import time
from contextlib import closing

import pytest
from waiting import is_running

from fragreel.core.errors import InputError
from fragreel.services.pipeline.filming import ahead
from fragreel.services.pipeline.filming.ahead import Ahead

forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def room_for_a_fork(monkeypatch):
    monkeypatch.setattr(ahead, "cores", lambda: 2)
    monkeypatch.setattr(ahead, "LARGEST_FORKED", 1 << 40)


@pytest.mark.parametrize("cores", [1, 2])
def test_results_errors_and_messages_come_in_order_and_once(cores, monkeypatch, caplog):
    def noisy():
        logging.getLogger("fragreel.test").warning("100%s")
        return 1

    def failing():
        raise InputError("no")

    monkeypatch.setattr(ahead, "cores", lambda: cores)
    with closing(Ahead([noisy, failing, lambda: 3])) as results:
        results.resume()
        assert results.take() == 1
        with pytest.raises(InputError, match="no"):
            results.take()
        assert results.take() == 3
    assert caplog.messages == ["100%s"]


@forks
@pytest.mark.parametrize("mishap", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: time.sleep(60)])
def test_a_fork_that_dies_or_hangs_costs_only_time(mishap, monkeypatch):
    parent = os.getpid()
    with closing(Ahead([os.getpid, lambda: os.getpid() == parent or mishap(), os.getpid])) as results:
        fork = results.take()
        monkeypatch.setattr(ahead, "PATIENCE", 0.05)
        assert (results.take(), results.take()) == (True, parent)
        assert fork != parent
        assert not is_running(fork)


@forks
def test_a_fork_holds_none_of_its_parents_files_and_ends_when_closed():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb", buffering=0) as pipe, closing(Ahead([os.getpid, lambda: time.sleep(60)])) as results:
        fork = results.take()
        os.close(writer)
        os.set_blocking(reader, False)
        assert pipe.read(1) == b""
        assert is_running(fork)
    assert not is_running(fork)


def test_a_large_process_is_not_forked(monkeypatch):
    monkeypatch.setattr(ahead, "LARGEST_FORKED", 1 << 20)
    with closing(Ahead([os.getpid])) as results:
        assert results.take() == os.getpid()
