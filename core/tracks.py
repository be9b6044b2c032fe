"""A track: for each frame of a video, the demo time and the camera. It is the one clock of a film."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby

from fragreel.core.events import Event

TRACK_VERSION = 1
DEFAULT_FPS = 30

Viewport = tuple[float, float, float, float]
WHOLE_FRAME: Viewport = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Camera:
    """One picture. Dissolves and split screens put more than one in the same video frame.

    `time` is demo time, `fov` is horizontal, and `aspect` is the pane's width over its height. `subjects`, `hidden`,
    `first_person` and `introduces` are client slots; the main subject is first. `viewport` gives the pane's left,
    top, width and height, where the frame is 1 by 1, and `opacity` its weight. `shot` changes at each cut or dissolve.
    """

    frame: int
    time: float
    shot: int
    position: tuple[float, float, float]
    angles: tuple[float, float, float]
    fov: float
    aspect: float
    subjects: tuple[int, ...] = ()
    first_person: int | None = None
    viewport: Viewport = WHOLE_FRAME
    opacity: float = 1.0
    hidden: tuple[int, ...] = ()
    introduces: int | None = None


@dataclass(frozen=True)
class Track:
    """`cameras` are in order of frame, from 0, with none skipped. `demo` is the fingerprint of the recording.

    `title` and `events` are the story's, for captions. With `crosshair`, first-person pictures get one.
    """

    fps: int
    cameras: tuple[Camera, ...]
    demo: str = ""
    pattern: str = ""
    title: str = ""
    events: tuple[Event, ...] = ()
    crosshair: bool = False

    @property
    def frame_count(self) -> int:
        return self.cameras[-1].frame + 1 if self.cameras else 0

    @property
    def duration(self) -> float:
        """Seconds of video."""
        return self.frame_count / self.fps

    def frames(self) -> Iterator[tuple[Camera, ...]]:
        """The pictures of each video frame in turn."""
        return (tuple(group) for _, group in groupby(self.cameras, key=lambda camera: camera.frame))


def track_json(track: Track) -> str:
    """The track file, with one event or camera a line so that a person can edit it."""
    head = {"version": TRACK_VERSION, "fps": track.fps, "demo": track.demo, "pattern": track.pattern}
    head |= {"title": track.title, "crosshair": track.crosshair}
    events = ",\n".join(json.dumps(event.flat()) for event in track.events)
    cameras = ",\n".join(json.dumps(asdict(camera)) for camera in track.cameras)
    return f'{json.dumps(head)[:-1]},\n"events": [\n{events}],\n"cameras": [\n{cameras}]}}\n'
