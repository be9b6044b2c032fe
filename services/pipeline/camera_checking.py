"""Checks camera files together with the patterns that they are named for, and the styles that patterns name."""

from collections.abc import Sequence
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.discourse.checking import camera_files, check_camera_files, folder_of
from fragreel.discourse.files.library import Library, folded_name
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.compile.library import is_pattern_file
from fragreel.matcher.language.tree import steps
from fragreel.services.pipeline.checking import check_pattern_files
from fragreel.services.pipeline.library import load_patterns


def check_cameras(
    paths: Sequence[Path], patterns: Sequence[Pattern]
) -> tuple[dict[Path, InputError | None], list[InputError]]:
    """Each camera file with its first error, and an error for each `:style` that none of the folders holds."""
    folders = list(dict.fromkeys(map(folder_of, camera_files(paths))))
    checked = {Path(pattern.place.file).absolute() for pattern in patterns}
    beside = [path for folder in folders for path in folder.iterdir() if is_pattern_file(path) and path not in checked]
    filmed = {
        folded_name(pattern.name): _filmed_types(pattern)
        for pattern in (*load_patterns(), *check_pattern_files(beside)[0], *patterns)
    }
    errors = []
    for pattern in patterns:
        try:
            if pattern.style:
                library = Library([*folders, Path(pattern.place.file).parent])
                library.find("styles", str(pattern.style.value), pattern.style.place)
        except InputError as error:
            errors.append(error)
    return check_camera_files(paths, SCHEMA, filmed), errors


def _filmed_types(pattern: Pattern) -> list[str]:
    every = list(steps(pattern.body))
    return list(dict.fromkeys(step.type.casefold() for step in [step for step in every if not step.offscreen] or every))
