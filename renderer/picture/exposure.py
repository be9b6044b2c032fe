"""Sets a map's exposure as a photographer would: from small trial pictures, taken where players will be."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.bsp import Bsp
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base.lens import Lens

WANTED_GREY = 70.0
"""The mean grey of a typical picture's walls, of 255."""

_TRIAL_EXPOSURE = 2.0
_BOUNDS = 1.5, 12.0
"""The game's own exposure is about 2. A map that was lit as daylight stays brighter than the rest."""
_TRIALS = 16
_TRIAL_SIZE = 48, 27
_EYE_HEIGHT = 30.0
_VISITED = ("info_player_", "weapon_", "item_")
_LUMA = np.array((0.299, 0.587, 0.114))


def metered_exposure(bsp: Bsp, draw_walls: Callable[[Lens, float], Pixels]) -> float:
    """`draw_walls(lens, exposure)` must leave alpha 0 where there is no wall."""
    greys = []
    for index, eye in enumerate(_viewpoints(bsp)):
        pixels = draw_walls(Lens.of(eye, (8, 137.5 * index, 0), (1, 9 / 16), _TRIAL_SIZE, (0, 0)), _TRIAL_EXPOSURE)
        if len(walls := pixels[pixels[..., 3] > 0, :3]):
            greys.append(float(walls.mean(axis=0) @ _LUMA))
    if not greys:
        return _TRIAL_EXPOSURE
    exposure = _TRIAL_EXPOSURE * _before_shoulder(WANTED_GREY) / _before_shoulder(max(float(np.median(greys)), 1))
    return min(max(exposure, _BOUNDS[0]), _BOUNDS[1])


def _before_shoulder(grey: float) -> float:
    """The inverse of `shoulder` in the shaders."""
    return 2 - 2 * math.sqrt(max(1 - grey / 255, 0))


def _viewpoints(bsp: Bsp) -> Iterator[Vec3]:
    """Spread evenly over the spawn points and items, or over the map's rooms if it lists none."""
    places = [place for entity in bsp.entities if (place := _visited_place(entity))]
    rooms = bsp.leafs[bsp.leafs["cluster"] >= 0]
    places = places or ((rooms["mins"] / 2 + rooms["maxs"] / 2).tolist())
    for index in range(_TRIALS if places else 0):
        x, y, z = places[index * len(places) // _TRIALS]
        yield x, y, z


def _visited_place(entity: dict[str, str]) -> Vec3 | None:
    try:
        x, y, z = map(float, entity.get("origin", "").split())
    except ValueError:
        return None
    return (
        (x, y, z + _EYE_HEIGHT) if entity.get("classname", "").startswith(_VISITED) and abs(x + y + z) < 1e7 else None
    )
