"""The colours of a block of neighbouring pixels of a polygon. Each function is the twin of a `.frag.glsl` file."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fragreel.renderer.picture.scenery.atlas import GAP, LEVELS
from fragreel.renderer.picture.software.lanes import FLOATS, WORDS, Lanes
from fragreel.renderer.picture.software.layout import (
    CELL,
    COARSEST,
    COLOUR,
    OPACITY,
    RIPPLE,
    SPREAD,
    Shader,
)

_SOLID, _FAINTEST = 0.9, 0.01
_SKY_BRIGHTNESS = 1.4
_MANTISSA_BITS, _EXPONENT_OF_ONE = 23, 127


Picture = Callable[[Lanes, Lanes], list[Lanes]]
"""Red, green, blue and alpha from 0 to 1, at a column and a row. Texels' centres are at whole numbers.

Where a shader reads must not depend on what it has read.
"""


class Fragment(NamedTuple):
    """What a shader may know. `paint` is by the columns of `layout.py`; `planes` are too, a triple at a time."""

    attributes: Sequence[Lanes]
    depth: Lanes
    paint: Sequence[Lanes]
    planes: Sequence[Sequence[Lanes]]
    atlas: Picture
    skin: Picture
    lightmap: Picture


class Shaded(NamedTuple):
    """From 0 to 1. A blended `colour` is premultiplied by its `cover`. Where it is not `kept`, nothing is drawn."""

    colour: Sequence[Lanes]
    cover: Lanes | None = None
    kept: Lanes | None = None


def _shoulder(light: Lanes) -> Lanes:
    light = light.at_most(2)
    return light * (1 - 0.25 * light)


def _smoothstep(low: float, high: float, value: Lanes) -> Lanes:
    share = ((value - low) * (1 / (high - low))).clamped()
    return share * share * (3 - 2 * share)


def _sine(angle: Lanes) -> Lanes:
    """Two parabolas, corrected to within 0.001."""
    turn = 1 - 2 * (angle * (1 / math.tau)).fraction()
    rough = 4 * turn * (1 - abs(turn))
    return rough * (0.775 + 0.225 * abs(rough))


def _doublings(value: Lanes) -> Lanes:
    return (value.reread(WORDS) >> _MANTISSA_BITS) - _EXPONENT_OF_ONE


def _mipmapped(picture: Picture, cell: Sequence[Lanes], level: Lanes, across: Lanes, down: Lanes) -> list[Lanes]:
    """As `texturing.glsl`. Each lane works out where one level lies, and each pixel picks its own from those."""
    left, top, width, height = cell[:4]
    levels = level.counting()
    scale = ((_EXPONENT_OF_ONE - levels.whole()) << _MANTISSA_BITS).reread(FLOATS)
    lefts = left - 0.5 + levels.at_most(1) * (width + GAP)
    tops = top - 0.5 + ((height * (1 - 2 * scale)).applied("floor") + GAP * (levels - 1)).at_least(0)
    widths, heights, level = (width * scale).applied("ceil"), (height * scale).applied("ceil"), level & LEVELS - 1
    return picture(
        lefts.picked(level) + across.fraction() * widths.picked(level),
        tops.picked(level) + down.fraction() * heights.picked(level),
    )


def _wall_paint(pixel: Fragment, across: Lanes, down: Lanes) -> list[Lanes]:
    texels = pixel.depth * pixel.paint[SPREAD] * (pixel.depth * pixel.paint[SPREAD + 1]).at_least(1)
    level = _doublings(texels.clamped(1, 1 << LEVELS - 1))
    return _mipmapped(pixel.atlas, pixel.paint[CELL:], level, across, down)


def _lit(pixel: Fragment, paint: Sequence[Lanes]) -> list[Lanes]:
    light = pixel.lightmap(*pixel.attributes[2:4])
    return [_shoulder(paint[part] * light[part] * pixel.paint[COLOUR + part]) for part in range(3)]


def _wall(pixel: Fragment) -> Shaded:
    return Shaded(_lit(pixel, _wall_paint(pixel, *pixel.attributes[:2])))


def _fence_paint(pixel: Fragment) -> tuple[list[Lanes], Lanes]:
    *paint, cover = _wall_paint(pixel, *pixel.attributes[:2])
    return _lit(pixel, [part / cover for part in paint]), cover


def _fence(pixel: Fragment) -> Shaded:
    colour, cover = _fence_paint(pixel)
    return Shaded(colour, kept=cover > _SOLID)


def _fence_veil(pixel: Fragment) -> Shaded:
    colour, cover = _fence_paint(pixel)
    return Shaded([part * cover for part in colour], cover, (cover >= _FAINTEST) & (cover <= _SOLID))


def _liquid(pixel: Fragment) -> Shaded:
    places, (*ripples, phase) = pixel.attributes, pixel.paint[RIPPLE : RIPPLE + 3]
    across, down = (places[axis] + ripples[axis] * _sine(places[2 + axis] + phase) for axis in (0, 1))
    paint = _wall_paint(pixel, across, down)
    cover = paint[3] * pixel.paint[OPACITY]
    return Shaded([_shoulder(paint[part] * pixel.paint[COLOUR + part]) * cover for part in range(3)], cover)


def _sky(pixel: Fragment) -> Shaded:
    """The six pictures lie one below another."""
    (x, y, z), side = pixel.attributes[:3], pixel.paint[CELL + 2]
    longest = abs(x).at_least(abs(y)).at_least(abs(z))
    way_x, way_y, way_z = ((part < 0).choose(part.like(-1), 1) for part in (x, y, z))
    choices = (way_x * (0 - y), 0 - z, 0.5 - 0.5 * way_x), (way_y * x, 0 - z, 2.5 - 0.5 * way_y)
    across, down, layer = (
        abs(x).equals(longest).choose(if_x, abs(y).equals(longest).choose(if_y, if_z))
        for if_x, if_y, if_z in zip(*choices, (0 - y, way_z * x, 4.5 - 0.5 * way_z), strict=True)
    )
    column, row = (((1 + part / longest) * 0.5 * side - 0.5).clamped(0, side - 1) for part in (across, down))
    paint = pixel.skin(column + pixel.paint[CELL], row + pixel.paint[CELL + 1] + layer * side)
    return Shaded([_shoulder(part * _SKY_BRIGHTNESS) for part in paint[:3]])


def _skin_paint(pixel: Fragment) -> list[Lanes]:
    """From the nearest mipmap to the longer of a pixel's two sides, as OpenGL chooses."""
    squares = []
    for step in (1, 2):
        across, down = (
            (pixel.planes[1 + axis][step] - pixel.attributes[axis] * pixel.planes[0][step])
            * pixel.paint[CELL + 2 + axis]
            for axis in (0, 1)
        )
        squares.append(across * across + down * down)
    level = _doublings((2 * squares[0].at_least(squares[1]) * pixel.depth * pixel.depth).at_least(1)) >> 1
    return _mipmapped(
        pixel.skin, pixel.paint[CELL:], level.at_most(pixel.paint[COARSEST].whole()), *pixel.attributes[:2]
    )


