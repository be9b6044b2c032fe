"""The check pass for titles and captions: text with expressions in braces."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fragreel.core.errors import InputError
from fragreel.matcher.compile.expressions import ExpressionCheck
from fragreel.matcher.compile.names import Names
from fragreel.matcher.language.syntax import TEXT, Form, parse
from fragreel.matcher.language.tree import Formula, Template

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def text_of(form: Form) -> str:
    if form.kind != TEXT:
        raise form.error("text in quotes belongs here.")
    return str(form.value)


def template(form: Form, check: ExpressionCheck, names: Names) -> Template:
    return tuple(_pieces(form, check, names))


def _pieces(form: Form, check: ExpressionCheck, names: Names) -> Iterator[str | Formula]:
    for index, piece in enumerate(_PLACEHOLDER.split(text_of(form))):
        if index % 2:
            yield _placeholder(piece, form, check, names)
        elif "{" in piece or "}" in piece:
            raise form.error('the "{" and "}" of this text do not pair up.')
        elif piece:
            yield piece


def _placeholder(text: str, quoted: Form, check: ExpressionCheck, names: Names) -> Formula:
    """`{?A}`, `{:distance}` or `{count kill}`: the braces of a call stand for its brackets."""
    try:
        group, *others = parse(f"({text})", quoted.source.file)
        if others or not group.items:
            raise InputError("put one variable, field or function between the braces.")
        form = group.items[0] if len(group.items) == 1 and not group.head else group
        return Formula(check.expression(form, names, 0), quoted)
    except InputError as error:
        column = quoted.column + max(quoted.text.find(f"{{{text}}}"), 0)
        place = replace(quoted.place, column=column, width=len(text) + 2)
        raise type(error)(error.message, place) from None
