"""Plays a plan: from camera actions to the camera of every video frame."""

from fragreel.discourse.playback.refitting import refitted
from fragreel.discourse.playback.tracks import track_of_plan

__all__ = ["refitted", "track_of_plan"]
