"""Which patterns a command uses: the built-in library, or the designer's, with some added and some switched off."""

import filecmp
import logging
import pickle
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import fragreel.core
import fragreel.matcher
import fragreel.patterns
from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.events import Event
from fragreel.core.formats.kept import kept
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.compile.library import PatternFile, PatternLibrary, named_patterns, pattern_files, read_file
from fragreel.matcher.compile.vocabulary import unlisted_fields
from fragreel.matcher.language.syntax import folded
from fragreel.matcher.tools.lint import mistakes

BUILT_IN = Path(fragreel.patterns.__file__).parent
DEFINITIONS = BUILT_IN / "definitions.pattern"

log = logging.getLogger(__name__)


def load_patterns(
    paths: Sequence[Path] = (), add: Sequence[Path] = (), skip: Sequence[str] = (), seen: Iterable[Event] = ()
) -> tuple[Pattern, ...]:
    """The patterns in `paths`, or else the built-in ones, with those in `add` and without those named in `skip`.

    An added pattern replaces one of the same name. The types, fields and values of the events `seen` count as known.
    """
    unusual = {
        (event.type, *event.fields, *unlisted_fields(event, SCHEMA)): event for event in seen if _is_unusual(event)
    }
    if not (paths or add or skip or unusual):
        return _built_in()
    return _compiled(_files(paths or [BUILT_IN]), _files(add), tuple(skip), tuple(unusual.values()))


def _files(paths: Sequence[Path]) -> tuple[PatternFile, ...]:
    return tuple(map(read_file, pattern_files(map(Path, paths))))


@cache
def _built_in() -> tuple[Pattern, ...]:
    """Kept on disk, since loading it takes a seventh of the time that compiling it does."""
    files = pattern_files([BUILT_IN])
    code = (path for part in (fragreel.core, fragreel.matcher) for path in Path(part.__path__[0]).rglob("*.py"))
    sources, setting = (*files, *sorted(code), Path(__file__)), f"{files} {SCHEMA}"
    data = kept(Path(__file__), sources, setting, lambda: pickle.dumps(_compiled(_files(files), (), (), ())))
    patterns: tuple[Pattern, ...] = pickle.loads(data)
    return patterns


@cache
def built_in_files() -> dict[str, Path]:
    """Each of the library's patterns is in a file of its name."""
    return {path.stem: path for path in pattern_files([BUILT_IN]) if path != DEFINITIONS}


def is_built_in(path: Path) -> bool:
    """Whether a pattern file is one of the library's, or an unchanged copy."""
    original = built_in_files().get(path.stem)
    return original is not None and filecmp.cmp(original, path, shallow=False)


def _is_unusual(event: Event) -> bool:
    known = SCHEMA.events.get(event.type)
    return not (known and event.fields.keys() <= known.fields.keys()) or bool(unlisted_fields(event, SCHEMA))


# An unchanged file is the same object each time that it is read, so a folder of demos compiles, and warns, once.
@lru_cache(maxsize=8)
def _compiled(
    base: tuple[PatternFile, ...], added: tuple[PatternFile, ...], skip: tuple[str, ...], seen: tuple[Event, ...]
) -> tuple[Pattern, ...]:
    written = named_patterns(base) | named_patterns(added)
    for name in skip:
        if folded(name) not in written:
            raise InputError(f'there is no pattern "{name}" to skip.{did_you_mean(name, written)}')
    if not written:
        raise InputError("this holds definitions but no (pattern ...).", base[0].name)
    library = PatternLibrary([[read_file(DEFINITIONS)], base, added], SCHEMA, seen)
    patterns = tuple(library.pattern(*written[name]) for name in written if name not in map(folded, skip))
    for pattern in patterns:
        for mistake in mistakes(pattern, SCHEMA) if BUILT_IN not in Path(pattern.place.file).parents else ():
            log.warning("%s", mistake)
    return patterns
