"""Puts each caption in its place at its time, clear of the story's players and of the crosshair."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2

from fragreel.core.brands import Brand
from fragreel.core.geometry import Vec3
from fragreel.core.tracks import Camera, Track
from fragreel.quake2.replay.zoom import scope_share
from fragreel.quake2.state.constants import Stat
from fragreel.quake2.state.frames import TICK
from fragreel.quake2.state.text import readable
from fragreel.renderer.base.cast import HERO, colours_at, side_colours
from fragreel.renderer.base.compositing import pane_of
from fragreel.renderer.base.pixels import Image, Size
from fragreel.renderer.captions import feed, layout, plates
from fragreel.renderer.captions.branding import accent_of, brand_mark
from fragreel.renderer.captions.callouts import callouts, distance_of
from fragreel.renderer.captions.cards.deck import CardDeck
from fragreel.renderer.captions.cards.score_bug import ScoreBug
from fragreel.renderer.captions.clearance import Clearance, Rect
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.captions.hit_markers import HitMarkers
from fragreel.renderer.captions.layout import LEFT, RIGHT, CaptionLayout, ramp
from fragreel.renderer.captions.match import HURT, mode_names, survivors
from fragreel.renderer.captions.tags import Tag, name_tags
from fragreel.renderer.captions.titles import LETTERS_A_SECOND, NOTICING, Title
from fragreel.renderer.captions.typesetting import Sprite, column
from fragreel.renderer.studio import Studio

CALLOUT_SHOWN, CALLOUT_READ, CALLOUT_WIPE = 1.3, 0.8, 0.12
"""Seconds on screen."""

MOST_REMARKS = 4


class _Placed(NamedTuple):
    sprite: Sprite
    rect: Rect
    frames: range


def _reading_time(remark: str) -> float:
    return max(CALLOUT_READ, NOTICING + len(remark[:80]) / LETTERS_A_SECOND)


class Captions:
    """The captions of one track at one size. Frames can be captioned in any order."""

    def __init__(
        self,
        track: Track,
        studio: Studio,
        size: Size,
        unnamed: Collection[str] = (),
        brand: Brand | None = None,
        cards_only: bool = False,
    ) -> None:
        self._track, self._studio, self._size, self._cards_only = track, studio, size, cards_only
        self._layout = CaptionLayout.of(size)._replace(accent=accent_of(brand))
        self._brand = brand_mark(brand, self._layout.pixels(layout.BRAND))
        self._px = self._layout.pixels
        self._content = CaptionContent(track, studio.events, studio.replay, unnamed)
        self._frames, self._times = list(track.frames()), self._content.times
        self._layout = self._layout._replace(feed_top=self._layout.feed_top + self._room_for_living())
        self._bug = ScoreBug(self._content, self._layout) if track.match else None
        under_bug = self._bug.rect.top + self._bug.rect.height + self._px(2 * layout.GAP) if self._bug else 0.0
        self._replay_top = self._layout.score_top
        if self._bug and size[1] > size[0]:
            self._replay_top = under_bug / size[1]
            self._layout = self._layout._replace(
                feed_top=self._replay_top + self._px(layout.REPLAY + layout.GAP) / size[1]
            )
        self._colours = side_colours(track, studio.stage)
        self._markers = HitMarkers(track, studio.events, studio.stage)
        self._survivors = [pawn for name in reversed(survivors(track.events)) if (pawn := studio.stage.actor(name))]
        kicker = "  \u00b7  ".join((*mode_names(self._content.scoreboard.mode), readable(studio.level.map_name)))
        # Each of these keeps clear of those before it.
        self._clearance = Clearance(track, studio.stage, size)
        self._title = Title(track, kicker, self._layout, self._clearance)
        if self._bug:
            self._graph_opacities = self._clearance.opacities(self._bug.graph_rect)
            self._clearance.reserve(self._bug.rect, range(track.frame_count))
        self._cards = CardDeck(track, self._content, self._layout, self._clearance, under_bug)
        self._replays = list(self._replay_badges())
        self._score_side = self._clearest_score_side()
        self._callouts = list(self._kill_callouts())
        self._tags = name_tags(track, studio.stage, self._has_room)

    def draw(self, picture: Image, frame: int) -> None:
        self._cards.darken(picture, frame)
        if self._cards_only:
            self._cards.draw(picture, frame)
            return
        if not (card := self._cards.filling(frame)):
            self._draw_play(picture, frame)
        if self._bug:
            self._bug.draw(picture, frame, float(card.kind != "lead") if card else self._graph_opacities[frame])
        self._cards.draw(picture, frame)
        if self._brand:
            rect = self._layout.rect(self._brand.size, LEFT, self._layout.brand_bottom, above=True)
            self._draw_dimming(picture, frame, self._brand, rect)

    def _draw_play(self, picture: Image, frame: int) -> None:
        self._draw_tags(picture, self._tags.get(frame, ()))
        health_of = self._draw_health(picture, frame)
        for camera in self._frames[frame]:
            if camera.first_person is not None:
                self._draw_first_person(picture, camera, named=camera.first_person != health_of)
        if self._content.replaying[frame]:
            self._draw_replay(picture, frame)
        elif not self._bug:
            self._draw_score(picture, frame)
        self._draw_feed(picture, frame)
        self._draw_callout(picture, frame)
        self._title.draw(picture, frame)

    def _placed(self, sprite: Sprite, tops: Sequence[float], frames: range) -> _Placed:
        rect = self._clearance.clearest(self._layout.rects(sprite.size, tops), frames)
        self._clearance.reserve(rect, frames)
        return _Placed(sprite, rect, frames)

    def _draw_dimming(self, picture: Image, frame: int, sprite: Sprite, rect: Rect, opacity: float = 1.0) -> None:
        sprite.draw(picture, rect.left, rect.top, opacity * self._clearance.opacities(rect)[frame])

    def _replay_badges(self) -> Iterator[_Placed]:
        for is_replay, run in groupby(range(len(self._times)), key=self._content.replaying.__getitem__):
            if is_replay and (frames := list(run)):
                times = [
                    one.time for frame in frames for one in self._frames[frame] if one.shot in self._content.replays
                ]
                start, end = min(times), max(times)
                kills = [one for one in self._track.events if one.type == "kill" and start <= one.hit_time <= end]
                figures = distance_of(kills[0]) if len(kills) == 1 else ()
                badge = plates.replay(figures, self._px(layout.REPLAY), self._layout.accent)
                shown = range(frames[0], frames[-1] + 1)
                beside_bug = self._layout.rect(badge.size, RIGHT, self._replay_top)
                yield _Placed(badge, beside_bug, shown) if self._bug else self._placed(badge, [self._replay_top], shown)

    def _draw_replay(self, picture: Image, frame: int) -> None:
        border = self._px(layout.BORDER)
        for edge in (picture[:border], picture[-border:], picture[:, :border], picture[:, -border:]):
            cv2.rectangle(edge, (0, 0), self._size, self._layout.accent, cv2.FILLED)
        badge, rect, _ = next(one for one in self._replays if frame in one.frames)
        badge.draw(picture, rect.left, rect.top)

    def _kill_callouts(self) -> Iterator[_Placed]:
        """Each begins as its event is told, and ends early for the next one, or soon after a jump in time.

        A story's own caption that has not had time to be read stays on above the next.
        """
        figures, fps = callouts(self._track.events, self._studio.events), self._track.fps
        remarks = {one.id: self._content.text(one.get("caption") or "").strip() for one in self._track.events}
        shown = {*figures, *filter(remarks.get, remarks)}
        onsets = feed.onsets(self._track.events, self._times, fps, shown, self._content.replaying)
        jumps = [
            frame + round(2 * CALLOUT_WIPE * fps)
            for frame, (old, new) in enumerate(pairwise(self._times))
            if new - old > feed.STALE
        ]
        starts: dict[int, list[int]] = {}
        for event, frame in onsets.items():
            if event.id in shown:
                starts.setdefault(frame, []).append(event.id)
        room = self._size[0] - 2 * self._px(layout.MARGIN)
        since: dict[str, int] = {}
        for start, ids in starts.items():
            since = {text: frame for text, frame in since.items() if start - frame < _reading_time(text) * fps}
            since |= dict.fromkeys(filter(None, map(remarks.get, ids)), start)
            texts = [*since][-MOST_REMARKS:]
            remark = " ".join(texts)
            parts = [plates.remark(text, self._px(layout.REMARK), room, self._layout.accent) for text in texts]
            parts += [plates.callout(figures[one], self._px(layout.CALLOUT)) for one in ids if one in figures][-1:]
            seconds = _reading_time(remark)
            read, end = (start + round((seconds + more) * fps) for more in (0, CALLOUT_SHOWN - CALLOUT_READ))
            replays = (max(one.frames.start, read) for one in self._replays if one.frames.start > start)
            cuts = (max(frame, read) if remark else frame for frame in jumps if frame > start)
            frames = range(start, min([end, *cuts, *replays, *(frame for frame in starts if frame > start)]))
            stack = column(parts, self._px(layout.GAP))
            lowest = self._layout.player_bottom - stack.height / self._size[1]
            yield self._placed(stack, [min(top, lowest) for top in self._layout.callout_tops], frames)

    def _draw_callout(self, picture: Image, frame: int) -> None:
        for sprite, rect, frames in self._callouts:
            if frame in frames:
                age, left = (frame + 1 - frames.start) / self._track.fps, (frames.stop - frame) / self._track.fps
                sprite.draw(picture, rect.left, rect.top, ramp(left / CALLOUT_WIPE), ramp(age / CALLOUT_WIPE))

    def _player_plate(self, slot: int, time: float, units: int, health: int | None = None) -> Sprite:
        return plates.player(self._content.player(slot, time), self._colour(slot, time), self._px(units), health)

    def _colour(self, slot: int, time: float) -> Vec3:
        return colours_at({slot: self._colours.get(slot, HERO)}, self._studio.stage, time)[slot]

    def _tag_parts(self, tag: Tag) -> tuple[Sprite, Sprite, float, Rect]:
        """Its plate and its pointer, how far across the frame that points, and the place of the two."""
        pane = pane_of(tag.camera, self._size)
        name = self._player_plate(tag.slot, tag.camera.time + TICK, layout.TAG)
        pointer = plates.pointer(self._colour(tag.slot, tag.camera.time), self._px(layout.POINTER))
        x, height = pane.left + tag.anchor[0] * pane.width, name.height + pointer.height + 1
        left = min(max(x - name.width / 2, pane.left), pane.left + pane.width - name.width)
        return name, pointer, x, Rect(left, pane.top + tag.anchor[1] * pane.height - height - 1, name.width, height)

    def _has_room(self, tag: Tag) -> bool:
        if self._bug and tag.slot not in tag.camera.subjects:
            return False  # all are players of a whole match's story
        *_, rect = self._tag_parts(tag)
        ceiling = max(
            self._layout.score_top * self._size[1] + self._px(layout.SCORE), pane_of(tag.camera, self._size).top
        )
        is_under_feed = any(rect.overlaps(place) for _, _, place in self._feed(tag.camera.frame))
        return rect.top >= ceiling and not is_under_feed and not self._clearance.covers(rect, tag.camera.frame)

    def _draw_tags(self, picture: Image, tags: Sequence[Tag]) -> None:
        taken: list[Rect] = []
        for tag in tags:
            name, pointer, x, rect = self._tag_parts(tag)
            pointer.draw(picture, x - pointer.width / 2, rect.top + name.height + 1, tag.opacity)
            rect = rect._replace(height=name.height)
            for other in taken:
                rect = rect._replace(top=other.top - name.height - 1) if rect.overlaps(other) else rect
            taken.append(rect)
            name.draw(picture, rect.left, rect.top, tag.opacity)

    def _draw_first_person(self, picture: Image, camera: Camera, named: bool) -> None:
        """Say whose eyes these are, where they aim, and when they hit."""
        assert camera.first_person is not None
        pane = pane_of(camera, self._size)
        scope = scope_share(self._studio.replay, self._studio.level, camera.first_person, camera.time)
        marks = [(plates.crosshair(self._px(layout.CROSSHAIR)), 1 - scope)]
        if marker := self._markers.at(camera):
            radius = self._px(layout.KILL_MARKER if marker.is_kill else layout.HIT_MARKER)
            marks.append((plates.hit_marker(radius, marker.is_kill), ramp(2 - 2 * marker.spent)))
        for mark, opacity in marks if self._track.crosshair else ():
            left, top = (pane.width - mark.width) / 2, (pane.height - mark.height) / 2
            mark.draw(pane.of(picture), left, top, opacity * camera.opacity)
        if named:
            name = self._player_plate(camera.first_person, camera.time + TICK, layout.PLAYER)
            top = pane.top + self._layout.player_bottom * pane.height - name.height
            rect = Rect(pane.left + (pane.width - name.width) / 2, top, *name.size)
            self._draw_dimming(picture, camera.frame, name, rect, camera.opacity)

    def _draw_health(self, picture: Image, frame: int) -> int | None:
        """Returns the slot whose health is shown, if any."""
        time = self._times[frame]
        players = self._studio.replay.frame_at(time).players
        for pawn in self._survivors:
            if pawn.slot is None or pawn.slot not in players or not pawn.spawn <= time < (pawn.death or pawn.end):
                continue
            if any(camera.first_person not in (None, pawn.slot) for camera in self._frames[frame]):
                continue  # it would pass for the health of the player whose view this is
            cameras = (one for one in self._frames[frame] if one.opacity > 0.5)
            if self._bug and not any(pawn.slot in (*one.subjects, one.first_person) for one in cameras):
                continue
            if (health := players[pawn.slot].stats[Stat.HEALTH]) <= HURT:
                gauge = self._player_plate(pawn.slot, time, layout.HEALTH, max(health, 0))
                rect = self._layout.rect(gauge.size, RIGHT, self._layout.player_bottom, above=True)
                self._draw_dimming(picture, frame, gauge, rect)
                return pawn.slot
        return None

    def _room_for_living(self) -> float:
        """The share of the frame's height that the marks under the score take, if the film has any."""
        is_counted = any(side.alive for time in self._times for side in self._content.sides(time))
        return is_counted * self._px(layout.LIVING) / self._size[1]

    def _clearest_score_side(self) -> float:
        """One for the whole film: a score that moved would draw the eye."""
        size = self._px(layout.USUAL_SCORE_WIDTH), self._px(layout.SCORE)
        sides = {self._layout.rect(size, side, self._layout.score_top): side for side in self._layout.score_sides}
        return sides[
            self._clearance.clearest(sides, [n for n, replay in enumerate(self._content.replaying) if not replay])
        ]

    def _draw_score(self, picture: Image, frame: int) -> None:
        if sides := self._content.sides(time := self._times[frame]):
            progress, room = self._content.scoreboard.progress(time), self._size[0] - 2 * self._px(layout.MARGIN)
            score = plates.score(tuple(sides), progress, self._px(layout.SCORE), room)
            self._draw_dimming(
                picture, frame, score, self._layout.rect(score.size, self._score_side, self._layout.score_top)
            )

    def _feed(self, frame: int) -> Iterator[tuple[feed.Row, Sprite, Rect]]:
        down = self._layout.feed_top
        for row in self._content.rows[frame]:
            sprite = plates.news(row.event, row.in_story, self._px(layout.ROW), self._layout.accent)
            yield row, sprite, self._layout.rect(sprite.size, RIGHT, down)
            down += (sprite.height + self._px(layout.GAP)) * ramp(row.left / feed.FADE) / self._size[1]

    def _draw_feed(self, picture: Image, frame: int) -> None:
        for row, sprite, rect in self._feed(frame):
            arrival, staying = ramp(row.age / feed.FADE), ramp(row.left / feed.FADE)
            opacity = min(2 * arrival, staying) * self._clearance.opacities(rect)[frame]
            sprite.draw(picture, rect.left + self._px(layout.MARGIN) * (1 - arrival) ** 2, rect.top, opacity)
