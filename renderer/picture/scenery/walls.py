"""The map's faces: the world, and the doors and lifts that the demo places in it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.bsp import Bsp, Surface
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.replay.world import World
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.frames import ZERO
from fragreel.renderer.picture.base.animation import posed
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.art import Art
from fragreel.renderer.picture.base.lens import Lens, into_model, placing
from fragreel.renderer.picture.base.quality import QualitySettings
from fragreel.renderer.picture.scenery.culling import Culler
from fragreel.renderer.picture.scenery.faces import Faces, Indexes
from fragreel.renderer.picture.scenery.lighting import SHADOW_RANGE, Light, Lighting
from fragreel.renderer.picture.scenery.luxels import Luxels
from fragreel.renderer.picture.scenery.occlusion import Cover
from fragreel.renderer.picture.scenery.textures import WallTextures

_ANIMATION_RATE = 2  # frames a second
_FLOW, _LIQUID_FLOW = 102.4, 32.0  # texels a second
_RIPPLE = 4.0  # texels
_IN_PLACE = placing(ZERO, ZERO)


class VisibleFaces(NamedTuple):
    """The faces in sight of the world, or of one door or lift, nearest first. `frame` is for animated textures.

    All are within `radius` of `centre`.
    """

    faces: Indexes
    matrix: Singles
    frame: int
    centre: Vec3 = ZERO
    radius: float = math.inf


class _Mover(NamedTuple):
    """A door or a lift in its place, and a sphere round it."""

    faces: Indexes
    matrix: Singles
    centre: Vec3
    radius: float


class FaceKind(IntEnum):
    """A `FENCE` is lit, and has holes. `MURKY` and `CLEAR` are liquids and glass, which take no light."""

    LIT = 0
    MURKY = 1
    FENCE = 2
    CLEAR = 3
    SKY = 4


@dataclass(frozen=True, eq=False)
class WallMesh:
    """`corners` has each one's position, its texel coordinates, and its column and row in the lightmap.

    `surfaces` has for each face its columns of `WallTextures.surfaces`; its flow in texels a second, its ripple in
    texels and its opacity; and its plane. `atlas` and `cells` are those of `WallTextures`.
    """

    faces: Faces
    corners: Singles
    surfaces: Singles
    atlas: Pixels
    cells: Singles
    lightmap_size: tuple[int, int]
    sharpness: int

    def pixel(self, lens: Lens) -> float:
        """The size of a pixel at a depth of one unit, for choosing mipmaps."""
        # Passes with different jitters change mipmap at different distances, so their mean is trilinear filtering.
        return lens.pixel * math.pow(2, 0.5 + lens.jitter[0] - self.sharpness)


class Walls:
    def __init__(self, bsp: Bsp, art: Art, settings: QualitySettings, largest_atlas: int) -> None:
        self._bsp = bsp
        self._faces = faces = Faces(bsp)
        luxels = Luxels(bsp, faces)
        self.culler = Culler(bsp, faces)
        self.lighting = Lighting(faces, luxels)
        self._mover_index, self._mover = lru_cache(1024)(self._index_of_mover), lru_cache(1024)(self._placed_mover)
        self._kinds = _kinds(faces)
        self._opaque = self._kinds <= FaceKind.MURKY
        textures = WallTextures(bsp, faces, art, settings, largest_atlas)
        corners = np.hstack([faces.corners, textures.texels, luxels.corner_coordinates], dtype=np.float32)
        columns = textures.surfaces, _surface_motion(faces), faces.normals, faces.distances[:, None]
        surfaces = np.hstack(columns, dtype=np.float32)
        self.mesh = WallMesh(
            faces, corners, surfaces, textures.atlas, textures.cells, luxels.atlas_size, settings.sharpness
        )

    def in_sight(self, lens: Lens, clusters: frozenset[int], world: World, cover: Cover) -> list[VisibleFaces]:
        """Doors and lifts, then the world, whose walls are added to `cover`."""
        faces = cover.add(self._faces, self.culler.world_faces(lens, clusters), self._opaque)
        return [
            *self._movers(lens, clusters, world, cover),
            VisibleFaces(faces, _IN_PLACE, math.floor(world.time * _ANIMATION_RATE)),
        ]

    def lightmap(
        self, pieces: Sequence[VisibleFaces], world: World, lights: Sequence[Light], bodies: Sequence[Vec3]
    ) -> Pixels:
        """The light for one picture."""
        lightmap = self.lighting.atlas(world.strings, world.time)
        if lights or bodies:
            lightmap = lightmap.copy()
            for faces, matrix, _, centre, radius in pieces:
                near = (body for body in bodies if math.dist(body, centre) < radius + SHADOW_RANGE)
                self.lighting.shade(lightmap, faces, (into_model(body, matrix) for body in near))
                reaching = (light for light in lights if math.dist(light.position, centre) < radius + 2 * light.radius)
                moved = (light._replace(position=into_model(light.position, matrix)) for light in reaching)
                self.lighting.shine(lightmap, faces, moved)
        return lightmap

    def by_kind(self, pieces: Sequence[VisibleFaces]) -> list[list[VisibleFaces]]:
        """For each `FaceKind`, those parts of the pieces that are of it."""
        parts: list[list[VisibleFaces]] = [[] for _ in FaceKind]
        for faces, matrix, frame, *_ in pieces:
            kinds = self._kinds[faces]
            for kind in set(kinds.tolist()):
                parts[kind].append(VisibleFaces(faces[kinds == kind], matrix, max(frame, 0)))
        return parts

    def _movers(self, lens: Lens, clusters: frozenset[int], world: World, cover: Cover) -> Iterator[VisibleFaces]:
        movers = []
        for placed in world.entities.values():
            if index := self._mover_index(world.strings, placed.entity.models[0]):
                angles, blend = posed(placed, world.time)
                movers.append((self._mover(index, placed.origin, angles), blend.new))
        if movers:
            spheres = np.array([(*mover.centre, mover.radius) for mover, _ in movers], np.float32)
            centres, radii = spheres[:, :3], spheres[:, 3].copy()
            for mover, frame in compress(movers, lens.sees(centres, radii) & ~cover.hides(centres, radii)):
                if self.culler.may_see(clusters, mover.centre, mover.radius):
                    faces = self.culler.facing(mover.faces, into_model(lens.eye, mover.matrix))
                    yield VisibleFaces(faces, mover.matrix, frame, mover.centre, mover.radius)

    def _index_of_mover(self, strings: ConfigStrings, model: int) -> int:
        """Among the map's own models; or 0."""
        name = strings.model(model)
        index = int(name[1:]) if name[:1] == "*" and name[1:].isdecimal() else 0
        return index if index < len(self._bsp.models) else 0

    def _placed_mover(self, index: int, origin: Vec3, angles: Vec3) -> _Mover:
        model, matrix = self._bsp.models[index], placing(origin, angles)
        x, y, z = ((model["mins"] + model["maxs"]) / 2 @ matrix[:3, :3] + matrix[3, :3]).tolist()
        return _Mover(self.culler.model_faces(index), matrix, (x, y, z), math.dist(model["mins"], model["maxs"]) / 2)


def _kinds(faces: Faces) -> Indexes:
    has_holes, is_liquid = faces.having(Surface.ALPHA_TEST), faces.having(Surface.WARP)
    tests = {
        FaceKind.SKY: faces.having(Surface.SKY),
        FaceKind.CLEAR: faces.having(Surface.ALPHA_33 | Surface.ALPHA_66) | (is_liquid & has_holes),
        FaceKind.MURKY: is_liquid,
        FaceKind.FENCE: has_holes,
    }
    return np.select(list(tests.values()), list(map(int, tests)), int(FaceKind.LIT))


def _surface_motion(faces: Faces) -> Singles:
    """For each face: how fast its texture flows, how far it ripples, and its opacity."""
    liquid = faces.having(Surface.WARP)
    flow = faces.having(Surface.FLOWING) * np.where(liquid, _LIQUID_FLOW, _FLOW)
    opacity = np.select([faces.having(Surface.ALPHA_33), faces.having(Surface.ALPHA_66)], [0.33, 0.66], 1)
    return np.stack([flow, liquid * _RIPPLE, opacity], axis=1, dtype=np.float32)
