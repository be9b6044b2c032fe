"""The size of a video, as users write it."""

import re

from fragreel.core.errors import InputError

SMALLEST_SIDE, LARGEST_SIDE = 16, 7680
DEFAULT_SIZE = "1280x720"
MAX_FPS = 240
MEGABYTES = (0.01, 1e6)
"""The least and the most that a video may be limited to."""


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,5})\s*[xX\u00d7]\s*([0-9]{1,5})\s*", text)
    if not found or not all(
        SMALLEST_SIDE <= int(side) <= LARGEST_SIDE and int(side) % 2 == 0 for side in found.groups()
    ):
        raise InputError(
            f"--size {text}: give two even numbers from {SMALLEST_SIDE} to {LARGEST_SIDE}, such as {DEFAULT_SIZE}."
        )
    return int(found[1]), int(found[2])
