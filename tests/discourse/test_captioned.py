"""An event that has a caption is in the film, with time to read that, whoever directs."""

import numpy as np
import pytest
from box_stage import kill
from briefing import brief_for, column, filmed, standoff, write_files

from fragreel.core.events import Event
from fragreel.core.narratives import with_caption
from fragreel.discourse import Library, planned

ROUND = [Event("startround", 1, 10.0, {}), kill(20.0, "ann", "bob", 2), Event("endround", 3, 30.0, {})]
EARLY = """<camera-actions><camera-action module="behind(target)" target="[killerPawn]" speed="1"
  start-time="[timestamp]-4" end-time="[timestamp]{}" must-include-timestamp="[timestamp]-3"/></camera-actions>"""


def seconds_left_at(track, event):
    times = column(track, "time")
    frames = column(track, "frame")[(times >= event.timestamp) & (times < event.timestamp + 0.1)]
    return (track.frame_count - frames.min(initial=track.frame_count)) / track.fps


@pytest.mark.parametrize("style", sorted(Library().files("styles")))
def test_events_that_name_nobody_are_filmed_for_their_captions(style):
    track = filmed(brief_for(standoff(), [with_caption(event, "Words") for event in ROUND], style))
    assert min(seconds_left_at(track, event) for event in ROUND) >= 1.5


def test_the_editor_leaves_them_out_if_they_have_none():
    actions = planned(brief_for(standoff(), ROUND, "cinematic")).camera_actions
    assert all(15 < action.start < action.end < 25 for action in actions)


@pytest.mark.parametrize(("end", "last"), [("-2", 21.6), ("+0.2", 20.2)])
def test_a_series_that_misses_its_event_or_ends_on_it_still_shows_the_caption(tmp_path, end, last):
    event = with_caption(ROUND[1], "Words")
    track = filmed(brief_for(standoff(), [event], folder=write_files(tmp_path, {"kill.xml": EARLY.format(end)})))
    assert seconds_left_at(track, event) >= 1.5
    assert np.isclose(column(track, "time").max(), last, atol=0.05)
