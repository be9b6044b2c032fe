"""Finds things in the wrong place: a pawn where a side belongs, a value that no mod has, a variable without its `?`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.schema import Schema
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.language.expressions import Constant, Expression, FactValue, FunctionCall, Tally, Variable, terms
from fragreel.matcher.language.functions import EQUALITIES, ORDERINGS
from fragreel.matcher.language.syntax import VARIABLE, WORD, Form, folded
from fragreel.matcher.language.tree import EventStep, Guard, Part, Union, guards, steps, walk
from fragreel.matcher.tools.kinds import IDENTITIES, Family, Kind, Kinds, nearest

NEVER = "this can never match"
_OF_NUMBERS = (*ORDERINGS, "+", "-", "*", "/", "min", "max", "abs", "round", "ramp", "words")
_AS_VARIABLES_ARE_NAMED = re.compile(r"[A-Z]|(KILLER|VICTIM|PLAYER|HERO|NAME)[A-Z0-9_-]*|killer|victim")


@dataclass(frozen=True)
class _Given:
    """An expression where it was written, which for a definition's parameter is where the definition is used."""

    term: Expression
    form: Form
    kinds: list[Kind]

    @property
    def is_word(self) -> bool:
        return isinstance(self.term, Constant) and self.form.kind == WORD

    def __str__(self) -> str:
        first = self.kinds[0]
        bound = f" (:{first.field})" if isinstance(self.term, Variable) and first.field else ""
        name = f":{self.term.field}" if isinstance(self.term, Tally) and not self.term.event else self.term
        return f"{self.form if self.form.kind == VARIABLE else name} is {first.family.value}{bound}"


