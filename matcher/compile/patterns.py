"""The check pass for a whole `(pattern NAME ...)`: its body, and the properties around it."""

import re
from collections.abc import Iterator, Mapping

from fragreel.core.errors import did_you_mean
from fragreel.matcher.automata.determinise import compile_part
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.compile.body import PartCheck
from fragreel.matcher.compile.examples import check_example
from fragreel.matcher.compile.expressions import ExpressionCheck
from fragreel.matcher.compile.names import Definition, Names, Slots
from fragreel.matcher.compile.texts import template, text_of
from fragreel.matcher.compile.vocabulary import Vocabulary
from fragreel.matcher.language.syntax import GROUP, KEYWORD, TEXT, WORD, Form, folded
from fragreel.matcher.language.tree import Formula, steps

PROPERTIES = (
    "title",
    "mention",
    "description",
    "modes",
    "unless",
    "score",
    "best-kills",
    "style",
    "example",
    "near-miss",
)
_REPEATABLE = ("title", "mention", "example", "near-miss")
_NAME = re.compile(r"[\w-]{1,64}")


def pattern_name(form: Form) -> Form:
    name = form.items[1] if len(form.items) > 1 else form
    if name.kind != WORD or not _NAME.fullmatch(name.name):
        raise name.error(
            "a pattern opens with its name, of up to 64 letters, digits and dashes: (pattern revenge ...)."
        )
    return name


def check_pattern(form: Form, vocabulary: Vocabulary, definitions: Mapping[str, Definition]) -> Pattern:
    name = pattern_name(form)
    written, given = _sections(form)
    names = Names(Slots(), definitions)
    body = PartCheck(vocabulary).part(written, names)
    check = ExpressionCheck(vocabulary, matched=tuple(step.type for step in steps(body)), complete=True)
    titles = tuple(template(text, check, names) for text in given["title"])
    mentions = tuple(template(text, check, names) for text in given["mention"])
    score = dict(part for value in given["score"] for part in _score(value, check, names))
    bound = dict.fromkeys(variable for step in steps(body) for _, variable in step.binds)
    return Pattern(
        name=name.name,
        place=name.place,
        body=body,
        automaton=compile_part(body, len(names.slots.variables), name.place),
        variables=tuple(variable for variable in bound if variable in names.own.values()),
        titles=titles,
        description="".join(map(text_of, given["description"])),
        modes=_modes(given["modes"], vocabulary),
        unless=_modes(given["unless"], vocabulary),
        score=score,
        examples=tuple(
            check_example(value, vocabulary, matches=kind == "example")
            for kind in ("example", "near-miss")
            for value in given[kind]
        ),
        style=next(map(_style, given["style"]), None),
        open_fields=frozenset(vocabulary.open_fields),
        mentions=mentions,
        best_kills=next(map(_kills, given["best-kills"]), None),
    )


def _sections(form: Form) -> tuple[Form, dict[str, list[Form]]]:
    """A pattern's body, and the values given for each of its properties."""
    bodies = []
    given: dict[str, list[Form]] = {name: [] for name in PROPERTIES}
    items = iter(form.items[2:])
    for item in items:
        if item.kind != KEYWORD:
            bodies.append(item)
        elif item.key not in given:
            hint = did_you_mean(item.name, PROPERTIES) or f" It can have :{', :'.join(PROPERTIES)}."
            raise item.error(f'a pattern has no property "{item.name}".{hint}')
        elif given[item.key] and item.key not in _REPEATABLE:
            raise item.error(f"this pattern has its {item} already.")
        elif (value := next(items, None)) is None or (value.kind == KEYWORD and value.key in given):
            raise item.error(f"{item} needs a value after it.")
        else:
            given[item.key].append(value)
    if not bodies:
        raise form.items[1].error("this pattern has nothing to match. Give it an event, such as (kill :killerName ?A).")
    if len(bodies) > 1:
        nested = bodies[1].head in ("pattern", "define")
        remedy = 'Is a ")" missing before this?' if nested else "Join several with concat."
        raise bodies[1].error(f"a pattern has one part to match, and this is a second. {remedy}")
    return bodies[0], given


def _kills(form: Form) -> int:
    if not isinstance(form.value, int) or form.value < 1:
        raise form.error("the number of kills to show belongs here, such as 5.")
    return form.value


def _style(form: Form) -> Form:
    if form.kind not in (WORD, TEXT):
        raise form.error("the name of a style belongs here, such as pov.")
    return form


def _score(form: Form, check: ExpressionCheck, names: Names) -> Iterator[tuple[str, Formula]]:
    """One expression, or named parts: `(:rarity 3 :stakes (stakes))`."""
    if form.kind != GROUP or not form.items or form.items[0].kind != KEYWORD:
        yield "base", Formula(check.expression(form, names, 0), form)
        return
    labels, values = form.items[::2], form.items[1::2]
    if len(labels) != len(values) or len({label.key for label in labels if label.kind == KEYWORD}) != len(labels):
        raise form.error("name each part of a score once, and give it one value: (:rarity 3 :difficulty 2).")
    for label, value in zip(labels, values, strict=True):
        yield label.key, Formula(check.expression(value, names, 0), value)


def _modes(values: list[Form], vocabulary: Vocabulary) -> frozenset[str]:
    known = vocabulary.schema.modes
    words = [word for value in values for word in (value.items if value.kind == GROUP else (value,))]
    for word in words:
        if word.kind not in (WORD, TEXT) or (known and folded(str(word.value)) not in known):
            hint = did_you_mean(word.text, known) or f" There are: {', '.join(known)}."
            raise word.error(f"there is no game mode {word}.{hint}")
    return frozenset(str(word.value).casefold() for word in words)
