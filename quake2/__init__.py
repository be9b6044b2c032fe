"""Quake II's formats: demos, archives, maps, models and sounds.

The public names are imported when first used, so that `fragreel submit` can check a demo without loading NumPy.
"""

from typing import TYPE_CHECKING

from fragreel import lazy_exports

if TYPE_CHECKING:
    from fragreel.quake2.assets.maps import Maps as Maps
    from fragreel.quake2.replay.replay import Replay as Replay
    from fragreel.quake2.replay.replay import read_replay as read_replay

_MODULES = {"Maps": "assets.maps", "Replay": "replay.replay", "read_replay": "replay.replay"}
__all__ = list(_MODULES)
__getattr__ = lazy_exports(__name__, _MODULES)
