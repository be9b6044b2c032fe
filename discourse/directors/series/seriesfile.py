"""Reads a camera action series (Dominguez 2010, Figures A.3 to A.5), in the thesis's long form or with attributes."""

from dataclasses import dataclass
from pathlib import Path

from fragreel.core.errors import InputError, Place
from fragreel.core.formats.markup import Element, place_of
from fragreel.discourse.directors.series.cues import PRIMARY, WAYS, Choice, Cue
from fragreel.discourse.directors.series.variables import Variables, filled, instant, variables_in
from fragreel.discourse.files.entries import Entries, check_names, children, entries_of, only_children, read_root

ACTORS = ("target", "target2", "target3", "target4")
_TIMES = ("start-time", "end-time")
_KNOWN = (*WAYS, *_TIMES, "transition-end-time", "must-include-timestamp", "importance", "speed", *ACTORS)


@dataclass(frozen=True)
class _Template:
    entries: Entries
    choices: tuple[Choice, ...]
    place: Place

    def cue(self, variables: Variables) -> Cue:
        entries = self.entries
        start, end = (instant(entries[name], variables) for name in _TIMES)
        transition_end, must_include = (
            instant(entries[name], variables) if name in entries else None
            for name in ("transition-end-time", "must-include-timestamp")
        )
        importance = entries["importance"].number(0, PRIMARY) if "importance" in entries else None
        if end <= start:
            raise entries["end-time"].error("should come after start-time.")
        if importance == PRIMARY and must_include is None:
            raise InputError("a primary action (importance 10) needs a must-include-timestamp.", self.place)
        if must_include is not None and not start <= must_include <= end:
            raise entries["must-include-timestamp"].error("should lie between start-time and end-time.")
        actors = {name: filled(entries[name], variables).text for name in ACTORS if name in entries}
        kept = must_include if importance in (None, PRIMARY) else None
        speed = entries["speed"].number(0.05, 4) if "speed" in entries else None
        return Cue(start, end, actors, kept, transition_end, self.choices, speed)


@dataclass(frozen=True)
class Series:
    path: Path
    templates: tuple[_Template, ...]

    @property
    def variables(self) -> set[str]:
        """The lower-case names of the variables that it uses."""
        entries = (entry for template in self.templates for entry in template.entries.values())
        return {name.casefold() for entry in entries for name in variables_in(entry)}

    def cues(self, variables: Variables) -> list[Cue]:
        cues = [template.cue(variables) for template in self.templates]
        if not any(cue.primary for cue in cues):
            raise InputError("a series needs a primary action: give one a must-include-timestamp.", self.path)
        return cues


def read_series(path: Path) -> Series:
    root = read_root(path, "camera-actions")
    return Series(path, tuple(_template(element, path) for element in only_children(root, ("camera-action",), path)))


def _template(element: Element, path: Path) -> _Template:
    place, entries = place_of(element, path), entries_of(element, path, but=("alternative",))
    check_names(entries, _KNOWN, (*_TIMES, "target"), place)
    offers = [entries]
    for alternative in children(element, "alternative", path):
        offers.append(entries_of(alternative, path))
        check_names(offers[-1], WAYS, (), place_of(alternative, path))
    choices = tuple(Choice(way, offer[way].text, offer[way].place) for offer in offers for way in WAYS if way in offer)
    if not choices:
        raise InputError(f"this action does not say how to film. Give it one of: {', '.join(WAYS)}.", place)
    return _Template(entries, choices, place)
