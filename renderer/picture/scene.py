"""One pass over everything that a camera sees at one instant, in the order that draws fastest and blends right."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fragreel.core.events import Event
from fragreel.core.geometry import Vec3
from fragreel.core.tracks import Camera
from fragreel.quake2.assets.bsp import Bsp, Contents
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.replay.world import World
from fragreel.quake2.replay.zoom import scope_share
from fragreel.quake2.state.frames import Level, Rgba
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.art import Art
from fragreel.renderer.picture.base.lens import Lens
from fragreel.renderer.picture.base.quality import QualitySettings
from fragreel.renderer.picture.drawer import Drawer, PendingPicture
from fragreel.renderer.picture.effects import particles
from fragreel.renderer.picture.effects.gunfire import Gunshot, flame
from fragreel.renderer.picture.effects.timeline import Effects, Timeline
from fragreel.renderer.picture.effects.tracers import Tracers
from fragreel.renderer.picture.exposure import metered_exposure
from fragreel.renderer.picture.models.clutter import APPEARING, without_clutter
from fragreel.renderer.picture.models.entities import EntityPlacer, VisibleEntity
from fragreel.renderer.picture.models.loader import ModelLoader
from fragreel.renderer.picture.models.shading import HELD_LIGHT, lit
from fragreel.renderer.picture.models.shapes import PlacedShape
from fragreel.renderer.picture.models.view_weapon import view_weapon
from fragreel.renderer.picture.scenery.lighting import HEADROOM, Light
from fragreel.renderer.picture.scenery.occlusion import Cover
from fragreel.renderer.picture.scenery.sky import Sky, into_sky
from fragreel.renderer.picture.scenery.walls import FaceKind, VisibleFaces, Walls

_MOST_LIGHTS, _MOST_SHADOWS = 10, 8
_FAINTEST_TINT = 0.01
_SCOPE_HIDES_GUN = 0.3
_BLEND_SHARE, _STRONGEST_BLEND = 0.5, 0.18
"""How much of a player's screen tint is shown. In full, a hit hides the moment from someone who is only watching."""
_AIR: Vec3 = (1.0, 1.0, 1.0)
_LIQUIDS: dict[int, Vec3] = {
    Contents.LAVA: (2.4, 0.8, 0.2),
    Contents.SLIME: (0.6, 1.2, 0.5),
    Contents.WATER: (0.5, 1.1, 1.6),
}
"""What colours the walls for a film camera that is in each. A tint over everything would dull the players."""
_LIQUID_BRIGHTNESS = 1.45
_SHELL_SWELLING = 2.2  # units
_HELD_FLAME, _HELD_SHELL = 0.45, 0.2
"""The scale of each on the first-person weapon, which is far nearer than anything else."""
_THROUGH_EFFECTS = 0.5
"""How much of one of the story's players shows through the smoke, fire and blood in front of them."""


class _VisibleSet(NamedTuple):
    """All that may be in a picture, nearest first. `held` is the first-person weapon; `bodies` cast shadows.

    `players` are those `parts` that belong to the story's players. `medium` is the colour of what the camera is in.
    """

    pieces: list[VisibleFaces]
    players: list[PlacedShape]
    parts: list[PlacedShape]
    held: list[PlacedShape]
    particles: Singles
    lights: list[Light]
    bodies: list[Vec3]
    medium: Vec3


