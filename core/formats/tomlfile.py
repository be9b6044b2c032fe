"""The one loader of TOML files: it checks the version and the model, with errors that point at the wrong key."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from fragreel.core.errors import InputError, Place, check_version, did_you_mean, retype_hint

Model = TypeVar("Model", bound=BaseModel)

_COMMENT = re.compile(r"(?m)^\s*?#.*")
_COMMENT_OR_VALUE = re.compile(r"""(?m)#.*|"[^"\n]*"(?!\s*[=.\]])|'[^'\n]*'""")
_KEY_OR_HEADING = re.compile(r"\s*(\[+[\w\s.-]+\]+|[\w\s.-]+=)")
_WHERE = re.compile(r" \(at line (\d+), column (\d+)\)")
_TEXT_OR_COMMENT = re.compile(r""""[^"]*"|'[^']*'|#.*""")
_BOOLEAN = re.compile(r"(?i)true\b|false\b")
_REASONS = {
    "missing": "this must be set.",
    "model_type": "this should be a section, with its name in square brackets.",
}


@dataclass(frozen=True)
class TomlFile:
    """With `has_secrets`, no error shows a value: any may be a secret, under a misspelt key too."""

    text: str
    source: str | Path
    has_secrets: bool = False

    def table(self, newest: int) -> dict[str, Any]:
        """All but its `version`, which is checked."""
        try:
            table = parse_toml(self.text, self.source)
        except InputError as error:
            raise InputError(error.message, self._guarded(error.place or Place(self.source))) from None
        for key in [key for key, value in table.items() if key.lower() == "version" and not isinstance(value, dict)]:
            check_version(table.pop(key), newest, self.place_of(key))
        return table

    def validated(self, table: Mapping[str, object], model: type[Model], context: Any = None) -> Model:
        """A table of this file as a model."""
        try:
            return model.model_validate(table, context=context)
        except ValidationError as error:
            if (lowered := _lowered(table, error)) != table:
                return self.validated(lowered, model, context)
            detail = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")  # misspelt, so also missed
        keys, kind = detail["loc"], detail["type"]
        reason = _REASONS.get(kind) or detail["msg"].removeprefix("Value error, ").rstrip(".") + "."
        if kind == "extra_forbidden" and keys[:-1] and keys[-1] in model.model_fields:
            reason = "this belongs at the top of the file, or in a section of its own."
        elif kind == "extra_forbidden":
            reason = (
                f"there is no such setting here.{did_you_mean(str(keys[-1]), sorted(_keys_of(model) - {keys[-1]}))}"
            )
        name = ".".join(key for key in keys if isinstance(key, str))
        place = self.place_of(*(keys[:-1] if kind == "missing" else keys))
        raise InputError(f"{name}: {reason[0].lower()}{reason[1:]}" if name else reason, place)

    def place_of(self, *keys: str | int, in_values: bool = False) -> Place:
        """The last of these words, each looked for after the one before. A number counts `[[tables]]` from 0."""
        ignored = _COMMENT if in_values else _COMMENT_OR_VALUE
        code = ignored.sub(lambda found: re.sub(".", " ", found[0]), self.text)
        place, offset, word = Place(self.source), 0, ""
        for key in keys:
            word = word if isinstance(key, int) else re.sub(r"_|\\-", "[-_]", re.escape(key))
            before, times = (r"(?<=\[\[)", key) if isinstance(key, int) else (r"(?<![\w-])", 1)
            pattern = re.compile(rf"{before}{word}(?![\w-])", re.IGNORECASE)
            for found, _ in zip(pattern.finditer(code, offset), range(times), strict=False):
                offset, line = found.end(), self.text.count("\n", 0, found.start())
                column = found.start() - self.text.rfind("\n", 0, found.start())
                place = Place(self.source, line + 1, column, self.text.split("\n")[line], len(found[0]))
        return self._guarded(place)

    def _guarded(self, place: Place) -> Place:
        key = _KEY_OR_HEADING.match(place.text)
        shown = key[0] if key and (place.column or 0) <= key.end() else ""
        return replace(place, text=shown) if self.has_secrets else place


def _lowered(table: Mapping[str, object], error: ValidationError) -> Mapping[str, object]:
    """A copy with the keys and keywords that were refused in lower case. The user's own names are left alone."""
    table = deepcopy(table)
    for detail in reversed(error.errors()):
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            *above, key = detail["loc"]
            holder: Any = table
            for step in above:
                holder = holder[step]
            if detail["type"] == "extra_forbidden" and str(key).lower() not in holder:
                holder[str(key).lower()] = holder.pop(key)
            elif detail["type"] in ("literal_error", "enum"):
                holder[key] = holder[key].lower()
    return table


def _keys_of(model: type[BaseModel]) -> set[str]:
    """Its own, and those of every model within it."""
    keys, pending, seen = set[str](), list[object]([model]), set[object]()
    while pending:
        kind = pending.pop()
        pending += get_args(kind)
        if isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in seen:
            seen.add(kind)
            keys |= {str(field.validation_alias or name) for name, field in kind.model_fields.items()}
            pending += [field.annotation for field in kind.model_fields.values()]
    return keys


def _retype_hint(line: str) -> str:
    return retype_hint(_TEXT_OR_COMMENT.sub("", line))


def _hint(reason: str, line: str, column: int) -> str:
    if hint := _retype_hint(line):
        return hint
    if _BOOLEAN.match(line, column - 1):
        return " Write true and false in lower case, not as True or FALSE."
    if line.lstrip().startswith("```"):
        return " Remove the lines of ``` that came with the pasted text."
    if "\\" in line:
        return " Put a path with backslashes in single quotes."
    is_value = "=" in line and "overwrite" not in reason
    return " Text goes in straight quotes, and a number has no comma or unit." if is_value else ""


def _syntax_error(reason: str, lines: list[str], source: str | Path) -> InputError:
    if found := _WHERE.search(reason):
        number, column, reason = int(found[1]), int(found[2]), reason[: found.start()]
    elif number := next((number for number, line in enumerate(lines, 1) if _retype_hint(line)), 0):
        column = len(lines[number - 1])  # a text that a curly quote closes runs on to the end of the file
    else:
        return InputError(f"this is not valid TOML: {reason}.", source)
    line = lines[number - 1]
    return InputError(
        f"this is not valid TOML: {reason}.{_hint(reason, line, column)}", Place(source, number, column, line)
    )


def parse_toml(text: str, source: str | Path) -> dict[str, Any]:
    """Its errors name the usual slips, and never quote a value, which may be a secret."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), text.split("\n"), source) from None
    except (RecursionError, ValueError):
        raise InputError("this is nested too deeply, or holds a number that is too long.", source) from None
