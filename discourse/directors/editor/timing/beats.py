"""A story as beats: each event that can be filmed, with who is in it and the demo time that it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fragreel.core.events import Event, shooter_of
from fragreel.core.narratives import CAPTION
from fragreel.core.stage import Actor, Stage
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.casting import cast_of, focus_of, pawns_of, stand_in
from fragreel.discourse.camera.smoothing import key_times, runs
from fragreel.discourse.camera.solver.proxies import proxy_of
from fragreel.discourse.directors.captioned import CAPTION_SECONDS
from fragreel.discourse.directors.editor.settings import BeatSettings, EditorSettings
from fragreel.discourse.directors.series.staging import offered_shots
from fragreel.discourse.model.shots import Shot

KEY_IMPORTANCE = 1.0
_LONGEST_BEAT = 5.5  # demo seconds
_SHORTEST_LEAD = 1.0  # a lead-in shorter than this, before a teleport, is dropped
_AIRBORNE = 72.0  # units from an origin down to the floor, which is more than a jump
_IDLE = 50.0  # units a second
_LEAST_LEAD = 1.7  # demo seconds before a shot that are kept even if idle
_NEARBY = (0.0, -0.5, 0.5, -3.0, 3.0, -10.0, 10.0)  # demo seconds
AT_ONCE = 0.3  # demo seconds
BEFORE_A_LAUNCH = 0.9
_SOON = 2.0
_MISS_FADES = 0.65
_BURST_SECONDS, _BURST_REACH = 0.15, 220.0
_EYES_ONLY = BeatSettings(importance=0.1, shots=())  # for a recorder who is not in the story
_FALL = BeatSettings(importance=0.9, shots=("leading", "trailing", "passing"))
_JOURNEY_MARGIN = 1.0  # a journey is sampled only if this much is dropped on each side


@dataclass(frozen=True)
class Beat:
    """Demo time from `start` to `end`, about what happens at `time`. `event` is None for travel between events.

    `actors` are pawns, the main one first. `victim` is the one of them to whom it is done, if anyone.
    A `missile` may have done it. An `airborne` victim is in mid-air.
    `offered` are the shots that a designer's series asks for. During `aim`, the film looks through the shooter's eyes.
    """

    event: Event | None
    time: float
    start: float
    end: float
    actors: tuple[str, ...]
    victim: str | None
    settings: BeatSettings
    missile: Actor | None = None
    offered: tuple[Shot, ...] = ()
    airborne: bool = False
    aim: tuple[float, float] | None = None

    @property
    def fired(self) -> float:
        """When whoever did it must be seen."""
        return self.time if self.missile is None else min(self.missile.spawn, self.time)

    @property
    def outcome(self) -> float:
        """When the victim falls, if they bleed to death so soon that it belongs with the hit; or else `time`."""
        late = self.event.timestamp - self.time if self.event else 0.0
        return self.time + late * (AT_ONCE / 2 < late <= _SOON)

    @property
    def shooter(self) -> str | None:
        return next((name for name in self.actors if name != self.victim), None) if self.victim else None

    @property
    def lands_unwatched(self) -> bool:
        """Whether the shooter's view is left before their missile lands."""
        return self.aim is not None and self.aim[1] < self.time

    @property
    def is_kill(self) -> bool:
        return self.event is not None and self.event.type == "kill" and self.shooter is not None

    @property
    def is_key(self) -> bool:
        return self.event is not None and self.settings.importance >= KEY_IMPORTANCE

    @property
    def is_captioned(self) -> bool:
        return self.event is not None and bool(self.event.get(CAPTION))

    @property
    def has_landmark(self) -> bool:
        """Whether the place of the event, where a flag or an item waits, stands in for a second actor."""
        return self.settings.landmark and len(self.actors) == 1

    @property
    def focus(self) -> str:
        """Who must be large in the picture at the instant itself."""
        return self.victim or self.actors[0]


