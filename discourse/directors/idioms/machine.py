"""Runs an idiom, tick by tick, with its calls, returns and exceptions (He, Cohen and Salesin 1996, section 3.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

from fragreel.core.errors import InputError
from fragreel.discourse.camera.actor_facts import ActorFacts
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.scenes import FLASH, Stretch, cut_at_teleports
from fragreel.discourse.directors.idioms.idiomfile import RETURN, STAY, Arc, Idiom, IdiomState, idiom_named
from fragreel.discourse.directors.idioms.operator import FLICKER, Cast, Operator
from fragreel.discourse.directors.idioms.terms import Situation
from fragreel.discourse.model.shots import Shot

RETHINK = 3  # ticks between looks at the other cameras of a state


@dataclass
class _Activation:
    idiom: Idiom
    cast: Cast
    began: float
    state: IdiomState
    state_began: float


def run_idiom(brief: Brief, name: str, actors: Sequence[str], start: float, end: float) -> list[Shot]:
    """Shots that cover `start` to `end`, with a cut wherever the first actor teleports."""
    root = idiom_named(name, brief)
    if len(actors) < len(root.actors):
        path = brief.library.find("idioms", name)
        raise InputError(f"this idiom needs {len(root.actors)} actors, and is given {len(actors)}.", path)
    machine, scenes = IdiomMachine(brief, root), cut_at_teleports(Stretch(start, end, actors[0]), brief.stage)
    return [shot for scene in scenes for shot in machine.film(scene, [(scene.start, actors)])]


class IdiomMachine:
    """Films one scene after another. The idiom starts afresh when it returns, and a built-in one in each scene too.

    `notes` say from when each state had which camera, and `visited` are the root's states that ran.
    """

    _facts: ActorFacts
    _operator: Operator

    def __init__(self, brief: Brief, root: Idiom) -> None:
        self._brief, self._root = brief, root
        self._stack: list[_Activation] = []
        self._tick, self._reached = 0, 0.0
        self.notes: list[tuple[float, str]] = []
        self.visited: set[str] = set()

    def film(self, scene: Stretch, casts: Sequence[tuple[float, Sequence[str]]]) -> list[Shot]:
        """`casts` are the actors from each of some times on, the first of which is the scene's start."""
        self._facts = ActorFacts(self._brief.stage, scene.start, scene.end)
        self._operator = Operator(self._brief, scene.lead, scene.end)
        for tick in range(max(len(self._facts.times) - 1, 1)):
            self._tick = tick
            actors = next((actors for time, actors in reversed(casts) if time <= self._time), casts[0][1])
            cast = dict(zip(self._root.actors, actors, strict=False))
            if self._stack and tick == 0:
                self._resume(cast)
            elif self._stack:
                if cast != self._stack[0].cast:
                    self._recast(cast)
                self._act(self._raise_exception())
            if not self._stack:
                self._call(self._root, cast)
            if self._operator.has_run_out(self._time) or self._has_better_camera():
                self._roll()
        self._reached = scene.end
        return self._operator.shots()

    def _resume(self, cast: Cast) -> None:
        """After a jump, the state holds unless an `enter` action says otherwise. Its clocks count only what is seen."""
        if not self._root.to_the_letter:
            self._stack.clear()
            return
        root, skipped = self._stack[0], self._time - self._reached
        root.began, root.state_began = root.began + skipped, root.state_began + skipped
        to = _next_state(self._root.entry[:-1], self._situation(self._time, root.began), cast)
        if to != STAY and self._root.states[to] is not root.state:
            root.state, root.state_began = self._root.states[to], self._time
        self._recast(cast)

    def _recast(self, cast: Cast) -> None:
        """Go on in the same state with other actors. An idiom that it calls starts again with them."""
        del self._stack[1:]
        root = self._stack[0]
        root.cast, began = cast, root.state_began
        self._enter(root.state)
        root.state_began = began

    def _has_better_camera(self) -> bool:
        active, take = self._stack[-1], self._operator.take
        if take is None or not active.idiom.to_the_letter or self._tick % RETHINK:
            return False
        ends = [take.setup.times[0], self._facts.times[-1], *(one.timestamp for one in self._brief.narrative.events)]
        is_free = min(abs(self._time - time) for time in ends) >= FLASH
        return is_free and self._operator.has_better(active.state.cameras, active.cast, self._time)

    @property
    def _time(self) -> float:
        return float(self._facts.times[self._tick])

    def _situation(self, state_began: float, idiom_began: float, raised: str | None = None) -> Situation:
        return Situation(self._brief, self._facts, self._tick, self._operator.take, state_began, idiom_began, raised)

    def _raise_exception(self) -> str | None:
        """Test the callers' exceptions, outermost first. One that holds ends every idiom below its own."""
        for depth, caller in enumerate(self._stack[:-1]):
            now = self._situation(caller.state_began, caller.began)
            for name, condition in caller.state.call.exceptions.items() if caller.state.call else ():
                if condition(now, caller.cast):
                    del self._stack[depth + 1 :]
                    return name
        return None

    def _act(self, raised: str | None) -> None:
        """Run the innermost state's actions, and after each return, those of the state that made the call."""
        while self._stack:
            active = self._stack[-1]
            to = _next_state(active.state.arcs, self._situation(active.state_began, active.began, raised), active.cast)
            if to == RETURN:
                self._stack.pop()
                raised = None
                continue
            if to != STAY or active.state.call:
                self._enter(active.state if to == STAY else active.idiom.states[to])
            return

    def _call(self, idiom: Idiom, cast: Cast) -> None:
        state = idiom.states[_next_state(idiom.entry, self._situation(self._time, self._time), cast)]
        self._stack.append(_Activation(idiom, cast, self._time, state, self._time))
        self._enter(state)

    def _enter(self, state: IdiomState) -> None:
        active = self._stack[-1]
        active.state, active.state_began = state, self._time
        self.visited.add(self._stack[0].state.name)
        if state.call:
            called, now = active.idiom.callees[state.call.idiom], self._situation(self._time, active.began)
            actors = (actor(now, active.cast) for actor in state.call.actors)
            self._call(called, dict(zip(called.actors, actors, strict=True)))
        else:
            self._roll()

    def _roll(self) -> None:
        active = self._stack[-1]
        operator, states = self._operator, " > ".join(one.state.name for one in self._stack)
        if active.idiom.to_the_letter:
            camera = operator.insist(active.state.cameras, active.cast, self._time)
        else:
            operator.roll(active.state.cameras, active.cast, self._time)
            camera = operator.take.module if operator.take else ""
        time, note = self._time, f"{states}: {camera}"
        if self.notes and abs(time - self.notes[-1][0]) < FLICKER:
            time = self.notes.pop()[0]
        if not self.notes or self.notes[-1][1] != note:
            self.notes.append((time, note))


def _next_state(arcs: Sequence[Arc], now: Situation, cast: Cast) -> str:
    return next((arc.to for arc in arcs if arc.condition is None or arc.condition(now, cast)), STAY)
