"""The picture on a card: the instant of a kill, from wherever its two players are seen best."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fragreel.core.events import Event
from fragreel.core.geometry import UP, angles_of, unit
from fragreel.core.stage import Stage
from fragreel.core.tracks import Camera, Track
from fragreel.core.visibility import Views, points_in_sight
from fragreel.renderer.base.cast import side_colours
from fragreel.renderer.base.pixels import write_jpeg
from fragreel.services.base.processes import Progress
from fragreel.services.pipeline.moments import moment
from fragreel.services.studio.levels import DemoFile, source_of, studio_at

SIZE = (640, 360)
FOV, ASPECT = 62.0, 16 / 9
BEFORE_HIT = 0.008
"""Seconds. The shot's trail is drawn by then, and the body is still whole."""
_CLEARANCE = 10.0
_RING = np.radians(np.arange(0, 360, 15))
_PLACES = np.array([(r * np.cos(a), r * np.sin(a), h) for r in (110, 160, 240) for h in (0, 35, 80) for a in _RING])


class StillTask(NamedTuple):
    """A picture of `player` between two times."""

    demo: DemoFile
    player: str | None
    start: float
    end: float
    jpeg: Path


def draw_still(task: StillTask, _: Progress) -> None:
    source, middle = source_of(task.demo), (task.start + task.end) / 2
    kills = [one for one in source.events if one.type == "kill" and task.start <= one.hit_time <= task.end]
    own = [one for one in kills if task.player in (None, one.get("killerName"))]
    reach = task.end - middle + 0.5
    events = own or moment(source, middle, task.player, reach, reach).events
    event = max(events, key=lambda one: float(one.get("difficulty") or 0))
    studio = studio_at(source, event.hit_time)
    camera = still_camera(studio.stage, event)
    write_jpeg(task.jpeg, studio.draw(camera, SIZE, side_colours(Track(1, (camera,), events=(event,)), studio.stage)))


def still_camera(stage: Stage, event: Event) -> Camera:
    """Near one of the event's players, with the other in the picture if any place allows it."""
    time = max(event.hit_time - BEFORE_HIT, stage.span[0])
    pawns = [actor for role in event.roles if (actor := stage.actor(str(event.get(f"{role}Pawn"))))]
    poses = [stage.poses(pawn.name, [time]) for pawn in pawns[:2]]
    bodies = [pose.positions[0] for pose in poses if pose.present[0]] or [poses[0].positions[0]]
    nears = np.repeat([bodies[0], bodies[-1]], len(_PLACES), axis=0)
    fars, places = nears[::-1], nears + np.tile(_PLACES, (2, 1))
    to_near, to_far = unit(nears + 8 * UP - places), unit(fars + 8 * UP - places)
    apart = np.degrees(np.arccos(np.sum(to_near * to_far, axis=-1).clip(-1, 1)))
    angles = angles_of(np.where((apart < 0.6 * FOV)[:, None], to_near + to_far, to_near))
    views = Views(np.full(len(places), time), places, angles, np.full(len(places), FOV), ASPECT)
    near_seen, far_seen = (points_in_sight(stage, views, bodies, 0.1).mean(axis=-1) for bodies in (nears, fars))
    worth = near_seen * (4 + np.minimum(views.sizes(nears), 0.6))
    worth += far_seen * (2 * np.minimum(apart / 22, 1) + 2 * np.minimum(views.sizes(fars), 0.4))
    worth -= 10 * stage.solid(places, time, _CLEARANCE) + stage.submerged(places)
    best = int(np.argmax(worth))
    (x, y, z), (pitch, yaw, roll) = places[best].tolist(), angles[best].tolist()
    slots = tuple(pawn.slot for pawn in pawns if pawn.slot is not None)
    return Camera(0, time, 0, (x, y, z), (pitch, yaw, roll), FOV, ASPECT, slots)
