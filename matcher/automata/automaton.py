"""The automaton that a pattern compiles to (Dominguez 2010, Figure 3.5).

It is deterministic: no state has two transitions with the same label, which is a step with the scopes that open
before its event and close after it. Every scope that is open in a state therefore needs one more event.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from fragreel.matcher.automata.build import Brackets
from fragreel.matcher.language.syntax import Form
from fragreel.matcher.language.tree import Constrain, DontMatch, EventStep, Fresh, Scope


def has_register(scope: Scope) -> bool:
    """Whether a run must remember something while this scope is open: when it opened, or its tallies."""
    return bool(scope.tallies) if isinstance(scope, Constrain) else not isinstance(scope, Fresh)


@dataclass(eq=False)
class AutomatonState:
    """`scopes` are the open ones that have a register, outermost first. Every run here has bound `bound`."""

    number: int
    scopes: tuple[Scope, ...]
    accepting: bool
    transitions: list["Transition"] = field(default_factory=list)
    bound: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Transition:
    """`scopes` are those with a register that hold the step's event. `form` is where the pattern asks for it."""

    source: AutomatonState
    before: Brackets
    step: EventStep
    after: Brackets
    scopes: tuple[Scope, ...]
    target: AutomatonState
    form: Form

    @cached_property
    def lookup(self) -> tuple[int, ...]:
        """The slots by which an event finds the runs that could take it."""
        return tuple(sorted(self.step.slots & self.source.bound))


@dataclass(frozen=True, eq=False)
class Forbidden:
    """A `dontmatch`'s bad part. `needs` are the slots that it shares with the pattern around it."""

    automaton: "Automaton"
    needs: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Automaton:
    """The first state is the start. `width` is the number of slots."""

    states: list[AutomatonState]
    watches: Mapping[DontMatch, Forbidden]
    width: int

    @cached_property
    def moves(self) -> dict[str, dict[EventStep, list[Transition]]]:
        """The transitions by event type and step."""
        moves: dict[str, dict[EventStep, list[Transition]]] = {}
        for state in self.states:
            for transition in state.transitions:
                moves.setdefault(transition.step.type, {}).setdefault(transition.step, []).append(transition)
        return moves

    @cached_property
    def is_one_event(self) -> bool:
        """Whether each match is a single event, in no scope, and with no check that waits for a variable."""
        start, *ends = self.states
        return all(end.accepting and not end.transitions for end in ends) and not any(
            way.before or way.after or way.target is start or any(guard.needs for guard in way.step.guards)
            for way in start.transitions
        )

    @cached_property
    def size(self) -> int:
        """Its states, with those of its bad parts."""
        return len(self.states) + sum(watch.automaton.size for watch in self.watches.values())

    @cached_property
    def event_types(self) -> frozenset[str]:
        return frozenset(self.moves).union(*(watch.automaton.event_types for watch in self.watches.values()))
