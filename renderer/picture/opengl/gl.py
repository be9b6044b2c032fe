"""An OpenGL 3.3 context with no window, and our shaders in it."""

import sys
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from fragreel.core.errors import FragreelError
from fragreel.renderer.picture.base.arrays import Texture

_EGL_DEVICES = 4
"""How many to try. The first may be a GPU that this user may not open; Mesa's software driver comes last."""

_LINUX_REMEDY = "On Debian or Ubuntu, run: sudo apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri"
_DESKTOP_REMEDY = "Update the graphics driver, and run Fragreel on the desktop rather than over a remote connection."


def open_context() -> moderngl.Context:
    """A context on the GPU where there is one, and on the software driver otherwise."""
    reasons = []
    for settings in _ways_to_open():
        try:
            return moderngl.create_context(require=330, standalone=True, **settings)
        except Exception as error:  # glcontext raises nothing more precise
            reasons.append(str(error))
    remedy = _LINUX_REMEDY if sys.platform == "linux" else _DESKTOP_REMEDY
    raise FragreelError(f"OpenGL 3.3 is not available ({reasons[0]}). {remedy}")


def _ways_to_open() -> Iterator[dict[str, Any]]:
    if sys.platform == "linux":
        # The names without a version exist only where the -dev packages are installed.
        libraries = {"libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
        yield from ({"backend": "egl", "device_index": index, **libraries} for index in range(_EGL_DEVICES))
    else:
        yield {}


def program(
    context: moderngl.Context, vertex: str, fragment: str, library: str = "", **constants: int
) -> moderngl.Program:
    """Link `VERTEX.vert.glsl` and `FRAGMENT.frag.glsl` of `shaders/`, with `constants` defined in both.

    The fragment shader may use what is in `shaders/LIBRARY.glsl`.
    """

    def source(*names: str) -> str:
        head = "#version 330 core\n" + "".join(f"#define {name} {value}\n" for name, value in constants.items())
        folder = files("fragreel.renderer.picture.opengl") / "shaders"
        return head + "".join((folder / f"{name}.glsl").read_text("utf-8") for name in ("common", *names) if name)

    return context.program(
        vertex_shader=source(f"vertex/{vertex}.vert"), fragment_shader=source(library, f"fragment/{fragment}.frag")
    )


def set_uniforms(shader: moderngl.Program, **values: Any) -> None:
    """A matrix is given for row vectors, which is the layout that OpenGL wants for column vectors."""
    for name, value in values.items():
        uniform: Any = shader[name]
        if isinstance(value, np.ndarray):
            uniform.write(value.astype(np.float32, copy=False).tobytes())
        elif isinstance(value, bytes):
            uniform.write(value)
        else:
            uniform.value = value


def texture(context: moderngl.Context, source: Texture) -> moderngl.Texture:
    made = context.texture(source.pixels.shape[1::-1], 4, np.ascontiguousarray(source.pixels))
    made.repeat_x = made.repeat_y = source.repeats
    if source.mipmaps:
        made.build_mipmaps()
        made.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
    return made


def blend_colours_only(context: moderngl.Context) -> None:
    """Blend premultiplied colours, and leave alpha as the opaque surfaces wrote it."""
    state: Any = context
    state.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE


def write_depth(context: moderngl.Context, enabled: bool) -> None:
    """Whether what is drawn next hides what lies behind it."""
    target: Any = context.fbo
    target.depth_mask = enabled


def refill(buffer: moderngl.Buffer, data: NDArray[Any]) -> None:
    """Replace a buffer's contents, growing it if need be."""
    if data.nbytes > buffer.size:
        buffer.orphan(2 * data.nbytes)
    buffer.write(data)
