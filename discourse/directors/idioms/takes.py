"""A take: one instance of a module, rolling from some instant, with its occlusion counter (He et al. 1996, 3.2.4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fragreel.core.geometry import Bools, Floats, basis, project
from fragreel.core.stage import BODY_HALF_WIDTH
from fragreel.discourse.camera.modules.catalogue import MODULES
from fragreel.discourse.camera.modules.setups import Setup
from fragreel.discourse.camera.rules import jolts
from fragreel.discourse.camera.sight import seen, views_of
from fragreel.discourse.camera.smoothing import runs
from fragreel.discourse.model.shots import CameraPath

CRAMPED = 1.0  # of the frame's height: an actor this large in a wide shot has had the camera pushed onto them
CLOSE_HEIGHTS = ("extreme", "closeup", "medium")
CLOSE_MODULES = ("internal", "close_apex")


@dataclass(frozen=True, eq=False)
class ModuleTake:
    module: str
    setup: Setup

    @cached_property
    def path(self) -> CameraPath:
        return MODULES[self.module].path(self.setup)

    @property
    def primary_actors(self) -> tuple[str, ...]:
        return self.setup.actors[: MODULES[self.module].framed]

    @property
    def close(self) -> bool:
        """Whether it shows too little to establish a scene."""
        return self.setup.height in CLOSE_HEIGHTS if self.setup.height else self.module in CLOSE_MODULES

    def index(self, time: float) -> int:
        return min(int(np.searchsorted(self.setup.times, time - 1e-6)), len(self.setup.times) - 1)

    @cached_property
    def _lost(self) -> Bools:
        """For each primary actor and key, whether they are out of sight. One who has left the world is not missed."""
        stage, times = self.setup.stage, self.setup.times
        lost = np.zeros((len(self.primary_actors), len(times)), dtype=bool)
        for index, actor in enumerate(self.primary_actors):
            lost[index] = ~seen(stage, self.path, self.setup.aspect, actor) & stage.poses(actor, times).present
        return lost

    @cached_property
    def occluded(self) -> Bools:
        return np.asarray(self._lost.any(axis=0))

    @cached_property
    def occlusion_counter(self) -> Floats:
        """At each key, the seconds for which the take has been occluded without a break."""
        times = self.setup.times
        counter = np.zeros(len(times))
        for first, after in runs(self.occluded):
            counter[first:after] = times[first:after] - times[max(first - 1, 0)]
        return counter

    @cached_property
    def unusable(self) -> Bools:
        return self.occluded | self._spoilt

    @cached_property
    def _spoilt(self) -> Bools:
        """At each key, whether the take shows nobody or is cramped, or is about to jolt or to go through a wall."""
        path, steps = self.path, np.diff(self.setup.times)
        walled = self.setup.stage.trace(path.positions[:-1], path.positions[1:], path.times[1:]) < 1
        sizes = [views_of(path, self.setup.aspect).sizes(origins) for origins in self.setup.origins]
        cramped = (np.max(sizes, axis=0) > CRAMPED) & (not self.close)
        bad_steps = jolts(path.positions, path.angles, steps) | walled
        return np.asarray(self.occluded & self._lost.all(axis=0) | cramped | np.append(bad_steps, False))

    def clear_for(self, time: float) -> float:
        """The seconds from `time` until the take is unusable."""
        index = self.index(time)
        ahead = np.flatnonzero(self.unusable[index:])
        return float(self.setup.times[index + ahead[0]] - self.setup.times[index]) if len(ahead) else np.inf

    def share_clear(self, start: float, end: float, *, of_anyone: bool = False) -> float:
        """With `of_anyone`, it is enough that one of its actors is in sight."""
        bad = self._spoilt if of_anyone else self.unusable
        return 1.0 - float(bad[self.index(start) : self.index(end) + 1].mean())

    def edges(self, actor: str, time: float, heading: Floats) -> tuple[float, float, float]:
        """An actor's rear edge, centre line and forward edge, where the side of the screen that they head for is 1."""
        camera = self.path.at(time)
        right = basis(camera.angles[0])[1]
        ahead = 1.0 if float(heading @ right) >= 0 else -1.0
        origin = self.setup.stage.poses(actor, [time]).positions[0]
        points = origin + np.outer([-1.0, 0.0, 1.0], right) * ahead * BODY_HALF_WIDTH
        screen = project(points, camera.positions[0], camera.angles[0], camera.fovs[0], self.setup.aspect)
        rear, centre, forward = (screen[:, 0] * ahead).tolist()
        return rear, centre, forward
