"""A long demo is decoded again from bookmarks. Here every demo counts as long."""

import pickle
import random
from dataclasses import replace
from itertools import pairwise

import pytest

from fragreel.logger.derive.deriver import derive_events
from fragreel.quake2.protocol.demofile import DemoReader, demo_bytes
from fragreel.quake2.replay import frame_store
from fragreel.quake2.replay.replay import read_replay

DEMOS = ["scripted/ctf-mapchange.mvd2", "people/action-city.dm2"]


@pytest.fixture(autouse=True)
def _short_stretches(monkeypatch):
    for name, value in (("STRETCH_BYTES", 200_000), ("WHOLE_BYTES", 0), ("STRETCHES_KEPT", 2)):
        monkeypatch.setattr(frame_store, name, value)


def content(frame):
    level = replace(frame.level, mod=None)
    return frame.time, vars(level), frame.strings.table, frame.entities, frame.players, frame.happenings


@pytest.mark.parametrize("name", DEMOS)
def test_frames_that_are_decoded_again_are_the_same_in_any_order_and_after_pickling(shared, name):
    path = shared / "demos" / name
    first, replay = list(DemoReader(demo_bytes(path), path)), read_replay(path)
    opening = replay.frame_at(0)
    for one in (replay, pickle.loads(pickle.dumps(replay))):
        for frame in random.Random(1).sample(first, 60):
            assert content(one.frame_at(frame.time)) == content(frame)
            assert one.frame_at(frame.time).level in one.levels
    shares = [one.strings is other.strings for one, other in pairwise(replay.frames())]
    assert shares == [one.strings is other.strings for one, other in pairwise(first)]
    assert replay.frame_at(0) is not opening


def test_events_and_the_times_of_hits_do_not_depend_on_what_is_kept(sample, sample_source):
    replay = read_replay(sample.demo)
    assert derive_events(replay, sample_source.maps) == sample_source.events
    hits = [frame.hit for frame in replay.frames()]
    assert any(hits)
    assert hits == [frame.hit for frame in sample_source.replay.frames()]


def test_a_damaged_demo_is_decoded_again_only_as_far_as_it_was_whole(shared, tmp_path):
    data = (shared / "demos" / DEMOS[0]).read_bytes()
    (tmp_path / "a.mvd2").write_bytes(data[:50_000] + b"\xff" * 2000)
    replay = read_replay(tmp_path / "a.mvd2")
    assert replay.warnings
    assert [frame.time for frame in replay.frames()] == replay.times
