"""What a film of a whole match always shows: the score, the clock, and the graph of the lead."""

from fragreel.renderer.base.pixels import Image
from fragreel.renderer.captions import layout as sizes
from fragreel.renderer.captions import plates
from fragreel.renderer.captions.cards.lead_graph import LeadGraph
from fragreel.renderer.captions.cards.sides import colour_name, lined_up, side_colour
from fragreel.renderer.captions.content import CaptionContent
from fragreel.renderer.captions.layout import CENTRE, LEFT, CaptionLayout
from fragreel.renderer.captions.match import Side
from fragreel.renderer.captions.typesetting import Cell, Sprite, plate

NO_SCORE, GRAPH_NAME = "Score not recorded", "THE LEAD"
_FAINTEST = 0.4  # the graph's opacity with a player behind it


class ScoreBug:
    """`rect` is the most that it covers. In a free-for-all it lists those who are in front."""

    def __init__(self, content: CaptionContent, layout: CaptionLayout) -> None:
        assert content.match
        self._content, self._match, self._layout, pixels = content, content.match, layout, layout.pixels
        self._is_tall = layout.size[1] > layout.size[0]
        self._across = CENTRE if self._is_tall else LEFT
        self._room = (layout.size[0] - 2 * pixels(sizes.MARGIN)) * (1 if self._is_tall else 0.68)
        size = pixels(sizes.GRAPH_WIDTH), pixels(sizes.GRAPH_HEIGHT)
        self._graph = LeadGraph(self._match, size, pixels(sizes.GRAPH_TEXT)) if self._match.standings else None
        self._name = plate((Cell(GRAPH_NAME, face="Bold", size=0.8),), pixels(sizes.GRAPH_TEXT))
        self._living = pixels(sizes.LIVING + sizes.GAP) * any(
            side.alive for time in content.times for side in content.sides(time)
        )
        below = size[1] + self._name.height if self._graph else 0
        height = pixels(sizes.MATCH_SCORE + 2 * sizes.GAP) + self._living + below
        self.rect = layout.rect((size[0], height), self._across, layout.score_top)
        self.graph_rect = self.rect._replace(top=self.rect.top + height - below, height=below)

    def sides(self, frame: int) -> dict[int, Side]:
        """Those that it shows, by their index in the match."""
        match, time, standing = self._match, self._content.match_times[frame], self._content.standing(frame)
        if standing is None:
            return {}
        shown = lined_up(match)
        if len(shown) > 2 and not all(side.is_team for side in match.sides):
            playing = [side for side in shown if standing.scores[side] is not None]
            shown = playing if any(standing.scores) else [*playing, *(side for side in shown if side not in playing)]
            shown = sorted(shown, key=lambda side: -(standing.scores[side] or 0))[: 2 if self._is_tall else 3]
        colours = {side: colour_name(match, side, time) for side in shown}
        alive = {key: self._content.scoreboard.alive(key, time) for key in colours.values() if time < match.end}
        points = self._content.scoreboard.points(time) if time < match.end else {}
        return {
            side: Side(key, match.sides[side].name, points.get(key, standing.scores[side] or 0), alive.get(key))
            for side, key in colours.items()
        }

    def draw(self, picture: Image, frame: int, graph_opacity: float) -> None:
        layout, score = self._layout, self._score(frame)
        score.draw(picture, *layout.rect(score.size, self._across, layout.score_top)[:2])
        if self._graph and graph_opacity:
            (left, top), opacity = self.graph_rect[:2], max(graph_opacity, _FAINTEST)
            self._graph.draw(picture, left, top, self._content.graph_time(frame), opacity)
            self._name.draw(picture, left, top + self._graph.size[1], opacity)

    def _score(self, frame: int) -> Sprite:
        match, time = self._match, self._content.match_times[frame]
        height = self._layout.pixels(sizes.MATCH_SCORE)
        if not (sides := self.sides(frame)):
            return plates.badge(NO_SCORE, round(0.7 * height), self._layout.accent)
        height = round(0.84 * height) if self._is_tall and len(sides) > 2 else height
        progress = self._content.scoreboard.progress(min(time, match.end))
        fills = tuple(side_colour(match, side, time) for side in sides)
        return plates.score(tuple(sides.values()), progress, height, self._room, fills)
