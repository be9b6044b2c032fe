"""Draws one instant of a replay from one camera."""

from fragreel.renderer.picture.painter import Painter
from fragreel.renderer.picture.quality import Quality

__all__ = ["Painter", "Quality"]
