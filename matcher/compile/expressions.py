"""The check pass for conditions, scores and titles."""

import math
from dataclasses import dataclass, replace

from fragreel.core.errors import did_you_mean
from fragreel.matcher.compile.names import Names
from fragreel.matcher.compile.vocabulary import Vocabulary
from fragreel.matcher.language.expressions import (
    TALLIES,
    Constant,
    Expression,
    FactValue,
    FieldValue,
    FunctionCall,
    Tally,
    terms,
)
from fragreel.matcher.language.functions import COMPARISONS, EQUALITIES, FUNCTIONS
from fragreel.matcher.language.syntax import GROUP, KEYWORD, MARK, VARIABLE, WORD, Form

DURATION, DIFFICULTY = "duration", "difficulty"
SPELLINGS = {"=": "==", "<>": "!=", "=>": ">=", "=<": "<="}
FUNCTION_WORDS = frozenset({*FUNCTIONS, *TALLIES, DURATION, DIFFICULTY})
NEWER_WORDS = frozenset({"distinct", DIFFICULTY})  # a file may have defined these first, so a definition hides them


def call(name: str, *arguments: Expression, forms: tuple[Form, ...] = ()) -> FunctionCall:
    arguments = _with_enough(name, arguments)
    inside = (term for argument in arguments for term in terms(argument))
    written = (isinstance(term, Constant) and isinstance(term.value, str) for term in inside)
    return FunctionCall(name, arguments, caseless=name in EQUALITIES and any(written), forms=forms)


def _written(form: Form, names: Names) -> tuple[Form, ...]:
    return tuple(names.resolve(item).form for item in form.items[1:])


def _with_enough(name: str, arguments: tuple[Expression, ...]) -> tuple[Expression, ...]:
    """A `distinct` that is compared with numbers learns the count past which the answer stays the same."""
    bounds = [one.value for one in arguments if isinstance(one, Constant) and not isinstance(one.value, str)]
    tally = next((one for one in arguments if isinstance(one, Tally) and one.kind == "distinct"), None)
    if name not in COMPARISONS or tally is None or len(bounds) != len(arguments) - 1:
        return arguments

    def answer(count: int) -> object:
        return FUNCTIONS[name].apply(*(one.value if isinstance(one, Constant) else count for one in arguments))

    past = math.floor(max(bounds)) + 1
    enough = max(past - (answer(past - 1) == answer(past)), 1)
    return tuple(replace(tally, enough=enough) if one is tally else one for one in arguments)


