"""The built-in camera files: series, camera actions, modifiers, idioms and styles."""
