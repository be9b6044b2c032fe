"""A plan: the thesis's camera event, which says all that is needed to film one story (Dominguez 2010, Figure A.6)."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from fragreel.core.errors import Place
from fragreel.core.events import Event
from fragreel.core.tracks import WHOLE_FRAME, Viewport
from fragreel.discourse.model.modifiers import Modifier

PLAN_VERSION = 1
WIDESCREEN = 16 / 9
SAME_INSTANT = 1e-6  # seconds


class RecordingState(StrEnum):
    FAST_FORWARD = "ATAction_FastForward"
    START_CAPTURE = "ATAction_StartCapture"
    STOP_CAPTURE = "ATAction_StopCapture"
    COMPILE_VIDEO = "ATAction_CompileVideo"


@dataclass(frozen=True)
class RecordingAction:
    """Starts or stops the capture (Dominguez 2010, section 3.5.3)."""

    type: RecordingState
    start: float
    end: float


@dataclass(frozen=True)
class CameraAction:
    """Films demo time from `start` up to `end`. Until `transition_end`, it glides in from the action before.

    The later fields are those of `Shot`. With no `subjects`, they are the pawns that the modifiers aim at. With no
    `dissolve`, the first action of a capture dissolves in, as in the thesis, and the others cut. `place` is where
    it was read from, and `shot` its number in the track, for the reader.
    """

    start: float
    end: float
    modifiers: tuple[Modifier, ...] = ()
    transition_end: float | None = None
    subjects: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    introduces: str | None = None
    dissolve: float | None = None
    viewport: Viewport = WHOLE_FRAME
    beside: tuple["CameraAction", ...] = ()
    label: str = ""
    place: Place | None = field(default=None, compare=False)
    shot: int | None = field(default=None, compare=False)

    @property
    def targets(self) -> tuple[str, ...]:
        """The actors that the modifiers name. The first is the primary target."""
        names = (getattr(modifier, name, None) for modifier in self.modifiers for name in ("target", "target2"))
        return tuple(dict.fromkeys(name for name in names if name))


Action = RecordingAction | CameraAction


@dataclass(frozen=True)
class CameraEvent:
    """`actions` play in order. `demo` is the recording's fingerprint, and `aspect` the frame it is composed for."""

    pattern: str
    narrative_id: int
    actions: tuple[Action, ...]
    rank: int = -1
    demo: str = ""
    aspect: float = WIDESCREEN
    title: str = ""
    events: tuple[Event, ...] = ()
    style: str = ""
    crosshair: bool = False

    @property
    def camera_actions(self) -> tuple[CameraAction, ...]:
        return tuple(action for action in self.actions if isinstance(action, CameraAction))


def with_recording_actions(camera_actions: Iterable[CameraAction]) -> tuple[Action, ...]:
    """Wrap each unbroken run of camera actions in a capture, and fast-forward to it. A step back is a break too."""
    actions: list[Action] = []
    reached = 0.0
    for action in camera_actions:
        if not actions or abs(action.start - reached) > SAME_INSTANT:
            if actions:
                actions.append(RecordingAction(RecordingState.STOP_CAPTURE, reached, reached))
            actions.append(RecordingAction(RecordingState.FAST_FORWARD, reached, action.start))
            actions.append(RecordingAction(RecordingState.START_CAPTURE, action.start, action.start))
        actions.append(action)
        reached = action.end
    closing = RecordingState.STOP_CAPTURE, RecordingState.COMPILE_VIDEO
    return (*actions, *(RecordingAction(kind, reached, reached) for kind in closing)) if actions else ()
