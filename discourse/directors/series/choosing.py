"""Chooses the series for each event of a story, and fills it in (Dominguez 2010, Figure 3.7, step 1)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.core.events import Event, Value
from fragreel.core.narratives import Narrative
from fragreel.core.schema import Schema
from fragreel.core.stage import Stage
from fragreel.discourse.camera.casting import cast_of, focus_of, role_of, stand_in
from fragreel.discourse.directors.series.cues import Cue
from fragreel.discourse.directors.series.seriesfile import Series, read_series
from fragreel.discourse.files.library import BUILT_IN, Library, folded_name

CAST_VARIABLES = ("focusActor", "otherActor")
GENERIC = ("generic.pair", "generic")


def series_of_story(
    story: Narrative, events: Sequence[Event], schema: Schema, library: Library, stage: Stage | None
) -> list[tuple[Series, list[Cue]]]:
    """The series and cues of each of a story's events. `events` are the whole match's."""
    with_players = [event for event in story.events if event.roles] or events
    return [
        series_for(event, story, schema, library, stage, stand_in(event.timestamp, with_players, stage))
        for event in story.events
    ]


def named_for(pattern: str, library: Library, schema: Schema) -> list[Path]:
    """The series that carry a pattern's name. If an event has that name too, `NAME` and `NAME.FOCUS` are its own."""
    is_taken = pattern.casefold() in (*schema.events, *GENERIC)
    parts = ((name.split("."), path) for name, path in library.files("series").items())
    return [
        path
        for (first, *rest), path in parts
        if first == folded_name(pattern) and (not is_taken or (rest and rest[0] in schema.events))
    ]


def series_for(
    event: Event, narrative: Narrative, schema: Schema, library: Library, stage: Stage | None, anyone: str | None
) -> tuple[Series, list[Cue]]:
    """The first series that fits, with its cues.

    Those named for the pattern come first: `PATTERN.TYPE.FOCUS`, `PATTERN.TYPE` and `PATTERN`. Then come `TYPE.FOCUS`
    and `TYPE`, and then `generic.pair` and `generic`; within each of these pairs, a designer's own come first.
    A series does not fit if it needs a field that this event leaves out, or an actor that the recording lacks.
    """
    focus = focus_of(event, narrative, schema)
    cast = cast_of(event, focus, stage) or [name for name in [anyone] if name]
    variables: dict[str, Value] = event.flat() | dict(zip(CAST_VARIABLES, cast, strict=False))
    own = named_for(narrative.pattern, library, schema)
    for path in _candidates(event, focus, library, own):
        series, is_for_any = read_series(path), path in own and "." not in path.stem
        declared = [
            name for kind, one in schema.events.items() if is_for_any or kind == event.type for name in one.fields
        ]
        left_out = {name.casefold() for name in (*declared, *CAST_VARIABLES)} - {name.casefold() for name in variables}
        if not series.variables & left_out:
            cues = series.cues(variables)
            if stage and all(stage.actor(actor) for cue in cues for actor in cue.actors.values()):
                return series, cues
            if not stage and (path not in own or all(cue.action_file for cue in cues)):
                return series, cues
    raise InputError(f"there is nobody to film at the {event.type} at {event.timestamp:g} s.")


def _candidates(event: Event, focus: str | None, library: Library, own: Sequence[Path]) -> Iterator[Path]:
    specific = (f"{event.type}.{focus}", f"{event.type}.{role_of(event, focus)}Name", event.type)
    files, by_ending = library.files("series"), {path.stem.casefold().partition(".")[2]: path for path in own}
    yield from (by_ending[name] for name in dict.fromkeys(map(str.casefold, (*specific, ""))) if name in by_ending)
    for names in (specific, GENERIC):
        paths = [files[name] for name in dict.fromkeys(map(str.casefold, names)) if name in files]
        yield from sorted(paths, key=lambda path: path.is_relative_to(BUILT_IN))
