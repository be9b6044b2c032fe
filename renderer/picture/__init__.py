"""Draws one instant of a replay from one camera."""

from fragreel.renderer.picture.painter import SHUTTER_SHARE, Painter
from fragreel.renderer.picture.quality import Quality

__all__ = ["SHUTTER_SHARE", "Painter", "Quality"]
