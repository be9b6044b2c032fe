"""Whose cameras film a story: those of `--style`, else those that a designer wrote for it, else the default ones."""

from dataclasses import dataclass, replace
from pathlib import Path

from fragreel.core.narratives import Narrative
from fragreel.core.stage import Stage
from fragreel.discourse.camera.casting import pawns_of
from fragreel.discourse.directors.idioms.idiomfile import load_idiom
from fragreel.discourse.directors.registry import SERIES, style_named
from fragreel.discourse.directors.series.choosing import named_for, series_of_story
from fragreel.discourse.files.library import Library, is_designers
from fragreel.discourse.files.styles import Style
from fragreel.logger.schema import SCHEMA
from fragreel.services.pipeline.library import built_in_files
from fragreel.services.pipeline.sources import Source

DEFAULT_STYLE, STAGELESS_STYLE, IDIOM_STYLE = "highlight", "thesis", "idioms"


@dataclass(frozen=True)
class StoryCameras:
    """`reason` says which cameras these are and why. It is `notable` if a designer's own were used or passed over."""

    style: Style
    library: Library
    reason: str
    notable: bool = False


def story_cameras(
    story: Narrative, source: Source, stage: Stage | None, asked: str | None, series: Path | None
) -> StoryCameras:
    """`asked` and `series` are `--style` and `--series`. With no `stage`, only series can film."""
    is_new = bool(story.pattern_file) and story.pattern.casefold() not in built_in_files()
    library = library_for(story.pattern_file, series)
    has_own = any(map(is_designers, library.files("series").values()))
    fitting = series_of_story(story, source.events, SCHEMA, library, stage) if has_own else []
    used = list(dict.fromkeys(one.path for one, _ in fitting))
    own, named = [path for path in used if is_designers(path)], named_for(story.pattern, library, SCHEMA)
    idiom = written = _own_idiom(story.pattern, library, is_new)
    no_idiom = _obstacle(idiom, story, stage, library) if idiom else ""
    default = style_named(DEFAULT_STYLE, library)
    if story.style and not asked:
        library.find("styles", story.style, story.pattern_file or None)

    if asked:
        style, why = style_named(asked, library), f"the {asked} style, as asked for"
    elif story.style and (stage or style_named(story.style, library).director == SERIES):
        style, why = style_named(story.style, library), f"the {story.style} style, which the pattern names"
    elif own and (is_new or set(own) & set(named)):
        style, why = style_named(STAGELESS_STYLE, library), f"the series that were written for {story.pattern}"
    elif idiom and not no_idiom:
        style = style_named(IDIOM_STYLE, library)
        style = replace(style, settings={**style.settings, "idiom": idiom.stem})
        why, idiom = f"the idiom {idiom}, which was written for {story.pattern}", None
    elif source.replay is None and default.director != SERIES:
        style, why = style_named(STAGELESS_STYLE, library), f"the {STAGELESS_STYLE} style, as a log has no map"
    else:
        style, why = default, f"the {DEFAULT_STYLE} style, which is the default"

    notes = [f"Filmed by {why}"]
    if own and style.director == SERIES:
        notes[0] += f": {', '.join(str(path) if path in own else f'the built-in {path.name}' for path in used)}"
    elif own:
        fate = "is only offered to the editor" if style.director == "editor" else "is not used"
        remedy = "leave out --style" if asked else "remove :style" if story.style else ""
        rename = "" if is_new or own[0] in named else f"name it {story.pattern}.{own[0].name}"
        notes += [f"{own[0]} {fate}", f"To have it win, {' and '.join(filter(None, (remedy, rename)))}"]
    notes += [f"{path} is not used: no event here has all that it needs" for path in named if path not in used]
    if idiom and not any(choice.way == "idiom" for _, cues in fitting for cue in cues for choice in cue.choices):
        notes.append(f"{idiom} is not used{no_idiom}")
    return StoryCameras(style, library, ". ".join(notes) + ".", bool(own or named or written or story.style))


def library_for(pattern_file: str | Path, series: Path | None) -> Library:
    """The camera files of `--series`, then those beside the pattern, and then the built-in ones."""
    beside = [Path(pattern_file).parent] if Path(pattern_file).is_file() else []
    return Library([*filter(None, [series]), *beside])


def _own_idiom(pattern: str, library: Library, is_new: bool) -> Path | None:
    """The library has a pattern and an idiom that are both called `chase`, and neither is written for the other."""
    path = library.named("idioms", pattern)
    return path if path and is_designers(path) and (is_new or not Library().named("idioms", pattern)) else None


def _obstacle(idiom: Path, story: Narrative, stage: Stage | None, library: Library) -> str:
    """Why an idiom cannot film a story, or nothing."""
    if stage is None:
        return ": it needs the demo and its map"
    actors, pawns = load_idiom(idiom, library, SCHEMA.events).actors, [*filter(stage.actor, pawns_of(story.events))]
    return f": it has {len(actors)} actors, and the story has {len(pawns)}" if len(actors) > max(len(pawns), 1) else ""
