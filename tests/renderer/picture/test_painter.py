import random

import numpy as np
import pytest
from filming import camera
from room import EYE, SIZE, Set, changed, filmed, grey, patch

from fragreel.core.geometry import angles_of, basis
from fragreel.quake2.state.constants import Temp
from fragreel.renderer.picture import Painter
from fragreel.renderer.picture.base.lens import placing
from fragreel.services.pipeline.sources import open_source


def painter_for(source, quality="default"):
    level = source.replay.levels[0]
    return Painter(source.replay, level, source.files(level), source.map(level), quality)


def eyes(source, time):
    world = source.replay.world_at(time)
    slot = min(slot for slot in world.views if slot != world.level.dummy)
    view = world.views[slot]
    return camera(0, time, position=view.eye, angles=view.angles, first_person=slot)


@pytest.fixture(scope="module")
def ctf(sample_source):
    return sample_source


@pytest.fixture(params=["software", "opengl"])
def either_drawer(request, monkeypatch):
    monkeypatch.setenv("FRAGREEL_DRAWING", request.param)


def test_pictures_that_were_begun_can_be_collected_in_any_order(ctf, either_drawer):
    views = [(eyes(ctf, 30 + index), (64 + index // 2, 36)) for index in range(12)]
    with painter_for(ctf) as painter:
        begun = [painter.begin(*view) for view in views]
        for view, collect in zip(views[::-1], begun[::-1], strict=True):
            assert (collect() == painter.draw(*view)).all()


def test_two_renders_agree_whatever_was_drawn_before(ctf, either_drawer):
    views = [eyes(ctf, time) for time in np.arange(30, 59, 1.37)]
    with painter_for(ctf) as one, painter_for(ctf) as other:
        in_order = {view: one.draw(view, SIZE) for view in views}
        for count, view in enumerate(random.Random(1).sample(views, len(views))):
            other.draw(views[count], (40 + count, 90))
            assert (other.draw(view, SIZE) == in_order[view]).all()
    assert len({picture.tobytes() for picture in in_order.values()}) == len(views)


def test_closing_one_painter_leaves_another_working(ctf, either_drawer):
    with painter_for(ctf) as lasting:
        before = lasting.draw(eyes(ctf, 30), SIZE)
        with painter_for(ctf, "draft"):
            pass
        assert (lasting.draw(eyes(ctf, 30), SIZE) == before).all()


@pytest.mark.parametrize("name", ["scripted/ctf-a.mvd2", "people/duel-q2rdm2.dm2", "people/action-city.dm2"])
def test_a_typical_frame_is_bright_enough_and_has_no_holes(shared, name):
    source = open_source(shared / "demos" / name, [shared / "game"])
    with painter_for(source) as painter:
        times = np.linspace(0.1, 0.9, 21) * source.replay.duration
        pictures = [painter.draw(eyes(source, time), SIZE) for time in times]
        textures_missing = any(path.startswith(("textures/", "pics/", "env/")) for path in painter.missing)
    greys = sorted(map(grey, pictures))
    assert 45 <= greys[10] <= 110 and greys[0] > 25
    assert max((picture[..., 3] == 0).mean() for picture in pictures) < 0.001
    assert textures_missing == ("action" not in name)


def test_a_real_rail_is_drawn_along_its_path_from_its_frames_onset(shared):
    source = open_source(shared / "demos/people/duel-q2rdm2.dm2", [shared / "game"])
    frame = source.replay.frame_at(35.7)
    rail = next(temp for temp in frame.happenings.temp_entities if temp.kind == Temp.RAIL_TRAIL)
    start, line = np.array(rail.position), np.subtract(rail.end, rail.position)
    _, right, _ = basis(angles_of(line))
    eye = start + 0.3 * line + 60 * right
    before, after = (
        camera(0, frame.onset + lag, position=tuple(eye), angles=tuple(angles_of(-right))) for lag in (0, 0.02)
    )
    with painter_for(source) as painter:
        dark, fired = (painter.draw(view, SIZE)[..., :3] for view in (before, after))
    for units in (-40, 0, 40):
        point = start + 0.3 * line + units * line / np.linalg.norm(line)
        assert patch(fired, point, 1, after).min(axis=1).max() > 230 > patch(dark, point, 1, after).max()


def flying_crate():
    server = Set()
    for y in (-60, 60):
        server.put(20, "models/items/mega_h/tris.md2", (-100, y, 60), angles=(20, 30, 10))
        server.tick()
    return server


def sharpest_edge(picture):
    return np.abs(np.diff(picture.mean(axis=2), axis=1)).max()


def test_high_quality_blurs_what_moves_while_the_shutter_is_open():
    with filmed(flying_crate(), quality="high") as shoot:
        still, moving = shoot(0.04), shoot(0.04, shutter=0.02)
        panning = shoot(0.04, following=camera(position=EYE, angles=(0, 8, 0)))
        flicking = shoot(0.04, following=camera(position=EYE, angles=(0, 90, 0)))
    assert max(sharpest_edge(moving), sharpest_edge(panning)) < 0.6 * sharpest_edge(still)
    assert (moving[:20] == still[:20]).all()
    assert (flicking == still).all()


def test_the_qualities_show_the_same_scene_and_high_has_the_smoothest_edges():
    pictures = {}
    for quality in ("draft", "default", "high"):
        with filmed(flying_crate(), quality=quality) as shoot:
            pictures[quality] = shoot(0.05)
    with filmed(flying_crate(), size=(4 * SIZE[0], 4 * SIZE[1])) as shoot:
        ideal = shoot(0.05).reshape(SIZE[1], 4, SIZE[0], 4, 3).mean(axis=(1, 3))
    jagged = {quality: changed(picture, ideal, by=25).sum() for quality, picture in pictures.items()}
    assert 2 * jagged["high"] < jagged["default"] < jagged["draft"] < 0.02 * SIZE[0] * SIZE[1]


@pytest.mark.parametrize("size", [(91, 161), (1, 1)])
def test_a_pane_of_any_shape_can_be_drawn_at_any_time_from_anywhere(size):
    with filmed(flying_crate(), size=size, quality="draft") as shoot:
        assert shoot(-5).shape == (size[1], size[0], 3)
        assert (shoot(99) == shoot(0.1)).all()
        assert not np.ptp(shoot(0, position=(9e4, 0, 0)), axis=(0, 1)).any()


def test_placing_agrees_with_the_shared_geometry():
    forward, right, up = basis((25, 110, -40))
    assert placing((1, 2, 3), (25, 110, -40))[:, :3] == pytest.approx(np.array([forward, -right, up, (1, 2, 3)]))
