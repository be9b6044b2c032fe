"""The options that several commands share."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fragreel.core.errors import InputError
from fragreel.services.base.times import parse_time as parse_time

if TYPE_CHECKING:
    from fragreel.services.pipeline.planning import PlanOptions
    from fragreel.services.pipeline.stories import StoryOptions

Games = Annotated[
    list[Path] | None,
    typer.Option("--game", "-g", metavar="GAME", help="The folder that holds baseq2 or baseaq, and the mods. Repeats."),
]


@dataclass(frozen=True)
class StoryFlags:
    patterns: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A pattern file or folder to use instead of the library. Repeats."),
    ] = None
    add: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A pattern file or folder to use as well as the others. Repeats."),
    ] = None
    skip: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A pattern to switch off. Repeats.")] = None
    player: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this player's own stories. Repeats.")
    ] = None

    def options(
        self, top: int | None, without: Sequence[str] | None = None, usual: int | None = None
    ) -> "StoryOptions":
        """With no `top`, up to the `usual` number of stories are chosen, and no filler."""
        from fragreel.services.pipeline.stories import FLOOR, StoryOptions

        patterns, add, skip = tuple(self.patterns or ()), tuple(self.add or ()), tuple(self.skip or ())
        players, floor = tuple(self.player or ()), FLOOR if usual and not top else None
        return StoryOptions(patterns, add, skip, top or usual, players, tuple(without or ()), floor)


@dataclass(frozen=True)
class CameraFlags:
    style: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="highlight (the default), cinematic, thesis, follow, idioms, chase, pov, or your own."
        ),
    ] = None
    series: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Your own camera files. Whatever they lack comes from the built-in."),
    ] = None
    fov: Annotated[float | None, typer.Option(metavar="DEGREES", help="The field of view of first-person shots.")] = (
        None
    )

    def options(self) -> "PlanOptions":
        from fragreel.services.pipeline.planning import PlanOptions

        return PlanOptions(self.style, self.series, fov=self.fov)


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each field of a dataclass parameter as a flag of its own, so that commands can share groups."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {one.name: one.annotation for one in parameters if is_dataclass(one.annotation)}
    flat = [one for one in parameters if one.name not in groups]
    flat += [one for group in groups.values() for one in inspect.signature(group).parameters.values()]

    @wraps(command)
    def run(**values: Any) -> None:
        made = {
            name: group(**{one.name: values.pop(one.name) for one in fields(group)}) for name, group in groups.items()
        }
        command(**values, **made)

    run.__annotations__ = {one.name: one.annotation for one in flat}
    run.__signature__ = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in flat])  # type: ignore[attr-defined]
    return run


def within(flag: str, value: float, low: float, high: float) -> float:
    if not (math.isfinite(value) and low <= value <= high):
        raise InputError(f"{flag} {value:g}: give a number from {low:g} to {high:g}.")
    return value
