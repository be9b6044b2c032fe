"""The cut file while it is being edited. It is read afresh each time, since a person or another studio may write it."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from fragreel.core.errors import FragreelError, InputError, LimitError
from fragreel.core.files import read_text, replacing
from fragreel.services.output.manifest import digest_of
from fragreel.services.pipeline.cuts.cutfile import MAX_CUT_BYTES, cut_text, parse_cut
from fragreel.services.pipeline.cuts.model import CUT_SUFFIX, Cut
from fragreel.services.studio.access import files_of, real


class ConflictError(FragreelError):
    """The file is no longer the one that an edit was made from."""


@dataclass(frozen=True)
class Revision:
    """The file at one time. `name` changes with its text. With a `problem`, its `cut` is empty."""

    name: str
    text: str
    cut: Cut
    problem: str = ""


class CutDocument:
    """A file that is not there is an empty cut, and is made at the first change."""

    def __init__(self, path: Path, locks: Path) -> None:
        self.path = real(path.parent) / path.name
        self._lock = FileLock(locks / f"{digest_of(str(real(path)))}.lock")
        self._last = Revision("", "", Cut())
        self.files_named: set[Path] = set()
        """By any revision so far."""
        if not path.name.lower().endswith(".toml"):
            raise InputError(f"a cut file's name ends in .toml. Give --cut one such as mine{CUT_SUFFIX}.", path)
        if (opened := self.read()).problem:
            raise InputError(f"{opened.problem}\nMend it, or give --cut another name. It has not been changed.")
        if opened.cut == Cut() and opened.name and not path.name.lower().endswith(CUT_SUFFIX):
            raise InputError(f"this may not be a cut file. Give --cut a name that ends in {CUT_SUFFIX}.", path)

    def read(self) -> Revision:
        if not self.path.exists():
            return Revision("", "", Cut())
        try:
            text = read_text(self.path, MAX_CUT_BYTES)
            if (last := self._last).name != (name := digest_of(text)):
                last = self._last = Revision(name, text, parse_cut(text, self.path))
                self.files_named |= set(files_of(last.cut))
        except InputError as error:
            return Revision(digest_of(str(error)), "", Cut(), str(error))
        return last

    def save(self, cut: Cut, base: str) -> Revision:
        """Replace the revision named `base`, and no other."""
        with self._lock:
            if (earlier := self.read()).name != base or earlier.problem:
                raise ConflictError
            text = cut_text(cut, self.path, earlier.text)
            if len(text.encode()) > MAX_CUT_BYTES:
                raise LimitError("This would make the cut file too large to open again. Remove some clips.")
            saved, target = Revision(digest_of(text), text, parse_cut(text, self.path)), real(self.path)
            with replacing(target) as draft:
                with draft.open("w", encoding="utf-8", newline="\n") as file:
                    file.write(text)
                    file.flush()
                    os.fsync(file.fileno())
                if target.exists():
                    shutil.copymode(target, draft)
                if self.read().name != base:  # a text editor takes no lock
                    raise ConflictError
            self._last = saved
            return saved
