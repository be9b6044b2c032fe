import multiprocessing

import pytest
from errands import workplace

from fragreel.services.crew import done_by_crew


def test_a_task_that_raises_or_kills_its_process_costs_only_itself(caplog):
    processes = set()
    results = done_by_crew(workplace, ["a", "crash", "b", "raise", "c"], lambda _, pid, __: processes.add(pid), 2)
    assert {task: str(result) for task, result in results} == {
        "a": "A",
        "crash": "its process died (exit status 7). Is memory short?",
        "b": "B",
        "raise": "UnpicklableError: went wrong",
        "c": "C",
    }
    assert 2 <= len(processes) <= 3
    assert caplog.messages == ["said by all"]


def test_an_interruption_lets_every_process_leave_by_itself():
    started = []

    def interrupt(*_):
        started.extend(multiprocessing.active_children())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(done_by_crew(workplace, ["endless"] * 3, interrupt, 2))
    assert started
    assert not any(process.is_alive() for process in started)
    assert 0 in {process.exitcode for process in started}