class SceneDrawer:
    def __init__(
        self,
        drawer: Drawer,
        replay: Replay,
        level: Level,
        bsp: Bsp,
        art: Art,
        settings: QualitySettings,
        events: Sequence[Event],
    ) -> None:
        self._drawer, self._replay, self._bsp = drawer, replay, bsp
        self._walls, self._sky = Walls(bsp, art, settings, drawer.largest_texture), Sky(art)
        self._loader = ModelLoader(art, settings.texture_side, mod_of(level).weapons)
        self._placer = EntityPlacer(self._loader, self._walls.culler, self._walls.lighting)
        self._timeline = Timeline(replay, level, art.palette)
        self._tracers = Tracers(replay, events, self._placer.muzzle_of)
        empty = World(level.start, level, replay.frame_at(level.start).strings, {}, {})
        self._exposure = metered_exposure(bsp, lambda lens, exposure: self._walls_alone(empty, lens, exposure))

    def begin(
        self, world: World, lens: Lens, camera: Camera, outlines: Mapping[int, Vec3], touch_up: Callable[[Pixels], None]
    ) -> PendingPicture:
        """`lens` says where the camera is; `camera` only whose eyes it is and who is left out."""
        scope = scope_share(self._replay, world.level, camera.first_person, world.time)
        sight = self._sight(world, lens, camera, outlines, scope)
        lightmap = self._walls.lightmap(sight.pieces, world, sight.lights, sight.bodies)
        faces = self._walls.by_kind(sight.pieces)
        # Up to here, the drawer could still be at work on the picture before.
        with self._drawer.picture(lens, world.time, lightmap):
            self._draw_opaque(sight, faces, world, lens)
            self._draw_translucent(sight, faces)
            if (tint := _tint(world, camera.first_person))[3] > _FAINTEST_TINT:
                self._drawer.tint(tint)
            if scope:
                self._drawer.scope(scope)
        return self._drawer.finish(touch_up)

    def _sight(
        self, world: World, lens: Lens, camera: Camera, outlines: Mapping[int, Vec3], scope: float
    ) -> _VisibleSet:
        effects = self._timeline.at(world, self._tracers.early_shots(world.time))
        clusters = self._walls.culler.clusters_at(lens.eye)
        lights = self._lights_in_sight(effects.lights, lens, clusters)
        cover = Cover(lens)
        pieces = self._walls.in_sight(lens, clusters, world, cover)
        actors = self._placer.in_sight(world, lens, clusters, cover, lights, camera, outlines)
        earlier = [self._replay.frame_at(max(world.time - age, world.level.start)) for age in APPEARING]
        actors = without_clutter(actors, lens, camera.first_person is not None, earlier)
        held = self._held(world, lens, camera.first_person, effects) if scope < _SCOPE_HIDES_GUN else []
        flames = _flames(effects.shots, world.time, actors, held, camera.first_person)
        tracers = self._tracers.at(world.time, outlines, camera.first_person, held[0].muzzle() if held else None)
        return _VisibleSet(
            pieces=pieces,
            players=[part for actor in actors if actor.in_story for part in actor.parts],
            parts=[part for actor in actors for part in actor.parts],
            held=held,
            particles=particles.framed(particles.joined([effects.particles, *flames, *tracers]), lens, world.time),
            lights=lights,
            bodies=[actor.placed.origin for actor in actors if actor.is_body][:_MOST_SHADOWS],
            medium=self._medium_at(lens.eye) if camera.first_person is None else _AIR,
        )

    def _draw_opaque(self, sight: _VisibleSet, faces: list[list[VisibleFaces]], world: World, lens: Lens) -> None:
        """Near things first: a pixel that is already hidden costs a fraction of one that is shaded."""
        self._drawer.models(sight.held, held=True)
        self._drawer.models(part for part in sight.parts if part.shading.opacity == 1)
        self._draw_solid_faces(faces, self._exposure, sight.medium)
        for piece in faces[FaceKind.SKY]:
            to_sky = piece.matrix @ into_sky(lens.eye, world.strings, world.time)
            self._drawer.sky(self._walls.mesh, piece, self._sky.box(world.strings), to_sky)

    def _draw_solid_faces(self, faces: list[list[VisibleFaces]], exposure: float, medium: Vec3) -> None:
        for kind in (FaceKind.LIT, FaceKind.MURKY, FaceKind.FENCE):
            for piece in faces[kind]:
                self._drawer.faces(self._walls.mesh, kind, piece, _gain(kind, exposure, medium))

    def _draw_translucent(self, sight: _VisibleSet, faces: list[list[VisibleFaces]]) -> None:
        drawer = self._drawer
        drawer.blend()
        for kind in (FaceKind.FENCE, FaceKind.CLEAR):
            for piece in reversed(faces[kind]):
                farthest_first = piece._replace(faces=piece.faces[::-1].copy())
                drawer.faces(self._walls.mesh, kind, farthest_first, _gain(kind, self._exposure, sight.medium))
        drawer.models(part for part in sight.parts[::-1] if part.shading.opacity < 1)
        if len(sight.particles):
            drawer.particles(sight.particles)
        drawer.models(part.faded(_THROUGH_EFFECTS) for part in sight.players if part.shading.opacity == 1)
        for parts, held in ((sight.parts, False), (sight.held, True)):
            for part in parts:
                if part.shell:
                    drawer.shell(part, part.shell, _SHELL_SWELLING * (_HELD_SHELL if held else 1), held)

    def _walls_alone(self, world: World, lens: Lens, exposure: float) -> Pixels:
        pieces = self._walls.in_sight(lens, self._walls.culler.clusters_at(lens.eye), world, Cover(lens))
        with self._drawer.picture(lens, world.time, self._walls.lightmap(pieces, world, (), ())):
            self._draw_solid_faces(self._walls.by_kind(pieces), exposure, _AIR)
        return self._drawer.finish(lambda _: None)()

    def _lights_in_sight(self, lights: Sequence[Light], lens: Lens, clusters: frozenset[int]) -> list[Light]:
        """Those that matter most to the picture, if there are too many."""
        centres = np.array([light.position for light in lights], np.float32).reshape(-1, 3)
        framed = lens.sees(centres, np.array([light.radius for light in lights], np.float32))
        seen = (
            light
            for light, is_framed in zip(lights, framed, strict=True)
            if is_framed and self._walls.culler.may_see(clusters, light.position, light.radius / 2)
        )
        return sorted(seen, key=lambda light: _prominence(light, lens), reverse=True)[:_MOST_LIGHTS]

    def _held(self, world: World, lens: Lens, slot: int | None, effects: Effects) -> list[PlacedShape]:
        if slot is None:
            return []
        shading = lit(lens.eye, world, self._walls.lighting, effects.lights, HELD_LIGHT)
        colour = self._placer.colour_of(world, slot)
        return view_weapon(self._loader, world, slot, lens, shading, colour, effects.shots)

    def _medium_at(self, eye: Vec3) -> Vec3:
        contents = int(self._bsp.leafs["contents"][self._bsp.leaf_at(eye)])
        return next((colour for liquid, colour in _LIQUIDS.items() if contents & int(liquid)), _AIR)


