"""The software renderer and OpenGL, given the same scenes."""

import numpy as np
import pytest
from filming import camera
from reference import reference
from room import Set, filmed, game_folder, room, wal

from fragreel.quake2.assets.bsp import Surface
from fragreel.quake2.state.constants import Effect, Temp
from fragreel.quake2.state.frames import TempEntity
from fragreel.renderer.picture import Painter, scene
from fragreel.renderer.picture.software import drawer
from fragreel.renderer.picture.software.layout import SHADER, Shader

SIZE, HOLE = (320, 180), 255


@pytest.fixture
def by_both(monkeypatch):
    """Runs `draw` with each drawer, compares the pictures, and gives the shaders that they took."""

    def compare(draw):
        shaders, fill_bands, pictures = set(), drawer.fill_bands, []

        def noting(picture, polygons, *rest):
            shaders.update(polygons.heads[: polygons.used[0], SHADER].tolist())
            fill_bands(picture, polygons, *rest)

        monkeypatch.setattr(drawer, "fill_bands", noting)
        for name in ("software", "opengl"):
            monkeypatch.setenv("FRAGREEL_DRAWING", name)
            pictures.append(np.array(draw(), int)[..., :3])
        for difference in np.abs(pictures[0] - pictures[1]):
            assert difference.mean() < 1
            assert (difference.max(axis=-1) > 16).mean() < 0.002
        return shaders

    return compare


def test_everything_that_can_be_drawn_looks_the_same(by_both, tmp_path, monkeypatch):
    bsp = room(far={"name": b"speckled", "flags": Surface.FLOWING}, door={"name": b"bars", "flags": Surface.ALPHA_TEST})
    bsp.texinfo["flags"][2:6] = Surface.WARP | Surface.ALPHA_66, 0, Surface.WARP, Surface.SKY
    bsp.texinfo["name"][2:5] = b"speckled"
    bsp.lighting[:] = np.random.default_rng(1).integers(40, 160, len(bsp.lighting))
    speckled = np.random.default_rng(2).integers(0, 4, (12, 20)).repeat(4, axis=0).repeat(4, axis=1)
    textures = {"speckled": speckled, "bars": np.where(speckled > 1, HOLE, speckled)}
    game = game_folder(tmp_path, {f"baseq2/textures/{name}.wal": wal(texels) for name, texels in textures.items()})
    server = Set("Al", "Bo")
    server.spawn(1, (-120.0, -30.0, 30.0))
    server.entities[2] = server.entities[2]._replace(effects=int(Effect.QUAD))
    server.players[0] = server.players[0]._replace(
        blend=(1, 0.2, 0, 0.3), gun_model=server.model("models/weapons/v_rail/tris.md2")
    )
    server.put(20, "*1", (-60, 50, 0), angles=(0, 25, 0))
    server.tick()
    server.now.temp_entities.append(TempEntity(Temp.ROCKET_EXPLOSION, (-60.0, -50.0, 50.0)))
    server.now.temp_entities.append(TempEntity(Temp.RAIL_TRAIL, (-220.0, 20.0, 30.0), (250.0, -90.0, 120.0)))
    server.tick(4)

    def draw():
        with filmed(server, bsp, game, size=SIZE) as shoot, monkeypatch.context() as patched:
            pictures = [shoot(0.2, outlines={1: (0, 1, 1)}), shoot(0.3, first_person=0, angles=(-10, 15, 20))]
            patched.setattr(scene, "scope_share", lambda *_: 0.9)
            return [*pictures, shoot(0.1, first_person=0)]

    assert by_both(draw) == set(Shader)


@pytest.mark.parametrize("name", ["duel-q2rdm2.dm2", "action-city.dm2"])
def test_real_matches_look_the_same(name, by_both, shared):
    source = reference(shared, name)
    level, views = source.replay.levels[0], []
    for time in np.linspace(level.start + 1, level.end, 12):
        slot, view = next(iter(source.replay.world_at(time).views.items()))
        views.append(camera(0, time, position=view.eye, angles=view.angles, first_person=slot))

    def draw():
        with Painter(source.replay, level, source.files(level), source.map(level)) as painter:
            return [painter.draw(view, SIZE) for view in views]

    assert by_both(draw) >= {Shader.WALL, Shader.SKY, Shader.MODEL}
