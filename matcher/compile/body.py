"""The check pass: forms to a tree, with every name held against the game's vocabulary (Dominguez 2010, section 3.4)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fragreel.core.errors import InputError, did_you_mean
from fragreel.matcher.compile.expressions import FUNCTION_WORDS, ExpressionCheck, call
from fragreel.matcher.compile.names import Names, require_marks
from fragreel.matcher.compile.texts import template
from fragreel.matcher.compile.vocabulary import Vocabulary
from fragreel.matcher.language.expressions import (
    Constant,
    Environment,
    Expression,
    FunctionCall,
    Tally,
    Variable,
    conjuncts,
)
from fragreel.matcher.language.syntax import GROUP, KEYWORD, MARK, NUMBER, VARIABLE, Form
from fragreel.matcher.language.tree import (
    AtLeast,
    Concat,
    Constrain,
    DontMatch,
    EventStep,
    Fresh,
    Guard,
    Part,
    Repeat,
    Scoped,
    Template,
    Union,
    Within,
    most_events,
    steps,
)

OPERATORS = {
    "concat": "(concat PART ...)",
    "union": "(union PART ...)",
    "star": "(star PART)",
    "oneormore": "(oneormore PART)",
    "optional": "(optional PART)",
    "repeat": "(repeat N PART)",
    "atleast": "(atleast N PART)",
    "within-time": "(within-time SECONDS PART)",
    "atleast-time": "(atleast-time SECONDS PART)",
    "dontmatch": "(dontmatch :bad_dfa PART :good_dfa PART)",
    "constrain": "(constrain CONDITION PART)",
    "fresh": "(fresh (?VARIABLE ...) PART)",
}
MARKS = ("focus", "if", "offscreen", "caption")

_REPEATS = {"star": (0, None), "oneormore": (1, None), "optional": (0, 1)}
_ONE_EVENT = ("union", "optional", "constrain", "fresh")  # these match one event if their parts do
_SIDES = {"bad-dfa": "bad", "bad": "bad", "good-dfa": "good", "good": "good"}


def _usage_error(form: Form) -> InputError:
    many = sum(item.kind == GROUP for item in form.items) > OPERATORS[form.head].count("(") + (form.head == "constrain")
    return form.error(f"this should read {OPERATORS[form.head]}.{' Join several parts with concat.' if many else ''}")


def _arguments(form: Form, count: int) -> Sequence[Form]:
    if len(form.items) != count + 1:
        raise _usage_error(form)
    return form.items[1:]


def _guards(condition: Expression, form: Form) -> Iterator[Guard]:
    """Each conjunct is a guard of its own, so that it is tested as soon as its own variables are bound."""
    return (Guard(conjunct, form) for conjunct in conjuncts(condition))


def _one_sided(condition: Expression, part: Part) -> Expression:
    """Three events cannot have more than three values, so there `==` 3 is `>=` 3, under which runs merge."""
    match condition:
        case FunctionCall("==", (Tally("distinct") as tally, Constant(int(count)) as wanted)) if count >= most_events(
            part, tally.event
        ):
            return call(">=", tally, wanted)
    return condition


class _Added(NamedTuple):
    """Fields and marks that follow the arguments in a `use` of a definition."""

    use: Form
    items: Sequence[Form]
    names: Names


@dataclass(frozen=True)
class PartCheck:
    """What is `added` goes on each event of the part, outermost use first."""

    vocabulary: Vocabulary
    added: tuple[_Added, ...] = ()

    def part(self, form: Form, names: Names, depth: int = 0) -> Part:
        form, names = names.resolve(form)
        names.slots.count(form, depth)
        if form.kind == MARK:
            raise form.error(f"{form} belongs directly inside an event's brackets.")
        if not form.head:
            raise form.error("an event or an operator belongs here, in brackets, such as (kill :killerName ?A).")
        if form.head in OPERATORS:
            if self.added and form.head not in _ONE_EVENT:
                use, (label, *_), _ = self.added[-1]
                raise label.error(
                    f'{label} is for one event, and "{use.items[0]}" stands for a whole {form.head}. '
                    "Put it on one of the events there."
                )
            return self._operator(form, names, depth + 1)
        if form.head in names.definitions:
            return self._defined(form, names, depth + 1)
        if form.head in FUNCTION_WORDS and not self.vocabulary.has_event(form.items[0]):
            remedy = (
                "To forbid an event, use dontmatch." if form.head == "not" else "Put it in a constrain or after +if."
            )
            raise form.error(f'"{form.head}" makes a condition, and an event or an operator belongs here. {remedy}')
        return self._step(form, names, depth + 1)

    def _defined(self, use: Form, names: Names, depth: int) -> Part:
        last = len(names.definitions[use.head].parameters)
        labels = (at for at, item in enumerate(use.items) if item.kind == MARK or (item.kind == KEYWORD and at > last))
        end = next(labels, len(use.items))
        body, inner = names.expand(use, use.items[1:end])
        added = (_Added(use, use.items[end:], names),) if use.items[end:] else ()
        part = replace(self, added=self.added + added).part(body, inner, depth)
        return Scoped(Fresh(tuple(inner.own.values()), use), part) if inner.own else part

    def _operator(self, form: Form, names: Names, depth: int) -> Part:
        def inner(item: Form) -> Part:
            return self.part(item, names, depth)

        match form.head:
            case "concat" | "union" if len(form.items) > 1:
                parts = tuple(map(inner, form.items[1:]))
                return Concat(parts) if form.head == "concat" else Union(parts)
            case "star" | "oneormore" | "optional":
                return Repeat(inner(*_arguments(form, 1)), *_REPEATS[form.head])
            case "repeat" | "atleast":
                times, part = _arguments(form, 2)
                count = int(self._amount(times, names, "a whole number, 0 or more", whole=True))
                return Repeat(inner(part), count, count if form.head == "repeat" else None)
            case "within-time" | "atleast-time":
                limit, part = _arguments(form, 2)
                seconds = self._amount(limit, names, "a number of seconds, 0 or more")
                return Scoped((Within if form.head == "within-time" else AtLeast)(seconds, form), inner(part))
            case "dontmatch":
                return self._dontmatch(form, inner)
            case "constrain":
                return self._constrain(form, names, depth)
            case "fresh":
                return self._fresh(form, names, depth)
        raise _usage_error(form)

    def _amount(self, form: Form, names: Names, wanted: str, *, whole: bool = False) -> float:
        form, names = names.resolve(form)
        value = form.value if form.kind == NUMBER else None
        if form.head in names.definitions:
            expression = ExpressionCheck(self.vocabulary).expression(form, names, 0)
            value = expression.evaluate(Environment([None] * len(names.slots.variables)))
        if value is None or isinstance(value, str) or value < 0 or (whole and value != int(value)):
            raise form.error(f"{wanted}, belongs here.")
        return value

    def _dontmatch(self, form: Form, inner: Callable[[Form], Part]) -> Part:
        labels, parts = _arguments(form, 4)[::2], form.items[2::2]
        sides = {
            _SIDES.get(label.key): part for label, part in zip(labels, parts, strict=True) if label.kind == KEYWORD
        }
        if sides.keys() != {"bad", "good"}:
            raise form.error(f"this should read {OPERATORS['dontmatch']}.")
        good = inner(sides["good"])
        return Scoped(DontMatch(inner(sides["bad"]), form), good)

    def _constrain(self, form: Form, names: Names, depth: int) -> Part:
        condition, body = _arguments(form, 2)
        if names.resolve(condition).form.kind != GROUP:
            raise condition.error("a condition belongs here, in brackets, such as (!= ?A ?B).")
        part = self.part(body, names, depth)
        check = ExpressionCheck(self.vocabulary, matched=tuple(step.type for step in steps(part)))
        tests = conjuncts(check.expression(condition, names, depth))
        return Scoped(Constrain(tuple(Guard(_one_sided(test, part), condition) for test in tests), form), part)

    def _fresh(self, form: Form, names: Names, depth: int) -> Part:
        listed, body = _arguments(form, 2)
        forms = listed.items if listed.kind == GROUP else (listed,)
        require_marks(forms)
        if any(item.kind != VARIABLE for item in forms):
            raise form.error(f"this should read {OPERATORS['fresh']}.")
        variables = {item.key: names.slots.new(item) for item in forms}
        return Scoped(Fresh(tuple(variables.values()), form), self.part(body, names.with_fresh(variables), depth))

    def _step(self, form: Form, names: Names, depth: int) -> EventStep:
        event = self.vocabulary.event(form.items[0], [*OPERATORS, *names.definitions])
        check = ExpressionCheck(self.vocabulary, event)
        binds: list[tuple[str, Variable]] = []
        guards: list[Guard] = []
        captions: list[Template] = []
        bound_at: list[Form] = []
        focuses: dict[int, str] = {}
        offscreen = False
        written = enumerate((*self.added, _Added(form, form.items[1:], names)))
        for place, scope, label, value in (
            (place, one.names, *pair) for place, one in written for pair in _labelled(one.use, one.items)
        ):
            if value is None:
                offscreen = True
                continue
            value, scope = scope.resolve(value)
            if label.kind == MARK and label.key == "focus":
                if value.kind != KEYWORD or place in focuses:
                    raise label.error("+focus comes once, before the field to follow, as in +focus :victimName.")
                focuses[place] = self.vocabulary.field([event], value)
            elif label.kind == MARK and label.key == "caption":
                captions.append(template(value, replace(check, matched=(event,), complete=True), scope))
            elif label.kind == MARK:
                guards += _guards(check.expression(value, scope, depth), value)
            elif value.kind == VARIABLE:
                binds.append((self.vocabulary.field([event], label), scope.variable(value)))
                bound_at.append(value)
            else:
                guards.append(
                    Guard(check.field_test(self.vocabulary.field([event], label), value, scope, depth), value)
                )
        focus = next(iter(focuses.values()), None)
        return EventStep(
            event, tuple(binds), tuple(guards), focus, offscreen, form, tuple(captions), tuple(bound_at), names.used_at
        )


def _labelled(step: Form, written: Sequence[Form]) -> Iterator[tuple[Form, Form | None]]:
    """A step's fields and marks, each with what follows it. Only `+offscreen` stands alone."""
    items = iter(written)
    for label in items:
        if label.kind not in (KEYWORD, MARK):
            hint = 'Is a ")" missing before it?' if label.kind == GROUP else 'A field starts with ":".'
            raise label.error(f'a field of "{step.items[0]}" belongs here. {hint}')
        if label.kind == MARK and label.key not in MARKS:
            hint = did_you_mean(label.text, [f"+{mark}" for mark in MARKS]) or f" There are: +{', +'.join(MARKS)}."
            raise label.error(f'there is no mark "{label}".{hint}')
        if label.kind == MARK and label.key == "offscreen":
            yield label, None
        elif (value := next(items, None)) is None or (label.kind == KEYWORD and value.kind in (KEYWORD, MARK)):
            raise label.error(f"{label} needs something after it{', such as ?A' if label.kind == KEYWORD else ''}.")
        else:
            yield label, value
