"""`OpenGlDrawer`: a scene's things as buffers, textures and calls of the shaders."""

import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import moderngl
import numpy as np

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.state.frames import Rgba
from fragreel.renderer.picture.base.arrays import Singles, Texture
from fragreel.renderer.picture.base.lens import Lens
from fragreel.renderer.picture.drawer import PendingPicture
from fragreel.renderer.picture.effects.particles import MAX_PARTICLES, ParticleShape, shape_pictures
from fragreel.renderer.picture.models.shapes import PlacedShape, Shape
from fragreel.renderer.picture.opengl import gl
from fragreel.renderer.picture.opengl.canvas import Canvas
from fragreel.renderer.picture.opengl.walls import WallBuffers
from fragreel.renderer.picture.scenery.walls import FaceKind, VisibleFaces, WallMesh

_SOLID = moderngl.DEPTH_TEST | moderngl.CULL_FACE
_SHADING = struct.Struct("16f")
_PARTICLE_LAYOUT = "4f 4f 4f 4f 4f 4f 3f", "start", "motion", "line", "young", "old", "form", "behaviour"
_HELD_DEPTH_SHARE = 0.1


class OpenGlDrawer:
    """A `Drawer`. Use it on the thread that made it. Raises `FragreelError`, with the remedy, if there is no OpenGL."""

    def __init__(self) -> None:
        self._context = context = gl.open_context()
        self.description = str(context.info["GL_RENDERER"])
        self.largest_texture = int(context.info["GL_MAX_TEXTURE_SIZE"])
        context.front_face = "cw"  # the picture is drawn upside down
        context.depth_func = "<="  # the story's players are drawn twice
        gl.blend_colours_only(context)
        self._canvas = Canvas(context)
        self._program = cache(partial(gl.program, context))
        self._walls, self._texture = cache(partial(WallBuffers, context)), cache(partial(gl.texture, context))
        self._buffers, self._particle_array = cache(self._shape_buffers), cache(self._particle_buffers)
        self._box, self._overlay = cache(self._sky_box), cache(self._covering)

    @contextmanager
    def picture(self, lens: Lens, time: float, lightmap: Pixels) -> Iterator[None]:
        self._lens, self._time, self._blends = lens, time, False
        self._lightmap: Pixels | None = lightmap
        # moderngl has no glFlush, but on Linux leaving the context does as much.
        with self._context:
            self._unread = self._canvas.clear(lens.size)
            self._context.enable_only(_SOLID)
            yield

    def faces(self, mesh: WallMesh, kind: FaceKind, piece: VisibleFaces, gain: Vec3) -> None:
        if self._lightmap is not None:
            self._walls(mesh).lightmap.write(self._lightmap)
            self._lightmap = None
        self._walls(mesh).draw(kind, piece, self._lens, self._time, gain, self._blends)

    def sky(self, mesh: WallMesh, piece: VisibleFaces, box: Texture, to_sky: Singles) -> None:
        self._walls(mesh).draw_sky(piece, self._lens, self._box(box), to_sky)

    def models(self, parts: Iterable[PlacedShape], held: bool = False) -> None:
        shader = self._program("model", "model")
        gl.set_uniforms(shader, projection=self._projection(held), eye=self._lens.eye)
        for part in parts:
            skin, (light, flash, to_flash, rim, glow, opacity, surface_id) = part.skin, part.shading
            self._texture(skin.texture).use(0)
            shading = _SHADING.pack(*light, skin.gain, *flash, skin.gloss, *to_flash, glow, *rim, opacity)
            gl.set_uniforms(shader, placing=part.matrix, shading=shading, surface_id=surface_id / 255)
            self._posed(part)[0].render()

    def blend(self) -> None:
        self._blends = True
        gl.write_depth(self._context, False)
        self._context.enable_only(_SOLID | moderngl.BLEND)

    def shell(self, part: PlacedShape, colour: Vec3, swelling: float, held: bool) -> None:
        array = self._posed(part)[1]
        gl.set_uniforms(array.program, projection=self._projection(held), eye=self._lens.eye, swelling=swelling)
        gl.set_uniforms(array.program, placing=part.matrix, colour=colour)
        array.render()

    def particles(self, particles: Singles) -> None:
        lens, (vertices, array) = self._lens, self._particle_array()
        gl.refill(vertices, particles.repeat(4, axis=0))
        gl.set_uniforms(array.program, projection=lens.projection, eye=lens.eye, time=self._time)
        gl.set_uniforms(array.program, pixel_size=lens.pixel, spread=max(lens.spread))
        self._texture(shape_pictures()).use(0)
        self._context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        array.render(vertices=6 * len(particles))
        self._context.enable_only(_SOLID | moderngl.BLEND)

    def tint(self, colour: Rgba) -> None:
        self._lay_over("tint", tint=colour)

    def scope(self, share: float) -> None:
        self._lay_over("scope", size=self._lens.size, share=share)

    def finish(self, touch_up: Callable[[Pixels], None]) -> PendingPicture:
        return cache(partial(self._collected, self._unread, touch_up))

    def close(self) -> None:
        self._context.release()

    def _collected(self, unread: PendingPicture, touch_up: Callable[[Pixels], None]) -> Pixels:
        with self._context:
            pixels = unread()
        touch_up(pixels)
        return pixels

    def _projection(self, held: bool) -> Singles:
        """The depths of what is held are squeezed against the eye, so that it never pokes into a wall."""
        projection = self._lens.projection.copy()
        if held:
            projection[:, 2] = _HELD_DEPTH_SHARE * projection[:, 2] - (1 - _HELD_DEPTH_SHARE) * projection[:, 3]
        return projection

    def _posed(self, part: PlacedShape) -> tuple[moderngl.VertexArray, ...]:
        vertices, arrays = self._buffers(part.shape)
        vertices.write(part.shape.vertices(part.blend))
        return arrays

    def _shape_buffers(self, shape: Shape) -> tuple[moderngl.Buffer, tuple[moderngl.VertexArray, ...]]:
        """One pose at a time, and the ways to draw it: as itself, and as a shell."""
        context = self._context
        vertices, indexes = context.buffer(reserve=24 * len(shape.paint), dynamic=True), context.buffer(shape.triangles)
        content = [(vertices, "3f 3f", "position", "normal"), (context.buffer(shape.paint), "3f", "paint")]
        return vertices, (
            context.vertex_array(self._program("model", "model"), content, indexes),
            context.vertex_array(self._program("shell", "shell"), content[:1], indexes),
        )

    def _particle_buffers(self) -> tuple[moderngl.Buffer, moderngl.VertexArray]:
        context = self._context
        shader = gl.program(context, "particle", "particle", SHAPES=len(ParticleShape), BEAM=int(ParticleShape.BEAM))
        vertices = context.buffer(reserve=1 << 16, dynamic=True)
        squares = 4 * np.arange(MAX_PARTICLES, dtype=np.int32)[:, None] + np.array((0, 1, 2, 2, 1, 3), np.int32)
        return vertices, context.vertex_array(shader, [(vertices, *_PARTICLE_LAYOUT)], context.buffer(squares))

    def _sky_box(self, box: Texture) -> moderngl.TextureArray:
        side = box.pixels.shape[1]
        sides = self._context.texture_array((side, side, len(box.pixels) // side), 4, box.pixels)
        sides.repeat_x = sides.repeat_y = False
        return sides

    def _covering(self, fragment: str) -> moderngl.VertexArray:
        corners = self._context.buffer(np.array((-1, -1, -1, 3, 3, -1), np.float32))
        return self._context.vertex_array(self._program("tint", fragment), [(corners, "2f", "corner")])

    def _lay_over(self, fragment: str, **uniforms: object) -> None:
        self._context.enable_only(moderngl.BLEND)
        gl.set_uniforms(self._overlay(fragment).program, **uniforms)
        self._overlay(fragment).render()
