"""The one test of whether a camera sees a player: two of three points on their body are in frame and unblocked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fragreel.core.geometry import Bools, Floats, project
from fragreel.core.stage import BODY_HEIGHT, BODY_LEVELS, Stage
from fragreel.core.tracks import Camera

BODY_POINTS = np.array([[0.0, 0.0, level] for level in BODY_LEVELS])
SEEN_SIZE = 0.05  # of the frame's height; a smaller body cannot be made out


@dataclass(frozen=True)
class Views:
    """A camera at n instants of demo time. `fovs` are horizontal; `aspects` is one number or n."""

    times: Floats
    positions: Floats
    angles: Floats
    fovs: Floats
    aspects: Floats | float

    @classmethod
    def of(cls, cameras: Sequence[Camera]) -> Self:
        names = ("time", "position", "angles", "fov", "aspect")
        return cls(*(np.array([getattr(camera, name) for camera in cameras], dtype=np.float64) for name in names))

    def project(self, points: Floats) -> Floats:
        """Where each instant's points (n, k, 3) fall in its picture; see `geometry.project`."""
        aspects = np.reshape(self.aspects, (-1, 1))
        return project(points, self.positions[:, None], self.angles[:, None], self.fovs[:, None], aspects)

    def sizes(self, origins: Floats) -> Floats:
        """The share of the picture's height that a body fills, taken at its distance, so never too large."""
        distances = np.maximum(np.linalg.norm(origins - self.positions, axis=-1), 1.0)
        return np.asarray(BODY_HEIGHT * self.aspects / (2 * distances * np.tan(np.radians(self.fovs) / 2)))


def points_in_sight(stage: Stage, views: Views, origins: Floats, margin: float = 0.0) -> Bools:
    """Which of the three body points (n, 3) are in frame, `margin` inside its edges, with nothing solid between."""
    points = origins[:, None] + BODY_POINTS
    screen = views.project(points)
    framed = (screen[..., 2] > 0) & (np.abs(screen[..., :2]).max(axis=-1) <= 1 - margin)
    rows = np.nonzero(framed)[0]
    framed[framed] = stage.trace(views.positions[rows], points[framed], views.times[rows]) >= 1
    return np.asarray(framed)


def sizes_seen(stage: Stage, views: Views, origins: Floats) -> Floats:
    """The share of each picture's height that a body fills, or 0 where under two of its points are in sight."""
    return np.where(points_in_sight(stage, views, origins).sum(axis=-1) >= 2, views.sizes(origins), 0.0)
