"""How each caption looks. Heights are in pixels."""

import cmath
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from PIL import Image as Pillow
from PIL import ImageDraw

from fragreel.core.events import Event
from fragreel.core.geometry import Vec3
from fragreel.quake2.mods.registry import team_colour
from fragreel.renderer.captions.callouts import Statistic
from fragreel.renderer.captions.match import LOW_HEALTH, Side
from fragreel.renderer.captions.typesetting import (
    ACCENT,
    CLEAR,
    GREY,
    INK,
    LIGHT,
    MUTED,
    OVERSAMPLING,
    PANEL,
    RED,
    SLANT,
    WHITE,
    Cell,
    Colour,
    Sprite,
    cell_width,
    column,
    ink_on,
    opaque,
    plate,
    shortened,
    sprite_of,
    wrapped,
)

_KILL: Colour = (255, 24, 24, 255)
_SHADOW: Colour = (0, 0, 0, 170)
_FALLEN: Colour = (72, 77, 90, 255)
_PIP_HEIGHT, _PIP_STEP = 0.32, 1.7  # shares of the score's height, and of their own

LONGEST_NAME = 6.0
"""In heights of its plate."""

_MEANS = {"telefrag": "telefrag", "falling": "fell", "water": "drowned", "crush": "crushed", "lava": "lava"}
_MEANS |= {"slime": "slime", "handgrenade": "grenade", "handgrenade_splash": "grenade", "held_grenade": "grenade"}
_MEANS |= {"thrown_knife": "thrown knife", "kick": "kick", "punch": "punch", "glass": "glass"}
_PUSHES = ("falling", "hazard")
_FLAG_NEWS = {"flagpickup": "takes the flag", "flagreturning": "returns the flag", "flagscore": "captures"}


def _team_colour(team: object, otherwise: Colour, whiteness: float = 0.0) -> Colour:
    return opaque(colour, whiteness) if (colour := team_colour(team)) else otherwise


def _edge(colour: Colour) -> Cell:
    return Cell("", fill=colour, width=0.17)


def _name(name: object, height: int, ink: Colour = WHITE) -> Cell:
    return shortened(Cell(str(name or "?"), ink), height, LONGEST_NAME * height)


def title(text: str, height: int, room: float, most_lines: int, accent: Colour = ACCENT) -> list[Sprite]:
    """One plate for each line."""
    lines = wrapped(Cell(text, face="BoldItalic", size=0.72), height, room - height / 2, most_lines)
    return [plate((_edge(accent), line), height) for line in lines]


def badge(text: str, height: int, accent: Colour = ACCENT) -> Sprite:
    return plate((shortened(Cell(text.upper(), ink_on(accent), accent, "Bold"), height, 16 * height),), height)


