"""Chooses what draws: OpenGL where it has a GPU behind it, and our own software renderer everywhere else."""

import os
import re
import sys
from contextlib import suppress
from glob import glob

from fragreel.core.errors import FragreelError, InputError
from fragreel.renderer.picture.drawer import Drawer

VARIABLE = "FRAGREEL_DRAWING"

_GPU_DEVICES = ("/dev/dri/renderD*", "/dev/nvidia[0-9]*", "/dev/dxg")
_EMULATED = re.compile("llvmpipe|softpipe|swrast|swiftshader|software|basic render", re.IGNORECASE)


def open_drawer() -> Drawer:
    """The environment's `FRAGREEL_DRAWING` may insist on `opengl` or `software`. Close the result."""
    wanted = os.environ.get(VARIABLE, "").strip().lower() or "auto"
    if wanted not in ("auto", "opengl", "software"):
        raise InputError(f"{os.environ[VARIABLE]!r} is no way to draw. Use auto, opengl or software.", VARIABLE)
    if wanted == "opengl":
        return _opengl()
    # Mesa's emulation is slow to load, and would be loaded only to be asked its name.
    if wanted == "auto" and (sys.platform != "linux" or any(map(glob, _GPU_DEVICES))):
        with suppress(FragreelError):
            if not _EMULATED.search((drawer := _opengl()).description):
                return drawer
            drawer.close()
    from fragreel.renderer.picture.software.drawer import SoftwareDrawer

    return SoftwareDrawer()


def _opengl() -> Drawer:
    from fragreel.renderer.picture.opengl.drawer import OpenGlDrawer

    return OpenGlDrawer()