def event_beats(brief: Brief, settings: EditorSettings) -> list[Beat]:
    """In order of time. An event with no pawn is filmed, on a stand-in, if it has a caption or there is no other."""
    events = brief.narrative.events
    beats = [_beat(event, pawns, brief, settings) for event in events if (pawns := _actors_of(event, brief))]
    beats += [fall for beat in beats if (fall := _late_fall(beat))]
    wanted = [event for event in events if not _actors_of(event, brief) and (event.get(CAPTION) or not beats)]
    return _merged([*beats, *(beat for event in wanted if (beat := _on_a_stand_in(event, brief, settings)))])


def story_beats(beats: Sequence[Beat], brief: Brief, settings: EditorSettings) -> list[Beat]:
    """The beats of a story's events, with its opening and closing, and the travel that is worth showing."""
    if brief.window:
        return _filling(beats, brief.window, brief.stage, settings)
    if beats:
        beats = [replace(beats[0], start=beats[0].start - settings.opening * (not beats[0].offered)), *beats[1:]]
        finish = beats[-1].time - AT_ONCE
        beats = [
            replace(beat, end=beat.end + settings.closing) if beat.time >= finish and not beat.offered else beat
            for beat in beats
        ]
    beats = [_after_misses(_without_idling(beat, brief.stage), brief) for beat in beats]
    beats = [trimmed for beat in beats if (trimmed := _trimmed(beat, brief.stage))]
    return sorted([*beats, *_journeys(beats, brief.stage, settings)], key=lambda beat: beat.time)


def travel(stage: Stage, start: float, end: float, near: Sequence[str], settings: EditorSettings) -> Iterator[Beat]:
    """Beats for a stretch with no event in it, on the first player of `near` who is there, through any respawn."""
    slots = [actor.slot for name in near if (actor := stage.actor(name))]
    spawns = [one.spawn for one in stage.actors(start, end) if one.slot in slots[:1] and start < one.spawn < end]
    for first, last in pairwise([start, *sorted(spawns), end]):
        for low, high in pairwise(np.linspace(first, last, int((last - first) / _LONGEST_BEAT) + 2).tolist()):
            middle = (low + high) / 2
            if pawn := _stand_in(stage, middle, slots):
                own_eyes = pawn.name == stage.recorder(middle) and pawn.slot not in slots
                yield Beat(None, middle, low, high, (pawn.name,), None, _EYES_ONLY if own_eyes else settings.travel)


def _beat(event: Event, pawns: tuple[str, ...], brief: Brief, settings: EditorSettings) -> Beat:
    wanted, time = settings.beats.get(event.type, settings.other), event.hit_time
    victim = next((name for name in pawns if name == event.get("victimPawn")), None)
    offered = tuple(offered_shots(brief, event))
    missile = _missile(brief.stage, time, pawns, victim) if victim else None
    lead = max(wanted.before, 0.0 if missile is None else time - missile.spawn + BEFORE_A_LAUNCH)
    start = min((shot.start for shot in offered), default=time - lead)
    beat = Beat(
        event, time, start, time, pawns, victim, wanted, missile, offered, _is_airborne(brief.stage, victim, time)
    )
    after = max(wanted.after, CAPTION_SECONDS * beat.is_captioned)
    return replace(beat, end=max((shot.end for shot in offered), default=beat.outcome + after))


def _late_fall(beat: Beat) -> Beat | None:
    """The death of a victim who lives on long after the hit that kills them."""
    if beat.event is None or beat.victim is None or beat.offered or beat.event.timestamp - beat.time <= _SOON:
        return None
    death = beat.event.timestamp
    return Beat(beat.event, death, death - _LEAST_LEAD, death + AT_ONCE, (beat.victim,), None, _FALL)


