"""`fragreel studio`: the editor in the browser."""

import os
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from fragreel.core.errors import InputError
from fragreel.services.cli.filming import OUT, Out
from fragreel.services.cli.options import Games
from fragreel.services.cli.terminal import eprint

CUT = Path("movie.cut.toml")


def studio(
    demos: Annotated[list[Path], typer.Argument(metavar="DEMO", help="Demos, or folders of them; or a cut file.")],
    games: Games = None,
    cut: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The cut file to edit, or to make.", show_default=str(CUT))
    ] = None,
    music: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A song or folder to offer. Repeats.")
    ] = None,
    out: Out = OUT,
    port: Annotated[int | None, typer.Option(metavar="N", min=0, max=65535, help="0 is any that is free.")] = None,
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the page.")] = True,
) -> None:
    """Make a frag movie in the browser."""
    from fragreel.services.studio.serving import StudioOptions, open_studio_server

    cuts = [path for path in demos if path.suffix.lower() == ".toml" and not path.is_dir()]
    demos, cuts = [path for path in demos if path not in cuts], [*cuts, *filter(None, [cut])]
    if len(cuts) > 1:
        raise InputError("the studio edits one cut file at a time. Give only one.")
    options = StudioOptions(demos, cuts[0] if cuts else CUT, out, games or (), music or (), port)
    with open_studio_server(options) as server, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"The studio is at {server.address}", flush=True)
        eprint(f"Each change is saved in {options.cut}. Press Ctrl-C to stop.")
        if browser and _has_desktop():
            threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
        server.run()


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
