"""Draws with a GPU, through OpenGL 3.3."""
