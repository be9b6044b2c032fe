"""The records of many demos: from the cache where it is current, and otherwise read, on every core."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from fragreel.services.base.processes import result_or_error
from fragreel.services.pipeline.filming.report import failure_of
from fragreel.services.pipeline.filming.tasks import run_in_pool
from fragreel.services.pipeline.frags.cache import RecordCache
from fragreel.services.pipeline.frags.reading import ReadTask, read_record
from fragreel.services.pipeline.frags.records import DemoRecord
from fragreel.services.pipeline.sources import game_folders

DEMOS_PER_PROCESS = 3
"""Starting a process costs about as much as reading a demo."""
MOST_PROCESSES = 4


class DemoIndex:
    """`records` has what is known so far, and `unread` what it takes to know the rest."""

    def __init__(self, demos: Sequence[Path], games: Sequence[Path] | None, *, with_stories: bool = False) -> None:
        self._cache = RecordCache()
        self._stamps: dict[Path, str] = {}
        self.demos = demos
        self.records: dict[Path, DemoRecord] = {}
        self.unread: list[ReadTask] = []
        by_folder: dict[Path, tuple[Path, ...]] = {}
        for demo in demos:
            if (folders := by_folder.get(folder := demo.resolve().parent)) is None:
                folders = by_folder[folder] = tuple(game_folders(games, demo))
            record = self._cache.load(demo, folders)
            if record and (record.problem or record.stories is not None or not with_stories):
                self.records[demo] = record
            else:
                self._stamps[demo] = self._cache.stamp(demo)
                self.unread.append(ReadTask(demo, folders, with_stories))

    def add(self, task: ReadTask, result: DemoRecord | Exception) -> None:
        """A failure that is not the demo's fault, such as a lack of memory, is not remembered."""
        if isinstance(result, Exception):
            result = DemoRecord(problem=failure_of(task.demo.name, result).reason)
        elif task.demo.is_file():
            self._cache.save(task.demo, task.games, self._stamps[task.demo], result)
        self.records[task.demo] = result
        self.unread.remove(task)

    def read_rest(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        tasks = list(self.unread)

        def add(task: ReadTask, result: DemoRecord | Exception) -> None:
            self.add(task, result)
            progress(len(tasks) - len(self.unread), len(tasks))

        if (size := min(len(tasks) // DEMOS_PER_PROCESS, os.cpu_count() or 1, MOST_PROCESSES)) > 1:
            run_in_pool(read_record, tasks, lambda *_: None, add, size)
        else:
            for task in tasks:
                add(task, result_or_error(read_record, task))

    def recordings(self) -> dict[Path, DemoRecord]:
        """Those that could be read, in the order given. Of several copies of one recording, the first."""
        first: dict[str, Path] = {}
        for demo in self.demos:
            if (record := self.records.get(demo)) and not record.problem:
                first.setdefault(record.fingerprint, demo)
        return {demo: self.records[demo] for demo in first.values()}

    def problems(self) -> dict[Path, str]:
        return {demo: one.problem for demo in self.demos if (one := self.records.get(demo)) and one.problem}
