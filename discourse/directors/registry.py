"""The directors that a style can name, and the function that runs the named one."""

from collections.abc import Callable, Sequence

from fragreel.core.errors import InputError, did_you_mean
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.planning import plan_of_shots
from fragreel.discourse.camera.scenes import SceneSettings
from fragreel.discourse.directors import editor, plain
from fragreel.discourse.directors.camerabots import bots, cinematographer
from fragreel.discourse.directors.captioned import with_captioned_events
from fragreel.discourse.directors.idioms import director as idioms
from fragreel.discourse.directors.series.generator import LogBrief, SeriesSettings, camera_event
from fragreel.discourse.files.library import Library
from fragreel.discourse.files.styles import Style, read_style
from fragreel.discourse.files.tomlfile import Table, place_in
from fragreel.discourse.model.plans import CameraEvent
from fragreel.discourse.model.shots import Shot

SERIES = "series"  # the thesis's generator, which writes its own modifiers and needs no stage
DIRECTORS: dict[str, tuple[Callable[[Brief], Sequence[Shot]], type[Table]]] = {
    "editor": (editor.direct, editor.EditorSettings),
    "idioms": (idioms.direct, idioms.IdiomSettings),
    "camerabots": (cinematographer.direct, bots.BotSettings),
    "chase": (plain.chase, plain.ChaseSettings),
    "eyes": (plain.first_person, SceneSettings),
}


def style_named(name: str, library: Library) -> Style:
    style = read_style(library.find("styles", name))
    settings_of(style)
    return style


def settings_of(style: Style) -> Table:
    if style.director == SERIES:
        return style.settings_as(SeriesSettings)
    if style.director not in DIRECTORS:
        hint = did_you_mean(style.director, [SERIES, *DIRECTORS], or_list=True)
        raise InputError(f'there is no director "{style.director}".{hint}', place_in(style.path, "director"))
    return style.settings_as(DIRECTORS[style.director][1])


def planned(brief: Brief | LogBrief) -> CameraEvent:
    """How the brief's style films its story."""
    if isinstance(brief, LogBrief):
        if brief.style.director == SERIES:
            return camera_event(brief)
        raise InputError(
            f"the {brief.style.name} style needs a demo and its map. Give the demo, or use --style thesis."
        )
    if brief.style.director == SERIES:
        return with_captioned_events(camera_event(brief), brief)
    return with_captioned_events(plan_of_shots(DIRECTORS[brief.style.director][0](brief), brief), brief)
