import numpy as np
import pytest
from room import BLUE, GREEN, RED, Set, filmed, game_folder, patch, room, saved, wal

from fragreel.renderer.picture.scenery.atlas import LEVELS, packed

FAR = (256, 0, 100)


def far_wall(tmp_path, files, size, quality="default", **view):
    server = Set()
    server.tick(2)
    with filmed(server, room(far={"name": b"a"}), game_folder(tmp_path, files), quality, size) as shoot:
        return shoot(0, **view)


def flat(width, height, value):
    return np.full((height, width, 4), value, np.uint8)


def test_no_picture_or_mipmap_is_written_over_another():
    sizes = np.random.default_rng(5).integers(1, 90, (40, 2)).tolist()
    atlas, places = packed([flat(*size, 1 + index) for index, size in enumerate(sizes)], 4096)
    assert places[:, 2:].tolist() == sizes
    for index, size in enumerate(sizes):
        bordered = np.ceil(np.outer(0.5 ** np.arange(LEVELS), size)) + 2
        assert (atlas[..., 0] == 1 + index).sum() == bordered.prod(axis=1).sum()


def test_a_pictures_border_is_its_opposite_edge():
    picture = np.random.default_rng(1).integers(0, 255, (5, 7, 4), np.uint8)
    atlas, ((left, top, _, _),) = packed([picture], 4096)
    assert (atlas[top - 1 : top + 6, left - 1 : left + 8] == np.pad(picture, ((1, 1), (1, 1), (0, 0)), "wrap")).all()


def test_pictures_shrink_to_fit_a_driver_with_small_textures():
    atlas, places = packed([flat(256, 128, 9)] * 20, 512)
    assert max(atlas.shape[:2]) <= 512
    assert places[:, 2:].tolist() == [[64, 32]] * 20


@pytest.mark.parametrize("shape", [(64, 64), (48, 272), (1, 1), (37, 5)])
@pytest.mark.parametrize("size", [(640, 360), (96, 54), (32, 18)])
def test_a_texture_of_any_shape_takes_nothing_from_its_neighbours_at_any_distance(shape, size, tmp_path):
    picture = far_wall(tmp_path, {"baseq2/textures/a.wal": wal(np.full(shape, RED))}, size, fov=40.0)
    wall = picture[: size[1] // 2].reshape(-1, 3)
    assert np.ptp(wall, axis=0).max() <= 1
    assert wall[0, 0] > 60 > 1 > wall[0, 1]


def test_a_fine_pattern_is_sharp_from_near_and_even_from_afar(tmp_path):
    files = {"baseq2/textures/a.wal": wal(np.where(np.indices((48, 80)).sum(axis=0) % 2, GREEN, BLUE))}
    near = far_wall(tmp_path, files, (256, 144), position=(230, 0, 100))
    assert np.ptp(near[..., 1]) > 60
    for quality, most in (("default", 2), ("high", 15)):
        assert np.ptp(patch(far_wall(tmp_path, files, (256, 144), quality), FAR, 12), axis=0).max() <= most


def test_a_large_replacement_is_smoothed_as_much_sooner_as_it_is_finer(tmp_path):
    checks = np.where(np.indices((512, 512, 3))[:2].sum(axis=0) % 2, 90, 0)
    files = {"baseq2/textures/a.wal": wal(np.full((64, 64), RED)), "baseq2/textures/a.png": saved(checks, "PNG")}
    assert np.ptp(far_wall(tmp_path, files, (256, 144), position=(190, 0, 100))) <= 2
    assert np.ptp(far_wall(tmp_path, files, (256, 144), position=(252, 0, 100))) > 40


def test_a_floor_that_runs_away_from_the_eye_does_not_shimmer(tmp_path):
    server, bsp = Set(), room()
    server.tick(2)
    bsp.texinfo["name"][4] = b"a"
    stripes = np.tile([GREEN, BLUE], (64, 32))
    with filmed(server, bsp, game_folder(tmp_path, {"baseq2/textures/a.wal": wal(stripes)})) as shoot:
        floor = shoot(0, position=(-200, 0, 8))[77:88, 120:136]
    assert np.ptp(floor.reshape(-1, 3), axis=0).max() <= 2
