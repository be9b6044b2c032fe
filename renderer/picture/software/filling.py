"""Fills a picture's polygons in, a band of rows at a time, so that its colours and depths stay in the cache.

Each polygon is cut into spans, and each span into blocks of eight pixels. A block is shaded only if one of its pixels
is in front of all that was drawn there before, so with near things first, most pixels are shaded once.

Shading a block is one long chain of steps that wait for each other. So blocks go through it in batches, a step at a
time, and the processor overlaps them: find where to read the textures, read them, and colour the pixels.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from fragreel.core.compiling import compiled_with
from fragreel.renderer.picture.base.arrays import Integers
from fragreel.renderer.picture.base.lens import FAR
from fragreel.renderer.picture.scenery import atlas
from fragreel.renderer.picture.software import lanes, layout, sampling, shaders
from fragreel.renderer.picture.software.lanes import FLOAT, WIDTH, WORD, Lanes, Memory, Variable, loop, only_if
from fragreel.renderer.picture.software.layout import BOTTOM, TOP, Polygons, Shader
from fragreel.renderer.picture.software.sampling import NOTE_WORDS, Sampler, channels
from fragreel.renderer.picture.software.shaders import SHADERS, Fragment, Shaded

BAND = 32
"""Rows."""

_BATCH, _BLOCK_WORDS, _SAMPLERS = 32, 4, 3
_TIE = 1.00002
"""Of two surfaces whose depths differ by less, the later one shows."""


class _Band(NamedTuple):
    """One polygon, and the rows that it is drawn in, of which the first is the picture's row `top`.

    The rows have `WIDTH` spare pixels each. `ends` has the first column of each row's span, and then each one's end.
    `blocks` has for each that shows its place in the rows, its offset from the polygon's corner, and its pixels' bits.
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
    blocks: Memory
    notes: Memory
    polygon: Lanes
    top: Lanes
    width: Lanes
    lightmap_width: Lanes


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


def _numbers(band: _Band) -> tuple[list[Lanes], list[list[Lanes]]]:
    """The polygon's paint and planes."""
    numbers = band.numbers + band.polygon * layout.NUMBER_COLUMNS
    paint = [numbers[column].spread() for column in range(layout.NUMBER_COLUMNS)]
    return paint, [paint[column : column + 3] for column in range(layout.PLANES, layout.NUMBER_COLUMNS, 3)]


def _depth_plane(band: _Band, head: Memory) -> list[Lanes]:
    """Of the nearness that is tested. As in the game, the sky hides nothing."""
    (paint, planes), is_sky = _numbers(band), head[layout.SHADER].equals(Shader.SKY)
    farthest = (paint[0].like(value) for value in (1 / FAR, 0, 0))
    return [is_sky.choose(far, own * paint[layout.PRECEDENCE]) for far, own in zip(farthest, planes[0], strict=True)]


def _find_blocks(band: _Band, head: Memory, first: Lanes, last: Lanes) -> Lanes:
    """Gives their number."""
    (value, rightwards, downwards), left = (part * _TIE for part in _depth_plane(band, head)), head[layout.LEFT]
    count, top = Variable(first.like(0)), head[TOP]
    with loop(first, last) as row:
        down, start, end = (band.top + row - top).floats(), band.ends[row], band.ends[row + BAND]
        with loop(start, end, WIDTH) as column:
            place, across = row * (band.width + WIDTH) + column, (column - left).floats()
            offsets = across.spread() + column.counting()
            is_near = value + down.spread() * downwards + offsets * rightwards >= band.nearness.load(place)
            bits = (is_near & (offsets < (end - left).floats().spread())).bits()
            for index, word in enumerate((place, across, down, bits)):
                (band.blocks + count.value * _BLOCK_WORDS).store(index, word)
            count.value += bits.at_most(1)
    return count.value


