"""A cue: one camera action of a series, with its times and actors filled in, before its camera is loaded."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fragreel.core.errors import Place
from fragreel.discourse.model.modifiers import BulletTime

PRIMARY = 10.0  # the importance of an action that must be in the film
WAYS = ("file-name", "module", "idiom", "shot")


@dataclass(frozen=True)
class Choice:
    """One way to film a cue: `way` is one of `WAYS`, and `text` names the action, module, idiom or solved shot."""

    way: str
    text: str
    place: Place


@dataclass(frozen=True)
class Cue:
    """`actors` go by the series' names for them, primary target first. Only a primary cue has a `must_include`.

    One with a `speed` plays at that throughout."""

    start: float
    end: float
    actors: Mapping[str, str] = field(hash=False)
    must_include: float | None = None
    transition_end: float | None = None
    choices: tuple[Choice, ...] = ()
    speed: float | None = None
    bullet_time: BulletTime | None = None

    @property
    def primary(self) -> bool:
        return self.must_include is not None

    @property
    def action_file(self) -> Choice | None:
        """The first of its choices that needs no stage."""
        return next((choice for choice in self.choices if choice.way == "file-name"), None)

    @property
    def target(self) -> str | None:
        return next(iter(self.actors.values()), None)
