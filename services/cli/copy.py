"""`fragreel copy`: the built-in patterns and camera files to edit, and the colours for an editor."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from fragreel.core.files import replacing
from fragreel.services.cli.terminal import eprint, printable

_FOLDERS = {"patterns": "--patterns", "camera_series": "--series"}
_SUFFIXES = (".pattern", ".toml", ".xml")


def copy(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")]) -> None:
    """Copy out the built-in patterns and camera files, and colours for your editor. No file is replaced."""
    from fragreel.matcher.tools.editors import editor_files

    for name, flag in _FOLDERS.items():
        built_in = Path(str(resources.files(f"fragreel.{name}")))
        for original in sorted(path for path in built_in.rglob("*") if path.suffix in _SUFFIXES):
            _write(folder / name / original.relative_to(built_in), original.read_bytes())
        print(printable(f"{folder / name}: use it with {flag}"))
    for name, content in editor_files().items():
        _write(folder / "editors" / name, content)
    print(printable(f"{folder / 'editors'}: colours for .pattern files, as a VS Code extension and a TextMate bundle"))


def _write(target: Path, content: bytes) -> None:
    if not target.exists():
        with replacing(target) as draft:
            draft.write_bytes(content)
    elif target.read_bytes() != content:
        eprint(f"Kept your own {target}")
