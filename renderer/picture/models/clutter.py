"""Fades the pick-ups, gibs and missiles that would block the lens or cover one of the story's players."""

import math
from collections.abc import Sequence

import numpy as np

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
_BODY_RADIUS, _BODY_DEPTH = 16.0, 24.0  # units
_BODY_CENTRE = np.array((0.0, 0.0, 10.0))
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
            opacity = min((_opacity_over(entity, player, lens) for player in players), default=1.0)
            if not entity.placed.entity.effects & Effect.GIB:
                opacity *= sum(entity.placed.entity.number in frame.entities for frame in earlier) / len(earlier)
            entity = _faded(entity, opacity if first_person else opacity * _opacity_near(entity, lens))
        elif entity.placed.entity.has_missile_effect:
            entity = _faded(entity, _ramp(math.dist(entity.centre, lens.eye), _MISSILE_GONE, _MISSILE_WHOLE))
        kept.append(entity)
    return kept


def _is_clutter(entity: VisibleEntity) -> bool:
    state = entity.placed.entity
    is_flag = state.effects & int(Effect.RED_FLAG | Effect.BLUE_FLAG)
    return not is_flag and bool(state.effects & int(Effect.ROTATE | Effect.GIB) or state.renderfx & int(RenderFx.GLOW))


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def _opacity_near(thing: VisibleEntity, lens: Lens) -> float:
    distance = max(math.dist(thing.centre, lens.eye) * max(lens.spread), 1.0)
    return min(_ramp(distance, _NEAR_GONE, _NEAR_WHOLE), _ramp(thing.radius / distance, _LARGE_GONE, _LARGE_WHOLE))


def _opacity_over(thing: VisibleEntity, player: Vec3, lens: Lens) -> float:
    to_thing, to_player = np.subtract(thing.centre, lens.eye), player + _BODY_CENTRE - lens.eye
    near, far = max(math.hypot(*to_thing), 1.0), max(math.hypot(*to_player), 1.0)
    apart, touching = math.dist(to_thing / near, to_player / far), thing.radius / near + _BODY_RADIUS / far
    covering = _ramp(apart, touching, 0.6 * touching) * _ramp(near, far + 2 * _BODY_DEPTH, far + _BODY_DEPTH)
    return 1 - (1 - _GHOST) * covering


def _faded(entity: VisibleEntity, opacity: float) -> VisibleEntity:
    return entity._replace(parts=[part.faded(opacity) for part in entity.parts] if opacity else [])
