"""Runs a shader over a polygon's blocks of `WIDTH` pixels.

Shading a block is one long chain of steps that wait for each other. So blocks go through it in batches, a step at a
time, and the processor overlaps them: find where to read each texture, read it, and colour the pixels. The shader is
written out anew for each step, and LLVM drops all of it that the step does not need.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from fragreel.renderer.picture.base.lens import FAR
from fragreel.renderer.picture.software import layout
from fragreel.renderer.picture.software.lanes import FLOAT, FLOATS, WIDTH, Lanes, Memory, either, loop
from fragreel.renderer.picture.software.layout import Shader
from fragreel.renderer.picture.software.sampling import NOTE_WORDS, RUN, Sampler, channels, interpolate
from fragreel.renderer.picture.software.shaders import SHADERS, Fragment, Shaded

_BATCH = 32
_ATLAS, _SKIN, _LIGHTMAP, _ENDS = range(4)
NOTES_WORDS = (_ENDS + 1) * _BATCH * NOTE_WORDS
_SMOOTH = {(Shader.WALL, _LIGHTMAP): 0.5, (Shader.PARTICLE, _SKIN): 3.0}
"""Where a `RUN` spans fewer texels than this, only its two ends are read. These textures have no finer detail."""

Plane = Sequence[Lanes]


class Polygon(NamedTuple):
    """Its rows of `Polygons`."""

    head: Memory
    numbers: Memory

    def paint(self) -> list[Lanes]:
        return [self.numbers[column].spread() for column in range(layout.PLANES)]

    def planes(self) -> list[Plane]:
        columns = range(layout.PLANES, layout.NUMBER_COLUMNS, 3)
        return [[self.numbers[column + term].spread() for term in range(3)] for column in columns]

    def tested(self) -> Plane:
        """The nearness that the depth test takes. As in the game, the sky hides nothing."""
        is_sky, precedence = self.head[layout.SHADER].equals(Shader.SKY), self.paint()[layout.PRECEDENCE]
        terms = zip((1 / FAR, 0, 0), self.planes()[0], strict=True)
        return [is_sky.choose(own.like(farthest), own * precedence) for farthest, own in terms]


class Blocks(NamedTuple):
    """For each: its place in the band and a bit for each pixel that shows. Then as floats, from the polygon's corner:
    its column, its row, and the column at which its span stops. Each array has `WIDTH` spare entries.
    """

    places: Memory
    bits: Memory
    across: Memory
    down: Memory
    stops: Memory


class BlockShader:
    def __init__(
        self, shader: Shader, polygon: Polygon, samplers: Sequence[Sampler], blocks: Blocks, notes: Memory
    ) -> None:
        self._shader, self._samplers, self._blocks, self._notes = shader, samplers, blocks, notes
        self._paint, self._planes, self._tested = polygon.paint(), polygon.planes(), polygon.tested()

    def shade(self, count: Lanes, colours: Memory, nearness: Memory) -> None:
        with loop(count.like(0), count, _BATCH) as first:
            last = (first + _BATCH).at_most(count)
            for sampler in self._run(first, *self._pixels(first))[1]:
                if most_texels := _SMOOTH.get((self._shader, sampler)):
                    with loop(first, last, WIDTH) as group:
                        self._read_smooth(sampler, group, (group + WIDTH).at_most(last), most_texels)
                else:
                    self._read(sampler, first, last)
            with loop(first, last) as block:
                self._colour(block, colours, nearness)

    def _pixels(self, block: Lanes) -> tuple[Lanes, Lanes]:
        across, down = (field[block].reread(FLOAT).spread() for field in (self._blocks.across, self._blocks.down))
        return across + block.counting(), down

    def _note(self, block: Lanes, sampler: int) -> Memory:
        return self._notes + ((block & _BATCH - 1) + sampler * _BATCH) * NOTE_WORDS

    def _run(self, block: Lanes, across: Lanes, down: Lanes) -> tuple[Shaded, dict[int, tuple[Lanes, Lanes]]]:
        """The colours, given what the block's notes hold; and the column and row that each sampler is asked for."""
        asked = {}

        def picture(sampler: int, column: Lanes, row: Lanes) -> list[Lanes]:
            asked[sampler] = column, row
            return channels(self._note(block, sampler))

        nearness, *others = (_at(plane, across, down) for plane in self._planes)
        depth, pictures = 1 / nearness, (partial(picture, sampler) for sampler in (_ATLAS, _SKIN, _LIGHTMAP))
        pixels = Fragment([other * depth for other in others], depth, self._paint, self._planes, *pictures)
        return SHADERS[self._shader](pixels), asked

    def _read(self, sampler: int, first: Lanes, last: Lanes) -> None:
        with loop(first, last) as block:
            self._samplers[sampler].aim(self._note(block, sampler), *self._run(block, *self._pixels(block))[1][sampler])
        with loop(first, last) as block:
            self._samplers[sampler].read(self._note(block, sampler))

    def _read_smooth(self, sampler: int, first: Lanes, last: Lanes, most_texels: float) -> None:
        """Here each lane is a block, and not a pixel."""
        lefts, down, stops = (field.load(first).reread(FLOATS) for field in self._blocks[2:])
        columns = [lefts, *((lefts + min(end, WIDTH - 1)).at_most(stops - 1) for end in range(RUN, WIDTH + 1, RUN))]
        places = [self._run(first, across, down)[1][sampler] for across in columns]
        texels = abs(places[0][0] - places[-1][0]).at_least(abs(places[0][1] - places[-1][1]))
        too_fine = (texels > most_texels * WIDTH / RUN) & (first.counting() < (last - first).floats().spread())
        with either(too_fine.bits() > 0) as (if_fine, if_smooth):
            with if_fine:
                self._read(sampler, first, last)
            with if_smooth:
                notes = [self._note(first.like(index), _ENDS) for index in range(2 * len(places) - 1)]
                ends, steps = notes[: len(places)], notes[len(places) :]
                for note, place in zip(ends, places, strict=True):
                    self._samplers[sampler].aim(note, *place)
                    self._samplers[sampler].read(note)
                for note, (left, right) in zip(steps, pairwise(columns), strict=True):
                    note.store(0, (0xFFFF / (right - left).at_least(1)).whole() * 0x10001)
                with loop(first, last) as block:
                    lane = block - first
                    interpolate(self._note(block, sampler), [end + lane for end in ends], [one[lane] for one in steps])

    def _colour(self, block: Lanes, colours: Memory, nearness: Memory) -> None:
        pixels, place, shows = self._pixels(block), self._blocks.places[block], self._blocks.bits[block].truths()
        shaded, _ = self._run(block, *pixels)
        shows = shows if shaded.kept is None else shows & shaded.kept
        if self._shader < Shader.FENCE_VEIL:
            nearness.store_some(place, _at(self._tested, *pixels), shows)
            after = _packed([255 * part for part in shaded.colour], self._paint[layout.SURFACE_ID].whole() << 24)
        else:
            after = _blended(shaded, colours.load(place))
        colours.store_some(place, after, shows)


def _at(plane: Plane, across: Lanes, down: Lanes) -> Lanes:
    return plane[0] + across * plane[1] + down * plane[2]


def _packed(colour: list[Lanes], alpha: Lanes) -> Lanes:
    red, green, blue = ((part + 0.5).whole() for part in colour)
    return red | green << 8 | blue << 16 | alpha


def _blended(shaded: Shaded, before: Lanes) -> Lanes:
    assert shaded.cover is not None
    through = 1 - shaded.cover.clamped()
    behind = [((before >> shift) & 0xFF).floats() * through for shift in (0, 8, 16)]
    mixed = [(255 * part + rest).clamped(0, 255) for part, rest in zip(shaded.colour, behind, strict=True)]
    return _packed(mixed, before >> 24 << 24)
