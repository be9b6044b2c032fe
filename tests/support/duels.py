"""Made-up duels on the sample's map, as real demos."""

import math
import random
import struct
from functools import cache

from scripted import Server

from fragreel.quake2.assets.bsp import parse_bsp
from fragreel.quake2.state.configstrings import CLASSIC
from fragreel.quake2.state.constants import Stat
from fragreel.sample.match.places import MAP_NAME
from fragreel.sample.match.recorder import demo_bytes
from fragreel.sample.match.snapshots import Snapshot

LEVEL_NUMBER_AT = 13  # in the file


@cache
def _map(game):
    return parse_bsp(next(game.rglob("*.bsp")).read_bytes())


class Duel:
    """The first player frags the second at each of `kills`. The seed decides where they run; with None, they stand."""

    def __init__(self, sample, kills, seconds, seed=None, names=("Ana", "Bo"), finished=True):
        self._map, server, chance = _map(sample.game), Server(*names), random.Random(seed)
        server.store.set(CLASSIC.models + 1, f"maps/{MAP_NAME}.bsp")
        server.store.set(CLASSIC.max_clients, "8")
        phases, ticks, fallen = [chance.uniform(0, 99) for _ in names], [round(time * 10) for time in kills], -99
        for tick in range(round(seconds * 10)):
            if tick == fallen + 10:
                server.spawn(1)
            for slot, phase in enumerate(phases if seed is not None else ()):
                if not (slot == 1 and tick < fallen + 10):
                    origin = (300 * math.cos(phase + tick / 11), 300 * math.sin(phase + tick / 17), 24.0)
                    server.players[slot] = server.players[slot]._replace(origin=origin)
                    server.change(slot, origin=origin)
            if tick in ticks:
                fallen = tick
                server.fall(1)
                server.stat(0, Stat.FRAGS, ticks.index(tick) + 1)
                server.say(f"{names[1]} was railed by {names[0]}", level=1)
                if finished and tick == ticks[-1]:
                    server.say("Fraglimit hit.")
            server.tick()
        self._snapshots = [
            Snapshot(
                one.strings.table,
                one.entities,
                {slot: state._replace(stats=state.stats[:32]) for slot, state in one.players.items()},
                one.happenings,
            )
            for one in server.frames
        ]

    def demo(self, start=0.0, end=1e6, *, level=1, closed=True, mod="ctf"):
        """What a server would record from `start` to `end`. `level` is its number for this loading of the map."""
        data = bytearray(demo_bytes(self._snapshots[round(start * 10) : round(end * 10)], mod, self._map))
        struct.pack_into("<i", data, LEVEL_NUMBER_AT, level)
        return bytes(data if closed else data[:-2])