def remark(text: str, height: int, room: float, accent: Colour = ACCENT) -> Sprite:
    """A story's own words for an event."""
    lines = wrapped(Cell(text, ink_on(accent), accent, "ExtraBoldItalic", 0.72), height, room - height / 2, 2)
    return column([plate((line,), height) for line in lines], height // 12)


def _figure_cells(figures: Sequence[Statistic]) -> Iterator[Cell]:
    for number, unit in figures:
        yield from (Cell(number, INK, LIGHT, "ExtraBoldItalic", 0.86), Cell(unit, face="BoldItalic", size=0.56))


def callout(figures: Sequence[Statistic], height: int) -> Sprite:
    return plate(tuple(_figure_cells(figures)), height)


def replay(figures: Sequence[Statistic], height: int, accent: Colour = ACCENT) -> Sprite:
    return plate((Cell("REPLAY", ink_on(accent), accent, "ExtraBoldItalic", 0.76), *_figure_cells(figures)), height)


@lru_cache(32)
def score(sides: tuple[Side, ...], progress: str, height: int, room: float, fills: tuple[Colour, ...] = ()) -> Sprite:
    """Two sides face each other across the clock or the round; more follow it. Names give way to fit the `room`."""

    def points(side: Side) -> Cell:
        fill = fills[sides.index(side)] if fills else _team_colour(side.key, LIGHT)
        return Cell(str(side.score), ink_on(fill), fill, "Bold", 0.8, width=1.3 if is_pair else 1)

    def width(*cells: Cell) -> float:
        return sum(cell_width(cell, height) for cell in cells)

    is_pair = len(sides) == 2
    middle = Cell(progress, WHITE, MUTED, "Medium", 0.58 if is_pair else 0.5, width=1.9 if progress else 0.1)
    names = [_name(side.name, height) if is_pair else _name(side.name, height)._replace(size=0.58) for side in sides]
    room -= width(middle, *map(points, sides)) + SLANT * height
    for done, index in enumerate(sorted(range(len(names)), key=lambda index: width(names[index]))):
        names[index] = shortened(names[index], height, room / (len(names) - done))
        room -= width(names[index])
    blocks = [(name, points(side)) for name, side in zip(names, sides, strict=True)]
    parts = [blocks[0], (middle,), blocks[1][::-1]] if is_pair else [(middle,), *blocks]
    top = plate(tuple(chain(*parts)), height)
    if not any(side.alive for side in sides):
        return top
    counts = [sides[0], None, sides[1]] if is_pair else [None, *sides]
    pips = (cell for side, part in zip(counts, parts, strict=True) for cell in _pips(side, width(*part), height))
    return column((top, plate(tuple(pips), _pip_height(height))), max(height // 14, 1), across=0)


def _pip_height(height: int) -> int:
    return max(round(_PIP_HEIGHT * height), 1)


def _pips(side: Side | None, width: float, height: int) -> Iterator[Cell]:
    """A row so many pixels wide, with a mark for each of the side's players, lit while they live."""
    room = width / _pip_height(height)
    living, started = side.alive if side and side.alive else (0, 0)
    step = min(_PIP_STEP, 0.9 * room / max(started, 1))
    margin = Cell("", fill=CLEAR, width=(room - started * step) / 2)
    yield margin
    for index in range(started):
        fill = _team_colour(side.key, WHITE, 0.3) if side and index < living else _FALLEN
        rim = Cell("", fill=PANEL, width=0.14 * step)
        yield from (rim, Cell("", fill=fill, width=0.72 * step), rim)
    yield margin


@lru_cache(32)
def news(event: Event, in_story: bool, height: int, accent: Colour = ACCENT) -> Sprite:
    """A row of the feed. The story's own stand out."""

    def name(role: str) -> Cell:
        return _name(event.get(f"{role}Name"), height, _team_colour(event.get(f"{role}TeamColor"), WHITE, 0.45))

    is_push = event.type == "kill" and event.get("damagetype") in _PUSHES
    means = "pushed" if is_push else _MEANS.get(str(event.get("damagetype")))
    weapon = str(event.get("weapon") or "").removesuffix(" Launcher")
    deed = _FLAG_NEWS.get(event.type) or means or (weapon or "frags" if event.type == "kill" else "self-frag")
    ink, fill = (ink_on(accent), accent) if in_story else (GREY, MUTED)
    how = [Cell(deed.upper(), ink, fill, "Bold", 0.54)]
    if event.get("location") == "head":
        how.append(Cell("HEADSHOT", WHITE, RED if in_story else MUTED, "BoldItalic", 0.54))
    return plate((name("killer"), *how, name("victim")) if event.type == "kill" else (name("player"), *how), height)


@lru_cache(32)
def player(name: str, colour: Vec3, height: int, health: int | None = None) -> Sprite:
    cells = [_edge(opaque(colour)), _name(name, height)]
    if health is not None:
        ink, fill = (WHITE, RED) if health <= LOW_HEALTH else (INK, LIGHT)
        cells += [Cell(str(health), ink, fill, "ExtraBold", 0.9, width=2.0), Cell("HEALTH", GREY, PANEL, size=0.45)]
    return plate(tuple(cells), height)


@lru_cache(8)
def pointer(colour: Vec3, width: int) -> Sprite:
    """A triangle that points down from a name tag."""
    side = width * OVERSAMPLING
    drawing = Pillow.new("RGBA", (side, side * 2 // 3 + 1))
    corners = [(0, 0), (side, 0), (side / 2, side * 2 / 3)]
    ImageDraw.Draw(drawing).polygon(corners, opaque(colour), INK, max(side // 10, 1))
    return sprite_of(drawing)


@lru_cache(4)
def crosshair(radius: int) -> Sprite:
    return _ticks(radius, 0, 0.35, 0.085, _SHADOW, 0.06)


@lru_cache(8)
def hit_marker(radius: int, is_kill: bool) -> Sprite:
    return _ticks(radius, 45, 0.6, 0.04, *((_KILL, 0.06) if is_kill else (_SHADOW, 0.04)))


def _ticks(radius: int, degrees: float, start: float, half_width: float, edge: Colour, edge_width: float) -> Sprite:
    """Four white ones round an open centre, outlined so that they show on any wall. The sides are even, like a frame's.

    `start` and the widths are shares of the radius.
    """
    reach = radius * OVERSAMPLING
    drawing = Pillow.new("RGBA", (2 * reach, 2 * reach))
    pen, middle = ImageDraw.Draw(drawing), reach - 0.5
    for fill, rim in ((edge, edge_width), (WHITE, 0.0)):
        near, far, half = start - rim, 0.92 + rim, half_width + rim
        for quarter in range(4):
            way = cmath.rect(reach, math.radians(degrees + 90 * quarter))
            corners = (complex(*corner) * way for corner in ((near, -half), (far, -half), (far, half), (near, half)))
            pen.polygon([(round(middle + one.real), round(middle + one.imag)) for one in corners], fill)
    return sprite_of(drawing)
