"""Checks camera files without filming anything, for `fragreel check`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from fragreel.core.errors import InputError, Place, did_you_mean
from fragreel.core.events import Value
from fragreel.core.files import MAX_TEXT_BYTES, read_bytes
from fragreel.core.formats.markup import read_xml
from fragreel.core.schema import Schema
from fragreel.discourse.camera.modules.catalogue import module_call
from fragreel.discourse.camera.solver.compositions import read_shot
from fragreel.discourse.directors.editor import EditorSettings
from fragreel.discourse.directors.editor.takes.candidates import ROLES
from fragreel.discourse.directors.idioms.director import IdiomSettings
from fragreel.discourse.directors.idioms.idiomfile import load_idiom
from fragreel.discourse.directors.registry import settings_of
from fragreel.discourse.directors.series.actionfile import modifier_with, modifiers_of, read_modifier_file
from fragreel.discourse.directors.series.choosing import CAST_VARIABLES, GENERIC
from fragreel.discourse.directors.series.cues import Choice, Cue
from fragreel.discourse.directors.series.generator import SeriesSettings
from fragreel.discourse.directors.series.seriesfile import ACTORS, read_series
from fragreel.discourse.directors.series.staging import cast_for
from fragreel.discourse.files.entries import tag_of
from fragreel.discourse.files.library import SUFFIXES, Library, folded_name, kind_of
from fragreel.discourse.files.planfile import MAX_PLAN_BYTES, read_plans
from fragreel.discourse.files.styles import read_style
from fragreel.discourse.files.tomlfile import place_in
from fragreel.discourse.playback.rig import check_placed

_TRIAL_TIME = 1000.0
_TRIAL_CUE = Cue(_TRIAL_TIME, _TRIAL_TIME + 3, {name: name for name in ACTORS})
_KINDS_BY_ROOT = {
    "camera-actions": "series",
    "camera-action": "actions",
    "camera-modifier": "modifiers",
    "camera-events": "plans",
}


def camera_files(paths: Iterable[Path]) -> list[Path]:
    """The XML and TOML files among `paths`, and the camera files in those that are folders."""
    found = []
    for path in paths:
        if path.is_dir():
            visible = (one for one in path.rglob("*") if one.is_file() and one.name[0] != ".")
            found += sorted(filter(_is_camera_file, visible))
        elif path.suffix.casefold() in SUFFIXES.values():
            found.append(path)
    return found


def check_camera_files(
    paths: Iterable[Path], schema: Schema | None = None, patterns: Mapping[str, Collection[str]] | None = None
) -> dict[Path, InputError | None]:
    """Each camera file or plan among these files and folders, with its first error, or None if it has none.

    What a file names is looked for beside it and then among the built-in files, as with `--series`.
    `patterns` are those that a series can be named for, in lower case, each with the types of event that it films.
    """
    errors: dict[Path, InputError | None] = {}
    for path in camera_files(paths):
        try:
            kind, library = _kind(path), Library([folder_of(path)])
            if kind == "series":
                _check_series(path, library, schema or Schema(), patterns or {})
            else:
                _CHECKS[kind](path, library, schema or Schema())
            errors[path] = None
        except InputError as error:
            errors[path] = error
    return errors


def folder_of(path: Path) -> Path:
    """The folder that `--series` would name for a camera file."""
    return path.absolute().parents[path.absolute().parent.name.casefold() in SUFFIXES]


def _is_camera_file(path: Path) -> bool:
    """In a folder, XML that has no camera tags, such as a log, is skipped."""
    if path.suffix.casefold() != ".xml" or path.parent.name.casefold() in SUFFIXES:
        return kind_of(path) is not None
    try:
        return b"<camera-" in read_bytes(path, MAX_TEXT_BYTES).replace(b"\0", b"").lower()  # in UTF-16 too
    except InputError:
        return True


def _kind(path: Path) -> str:
    if path.suffix.casefold() == ".xml":
        root = tag_of(read_xml(path, MAX_PLAN_BYTES))
        return _KINDS_BY_ROOT.get(root) or kind_of(path) or "series"
    if kind := kind_of(path.absolute()):
        return kind
    raise InputError("put this file in a folder called styles, idioms or shots, which says what it is.", path)


def _check_series(path: Path, library: Library, schema: Schema, patterns: Mapping[str, Collection[str]]) -> None:
    series = read_series(path)
    variables: dict[str, Value] = {"type": "type", "ID": 0, "timestamp": _TRIAL_TIME}
    variables |= {name: name for name in CAST_VARIABLES}
    if not schema.events:
        variables = dict.fromkeys(series.variables, _TRIAL_TIME) | variables
    elif path.stem.casefold() not in GENERIC:
        variables |= _fields_of_its_events(path, schema, patterns)
    for cue in series.cues(variables):
        for choice in cue.choices:
            _check_choice(choice, cue, library, schema)


def _fields_of_its_events(path: Path, schema: Schema, patterns: Mapping[str, Collection[str]]) -> dict[str, Value]:
    first, _, rest = path.stem.partition(".")
    kind, _, focus = rest.partition(".")
    is_event, filmed = first.casefold() in schema.events, patterns.get(folded_name(first))
    if is_event and not (filmed and kind.casefold() in filmed):
        return _fields_of(first, rest, path, schema)
    if filmed is None:
        hint = did_you_mean(first, [*schema.events, *patterns]) or " If it is your pattern's, check the two together."
        usage = "a series is named for its event or its pattern, as in kill.killerName.xml or revenge.kill.xml"
        raise InputError(f'{usage}, and "{first}" is none.{hint}', path)
    if kind and kind.casefold() not in filmed:
        raise InputError(f'{first} films no "{kind}" event.{did_you_mean(kind, filmed, or_list=True)}', path)
    each = [
        _fields_of(one, focus, path, schema) for one in ([kind] if kind else filmed) if one.casefold() in schema.events
    ]
    if not each:  # another game's events, whose fields may be anything
        return dict.fromkeys(read_series(path).variables, _TRIAL_TIME)
    return {name: value for fields in each for name, value in fields.items()}


def _fields_of(kind: str, focus: str, path: Path, schema: Schema) -> dict[str, Value]:
    known = schema.events[kind.casefold()]
    if focus and focus.casefold() not in map(str.casefold, known.fields):
        raise InputError(f'"{kind}" has no field "{focus}" to focus on.{did_you_mean(focus, known.fields)}', path)
    return {name: name if field.kind is str else 0 for name, field in known.fields.items()}


def _check_choice(choice: Choice, cue: Cue, library: Library, schema: Schema) -> None:
    if choice.way == "file-name":
        modifiers_of(library.find("actions", choice.text, choice.place), cue, library)
    elif choice.way == "module":
        module_call(choice.text, cue.actors, choice.place)
    else:
        name, roles = cast_for(choice, list(cue.actors))
        path = library.find(f"{choice.way}s", name, choice.place)
        wanted = read_shot(path).actor if choice.way == "shot" else load_idiom(path, library, schema.events).actors
        if len(roles) < len(wanted):
            raise InputError(f"{name} needs {len(wanted)} actors, and is given {len(roles)}.", choice.place)


def _check_modifier(path: Path, library: Library, schema: Schema) -> None:
    entries = read_modifier_file(path)
    # An action may fill any blank, so each gets a value that every field accepts.
    modifier_with(entries, dict.fromkeys([*entries, "start-time", "end-time", *ACTORS], 1.0), Place(path))


def _check_style(path: Path, library: Library, schema: Schema) -> None:
    settings = settings_of(read_style(path))
    if isinstance(settings, SeriesSettings):
        filler = library.find("actions", settings.filler, place_in(path, settings.filler))
        modifiers_of(filler, Cue(0.0, 1.0, {"target": "target"}), library)
    elif isinstance(settings, IdiomSettings):
        place = place_in(path, settings.idiom)
        if len(load_idiom(library.find("idioms", settings.idiom, place), library, schema.events).actors) != 1:
            raise InputError("a style's idiom has one actor: the player whom the scene follows.", place)
    elif isinstance(settings, EditorSettings):
        _check_beats(settings, path, library, schema)


def _check_beats(settings: EditorSettings, path: Path, library: Library, schema: Schema) -> None:
    for kind in settings.beats if schema.events else ():
        if kind not in schema.events:
            hint = did_you_mean(kind, schema.events)
            raise InputError(f'beats are named for events, and "{kind}" is none.{hint}', place_in(path, "beats", kind))
    for beat in (*settings.beats.values(), settings.travel, settings.other):
        for name in beat.shots + beat.airborne_shots:
            library.find("shots", name, place_in(path, name))
        for name in beat.idioms:
            library.find("idioms", name, place_in(path, name))
        for name in beat.modules:
            module_call(name, ROLES, place_in(path, name))


def _check_plans(path: Path, library: Library, schema: Schema) -> None:
    for action in (action for plan in read_plans(path, schema) for action in plan.camera_actions):
        for pane in (action, *action.beside):
            check_placed(pane.modifiers, pane.place)


_CHECKS: dict[str, Callable[[Path, Library, Schema], object]] = {
    "actions": lambda path, library, schema: modifiers_of(path, _TRIAL_CUE, library),
    "modifiers": _check_modifier,
    "idioms": lambda path, library, schema: load_idiom(path, library, schema.events),
    "shots": lambda path, library, schema: read_shot(path),
    "styles": _check_style,
    "plans": _check_plans,
}
