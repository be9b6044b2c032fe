"""Configstrings: the server's table of names for models, sounds, skins, lights and mod state."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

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
TITLE, SKY, SKY_AXIS, SKY_SPEED = 0, 2, 3, 4


class Skin(NamedTuple):
    """A slot's `NAME\\MODEL/SKIN`. All three come from the player, so check them before building a path."""

    name: str
    model: str
    skin: str


@dataclass(frozen=True, eq=False)
class ConfigStrings:
    """The table at one frame. Frames share one object until a string changes, so `is` tells whether any has."""

    layout: Layout
    table: Mapping[int, str]

    def get(self, index: int) -> str:
        return self.table.get(index, "")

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

    def skin(self, slot: int) -> Skin | None:
        name, _, look = self.get(self.layout.skins + slot).partition("\\")
        model, _, skin = look.replace("\\", "/").partition("/")
        return Skin(name, model, skin) if name else None

    @cached_property
    def carried_weapons(self) -> tuple[str, ...]:
        """The file, within a player model's folder, for each value of `Entity.skin >> 8`."""
        names = (self.table[index] for index in sorted(self.table) if self.layout.models < index < self.layout.sounds)
        return ("weapon.md2", *(name[1:] for name in names if name.startswith("#")))
