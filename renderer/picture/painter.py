"""`Painter`: the pictures of one level."""

import math
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Self

import cv2
import numpy as np

from fragreel.core.events import Event
from fragreel.core.geometry import Vec3, turn
from fragreel.core.tracks import Camera
from fragreel.quake2.assets.bsp import Bsp
from fragreel.quake2.assets.gamefiles import GameFiles
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.state.frames import Level
from fragreel.renderer.picture.base.antialiasing import smooth_edges
from fragreel.renderer.picture.base.art import Art
from fragreel.renderer.picture.base.lens import Lens
from fragreel.renderer.picture.base.outlines import draw_outlines
from fragreel.renderer.picture.base.quality import Quality
from fragreel.renderer.picture.choice import open_drawer
from fragreel.renderer.picture.drawer import PendingPicture
from fragreel.renderer.picture.scene import SceneDrawer

SHUTTER_SHARE = 0.5
"""The share of each video frame for which the shutter is open, at a quality that has motion blur."""
_FARTHEST_BLUR, _WIDEST_BLUR = 64.0, 20.0
"""Units and degrees from one frame's camera to the next. More is a teleport or a flick, and is left sharp."""
_JITTER_STRIDE = 3


class Painter:
    """Draws any instant of a level from any camera, in any order. Use it on the thread that made it, and close it.

    The bullets among `events` get tracers, where both shooter and victim have outlines.
    `description` names what draws: see `open_drawer`.
    """

    def __init__(
        self,
        replay: Replay,
        level: Level,
        files: GameFiles,
        bsp: Bsp,
        quality: Quality | str = Quality.DEFAULT,
        events: Sequence[Event] = (),
    ) -> None:
        self._replay, self._level, self._settings = replay, level, Quality(quality).settings
        strings = replay.frame_at(level.end).strings
        self._art = Art(files, filter(None, map(strings.model, range(2, 256))))
        self._drawer = open_drawer()
        try:
            self.description = self._drawer.description
            self._scene = SceneDrawer(self._drawer, replay, level, bsp, self._art, self._settings, events)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self._drawer.close()

    @property
    def missing(self) -> frozenset[str]:
        """The files that have had stand-ins so far."""
        return frozenset(self._art.missing)

    def draw(
        self,
        camera: Camera,
        size: tuple[int, int],
        shutter: float = 0.0,
        following: Camera | None = None,
        outlines: Mapping[int, Vec3] | None = None,
    ) -> Pixels:
        """The picture, (height, width, 4) RGBA with the top row first. Its alpha means nothing.

        At high quality it is blurred over the `shutter` demo seconds from `camera.time`, and over half of the camera's
        way to `following`, which is the same shot's camera in the next frame of the video. `outlines` has a colour for
        the slot of each player who is to stand out.
        """
        return self.begin(camera, size, shutter, following, outlines)()

    def begin(
        self,
        camera: Camera,
        size: tuple[int, int],
        shutter: float = 0.0,
        following: Camera | None = None,
        outlines: Mapping[int, Vec3] | None = None,
    ) -> PendingPicture:
        """Like `draw`, but a picture of one pass may be left for the GPU or for other threads to finish."""
        if self._settings.passes > 1:
            averaged = self._averaged(camera, size, shutter, following, outlines or {})
            return lambda: averaged
        drawn = max(size[0] // self._settings.shrink, 1), max(size[1] // self._settings.shrink, 1)
        lens = _lens(camera, camera, 0, drawn, size[0] / size[1], (0, 0))
        begun = self._pass(camera, camera.time, lens, outlines or {})
        return begun if drawn == tuple(size) else lambda: np.asarray(cv2.resize(begun(), size), np.uint8)

    def _averaged(
        self,
        camera: Camera,
        size: tuple[int, int],
        shutter: float,
        following: Camera | None,
        outlines: Mapping[int, Vec3],
    ) -> Pixels:
        """Each pass has its own instant and its own place within the pixel (Haeberli and Akeley 1990, section 3)."""
        passes = self._settings.passes
        towards = following if following and _is_near(camera, following) else camera
        total = np.zeros((size[1], size[0], 4), np.uint16)
        begun: list[PendingPicture] = []
        for index in range(passes):
            share = index / passes
            across, down = ((index * stride % passes + 0.5) / passes - 0.5 for stride in (1, _JITTER_STRIDE))
            lens = _lens(camera, towards, SHUTTER_SHARE * share, (size[0], size[1]), size[0] / size[1], (across, down))
            begun.append(self._pass(camera, camera.time + shutter * share, lens, outlines))
            while len(begun) > (index < passes - 1):  # one is drawn while the next is set up
                total += begun.pop(0)()
        return np.asarray(cv2.convertScaleAbs(total, alpha=1 / passes), np.uint8)

    def _pass(self, camera: Camera, time: float, lens: Lens, outlines: Mapping[int, Vec3]) -> PendingPicture:
        def touch_up(pixels: Pixels) -> None:
            draw_outlines(pixels, outlines.values())
            if self._settings.passes == 1:
                smooth_edges(pixels)

        within = min(max(time, self._level.start), self._level.end)
        return self._scene.begin(self._replay.world_at(within), lens, camera, outlines, touch_up)


def _is_near(camera: Camera, other: Camera) -> bool:
    turned = np.abs(turn(camera.angles, other.angles)).max()
    return math.dist(camera.position, other.position) < _FARTHEST_BLUR and bool(turned < _WIDEST_BLUR)


def _lens(
    camera: Camera, towards: Camera, share: float, size: tuple[int, int], aspect: float, jitter: tuple[float, float]
) -> Lens:
    (x, y, z), (pitch, yaw, roll) = camera.position, camera.angles
    if share:
        x, y, z = (camera.position + share * np.subtract(towards.position, camera.position)).tolist()
        pitch, yaw, roll = (camera.angles + share * turn(camera.angles, towards.angles)).tolist()
    across = math.tan(math.radians(camera.fov + share * (towards.fov - camera.fov)) / 2)
    return Lens.of((x, y, z), (pitch, yaw, roll), (across, across / aspect), size, jitter)
