"""The graph of a match's lead. It is drawn up to a marker at the present, so it gives nothing away."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from PIL import Image as Pillow
from PIL import ImageDraw

from fragreel.core.clock import clock
from fragreel.core.results import MatchSummary, Standing
from fragreel.renderer.base.pixels import Image, Size
from fragreel.renderer.captions.cards.sides import side_colour
from fragreel.renderer.captions.clearance import Rect
from fragreel.renderer.captions.layout import ramp
from fragreel.renderer.captions.typesetting import (
    CLEAR,
    GREY,
    INK,
    OVERSAMPLING,
    PANEL,
    WHITE,
    Cell,
    Sprite,
    ink_on,
    plate,
    shortened,
    sprite_of,
)

_SMALLER_HALF = 0.3  # the least that the side which led by less has of the other's height
_NOTED = 0.06  # the share of the match for which a lead must last to be given a note


class LeadGraph:
    """The last leader's lead is above the line, and anyone else's below. `text` is the height of a label, in pixels.

    A `detailed` one names each spell's leader and greatest lead, and gives the time.
    Each stretch keeps the colour that its leader wore then.
    """

    def __init__(self, match: MatchSummary, size: Size, text: int, detailed: bool = False) -> None:
        self._match, self.size, self._text = match, size, text
        leaders = [one for one in match.standings if one.leader is not None]
        self._upper = leaders[-1].leader if leaders else 0
        leads = [self._lead(one) for one in match.standings]
        most, least = max(1, *leads), min(0, *leads)
        above, below = max(most, -_SMALLER_HALF * least), max(-least, _SMALLER_HALF * most)
        self._left, self._right = text // 2, size[0] - text // 2
        top, bottom = (1.1 * text, size[1] - 2 * text) if detailed else (0.4 * text, size[1] - 0.4 * text)
        self._unit = (bottom - top) / (above + below)
        self._axis = top + above * self._unit
        self._layers, self._labels = self._painted(), [*self._notes()] if detailed else []
        self._dot = _dot(max(text // 2, 4))

    def draw(self, picture: Image, left: float, top: float, time: float, opacity: float = 1.0) -> None:
        """As far as `time`."""
        panel, area, line = self._layers
        x, standing = self._x(time), self._match.standing_at(time)
        assert standing
        panel.draw(picture, left, top, opacity)
        area.draw(picture, left, top, opacity, x / self.size[0])
        line.draw(picture, left + x - line.width / 2, top + (self.size[1] - line.height) / 2, opacity)
        for note, start, place in self._labels:
            note.draw(picture, left + place[0], top + place[1], opacity * (start <= time))
        y = self._axis - self._unit * self._lead(standing)
        self._dot.draw(picture, left + x - self._dot.width / 2, top + y - self._dot.height / 2, opacity)

    def _lead(self, standing: Standing) -> int:
        leader = standing.leader
        return 0 if leader is None else (standing.lead(leader) or 0) * (1 if leader == self._upper else -1)

    def _wearer(self, standing: Standing) -> tuple[int | None, int]:
        return standing.leader, sum(swap <= standing.time for swap in self._match.swaps)

    def _x(self, time: float) -> float:
        match = self._match
        return self._left + (self._right - self._left) * ramp((time - match.start) / max(match.end - match.start, 1e-3))

    def _steps(self) -> Iterator[tuple[Standing, float]]:
        """Each standing and its end. One that lasts through a swap of colours is two steps."""
        halves = (replace(one, time=swap) for swap in self._match.swaps if (one := self._match.standing_at(swap)))
        standings = sorted((*self._match.standings, *halves), key=lambda one: one.time)
        return zip(standings, [*(one.time for one in standings[1:]), self._match.end], strict=True)

    def _painted(self) -> tuple[Sprite, Sprite, Sprite]:
        scale, thin = OVERSAMPLING, max(self._text * OVERSAMPLING // 14, 2)
        size, axis = (self.size[0] * scale, self.size[1] * scale), self._axis * scale
        panel, area = Pillow.new("RGBA", size, PANEL), Pillow.new("RGBA", size)
        pen, outline = ImageDraw.Draw(area), list[tuple[float, float]]()
        for standing, end in self._steps():
            start, stop = self._x(standing.time) * scale, self._x(end) * scale
            level = axis - self._unit * scale * self._lead(standing)
            outline += [(start, level), (stop, level)]
            if standing.leader is not None:
                fill = (*side_colour(self._match, standing.leader, standing.time)[:3], 225)
                pen.rectangle((start, min(level, axis), stop, max(level, axis)), fill)
        pen.line(outline, WHITE, thin)
        ruler = ImageDraw.Draw(panel)
        ruler.line([(self._left * scale, axis), (self._right * scale, axis)], GREY, thin)
        for swap in self._match.swaps:
            ruler.line([(self._x(swap) * scale, 0), (self._x(swap) * scale, size[1])], (*GREY[:3], 230), thin // 2)
        marker = Pillow.new("RGBA", (max(thin, scale), size[1] - self._text * scale // 3), WHITE)
        return sprite_of(panel), sprite_of(area), sprite_of(marker)

    def _notes(self) -> Iterator[tuple[Sprite, float, tuple[float, float]]]:
        """Each label, the time from which it shows, and its place. The longest spells in front have first pick."""
        match, (width, height), small = self._match, self.size, round(0.8 * self._text)
        for share, words in ((0.0, clock(0)), (1.0, clock(match.end - match.start))):
            label = plate((Cell(words, GREY, CLEAR, "Medium"),), small)
            yield label, match.start, (share * (self._right - label.width), height - small)
        led = (step for step in self._steps() if step[0].leader is not None)
        spells = [list(steps) for _, steps in groupby(led, key=lambda step: self._wearer(step[0]))]
        taken: list[Rect] = []
        for steps in sorted(spells, key=lambda steps: steps[0][0].time - steps[-1][1]):
            peak, until = max(steps, key=lambda step: (abs(self._lead(step[0])), step[1] - step[0].time))
            assert peak.leader is not None
            fill, lead = side_colour(match, peak.leader, peak.time), self._lead(peak)
            name = shortened(Cell(match.sides[peak.leader].name, face="Bold"), small, width / 3)
            label = plate((name, Cell(f"+{abs(lead)}", ink_on(fill), fill, "Bold")), small)
            left = min(max(self._x((peak.time + until) / 2) - label.width / 2, 0), self._right - label.width)
            under = (one for one, end in self._steps() if self._x(end) > left > self._x(one.time) - label.width)
            edge = self._axis - self._unit * (max if lead > 0 else min)(map(self._lead, (peak, *under)))
            rect = Rect(left, edge - 1.15 * small if lead > 0 else edge + 0.15 * small, *label.size)
            lasts = steps[-1][1] - steps[0][0].time >= _NOTED * (match.end - match.start)
            if (lasts or steps is spells[-1]) and not any(map(rect.overlaps, taken)):
                taken.append(rect)
                yield label, peak.time, rect[:2]


def _dot(side: int) -> Sprite:
    drawing = Pillow.new("RGBA", (side * OVERSAMPLING, side * OVERSAMPLING))
    ImageDraw.Draw(drawing).ellipse((0, 0, drawing.width - 1, drawing.height - 1), WHITE, INK, max(side // 2, 1))
    return sprite_of(drawing)
