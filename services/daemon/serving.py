"""The daemon: its intakes, its scheduler and its gallery, each on a thread of one process.

It is built to be killed. A clean stop only saves the next start some recovery. New settings reach each part as it runs,
so that no stream, connection or render is lost.
"""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Self

from fragreel.core.errors import FragreelError, InputError
from fragreel.logger.dispatcher.dispatcher import Dispatcher
from fragreel.logger.dispatcher.server import LogSocket
from fragreel.logger.schema import SCHEMA
from fragreel.services.daemon.jobs.alerts import AlertSender
from fragreel.services.daemon.jobs.consent import apply_opt_outs, follow_renamed_servers
from fragreel.services.daemon.jobs.scheduler import Scheduler
from fragreel.services.daemon.sources.folders import FolderWatch
from fragreel.services.daemon.sources.games import GameListeners
from fragreel.services.daemon.sources.live import LiveStream
from fragreel.services.daemon.workers.backends import backend_for
from fragreel.services.gallery.app import gallery_app, gallery_server
from fragreel.services.gallery.monitoring import Vitals
from fragreel.services.pipeline.planning import PlanOptions
from fragreel.services.settings.model import Address, Settings
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.store import Store, require_no_lost_matches

log = logging.getLogger(__name__)

TICK_SECONDS = 0.25
RESTART_SECONDS = 5.0
STALLED_SECONDS = 120.0
STOP_SECONDS = 10.0
RECOVERY_SECONDS = 2.0
ALERT_SECONDS = 2.0


def check_token(settings: Settings) -> None:
    address = settings.socket.listen
    if address and not address.is_loopback and not settings.socket.token:
        raise InputError(f"other machines can reach the socket at {address}, so it needs a `token` under [socket].")


def check_logo(settings: Settings) -> None:
    if settings.community.logo:
        from fragreel.renderer.captions.branding import read_logo

        read_logo(settings.community.logo)


