"""The peer that filming is measured against: Yamagi Quake II on a virtual screen, which ffmpeg grabs. Linux only.

It needs the stock game's files, `xvfb`, and a build of Yamagi with its software renderer, which Debian's lacks.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 1280, 720
X264_VERYFAST = ("-c:v", "libx264", "-preset", "veryfast", "-crf", "21", "-pix_fmt", "yuv420p")

_NOBODY = 65534
_LOADING_SECONDS = 4


@contextmanager
def _running(command: list[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(1)
            except subprocess.TimeoutExpired:  # Yamagi can ignore the request
                process.kill()


@contextmanager
def _screen() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with _running(command, stdout=subprocess.PIPE) as server:
        assert server.stdout is not None
        yield ":" + server.stdout.readline().decode().strip()


def _colour_table(colormap: Path) -> bytes:
    """The palette's nearest colour to each of 16 bits, which the software renderer needs and free art can lack."""
    palette, words = np.reshape(Image.open(colormap).getpalette() or (), (256, 3))[:255], np.arange(1 << 16)
    colours = np.stack([(words & 31) << 3, (words >> 5 & 63) << 2, words >> 11 << 3], axis=1)
    return bytes(((palette**2).sum(axis=1) - 2 * colours @ palette.T).argmin(axis=1).tolist())


@contextmanager
def playing(program: Path, demo: Path, stock: Path) -> Iterator[str]:
    """Play a client demo from its start. Gives the name of the X display."""
    with tempfile.TemporaryDirectory() as scratch, _screen() as display:
        home = Path(scratch)
        (home / "baseq2/demos").mkdir(parents=True)
        shutil.copy(demo, home / "baseq2/demos/peer.dm2")
        (home / "baseq2/pics").mkdir()
        for entry in (*stock.glob("baseq2/*"), *stock.glob("baseq2/pics/*")):
            if not (link := home / entry.relative_to(stock)).exists():
                link.symlink_to(entry.resolve())
        colormap, table = home / "baseq2/pics/colormap.pcx", home / "baseq2/pics/16to8.dat"
        if colormap.exists() and not table.exists():
            table.write_bytes(_colour_table(colormap))
        user: dict[str, Any] = {}
        if os.geteuid() == 0:  # Yamagi refuses to run as root
            user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
            os.chown(home, _NOBODY, _NOBODY)
        settings = {"vid_renderer": "soft", "r_mode": -1, "r_customwidth": WIDTH, "r_customheight": HEIGHT}
        settings |= {"ip": "127.0.0.1", "public": 0, "allow_download": 0, "s_initsound": 0}
        command = [str(program.absolute()), "-datadir", scratch]
        command += [word for name, value in settings.items() for word in ("+set", name, str(value))]
        environment = {"DISPLAY": display, "HOME": scratch, "SDL_RENDER_DRIVER": "software"}
        with _running(
            [*command, "+wait", "+demomap", "peer.dm2"], env=environment, stdout=subprocess.DEVNULL, **user
        ) as game:
            time.sleep(_LOADING_SECONDS)
            yield display
            if game.poll() is not None:
                raise SystemExit("Yamagi Quake II stopped early. Is the stock game's folder whole and readable by all?")


def grab(display: str, seconds: float, rate: int, video: Path) -> None:
    source = ["-f", "x11grab", "-draw_mouse", "0", "-framerate", str(rate), "-video_size", f"{WIDTH}x{HEIGHT}"]
    output = ["-t", str(seconds), "-vsync", "vfr", *X264_VERYFAST, str(video)]
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *source, "-i", display, *output], check=True)


def distinct_frames(video: Path) -> int:
    command = ["ffmpeg", "-nostdin", "-i", str(video), "-vf", "mpdecimate", "-vsync", "vfr", "-f", "null", "-"]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return int(re.findall(r"frame= *(\d+)", report)[-1])