@dataclass(frozen=True)
class ExpressionCheck:
    """Checks an expression at one kind of place.

    In a step, `event` is its type, and fields and facts can be read. Elsewhere, tallies can, over the types `matched`.
    In a title or a score the match is `complete`, so a field is its last value and facts can be read too.
    A caption has both an `event` and a match.
    """

    vocabulary: Vocabulary
    event: str | None = None
    matched: tuple[str, ...] = ()
    complete: bool = False

    def expression(self, form: Form, names: Names, depth: int) -> Expression:
        form, names = names.resolve(form)
        names.slots.count(form, depth)
        if form.kind == VARIABLE:
            return names.variable(form)
        if form.kind == KEYWORD:
            return self._field(form)
        if form.kind == MARK:
            raise form.error(f"{form} belongs directly inside an event's brackets.")
        return self._application(form, names, depth) if form.kind == GROUP else Constant(form.value)

    def field_test(self, field: str, form: Form, names: Names, depth: int) -> Expression:
        """`:distance (> 800)` compares the field; any other value must equal it."""
        name = SPELLINGS.get(form.head, form.head)
        if name not in COMPARISONS:
            return call("==", FieldValue(field), self.expression(form, names, depth), forms=(form,))
        return self._call(name, form, names, FieldValue(field), *self._arguments(form, names, depth))

    def _field(self, keyword: Form) -> Expression:
        if self.event:
            return FieldValue(self.vocabulary.field([self.event], keyword))
        if self.complete:
            return Tally("last", None, self.vocabulary.field(self.matched, keyword))
        raise keyword.error(f"{keyword} of which event? Bind it there to a variable, or test it there with +if.")

    def _arguments(self, form: Form, names: Names, depth: int) -> tuple[Expression, ...]:
        return tuple(self.expression(item, names, depth + 1) for item in form.items[1:])

    def _application(self, form: Form, names: Names, depth: int) -> Expression:
        name = SPELLINGS.get(form.head, form.head)
        if not name:
            raise form.error("a function's name comes first in its brackets, as in (> ?HEALTH 50).")
        if name in names.definitions:
            body, inner = names.expand(form, form.items[1:])
            expression = self.expression(body, inner, depth + 1)
            if inner.own:
                stray = next(iter(inner.own.values()))
                raise names.definitions[name].name.error(f"this uses {stray}, which is not one of its parameters.")
            return expression
        if name == DIFFICULTY:
            return self._difficulty(form)
        if name == DURATION or (name in TALLIES and self._is_tally(form, names)):
            return self._tally(form, names)
        if name in FUNCTIONS:
            return self._call(name, form, names, *self._arguments(form, names, depth))
        if name in self.vocabulary.facts:
            return self._fact(form, names, self._arguments(form, names, depth))
        if self.vocabulary.has_event(form.items[0]):
            raise form.error(f'"{form.items[0]}" is an event, and a condition or a value belongs here.')
        if len(form.items) == 1 and (name in names.own or name in names.given):
            raise form.error(f'a variable starts with "?". Did you mean "?{form.items[0]}"?')
        hint = did_you_mean(name, [*sorted(FUNCTION_WORDS), *self.vocabulary.facts, *names.definitions])
        raise form.error(f'there is no function or fact "{form.items[0]}".{hint}')

    def _difficulty(self, form: Form) -> Expression:
        """Of the kill that it stands in, or else of the hardest among those matched."""
        if len(form.items) > 1:
            raise form.error("this should read (difficulty).")
        if "kill" not in ((self.event,) if self.event else self.matched):
            raise form.error("only a kill has a difficulty, and there is none here.")
        return FieldValue(DIFFICULTY) if self.event else Tally("max", "kill", DIFFICULTY)

    def _call(self, name: str, form: Form, names: Names, *arguments: Expression) -> FunctionCall:
        function = FUNCTIONS[name]
        if not function.minimum <= len(arguments) <= (function.maximum or len(arguments)):
            more = "" if function.maximum == function.minimum else f" or {function.maximum or 'more'}"
            raise form.error(f'"{name}" takes {function.minimum}{more} values, and has {len(arguments)} here.')
        return call(name, *arguments, forms=_written(form, names))

    def _fact(self, form: Form, names: Names, arguments: tuple[Expression, ...]) -> FactValue:
        name, arity = self.vocabulary.facts[form.head]
        if not (self.event or self.complete):
            raise form.error(f'"{name}" changes over time. Test it with +if on the event at which it should hold.')
        if len(arguments) != arity:
            raise form.error(f"this should read ({name}{' ?SOMETHING' * arity}).")
        return FactValue(name, arguments, _written(form, names))

    def _is_tally(self, form: Form, names: Names) -> bool:
        """`(max kill :distance)` and `(max :distance)` are tallies; `(max ?A 3)` is arithmetic."""
        kinds = [names.resolve(item).form.kind for item in form.items[1:]]
        return form.head not in FUNCTIONS or kinds in ([KEYWORD], [WORD, KEYWORD])

    def _tally(self, form: Form, names: Names) -> Expression:
        if self.event and not self.complete:
            raise form.error(f'"{form.head}" is about many events. Put it in a constrain around them.')
        rest = [names.resolve(item).form for item in form.items[1:]]
        if form.head == DURATION:
            if rest:
                raise form.error("this should read (duration).")
            return FunctionCall("-", (Tally("last", None, "timestamp"), Tally("first", None, "timestamp")))
        word = rest.pop(0) if rest and rest[0].kind == WORD else None
        keyword = rest.pop(0) if rest and rest[0].kind == KEYWORD else None
        if rest or not (keyword or form.head == "count"):
            example = "kill :weapon" if form.head == "distinct" else "damage :amount"
            raise form.error(f"this should read ({form.head} EVENT :field), as in ({form.head} {example}).")
        event = self.vocabulary.event(word) if word else None
        field = self.vocabulary.field([event] if event else self.matched, keyword) if keyword else None
        return Tally(form.head, event, field)
