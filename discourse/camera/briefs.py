"""What a director is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.core.schema import Schema
from fragreel.core.stage import Stage
from fragreel.discourse.files.library import Library
from fragreel.discourse.files.styles import Style
from fragreel.discourse.model.plans import WIDESCREEN


@dataclass(frozen=True)
class Brief:
    """One story to film. `events` are the whole match's, in order, and `aspect` is the frame's width over its height.

    With a `window` (start, end), all of that demo time is to be filmed, with no gap.
    The director adds to `notes` what a designer should know of how their cameras were used, each with its demo time.
    """

    narrative: Narrative
    events: Sequence[Event]
    stage: Stage
    style: Style
    aspect: float = WIDESCREEN
    window: tuple[float, float] | None = None
    schema: Schema = field(default_factory=Schema)
    library: Library = field(default_factory=Library)
    notes: list[tuple[float, str]] = field(default_factory=list, compare=False, repr=False)
