"""Puts a state's camera on screen: the first module and instance that is clear and keeps the rules of continuity."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from fragreel.core.events import Event
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.casting import pawns_of
from fragreel.discourse.camera.modules.catalogue import MODULES, ModuleCall
from fragreel.discourse.camera.modules.setups import Setup
from fragreel.discourse.camera.scenes import Stretch, cut_at_teleports
from fragreel.discourse.camera.sight import blockers, seen
from fragreel.discourse.camera.smoothing import key_times
from fragreel.discourse.directors.idioms.rules import crosses_the_line, established_by, is_jump_cut, is_premature
from fragreel.discourse.directors.idioms.takes import ModuleTake
from fragreel.discourse.model.shots import Shot

Cast = Mapping[str, str | None]

LONGEST_TAKE = 10.0  # seconds
OPENING = 1.5  # seconds of a take by which it is judged
FORESIGHT = 2.1  # seconds within which a coming event counts too
CLEAR_ENOUGH = 0.95
EVENT_INSTANTS = np.array([-0.2, -0.1, 0.0])  # seconds from an event
MISSED_COST = 0.3  # for each player of an event who is not seen at it; twice that for the one that it is done to
MISSED_KILL_COST = 0.6  # the same for a designer's camera, which waits for that instant
STAYING_COST = 0.15  # how much better the running take must be than the cameras that were asked for
BREACH_COST = 0.2  # for a designer's camera that breaks a rule of continuity
USABLE = 0.5  # the share of its opening for which a take must be clear
FLICKER = 0.25  # seconds; a take that would end sooner is left out
WORTH_A_CUT = 0.25  # how much better another of a state's cameras must show a coming kill


class Operator:
    """Keeps the takes of one scene of `lead`'s, which ends at `end`."""

    def __init__(self, brief: Brief, lead: str, end: float) -> None:
        self._brief, self._lead, self._end = brief, lead, end
        self._takes: list[ModuleTake] = []
        self._established: frozenset[str] = frozenset()
        self.is_standing_in = False  # whether the take is none of those that were last insisted on

    @property
    def take(self) -> ModuleTake | None:
        """The one that is on screen."""
        return self._takes[-1] if self._takes else None

    def has_run_out(self, time: float) -> bool:
        return self.take is None or time >= self.take.setup.times[-1] - 1e-6

    def roll(self, calls: Sequence[ModuleCall], cast: Cast, time: float) -> None:
        """Cut to one of `calls`. There is no cut if the running take is that one already, or is the best there is."""
        running = None if self.has_run_out(time) else self.take
        scores = {running: self._score(running, time) - STAYING_COST} if running else {}
        for take in self._candidates(calls, cast, time, running):
            if take is running or not self._breach(take, time):
                scores[take] = self._score(take, time)
                if scores[take] >= CLEAR_ENOUGH:
                    self._cut_to(take)
                    return
        best = max(scores, key=scores.__getitem__, default=None)
        fallback = self.behind(time)
        if best is None or _opening(best, time) < USABLE < _opening(fallback, time):
            best = fallback
        self._cut_to(best)

    def insist(self, calls: Sequence[ModuleCall], cast: Cast, time: float) -> str:
        """Cut to one of `calls` if any is usable, even against the rules of continuity. Says which, and why."""
        if self.take and time - self.take.setup.times[0] < FLICKER:
            time = float(self._takes.pop().setup.times[0])
            self._established = reduce(lambda so_far, take: established_by(take, so_far), self._takes, frozenset[str]())
        running = None if self.has_run_out(time) else self.take
        offers = {take: call for call in calls for take in self._candidates([call], cast, time, running)}
        breaches = {take: "" if take is running else self._breach(take, time) for take in offers}
        scores = {take: self._worth(take, time) for take in offers}
        fallback = running if running and running.module == "behind" and self.is_standing_in else self.behind(time)
        is_kill = bool(self._kills(time))
        clear = {take: take.share_clear(time, time + OPENING, of_anyone=is_kill) for take in (*offers, fallback)}
        usable = [take for take in offers if clear[take] >= min(USABLE, clear[fallback])]

        def merit(take: ModuleTake) -> float:
            return min(scores[take], CLEAR_ENOUGH) - BREACH_COST * bool(breaches[take])

        def fault(call: ModuleCall) -> str:
            if (take := max((one for one in offers if offers[one] == call), key=merit, default=None)) is None:
                return "has no player for one of its actors"
            if best and take in usable and min(scores[take], CLEAR_ENOUGH) >= merit(best):
                return breaches[take]
            if is_kill and not self._shows_a_victim(take, time):
                return "misses the kill"
            if clear[take] < (USABLE if is_kill else CLEAR_ENOUGH):
                return f"is clear for only {clear[take]:.0%}"
            return "shows less of the coming event"

        best = max(usable, key=merit, default=None)
        victims = {kill.get("victimPawn") for kill in self._kills(time)}
        is_meant = any(victims.intersection(take.primary_actors) for take in offers)
        if best and is_meant and not self._shows_a_victim(best, time) and self._shows_a_victim(fallback, time):
            best = None
        refused = calls[: calls.index(offers[best])] if best else calls
        reasons = "".join(f"; {call} {fault(call)}" for call in refused)
        self.is_standing_in = best is None
        self._cut_to(best or fallback)
        return f"{offers[best] if best else 'behind, for want of a camera'}{reasons}"

    def has_better(self, calls: Sequence[ModuleCall], cast: Cast, time: float) -> bool:
        """Whether one of `calls` could now relieve the fallback, or would show a coming kill much better."""
        assert self.take
        takes = self._candidates(calls, cast, time, None)
        if self.is_standing_in:
            return any(_opening(take, time) >= CLEAR_ENOUGH for take in takes)
        if not self._kills(time):
            return False
        needed = self._worth(self.take, time) + WORTH_A_CUT
        return needed <= 1 and any(
            self._worth(take, time) - BREACH_COST * bool(self._breach(take, time)) >= needed for take in takes
        )

    def behind(self, time: float, longest: float = LONGEST_TAKE) -> ModuleTake:
        """The fallback, which is on neither side of any line and is hardly ever occluded."""
        return self.instances(ModuleCall("behind", ("lead",)), {"lead": self._lead}, time, longest)[0]

    def instances(self, call: ModuleCall, cast: Cast, time: float, longest: float = LONGEST_TAKE) -> list[ModuleTake]:
        """A module's takes from each side of the line. There are none if an actor that it needs is not cast."""
        actors = tuple(actor for role in call.actors if (actor := cast[role]))
        if len(set(actors)) < len(call.actors):
            return []
        previous = self.take.path if self.take else None
        actors = actors or (self.take.primary_actors if self.take and call.name == "null" else ())
        actors = actors or tuple(filter(None, cast.values()))[:1]
        stage, times = self._brief.stage, key_times(time, min(time + longest, self._end))
        setup = Setup(stage, actors, times, self._brief.aspect, 1, call.height, call.numbers, previous)
        sides = (1, -1) if MODULES[call.name].sided else (1,)
        return [ModuleTake(call.name, replace(setup, side=side)) for side in sides]

    def shots(self) -> list[Shot]:
        ends = [*(float(take.setup.times[0]) for take in self._takes[1:]), self._end]
        return [shot_of(take, end, self._brief) for take, end in zip(self._takes, ends, strict=True)]

    def _candidates(
        self, calls: Sequence[ModuleCall], cast: Cast, time: float, running: ModuleTake | None
    ) -> Iterator[ModuleTake]:
        for call in calls:
            takes = self.instances(call, cast, time)
            if running and takes and _same_camera(running, takes[0]):
                yield running
            yield from sorted(takes, key=lambda take: -self._score(take, time))

    def _coming(self, start: float, end: float) -> list[Event]:
        events = self._brief.narrative.events
        return [event for event in events if start < event.timestamp <= end and self._lead in pawns_of([event])]

    def _kills(self, time: float) -> list[Event]:
        return [event for event in self._coming(time, time + FORESIGHT) if event.type == "kill"]

    def _shows_a_victim(self, take: ModuleTake, time: float) -> bool:
        stage, aspect = self._brief.stage, self._brief.aspect
        return any(
            seen(stage, take.path.at(kill.timestamp + EVENT_INSTANTS[1:]), aspect, victim).any()
            for kill in self._kills(time)
            if stage.actor(victim := str(kill.get("victimPawn")))
        )

    def _score(self, take: ModuleTake, time: float) -> float:
        """1 for a take that is clear through its opening and shows the players of any event that comes soon."""
        coming = self._coming(time, min(time + FORESIGHT, float(take.setup.times[-1])))
        return self._showing(take, time, coming[0]) if coming else _opening(take, time)

    def _worth(self, take: ModuleTake, time: float) -> float:
        """The score of a designer's camera. Before a kill, it may wait for one of its actors to come into sight."""
        scores = [self._showing(take, time, kill, patient=True) for kill in self._kills(time)]
        return sum(scores) / len(scores) if scores else self._score(take, time)

    def _showing(self, take: ModuleTake, time: float, event: Event, *, patient: bool = False) -> float:
        stage, path = self._brief.stage, take.path.at(event.timestamp + EVENT_INSTANTS)
        pawns = filter(stage.actor, pawns_of([event]))
        missed = [float(1 - seen(stage, path, self._brief.aspect, pawn).mean()) for pawn in pawns]
        clear = take.share_clear(time, max(time + OPENING, event.timestamp + 0.3), of_anyone=patient)
        return clear - (MISSED_KILL_COST if patient else MISSED_COST) * (sum(missed) + sum(missed[-1:]))

    def _breach(self, take: ModuleTake, time: float) -> str:
        """The rule of continuity that a cut to this take would break, if any."""
        if is_premature(take, self._established):
            return "is a close shot before a wide one"
        if self.take and crosses_the_line(self.take, take, time):
            return "crosses the line"
        return "makes a jump cut" if self.take and is_jump_cut(self.take, take, time) else ""

    def _cut_to(self, take: ModuleTake) -> None:
        if take is not self.take:
            self._takes.append(take)
            self._established = established_by(take, self._established)


