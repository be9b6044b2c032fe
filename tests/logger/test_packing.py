import pickle
import tracemalloc

import pytest

from fragreel.core.formats.eventlog import events_xml_pieces
from fragreel.logger.derive.deriver import derive_events
from fragreel.logger.derive.hindsight import packing
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import find_stories


@pytest.fixture(autouse=True)
def _pack_all(monkeypatch):
    monkeypatch.setattr(packing, "UNPACKED_EVENTS", 0)


def test_packed_events_give_the_same_log_and_stories(sample_source, monkeypatch):
    monkeypatch.setattr(packing, "_BATCH", 5)
    events = derive_events(sample_source.replay, sample_source.maps)
    assert not isinstance(events[5].fields, dict)
    assert events == pickle.loads(pickle.dumps(events)) == sample_source.events
    assert [*events_xml_pieces(events)] == [*events_xml_pieces(sample_source.events)]
    packed = Source(sample_source.path, events, sample_source.replay, sample_source.maps)
    assert find_stories(packed) == find_stories(sample_source)


def test_a_packed_event_takes_under_250_bytes(sample_source):
    sights, packer = [event for event in sample_source.events if event.type == "seesplayer"], packing.Packer()
    tracemalloc.start()
    kept = [packer.event(one.type, n, one.timestamp, dict(one.fields)) for n, one in enumerate(sights * 50)]
    taken = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert taken / len(kept) < 250
