"""The kill feed and the replay badge. Both follow the track's clock, so a moment shown twice is told twice."""

from collections.abc import Sequence
from typing import NamedTuple

from fragreel.core.events import Event
from fragreel.quake2.frames import TICK

SHOWN, FADE = 4.0, 0.2
"""Seconds on screen."""

STALE = 0.6
"""Seconds of demo. What happened longer ago than this, during a cut, is not news."""

ROWS = 4
SHORTEST_REPEAT = 0.7
"""Seconds of demo. A cut that steps back by less is an overlap, not a replay."""


class Row(NamedTuple):
    """`age` is in seconds on screen."""

    event: Event
    age: float


def feed_rows(news: Sequence[Event], story: set[int], times: Sequence[float], fps: int) -> list[tuple[Row, ...]]:
    """For each frame's demo time, the rows of the feed, oldest first. The `story`'s events are the last to go."""
    news = [event for event in news if min(times) - STALE <= event.timestamp <= max(times)]
    told: dict[Event, int] = {}
    frames = []
    for frame, time in enumerate(times):
        told = {event: since for event, since in told.items() if event.timestamp <= time}
        for event in news:
            if time - STALE - 1 / fps <= event.timestamp <= time:
                told.setdefault(event, frame)
        rows = [Row(event, (frame - since + 1) / fps) for event, since in told.items() if frame - since < SHOWN * fps]
        kept = sorted(rows, key=lambda row: row.event.id in story)[-ROWS:]
        frames.append(tuple(row for row in rows if row in kept))
    return frames


def repeats(times: Sequence[float], fps: int) -> list[bool]:
    """For each frame's demo time, whether the film has gone back to show it again."""
    step = max(TICK, 1 / fps)
    shown: set[int] = set()
    furthest, again, flags = times[0], False, []
    for time in times:
        tick = round(time / step)
        went_back = time < furthest - SHORTEST_REPEAT and not shown.isdisjoint((tick + 2, tick + 3))
        flags.append(again := went_back or (again and time < furthest))
        shown.add(tick)
        furthest = max(furthest, time)
    return flags
