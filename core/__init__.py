"""The values that pass between the stages. Nothing here knows a particular game."""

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
