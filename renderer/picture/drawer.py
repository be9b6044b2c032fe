"""`Drawer`: what a scene needs of OpenGL, or of the software renderer."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Protocol

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.images import Pixels
from fragreel.quake2.state.frames import Rgba
from fragreel.renderer.picture.base.arrays import Singles, Texture
from fragreel.renderer.picture.base.lens import Lens
from fragreel.renderer.picture.models.shapes import PlacedShape
from fragreel.renderer.picture.scenery.walls import FaceKind, VisibleFaces, WallMesh

PendingPicture = Callable[[], Pixels]
"""Waits for a picture that has been begun, and gives it."""

NOTHING: Rgba = 0.22, 0.21, 0.2, 0.0
"""About as bright as a wall, so that the odd pixel that falls between two faces does not sparkle."""


class Drawer(Protocol):
    """Things are drawn in the order of the calls, within `picture`. They are opaque until `blend` is called.

    What is opaque hides what is behind it, and leaves its surface's number as its alpha. What is `held` is in front.
    """

    description: str
    largest_texture: int

    def picture(self, lens: Lens, time: float, lightmap: Pixels) -> AbstractContextManager[None]:
        """Begin with `NOTHING`. `lightmap` must not change afterwards."""

    def faces(self, mesh: WallMesh, kind: FaceKind, piece: VisibleFaces, gain: Vec3) -> None: ...

    def sky(self, mesh: WallMesh, piece: VisibleFaces, box: Texture, to_sky: Singles) -> None: ...

    def models(self, parts: Iterable[PlacedShape], held: bool = False) -> None: ...

    def blend(self) -> None: ...

    def shell(self, part: PlacedShape, colour: Vec3, swelling: float, held: bool) -> None: ...

    def particles(self, particles: Singles) -> None: ...

    def tint(self, colour: Rgba) -> None:
        """Lay a colour over the whole picture."""

    def scope(self, share: float) -> None:
        """Lay a telescopic sight over the picture, as far as it has come up to the eye."""

    def finish(self, touch_up: Callable[[Pixels], None]) -> PendingPicture:
        """The last `picture`, once `touch_up` has changed it in place, on any thread."""

    def close(self) -> None: ...
