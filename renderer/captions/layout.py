"""The sizes and places of captions, in a wide frame or a tall one."""

from collections.abc import Iterable
from typing import NamedTuple

from fragreel.renderer.base.pixels import Size
from fragreel.renderer.captions.clearance import Rect
from fragreel.renderer.captions.typesetting import ACCENT, Colour

# Lengths are in 720ths of the frame's shorter side.
UNITS = 720
TITLE, KICKER, SCORE, ROW, TAG, PLAYER, HEALTH, CALLOUT, REPLAY, HEADLINE = 60, 30, 42, 34, 32, 36, 50, 58, 48, 80
MARGIN, GAP, POINTER, BORDER, USUAL_SCORE_WIDTH = 32, 4, 16, 6, 480
LIVING, REMARK, BRAND = 12, 54, 34
CARD_TITLE, MATCH_TITLE, CARD_SUBTITLE, LABEL, LABEL_SUBTITLE, TABLE_ROW = 88, 76, 40, 58, 32, 46
MATCH_SCORE, GRAPH_WIDTH, GRAPH_HEIGHT, GRAPH_TEXT, CARD_GRAPH_WIDTH, CARD_GRAPH_HEIGHT = 48, 280, 76, 22, 1000, 400
CROSSHAIR, HIT_MARKER, KILL_MARKER = 14, 46, 60

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


class CaptionLayout(NamedTuple):
    """Where things go, as shares of the frame's height, how much of its width the title may take, and the colour."""

    size: Size
    score_top: float
    feed_top: float
    callout_tops: tuple[float, float]
    title_bottom: float
    player_bottom: float
    brand_bottom: float
    card_bottom: float
    title_width: float
    title_lines: int
    score_sides: tuple[float, ...]
    accent: Colour = ACCENT

    @classmethod
    def of(cls, size: Size) -> "CaptionLayout":
        if size[1] > size[0]:  # Phone apps cover the top and the bottom of a tall video with their own controls.
            return cls(size, 0.09, 0.135, (0.64, 0.25), 0.76, 0.82, 0.87, 0.82, 0.91, 3, (CENTRE,))
        return cls(size, 0.03, 0.11, (0.72, 0.28), 0.875, 0.96, 0.96, 0.885, 0.94, 2, (CENTRE, RIGHT, LEFT))

    def pixels(self, units: float) -> int:
        return max(round(units * min(self.size) / UNITS), 1)

    def rect(self, size: Size, across: float, down: float, above: bool = False) -> Rect:
        """A place from `LEFT` to `RIGHT` between the margins, just below a share of the frame's height, or `above`."""
        margin, (width, height) = self.pixels(MARGIN), size
        return Rect(margin + across * (self.size[0] - 2 * margin - width), down * self.size[1] - above * height, *size)

    def rects(self, size: Size, downs: Iterable[float]) -> list[Rect]:
        return [self.rect(size, across, down) for down in downs for across in (CENTRE, LEFT, RIGHT)]


def ramp(value: float) -> float:
    return min(max(value, 0.0), 1.0)
