"""The parse pass: text to nested forms that remember where they were written."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from fragreel.core.errors import InputError, LimitError, Place, retype_hint
from fragreel.core.events import Value
from fragreel.matcher.language.limits import MAX_NESTING, MAX_TEXT

if TYPE_CHECKING:  # the built-in library is kept compiled, so most runs parse nothing
    from lark import Lark, Token, Tree

GROUP, VARIABLE, KEYWORD, MARK, NUMBER, TEXT, WORD = "GROUP", "VARIABLE", "KEYWORD", "MARK", "NUMBER", "TEXT", "WORD"

_MAX_LINE_SHOWN = 300
_MAX_NUMBER_LENGTH = 18


@dataclass(frozen=True, eq=False)
class SourceText:
    file: str | Path
    lines: list[str]

    def place(self, line: int, column: int, width: int = 1) -> Place:
        text = self.lines[line - 1]
        return Place(self.file, line, column, text if len(text) <= _MAX_LINE_SHOWN else "", width)


@dataclass(frozen=True, eq=False, slots=True)
class Form:
    """An atom, or a `GROUP` of `items` in brackets. `text` is an atom as it was written."""

    kind: str
    text: str
    source: SourceText
    line: int
    column: int
    items: tuple[Form, ...] = ()

    @property
    def place(self) -> Place:
        return self.source.place(self.line, self.column, len(self.text))

    @property
    def name(self) -> str:
        """A word, variable, keyword or mark without its sigil."""
        return self.text if self.kind == WORD else self.text[1:]

    @property
    def key(self) -> str:
        return folded(self.name)

    @property
    def head(self) -> str:
        """The `key` of the word that opens a group, or nothing."""
        return self.items[0].key if self.items and self.items[0].kind == WORD else ""

    @property
    def value(self) -> Value:
        """What a number, a text or a bare word stands for."""
        if self.kind == NUMBER:
            return float(self.text) if "." in self.text else int(self.text)
        return re.sub(r"\\(.)", r"\1", self.text[1:-1]) if self.kind == TEXT else self.text

    def find(self, text: str) -> Form:
        """The first atom inside that is written so, or else this form."""
        inside = (item.find(text) for item in self.items)
        return next((form for form in inside if folded(form.text) == folded(text)), self)

    def error(self, message: str) -> InputError:
        """An error with its caret under this form, or under the name that opens it."""
        return InputError(message, (self.items[0] if self.head else self).place)

    def __str__(self) -> str:
        return f"({' '.join(map(str, self.items))})" if self.kind == GROUP else self.text


def folded(name: str) -> str:
    """The spelling under which names are compared: `Within_Time` is `within-time`."""
    return name.casefold().replace("_", "-")


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark.open_from_package(__package__, "grammar.lark", parser="lalr", lexer="basic")


def parse(text: str, file: str | Path) -> tuple[Form, ...]:
    """The top-level forms of a pattern file."""
    from lark import UnexpectedCharacters, UnexpectedToken

    source = SourceText(file, text.split("\n"))
    try:
        tree = _parser().parse(text)
    except UnexpectedCharacters as error:
        line = source.lines[error.line - 1]
        raise InputError(
            _unexpected_character(line[error.column - 1 :], line), source.place(error.line, error.column)
        ) from None
    except UnexpectedToken as error:
        raise _unbalanced(error.token, text, source) from None
    return tuple(_form(child, source, 1) for child in tree.children)


def _form(node: Tree[Token] | Token, source: SourceText, depth: int) -> Form:
    if isinstance(node, str):
        form = Form(node.type, str(node), source, node.line or 1, node.column or 1)
        if form.kind == NUMBER and len(form.text) > _MAX_NUMBER_LENGTH:
            raise LimitError(f"a number can have at most {_MAX_NUMBER_LENGTH} characters.", form.place)
        if len(form.text) > MAX_TEXT + 2:
            raise LimitError(f"this text is longer than the limit of {MAX_TEXT:,} characters.", form.place)
        return form
    bracket = _form(node.children[0], source, depth)
    if depth > MAX_NESTING:
        raise LimitError(f"brackets nest deeper than the limit of {MAX_NESTING}.", bracket.place)
    items = tuple(_form(child, source, depth + 1) for child in node.children[1:-1])
    return Form(GROUP, "(", source, bracket.line, bracket.column, items)


def _unbalanced(token: Token, text: str, source: SourceText) -> InputError:
    if token.type == "CLOSE":
        return _form(token, source, 0).error('this ")" closes nothing. Remove it, or look above for a missing "(".')
    if token.type != "$END":
        advice = 'A pattern opens with "(pattern NAME", and a comment with "#".'
        return _form(token, source, 0).error(f"this stands outside any brackets. {advice}")
    opened = []
    for bracket in _parser().lex(text):
        if bracket.type == "OPEN":
            opened.append(bracket)
        elif bracket.type == "CLOSE":
            opened.pop()
    return _form(opened[-1], source, 0).error(f'this "(" is never closed. Add {len(opened)} more ")".')


def _unexpected_character(rest: str, line: str) -> str:
    if hint := retype_hint(rest[0]):
        return f"{rest[0]!r} has no meaning here.{hint}"
    if rest[0] in "\"'":
        return f"this text has no closing quote on its line.{retype_hint(line)}"
    if rest[0] == "?":
        return 'a variable is "?" and then a name in plain letters, such as ?KILLER.'
    if rest[0] == ":":
        return 'a field is ":" and then its name, with no space, such as :killerName.'
    if rest[0].isdigit():
        return "this is not a number. Write it as 90 or 2.5, with no unit; put quotes around text."
    return f"{rest[0]!r} has no meaning here. Patterns use round brackets, and text goes in quotes."
