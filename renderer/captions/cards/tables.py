"""Who plays, and the scoreboard."""

from collections.abc import Sequence

from fragreel.core.results import MatchSummary, PlayerSummary
from fragreel.renderer.base.pixels import Size
from fragreel.renderer.captions.cards.sides import lined_up, side_colour
from fragreel.renderer.captions.typesetting import (
    GREY,
    INK,
    LIGHT,
    MUTED,
    PANEL,
    WHITE,
    Cell,
    Colour,
    Sprite,
    column,
    fitted,
    ink_on,
    plate,
    row,
    shortened,
)

MOST_ROWS = 8
"""In one column. A line then says how many more there are."""

PARTIAL = "Counts only the deaths that this recording tells of"

_BY_FRAGS = frozenset(("duel", "ffa", "team"))
_NAME, _FIGURE = 6.2, 1.85  # widths, in heights of a row


def players_table(match: MatchSummary, height: int, room: Size) -> Sprite | None:
    """Each team's names in alphabetical order. A duel's two are in its title already."""
    if len(match.players) <= 2 and not any(side.is_team for side in match.sides):
        return None
    players = sorted(match.players, key=lambda one: one.name.casefold())
    columns = []
    for side, own in _groups(match, players, lined_up(match)):
        lines = (
            [[_name(match.sides[side].name, height, side_colour(match, side, match.start))]] if side is not None else []
        )
        lines += [[_name(one.name, height)] for one in own[:MOST_ROWS]]
        columns.append(_table(lines, len(own), height))
    return _arranged(columns, height, room)


def scoreboard(match: MatchSummary, height: int, room: Size) -> Sprite | None:
    """Best first. Players have a score of their own only where frags are what counts."""
    has_captures = any(one.captures for one in match.players)
    has_scores = any(one.score is not None for one in match.players) and not _BY_FRAGS.isdisjoint(match.modes.split())
    headings = ("CAPS",) * has_captures + ("KILLS", "DEATHS") + ("POINTS",) * has_scores
    players = match.players if has_scores else sorted(match.players, key=lambda one: (-one.captures, -one.kills))
    columns = []
    for side, own in _groups(match, players, range(len(match.sides))):
        lines = [[_name("", height, MUTED), *(Cell(one, GREY, MUTED, "Medium", 0.42, _FIGURE) for one in headings)]]
        if side is not None:
            colour, points = side_colour(match, side, match.end), match.sides[side].score
            total = Cell("" if points is None else str(points), INK, LIGHT, "ExtraBold", 0.86, _FIGURE)
            lines.insert(
                0, [_name(match.sides[side].name, height, colour, _NAME + _FIGURE * (len(headings) - 1)), total]
            )
        lines += [_line(match, one, height, has_captures)[: len(headings) + 1] for one in own[:MOST_ROWS]]
        columns.append(_table(lines, len(own), height))
    if not (words := _footnote(match, has_scores)):
        return _arranged(columns, height, room)
    note = plate((Cell(words, GREY, face="Medium"),), round(0.8 * height) or 1)
    table = _arranged(columns, height, (room[0], room[1] - height))
    return table and fitted(column((table, note), height // 4), room)


def _footnote(match: MatchSummary, has_scores: bool) -> str:
    """Why the figures may not add up."""
    if match.deaths_not_understood or any(one.score is None for one in match.players):
        return PARTIAL
    extras = [(one.score or 0) - one.kills for one in match.players if has_scores]
    penalties = "suicides and team kills" if any(side.is_team for side in match.sides) else "suicides"
    bonuses = " plus bonuses," * any(extra > 0 for extra in extras)
    return f"Points are kills,{bonuses} less {penalties}" if any(extras) else ""


def _line(match: MatchSummary, player: PlayerSummary, height: int, has_captures: bool) -> list[Cell]:
    """One who wins alone has it in their colour."""
    side = next((one for one in match.sides if one.key == player.side and not one.is_team), None)
    has_won = side is not None and match.outcome.is_result and side.key == match.outcome.side
    score = player.score if side is None or side.score is None else side.score
    total = Cell(
        "?" if score is None else str(score), *((INK, LIGHT) if has_won else (WHITE, MUTED)), "Bold", 0.74, _FIGURE
    )
    if side and side.score is None and match.standings:
        total = total._replace(text="left", size=0.55)
    counts = (player.captures,) * has_captures + (player.kills, player.deaths)
    name = _name(player.name, height, side_colour(match, 0, match.end) if has_won else PANEL)
    return [name, *(Cell(str(count), width=_FIGURE) for count in counts), total]


def _groups(
    match: MatchSummary, players: Sequence[PlayerSummary], order: Sequence[int]
) -> list[tuple[int | None, Sequence[PlayerSummary]]]:
    """Each team with its players, and then those who have none, in one column or two."""
    teams = {match.sides[side].key: side for side in order if match.sides[side].is_team}
    alone = [one for one in players if one.side not in teams]
    half = len(alone) if len(alone) <= MOST_ROWS else min((len(alone) + 1) // 2, MOST_ROWS)
    groups: list[tuple[int | None, Sequence[PlayerSummary]]] = [
        (side, [one for one in players if one.side == key]) for key, side in teams.items()
    ]
    return groups + [(None, part) for part in (alone[:half], alone[half:]) if part]


def _name(text: str, height: int, fill: Colour = PANEL, width: float = _NAME) -> Cell:
    return shortened(
        Cell(text, ink_on(fill), fill, "SemiBold" if fill == PANEL else "Bold", 0.68, width), height, width * height
    )


def _table(lines: list[list[Cell]], players: int, height: int) -> Sprite:
    if players > MOST_ROWS:
        lines.append(
            [Cell(f"and {players - MOST_ROWS} more", GREY, PANEL, size=0.55, width=sum(one.width for one in lines[0]))]
        )
    return column([plate(tuple(cells), height) for cells in lines], max(height // 16, 1))


def _arranged(columns: Sequence[Sprite], height: int, room: Size) -> Sprite | None:
    """So many side by side as lets them be largest."""
    grids = [
        column(
            [row(columns[at : at + across], height // 2, down=0) for at in range(0, len(columns), across)], height // 2
        )
        for across in range(len(columns), 0, -1)
    ]
    best = max(grids, key=lambda one: min(room[0] / one.width, room[1] / one.height, 1), default=None)
    return best and fitted(best, room)