def _shade_blocks(band: _Band, head: Memory, count: Lanes, shader: Shader) -> None:
    """The shader is run twice. LLVM drops what follows its reading the first time, and what leads to it the second."""
    (paint, planes), tested, zero = _numbers(band), _depth_plane(band, head), count.like(0)
    samplers = (
        Sampler(band.atlas, zero, head[layout.STRIDE]),
        Sampler(band.skins, head[layout.FIRST_TEXEL], head[layout.STRIDE]),
        Sampler(band.lightmap, zero, band.lightmap_width),
    )
    used: list[int] = []

    def note(block: Lanes, sampler: int) -> Memory:
        return band.notes + (block & _BATCH - 1) * NOTE_WORDS + sampler * _BATCH * NOTE_WORDS

    def sampled(block: Lanes, aims: bool, sampler: int, column: Lanes, row: Lanes) -> list[Lanes]:
        if aims:
            used.append(sampler)
            samplers[sampler].aim(note(block, sampler), column, row)
        return channels(note(block, sampler))

    def at(block: Lanes, plane: list[Lanes]) -> Lanes:
        across, down = ((band.blocks + block * _BLOCK_WORDS)[word].reread(FLOAT).spread() for word in (1, 2))
        return plane[0] + (across + block.counting()) * plane[1] + down * plane[2]

    def shaded(block: Lanes, aims: bool) -> Shaded:
        depth, pictures = 1 / at(block, planes[0]), (partial(sampled, block, aims, one) for one in range(_SAMPLERS))
        attributes = [at(block, plane) * depth for plane in planes[1:]]
        return SHADERS[shader](Fragment(attributes, depth, paint, planes, *pictures))

    with loop(zero, count, _BATCH) as first:
        last = (first + _BATCH).at_most(count)
        with loop(first, last) as block:
            shaded(block, aims=True)
        for sampler in used:
            with loop(first, last) as block:
                samplers[sampler].read(note(block, sampler))
        with loop(first, last) as block:
            pixels, own = shaded(block, aims=False), band.blocks + block * _BLOCK_WORDS
            place, shows = own[0], own[3].truths() if pixels.kept is None else own[3].truths() & pixels.kept
            if shader < Shader.FENCE_VEIL:
                band.nearness.store_some(place, at(block, tested), shows)
                after = _packed([255 * part for part in pixels.colour], paint[layout.SURFACE_ID].whole() << 24)
            else:
                after = _blended(pixels, band.colours.load(place))
            band.colours.store_some(place, after, shows)


def _packed(colour: list[Lanes], alpha: Lanes) -> Lanes:
    red, green, blue = ((part + 0.5).whole() for part in colour)
    return red | green << 8 | blue << 16 | alpha


def _blended(shaded: Shaded, before: Lanes) -> Lanes:
    assert shaded.cover is not None
    through = 1 - shaded.cover.clamped()
    behind = [((before >> shift) & 0xFF).floats() * through for shift in (0, 8, 16)]
    mixed = [(255 * part + rest).clamped(0, 255) for part, rest in zip(shaded.colour, behind, strict=True)]
    return _packed(mixed, before >> 24 << 24)


def _fill_polygon(band: _Band) -> None:
    head = band.heads + band.polygon * layout.HEAD_COLUMNS
    first, last = (head[TOP] - band.top).at_least(0), (head[BOTTOM] - band.top).at_most(BAND)
    _find_spans(band, head, first, last)
    count = _find_blocks(band, head, first, last)
    for shader in SHADERS:
        with only_if(head[layout.SHADER].equals(shader)):
            _shade_blocks(band, head, count, shader)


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


@compiled_with(lanes, layout, sampling, shaders, atlas)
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
    ends, blocks = np.empty(2 * BAND, np.int32), np.empty(BAND * (width // WIDTH + 1) * _BLOCK_WORDS, np.int32)
    notes = np.empty(_SAMPLERS * _BATCH * NOTE_WORDS, np.int32)
    arrays = heads, numbers, edges, walls, skins, lightmap, colours, nearness, ends, blocks, notes
    for top in range(share[0] * BAND, height, share[1] * BAND):
        for row in range(BAND):
            for column in range(width + WIDTH):
                colours[row, column], nearness[row, column] = nothing, 1 / FAR
        for polygon in range(used[0]):
            if heads[polygon, TOP] < top + BAND and heads[polygon, BOTTOM] > top:
                _fill(arrays + (polygon, top, width, lightmap.shape[1]))  # noqa: RUF005 (numba cannot unpack)
        for row in range(min(BAND, height - top)):
            for column in range(width):
                picture[top + row, column] = colours[row, column]
