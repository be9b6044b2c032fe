"""What the variables and defined words of a pattern stand for, at one place in it."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fragreel.core.errors import LimitError
from fragreel.matcher.language.expressions import Variable
from fragreel.matcher.language.limits import MAX_FORMS, MAX_NESTING
from fragreel.matcher.language.syntax import VARIABLE, WORD, Form


@dataclass(frozen=True, eq=False)
class Definition:
    """A named sub-pattern or expression. `definitions` are those that its own file can see."""

    name: Form
    parameters: tuple[Form, ...]
    body: Form
    definitions: Mapping[str, "Definition"]


def require_marks(variables: Iterable[Form]) -> None:
    for form in variables:
        if form.kind == WORD:
            raise form.error(f'a variable belongs here, and starts with "?". Did you mean "?{form}"?')


class Written(NamedTuple):
    """A form, with the names under which it was written."""

    form: Form
    names: "Names"


@dataclass
class Slots:
    """The variables of one pattern, and how much of it has been written out."""

    variables: list[Variable] = field(default_factory=list)
    forms: int = 0

    def new(self, form: Form) -> Variable:
        self.variables.append(Variable(len(self.variables), form.name))
        return self.variables[-1]

    def count(self, form: Form, depth: int) -> None:
        self.forms += 1
        if depth > MAX_NESTING:
            message = f"this nests deeper than the limit of {MAX_NESTING}, once its definitions are written out."
            raise LimitError(message, form.place)
        if self.forms > MAX_FORMS:
            message = f"this pattern is past the limit of {MAX_FORMS:,} forms, once its definitions are written out."
            raise LimitError(message, form.place)


@dataclass(frozen=True)
class Names:
    """`own` are the variables that a pattern, or one use of a definition, introduces by naming them.

    `inside` are the definitions being written out, and `used_at` is where the pattern uses the outermost.
    """

    slots: Slots
    definitions: Mapping[str, Definition]
    own: dict[str, Variable] = field(default_factory=dict)
    given: MutableMapping[str, Variable | Written] = field(default_factory=dict)
    inside: tuple[Definition, ...] = ()
    used_at: Form | None = None

    def resolve(self, form: Form) -> Written:
        """A form, or the argument that was passed for it if it is a parameter."""
        given = self.given.get(form.key) if form.kind == VARIABLE else None
        return given.names.resolve(given.form) if isinstance(given, Written) else Written(form, self)

    def variable(self, form: Form) -> Variable:
        if isinstance(given := self.given.get(form.key), Variable):
            return given
        if form.key not in self.own:
            self.own[form.key] = self.slots.new(form)
        return self.own[form.key]

    def with_fresh(self, variables: Mapping[str, Variable]) -> "Names":
        fresh: dict[str, Variable | Written] = dict(variables)
        return replace(self, given=ChainMap(fresh, self.given))

    def expand(self, call: Form, arguments: Sequence[Form]) -> Written:
        """The body of the definition that `call` uses, with its parameters given."""
        definition = self.definitions[call.head]
        if definition in self.inside:
            raise call.error(f'"{definition.name}" uses itself. Use star or repeat to say that something recurs.')
        if len(arguments) != len(definition.parameters):
            usage = " ".join(map(str, (definition.name, *definition.parameters)))
            raise call.error(
                f"this has {len(arguments)} argument{'s' * (len(arguments) != 1)}, and should read ({usage})."
            )
        pairs = zip(definition.parameters, arguments, strict=True)
        given: dict[str, Variable | Written] = {name.key: Written(argument, self) for name, argument in pairs}
        return Written(
            definition.body,
            Names(self.slots, definition.definitions, {}, given, (*self.inside, definition), self.used_at or call),
        )
