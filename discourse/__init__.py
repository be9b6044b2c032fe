"""Plans how a narrative is filmed, and plays a plan into a camera track. It knows the game only through `Stage`."""

from fragreel.discourse.briefs import Brief
from fragreel.discourse.checking import check_camera_files
from fragreel.discourse.directors import planned, style_named
from fragreel.discourse.library import Library
from fragreel.discourse.planfile import plans_xml, read_plans
from fragreel.discourse.plans import CameraEvent
from fragreel.discourse.playback import track_of_plan

__all__ = [
    "Brief",
    "CameraEvent",
    "Library",
    "check_camera_files",
    "planned",
    "plans_xml",
    "read_plans",
    "style_named",
    "track_of_plan",
]
