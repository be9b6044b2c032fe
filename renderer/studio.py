"""`Studio`: one level, ready to be filmed. Its art is loaded once for all the stories in it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from fragreel.core.events import Event
from fragreel.core.geometry import Vec3
from fragreel.core.stage import Stage
from fragreel.core.tracks import Camera
from fragreel.quake2.assets.bsp import Bsp
from fragreel.quake2.assets.gamefiles import GameFiles
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.state.frames import Level
from fragreel.renderer.base.cast import colours_at
from fragreel.renderer.base.pixels import Image, Size, without_alpha
from fragreel.renderer.picture import SHUTTER_SHARE, Painter, Quality
from fragreel.renderer.sound.bank import SoundBank


@dataclass(eq=False)
class Studio:
    """`events` are the whole recording's. Use it on one thread, and `close` it."""

    replay: Replay
    level: Level
    files: GameFiles
    bsp: Bsp
    stage: Stage
    events: Sequence[Event]
    quality: Quality = Quality.DEFAULT

    def __post_init__(self) -> None:
        self.sounds = SoundBank(self.files)
        self._resources = ExitStack()

    @cached_property
    def painter(self) -> Painter:
        painter = Painter(self.replay, self.level, self.files, self.bsp, self.quality, self.events)
        return self._resources.enter_context(painter)

    @property
    def missing(self) -> frozenset[str]:
        """The art and sounds that have had stand-ins so far."""
        return frozenset((*self.painter.missing, *self.sounds.missing))

    def draw(self, camera: Camera, size: Size, outlines: Mapping[int, Vec3] | None = None) -> Image:
        """One camera's picture in RGB. `outlines` has a colour for the slot of each player who is to stand out."""
        return without_alpha(self.begin(camera, size, outlines)())

    def begin(
        self, camera: Camera, size: Size, outlines: Mapping[int, Vec3] | None = None, following: Camera | None = None
    ) -> Callable[[], Image]:
        """Like `draw`, but in RGBA, and drawn while the caller does other things, until it calls the result.

        `following` is the same shot's camera a frame later, for motion blur.
        """
        shutter = SHUTTER_SHARE * (following.time - camera.time) if following else 0.0
        outlines = outlines and colours_at(outlines, self.stage, camera.time)
        return self.painter.begin(camera, size, max(shutter, 0.0), following, outlines)

    def close(self) -> None:
        self._resources.close()