def _opening(take: ModuleTake, time: float) -> float:
    return take.share_clear(time, time + OPENING)


def _same_camera(one: ModuleTake, other: ModuleTake) -> bool:
    first, second = ((take.module, take.setup.actors, take.setup.height, take.setup.numbers) for take in (one, other))
    return first == second


def shot_of(take: ModuleTake, end: float, brief: Brief) -> Shot:
    """The take up to `end`, without the bystanders who block the lens (He et al. 1996, section 3.2.3)."""
    start, stage = float(take.setup.times[0]), brief.stage
    path = take.path.at([*take.setup.times[take.setup.times < end], end])
    subjects = tuple(name for name in take.primary_actors if (actor := stage.actor(name)) and actor.kind == "pawn")
    hidden = blockers(stage, path, subjects, pawns_of(brief.narrative.events)) if subjects else ()
    return Shot(start, end, path, subjects, hidden=hidden, label=take.module)


def run_module(brief: Brief, call: ModuleCall, cast: Cast, start: float, end: float) -> list[Shot]:
    """One module, from whichever side of the line is clearer, with a cut wherever its first actor teleports."""
    lead = (cast[call.actors[0]] if call.actors else None) or next(filter(None, cast.values()))
    shots = []
    for scene in cut_at_teleports(Stretch(start, end, lead), brief.stage):
        operator, seconds = Operator(brief, lead, scene.end), scene.end - scene.start
        takes = operator.instances(call, cast, scene.start, seconds) or [operator.behind(scene.start, seconds)]
        shots.append(shot_of(min(takes, key=lambda take: take.unusable.sum()), scene.end, brief))
    return shots
