"""Draws with the processor alone. It follows the OpenGL shaders, formula for formula."""
