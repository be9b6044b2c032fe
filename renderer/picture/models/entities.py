"""Turns the entities that are in sight into placed, lit parts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.core.tracks import Camera
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.placeholders.figures.catalogue import is_flag
from fragreel.quake2.placeholders.figures.props import FLAG_FRAMES
from fragreel.quake2.replay.world import Placed, World
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.constants import PLAYER_MODEL, RenderFx
from fragreel.quake2.state.frames import CROUCH_FRAMES, ZERO, Entity, Level
from fragreel.renderer.picture.base.animation import Blend, posed
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.lens import Lens, placing
from fragreel.renderer.picture.base.outlines import surface_ids
from fragreel.renderer.picture.models.colours import player_colour
from fragreel.renderer.picture.models.loader import LoadedModel, ModelLoader
from fragreel.renderer.picture.models.shading import PLAYER_LIGHT, STORY_LIGHT, THING_LIGHT, lit, shell_of, with_effects
from fragreel.renderer.picture.models.shapes import PlacedShape, Shading
from fragreel.renderer.picture.scenery.culling import Culler
from fragreel.renderer.picture.scenery.lighting import Light, Lighting
from fragreel.renderer.picture.scenery.occlusion import Cover

_NO_COLOUR: Vec3 = (0.6, 0.6, 0.6)
_RIM, _OUTLINED_RIM = 0.75, 0.35
_CROUCH_DROP = 20.0  # units
_BEAM = int(RenderFx.BEAM)


class VisibleEntity(NamedTuple):
    """An entity in sight. `weapon` is the part that a player holds."""

    placed: Placed
    parts: list[PlacedShape]
    weapon: PlacedShape | None
    in_story: bool

    @property
    def centre(self) -> Vec3:
        shape, _, matrix, *_ = self.parts[0]
        x, y, z = (shape.centre @ matrix[:3, :3] + matrix[3, :3]).tolist()
        return x, y, z

    @property
    def radius(self) -> float:
        return self.parts[0].shape.extent * self.placed.entity.scale

    @property
    def is_body(self) -> bool:
        return self.placed.entity.models[0] == PLAYER_MODEL


class EntityPlacer:
    def __init__(self, loader: ModelLoader, culler: Culler, lighting: Lighting) -> None:
        self._loader, self._culler, self._lighting = loader, culler, lighting
        self._colours, self._looks = lru_cache(256)(self._colour_among), lru_cache(2048)(self._looks_of)

    def in_sight(
        self,
        world: World,
        lens: Lens,
        clusters: frozenset[int],
        cover: Cover,
        lights: Sequence[Light],
        camera: Camera,
        outlines: Mapping[int, Vec3],
    ) -> list[VisibleEntity]:
        """Nearest first. `camera` says who is left out. A body behind a wall stays, for its shadow."""
        unseen = {slot + 1 for slot in (*camera.hidden, camera.first_person) if slot is not None}
        modelled = [
            (placed, model)
            for number, placed in world.entities.items()
            if number not in unseen and (model := self._model_of(world, placed))
        ]
        centres = np.array([placed.origin for placed, _ in modelled], np.float32).reshape(-1, 3)
        radii = [model.radius * placed.entity.scale for placed, model in modelled]
        reaches = 2 * np.array(radii, np.float32)
        is_body = np.array([placed.entity.models[0] == PLAYER_MODEL for placed, _ in modelled], np.bool_)
        showing = lens.sees(centres, reaches) & (is_body | ~cover.hides(centres, reaches))
        actors = [
            self._actor(world, lens, lights, outlines, *modelled[index])
            for index in np.flatnonzero(showing).tolist()
            if self._culler.may_see(clusters, modelled[index][0].origin, radii[index])
        ]
        return sorted(actors, key=lambda actor: math.dist(actor.placed.origin, lens.eye))

    def muzzle_of(self, world: World, slot: int) -> Singles | None:
        """The end of a player's barrel, in sight or not; or their origin, once they have dropped the weapon."""
        if (placed := world.entities.get(slot + 1)) is None:
            return None
        if placed.entity.models[1] != PLAYER_MODEL:
            return np.array(placed.origin, np.float32)
        angles, blend = posed(placed, world.time)
        shape, skin = self._carried(world, placed.entity).shapes[0]
        return PlacedShape(shape, skin, placing(placed.origin, angles), blend, Shading(ZERO)).muzzle()

    def colour_of(self, world: World, slot: int) -> Vec3:
        return self._colours(world.level, world.strings, slot)

    @staticmethod
    def _colour_among(level: Level, strings: ConfigStrings, slot: int) -> Vec3:
        return player_colour(level, strings, slot, [other for other in range(level.max_clients) if strings.skin(other)])

    def _model_of(self, world: World, placed: Placed) -> LoadedModel | None:
        """What an entity's first model looks like, unless it is a door, a beam, an effect or nothing."""
        looks = self._looks(world.level, world.strings, placed.entity)
        return looks[posed(placed, world.time)[1].new % len(looks) if len(looks) > 1 else 0]

    def _looks_of(self, level: Level, strings: ConfigStrings, entity: Entity) -> tuple[LoadedModel | None, ...]:
        """Only a sprite has several."""
        if entity.models[0] == PLAYER_MODEL:
            slot = entity.skin & 0xFF
            return (self._loader.body(strings.skin(slot), self._colours(level, strings, slot)),)
        path = strings.model(entity.models[0])
        if not path or path[0] == "*" or entity.models[0] == 1 or entity.renderfx & _BEAM:
            return (None,)
        if path in mod_of(level).model_looks:
            return (None,)
        if path.endswith(".sp2"):
            return self._loader.sprite(path)
        is_player = entity.number <= level.max_clients
        colour = self._colours(level, strings, entity.number - 1) if is_player else _flag_colour(level, entity)
        return (self._loader.model(path, min(entity.skin, 0xFF), colour),)

    def _actor(
        self,
        world: World,
        lens: Lens,
        lights: Sequence[Light],
        outlines: Mapping[int, Vec3],
        placed: Placed,
        model: LoadedModel,
    ) -> VisibleEntity:
        entity, path = placed.entity, world.strings.model(placed.entity.models[0])
        angles, blend = posed(placed, world.time)
        is_body = entity.models[0] == PLAYER_MODEL
        outline = outlines.get(entity.number - 1) if is_body else None
        bounds = STORY_LIGHT if outline else PLAYER_LIGHT if is_body else THING_LIGHT
        shading = with_effects(lit(placed.origin, world, self._lighting, lights, bounds), entity, world.time)
        if outline:
            shading = shading._replace(surface_id=surface_ids(outlines.values())[outline])
        if is_body:
            colour, rim = (outline, _OUTLINED_RIM) if outline else (self.colour_of(world, entity.skin & 0xFF), _RIM)
            red, green, blue = (rim * (0.4 + 0.6 * part) for part in colour)
            shading = shading._replace(rim=(red, green, blue))
        elif path.endswith(".sp2"):
            angles, shading = lens.angles, shading._replace(opacity=min(shading.opacity, 0.99))  # to be blended
        elif model.stands_in and is_flag(path):
            blend = Blend.looping(world.time, FLAG_FRAMES)
        matrix = placing(placed.origin, angles, entity.scale)
        parts = [PlacedShape(shape, skin, matrix, blend, shading, shell_of(entity)) for shape, skin in model.shapes]
        weapon = list(self._weapon(world, entity, parts[0]))
        parts += [*weapon, *self._attached(world, entity, parts[0])]
        return VisibleEntity(placed, parts, weapon[0] if weapon else None, outline is not None)

    def _carried(self, world: World, entity: Entity) -> LoadedModel:
        slot, index, files = entity.skin & 0xFF, entity.skin >> 8 & 0xFF, world.strings.carried_weapons
        file = files[index if index < len(files) else 0]
        return self._loader.weapon(world.strings.skin(slot), file, self.colour_of(world, slot))

    def _weapon(self, world: World, entity: Entity, body: PlacedShape) -> Iterator[PlacedShape]:
        if entity.models[1] == PLAYER_MODEL:
            model = self._carried(world, entity)
            shading = body.shading._replace(rim=(0.3, 0.3, 0.3))
            yield from (body._replace(shape=shape, skin=skin, shading=shading) for shape, skin in model.shapes)

    def _attached(self, world: World, entity: Entity, body: PlacedShape) -> Iterator[PlacedShape]:
        """The entity's further models, such as a carried flag."""
        for index in entity.models[1:]:
            if index != PLAYER_MODEL and (path := world.strings.model(index)).endswith((".md2", ".md3")):
                model = self._loader.model(path, 0, _flag_colour(world.level, entity), carried=True)
                part = body._replace(shell=None, shading=body.shading._replace(rim=(0, 0, 0)))
                if model.stands_in and is_flag(path):
                    part = _waving_on_back(part, world.time)
                yield from (part._replace(shape=shape, skin=skin) for shape, skin in model.shapes)


def _flag_colour(level: Level, entity: Entity) -> Vec3:
    return next((team.colour for team in mod_of(level).teams if entity.effects & team.flag), _NO_COLOUR)


def _waving_on_back(body: PlacedShape, time: float) -> PlacedShape:
    old, new, share = body.blend
    crouch = (old in CROUCH_FRAMES) * (1 - share) + (new in CROUCH_FRAMES) * share
    matrix = body.matrix.copy()
    matrix[3, 2] -= _CROUCH_DROP * crouch
    return body._replace(matrix=matrix, blend=Blend.looping(time, FLAG_FRAMES))
