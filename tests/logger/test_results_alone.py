"""`derive_results` on a replay without motion, which is what `fragreel info` shows."""

from dataclasses import asdict

import pytest
from reference import reference
from scripted import Server

from fragreel.logger.derive.deriver import derive_events, derive_results
from fragreel.quake2.replay.replay import read_replay
from fragreel.services.pipeline.summaries import summarise_matches


def summaries(events, replay):
    def without_ids(fields):
        return {name: value for name, value in fields if name != "event"}

    return [asdict(match, dict_factory=without_ids) for match in summarise_matches(events, replay)]


@pytest.mark.parametrize("name", ["tp3-asylum.mvd2.gz", "ctf-a.mvd2", "openffa-30fps.mvd2", "duel-q2rdm2.dm2"])
def test_a_match_is_summed_up_as_from_all_its_events(shared, name):
    whole = reference(shared, name)
    quick = read_replay(whole.path, motion=False)
    assert summaries(derive_results(quick), quick) == summaries(whole.events, whole.replay) != []


def test_a_name_taken_after_the_last_kill_is_known():
    server = Server("Al", "Bo")
    server.tick()
    server.frag()
    server.name(0, "Alan")
    server.tick(3)
    (match,) = summarise_matches(derive_results(server.replay()))
    assert [(player.name, player.kills) for player in match.players] == [("Alan", 1), ("Bo", 0)]


def test_a_replay_without_motion_is_not_taken_for_a_whole_one(sample):
    with pytest.raises(ValueError, match="without motion"):
        derive_events(read_replay(sample.demo, motion=False))
