"""The map: its faces, textures, light and sky."""
