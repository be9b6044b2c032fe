"""What is slow to make from Fragreel's own source, kept on disk as Python keeps bytecode."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from fragreel.core.files import cache_folder, replacing

_DIGEST_BYTES = 32


def _places(module: Path, key: bytes) -> Iterator[Path]:
    """Beside the module's bytecode; or in the user's cache, where the package cannot be written to."""
    yield Path(cache_from_source(str(module))).with_suffix(".kept")
    if (folder := cache_folder()).is_absolute():  # with no home it is a `~` in the current folder
        yield folder / f"{module.stem}-{key.hex()[:16]}.kept"


def kept(module: Path, sources: Iterable[Path], setting: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, or gave before when the `sources` and the `setting` were just as they are. One for a module.

    The file starts with a digest of those and of the rest of itself, so one that is stale or damaged is passed over.
    """
    given = f"{sys.version} {setting}".encode(errors="replace")
    key = hashlib.sha256(b"\0".join((given, *map(Path.read_bytes, sources)))).digest()
    for path in _places(module, key):
        with suppress(OSError):
            data = path.read_bytes()
            if data[:_DIGEST_BYTES] == hashlib.sha256(key + data[_DIGEST_BYTES:]).digest():
                return data[_DIGEST_BYTES:]
    made = make()
    for path in _places(module, key):
        with suppress(OSError):
            with replacing(path) as draft:
                draft.write_bytes(hashlib.sha256(key + made).digest() + made)
            break
    return made
