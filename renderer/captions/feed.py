"""The kill feed. It follows the track's clock, and tells each event once, however often it is shown."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from fragreel.core.events import Event
from fragreel.quake2.state.frames import TICK

SHOWN, SHOWN_ASIDE, FADE = 3.5, 2.0, 0.2
"""Seconds on screen: for the story's own events, for the others, and to come and go."""

STALE = 0.6
"""Seconds of demo. What happened longer ago than this, during a cut, is not news."""

ROWS = 3


class Row(NamedTuple):
    """It has been on screen for `age` seconds, and has `left` to go."""

    event: Event
    in_story: bool
    age: float
    left: float


def _row(event: Event, in_story: bool, frames_shown: int, fps: int) -> Row:
    return Row(event, in_story, (frames_shown + 1) / fps, (SHOWN if in_story else SHOWN_ASIDE) - frames_shown / fps)


def news_time(event: Event) -> float:
    """When captions tell of an event: at its hit or, for a victim who bleeds first, as they begin to fall."""
    return max(event.hit_time, event.timestamp - TICK)


def onsets(
    news: Sequence[Event], times: Sequence[float], fps: int, story: Collection[int] = (), replaying: Sequence[bool] = ()
) -> dict[Event, int]:
    """The frame at which each event is first shown, given each frame's demo time. The earliest comes first.

    A death of the `story` that the film does not stay for, or shows only while `replaying`, is told at its hit.
    """
    found = _first_shown(news, times, fps, news_time)
    live = {event for event, frame in found.items() if not (replaying and replaying[frame])}
    unseen = [event for event in news if event.id in story and event not in live]
    found |= _first_shown(unseen, times, fps, lambda event: event.hit_time)
    return dict(sorted(found.items(), key=lambda pair: pair[1]))


def _first_shown(
    news: Sequence[Event], times: Sequence[float], fps: int, time_of: Callable[[Event], float]
) -> dict[Event, int]:
    news = sorted(news, key=time_of)
    stamps, found = [*map(time_of, news)], dict[Event, int]()
    for frame, time in enumerate(times):
        for event in news[bisect_left(stamps, time - STALE - 1 / fps) : bisect_right(stamps, time)]:
            found.setdefault(event, frame)
    return found


def feed_rows(
    told: Mapping[Event, int], story: set[int], times: Sequence[float], fps: int, lasting: bool = True
) -> list[tuple[Row, ...]]:
    """For each frame, the rows of the events that are `told` at their onsets.

    The `story`'s are the last to go, and if `lasting`, the only ones that stay across a jump in time.
    """
    frames: list[list[Row]] = [[] for _ in times]
    for event, onset in told.items():
        for frame in range(onset, len(times)):
            row = _row(event, event.id in story, frame - onset, fps)
            if row.left <= 0 or not (
                (row.in_story and lasting) or abs(times[frame] - news_time(event)) <= SHOWN + STALE
            ):
                break
            frames[frame].append(row)
    return [tuple(row for row in rows if row in sorted(rows, key=lambda one: one.in_story)[-ROWS:]) for rows in frames]
