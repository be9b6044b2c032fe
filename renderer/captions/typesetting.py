"""Sets text in Barlow Semi Condensed (SIL Open Font License), on slanted plates. What is set once is cached."""

import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from fragreel.core.geometry import Vec3
from fragreel.renderer.base.pixels import Image, Size

Colour = tuple[int, int, int, int]

WHITE: Colour = (255, 255, 255, 255)
GREY: Colour = (184, 191, 204, 255)
INK: Colour = (16, 17, 22, 255)
PANEL: Colour = (12, 14, 20, 214)
ACCENT: Colour = (255, 190, 46, 255)
LIGHT: Colour = (238, 241, 246, 240)
MUTED: Colour = (44, 49, 61, 224)
CLEAR: Colour = (0, 0, 0, 0)
RED: Colour = (218, 48, 48, 255)

SLANT = 0.16
PADDING = 0.36
"""How far a plate's top leans past its bottom, and the room on each side of its text, as shares of its height."""

OVERSAMPLING = 3
LONGEST_TEXT = 200
_CAPITAL_HEIGHT = 0.7


class Cell(NamedTuple):
    """One stretch of a plate. `size` is its type's and `width` its least width, as shares of the plate's height."""

    text: str
    ink: Colour = WHITE
    fill: Colour = PANEL
    face: str = "SemiBold"
    size: float = 0.68
    width: float = 0.0


@dataclass(frozen=True)
class Sprite:
    """`colour` is already multiplied by opacity, and `through` is how much shows from behind. Both are RGBA."""

    colour: Image
    through: Image

    @property
    def width(self) -> int:
        return int(self.colour.shape[1])

    @property
    def height(self) -> int:
        return int(self.colour.shape[0])

    @property
    def size(self) -> Size:
        return self.width, self.height

    def draw(self, frame: Image, left: float, top: float, opacity: float = 1.0, reveal: float = 1.0) -> None:
        """Draw on an RGB or RGBA frame, wherever it falls. `reveal` is the share to show, from the left."""
        x, y = round(left), round(top)
        columns = slice(max(-x, 0), min(round(self.width * reveal), frame.shape[1] - x))
        rows = slice(max(-y, 0), min(self.height, frame.shape[0] - y))
        if opacity <= 0 or columns.stop <= columns.start or rows.stop <= rows.start:
            return
        behind = frame[y + rows.start : y + rows.stop, x + columns.start : x + columns.stop]
        part = rows, columns, slice(frame.shape[2])
        over = cv2.add(cv2.multiply(behind, self.through[part], scale=1 / 255), self.colour[part])
        behind[:] = over if opacity >= 1 else cv2.addWeighted(over, opacity, behind, 1 - opacity, 0)


def sprite_of(drawing: Pillow.Image) -> Sprite:
    """A sprite from an RGBA drawing made at `OVERSAMPLING` times its size."""
    pixels = np.asarray(drawing.convert("RGBa").reduce(OVERSAMPLING))
    return Sprite(pixels, np.repeat(255 - pixels[..., 3:], 4, axis=-1))


def column(sprites: Sequence[Sprite], gap: int, across: float = 0.5) -> Sprite:
    """One under another, from flush left (0) to flush right (1)."""
    width, tops = max(one.width for one in sprites), np.cumsum([0, *(one.height + gap for one in sprites)]).tolist()
    places = [(round(across * (width - one.width)), top) for one, top in zip(sprites, tops, strict=False)]
    return _assembled(sprites, places, (width, tops[-1] - gap))


def row(sprites: Sequence[Sprite], gap: int, down: float = 0.5) -> Sprite:
    """Side by side, from level tops (0) to level bottoms (1)."""
    height, lefts = max(one.height for one in sprites), np.cumsum([0, *(one.width + gap for one in sprites)]).tolist()
    places = [(left, round(down * (height - one.height))) for one, left in zip(sprites, lefts, strict=False)]
    return _assembled(sprites, places, (lefts[-1] - gap, height))


def _assembled(sprites: Sequence[Sprite], places: Sequence[tuple[int, int]], size: Size) -> Sprite:
    colour = np.zeros((size[1], size[0], 4), np.uint8)
    for one, (left, top) in zip(sprites, places, strict=True):
        colour[top : top + one.height, left : left + one.width] = one.colour
    return Sprite(colour, np.repeat(255 - colour[..., 3:], 4, axis=-1))