class Misfits:
    def __init__(self, pattern: Pattern, schema: Schema) -> None:
        self._pattern, self._kinds = pattern, Kinds(pattern, schema)
        self._steps = list(steps(pattern.body, bad_parts=True))
        captions = ((piece, step) for step in self._steps for text in step.captions for piece in text)
        self._written: dict[Guard, EventStep | None] = dict.fromkeys(guards(pattern.body, bad_parts=True))
        self._written |= dict.fromkeys(pattern.formulas())
        self._written |= {guard: step for step in self._steps for guard in step.guards}
        self._written |= {piece: step for piece, step in captions if not isinstance(piece, str)}
        self._variables = {folded(form.name): form.text for step in self._steps for form in step.bound_at}
        inside = (term for guard in self._written for term in terms(guard.condition) if isinstance(term, FunctionCall))
        self._words = Counter(form.text for form in {form for call in inside for form in call.forms})

    def __iter__(self) -> Iterator[InputError]:
        yield from self._clashes()
        for guard, step in self._written.items():
            whole = _Given(guard.condition, guard.form, self._kinds.of(guard.condition, step))
            errors = [self._unmarked(whole, ()), *(self._term(term, guard, step) for term in terms(guard.condition))]
            if guard in self._pattern.score.values():
                errors.append(_as_number(whole, "a score is a number"))
            yield from [error for error in errors if error][:1]

    def _term(self, term: Expression, guard: Guard, step: EventStep | None) -> InputError | None:
        if isinstance(term, Tally) and term.kind in ("sum", "min", "max"):
            field = _Given(
                Tally("last", None, term.field), guard.form.find(f":{term.field}"), self._kinds.tallied(term)
            )
            return _as_number(field, f"{term.kind} takes numbers")
        if not isinstance(term, FunctionCall | FactValue):
            return None
        # What is between a text's braces is parsed on its own, so its places are not those of the file.
        forms = [form if guard.form.text[0] not in "\"'" else guard.form for form in term.forms]
        forms = [guard.form] * (len(term.arguments) - len(forms)) + forms
        given = [_Given(one, form, self._kinds.of(one, step)) for one, form in zip(term.arguments, forms, strict=True)]
        if isinstance(term, FactValue):
            return self._fact(term.name, given[0]) if given else None
        if term.name in EQUALITIES:
            return next(filter(None, (self._equality(given[0], other, term.caseless) for other in given[1:])), None)
        numbers = given if term.name in _OF_NUMBERS else given[:1] if term.name == "plural" else []
        errors = [self._unmarked(one, ()) for one in given]
        errors += [_as_number(one, f"{term.name} takes numbers") for one in numbers]
        return next(filter(None, errors), None)

    def _fact(self, name: str, given: _Given) -> InputError | None:
        wanted = self._kinds.taken_by(name)
        if (error := self._unmarked(given, wanted)) or _may_equal(given.kinds, wanted, caseless=True):
            return error
        if isinstance(given.term, Constant):
            return given.form.error(f'"{name}" is never about {given.term}.{nearest(str(given.term.value), wanted)}')
        noun = wanted[0].family.value if wanted[0].family in IDENTITIES else f"a :{wanted[0].field}"
        remedy = _same_role(given.kinds[0], wanted[0]) or f" Bind one, as in :{wanted[0].field} ?X."
        return given.form.error(f'"{name}" takes {noun}, and {given}.{remedy}')

    def _equality(self, left: _Given, right: _Given, caseless: bool) -> InputError | None:
        left, right = (right, left) if isinstance(left.term, Constant) else (left, right)
        error = self._unmarked(right, left.kinds) or self._unmarked(left, right.kinds)
        if error or isinstance(left.term, Constant) or _may_equal(left.kinds, right.kinds, caseless=caseless):
            return error
        kind = left.kinds[0]
        if not isinstance(right.term, Constant):
            return right.form.error(f"these are never equal: {left}, and {right}.{_same_role(right.kinds[0], kind)}")
        if kind.may_be_a_number:
            is_a_flag = str(right.term.value).casefold() in ("yes", "no", "true", "false")
            return right.form.error(f"{left}, and never {right.term}.{' Yes is 1, and no is 0.' * is_a_flag}")
        if kind.family is Family.Pawn and (hint := _same_role(kind, Kind(Family.Name))):
            return right.form.error(f"{left}, which is one life of a player, and never {right.term}.{hint}")
        name = f":{kind.field}" if kind.field and not isinstance(left.term, FactValue) else left.term
        hatch = f" If your game has it, add (event {kind.event} :{kind.field}) to the file." if kind.event else ""
        return right.form.error(
            f'{name} is never "{right.term.value}".{nearest(str(right.term.value), left.kinds)}{hatch}'
        )

    def _unmarked(self, given: _Given, against: Sequence[Kind]) -> InputError | None:
        """A bare word that was meant as a variable. `against` is what it is compared with, or given as."""
        word, known = given.form.text, [kind for kind in against if kind.family is not Family.ANY]
        if not given.is_word or any(kind.values and kind.may_be(word) for kind in against):
            return None
        bound = self._variables.get(folded(word))
        is_repeated = word.isupper() and self._words[word] > 1 and not any(kind.values for kind in known)
        if bound != f"?{word}" and not (known and (bound or is_repeated or _AS_VARIABLES_ARE_NAMED.fullmatch(word))):
            return None
        hint = did_you_mean(meant := bound or f"?{word}", [meant])
        return given.form.error(f'without a "?", this is only the text "{word}".{hint} If not, quote it.')

    def _clashes(self) -> Iterator[InputError]:
        """A variable that two fields bind, though they never hold the same value."""
        uses: dict[Variable, list[tuple[EventStep, Kind, Form]]] = {}
        good, branches = set(steps(self._pattern.body)), _branches(self._pattern.body)
        for step in sorted(self._steps, key=lambda step: step not in good):
            for (name, variable), form in zip(step.binds, step.bound_at, strict=True):
                uses.setdefault(variable, []).append((step, self._kinds.of_field(step.type, name), form))
        for used in uses.values():
            for (one, first, _), (other, second, form) in combinations(used, 2):
                if one not in good or first.field == second.field or first.may_equal(second, caseless=False):
                    continue
                if all(branches[other].get(union, index) == index for union, index in branches[one].items()):
                    is_here = any(item is form for item in other.form.items)
                    remedy = (_same_role(second, first) if is_here else _same_role(first, second)) or " Use one kind."
                    both = f"a :{first.field} and a :{second.field}"
                    yield form.error(f"{NEVER}: {form} would have to be both {both}.{remedy}")
                    break


def _branches(body: Part) -> dict[EventStep, dict[Union, int]]:
    """For each step, which choice it is in of each union around it."""
    found: dict[EventStep, dict[Union, int]] = {step: {} for step in steps(body, bad_parts=True)}
    for union in (part for part in walk(body, bad_parts=True) if isinstance(part, Union)):
        for index, choice in enumerate(union.parts):
            for step in steps(choice, bad_parts=True):
                found[step][union] = index
    return found


def _may_equal(ours: Sequence[Kind], theirs: Sequence[Kind], *, caseless: bool) -> bool:
    return any(one.may_equal(other, caseless=caseless) for one in ours for other in theirs)


def _as_number(given: _Given, rule: str) -> InputError | None:
    return None if any(kind.may_be_a_number for kind in given.kinds) else given.form.error(f"{rule}, and {given}.")


def _same_role(given: Kind, wanted: Kind) -> str:
    """A sentence that suggests the field that says the wanted thing of the same player."""
    if wanted.family not in IDENTITIES or not (role := re.match("(.+)(Pawn|Name|ID|Side|TeamColor)$", given.field)):
        return ""
    is_of_a_player = given.family in IDENTITIES and role[1] not in ("winner", "previous")
    return f' Did you mean ":{role[1]}{wanted.family.name}"?' if is_of_a_player else ""
