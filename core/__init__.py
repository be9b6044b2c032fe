"""The values that pass between the stages. Nothing here knows a particular game.

The public names are imported when first used, since every command starts by importing something from here.
"""

from typing import TYPE_CHECKING

from fragreel import lazy_exports

if TYPE_CHECKING:
    from fragreel.core.errors import FragreelError, InputError, LimitError
    from fragreel.core.events import Event
    from fragreel.core.narratives import Narrative
    from fragreel.core.schema import Schema
    from fragreel.core.stage import Actor, Poses, Stage
    from fragreel.core.tracks import Camera, Track

__all__ = [
    "Actor",
    "Camera",
    "Event",
    "FragreelError",
    "InputError",
    "LimitError",
    "Narrative",
    "Poses",
    "Schema",
    "Stage",
    "Track",
]
_MODULES = dict.fromkeys(("FragreelError", "InputError", "LimitError"), "errors")
_MODULES |= dict.fromkeys(("Actor", "Poses", "Stage"), "stage") | dict.fromkeys(("Camera", "Track"), "tracks")
_MODULES |= {"Event": "events", "Narrative": "narratives", "Schema": "schema"}
__getattr__ = lazy_exports(__name__, _MODULES)
