"""Keeps a run's demos between finding their stories and filming them, so that each is read and derived once."""

import gzip
import pickle
from collections.abc import Iterable
from pathlib import Path

from fragreel.core.files import replacing
from fragreel.services.output.manifest import digest_of
from fragreel.services.pipeline.sources import Source


class SourceCache:
    """Sources wait in `folder`, which other processes may read too. Only the last one loaded is in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._in_memory: dict[Path, Source] = {}

    def hold(self, sources: Iterable[Source]) -> None:
        """Use sources that are in memory anyway, without saving them."""
        self._in_memory = {source.path: source for source in sources}

    def save(self, source: Source) -> None:
        if not (file := self._file(source.path)).exists():
            with replacing(file) as draft, gzip.open(draft, "wb", compresslevel=1) as packed:
                pickle.dump(source, packed)

    def load(self, path: Path) -> Source:
        if path not in self._in_memory:
            self._in_memory.clear()
            with gzip.open(self._file(path)) as packed:
                self._in_memory[path] = pickle.load(packed)
        return self._in_memory[path]

    def keep_only(self, paths: Iterable[Path]) -> None:
        for file in set(self.folder.iterdir()) - set(map(self._file, paths)):
            file.unlink()

    def _file(self, path: Path) -> Path:
        return self.folder / f"{digest_of(str(path))}.source"
