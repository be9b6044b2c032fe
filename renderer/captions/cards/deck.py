"""A track's cards, each in its place at its time."""

from typing import NamedTuple

import cv2

from fragreel.core.geometry import eased
from fragreel.core.tracks import Card, Track
from fragreel.renderer.base.pixels import Image
from fragreel.renderer.captions import layout as sizes
from fragreel.renderer.captions.cards.lead_graph import LeadGraph
from fragreel.renderer.captions.cards.tables import players_table, scoreboard
from fragreel.renderer.captions.clearance import Clearance, Rect
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.captions.layout import CENTRE, LEFT, CaptionLayout, ramp
from fragreel.renderer.captions.typesetting import Cell, Sprite, column, fitted, ink_on, plate, wrapped

DARKNESS = 0.35
"""The share of its light that the picture loses behind a card."""

WIPE, FADE, PLOTTING = 0.3, 0.2, 1.2
"""Seconds. The last is for a card's graph to be drawn."""

_SMALLEST_TITLE = 0.7  # the share of its size to which a title shrinks to keep to one line


class _Piece(NamedTuple):
    shown: Sprite | LeadGraph
    rect: Rect
    frames: range


class CardDeck:
    """Their places are reserved in `clearance`. Those in the middle keep under `top`, in pixels."""

    def __init__(
        self, track: Track, content: CaptionContent, layout: CaptionLayout, clearance: Clearance, top: float = 0.0
    ) -> None:
        self._track, self._content, self._layout, self._top = track, content, layout, top
        self._width = layout.size[0] - 2 * layout.pixels(sizes.MARGIN)
        self._pieces: list[_Piece] = []
        self._kinds: list[Card | None] = [None] * track.frame_count
        for card in track.cards:
            frames = range(round(card.start * track.fps), min(round(card.end * track.fps), track.frame_count))
            if card.kind == "label":
                self._add_label(card, frames)
            else:
                self._add_full(card, frames)
                self._kinds[frames.start : frames.stop] = [card] * len(frames)
        for piece in self._pieces:
            clearance.reserve(piece.rect, piece.frames)

    def filling(self, frame: int) -> Card | None:
        """The card that has the frame to itself."""
        return self._kinds[frame]

    def darken(self, picture: Image, frame: int) -> None:
        reach = round(FADE * self._track.fps / 2)
        near = self._kinds[max(frame - reach, 0) : frame + reach + 1]
        if share := sum(map(bool, near)) / len(near):
            cv2.convertScaleAbs(picture, picture, 1 - DARKNESS * share)

    def draw(self, picture: Image, frame: int) -> None:
        for shown, rect, frames in self._pieces:
            if frame in frames:
                age, left = (frame + 1 - frames.start) / self._track.fps, (frames.stop - frame) / self._track.fps
                opacity = ramp(left / FADE) if frames.stop < self._track.frame_count else 1.0
                if isinstance(shown, Sprite):
                    shown.draw(picture, rect.left, rect.top, opacity, 1 - (1 - ramp(age / WIPE)) ** 3)
                elif match := self._content.match:
                    now, share = self._content.graph_time(frame), float(eased(age, 0, PLOTTING))
                    time = now if share == 1 else match.start + share * (now - match.start)
                    shown.draw(picture, rect.left, rect.top, time, min(opacity, ramp(age / FADE)))

    def _add_label(self, card: Card, frames: range) -> None:
        """Its subtitle stays put from one label to the next, if they share it."""
        layout, gap = self._layout, self._layout.pixels(sizes.GAP)
        small = layout.pixels(sizes.LABEL_SUBTITLE)
        bottom = layout.title_bottom * layout.size[1]
        for lines in (self._subtitle(card, small), self._title(card, layout.pixels(sizes.LABEL), 2)):
            if lines:
                sprite = column(lines, gap, LEFT)
                rect = layout.rect(sprite.size, LEFT, bottom / layout.size[1], above=True)
                bottom -= sprite.height + gap
                same = (one for one in self._pieces[-2:] if one.rect == rect and one.frames.stop == frames.start)
                if earlier := next((one for one in same if _looks_like(one.shown, sprite)), None):
                    self._pieces = [one for one in self._pieces if one is not earlier]
                self._pieces.append(
                    _Piece(sprite, rect, range((earlier.frames if earlier else frames).start, frames.stop))
                )

    def _add_full(self, card: Card, frames: range) -> None:
        layout, gap = self._layout, self._layout.pixels(sizes.GAP)
        height = layout.pixels(sizes.CARD_TITLE if card.kind == "title" else sizes.MATCH_TITLE)
        lines = [*self._title(card, height, 3), *self._subtitle(card, layout.pixels(sizes.CARD_SUBTITLE))]
        room = round(layout.card_bottom * layout.size[1] - self._top)
        parts: list[Sprite | LeadGraph] = [fitted(column(lines, gap), (self._width, room // 2))] if lines else []
        if body := self._body(card, room - sum(one.size[1] + 5 * gap for one in parts)):
            parts.append(body)
        height = sum(one.size[1] + 5 * gap for one in parts) - 5 * gap
        top = min(max((layout.size[1] - height) / 2, self._top), self._top + room - height)
        for part in parts:
            self._pieces.append(_Piece(part, layout.rect(part.size, CENTRE, top / layout.size[1]), frames))
            top += part.size[1] + 5 * gap

    def _body(self, card: Card, room: int) -> Sprite | LeadGraph | None:
        match, pixels = self._content.match, self._layout.pixels
        if match is None or card.kind == "title":
            return None
        if card.kind == "lead":
            size = min(self._width, pixels(sizes.CARD_GRAPH_WIDTH)), min(room, pixels(sizes.CARD_GRAPH_HEIGHT))
            return LeadGraph(match, size, pixels(sizes.CARD_SUBTITLE), detailed=True) if match.standings else None
        table = players_table if card.kind == "players" else scoreboard
        return table(match, pixels(sizes.TABLE_ROW), (self._width, room))

    def _title(self, card: Card, height: int, most_lines: int) -> list[Sprite]:
        cell = Cell(self._content.text(card.title), face="BoldItalic", size=0.72)
        sizes_tried = (height, round(0.85 * height) or 1, round(_SMALLEST_TITLE * height) or 1)
        options = [(wrapped(cell, one, self._width - one / 2, most_lines), one) for one in sizes_tried]
        lines, height = min(
            options, key=lambda one: (any(line.text.endswith("\u2026") for line in one[0]), len(one[0]))
        )
        return [plate((line,), height) for line in lines]

    def _subtitle(self, card: Card, height: int) -> list[Sprite]:
        accent = self._layout.accent
        text = self._content.text(card.subtitle)
        cell = Cell(text.upper() if card.kind == "label" else text, ink_on(accent), accent, "Bold")
        return [plate((line,), height) for line in wrapped(cell, height, self._width - height / 2, 2)]


def _looks_like(shown: Sprite | LeadGraph, sprite: Sprite) -> bool:
    return isinstance(shown, Sprite) and bool((shown.colour == sprite.colour).all())
