"""`SoftwareDrawer`: gathers a scene's things as polygons, and has threads fill them in."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from fragreel.core.compiling import cores, floats
from fragreel.core.geometry import Floats, Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.state.frames import Rgba
from fragreel.renderer.picture.base.arrays import Integers, Singles, Texture, words
from fragreel.renderer.picture.base.lens import NEAR, Lens, into_model
from fragreel.renderer.picture.drawer import NOTHING, PendingPicture
from fragreel.renderer.picture.effects.particles import MAX_PARTICLES, shape_pictures
from fragreel.renderer.picture.models.shapes import PlacedShape
from fragreel.renderer.picture.scenery.faces import spans
from fragreel.renderer.picture.scenery.walls import FaceKind, VisibleFaces, WallMesh
from fragreel.renderer.picture.software import layout, vertices
from fragreel.renderer.picture.software.filling import fill_bands
from fragreel.renderer.picture.software.layout import COLOUR, OPACITY, SPREAD, SURFACE_ID, Polygons, Shader
from fragreel.renderer.picture.software.projecting import project
from fragreel.renderer.picture.software.skins import SkinStore, StoredSkin

MAX_POLYGONS = 200_000
"""In one picture. Past that, models and particles are left out, and past twice that, walls."""

_USUAL_POLYGONS, _EDGES_EACH = 4096, 6
_MOST_THREADS, _CORES_PER_THREAD, _PIXELS_PER_THREAD = 8, 2, 100_000
_NOTHING = int(np.round(np.multiply(NOTHING, 255)).astype(np.uint8).view(np.int32)[0])
_NO_SKIN = StoredSkin(0, 0, np.zeros((1, layout.PAINT_COLUMNS), np.float32))
_SKY_ID = 235  # see `common.glsl`
_HELD, _OVER_ALL = 1e5, 1e10
"""How much nearer than they are the held weapon and a tint count."""
_WALL_SHADERS = {
    (FaceKind.LIT, False): Shader.WALL,
    (FaceKind.MURKY, False): Shader.LIQUID,
    (FaceKind.FENCE, False): Shader.FENCE,
    (FaceKind.FENCE, True): Shader.FENCE_VEIL,
    (FaceKind.CLEAR, True): Shader.CLEAR_LIQUID,
}
_SQUARES = (4 * np.arange(MAX_PARTICLES, dtype=np.int32)[:, None] + np.array((0, 1, 2, 2, 1, 3), np.int32)).ravel()


class SoftwareDrawer:
    """A `Drawer`. Use it on one thread."""

    description = "Fragreel's software renderer"
    largest_texture = 16384

    def __init__(self) -> None:
        self._threads = min(max(cores() // _CORES_PER_THREAD, 1), _MOST_THREADS)
        self._pool = ThreadPoolExecutor(self._threads, "drawing")
        self._skins, self._room = SkinStore(), _USUAL_POLYGONS
        self._atlas: Integers = np.zeros((2, 2), np.int32)

    @contextmanager
    def picture(self, lens: Lens, time: float, lightmap: Pixels) -> Iterator[None]:
        self._lens, self._time, self._blends, self._eye = lens, float(time), False, floats(lens.eye)
        self._lightmap, self._lightmap_width = lightmap, 2
        self._polygons, self._to_pixels = _empty(self._room), lens.to_pixels
        yield

    def faces(self, mesh: WallMesh, kind: FaceKind, piece: VisibleFaces, gain: Vec3) -> None:
        self._atlas, self._lightmap_width = words(mesh.atlas), mesh.lightmap_size[0]
        arrays = mesh.faces.first_corners, mesh.faces.corner_counts, mesh.corners, mesh.surfaces, mesh.cells
        is_lit, eye = kind in (FaceKind.LIT, FaceKind.FENCE), into_model(self._eye, piece.matrix)
        points, starts, paints = vertices.wall_points(
            piece.faces, arrays, is_lit, piece.frame, self._time, eye, mesh.pixel(self._lens), floats(gain)
        )
        shader, skin = _WALL_SHADERS[kind, self._blends], StoredSkin(0, mesh.atlas.shape[1], paints)
        self._add_faces(shader, skin, points, starts, piece.matrix @ self._to_pixels)

    def sky(self, mesh: WallMesh, piece: VisibleFaces, box: Texture, to_sky: Singles) -> None:
        counts = mesh.faces.corner_counts[piece.faces]
        positions = mesh.faces.corners[spans(mesh.faces.first_corners[piece.faces], counts)]
        points = np.hstack([positions, positions @ to_sky[:3, :3] + to_sky[3, :3]])
        starts, skin = np.append(0, counts.cumsum()).astype(np.int32), _painted(self._skins.stored(box), _SKY_ID)
        self._add_faces(Shader.SKY, skin, points, starts, piece.matrix @ self._to_pixels)

    def models(self, parts: Iterable[PlacedShape], held: bool = False) -> None:
        for shape, (texture, gain, gloss), matrix, blend, own, _ in parts:
            shading = np.array(
                ((*own.light, gain), (*own.flash, gloss), (*own.to_flash, own.glow), (*own.rim, 0)), np.float32
            )
            points = vertices.model_points(shape.vertices(blend), shape.paint, matrix, self._eye, shading)
            skin = _painted(self._skins.stored(texture), own.surface_id, own.opacity)
            shader = Shader.FADED_MODEL if self._blends else Shader.MODEL
            self._add_triangles(shader, skin, points, shape.triangles.ravel(), -1.0, held)

    def blend(self) -> None:
        self._blends = True

    def shell(self, part: PlacedShape, colour: Vec3, swelling: float, held: bool) -> None:
        pose, turn = part.shape.vertices(part.blend), part.matrix[:3, :3]
        positions, normals = (pose[:, :3] + swelling * pose[:, 3:]) @ turn + part.matrix[3, :3], pose[:, 3:] @ turn
        to_eye = self._eye - positions
        lengths = np.linalg.norm(normals, axis=1) * np.linalg.norm(to_eye, axis=1) + 1e-9
        edge = 1 - np.clip((normals * to_eye).sum(axis=1) / lengths, 0, 1)
        points, skin = np.hstack([positions, edge[:, None]], dtype=np.float32), _painted(_NO_SKIN, colour=colour)
        self._add_triangles(Shader.SHELL, skin, points, part.shape.triangles.ravel(), -1.0, held)

    def particles(self, particles: Singles) -> None:
        points = vertices.particle_points(particles, self._eye, self._time, max(self._lens.spread), self._lens.pixel)
        skin = self._skins.stored(shape_pictures())
        self._add_triangles(Shader.PARTICLE, skin, points, _SQUARES[: len(points) // 4 * 6], 0.0, held=False)

    def tint(self, colour: Rgba) -> None:
        self._lay_over(Shader.TINT, _painted(_NO_SKIN, opacity=colour[3], colour=colour[:3]))

    def scope(self, share: float) -> None:
        skin = _painted(_NO_SKIN, opacity=share)
        skin.paint[0, SPREAD] = 0.5 * min(self._lens.size) * (1.7 + (0.97 - 1.7) * share)
        self._lay_over(Shader.SCOPE, skin)

    def finish(self, touch_up: Callable[[Pixels], None]) -> PendingPicture:
        width, height = self._lens.size
        pixels = np.empty((height, width, 4), np.uint8)
        textures = self._atlas, self._skins.texels, words(self._lightmap).reshape(-1, self._lightmap_width)
        job, threads = (
            (words(pixels), self._polygons, textures, _NOTHING),
            min(self._threads, width * height // _PIXELS_PER_THREAD + 1),
        )
        others = [self._pool.submit(fill_bands, *job, (share, threads)) for share in range(1, threads)]

        def completed(others: list[Future[None]]) -> Pixels:
            fill_bands(*job, (0, threads))
            for other in others:  # all of which have begun, since the pool takes its work in order
                other.result()
            touch_up(pixels)
            return pixels

        return self._pool.submit(completed, others).result

    def close(self) -> None:
        self._pool.shutdown()

    def _add_faces(
        self, shader: Shader, skin: StoredSkin, points: Singles, starts: Integers, to_pixels: Floats
    ) -> None:
        if self._polygons.used[0] < 2 * MAX_POLYGONS:
            self._add(shader, skin, points, np.arange(len(points), dtype=np.int32), starts, to_pixels, 1.0, 1.0)

    def _add_triangles(
        self, shader: Shader, skin: StoredSkin, points: Singles, corners: Integers, winding: float, held: bool
    ) -> None:
        if self._polygons.used[0] < MAX_POLYGONS:
            starts = np.arange(0, len(corners) + 1, 3, dtype=np.int32)
            self._add(shader, skin, points, corners, starts, self._to_pixels, winding, _HELD if held else 1.0)

    def _lay_over(self, shader: Shader, skin: StoredSkin) -> None:
        """A rectangle over the whole picture, whose attributes are pixels from its middle."""
        offsets = np.array(((-1, -1), (1, -1), (1, 1), (-1, 1))) * self._lens.size
        points = np.hstack([offsets, np.zeros((4, 1)), offsets], dtype=np.float32)
        to_pixels = NEAR * np.array(((1, 0, 0), (0, 1, 0), (0, 0, 0), (*np.subtract(self._lens.size, 1) / 2, 1)))
        corners = np.arange(5, dtype=np.int32)
        self._add(shader, skin, points, corners[:4], np.array((0, 4), np.int32), to_pixels, 0.0, _OVER_ALL)

    def _add(
        self,
        shader: Shader,
        skin: StoredSkin,
        points: Singles,
        corners: Integers,
        starts: Integers,
        to_pixels: Floats,
        winding: float,
        precedence: float,
    ) -> None:
        polygons, edges = self._polygons.used.tolist()
        if (needed := max(polygons + len(starts), (edges + 2 * len(corners)) // _EDGES_EACH + 1)) > self._room:
            self._room = 2 * needed
            before, self._polygons = self._polygons, _empty(self._room)
            for old, new in zip(before, self._polygons, strict=True):
                new[: len(old)] = old
        look, size = (int(shader), skin.first_texel, skin.stride), self._lens.size
        project(self._polygons, points, corners, starts, skin.paint, to_pixels, size, look, winding, precedence)


def _empty(room: int) -> Polygons:
    heads, numbers = (
        np.empty((room, layout.HEAD_COLUMNS), np.int32),
        np.empty((room, layout.NUMBER_COLUMNS), np.float32),
    )
    return Polygons(heads, numbers, np.empty((_EDGES_EACH * room, 4), np.float32), np.zeros(2, np.int32))


def _painted(skin: StoredSkin, surface_id: int = 0, opacity: float = 1.0, colour: Vec3 = (0, 0, 0)) -> StoredSkin:
    paint = skin.paint.copy()
    paint[0, SURFACE_ID], paint[0, OPACITY], paint[0, COLOUR : COLOUR + 3] = surface_id, opacity, colour
    return StoredSkin(skin.first_texel, skin.stride, paint)
