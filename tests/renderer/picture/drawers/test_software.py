"""The software renderer's own promises: no cracks, no reach outside its arrays, and one picture however it is made."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
from room import Set, filmed

from fragreel.renderer.picture.software import drawer, layout
from fragreel.renderer.picture.software.filling import fill_bands
from fragreel.renderer.picture.software.layout import Polygons, Shader
from fragreel.renderer.picture.software.projecting import project

WIDTH, HEIGHT = 203, 77
PINHOLE = np.array(((50.0, 0, 0), (0, 50, 0), (101, 38, 1), (0, 0, 0)))


def drawn(points, triangles, shader, paints, textures, array=np.zeros, background=0):
    """`points` are in the camera's own space, with the depth last. `array` makes what is written to."""
    count = len(triangles)
    shapes = (count, layout.HEAD_COLUMNS), (count, layout.NUMBER_COLUMNS), (6 * count, 4), (2,)
    polygons = Polygons(*map(array, shapes, (np.int32, np.float32, np.float32, np.int32)))
    corners, starts = triangles.astype(np.int32).ravel(), np.arange(0, 3 * count + 1, 3, dtype=np.int32)
    look = int(shader), 0, textures[0].shape[1]
    project(polygons, points, corners, starts, paints, PINHOLE, (WIDTH, HEIGHT), look, 0.0, 1.0)
    fill_bands(picture := array((HEIGHT, WIDTH), np.int32), polygons, textures, background, (0, 1))
    return picture


@pytest.mark.parametrize("roughness", [0, 0.2])
def test_a_mesh_that_passes_behind_the_eye_covers_each_pixel_exactly_once(roughness):
    """With no roughness, many edges run through pixels' centres."""
    x, y = 2 * (np.mgrid[-30:31, -30:31] + np.random.default_rng(1).uniform(-1, 1, (2, 61, 61)) * roughness)
    points = np.stack([x, y, 10 + x * roughness * 1.5], axis=-1, dtype=np.float32).reshape(-1, 3)
    corners = np.arange(61 * 61).reshape(61, 61)[:-1, :-1].reshape(-1, 1)
    triangles = np.vstack([corners + np.array((0, 1, 61)), corners + np.array((1, 62, 61))])
    paint = np.zeros((1, layout.PAINT_COLUMNS), np.float32)
    paint[0, layout.COLOUR], paint[0, layout.OPACITY] = 1, 0.4
    blank = np.zeros((2, 2), np.int32)
    assert (drawn(points, triangles, Shader.TINT, paint, (blank, blank.ravel(), blank)) == 102).all()


def fenced(shape, kind):
    """An array just before a page that may not be touched; and just after one too, if it fills whole pages."""
    size = int(np.prod(shape)) * 4
    pages = -(-size // mmap.PAGESIZE)
    memory = np.frombuffer(mmap.mmap(-1, (pages + 2) * mmap.PAGESIZE), np.uint8)
    for page in (0, pages + 1):
        assert not ctypes.CDLL(None).mprotect(
            ctypes.c_void_p(memory.ctypes.data + page * mmap.PAGESIZE), mmap.PAGESIZE, 0
        )
    return memory[-mmap.PAGESIZE - size : -mmap.PAGESIZE].view(kind).reshape(shape)


@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
@pytest.mark.parametrize("shader", Shader, ids=lambda shader: shader.name)
def test_no_number_leads_outside_the_arrays(shader):
    chance = np.random.default_rng(shader)

    def odd(shape, share):
        worst = chance.choice((np.nan, np.inf, -np.inf, 3e38, -3e38, 1e9, -1e9, 1e-40, 0, 2), shape)
        return np.where(chance.random(shape) < share, worst, chance.uniform(-20, 40, shape)).astype(np.float32)

    textures = fenced((64, 256), np.int32), fenced((64 * 256,), np.int32), fenced((64, 256), np.int32)
    for texture in textures:
        texture[:] = chance.integers(-(2**31), 2**31, texture.shape)
    points, paints = odd((300, 11), 0.1), odd((400, layout.PAINT_COLUMNS), 0.2)
    assert (
        drawn(points, chance.integers(0, 300, (400, 3)), shader, paints, textures, fenced, 0x808080) != 0x808080
    ).any()


def crowd():
    server = Set()
    for number in range(20, 60):
        server.put(number, "models/items/mega_h/tris.md2", (4 * number - 150, 7 * number % 90 - 45, 3 * number - 60))
    server.tick(2)
    return server


@pytest.fixture
def picture(monkeypatch):
    def shot(**constants):
        monkeypatch.setenv("FRAGREEL_DRAWING", "software")
        for name, value in constants.items():
            monkeypatch.setattr(drawer, name, value)
        with filmed(crowd(), size=(333, 187)) as shoot:
            return shoot(0)

    return shot


def test_the_picture_depends_on_neither_the_threads_nor_the_room_that_was_set_aside(picture):
    assert (picture(cores=lambda: 1) == picture(cores=lambda: 7, _PIXELS_PER_THREAD=1, _USUAL_POLYGONS=1)).all()


def test_past_the_limit_of_polygons_models_are_left_out_and_the_walls_are_not(picture):
    whole, limited = picture(), picture(MAX_POLYGONS=50)
    assert (whole != limited).any()
    assert (whole[:, :40] == limited[:, :40]).all()
