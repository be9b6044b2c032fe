"""Smooths the edges between surfaces by morphological anti-aliasing (Reshetov 2009).

The shaders leave a number for each surface in the alpha channel. So edges are found exactly, with no search through
colours, and textures stay sharp.
"""

import numpy as np

from fragreel.core.compiling import compiled
from fragreel.quake2.assets.images import Pixels
from fragreel.renderer.picture.base.arrays import Integers
from fragreel.renderer.picture.base.edges import surface_edges


def smooth_edges(picture: Pixels) -> None:
    """Changes the colours of a contiguous RGBA picture in place."""
    (height, width), (below, beside) = picture.shape[:2], surface_edges(picture)
    _blend_steps(picture.reshape(-1, 4), below, 1, width, width)
    _blend_steps(picture.reshape(-1, 4), beside, width, 1, height)


@compiled
def _blend_steps(pixels: Pixels, edges: Integers, along: int, across: int, length: int) -> None:
    """Turn each straight run of a staircase into a slope, from the step at either end to its middle.

    `edges` are the pixels that differ from the one `across` further on. A line has `length` pixels, `along` apart.
    """
    surfaces = pixels[:, 3]
    for edge in edges:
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
