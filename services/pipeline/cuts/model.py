"""What a cut file holds. Paths are absolute here, and relative in the file. None leaves a choice to the default."""

import datetime
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from fragreel.core.errors import InputError
from fragreel.services.base.sizes import MAX_FPS, MEGABYTES, parse_size
from fragreel.services.base.times import parse_time

CUT_VERSION = 1
CUT_SUFFIX = ".cut.toml"
MAX_CLIPS = 500
MIN_CLIP_SECONDS, MAX_CLIP_SECONDS = 0.5, 3600.0
MAX_TEXT = 300
MOST_ANGLES = 3
SLOWEST, LOUDEST = 0.05, 4.0
STORY = re.compile(r"(?P<pattern>.+) (?P<start>[0-9]+\.?[0-9]*)-(?P<end>[0-9]+\.?[0-9]*)( #(?P<number>[1-9][0-9]?))?")

View = Literal["auto", "eyes", "outside", "both"]
Transition = Literal["cut", "fade", "dissolve", "flash"]


def _seconds(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e6:
        return float(value)
    try:
        return round(parse_time(str(value) if isinstance(value, str | datetime.time) else ""), 6)
    except InputError:
        raise ValueError('this is not a time. Give seconds, as 61.5, or minutes and seconds, as "1:01.5"') from None


def _path(value: object, info: ValidationInfo) -> object:
    """The context is the folder of the file. Windows' backslashes work everywhere."""
    if isinstance(value, str) and value.strip():
        if re.search(r"[\x00-\x1f]", value):
            raise ValueError("a backslash in double quotes is an escape. Use single quotes, or forward slashes")
        value = Path(info.context or "") / os.path.expanduser(value.replace("\\", "/"))  # noqa: PTH111 (never raises)
    if not isinstance(value, Path):
        raise ValueError("give the name of a file, in quotes")
    return Path(os.path.realpath(value.parent)) / value.name


def _size(text: str) -> str:
    try:
        return "{}x{}".format(*parse_size(text))
    except InputError as error:
        raise ValueError(error.message.partition(": ")[2]) from None


def _story(text: str) -> str:
    if not STORY.fullmatch(text):
        raise ValueError('this names a story and its first and last events, as "revenge 61.5-64.2". Or remove the line')
    return text


def _number(low: float, high: float, meaning: str) -> BeforeValidator:
    def checked(value: object) -> object:
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            raise ValueError(f"give a number from {low:g} to {high:g}, without quotes: {meaning}")
        return value

    return BeforeValidator(checked)


def _one_line(value: object) -> object:
    """A name may be all digits."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(value)) if type(value) in (str, int) else value


def _later_than(key: str, name: str, least: float) -> AfterValidator:
    def checked(end: float | None, info: ValidationInfo) -> float | None:
        start = info.data.get(name)
        if end is not None and start is not None and not least - 1e-9 <= end - start <= MAX_CLIP_SECONDS:
            raise ValueError(
                f'give a time from {least:g} to {MAX_CLIP_SECONDS:g} seconds after "{key}", which is {start:g}. '
                "Both count from the demo's start"
            )
        return end

    return AfterValidator(checked)


Seconds = Annotated[float, BeforeValidator(_seconds)]
FilePath = Annotated[Path, BeforeValidator(_path)]
Line = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(_one_line)]
Volume = Annotated[float, _number(0, LOUDEST, "1 is the usual volume, and 0 is silence")]


class CutTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, populate_by_name=True)

    def changed(self, **changes: Any) -> Self:
        """A copy with other values, which are checked."""
        return self.model_validate(dict(self) | changes)


class Angle(CutTable):
    """Another angle for the shot with this number, or for the one that shows the demo time `at`.

    With `replay`, `at` means the shot that shows that time again.
    """

    shot: Annotated[int, _number(0, 9999, "the shot's number in the storyboard")] | None = None
    at: Seconds | None = None
    replay: bool = False
    angle: Annotated[int, _number(0, MOST_ANGLES, "0 is the editor's own choice")] = 1

    @model_validator(mode="after")
    def _names_one_shot(self) -> Self:
        if (self.shot is None) == (self.at is None):
            raise ValueError("name the shot in one way, as { shot = 2, angle = 1 } or { at = 63.2, angle = 1 }")
        return self


class Clip(CutTable):
    """Demo time from `start` to `end`. With a `story`, it is that story as `highlights` directs it, trimmed to fit.

    `transition` leads into the clip, and `card` is a title card before it. `slow_motion` is a speed, for the time from
    `slow_from` to `slow_to` or else for the main kill.
    """

    demo: FilePath
    player: Line | None = None
    start: Seconds = Field(validation_alias="from", serialization_alias="from")
    end: Annotated[Seconds, _later_than("from", "start", MIN_CLIP_SECONDS)] = Field(
        validation_alias="to", serialization_alias="to"
    )
    view: View = "auto"
    title: Line | None = None
    story: Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_story)] | None = None
    replay: bool | None = None
    slow_motion: Annotated[float, _number(SLOWEST, 1, "0.5 is half speed, and 1 turns it off")] | None = None
    slow_from: Seconds | None = None
    slow_to: Annotated[Seconds | None, _later_than("slow_from", "slow_from", 0.1)] = None
    angles: Annotated[tuple[Angle, ...], Field(max_length=50)] = ()
    captions: bool | None = None
    transition: Transition | None = None
    game_volume: Volume | None = None
    card: Line | None = None


class Song(CutTable):
    """It plays from `start` seconds into the `file`."""

    file: FilePath
    start: Seconds = 0.0
    volume: Volume = 1.0
    on_the_beat: bool = True


class FilmSettings(CutTable):
    """The flags of the same names, which outrank them, and what holds for each clip that does not say."""

    size: Annotated[str, AfterValidator(_size)] | None = None
    fps: Annotated[int, _number(1, MAX_FPS, "frames a second")] | None = None
    quality: Literal["draft", "default", "high"] | None = None
    max_megabytes: Annotated[float, _number(*MEGABYTES, "the largest size of a video, in MiB")] | None = None
    style: Line | None = None
    series: FilePath | None = None
    fov: float | None = None
    patterns: tuple[FilePath, ...] = ()
    add: tuple[FilePath, ...] = ()
    without: tuple[Line, ...] = ()
    reel: bool = True
    captions: bool = True
    transition: Transition | None = None
    game_volume: Volume = 1.0


class Cut(CutTable):
    film: FilmSettings = FilmSettings()
    music: Song | None = None
    clips: Annotated[tuple[Clip, ...], Field(max_length=MAX_CLIPS)] = Field(
        default=(), validation_alias="clip", serialization_alias="clip"
    )

    @property
    def usual_transition(self) -> Transition:
        """With music the default is a cut, on the beat."""
        return self.film.transition or ("cut" if self.music else "fade")

    def transition_into(self, clip: Clip) -> Transition:
        return clip.transition or self.usual_transition
