import numpy as np
import pytest
from room import Set, changed, filmed

from fragreel.renderer.picture import painter
from fragreel.renderer.picture.base.antialiasing import smooth_edges
from fragreel.renderer.picture.base.arrays import words
from fragreel.renderer.picture.base.edges import surface_edges


def two_surfaces(inside):
    return np.ascontiguousarray(np.where(inside[..., None], (200, 200, 200, 1), (0, 0, 0, 2)), np.uint8)


@pytest.mark.parametrize("slope", [0.07, -0.2, 0.45, 3.3, -9.0])
def test_a_staircase_comes_close_to_the_true_coverage_of_its_slope(slope):
    y, x = (np.mgrid[:1024, :1024] + 0.5) / 16 - 32
    fine = y > slope * x
    truth, picture = 200 * fine.reshape(64, 16, 64, 16).mean(axis=(1, 3)), two_surfaces(fine[8::16, 8::16])
    before = np.square(picture[..., 0] - truth).sum()
    smooth_edges(picture)
    assert np.square(picture[..., 0] - truth).sum() < 0.3 * before


@pytest.mark.parametrize("shape", [(9, 12), (1, 12), (12, 1)])
def test_textures_and_edges_along_the_grid_stay_sharp(shape):
    picture = two_surfaces(np.indices(shape)[1] > 4)
    picture[..., :3] = np.random.default_rng(0).integers(0, 255, (*shape, 3))
    before = picture.copy()
    smooth_edges(picture)
    assert (picture == before).all()


def test_every_edge_is_found_even_where_each_pixel_is_one():
    below, beside = surface_edges(words(two_surfaces(np.indices((40, 50)).sum(axis=0) % 2 == 0)))
    assert below.tolist() == list(range(39 * 50))
    assert beside.tolist() == [pixel for pixel in range(40 * 50) if pixel % 50 < 49]


def test_a_picture_is_smoothed_where_walls_meet_and_nowhere_else(monkeypatch):
    server = Set()
    server.tick(2)
    with filmed(server) as shoot:
        smooth = shoot(0, angles=(0, 0, 10))
        monkeypatch.setattr(painter, "smooth_edges", lambda picture: None)
        assert 0.005 < changed(smooth, shoot(0, angles=(0, 0, 10)), by=0).mean() < 0.04
