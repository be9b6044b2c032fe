"""`fragreel check`."""

from pathlib import Path
from typing import Annotated

import typer

from fragreel.core.errors import InputError
from fragreel.services.base.wording import counted
from fragreel.services.cli.terminal import eprint, printable


def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="Pattern files, camera files or folders. By default, the built-in ones."),
    ] = None,
    graph: Annotated[bool, typer.Option("--graph", help="Draw each pattern's automaton.")] = False,
    dot: Annotated[bool, typer.Option("--dot", help="Draw them for Graphviz: pipe this to `dot -Tsvg`.")] = False,
) -> None:
    """Check patterns and their examples, and camera files."""
    import fragreel.camera_series
    from fragreel.matcher.compile.library import is_pattern_file, pattern_files
    from fragreel.matcher.tools.graph import as_dot, as_text
    from fragreel.services.pipeline.checking import check_pattern_files
    from fragreel.services.pipeline.library import BUILT_IN

    paths = paths or [BUILT_IN, Path(fragreel.camera_series.__file__).parent]
    with_patterns = [
        path
        for path in paths
        if (any(map(is_pattern_file, path.rglob("*"))) if path.is_dir() else not _is_camera(path))
    ]
    patterns, errors = check_pattern_files(pattern_files(with_patterns))
    cameras: dict[Path, InputError | None] = {}
    if any(pattern.style for pattern in patterns) or any(map(_holds_cameras, paths)):
        from fragreel.services.pipeline.camera_checking import check_cameras  # slow to import

        cameras, unknown_styles = check_cameras(paths, patterns)
        errors += [*unknown_styles, *filter(None, cameras.values())]
    for pattern in patterns if graph or dot else ():
        print(printable(as_dot(pattern) if dot else as_text(pattern)))
    for error in errors:
        eprint(f"{error}\n")
    examples = sum(len(pattern.examples) for pattern in patterns)
    counts = {"pattern": len(patterns), "example": examples, "camera file": len(cameras)}
    summary = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    if errors:
        raise InputError(f"Found {counted(len(errors), 'mistake')}.")
    if not summary:
        raise InputError("there is no pattern or camera file here to check.", paths[0])
    (eprint if dot else print)(f"No mistakes in {summary}.")


def _is_camera(path: Path) -> bool:
    return path.suffix.lower() in (".xml", ".toml")


def _holds_cameras(path: Path) -> bool:
    return any(map(_is_camera, path.rglob("*") if path.is_dir() else [path]))
