"""The title. It takes the corner that hides least, and once it has been read it makes way for a player, or a kill."""

import math
from collections.abc import Sequence

from fragreel.core.tracks import Track
from fragreel.renderer.base.pixels import Image, Size
from fragreel.renderer.captions import plates
from fragreel.renderer.captions.clearance import Clearance, Rect
from fragreel.renderer.captions.layout import GAP, HEADLINE, KICKER, LEFT, MARGIN, RIGHT, TITLE, CaptionLayout, ramp
from fragreel.renderer.captions.typesetting import ACCENT, SLANT, Colour, Sprite

LONGEST, LONGEST_SHARE = 3.2, 0.6
"""Seconds, and a share of the film."""

NOTICING, LETTERS_A_SECOND = 0.6, 25
"""A reader's pace."""

BEFORE_A_KILL = 0.6
"""Seconds of demo."""

WIPE, FADE = 0.3, 0.25


class Title:
    """`kicker` is the small line above it. Its place is reserved in `clearance`. An early card replaces it."""

    def __init__(self, track: Track, kicker: str, layout: CaptionLayout, clearance: Clearance) -> None:
        self._fps, self._gap = track.fps, layout.pixels(GAP)
        room = layout.title_width * layout.size[0]
        lines = plates.title(track.title, layout.pixels(TITLE), room, layout.title_lines, layout.accent)
        lines = [] if track.match or any(card.start < LONGEST for card in track.cards) else lines
        self._lines = [plates.badge(kicker, layout.pixels(KICKER), layout.accent), *lines] if lines else []
        longest = round(min(LONGEST, LONGEST_SHARE * track.duration) * track.fps)
        read = min(round((NOTICING + len(track.title) / LETTERS_A_SECOND) * track.fps), longest)
        size = _size_of(self._lines, self._gap)
        corners = [layout.rect(size, side, layout.title_bottom, above=True) for side in (LEFT, RIGHT)]
        self._rect = clearance.clearest([*corners, layout.rect(size, LEFT, layout.feed_top)], range(read))
        kills = [event.hit_time for event in track.events if event.type == "kill"]
        soon = (one.frame for one in track.cameras if any(0 <= kill - one.time <= BEFORE_A_KILL for kill in kills))
        longest = min(max(next(soon, longest), read), longest)
        self._end = next((frame for frame in range(read, longest) if clearance.covers(self._rect, frame)), longest)
        clearance.reserve(self._rect, range(self._end if lines else 0))

    def draw(self, picture: Image, frame: int) -> None:
        opacity = ramp((self._end - frame) / self._fps / FADE)
        _draw_stack(picture, self._lines, self._rect, self._gap, frame / self._fps, opacity)


def draw_headline(picture: Image, title: str, accent: Colour = ACCENT) -> None:
    """Write a title large enough for a thumbnail. It goes at the top, clear of a video player's controls."""
    layout = CaptionLayout.of((picture.shape[1], picture.shape[0]))
    (width, height), margin, gap = layout.size, layout.pixels(MARGIN), layout.pixels(GAP)
    lines = plates.title(title, layout.pixels(HEADLINE), width - 3 * margin, layout.title_lines + 1, accent)
    rect = layout.rect(_size_of(lines, gap), LEFT, max(margin / height, layout.score_top))
    _draw_stack(picture, lines, rect, gap, math.inf, 1.0)


def _size_of(lines: Sequence[Sprite], gap: int) -> Size:
    return max((line.width for line in lines), default=0), sum(line.height + gap for line in lines)


def _draw_stack(picture: Image, lines: Sequence[Sprite], rect: Rect, gap: int, age: float, opacity: float) -> None:
    """Plates one above another, along one slant, each wiped on a little after the one above."""
    top = bottom = rect.top + rect.height
    for index, line in reversed(list(enumerate(lines))):
        top -= line.height + gap
        reveal = 1 - (1 - ramp(age / WIPE - index / 3)) ** 3
        line.draw(picture, rect.left + SLANT * (bottom - top - line.height), top, opacity, reveal)