def listening(address: Address, section: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server(address, family=family, backlog=256)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise FragreelError(f"cannot listen on {address}: {reason}. Change `listen` under [{section}].") from None


class Daemon:
    """It runs for as long as its `with` block. The two addresses are those that it really got."""

    def __init__(self, settings: Settings) -> None:
        check_token(settings)
        check_logo(settings)
        self.settings, self.data = settings, DataFolder(settings.data)
        self.socket_address: Address | None = None
        self.gallery_address: Address | None = None
        self._threads: dict[str, tuple[threading.Thread, threading.Event]] = {}
        self._between_ticks = threading.Lock()
        self._streams: dict[asyncio.Task[None], LiveStream] = {}
        self._writing: dict[str, int | None] = {}
        self._failed: dict[str, float] = {}
        self._ticked = time.monotonic()
        self._has_orphaned_games = False
        self._applied_rules: object = None

    def __enter__(self) -> Self:
        with ExitStack() as self._parts:
            self._open()
            self._parts = self._parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    def vitals(self) -> Vitals:
        now = time.monotonic()
        stalled = {name for name, when in list(self._failed.items()) if now - when < 2 * RESTART_SECONDS}
        stalled |= {name for name, (one, stop) in list(self._threads.items()) if not (one.is_alive() or stop.is_set())}
        stalled |= {"disk"} if self._is_out_of_room else set()
        stalled |= {"scheduler"} if now - self._ticked > STALLED_SECONDS else set()
        return Vitals(
            stalled=tuple(sorted(stalled)),
            events=self._dispatcher.events,
            connections=self._socket.connections,
            dropped_connections=self._socket.dropped,
            streams={stream.server.name: stream.connected for stream in list(self._streams.values())},
            bytes_used=self._scheduler.usage.bytes,
        )

    def reload(self, settings: Settings) -> None:
        """Run on with other settings, but for those that need a restart. A `FragreelError` has changed nothing."""
        check_token(settings)
        check_logo(settings)
        for server in settings.server:
            PlanOptions(server.films.style or None, server.series).chosen_style()
        listeners = GameListeners(settings, self.store)
        with self._between_ticks:
            self._end("folders")
            try:
                self._take_stock(settings)
                self.settings = self._app.state.settings = settings
                self._dispatcher.listen = listeners.listen
                self._socket.server_named, self._socket.token = settings.server_named, settings.socket.token
                self._backend.use(settings)
                self._scheduler.use(settings)
            finally:
                self._start("folders", self._watch.run)

    @property
    def _is_out_of_room(self) -> bool:
        return self._scheduler.is_out_of_room or self._has_orphaned_games

    def _open(self) -> None:
        settings, parts = self.settings, self._parts
        parts.enter_context(self.data.locked())
        require_no_lost_matches(self.data)
        self.store = parts.enter_context(closing(Store(settings)))
        with suppress(OSError):  # The disk is full, and `submit` will make it.
            self.store.inbox.create()
        self._backend = parts.enter_context(closing(backend_for(settings)))
        self._dispatcher = Dispatcher(self.data.journals, GameListeners(settings, self.store).listen)
        self._socket = LogSocket(self._dispatcher, SCHEMA, settings.server_named, settings.socket.token)
        log_socket = web_socket = None
        if address := settings.socket.listen:
            log_socket = parts.enter_context(listening(address, "socket"))
            self.socket_address = Address(address.host, log_socket.getsockname()[1])
        if address := settings.gallery.listen:
            web_socket = parts.enter_context(listening(address, "gallery"))
            self.gallery_address = Address(address.host, web_socket.getsockname()[1])

        self._dispatcher.recover()
        self._take_stock(settings)
        self._scheduler = Scheduler(settings, self.store, self._backend, self._writing)
        reader = parts.enter_context(closing(Store(settings, read_only=True)))
        self._app = gallery_app(settings, reader, self.vitals, self.store.requests)

        parts.callback(self._stop_threads)
        self._start("scheduler", self._schedule)
        self._start("folders", self._watch.run)
        self._start("intake", lambda stop: asyncio.run(self._receive_events(log_socket, stop)))
        self._start("alerts", partial(self._alert, AlertSender(self.store)))
        if web_socket:
            self._start_gallery(web_socket)

    def _take_stock(self, settings: Settings) -> None:
        """Bring what is stored into line with the settings."""
        watch = FolderWatch(settings, self.store)
        watch.scan()  # First, since it finds the demos that have moved, by which a renamed server is known.
        servers = [(one.name, one.gtv, one.folders, one.films.opt_out) for one in settings.server]
        if (
            rules := (settings.aliases, settings.films.opt_out, servers)
        ) != self._applied_rules:  # It visits every job.
            with self.store.transaction():
                self.store.players.set_aliases(settings.aliases)
                follow_renamed_servers(settings, self.store)
                apply_opt_outs(settings, self.store)
            self._applied_rules = rules
        self._watch = watch

    def _start(self, name: str, work: Callable[[threading.Event], None]) -> None:
        """`work` runs until its event is set. A part that fails, as on a full disk, is started again."""
        stop = threading.Event()

        def run_until_stopped() -> None:
            while not stop.is_set():
                try:
                    work(stop)
                except Exception:
                    log.exception("The %s failed, and starts again in %g s.", name, RESTART_SECONDS)
                    self._failed[name] = time.monotonic()
                stop.wait(RESTART_SECONDS)

        (thread := threading.Thread(target=run_until_stopped, name=name, daemon=True)).start()
        self._threads[name] = thread, stop

    def _end(self, *names: str, seconds: float | None = None) -> None:
        for name in names:
            self._threads[name][1].set()
        for name in names:
            self._threads[name][0].join(seconds)

    def _stop_threads(self) -> None:
        self._end(*self._threads, seconds=STOP_SECONDS)
        self._scheduler.finish_deliveries(STOP_SECONDS)

    def _schedule(self, stop: threading.Event) -> None:
        while not stop.is_set():
            with self._between_ticks:
                self._scheduler.tick()
            self._ticked = time.monotonic()
            stop.wait(TICK_SECONDS)

    def _alert(self, sender: AlertSender, stop: threading.Event) -> None:
        while not stop.wait(ALERT_SECONDS):
            sender.check(self.settings, is_out_of_room=self._is_out_of_room)

    def _follow_streams(self) -> None:
        """A stream goes on through a reload, even under a new name, unless its address or password has changed."""
        unfollowed, kept = [server for server in self.settings.server if server.gtv], {}
        for task, stream in self._streams.items():
            same = [one for one in unfollowed if (one.gtv, one.password) == (stream.server.gtv, stream.server.password)]
            if same and not task.done():
                stream.server, kept[task] = same[0], stream
                unfollowed.remove(same[0])
            else:
                task.cancel()
        new = (LiveStream(server, self.data, self._dispatcher, self._writing) for server in unfollowed)
        self._streams = kept | {asyncio.create_task(stream.follow()): stream for stream in new}

    async def _receive_events(self, listener: socket.socket | None, stop: threading.Event) -> None:
        """When this returns, asyncio cancels the streams and the clients, which hand their games on."""
        self._follow_streams()
        server = await asyncio.start_server(self._socket.handle_connection, sock=listener.dup()) if listener else None
        while not await asyncio.to_thread(stop.wait, RECOVERY_SECONDS):
            self._follow_streams()
            if self._dispatcher.orphaned and self.data.can_be_written():
                self._dispatcher.recover()
            self._has_orphaned_games = bool(self._dispatcher.orphaned)
        for stream in self._streams:
            stream.cancel()
        if server:
            server.close()

    def _start_gallery(self, listener: socket.socket) -> None:
        server = gallery_server(self._app, self.settings.gallery.proxies)
        self._parts.callback(setattr, server, "should_exit", True)
        self._start("gallery", lambda _: server.run([listener.dup()]))
