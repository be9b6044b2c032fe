"""The movements that the game's client adds to an entity by itself."""

import math
from typing import NamedTuple

from fragreel.core.geometry import Vec3
from fragreel.quake2.replay.world import Placed
from fragreel.quake2.state.constants import Effect
from fragreel.quake2.state.frames import TICK

_SPIN = 100.0  # degrees a second
_ROTATE, _FAST = int(Effect.ROTATE), int(Effect.ALL_FRAMES_FAST)
_FIRST_TWO, _SECOND_TWO = int(Effect.FRAMES_0_1), int(Effect.FRAMES_2_3)
_SELF_ANIMATED = _FIRST_TWO | _SECOND_TWO | int(Effect.ALL_FRAMES) | _FAST


class Blend(NamedTuple):
    """A pose that is `share` of the way from one animation frame to another."""

    old: int
    new: int
    share: float

    @classmethod
    def looping(cls, time: float, frame_count: int) -> "Blend":
        whole, share = divmod(time / TICK, 1)
        return cls(int(whole) % frame_count, int(whole + 1) % frame_count, share)


def posed(placed: Placed, time: float) -> tuple[Vec3, Blend]:
    """An entity's angles and pose."""
    effects = placed.entity.effects
    angles = (0.0, _SPIN * time % 360, 0.0) if effects & _ROTATE else placed.angles
    if not effects & _SELF_ANIMATED:
        return angles, Blend(placed.old_frame, placed.entity.frame, placed.share)
    frame = math.floor(time * (10 if effects & _FAST else 2))
    if effects & (_FIRST_TWO | _SECOND_TWO):
        frame = frame % 2 + (0 if effects & _FIRST_TWO else 2)
    return angles, Blend(frame, frame, 0.0)
