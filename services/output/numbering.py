"""The numbers in an output folder's file names. A story keeps its own for good, so that no other takes its files."""

import re
from collections.abc import Iterable, Mapping
from itertools import count

from fragreel.core.events import Value
from fragreel.services.output.listing import Highlight
from fragreel.services.output.manifest import OutputFile, digest_of

_NUMBER = re.compile("[0-9]{2,6}")


def story_key(request: str, pattern: str, events: Iterable[Mapping[str, Value]]) -> str:
    """The same for one story from run to run, whatever its rank. Event IDs would not do: they shift with a map."""
    marks = [
        (event.get("type"), event.get("timestamp"), sorted(str(event[key]) for key in event if key.endswith("Pawn")))
        for event in events
    ]
    return digest_of(request, pattern, marks)


def number_of(name: str) -> str:
    """Such as `01`. A name that has none, as when a person has changed it, stands for itself."""
    return number if _NUMBER.fullmatch(number := name.partition("-")[0]) else name


def entry_number(highlight: Highlight) -> str:
    return number_of(highlight.video or highlight.track or highlight.plan or "")


class Numbering:
    """The manifest knows of files that a killed run never listed, and the listing of those from before it kept keys."""

    def __init__(self, files: Iterable[OutputFile], listed: Iterable[Highlight]) -> None:
        held = {(number_of(file.name), file.story) for file in files}
        for one in listed:  # a clip's key has no events
            held |= {(entry_number(one), story_key(one.request, one.pattern, e)) for e in (one.events, ())}
        self._held = sorted((number, key) for number, key in held if _NUMBER.fullmatch(number))
        self._given: set[str] = set()
        taken = {number for number, _ in held}
        self._free = (text for number in count(1) if (text := f"{number:02d}") not in taken)

    def own_number(self, key: str) -> str | None:
        """The number that this story has in the folder."""
        return self.inherited(number for number, held_by in self._held if held_by == key)

    def inherited(self, numbers: Iterable[str]) -> str | None:
        """The first of these that no story of this run has been given."""
        if number := next((one for one in numbers if one not in self._given and _NUMBER.fullmatch(one)), None):
            self._given.add(number)
        return number

    def free_number(self) -> str:
        return next(self._free)