def _gain(kind: FaceKind, exposure: float, medium: Vec3) -> Vec3:
    level = HEADROOM * exposure if kind in (FaceKind.LIT, FaceKind.FENCE) else _LIQUID_BRIGHTNESS
    return level * medium[0], level * medium[1], level * medium[2]


def _tint(world: World, slot: int | None) -> Rgba:
    """What the game lays over a player's view."""
    red, green, blue, share = (
        world.views[slot].state.blend if slot is not None and slot in world.views else (0, 0, 0, 0)
    )
    return red, green, blue, min(share * _BLEND_SHARE, _STRONGEST_BLEND)


def _prominence(light: Light, lens: Lens) -> float:
    return sum(light.colour) * light.radius / (math.dist(light.position, lens.eye) + light.radius)


def _flames(
    shots: Sequence[Gunshot],
    time: float,
    actors: Sequence[VisibleEntity],
    held: Sequence[PlacedShape],
    first_person: int | None,
) -> Iterator[Singles]:
    """A flame for each weapon in sight that is firing, at its foremost point."""
    weapons = {actor.placed.entity.number: (actor.weapon, 1.0) for actor in actors if actor.weapon}
    if held and first_person is not None:
        weapons[first_person + 1] = held[0], _HELD_FLAME
    for shot in shots:
        if shot.strength and shot.entity in weapons:
            weapon, scale = weapons[shot.entity]
            yield flame(shot, time, weapon.muzzle(shot.seed), weapon.matrix[0, :3], scale)