def fitted(sprite: Sprite, room: Size) -> Sprite:
    """Made smaller, if it must be."""
    if (scale := min(room[0] / sprite.width, room[1] / sprite.height)) >= 1:
        return sprite
    size = max(int(sprite.width * scale), 1), max(int(sprite.height * scale), 1)
    colour = np.asarray(cv2.resize(sprite.colour, size, interpolation=cv2.INTER_AREA), np.uint8)
    return Sprite(colour, np.repeat(255 - colour[..., 3:], 4, axis=-1))


def opaque(colour: Vec3, whiteness: float = 0.0) -> Colour:
    red, green, blue = (round(255 * (part + (1 - part) * whiteness)) for part in colour)
    return red, green, blue, 255


def ink_on(fill: Colour) -> Colour:
    """Dark or white, whichever reads better."""
    return INK if 0.299 * fill[0] + 0.587 * fill[1] + 0.114 * fill[2] > 140 else WHITE


@cache
def _font(face: str, pixels: int) -> ImageFont.FreeTypeFont:
    name = resources.files("fontpkg_barlow_semi_condensed") / "files" / f"BarlowSemiCondensed-{face}.ttf"
    return ImageFont.truetype(io.BytesIO(name.read_bytes()), max(pixels, 1), layout_engine=ImageFont.Layout.BASIC)


def _font_of(cell: Cell, height: int) -> ImageFont.FreeTypeFont:
    return _font(cell.face, round(cell.size * height * OVERSAMPLING))


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text[:LONGEST_TEXT]))


def cell_width(cell: Cell, height: int) -> float:
    """In pixels, on a plate of this height."""
    text = _font_of(cell, height).getlength(_one_line(cell.text)) / OVERSAMPLING
    return max(cell.width * height, text + 2 * PADDING * height if cell.text else 0)


def shortened(cell: Cell, height: int, room: float) -> Cell:
    """The cell, with as much of its text as fits in `room` pixels."""
    text = cell.text[:LONGEST_TEXT]
    while len(text) > 1 and cell_width(cell, height) > room:
        text = text[:-1]
        cell = cell._replace(text=text.rstrip() + "\u2026")
    return cell


@lru_cache(256)
def plate(cells: tuple[Cell, ...], height: int) -> Sprite:
    """Cells side by side, `height` pixels tall."""
    tall = height * OVERSAMPLING
    widths, lean = [cell_width(cell, height) * OVERSAMPLING for cell in cells], SLANT * tall
    drawing = Pillow.new("RGBA", (int(sum(widths) + lean) + 1, tall))
    pen, left = ImageDraw.Draw(drawing), 0.0
    for cell, width in zip(cells, widths, strict=True):
        pen.polygon([(left + lean, 0), (left + lean + width, 0), (left + width, tall), (left, tall)], cell.fill)
        font = _font_of(cell, height)
        baseline = (tall + _CAPITAL_HEIGHT * font.size) / 2
        pen.text((left + (width + lean) / 2, baseline), _one_line(cell.text), cell.ink, font, anchor="ms")
        left += width
    return sprite_of(drawing)


def wrapped(cell: Cell, height: int, room: float, most_lines: int) -> list[Cell]:
    """The cell's words on the fewest lines that fit in `room` pixels, of lengths as even as can be."""
    words = _one_line(cell.text).split()

    def lines_within(width: float) -> list[Cell]:
        lines: list[Cell] = []
        for word in words:
            if lines and cell_width(longer := cell._replace(text=f"{lines[-1].text} {word}"), height) <= width:
                lines[-1] = longer
            else:
                lines.append(cell._replace(text=word))
        return lines

    lines = lines_within(room)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [cell._replace(text=" ".join(line.text for line in lines[most_lines - 1 :]))]
    elif len(lines) > 1:
        narrower = (lines_within(room * share) for share in np.linspace(0.5, 1, 11))
        lines = next(even for even in narrower if len(even) == len(lines))
    return [shortened(line, height, room) for line in lines]
