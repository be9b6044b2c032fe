"""Fills a picture's polygons in, a band of rows at a time, so that its colours and depths stay in the cache.

Each polygon is cut into spans, and each span into blocks of `WIDTH` pixels. A block is shaded only if one of its pixels
is in front of all that was drawn there before, so with near things first, most pixels are shaded once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from fragreel.core.compiling import compiled_with
from fragreel.renderer.picture.base import lens
from fragreel.renderer.picture.base.arrays import Integers
from fragreel.renderer.picture.base.lens import FAR
from fragreel.renderer.picture.scenery import atlas
from fragreel.renderer.picture.software import blocks, lanes, layout, sampling, shaders
from fragreel.renderer.picture.software.blocks import NOTES_WORDS, Blocks, BlockShader, Polygon
from fragreel.renderer.picture.software.lanes import WIDTH, WORD, Lanes, Memory, Variable, loop, only_if
from fragreel.renderer.picture.software.layout import BOTTOM, TOP, Polygons
from fragreel.renderer.picture.software.sampling import Sampler
from fragreel.renderer.picture.software.shaders import SHADERS

BAND = 32
"""Rows."""

_BLOCK_FIELDS = len(Blocks._fields)
_TIE = 1.00002
"""Of two surfaces whose depths differ by less, the later one shows."""


class _Band(NamedTuple):
    """One polygon, and the rows that it is drawn in, of which the first is the picture's row `top`.

    The rows have `WIDTH` spare pixels each. `ends` has the first column of each row's span, and then each one's end.
    """

    heads: Memory
    numbers: Memory
    edges: Memory
    atlas: Memory
    skins: Memory
    lightmap: Memory
    colours: Memory
    nearness: Memory
    ends: Memory
    listing: Memory
    notes: Memory
    polygon: Lanes
    top: Lanes
    width: Lanes
    lightmap_width: Lanes
    most_blocks: Lanes

    @property
    def blocks(self) -> Blocks:
        return Blocks(*(self.listing + field * self.most_blocks for field in range(_BLOCK_FIELDS)))


def _find_spans(band: _Band, head: Memory, first: Lanes, last: Lanes) -> None:
    """Two polygons work out an edge that they share from the same numbers, so that no pixel falls between them."""
    width = band.width.spread().floats()
    with loop(first & -WIDTH, last, WIDTH) as row:
        rows, ends = (band.top + row).spread().floats() + row.counting(), band.ends + row
        at_left, at_right = row.like(0), row.like(BAND)
        ends.store(at_left, width.whole())
        ends.store(at_right, width.like(0).whole())
        with loop(head[layout.FIRST_EDGE], head[layout.LAST_EDGE]) as edge:
            top, bottom, start, step = ((band.edges + 4 * edge)[column].spread() for column in range(4))
            crosses = (rows >= top) & (rows < bottom)
            column = (start + (rows - top) * step).clamped(0, width).applied("ceil").whole()
            left, right = ends.load(at_left), ends.load(at_right)
            ends.store(at_left, crosses.choose(column.at_most(left), left))
            ends.store(at_right, crosses.choose(column.at_least(right), right))


def _find_blocks(band: _Band, polygon: Polygon, first: Lanes, last: Lanes) -> Lanes:
    """List those that show, and give their number."""
    (value, rightwards, downwards), left = (part * _TIE for part in polygon.tested()), polygon.head[layout.LEFT]
    count, top = Variable(first.like(0)), polygon.head[TOP]
    with loop(first, last) as row:
        down, start, end = (band.top + row - top).floats(), band.ends[row], band.ends[row + BAND]
        with loop(start, end, WIDTH) as column:
            place, across, stop = row * (band.width + WIDTH) + column, (column - left).floats(), (end - left).floats()
            offsets = across.spread() + column.counting()
            is_near = value + down.spread() * downwards + offsets * rightwards >= band.nearness.load(place)
            bits = (is_near & (offsets < stop.spread())).bits()
            for field, word in zip(band.blocks, (place, bits, across, down, stop), strict=True):
                field.store(count.value, word)
            count.value += bits.at_most(1)
    return count.value


def _fill_polygon(band: _Band) -> None:
    head = band.heads + band.polygon * layout.HEAD_COLUMNS
    polygon, zero = Polygon(head, band.numbers + band.polygon * layout.NUMBER_COLUMNS), band.top.like(0)
    first, last = (head[TOP] - band.top).at_least(0), (head[BOTTOM] - band.top).at_most(BAND)
    _find_spans(band, head, first, last)
    count = _find_blocks(band, polygon, first, last)
    samplers = (
        Sampler(band.atlas, zero, head[layout.STRIDE]),
        Sampler(band.skins, head[layout.FIRST_TEXEL], head[layout.STRIDE]),
        Sampler(band.lightmap, zero, band.lightmap_width),
    )
    for shader in SHADERS:
        with only_if(head[layout.SHADER].equals(shader)):
            block_shader = BlockShader(shader, polygon, samplers, band.blocks, band.notes.aligned())
            block_shader.shade(count, band.colours, band.nearness)


def _typed(_: object, arguments: Any) -> tuple[object, Callable[..., None]]:
    def generate(context: Any, code: Any, _: object, values: Any) -> None:
        fields: list[Any] = []
        for index, kind in enumerate(arguments):
            value = code.extract_value(values[0], index)
            if isinstance(kind, numba.types.Array):
                array = context.make_array(kind)(context, code, value)
                fields.append(Memory(code, array.data, array.nitems))
            else:
                fields.append(Lanes(code, code.trunc(value, WORD)))
        _fill_polygon(_Band(*fields))

    return numba.void(arguments), generate


_fill: Any = intrinsic(_typed)
"""`_fill_polygon` as numba calls it: with a tuple of the arrays and integers that make a `_Band`."""


@compiled_with(blocks, lanes, layout, sampling, shaders, atlas, lens)
def fill_bands(
    picture: Integers,
    polygons: Polygons,
    textures: tuple[Integers, Integers, Integers],
    nothing: int,
    share: tuple[int, int],
) -> None:
    """Draw every `share[1]`th band of the picture, from band `share[0]`. A pixel or a texel is one word of RGBA.

    `textures` are the walls' atlas, the skins and the lightmap, each with at least two rows and two columns.
    """
    (height, width), (heads, numbers, edges, used), (walls, skins, lightmap) = picture.shape, polygons, textures
    colours, nearness = np.empty((BAND, width + WIDTH), np.int32), np.empty((BAND, width + WIDTH), np.float32)
    ends, notes = np.empty(2 * BAND, np.int32), np.empty(NOTES_WORDS + WIDTH, np.int32)
    most_blocks = BAND * (width // WIDTH + 1) + WIDTH
    listing = np.zeros(_BLOCK_FIELDS * most_blocks, np.int32)
    arrays = heads, numbers, edges, walls, skins, lightmap, colours, nearness, ends, listing, notes
    for top in range(share[0] * BAND, height, share[1] * BAND):
        for row in range(BAND):
            for column in range(width + WIDTH):
                colours[row, column], nearness[row, column] = nothing, 1 / FAR
        for polygon in range(used[0]):
            if heads[polygon, TOP] < top + BAND and heads[polygon, BOTTOM] > top:
                _fill(arrays + (polygon, top, width, lightmap.shape[1], most_blocks))  # noqa: RUF005 (numba cannot unpack)
        for row in range(min(BAND, height - top)):
            for column in range(width):
                picture[top + row, column] = colours[row, column]
