"""A map's faces in OpenGL's buffers."""

from functools import cache

import moderngl
import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.renderer.picture.base.arrays import Singles, Texture
from fragreel.renderer.picture.base.lens import Lens, into_model
from fragreel.renderer.picture.opengl import gl
from fragreel.renderer.picture.scenery import atlas
from fragreel.renderer.picture.scenery.faces import Indexes, spans
from fragreel.renderer.picture.scenery.walls import FaceKind, VisibleFaces, WallMesh

_TABLE_WIDTH = 256
"""Texels, of which each row of the table takes two."""
_LAYOUT = "3f 2f 2f 2f 2f 3f 4f", "position", "texel", "luxel", "animation", "density", "behaviour", "plane"
_FRAGMENTS = {FaceKind.LIT: "wall", FaceKind.FENCE: "fence", FaceKind.MURKY: "liquid", FaceKind.CLEAR: "liquid"}


class WallBuffers:
    def __init__(self, context: moderngl.Context, mesh: WallMesh) -> None:
        self._context, self._mesh, faces = context, mesh, mesh.faces
        self.lightmap = context.texture(mesh.lightmap_size, 4)
        self._atlas = gl.texture(context, Texture(mesh.atlas, repeats=False))
        self._table = _table(context, mesh.cells)
        corners = np.hstack([mesh.corners, mesh.surfaces[faces.face_of_corner]])
        corners[:, 5:7] = (corners[:, 5:7] + 0.5) / mesh.lightmap_size
        self._corners, self._indexes = context.buffer(corners), context.buffer(reserve=4096, dynamic=True)
        positions = (self._corners, "3f 15x4", "position")
        self._open_air = context.vertex_array(gl.program(context, "sky", "sky"), [positions], self._indexes)
        self._way = cache(self._drawn_by)

        self._triangle_counts = np.maximum(faces.corner_counts - 2, 0)
        self._first_triangles = self._triangle_counts.cumsum() - self._triangle_counts
        second = spans(faces.first_corners + 1, self._triangle_counts)
        fans = faces.first_corners.repeat(self._triangle_counts), second + 1, second
        self._triangles = np.stack(fans, axis=1).astype(np.int32)

    def draw(self, kind: FaceKind, piece: VisibleFaces, lens: Lens, time: float, gain: Vec3, blends: bool) -> None:
        way = self._way(_FRAGMENTS[kind])
        for unit, texture in enumerate((self._atlas, self._table, self.lightmap)):
            texture.use(unit)
        if kind is FaceKind.FENCE:
            gl.set_uniforms(way.program, solid_part=not blends)
        gl.set_uniforms(way.program, projection=piece.matrix @ lens.projection, frame=piece.frame, time=time, gain=gain)
        gl.set_uniforms(way.program, eye=into_model(lens.eye, piece.matrix), pixel_size=self._mesh.pixel(lens))
        self._render(way, piece.faces)

    def draw_sky(self, piece: VisibleFaces, lens: Lens, box: moderngl.TextureArray, to_sky: Singles) -> None:
        box.use(0)
        gl.set_uniforms(self._open_air.program, projection=piece.matrix @ lens.projection, to_sky=to_sky)
        self._render(self._open_air, piece.faces)

    def _render(self, way: moderngl.VertexArray, faces: Indexes) -> None:
        triangles = self._triangles.take(spans(self._first_triangles[faces], self._triangle_counts[faces]), axis=0)
        gl.refill(self._indexes, triangles)
        way.render(vertices=triangles.size)

    def _drawn_by(self, fragment: str) -> moderngl.VertexArray:
        lit = fragment != "liquid"
        constants = {"LIT": int(lit), "TABLE_WIDTH": _TABLE_WIDTH, "LEVELS": atlas.LEVELS, "GAP": atlas.GAP}
        shader = gl.program(self._context, "wall", fragment, library="texturing", **constants)
        gl.set_uniforms(shader, atlas=0, table=1, atlas_texel=tuple(1 / side for side in self._atlas.size))
        if lit:
            gl.set_uniforms(shader, lightmap=2)
        return self._context.vertex_array(shader, [(self._corners, *_LAYOUT)], self._indexes, skip_errors=True)


def _table(context: moderngl.Context, cells: Singles) -> moderngl.Texture:
    height = 2 * len(cells) // _TABLE_WIDTH + 1
    data = np.zeros((height * _TABLE_WIDTH // 2, 8), np.float32)
    data[: len(cells), : cells.shape[1]] = cells
    table = context.texture((_TABLE_WIDTH, height), 4, data, dtype="f4")
    table.filter = moderngl.NEAREST, moderngl.NEAREST
    return table