def _model(pixel: Fragment) -> Shaded:
    paint, lit, sheen = _skin_paint(pixel), pixel.attributes[2:5], pixel.attributes[5:]
    cover = paint[3] * pixel.paint[OPACITY]
    return Shaded([_shoulder((paint[part] * lit[part] + sheen[part]).at_least(0)) * cover for part in range(3)], cover)


def _shell(pixel: Fragment) -> Shaded:
    strength = 0.22 + 0.6 * pixel.attributes[0] * pixel.attributes[0]
    return Shaded([part * strength for part in pixel.paint[COLOUR : COLOUR + 3]], 0.45 * strength)


def _particle(pixel: Fragment) -> Shaded:
    """The shapes are grey, so their red stands for all three colours."""
    (left, top, width, height), (across, down, *colour, cover) = pixel.paint[CELL : CELL + 4], pixel.attributes[:6]
    light, _, _, shape = pixel.skin(left - 0.5 + across * width, top - 0.5 + down * height)
    return Shaded([part * light for part in colour], cover * shape)


def _tint(pixel: Fragment) -> Shaded:
    return Shaded([part * pixel.paint[OPACITY] for part in pixel.paint[COLOUR : COLOUR + 3]], pixel.paint[OPACITY])


def _scope(pixel: Fragment) -> Shaded:
    """The attributes are pixels from the middle. `SPREAD` is the window's radius."""
    (x, y), radius = map(abs, pixel.attributes[:2]), pixel.paint[SPREAD]
    outward = (x * x + y * y).applied("sqrt") / radius
    half_width = (radius * (0.002 + 0.009 * _smoothstep(0.5, 0.54, outward))).at_least(0.8)
    hair = (half_width + 0.5 - x.at_most(y)).clamped() * _smoothstep(0.015, 0.03, outward)
    square = (outward * outward).at_most(1)
    glass = (0.85 * hair).at_least(0.6 * square * square * square * square * square)
    surround = 1 - 0.2 * _smoothstep(1.03, 1.12, outward)
    return Shaded([x.like(0)] * 3, pixel.paint[OPACITY] * (glass + (surround - glass) * _smoothstep(0.99, 1, outward)))


SHADERS: dict[Shader, Callable[[Fragment], Shaded]] = {
    Shader.WALL: _wall,
    Shader.MODEL: _model,
    Shader.FADED_MODEL: _model,
    Shader.PARTICLE: _particle,
    Shader.LIQUID: _liquid,
    Shader.CLEAR_LIQUID: _liquid,
    Shader.FENCE: _fence,
    Shader.FENCE_VEIL: _fence_veil,
    Shader.SKY: _sky,
    Shader.SHELL: _shell,
    Shader.TINT: _tint,
    Shader.SCOPE: _scope,
}
