import numpy as np
import pytest
from reference import reference
from scripted import Server

from fragreel.quake2.assets.tracing import Collision
from fragreel.quake2.protocol.demofile import DemoReader, demo_bytes
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.replay.stage import ReplayStage
from fragreel.quake2.state.frames import Entity, EntityEvent


def test_any_frame_can_be_had_in_any_order(shared):
    path = shared / "demos/scripted/ctf-mapchange.mvd2"
    frames = list(DemoReader(demo_bytes(path), path))
    replay = Replay(frames)
    for index in np.random.default_rng(1).permutation(len(frames)):
        assert replay.frame_at(frames[index].time + 0.05) == frames[index]
    assert [replay.world_at(time).level.map_name for time in (-5, 33.95, 34.0, 999)] == ["q2rdm2"] * 2 + ["q2dm1"] * 2


def test_between_frames_things_move_turn_the_short_way_and_blend_their_pose():
    server = Server("Al")
    server.change(0, angles=(0.0, 170.0, 0.0), frame=40)
    server.tick()
    server.change(0, origin=(40.0, 0.0, 24.0), angles=(0.0, -170.0, 0.0), frame=41)
    server.tick()
    placed = server.replay().world_at(0.025).entities[1]
    assert (placed.origin[0], placed.angles[1], placed.old_frame, placed.share) == pytest.approx((10, 175, 40, 0.25))


@pytest.mark.parametrize(("x", "events"), [(100.0, [EntityEvent(1, 6, (0, 0, 0))]), (400.0, [])])
def test_a_teleport_is_not_drawn_on_the_way(x, events):
    server = Server("Al")
    server.tick()
    server.spawn(0, (x, 0.0, 24.0))
    server.now.entity_events += events
    server.tick()
    world = server.replay().world_at(0.05)
    assert world.entities[1].origin[0] == world.views[0].eye[0] == x


def test_a_new_rocket_leaves_the_muzzle():
    server = Server("Al")
    server.tick()
    server.entities[30] = Entity(30, (9, 0, 0, 0), effects=16, origin=(85.0, 0.0, 0.0), old_origin=(20.0, 0.0, 0.0))
    server.tick()
    assert server.replay().world_at(0.04).entities[30].origin[0] == pytest.approx(46)


@pytest.mark.parametrize("name", ["ctf-a.mvd2", "ctf-a-pov.dm2"])
def test_the_stage_has_each_pawn_just_where_it_is_drawn(shared, name):
    source, compared = reference(shared, name), 0
    stage = source.stage(0)
    for time in np.random.default_rng(2).uniform(5, 290, 150):
        drawn = source.replay.world_at(time).entities
        for actor in stage.actors(time, time):
            if actor.kind == "pawn" and (poses := stage.poses(actor.name, [time])).present[0]:
                assert poses.positions[0] == pytest.approx(drawn[actor.slot + 1].origin, abs=1e-3)
                compared += 1
    assert compared > 400


def test_the_stage_knows_every_actor_that_an_event_names(sample_source):
    source = sample_source
    stage = source.stage(0)
    for kill in (event for event in source.events if event.type == "kill"):
        assert stage.actor(kill.get("victimPawn")).death == kill.timestamp
    taken = next(event for event in source.events if event.type == "flagpickup")
    flag, carrier = (stage.poses(taken.get(key), [taken.timestamp + 1]) for key in ("flagName", "playerPawn"))
    assert flag.positions == pytest.approx(carrier.positions)
    assert all(actor.owner for actor in stage.actors(0, 60) if actor.kind == "missile")
    assert stage.recorder(30) is None


def test_in_one_clients_demo_only_the_recorder_is_always_present(shared):
    stage = reference(shared, "duel-q2rdm2.dm2").stage(0)
    times = np.arange(16, 35, 0.1)
    pawns = [actor for actor in stage.actors(20, 30) if actor.kind == "pawn"]
    assert {actor.name == stage.recorder(25): stage.poses(actor.name, times).present.all() for actor in pawns} == {
        True: True,
        False: False,
    }


def test_the_stage_meets_doors_just_as_if_it_held_the_whole_levels(sample_source, monkeypatch):
    monkeypatch.setattr("fragreel.quake2.replay.stage._MOVERS_MARGIN", 0)
    replay, (level,) = sample_source.replay, sample_source.replay.levels
    collision, stage = Collision(bsp := sample_source.map(level)), ReplayStage(replay, level, bsp)
    whole, middle = collision.movers(replay.frames()), (bsp.models["mins"][1] + bsp.models["maxs"][1]) / 2
    start, end, times = np.add(middle, (0, 0, 60)), np.add(middle, (0, 0, -400)), np.arange(0, replay.duration, 0.37)
    expected = collision.trace(start, end, movers=whole, ticks=times * 10)
    assert len(set(expected)) > 3
    assert [stage.trace(start, end, time) for time in times] == pytest.approx(expected)