def _on_a_stand_in(event: Event, brief: Brief, settings: EditorSettings) -> Beat | None:
    """The beat of an event that names nobody. Players leave the world as a match ends, so it may have to move."""
    player = brief.stage.actor(stand_in(event.timestamp, brief.narrative.events, brief.stage, alive=True) or "")
    slots = [player.slot] if player and pawns_of(brief.narrative.events) else []
    for time in event.timestamp + np.array(_NEARBY):
        if pawn := _stand_in(brief.stage, float(time), slots):
            return _beat(replace(event, timestamp=float(time)), (pawn.name,), brief, settings)
    return None


def _is_airborne(stage: Stage, victim: str | None, time: float) -> bool:
    """Whether the victim is well off the floor just before the hit, which may itself throw them."""
    if victim is None:
        return False
    origin = stage.poses(victim, [time - 0.1]).positions[0]
    return bool(stage.trace(origin, origin - [0, 0, _AIRBORNE], time - 0.1) >= 1)


def _missile(stage: Stage, time: float, pawns: Sequence[str], victim: str) -> Actor | None:
    """The other pawn's missile that bursts beside the victim just then, if there is one."""
    struck = stage.poses(victim, [time]).positions[0]
    for missile in stage.actors(time - _BURST_SECONDS, time):
        if missile.owner in pawns and missile.owner != victim and missile.end <= time + _BURST_SECONDS:
            burst = stage.poses(missile.name, [missile.end]).positions[0]
            if np.linalg.norm(burst - struck) < _BURST_REACH and time - missile.spawn < _LONGEST_BEAT:
                return missile
    return None


def _merged(beats: Sequence[Beat]) -> list[Beat]:
    """A lesser beat that overlaps another with the same players only lengthens it, so that both share its takes."""
    kept: list[Beat] = []
    for beat in sorted(beats, key=lambda beat: (-beat.settings.importance, -len(beat.actors))):
        for index, host in enumerate(kept if not (beat.is_key or beat.offered or beat.is_captioned) else ()):
            start, end = min(host.start, beat.start), max(host.end, beat.end)
            overlaps = beat.start < host.end and host.start < beat.end
            if overlaps and set(beat.actors) <= set(host.actors) and end - start <= _LONGEST_BEAT:
                kept[index] = replace(host, start=start, end=end)
                break
        else:
            kept.append(beat)
    return sorted(kept, key=lambda beat: beat.time)


def _actors_of(event: Event, brief: Brief) -> tuple[str, ...]:
    """The event's two foremost pawns. A player who has respawned while their rocket flew is filmed as they are now."""
    stage, time = brief.stage, event.hit_time
    cast = (stage.actor(name) for name in cast_of(event, focus_of(event, brief.narrative, brief.schema), stage))
    pawns = [actor for actor in cast if actor and actor.kind == "pawn"][:2]
    current = {actor.slot: actor.name for actor in stage.actors(time, time)}
    return tuple(
        dict.fromkeys(current.get(pawn.slot, pawn.name) if pawn.end < time - 0.2 else pawn.name for pawn in pawns)
    )


def _stand_in(stage: Stage, time: float, slots: Sequence[int | None] = ()) -> Actor | None:
    """Someone to film at that time: the first of `slots` who is there, or else the recorder, or else anyone."""

    def rank(pawn: Actor) -> tuple[int, bool, bool, float]:
        wanted = slots.index(pawn.slot) if pawn.slot in slots else len(slots)
        return wanted, pawn.name != stage.recorder(time), pawn.death is not None and pawn.death < time, -pawn.spawn

    pawns = [one for one in stage.actors(time, time) if one.kind == "pawn" and stage.poses(one.name, [time]).present[0]]
    return min(pawns, key=rank, default=None)


def _without_idling(beat: Beat, stage: Stage) -> Beat:
    """The beat without any opening stretch in which its main actor only stands about."""
    if beat.offered or beat.start >= beat.fired - _LEAST_LEAD:
        return beat
    times = key_times(beat.start, beat.fired - _LEAST_LEAD)
    strides = np.linalg.norm(np.diff(stage.poses(beat.actors[0], times).positions, axis=0), axis=-1)
    return replace(beat, start=float(times[np.argmax(np.append(strides > _IDLE * np.diff(times), True))]))


