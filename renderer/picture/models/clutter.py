"""Fades the pick-ups, gibs and missiles that would block the lens or cover one of the story's players."""

import math
from collections.abc import Sequence

from fragreel.core.geometry import Vec3
from fragreel.quake2.state.constants import Effect, RenderFx
from fragreel.quake2.state.frames import Frame
from fragreel.renderer.picture.base.lens import Lens
from fragreel.renderer.picture.models.entities import VisibleEntity

APPEARING = (0.3, 0.4, 0.5, 0.6)
"""The ages, in seconds, over which a new pick-up fades in."""
_NEAR_GONE, _NEAR_WHOLE = 45.0, 85.0
"""Units from a lens of 90 degrees."""
_LARGE_WHOLE, _LARGE_GONE = 0.3, 0.45
"""A thing's radius, as a share of half the picture's longer side."""
_MISSILE_GONE, _MISSILE_WHOLE = 24.0, 48.0  # units from the lens
_BODY_RADIUS, _BODY_DEPTH, _BODY_CENTRE = 16.0, 24.0, 10.0  # units
_FLAGS, _ROTATE, _GIB = int(Effect.RED_FLAG | Effect.BLUE_FLAG), int(Effect.ROTATE), int(Effect.GIB)
_GLOW = int(RenderFx.GLOW)
_GHOST = 0.15
"""The opacity of a thing that is squarely in front of a player."""


def without_clutter(
    entities: Sequence[VisibleEntity], lens: Lens, first_person: bool, earlier: Sequence[Frame]
) -> list[VisibleEntity]:
    """Through a player's eyes, a pick-up near the lens stays: they are about to take it.

    A new one fades in as more of the `earlier` frames hold it, so that a dropped weapon does not hide a death.
    """
    players = [entity.placed.origin for entity in entities if entity.in_story]
    kept = []
    for entity in entities:
        if _is_clutter(entity):
            centre, radius = entity.centre, entity.radius
            opacity = min((_opacity_over(centre, radius, player, lens.eye) for player in players), default=1.0)
            if not entity.placed.entity.effects & _GIB:
                opacity *= sum(entity.placed.entity.number in frame.entities for frame in earlier) / len(earlier)
            entity = _faded(entity, opacity if first_person else opacity * _opacity_near(centre, radius, lens))
        elif entity.placed.entity.has_missile_effect:
            entity = _faded(entity, _ramp(math.dist(entity.centre, lens.eye), _MISSILE_GONE, _MISSILE_WHOLE))
        kept.append(entity)
    return kept


def _is_clutter(entity: VisibleEntity) -> bool:
    state = entity.placed.entity
    return not state.effects & _FLAGS and bool(state.effects & (_ROTATE | _GIB) or state.renderfx & _GLOW)


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def _opacity_near(centre: Vec3, radius: float, lens: Lens) -> float:
    distance = max(math.dist(centre, lens.eye) * max(lens.spread), 1.0)
    return min(_ramp(distance, _NEAR_GONE, _NEAR_WHOLE), _ramp(radius / distance, _LARGE_GONE, _LARGE_WHOLE))


def _opacity_over(centre: Vec3, radius: float, player: Vec3, eye: Vec3) -> float:
    body = player[0], player[1], player[2] + _BODY_CENTRE
    near, far = max(math.dist(centre, eye), 1.0), max(math.dist(body, eye), 1.0)
    apart = math.hypot(*[(centre[axis] - eye[axis]) / near - (body[axis] - eye[axis]) / far for axis in range(3)])
    touching = radius / near + _BODY_RADIUS / far
    covering = _ramp(apart, touching, 0.6 * touching) * _ramp(near, far + 2 * _BODY_DEPTH, far + _BODY_DEPTH)
    return 1 - (1 - _GHOST) * covering


def _faded(entity: VisibleEntity, opacity: float) -> VisibleEntity:
    if opacity == 1:
        return entity
    return entity._replace(parts=[part.faded(opacity) for part in entity.parts] if opacity else [])
