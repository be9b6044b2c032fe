"""Remembers which files of an output folder we wrote, and from what.

So a second run makes only what is missing or changed, and no file is replaced unless it is exactly ours.
"""

import hashlib
import json
import logging
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from fragreel.core.errors import InputError, check_version
from fragreel.core.files import read_text, write_text

log = logging.getLogger(__name__)

PRIVATE = ".fragreel"
MANIFEST_VERSION = 1


@dataclass(frozen=True)
class OutputFile:
    """A file to have in the folder. `recipe` is a digest of all that its content depends on.

    `story` stands for the story that it shows, and `request` for the command that asked for it.
    """

    name: str
    recipe: str
    kind: str = ""
    request: str = ""
    story: str = ""


@dataclass(frozen=True)
class _ManifestEntry:
    product: OutputFile
    size: int
    modified: int
    digest: str


_ENTRIES = TypeAdapter(list[_ManifestEntry])


def digest_of(*values: object) -> str:
    """A short digest of values whose `repr` is the same from run to run."""
    return hashlib.sha256(repr(values).encode(errors="replace")).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


class Manifest:
    """Made by `open_manifest`. `work` is a hidden folder for drafts, which is gone when the run ends."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.work = folder, folder / PRIVATE / "work"
        self._path = folder / PRIVATE / "ledger.json"
        self._entries = self._read()
        self._placed: set[str] = set()

    def _read(self) -> dict[str, _ManifestEntry]:
        try:
            stored = json.loads(read_text(self._path))
            version = stored["version"]
        except (InputError, ValueError, LookupError, TypeError, RecursionError):
            return {}
        check_version(version, MANIFEST_VERSION, self._path)
        try:
            entries = _ENTRIES.validate_python(stored.get("files"))
        except ValueError:
            return {}
        inside = self.folder.resolve()
        return {one.product.name: one for one in entries if inside in (inside / one.product.name).resolve().parents}

    def save(self) -> None:
        files = _ENTRIES.dump_json(list(self._entries.values())).decode()
        write_text(self._path, f'{{"version": {MANIFEST_VERSION}, "files": {files}}}')

    def _is_ours(self, name: str) -> bool:
        path, entry = self.folder / name, self._entries.get(name)
        if entry is None or not path.is_file() or (status := path.stat()).st_size != entry.size:
            return False
        return status.st_mtime_ns == entry.modified or file_digest(path) == entry.digest

    def is_current(self, file: OutputFile) -> bool:
        """Whether the file is there already, under its own name."""
        entry = self._entries.get(file.name)
        return entry is not None and entry.product.recipe == file.recipe and self._is_ours(file.name)

    def is_free(self, name: str, content: bytes) -> bool:
        """Whether writing `content` under a name would displace nothing that a person made or changed."""
        path = self.folder / name
        return not path.exists() or self._is_ours(name) or (path.is_file() and path.read_bytes() == content)

    def files(self) -> list[OutputFile]:
        """Those whose files are still there, changed or not."""
        return [entry.product for name, entry in self._entries.items() if (self.folder / name).exists()]

    def draft(self, file: OutputFile) -> Path:
        """A place to write a file until it is whole."""
        return self.work / f"{uuid.uuid4().hex[:12]}{PurePosixPath(file.name).suffix}"

    def copy(self, file: OutputFile) -> Path | None:
        """A draft of a file that was made before under another name, as when another command chose it."""
        same = (name for name, entry in self._entries.items() if entry.product.recipe == file.recipe)
        found = next((self.folder / name for name in same if self._is_ours(name)), None)
        return Path(shutil.copyfile(found, self.draft(file))) if found else None

    def place(self, file: OutputFile, draft: Path | None) -> None:
        """Give a finished draft its name. With no draft, claim for this run a file that `is_current`."""
        self._placed.add(file.name)
        if draft is None:
            self._entries[file.name] = replace(self._entries[file.name], product=file)
            return
        status, digest, path = draft.stat(), file_digest(draft), self.folder / file.name
        self._back_up_foreign_file(file.name, digest)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)
        self._entries[file.name] = _ManifestEntry(file, status.st_size, status.st_mtime_ns, digest)

    def write(self, name: str, content: bytes) -> None:
        """Write a small file that belongs to no story, unless it is there already."""
        file = OutputFile(name, digest_of(content))
        if not self.is_current(file):
            (draft := self.draft(file)).write_bytes(content)
            self.place(file, draft)

    def _back_up_foreign_file(self, name: str, digest: str) -> None:
        path = self.folder / name
        if path.exists() and not self._is_ours(name) and not (path.is_file() and file_digest(path) == digest):
            backups = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
            backup = path.rename(next(backup for backup in backups if not backup.exists()))
            log.warning("%s was not written by Fragreel, or has been changed, so it is kept as %s.", path, backup.name)

    def remove_replaced(self, stem: str, kinds: Collection[str]) -> None:
        """Once a story's files of these kinds are placed, remove those that they replace under other names."""
        for name, entry in list(self._entries.items()):
            if name not in self._placed and name.startswith(f"{stem}.") and entry.product.kind in kinds:
                if self._is_ours(name):
                    (self.folder / name).unlink()
                del self._entries[name]


@contextmanager
def open_manifest(folder: Path) -> Iterator[Manifest]:
    """Create the folder if need be, and have it to ourselves: a second run waits for the first."""
    try:
        (folder / PRIVATE).mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        reason = "it may not be written to" if isinstance(error, PermissionError) else "a file is in the way"
        raise InputError(f"this cannot be the output folder: {reason}. Choose another with -o.", folder) from None
    lock = FileLock(folder / PRIVATE / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another Fragreel that is writing to %s.", folder)
        lock.acquire()
    with ExitStack() as cleanup:
        cleanup.callback(lock.release)
        manifest = Manifest(folder)
        # A run that was killed leaves its drafts behind.
        shutil.rmtree(manifest.work, ignore_errors=True)
        manifest.work.mkdir(exist_ok=True)
        cleanup.callback(manifest.save)
        cleanup.callback(shutil.rmtree, manifest.work, ignore_errors=True)
        yield manifest
