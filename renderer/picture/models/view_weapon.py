"""The weapon in the hands of the player whose eyes the camera is."""

import math
from collections.abc import Sequence

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.world import View, World
from fragreel.quake2.state.constants import MoveType
from fragreel.quake2.state.frames import ZERO
from fragreel.renderer.picture.base.animation import Blend
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.lens import Lens, placing
from fragreel.renderer.picture.effects.gunfire import Gunshot
from fragreel.renderer.picture.models.loader import ModelLoader
from fragreel.renderer.picture.models.shading import shell_of
from fragreel.renderer.picture.models.shapes import PlacedShape, Shading

_SPREAD = 0.7, 0.68
"""The `Lens.spread` that the game's weapons were made for, or a little less across."""
_SIZE = 0.78
"""Against the game's, in a wide picture. At full size, it rises over the crosshair when it kicks."""
_WIDTH, _ASIDE = 1.1, 0.3
"""The `Lens.spread` across that the weapon wants, and the share of what is spare or lacking by which it moves right."""
_RECOIL_PEAK = 0.07  # seconds after the shot


def view_weapon(
    loader: ModelLoader, world: World, slot: int, lens: Lens, shading: Shading, colour: Vec3, shots: Sequence[Gunshot]
) -> list[PlacedShape]:
    view, body = world.views.get(slot), world.entities.get(slot + 1)
    if not (path := _path(world, slot)):
        return []
    model = loader.model(path, 0, colour)
    if view and view.state.gun_model:
        blend, plays_its_own = Blend(view.old_gun_frame, view.state.gun_frame, view.share), not model.stands_in
    else:
        blend, plays_its_own = _at_rest(model.shapes[0][0].frame_count), False
    recoil = _recoil([] if plays_its_own else [shot for shot in shots if shot.entity == slot + 1])
    matrix = recoil @ _sway(view) @ _framing(lens) @ placing(lens.eye, lens.angles)
    shell = shell_of(body.entity) if body else None
    return [PlacedShape(shape, skin, matrix, blend, shading, shell) for shape, skin in model.shapes]


def _path(world: World, slot: int) -> str:
    """Where the recording has no first-person weapon, the one that others see the player carry tells which it is."""
    view, body = world.views.get(slot), world.entities.get(slot + 1)
    if view and (view.state.gun_model or view.state.move_type != MoveType.NORMAL):
        return world.strings.model(view.state.gun_model)
    weapon = mod_of(world.level).weapon_carried(body.entity, world.strings) if body and body.entity.models[1] else None
    return weapon.view_model if weapon else ""


def _at_rest(frame_count: int) -> Blend:
    """Every stock weapon's animation runs raise, fire, idle, lower: three quarters through, it is idle."""
    frame = 3 * frame_count // 4
    return Blend(frame, frame, 0)


def _sway(view: View | None) -> Singles:
    """The weapon's place in the space of the eye."""
    if view is None:
        return placing(ZERO, ZERO)
    gun, eye = placing(view.gun_origin, view.gun_angles), placing(view.eye, view.angles)
    gun[3, :3] -= eye[3, :3]
    gun[:, :3] = gun[:, :3] @ eye[:3, :3].T
    return gun


def _framing(lens: Lens) -> Singles:
    """Gives the weapon its usual look in any field of view, and keeps its open end below a tall picture's edge."""
    widening = min(lens.spread[0] / _SPREAD[0], _SIZE * lens.spread[1] / _SPREAD[1])
    framing = np.diag(np.array((1, widening, widening, 1), np.float32))
    framing[0, 1:3] = _ASIDE * (widening * _WIDTH - lens.spread[0]), widening * _SPREAD[1] - lens.spread[1]
    return framing


def _recoil(shots: Sequence[Gunshot]) -> Singles:
    kicks = ((shot.muzzle.recoil, shot.age / _RECOIL_PEAK) for shot in shots)
    kick = sum(weight * age * math.exp(1 - age) for weight, age in kicks)
    return placing((-2.6 * kick, 0, -0.5 * kick), (-5 * kick, 0, 0))
