"""Smooths the edges between surfaces by morphological anti-aliasing (Reshetov 2009).

The shaders leave a number for each surface in the alpha channel. So edges are found exactly, with no search through
colours, and textures stay sharp.
"""

import numpy as np

from fragreel.core.compiling import compiled, compiled_with
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base import edges
from fragreel.renderer.picture.base.arrays import Integers, words
from fragreel.renderer.picture.base.edges import surface_edges


def smooth_edges(picture: Pixels) -> None:
    """Changes the colours of a contiguous RGBA picture in place."""
    _smooth(words(picture), picture.reshape(-1, 4))


@compiled_with(edges)
def _smooth(rows: Integers, pixels: Pixels) -> None:
    """In one call, since a thread must wait for the interpreter's lock after each."""
    (height, width), (below, beside) = rows.shape, surface_edges(rows)
    for found, along, across, length in ((below, 1, width, width), (beside, width, 1, height)):
        _blend_steps(pixels, found, along, across, length)


@compiled
def _blend_steps(pixels: Pixels, found: Integers, along: int, across: int, length: int) -> None:
    """Turn each straight run of a staircase into a slope, from the step at either end to its middle.

    `found` are the pixels that differ from the one `across` further on. A line has `length` pixels, `along` apart.
    """
    surfaces = pixels[:, 3]
    for edge in found:
        first = np.int64(edge)
        place = int(np.uint32(first) // np.uint32(along) % np.uint32(length))
        if place and surfaces[first - along] != surfaces[first - along + across]:
            continue
        last, count = first, 1
        while place + count < length and surfaces[last + along] != surfaces[last + along + across]:
            last, count = last + along, count + 1
        for end, inward, is_inside in ((first, along, place > 0), (last, -along, place + count < length)):
            if not is_inside:
                continue
            # The surface that goes on past the end takes its share of the other's pixels.
            if surfaces[end - inward] == surfaces[end + across]:
                target, source = end, end + across
            elif surfaces[end - inward] == surfaces[end]:
                target, source = end + across, end
            else:
                continue
            for step in range((count + 1) // 2):
                share = max(0.5 - (step + 0.5) / count, 0.125 / count)
                mine, other = target + step * inward, source + step * inward
                for channel in range(3):
                    mixed = pixels[mine, channel] * (1 - share) + pixels[other, channel] * share
                    pixels[mine, channel] = np.uint8(mixed + 0.5)
