"""Reads and writes cut files. Writing over a person's file keeps their comments, and all that has not changed."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Item, Table

from fragreel.core.errors import InputError
from fragreel.core.files import MEGABYTE, read_text, write_text
from fragreel.core.formats.tomlfile import TomlFile
from fragreel.services.pipeline.cuts.model import CUT_VERSION, Clip, Cut, CutTable

MAX_CUT_BYTES = MEGABYTE
_SECTION = re.compile(r"(?im)^(?:[ \t]*#.*\n)*[ \t]*\[\[?[ \t]*(clip|film|music)[ \t]*\]")
"""A heading, with the comments just above it."""
_APART = re.compile(r"\n\s*\n(?=(?:[ \t]*#.*+\s*+)++\Z)")
"""The blank lines before the comments at a section's end, which are not about it."""


@dataclass(frozen=True)
class CutFile:
    """A cut, and the `text` that it was read from."""

    path: Path
    text: str
    cut: Cut

    def error(self, message: str, *keys: str | int) -> InputError:
        """An error at the line of a key, such as `"clip", 2, "view"`, or of its section if the key is not there."""
        file = TomlFile(self.text, self.path)
        place, section = file.place_of(*keys), file.place_of(*keys[:-1])
        between = self.text.split("\n")[section.line or 0 : place.line or 0]
        return InputError(message, section if _SECTION.search("\n".join(between)) else place)


def parse_cut(text: str, path: Path) -> Cut:
    """`path` is where the text is, or will be."""
    file = TomlFile(text, path)
    table = file.table(CUT_VERSION)
    if isinstance(table.get("clip"), dict):
        raise InputError("start each clip with [[clip]], in two pairs of brackets.", file.place_of("clip"))
    return file.validated(table, Cut, path.parent)


def read_cut(path: Path) -> CutFile:
    text = read_text(path, MAX_CUT_BYTES)
    return CutFile(path, text, parse_cut(text, path))


def write_cut(path: Path, cut: Cut) -> None:
    """A file that is there must be a cut file, and keeps its comments."""
    write_text(path, cut_text(cut, path, read_text(path, MAX_CUT_BYTES) if path.exists() else ""))


def cut_text(cut: Cut, path: Path | None, earlier: str = "") -> str:
    """The text of a cut at `path`, as an edit of the `earlier` text there. A clip's comments move with it.

    With no `path`, it names files by absolute paths.
    """
    with suppress(TOMLKitError, LookupError, ValueError, AttributeError):
        text = _edited(cut, path, earlier)
        with suppress(InputError):
            if parse_cut(text, path or Path()) == cut:
                return text
    # The earlier text is not laid out in sections, so its comments can only be kept together.
    comments = re.findall(r"""(?m)^(?:[^#"'\n]|"[^"\n]*"|'[^'\n]*')*(#.*\n?)""", earlier)
    return _edited(cut, path, "".join(comments))


def _edited(cut: Cut, path: Path | None, earlier: str) -> str:
    old, headings = parse_cut(earlier, path or Path()), list(_SECTION.finditer(earlier))
    if old == cut and headings:
        return earlier
    edges = [*(found.start() for found in headings), len(earlier)]
    texts, apart = dict[tuple[str, int | None], str](), dict[tuple[str, int | None], list[str]]()
    for found, end in zip(headings, edges[1:], strict=True):
        key = (name := found[1].lower()), sum(name == other for other, _ in texts)
        texts[key], *apart[key] = _APART.split(earlier[found.start() : end], maxsplit=1)
    head, folder = earlier[: edges[0]].rstrip(), path and path.parent.resolve()
    sections = [head if re.search(r"(?im)^\s*version\b", head) else f"{head}\nversion = {CUT_VERSION}"]
    for name, before, after in (("film", old.film, cut.film), ("music", old.music, cut.music)):
        if after and ((text := texts.get((name, 0))) or _written(after, folder)):
            sections.append(_section(text or f"[{name}]", before if text else None, after, folder))
        sections += apart.pop((name, 0), ())
    for clip, index in zip(cut.clips, _origins(cut.clips, old.clips), strict=True):
        text, origin = ("[[clip]]", None) if index is None else (texts["clip", index], old.clips[index])
        sections.append(_section(text, origin, clip, folder))
        sections += apart.pop(("clip", index), ())
    sections += chain(*apart.values())  # those under clips that are gone
    return "\n\n".join(section.strip("\n") for section in sections) + "\n"


def _origins(clips: Sequence[Clip], earlier: Sequence[Clip]) -> list[int | None]:
    """For each clip, the earlier one that it is, or else that it was edited from."""
    pairs = [
        (new != old, -overlap / (max(new.end, old.end) - min(new.start, old.start)), index, origin)
        for index, new in enumerate(clips)
        for origin, old in enumerate(earlier)
        if (overlap := min(new.end, old.end) - max(new.start, old.start)) > 0 and new.demo == old.demo
    ]
    origins: dict[int, int] = {}
    for *_, index, origin in sorted(pairs):
        if index not in origins and origin not in origins.values():
            origins[index] = origin
    return [origins.get(index) for index in range(len(clips))]


def _section(text: str, before: CutTable | None, after: CutTable, folder: Path | None) -> str:
    if before == after:
        return text
    document = tomlkit.parse(text.rstrip() + "\n")
    (table,) = (one if isinstance(one, Table) else one[0] for one in document.values())
    old, new = _written(before, folder) if before else {}, _written(after, folder)
    spelt = {key.lower(): key for key in table}
    for key in old.keys() - new.keys():
        if isinstance(item := table.item(spelt[key]), Item) and item.trivia.comment:
            table.add(tomlkit.comment(item.trivia.comment.lstrip("# ")))
        del table[spelt[key]]
    for key, value in new.items():
        if old.get(key) != value:
            table[spelt.get(key, key)] = _item(value)
    return tomlkit.dumps(document)


def _item(value: object) -> object:
    """Tables within a section stay on one line."""
    if isinstance(value, list):
        (array := tomlkit.array()).extend(map(_item, value))
        return array
    if isinstance(value, Mapping):
        (table := tomlkit.inline_table()).update(value)
        return table
    return value


def _written(table: CutTable, folder: Path | None) -> dict[str, object]:
    """The keys that are not at their defaults."""

    def plain(value: object) -> object:
        if isinstance(value, Path):
            with suppress(ValueError):  # on another of Windows' drives
                value = Path(os.path.relpath(value, folder)) if folder else value
            return re.sub("^~", "./~", value.as_posix())
        if isinstance(value, tuple | list):
            return [plain(one) for one in value]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return {key: plain(value) for key, value in table.model_dump(by_alias=True, exclude_defaults=True).items()}
