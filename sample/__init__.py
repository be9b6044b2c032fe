"""The built-in arena, characters and match."""
