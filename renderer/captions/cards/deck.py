"""A track's cards, each in its place at its time."""

from typing import NamedTuple

import cv2

from fragreel.core.tracks import Card, Track
from fragreel.renderer.base.pixels import Image
from fragreel.renderer.captions import layout as sizes
from fragreel.renderer.captions.clearance import Clearance, Rect
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.captions.layout import CENTRE, LEFT, CaptionLayout, ramp
from fragreel.renderer.captions.typesetting import Cell, Sprite, column, ink_on, plate, wrapped

DARKNESS = 0.5
"""The share of its light that the picture loses behind a card."""

WIPE, FADE = 0.3, 0.25


class _Dealt(NamedTuple):
    card: Card
    sprite: Sprite | None
    rect: Rect
    frames: range


class CardDeck:
    """Their places are reserved in `clearance`."""

    def __init__(self, track: Track, content: CaptionContent, layout: CaptionLayout, clearance: Clearance) -> None:
        self._track, self._content, self._layout, self._clearance = track, content, layout, clearance
        self._cards = [self._dealt(card) for card in track.cards]

    def fills(self, frame: int) -> bool:
        """Whether a card has the frame to itself."""
        return any(frame in one.frames and one.card.kind != "label" for one in self._cards)

    def draw(self, picture: Image, frame: int) -> None:
        for card, sprite, rect, frames in self._cards:
            if frame in frames:
                age, left = (frame + 1 - frames.start) / self._track.fps, (frames.stop - frame) / self._track.fps
                staying = ramp(left / FADE) if frames.stop < self._track.frame_count else 1.0
                if card.kind != "label":
                    arrival = ramp(age / FADE) if frames.start else 1.0
                    cv2.convertScaleAbs(picture, picture, 1 - DARKNESS * min(arrival, staying))
                if sprite:
                    sprite.draw(picture, rect.left, rect.top, staying, 1 - (1 - ramp(age / WIPE)) ** 3)

    def _dealt(self, card: Card) -> _Dealt:
        layout, frames = self._layout, range(round(card.start * self._track.fps), round(card.end * self._track.fps))
        is_label = card.kind == "label"
        heights = (sizes.TITLE, sizes.KICKER) if is_label else (sizes.CARD_TITLE, sizes.CARD_SUBTITLE)
        if not (lines := self._lines(card, *map(layout.pixels, heights))):
            return _Dealt(card, None, Rect(0, 0, 0, 0), frames)
        sprite = column(lines, layout.pixels(sizes.GAP), LEFT if is_label else CENTRE)
        if is_label:
            rect = layout.rect(sprite.size, LEFT, layout.title_bottom, above=True)
        else:
            rect = layout.rect(sprite.size, CENTRE, 0.5 - sprite.height / 2 / layout.size[1])
        self._clearance.reserve(rect, frames)
        return _Dealt(card, sprite, rect, frames)

    def _lines(self, card: Card, height: int, small: int) -> list[Sprite]:
        accent, room = self._layout.accent, self._layout.size[0] - 2 * self._layout.pixels(sizes.MARGIN) - height / 2
        title = wrapped(Cell(self._content.text(card.title), face="BoldItalic", size=0.72), height, room, 3)
        subtitle = wrapped(Cell(self._content.text(card.subtitle), ink_on(accent), accent, "Bold"), small, room, 2)
        return [*(plate((line,), height) for line in title), *(plate((line,), small) for line in subtitle)]
