"""How a picture's polygons lie in arrays, between the code that sets them up and the code that fills them."""

from enum import IntEnum
from typing import NamedTuple

from fragreel.renderer.picture.base.arrays import Integers, Singles

# The columns of `Polygons.heads`. A polygon has the rows from TOP to before BOTTOM, and no pixel before LEFT. Its
# texture's rows are STRIDE texels apart, from FIRST_TEXEL.
SHADER, TOP, BOTTOM, LEFT, FIRST_EDGE, LAST_EDGE, FIRST_TEXEL, STRIDE, HEAD_COLUMNS = range(9)

# The columns of `Polygons.numbers`. First comes its paint, which is the same all over it. CELL and SPREAD are as in
# `texturing.glsl`; RIPPLE is across, down and the phase; COARSEST is the last mipmap.
CELL, SPREAD, SURFACE_ID, OPACITY, COLOUR, RIPPLE, COARSEST, PAINT_COLUMNS = 0, 4, 6, 7, 8, 11, 14, 15
# The depth test takes its nearness, which is one over its depth, times PRECEDENCE.
PRECEDENCE, PLANES = 15, 16
# Then its nearness, and each attribute times that, as three numbers: the value at (LEFT, TOP), and the steps to the
# next column and the next row.
MOST_ATTRIBUTES = 8
NUMBER_COLUMNS = PLANES + 3 * (1 + MOST_ATTRIBUTES)


class Shader(IntEnum):
    """Those before `FENCE_VEIL` are opaque."""

    WALL = 0
    LIQUID = 1
    FENCE = 2
    SKY = 3
    MODEL = 4
    FENCE_VEIL = 5
    CLEAR_LIQUID = 6
    FADED_MODEL = 7
    SHELL = 8
    PARTICLE = 9
    TINT = 10
    SCOPE = 11


class Polygons(NamedTuple):
    """Convex polygons on the screen, in the order of drawing. `used` counts the polygons, and the edges.

    An edge is its first row, the row after its last, its column in the first, and the step to the next.
    Pixels' centres are at whole numbers.
    """

    heads: Integers
    numbers: Singles
    edges: Singles
    used: Integers
