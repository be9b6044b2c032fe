"""Pattern files: finding them, and reading their patterns, definitions and event declarations together."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fragreel.core.errors import InputError, check_version, did_you_mean
from fragreel.core.events import Event
from fragreel.core.files import read_text
from fragreel.core.schema import Schema
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.compile.body import OPERATORS
from fragreel.matcher.compile.expressions import FUNCTION_WORDS, NEWER_WORDS
from fragreel.matcher.compile.names import Definition, require_marks
from fragreel.matcher.compile.patterns import check_pattern, pattern_name
from fragreel.matcher.compile.vocabulary import Vocabulary
from fragreel.matcher.language.limits import MAX_FILE_BYTES
from fragreel.matcher.language.syntax import KEYWORD, VARIABLE, WORD, Form, parse

LANGUAGE_VERSION = 1
SUFFIXES = (".pattern", ".pattern.txt")  # Notepad adds the second
DECLARATIONS = ("pattern", "define", "event", "version")


def is_pattern_file(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and not path.name.startswith(".")


def pattern_files(paths: Iterable[Path]) -> list[Path]:
    """The files given, and the pattern files in and below the folders given, once each."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = sorted(filter(is_pattern_file, path.rglob("*"))) if path.is_dir() else [path]
        if not files:
            raise InputError("this folder holds no .pattern file.", path)
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


@dataclass(frozen=True, eq=False)
class PatternFile:
    """A parsed file, whose top-level forms are all declarations."""

    name: str | Path
    forms: tuple[Form, ...]

    def declared(self, kind: str) -> Iterator[Form]:
        return (form for form in self.forms if form.head == kind)


def read_file(path: Path) -> PatternFile:
    return parse_file(read_text(path, MAX_FILE_BYTES), path)


@lru_cache(maxsize=512)
def parse_file(text: str, name: str | Path) -> PatternFile:
    file = PatternFile(name, parse(text, name))
    for form in file.declared("version"):
        check_version(" ".join(map(str, form.items[1:])), LANGUAGE_VERSION, form.place)
    for form in file.forms:
        if form.head not in DECLARATIONS:
            hint = did_you_mean(form.head, DECLARATIONS) if form.head else ""
            remedy = hint or ' Wrap this in (pattern NAME ...), or look above for a ")" too many.'
            raise form.error(f"a file holds only (pattern ...), (define ...) and (event ...).{remedy}")
    if not file.forms:
        raise InputError("this holds no pattern. Start with: (pattern frag (kill :killerName ?A))", name)
    return file


class PatternLibrary:
    """Files that are read together. Each sees its own definitions, then its layer's, then those of earlier layers."""

    def __init__(self, layers: Sequence[Sequence[PatternFile]], schema: Schema, seen: Iterable[Event] = ()) -> None:
        self._vocabulary = Vocabulary(schema, seen)
        self._definitions: dict[PatternFile, ChainMap[str, Definition]] = {}
        for form in (form for layer in layers for file in layer for form in file.declared("event")):
            self._declare_event(form)
        shared: ChainMap[str, Definition] = ChainMap()
        for layer in layers:
            shared = shared.new_child()
            for file in layer:
                visible = self._definitions[file] = shared.new_child()
                for form in file.declared("define"):
                    self._define(form, visible)
                shared.update(visible.maps[0])

    def pattern(self, file: PatternFile, form: Form) -> Pattern:
        return check_pattern(form, self._vocabulary, self._definitions[file])

    def _declare_event(self, form: Form) -> None:
        if [item.kind for item in form.items[1:]] != [WORD] + [KEYWORD] * (len(form.items) - 2):
            raise form.error("this should read (event NAME :field ...).")
        self._vocabulary.declare(form.items[1].name.lower(), [item.name for item in form.items[2:]])
        event = self._vocabulary.event(form.items[1])
        self._vocabulary.open_fields |= {(event, self._vocabulary.field([event], item)) for item in form.items[2:]}

    def _define(self, form: Form, visible: ChainMap[str, Definition]) -> None:
        if len(form.items) != 3 or not form.items[1].head:
            raise form.error("this should read (define (NAME ?PARAMETER ...) BODY).")
        name, *parameters = form.items[1].items
        require_marks(parameters)
        if len({item.key for item in parameters if item.kind == VARIABLE}) != len(parameters):
            raise name.error("a definition's parameters are variables, each named once.")
        if name.key in OPERATORS or name.key in FUNCTION_WORDS - NEWER_WORDS or name.key in visible.maps[0]:
            raise name.error(f'"{name}" means something already. Choose another name.')
        # A definition hides our own events and facts, so that a release can add some and break no file. Another game's
        # event hides a definition, so that its log cannot clash with the built-in ones.
        if name.key in self._vocabulary.schema.events or not self._vocabulary.has_event(name):
            visible[name.key] = Definition(name, tuple(parameters), form.items[2], visible)


def named_patterns(files: Iterable[PatternFile]) -> dict[str, tuple[PatternFile, Form]]:
    """The patterns of these files, not yet checked, by the `key` of their names."""
    found: dict[str, tuple[PatternFile, Form]] = {}
    for file in files:
        for form in file.declared("pattern"):
            name = pattern_name(form)
            if name.key in found:
                first = found[name.key][1].place
                raise name.error(f'there is a pattern "{name}" already, at {first.file}:{first.line}. Rename one.')
            found[name.key] = (file, form)
    return found


def compile_patterns(text: str, schema: Schema, name: str = "<pattern>") -> list[Pattern]:
    """The patterns in one text. Raises `InputError`, with a caret, at the first mistake."""
    file = parse_file(text, name)
    library = PatternLibrary([[file]], schema)
    return [library.pattern(file, form) for _, form in named_patterns([file]).values()]
