"""Where `doctor` still finds OpenGL."""

from fragreel.renderer.picture.opengl.gl import open_context

__all__ = ["open_context"]
