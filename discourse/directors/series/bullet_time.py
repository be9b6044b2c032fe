"""Slow motion around each event (Dominguez 2010, section 3.5.2)."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from fragreel.discourse.directors.series.cues import Cue
from fragreel.discourse.files.tomlfile import Table
from fragreel.discourse.model.modifiers import BulletTime


class SlowMotion(Table):
    """From speed `edge` at a shot's ends to `slowest`, which is held for `hold` seconds on each side of the event."""

    edge: float = Field(default=0.75, ge=0.01, le=4)
    slowest: float = Field(default=1 / 4.9, ge=0.01, le=4)
    hold: float = Field(default=1 / 13, ge=0, le=10)


def with_bullet_time(cues: Sequence[Cue], usual: SlowMotion, stronger: SlowMotion, short: float) -> list[Cue]:
    """Every primary cue with no speed of its own is slowed, and one that lasts under `short` seconds more strongly."""
    return [_slowed(cue, stronger if cue.end - cue.start < short - 1e-9 else usual) for cue in cues]


def _slowed(cue: Cue, motion: SlowMotion) -> Cue:
    if (speed := cue.speed) is not None:
        steady = BulletTime(cue.start, cue.end, speed, cue.start, cue.end, speed, speed)
        return cue if speed == 1 else replace(cue, bullet_time=steady)
    if cue.must_include is None:
        return cue
    slowest_from, slowest_until = (
        min(max(cue.must_include + way * motion.hold, cue.start), cue.end) for way in (-1, 1)
    )
    bullet_time = BulletTime(cue.start, cue.end, motion.edge, slowest_from, slowest_until, motion.edge, motion.slowest)
    return replace(cue, bullet_time=bullet_time)
