"""Starts the studio on a loopback port, and leaves no process or scratch file when it ends."""

import os
import shutil
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from filelock import FileLock

from fragreel.core.errors import InputError
from fragreel.core.files import cache_folder
from fragreel.renderer.base.ffmpeg import program
from fragreel.services.studio.access import Access
from fragreel.services.studio.app import studio_app
from fragreel.services.studio.document import CutDocument
from fragreel.services.studio.exports import Exporter
from fragreel.services.studio.guard import LOOPBACK, OwnPageOnly
from fragreel.services.studio.library import DemoLibrary
from fragreel.services.studio.previews import Previewer

USUAL_PORT = 8642
_SCRATCH = "fragreel-studio-"


@dataclass(frozen=True)
class StudioOptions:
    """With no `port`, it takes the usual one, so that a page left open carries on after a restart; or else any."""

    demos: Sequence[Path]
    cut: Path
    out: Path
    games: Sequence[Path] = ()
    music: Sequence[Path] = ()
    port: int | None = None


@dataclass(frozen=True)
class StudioServer:
    server: uvicorn.Server
    listener: socket.socket

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.listener.getsockname()[1]}/"

    def run(self) -> None:
        self.server.run([self.listener])


def _listening(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError:
        raise InputError(f"--port {port} is in use, or not allowed. Give another, or leave the flag out.") from None


@contextmanager
def open_studio_server(options: StudioOptions) -> Iterator[StudioServer]:
    program("ffmpeg")
    with ExitStack() as stack:
        scratch = stack.enter_context(_scratch_folder())
        document = CutDocument(options.cut, _lock_folder(scratch))
        access = Access(options.demos, options.music, document.path, document.read().cut)
        if not access.demos:
            raise InputError("there is no demo to edit. Give .mvd2 or .dm2 files, or folders that hold them.")
        listener = stack.enter_context(_listening(options.port))
        library = stack.enter_context(closing(DemoLibrary(access.demos, options.games)))
        previewer = stack.enter_context(closing(Previewer(access, options.games, scratch)))
        stack.callback((exporter := Exporter()).cancel)
        app = studio_app(document, access, library, previewer, exporter, options.games, options.out.absolute())
        config = uvicorn.Config(
            OwnPageOnly(app, listener.getsockname()[1]),
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_config=None,
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=2,
        )
        yield StudioServer(_Server(config, previewer), listener)


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Each is locked while in use, so that one left by a studio that was killed can be told and removed."""
    with TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as folder, FileLock(Path(folder, "lock")):
        Path(folder, "locked").touch()
        for mark in Path(folder).parent.glob(f"{_SCRATCH}*/locked"):
            with suppress(OSError):
                if not mark.parent.is_symlink() and mark.parent != Path(folder):
                    FileLock(mark.with_name("lock")).acquire(blocking=False).lock.release()
                    shutil.rmtree(mark.parent)
        yield Path(folder)


def _lock_folder(scratch: Path) -> Path:
    try:
        (folder := cache_folder() / "locks").mkdir(parents=True, exist_ok=True)
    except OSError:
        return scratch
    return folder if os.access(folder, os.W_OK) else scratch


class _Server(uvicorn.Server):
    """Requests that wait for a worker end at once when it stops."""

    def __init__(self, config: uvicorn.Config, previewer: Previewer) -> None:
        super().__init__(config)
        self._previewer = previewer

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._previewer.close()
        await super().shutdown(sockets)
