"""Values that the readers let through, and that no sound map or demo has."""

import random
from itertools import product

import numpy as np
import pytest
from room import SIZE, Set, filmed, room

from fragreel.core.errors import InputError
from fragreel.quake2.state.configstrings import CLASSIC, SKY, SKY_AXIS, SKY_SPEED
from fragreel.quake2.state.frames import Entity, EntityEvent, MuzzleFlash, PlayerState, TempEntity

pytestmark = pytest.mark.filterwarnings("error")

FLOATS = (0, -1, 1e-30, 1e5, -9e6)
WORDS = (
    "",
    "*1",
    "*0",
    "*99",
    "*-1",
    "#w_bfg.md2",
    "#",
    "../a.md2",
    "/",
    "a.sp2",
    "players/a/flag1.md2",
    "\xff\1",
    "z",
)
NUMBERS = ("", "0 0 0", "nan 1 1", "inf 0 0", "1e308 1e308 0", "0 0 1", "inf", "nan", "1e308", "5")


def odd_map(chance):
    bsp = room()
    fields = [
        (bsp.texinfo["s"], (*FLOATS, np.nan, np.inf)),
        (bsp.texinfo["t"], (*FLOATS, np.nan, np.inf)),
        (bsp.texinfo["flags"], (-1, 4, 8, 0x30, 0x48, 0x80)),
        (bsp.texinfo["next"], (-5, 1, 2, 7, 2**31 - 1)),
        (bsp.faces["light"], (-1, -(2**31), 2**31 - 1, 9000)),
        (bsp.faces["styles"], (0, 3, 254, 255)),
        (bsp.faces["edge_count"], (0, 1, 2, 3)),
        (bsp.planes["normal"], FLOATS),
        (bsp.vertices, FLOATS),
        (bsp.models["mins"], FLOATS),
        (bsp.models["face_count"], (0, 1)),
        (bsp.leafs["cluster"], (-1, 9)),
    ]
    for values, choices in chance.choices(fields, k=chance.choice((2, 8, 30))):
        values[tuple(chance.randrange(side) for side in values.shape)] = chance.choice(choices)
    return bsp


def odd_demo(chance):
    def point():
        return tuple(chance.choice((0.0, 46.0, chance.uniform(-200, 200), 5e5)) for _ in range(3))

    def bits(count=32):
        return chance.getrandbits(count) & chance.getrandbits(count)

    server = Set()
    for _ in range(4):
        for index in (SKY, CLASSIC.lights, CLASSIC.lights + 3, *range(CLASSIC.models + 1, CLASSIC.models + 9)):
            server.store.set(index, chance.choice(WORDS))
        for index in (SKY_AXIS, SKY_SPEED):
            server.store.set(index, chance.choice(NUMBERS))
        server.name(chance.randrange(4), "Al", f"{chance.choice(WORDS)}/{chance.choice(WORDS)}")
        for number in chance.sample(range(1, 30), 12):
            models = tuple(chance.choice((0, 255, *range(10))) for _ in range(4))
            server.entities[number] = Entity(
                number, models, bits(16), bits(), bits(), bits(), point(), point(), point()
            )
            server.now.flashes.append(MuzzleFlash(chance.randrange(4), chance.randrange(40)))
            server.now.temp_entities.append(
                TempEntity(chance.randrange(64), point(), point(), (0, 0, 0), bits(8), bits(8))
            )
            server.now.entity_events.append(EntityEvent(number, chance.randrange(10), point()))
        server.players[0] = PlayerState(chance.randrange(6), gun_model=chance.randrange(10), gun_frame=bits(8))
        server.tick()
    return server


@pytest.mark.parametrize(("drawer", "seed"), [*product(["software"], range(12)), *product(["opengl"], range(4))])
def test_odd_maps_and_demos_are_drawn_without_complaint(drawer, seed, monkeypatch):
    monkeypatch.setenv("FRAGREEL_DRAWING", drawer)
    chance = random.Random(seed)
    with filmed(odd_demo(chance), odd_map(chance)) as shoot:
        for time in (0, 0.12, 0.25):
            assert shoot(time, first_person=chance.choice((None, 0, 1, 200))).shape == (SIZE[1], SIZE[0], 3)


def test_a_map_with_no_faces_is_refused():
    bsp, server = room(), Set()
    bsp.faces["edge_count"] = 0
    server.tick()
    with pytest.raises(InputError, match="no faces"), filmed(server, bsp):
        pass
