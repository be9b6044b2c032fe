"""The match: one minute, three against three. Red comes from behind to win 2 to 1 with a second or so to spare."""

from fragreel.sample.arena.materials import BLUE, RED
from fragreel.sample.match.orders import Cue, Fire, Handle, Run, Say, Spawn, Watch
from fragreel.sample.match.places import (
    BULLETS,
    FLAG,
    GATE,
    LIFT,
    NAVE_SPAWN,
    NORTH_DOOR,
    NORTH_SPAWN,
    POOL_SOUTH,
    RAIL,
    RAMP,
    ROCKETS,
    SHOTGUN,
    SOUTH_DOOR,
    SOUTH_SPAWN,
    blue,
    red,
)

SECONDS = 60

EMBER, TINFOIL, MOTH = (Handle(name, RED) for name in ("Emberwick", "Tinfoil", "Mothball"))
FROST, WOBBLE, KAZOO = (Handle(name, BLUE) for name in ("Frostbyte", "Wobblegong", "Kazoo"))

FEET = (0, 0, -32)

KICK_OFF: list[Cue] = [
    (0.0, EMBER, Spawn(NORTH_SPAWN)),
    (0.0, TINFOIL, Spawn(NAVE_SPAWN)),
    (0.0, MOTH, Spawn(SOUTH_SPAWN)),
    (0.0, FROST, Spawn(NAVE_SPAWN)),
    (0.0, WOBBLE, Spawn(NORTH_SPAWN)),
    (0.0, KAZOO, Spawn(SOUTH_SPAWN)),
    (0.2, KAZOO, Say("gl hf")),
    (0.3, TINFOIL, Run(red((1060, 130), BULLETS, (880, 270), NORTH_DOOR, (620, 290), LIFT))),
    (0.2, FROST, Run(blue(BULLETS, (880, 270), NORTH_DOOR, (620, 290), LIFT))),
    (3.6, FROST, Run(blue((490, 520), RAIL, (400, 466)))),
    (3.9, TINFOIL, Run(red((490, 520), RAIL, (590, 560)))),
]

TRADE: list[Cue] = [
    (0.5, MOTH, Run(red(SHOTGUN, SOUTH_DOOR, (520, -340), POOL_SOUTH, (70, -440)))),
    (0.4, KAZOO, Run(blue(SHOTGUN, SOUTH_DOOR, (520, -340), POOL_SOUTH, (60, -400)))),
    (3.4, MOTH, Watch(KAZOO)),
    (3.4, KAZOO, Watch(MOTH)),
    (4.2, KAZOO, Fire(MOTH)),
    (4.3, MOTH, Fire(KAZOO)),
    (5.5, MOTH, Fire(KAZOO)),
    (5.5, KAZOO, Fire(MOTH)),
]

FIRST_CAPTURE: list[Cue] = [
    (0.6, EMBER, Run(red(ROCKETS, (1060, 120), (900, 0), GATE, RAMP, (200, 30)))),
    (0.9, WOBBLE, Run(blue(ROCKETS, (1060, 120), (900, 0), GATE, (560, 60), (420, 150)))),
    (3.8, EMBER, Watch(WOBBLE)),
    (4.0, WOBBLE, Watch(EMBER)),
    (4.6, EMBER, Fire(WOBBLE, off=(0, -90, -32))),
    (5.6, WOBBLE, Fire(EMBER, off=(0, -70, 0))),
    (5.6, EMBER, Run(red((140, -30), (40, 20)))),
    (6.0, WOBBLE, Run(blue((400, 0), RAMP), red((0, -40), RAMP, GATE, (1000, -40), FLAG))),
    (5.8, FROST, Watch(EMBER)),
    (6.9, FROST, Fire(EMBER)),
    (7.2, WOBBLE, Watch(None)),
    (8.3, MOTH, Spawn(SOUTH_SPAWN)),
    (8.6, MOTH, Run(red(SHOTGUN, (1130, -150)))),
    (9.6, MOTH, Watch(WOBBLE)),
    (10.5, MOTH, Fire(WOBBLE)),
    (10.6, WOBBLE, Fire(MOTH)),
    (12.0, WOBBLE, Run(red((1200, 30), GATE, RAMP), blue(RAMP, GATE, FLAG))),
]

SCRIPT = [*KICK_OFF, *TRADE, *FIRST_CAPTURE]
