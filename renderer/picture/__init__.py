"""Draws one instant of a replay from one camera."""
