"""The determinise pass: the subset construction (Rabin and Scott 1959) over labelled steps."""

import math
from collections.abc import Iterator

from fragreel.core.errors import Place
from fragreel.matcher.automata.automaton import Automaton, AutomatonState, Forbidden, Transition, has_register
from fragreel.matcher.automata.build import FINISH, Brackets, Edge, Positions, build, too_large
from fragreel.matcher.language.limits import MAX_STATES, MAX_TRANSITIONS
from fragreel.matcher.language.tree import (
    DontMatch,
    EventStep,
    Fresh,
    Part,
    Scope,
    Scoped,
    Within,
    bindable,
    children,
    mentioned,
)

_Label = tuple[Brackets, EventStep, Brackets]
_EDGES_PER_TRANSITION = 50


def compile_part(part: Part, width: int, place: Place, outside: frozenset[int] = frozenset()) -> Automaton:
    """The automaton of a pattern's body, or of a bad part around which the slots `outside` can be bound."""
    states = determinise(build(part, place), place)
    visible = outside | bindable(part)
    watches, size = {}, len(states)
    for scope, horizon in _dontmatches(part, math.inf):
        # A bad match lies inside the good one, so it is no longer: that lets its runs expire.
        bad = Scoped(Within(horizon, scope.form), scope.bad) if horizon < math.inf else scope.bad
        watches[scope] = Forbidden(compile_part(bad, width, place, visible), tuple(sorted(mentioned(bad) & visible)))
        size += watches[scope].automaton.size
        if size > MAX_STATES:
            raise too_large(f"{MAX_STATES:,} states", place)
    return Automaton(states, watches, width)


def _dontmatches(part: Part, horizon: float) -> Iterator[tuple[DontMatch, float]]:
    if isinstance(part, Scoped) and isinstance(part.scope, Within):
        horizon = min(horizon, part.scope.seconds)
    if isinstance(part, Scoped) and isinstance(part.scope, DontMatch):
        good = part.part.scope if isinstance(part.part, Scoped) else None
        yield part.scope, min(horizon, good.seconds) if isinstance(good, Within) else horizon
    for child in children(part):
        yield from _dontmatches(child, horizon)


def determinise(positions: Positions, place: Place) -> list[AutomatonState]:
    """A state is the set of edges that a run may follow next."""
    follow = [[_split(edge) for edge in edges] for edges in positions.follow]
    states, expected = [AutomatonState(0, (), accepting=False)], [positions.first]
    numbered: dict[frozenset[Edge], AutomatonState] = {}
    transitions = work = 0
    for state, edges in zip(states, expected, strict=True):  # both grow as states are found
        targets: dict[_Label, dict[Edge, int]] = {}
        for before, position in edges:
            for after, rest in follow[position] if position != FINISH else ():
                targets.setdefault((before, positions.steps[position], after), {}).setdefault(rest, position)
                work += 1
        for (before, step, after), following in targets.items():
            scopes = _passing(state.scopes, before)
            if (key := frozenset(following)) not in numbered:
                numbered[key] = AutomatonState(len(states), _passing(scopes, after), accepting=Edge((), FINISH) in key)
                states.append(numbered[key])
                expected.append(list(following))
            form = positions.forms[min(following.values())]
            state.transitions.append(Transition(state, before, step, after, scopes, numbered[key], form))
        transitions += len(targets)
        if len(states) > MAX_STATES:
            raise too_large(f"{MAX_STATES:,} states", place)
        if max(transitions, work / _EDGES_PER_TRANSITION) > MAX_TRANSITIONS:
            raise too_large(f"{MAX_TRANSITIONS:,} transitions", place)
    _mark_bound_slots(states)
    return states


def _split(edge: Edge) -> tuple[Brackets, Edge]:
    """The brackets that can be passed as soon as an event is taken, and the edge that then waits for the next."""
    depth = lowest = cut = 0
    for index, bracket in enumerate(edge.brackets, 1):
        depth += 1 if bracket.opens else -1
        if depth < lowest:
            lowest, cut = depth, index
    if edge.position == FINISH:
        cut = len(edge.brackets)
    return edge.brackets[:cut], Edge(edge.brackets[cut:], edge.position)


def _passing(scopes: tuple[Scope, ...], brackets: Brackets) -> tuple[Scope, ...]:
    for scope, opens in brackets:
        if has_register(scope):
            scopes = (*scopes, scope) if opens else scopes[:-1]
    return scopes


def _forgotten(brackets: Brackets) -> set[int]:
    return {slot for scope, opens in brackets if isinstance(scope, Fresh) and not opens for slot in scope.slots}


def _mark_bound_slots(states: list[AutomatonState]) -> None:
    reached, changed = {states[0]}, [states[0]]
    while changed:
        for transition in changed.pop().transitions:
            target = transition.target
            bound = (transition.source.bound | transition.step.slots) - _forgotten(transition.after)
            if target not in reached or not target.bound <= bound:
                target.bound = target.bound & bound if target in reached else bound
                reached.add(target)
                changed.append(target)
