"""What the map adds to events: who sees whom, how high they are, and which volumes they are in."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from fragreel.core.geometry import Vec3
from fragreel.core.stage import BODY_BELOW
from fragreel.logger.derive.bodies import Bodies, Body
from fragreel.logger.derive.damage import distance_between
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.volumes import FlagVolume, Volume
from fragreel.quake2.assets.bsp import Bsp, Contents
from fragreel.quake2.assets.tracing import NO_MOVERS, Collision
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.state.frames import TICK, Frame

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


class Terrain:
    """For one match on one map. Call `update` with each frame before the rest."""

    def __init__(self, bsp: Bsp, volumes: Sequence[Volume]) -> None:
        self._collision, self._volumes = Collision(bsp), list(volumes)
        self._flag_volumes: dict[str, FlagVolume] = {}
        self._movers = NO_MOVERS
        self._last_seen: dict[tuple[Pawn, Pawn], float] = {}
        self._inside: dict[Pawn, list[str]] = {}

    def update(self, frame: Frame, stands: Mapping[str, Vec3]) -> None:
        if len(self._collision.bsp.models) > 1:
            self._movers = self._collision.movers((frame,))
        known = {colour: volume.centre for colour, volume in self._flag_volumes.items()}
        if any(colour not in known or math.dist(known[colour], at) > _STAND_DRIFT for colour, at in stands.items()):
            self._flag_volumes = {colour: FlagVolume(colour, stands, self._collision) for colour in stands}

    def height(self, body: Body) -> int:
        x, y, z = body.origin
        start = z - BODY_BELOW + _FOOT_RADIUS + 1
        if self._collision.contents((x, y, z - BODY_BELOW / 2)) & _LIQUID:
            return 0
        (share,) = self._collision.trace_lines(
            [(x, y, start, x, y, start - _DEEPEST_DROP)], _FOOT_RADIUS, _GROUND, self._movers
        )
        return max(round(share * _DEEPEST_DROP - 1), 0)

    def air_time(self, past: Sequence[Body]) -> float:
        """Seconds for which the last of these bodies has been off the ground, as far as they go back."""
        aloft = sum(1 for _ in takewhile(lambda body: self.height(body) > _OFF_THE_GROUND, reversed(past)))
        return round(aloft * TICK, 1)

    def sightings(self, time: float, bodies: Bodies) -> Iterator[Draft]:
        for pair in self._in_view(bodies):
            if pair not in self._last_seen:
                yield _sight_draft("seesplayer", *pair, bodies)
            self._last_seen[pair] = time

    def losses_of_sight(self, time: float, bodies: Bodies) -> Iterator[Draft]:
        for (watcher, target), last in list(self._last_seen.items()):
            if time - last > _SIGHT_GRACE or watcher.death is not None or target.death is not None:
                del self._last_seen[watcher, target]
                yield _sight_draft("stopsseeingplayer", watcher, target, bodies)

    def crossings(self, bodies: Bodies) -> Iterator[Draft]:
        """A designer's volume replaces a flag's of the same name."""
        volumes = {volume.name: volume for volume in (*self._flag_volumes.values(), *self._volumes)}
        self._inside = {pawn: names for pawn, names in self._inside.items() if pawn.death is None}
        for pawn, body in _living(bodies) if volumes else ():
            before = self._inside.get(pawn, [])
            now = self._inside[pawn] = [n for n, volume in volumes.items() if volume.holds(body.origin, n in before)]
            for kind, names, others in (("playerleavesvolume", before, now), ("playerentersvolume", now, before)):
                yield from (Draft(kind, {"player": pawn}, {"volumeName": n}) for n in names if n not in others)

    def _in_view(self, bodies: Bodies) -> list[tuple[Pawn, Pawn]]:
        pairs, lines, standing = [], list[tuple[float, ...]](), _living(bodies)
        for watcher, own in standing:
            (x, y, z), (ax, ay, az) = own.eye, own.aim
            for target, other in standing:
                tx, ty, tz = other.origin
                ahead = (tx - x) * ax + (ty - y) * ay + (tz - z) * az
                if ahead > _VIEW_CONE * math.dist(own.eye, other.origin) and target is not watcher:
                    pairs.append((watcher, target))
                    lines += (own.eye + other.origin, own.eye + other.eye)
        shares = self._collision.trace_lines(lines, 0.0, _BLOCKS_SIGHT, self._movers) if lines else []
        return [
            pair for pair, waist, head in zip(pairs, shares[::2], shares[1::2], strict=True) if max(waist, head) == 1
        ]


def _living(bodies: Bodies) -> list[tuple[Pawn, Body]]:
    """Those who were alive when this frame began."""
    return [(pawn, body) for pawn, body in bodies.now.items() if pawn.death is None or pawn.death == body.time]


def _sight_draft(kind: str, watcher: Pawn, target: Pawn, bodies: Bodies) -> Draft:
    fields = {
        "distance": distance_between(watcher, target, bodies),
        "enemy": int(not watcher.team or watcher.team != target.team),
    }
    return Draft(kind, {"player": watcher, "target": target}, fields)
