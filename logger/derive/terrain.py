"""What the map adds to events: who sees whom, how high they are, and which volumes they are in."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from fragreel.core.stage import BODY_BELOW
from fragreel.logger.derive.bodies import Bodies, Body
from fragreel.logger.derive.damage import distance_between
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.volumes import FlagVolume, Volume
from fragreel.quake2.assets.bsp import Bsp, Contents
from fragreel.quake2.assets.mover_watch import MoverWatch
from fragreel.quake2.assets.tracing import Collision, Probe
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.frames import TICK, Entity, Frame, Vec3, record

_VIEW_CONE = math.cos(math.radians(55))
_SIGHT_GRACE = 0.25  # seconds for which a player can slip behind something and still count as seen
_BLOCKS_SIGHT, _GROUND, _LIQUID = (
    int(Contents.SOLID),
    int(Contents.BLOCKING | Contents.PLAYER_CLIP),
    int(Contents.LIQUID),
)
_FOOT_RADIUS = 15.0  # the half-width of the cube that feels for the ground
_DEEPEST_DROP = 4096
_OFF_THE_GROUND = 8  # units; less is a slope or a step
_STAND_DRIFT = 64  # units; a flag settles after the level starts


class Ground(NamedTuple):
    """The map, with its doors and lifts as they are in one frame."""

    probe: Probe
    movers: Mapping[int, Entity]

    def height(self, body: Body) -> int:
        x, y, z = body.origin
        start = z - BODY_BELOW + _FOOT_RADIUS + 1
        line, legs = (x, y, start, x, y, start - _DEEPEST_DROP), (x, y, z - BODY_BELOW / 2)
        share = self.probe.drop(line, _FOOT_RADIUS, _GROUND, legs, _LIQUID, self.movers)
        return max(round(share * _DEEPEST_DROP - 1), 0)

    def air_time(self, past: Sequence[Body]) -> float:
        """Seconds for which the last of these bodies has been off the ground, as far as they go back."""
        aloft = sum(1 for _ in takewhile(lambda body: self.height(body) > _OFF_THE_GROUND, reversed(past)))
        return round(aloft * TICK, 1)


class Terrain:
    """For one match on one map. Call `update` with each frame before the rest."""

    def __init__(self, bsp: Bsp, volumes: Sequence[Volume]) -> None:
        self._collision, self._listed = Collision(bsp), list(volumes)
        self.ground, self._movers = Ground(Probe(self._collision), {}), MoverWatch(bsp)
        self._flag_volumes: dict[str, FlagVolume] = {}
        self._volumes = {volume.name: volume for volume in volumes}
        self._last_seen: dict[tuple[Pawn, Pawn], float] = {}
        self._inside: dict[Pawn, list[str]] = {}

    def update(self, frame: Frame, stands: Mapping[str, Vec3]) -> None:
        if self._movers.update(frame):
            self.ground = Ground(self.ground.probe, self._movers.shown)
        known = self._flag_volumes
        for colour, at in stands.items():
            if colour not in known or math.dist(known[colour].centre, at) > _STAND_DRIFT:
                self._flag_volumes = {colour: FlagVolume(colour, stands, self._collision) for colour in stands}
                # A designer's volume replaces a flag's of the same name.
                self._volumes = {volume.name: volume for volume in (*self._flag_volumes.values(), *self._listed)}
                break

    def sightings(self, time: float, bodies: Bodies) -> list[Draft]:
        pawns, last_seen, drafts = [], self._last_seen, []
        numbers: list[float] = []
        for pawn, body in bodies.now.items():
            if body.alive or pawn.death == time:
                pawns.append(pawn)
                numbers += body.origin
                numbers += body.sight
        count, (probe, movers) = len(pawns), self.ground
        for code in probe.sightings(numbers, _VIEW_CONE, _BLOCKS_SIGHT, movers) if count > 1 else ():
            if (pair := (pawns[code // count], pawns[code % count])) not in last_seen:
                drafts.append(_sight_draft("seesplayer", *pair, bodies))
            last_seen[pair] = time
        return drafts

    def losses_of_sight(self, time: float, bodies: Bodies) -> list[Draft]:
        lost = []
        for pair, last in self._last_seen.items():
            if time - last > _SIGHT_GRACE or pair[0].death is not None or pair[1].death is not None:
                lost.append(pair)
        for pair in lost:
            del self._last_seen[pair]
        return [_sight_draft("stopsseeingplayer", *pair, bodies) for pair in lost] if lost else []

    def crossings(self, bodies: Bodies) -> Iterator[Draft]:
        if not (volumes := self._volumes):
            return
        self._inside = {pawn: names for pawn, names in self._inside.items() if pawn.death is None}
        for pawn in bodies.standing():
            body, before = bodies.now[pawn], self._inside.get(pawn, [])
            now = self._inside[pawn] = [n for n, volume in volumes.items() if volume.holds(body.origin, n in before)]
            for kind, names, others in (("playerleavesvolume", before, now), ("playerentersvolume", now, before)):
                yield from (Draft(kind, {"player": pawn}, {"volumeName": n}) for n in names if n not in others)


def _sight_draft(kind: str, watcher: Pawn, target: Pawn, bodies: Bodies) -> Draft:
    fields = {
        "distance": distance_between(watcher, target, bodies),
        "enemy": int(not watcher.team or watcher.team != target.team),
    }
    return record(Draft, (kind, {"player": watcher, "target": target}, fields))
