"""Configstrings: the server's table of names for models, sounds, skins, lights and mod state."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from fragreel.quake2.state.text import plain

SLOT_WIDTH = 64
"""Characters stored for each index. Longer status bars and general strings run on into the next indexes."""


class Layout(NamedTuple):
    """The first index of each range of the table."""

    max_clients: int
    checksum: int
    models: int
    sounds: int
    images: int
    lights: int
    items: int
    skins: int
    general: int
    end: int
    max_entities: int


CLASSIC = Layout(30, 31, 32, 288, 544, 800, 1056, 1312, 1568, 2080, 1024)
EXTENDED = Layout(60, 61, 62, 8254, 10302, 12350, 12606, 12862, 13118, 13630, 8192)
TITLE, SKY, SKY_AXIS, SKY_SPEED, STATUS_BAR = 0, 2, 3, 4, 5


class Skin(NamedTuple):
    """A slot's `NAME\\MODEL/SKIN`. All three come from the player, so check them before building a path."""

    name: str
    model: str
    skin: str


@lru_cache(1024)
def _skin(text: str) -> Skin | None:
    name, _, look = text.partition("\\")
    model, _, skin = look.replace("\\", "/").partition("/")
    return Skin(name, model, skin) if name else None


@dataclass(frozen=True, eq=False)
class ConfigStrings:
    """The table at one frame. Frames share one object until a string changes, so `is` tells whether any has."""

    layout: Layout
    settled: Mapping[int, str]
    recent: Mapping[int, str] = field(default_factory=dict)

    @property
    def table(self) -> dict[int, str]:
        return {**self.settled, **self.recent}

    def get(self, index: int) -> str:
        return self.recent[index] if index in self.recent else self.settled.get(index, "")

    def model(self, index: int) -> str:
        return self.get(self.layout.models + index) if index else ""

    def sound(self, index: int) -> str:
        return self.get(self.layout.sounds + index) if index else ""

    def image(self, index: int) -> str:
        return self.get(self.layout.images + index) if index else ""

    def light_style(self, index: int) -> str:
        return self.get(self.layout.lights + index)

    def general(self, index: int) -> str:
        return self.get(self.layout.general + index)

    def general_text(self, index: int) -> str:
        return plain(self.general(index)).strip()

    def skin(self, slot: int) -> Skin | None:
        return _skin(self.get(self.layout.skins + slot))

    @cached_property
    def carried_weapons(self) -> tuple[str, ...]:
        """The file, within a player model's folder, for each value of `Entity.skin >> 8`."""
        first, end = self.layout.models, self.layout.sounds
        marked = sorted(pair for pair in self.table.items() if pair[1][:1] == "#" and first < pair[0] < end)
        return ("weapon.md2", *(name[1:] for _, name in marked))


class ConfigStore:
    """The table as a demo writes it."""

    # Snapshots share `_settled` and copy only the few strings that keep changing, such as a match clock.
    _MOST_RECENT = 24

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._runs: dict[int, bytes] = {}  # the characters of the two ranges whose strings run on, by first index
        self._settled: dict[int, str] = {}
        self._recent: dict[int, str] = {}
        self._snapshot: ConfigStrings | None = None

    def fork(self) -> Self:
        twin = copy(self)
        twin._runs, twin._recent = dict(self._runs), dict(self._recent)
        return twin

    def set(self, index: int, text: str) -> None:
        """Raises `IndexError` for an index outside the table."""
        layout = self.layout
        if index >= layout.end:
            raise IndexError(index)
        self._snapshot = None
        base, end = (layout.general, layout.end) if index >= layout.general else (STATUS_BAR, layout.max_clients - 1)
        if not base <= index < end:
            self._recent[index] = text[: SLOT_WIDTH - 1]
            return
        start, run = (index - base) * SLOT_WIDTH, self._runs.get(base, b"")
        data = text.encode("latin-1")[: (end - index) * SLOT_WIDTH - 1] + b"\0"
        run = self._runs[base] = run[:start].ljust(start, b"\0") + data + run[start + len(data) :]
        first = (run.rfind(0, 0, start) + SLOT_WIDTH) // SLOT_WIDTH
        for touched in range(min(first, index - base), (start + len(data) - 1) // SLOT_WIDTH + 1):
            at = touched * SLOT_WIDTH
            self._recent[base + touched] = run[at : run.index(0, at)].decode("latin-1")

    def snapshot(self) -> ConfigStrings:
        if self._snapshot is None:
            if len(self._recent) > self._MOST_RECENT:
                self._settled, self._recent = self._settled | self._recent, {}
            self._snapshot = ConfigStrings(self.layout, self._settled, dict(self._recent))
        return self._snapshot
