"""Bilinear filtering, in two steps: where to read, and the reading."""

from collections.abc import Sequence
from typing import NamedTuple

from fragreel.renderer.picture.software.lanes import HALF_WORDS, WIDTH, Lanes, Memory

NOTE_WORDS = 2 * WIDTH
"""A note holds, for a block's pixels, first where to read and then what was read."""

RUN = 8
"""Pixels over which a smooth texture may be interpolated."""

_LOW_BYTES = 0x00FF00FF


class Sampler(NamedTuple):
    """RGBA texels, whose rows are `stride` apart from the `first`. There are at least `stride` + 2 of them."""

    texels: Memory
    first: Lanes
    stride: Lanes

    def aim(self, note: Memory, column: Lanes, row: Lanes) -> None:
        """Whatever the numbers, the four texels that are noted for each pixel are within the array."""
        x, y = (256 * column).whole(), (256 * row).whole()
        index = (y >> 8) * self.stride.spread() + (x >> 8) + self.first.spread()
        note.store(0, index.below((self.texels.size - self.stride - 2).spread()))
        note.store(WIDTH, x & 0xFF | y << 24)

    def read(self, note: Memory) -> None:
        indexes, shares = [note[lane] for lane in range(WIDTH)], note.load(WIDTH)
        four = [*self.texels.pairs(indexes), *(self.texels + self.stride).pairs(indexes)]
        right, below = ((share | share << 16).reread(HALF_WORDS) for share in (shares & 0xFFFF, shares >> 16))
        for half in (0, 1):  # two channels at once, each in half a word
            a, b, c, d = (((texel >> 8 * half) & _LOW_BYTES).reread(HALF_WORDS) for texel in four)
            upper, lower = a * (256 - right) + b * right, c * (256 - right) + d * right
            note.store(half * WIDTH, _mixed(upper, lower, below))


def interpolate(note: Memory, ends: Sequence[Memory], steps: Sequence[Lanes]) -> None:
    """Each `RUN` of a block goes from what the first lane of one of the `ends` read to the next one's.

    Each half of a run's step is a pixel's share, of 65,536.
    """
    along = (steps[0].counting().whole() & RUN - 1) * 0x10001
    shares = _by_run(steps) * along.reread(HALF_WORDS)
    for half in (0, WIDTH):
        read = [end[half] for end in ends]
        note.store(half, _mixed(_by_run(read[:-1]), _by_run(read[1:]), shares))


def _by_run(words: Sequence[Lanes]) -> Lanes:
    lanes = words[0].spread()
    for run, word in enumerate(words[1:], 1):
        lanes = (word.counting() >= run * RUN).choose(word.spread(), lanes)
    return lanes.reread(HALF_WORDS)


def _mixed(one: Lanes, other: Lanes, shares: Lanes) -> Lanes:
    return one - one.scaled(shares) + other.scaled(shares)


def channels(note: Memory) -> list[Lanes]:
    """What was read: red, green, blue and alpha from 0 to 1."""
    even, odd = note.load(0), note.load(WIDTH)
    return [channel.floats() * (1 / (255 * 256)) for channel in (even & 0xFFFF, odd & 0xFFFF, even >> 16, odd >> 16)]