def _after_misses(beat: Beat, brief: Brief) -> Beat:
    """The beat from after its main actor's last miss with an instant weapon, if that leaves a lead-in."""
    if beat.offered or beat.shooter != beat.actors[0]:
        return beat
    near = [one for one in brief.events if beat.start - _MISS_FADES < one.timestamp < beat.fired - AT_ONCE]
    hits = [one.timestamp for one in near if shooter_of(one) == beat.shooter]
    hits += [one.spawn for one in brief.stage.actors(beat.start - 1, beat.time) if one.owner == beat.shooter]
    shots = (one.timestamp for one in near if one.type == "beginfire" and one.get("playerPawn") == beat.shooter)
    misses = [shot for shot in shots if not any(shot <= hit < shot + _SHORTEST_LEAD for hit in hits)]
    start = min(max(misses, default=-np.inf) + _MISS_FADES, beat.fired - _SHORTEST_LEAD)
    return replace(beat, start=start) if misses and start > max(beat.start, misses[-1] + AT_ONCE) else beat


def _trimmed(beat: Beat, stage: Stage) -> Beat | None:
    """The beat within the recording, without the ends in which its players are not yet, or no longer, there."""
    first, last = stage.span
    start, end = max(beat.start, first), min(beat.end, last)
    if end <= start:
        return None
    times = key_times(start, end)
    presences = [proxy_of(stage, name, times).present for name in beat.actors]
    # A long lead-in is worth having only on the main actor.
    leads = presences[0] | (np.any(presences, axis=0) & (times > beat.time - beat.settings.before))
    stretches = [(times[low], times[high - 1]) for low, high in runs(leads)]
    around = [(low, high) for low, high in stretches if low - 0.2 <= beat.time <= high + 0.2 and high > low]
    if around:
        start, end = max(start, min(around[0][0], beat.time)), min(end, max(around[-1][1], beat.outcome + 0.5))
    for jump in stage.jumps(beat.actors[0]):
        if start < jump < min(start + _SHORTEST_LEAD, beat.time - _SHORTEST_LEAD):
            start = jump + 0.01
        elif max(end - _SHORTEST_LEAD, beat.time + 0.6) < jump < end:
            end = jump - 0.01
    return replace(beat, start=float(start), end=float(end))


def _journeys(beats: Sequence[Beat], stage: Stage, settings: EditorSettings) -> Iterator[Beat]:
    """A glimpse of the middle of each long way that a pawn goes between two beats. A short way is shown whole."""
    for index, (beat, following) in enumerate(pairwise(beats)):
        seconds = max(one.settings.journey * (one.actors[0] == following.actors[0]) for one in beats[: index + 1])
        gap, middle = following.start - beat.end, (following.start + beat.end) / 2
        if seconds and gap > settings.dead_time:
            half = (seconds if gap > seconds + 2 * _JOURNEY_MARGIN else gap) / 2
            for glimpse in travel(stage, middle - half, middle + half, following.actors, settings):
                if glimpse.actors[0] == following.actors[0] and (trimmed := _trimmed(glimpse, stage)):
                    yield trimmed


def _filling(beats: Sequence[Beat], window: tuple[float, float], stage: Stage, settings: EditorSettings) -> list[Beat]:
    """The beats that fall in a window, and travel before and after them, so that they reach both of its ends."""
    start, end = max(window[0], stage.span[0]), min(window[1], stage.span[1])
    near = [name for beat in beats for name in beat.actors]
    inside = [trimmed for beat in beats if start <= beat.time <= end and (trimmed := _trimmed(beat, stage))]
    inside = [replace(beat, start=max(beat.start, start), end=min(beat.end, end)) for beat in inside]
    first, last = min((beat.start for beat in inside), default=end), max((beat.end for beat in inside), default=end)
    before = travel(stage, start, first, near, settings) if first > start else ()
    after = travel(stage, last, end, near, settings) if last < end else ()
    return [*before, *inside, *after]
