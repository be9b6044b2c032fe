import sys
from contextlib import closing

import pytest

from fragreel.core.errors import InputError
from fragreel.services.pipeline import sources
from fragreel.services.pipeline.filming import ahead, read_ahead
from fragreel.services.pipeline.filming.read_ahead import ReadAhead

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def read_here(monkeypatch):
    """The files that this process has read, and not its fork."""
    paths, read_replay = [], sources.read_replay
    monkeypatch.setattr(ahead, "can_fork", lambda: True)
    monkeypatch.setattr(sources, "read_replay", lambda path: paths.append(path.name) or read_replay(path))
    return paths


def test_a_demo_that_a_fork_read_has_the_same_events_and_world(sample, sample_source, read_here):
    with closing(ReadAhead(sample.demo, [sample.game])) as early:
        source = early.open(sample.demo, [sample.game])
    hit = next(event.hit_time for event in source.events if event.type == "kill")
    assert [event.flat() for event in source.events] == [event.flat() for event in sample_source.events]
    assert source.replay.world_at(hit).entities == sample_source.replay.world_at(hit).entities
    assert (source.maps.roots, read_here) == ((sample.game,), [])


def test_a_bad_file_is_refused_without_being_read_again(tmp_path, read_here):
    (bad := tmp_path / "bad.mvd2").write_bytes(b"no demo at all")
    with closing(ReadAhead(bad, [tmp_path])) as early, pytest.raises(InputError, match=r"bad\.mvd2"):
        early.open(bad, [tmp_path])
    assert read_here == []


@pytest.mark.parametrize("why", ["it is large", "it is in a folder"])
def test_any_other_demo_is_read_here(why, sample, read_here, monkeypatch):
    monkeypatch.setattr(read_ahead, "LARGEST_FILE", sample.demo.stat().st_size - (why == "it is large"))
    with closing(ReadAhead(sample.demo if why == "it is large" else sample.demo.parent, [sample.game])) as early:
        assert early.open(sample.demo, [sample.game]).path == sample.demo
    assert read_here == [sample.demo.name]
