"""The commands that run Fragreel beside a game server."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fragreel.core.errors import InputError
from fragreel.services.cli.options import Games
from fragreel.services.cli.terminal import eprint, printable

if TYPE_CHECKING:
    from fragreel.services.settings.model import Settings
    from fragreel.services.store.store import Store


SETTINGS = Path("fragreel.toml")

Config = Annotated[
    Path, typer.Option("--config", "-c", envvar="FRAGREEL_CONFIG", metavar="FILE", help="The settings file.")
]
ServerName = Annotated[str, typer.Option("--server", metavar="NAME", help="Which server in the settings this is for.")]
OwnConfig = Annotated[Path | None, typer.Option("--config", "-c", metavar="FILE", help="The settings file.")]
"""For a sub-command, where it replaces the one given before."""


@contextmanager
def opened_store(config: Path) -> "Iterator[tuple[Settings, Store]]":
    from fragreel.services.settings.file import read_settings
    from fragreel.services.store.store import open_existing

    settings = read_settings(config, secrets=False)
    with closing(open_existing(settings)) as store:
        yield settings, store


def settings_or_defaults(config: Path) -> "Settings":
    """For the commands that a player, who has no settings file, may run too."""
    from fragreel.services.settings import file, model

    return file.read_settings(config, secrets=False) if config.exists() or config != SETTINGS else model.Settings()


def init(
    config: Config = SETTINGS,
    games: Games = None,
    folders: Annotated[
        list[Path] | None, typer.Option("--watch", metavar="DIR", help="A folder of demos to watch. Repeats.")
    ] = None,
    gtv: Annotated[str, typer.Option(metavar="HOST:PORT", help="A Q2PRO server to record live.")] = "",
) -> None:
    """Write a commented settings file for `serve`, and say how the game server must record."""
    from fragreel.services.daemon.doctor.advice import demo_advice, gtv_advice, likely_mod
    from fragreel.services.settings.file import write_first_settings
    from fragreel.services.settings.model import GAME_PORT, parse_address

    try:
        gtv = str(parse_address(gtv, GAME_PORT)) if gtv else ""
    except ValueError as error:
        raise InputError(f"--gtv {gtv}: {error}.") from None
    mod = likely_mod(folders or (), games or ())
    write_first_settings(config, games or (), folders or (), gtv, mod.hosting.options)
    for advice in [gtv_advice(mod)] * bool(gtv) + [demo_advice(mod)] * bool(folders or not gtv):
        print(f"{advice}\n")
    eprint(f"Wrote {config}. Read it through, then run `fragreel doctor` and `fragreel serve`.")


class _DaemonLog(logging.Handler):
    """Unlike a command's log, it gives the time, and repeats a warning each time that it applies."""

    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        eprint(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {level}{self.format(record)}")


def _log_with_times() -> None:
    log = logging.getLogger("fragreel")
    log.handlers, log.propagate = [_DaemonLog()], False


def serve(
    config: Config = SETTINGS,
    backfill: Annotated[
        bool, typer.Option("--backfill", help="Also film the demos that were in the watched folders before.")
    ] = False,
) -> None:
    """Film and publish every match of the servers in the settings, until stopped."""
    from fragreel.services.daemon.serving import Daemon
    from fragreel.services.settings.watch import POLL_SECONDS, SettingsWatch

    watch = SettingsWatch(config)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: watch.ask())
    backfilled = {server.folders for server in watch.settings.server if backfill}

    def with_flag(saved: "Settings") -> "Settings":
        """--backfill is for the folders that were watched when it was given."""
        servers = (
            one.model_copy(update={"backfill": one.backfill or one.folders in backfilled}) for one in saved.server
        )
        return saved.model_copy(update={"server": tuple(servers)})

    settings = with_flag(watch.settings)
    _log_with_times()
    log, stop = logging.getLogger(__name__), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with Daemon(settings) as daemon:
        for server in settings.server:
            for folder in server.folders:
                log.info("%s: watching %s%s.", server.name, folder, "" if folder.is_dir() else ", once it exists")
        if daemon.socket_address:
            log.info("The log socket is at %s.", daemon.socket_address)
        if daemon.gallery_address:
            log.info("The gallery is at http://%s/", daemon.gallery_address.reachable)
        if not any(server.gtv or server.folders for server in settings.server):
            log.info("No [[server]] has `gtv` or `folders`, so demos come only from `fragreel submit`.")
        log.info("Ready.")
        while not stop.is_set():
            time.sleep(POLL_SECONDS)  # Windows delivers no signal to a thread that waits on an event.
            watch.poll(lambda saved: daemon.reload(with_flag(saved)))
    log.info("Stopped.")


def submit(
    demo: Annotated[Path, typer.Argument(metavar="DEMO", help="A .mvd2 or .dm2, which may be packed.")],
    config: Config = SETTINGS,
    server: ServerName = "",
) -> None:
    """Queue a copy of one demo for `serve`, which need not be running, and return at once."""
    from fragreel.services.daemon.sources.submitting import submit_demo
    from fragreel.services.settings.file import read_settings

    submission = submit_demo(read_settings(config, secrets=False), demo, server)
    print(printable(f"Queued {demo.name} for {submission.server}."))


def worker(
    config: Config = SETTINGS,
    check: Annotated[
        bool, typer.Option("--check", help="Only see whether a worker on this machine is listening to Redis.")
    ] = False,
) -> None:
    """Film matches for a daemon on this or another machine, through Redis."""
    from fragreel.services.daemon.workers.backends import require_celery
    from fragreel.services.settings.watch import SettingsWatch

    watch = SettingsWatch(config, secrets=False)
    if not watch.settings.jobs.redis:
        raise InputError("workers need `redis` under [jobs]. Without it, `fragreel serve` films by itself.", config)
    require_celery()
    from fragreel.services.daemon.workers.celery_backend import check_worker, run_worker

    if check:
        eprint(check_worker(watch.settings))
    else:
        _log_with_times()
        run_worker(watch)


def send(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A demo or an XML log.")],
    config: Config = SETTINGS,
    to: Annotated[str, typer.Option(metavar="HOST:PORT", help="The socket, if not that of the settings.")] = "",
    token: Annotated[str, typer.Option(envvar="FRAGREEL_TOKEN", help="The socket's token.")] = "",
    server: ServerName = "",
    demo: Annotated[
        str, typer.Option(metavar="NAME", help="The match's demo, within a watched folder. A demo there names itself.")
    ] = "",
    offset: Annotated[float, typer.Option(metavar="SECONDS", help="The demo's time when the log's clock is 0.")] = 0.0,
    speed: Annotated[float, typer.Option(min=0, help="1 is the match's own pace, and 0 is all at once.")] = 0.0,
    games: Games = None,
) -> None:
    """Play a log or a demo into a running daemon's socket."""
    from fragreel.logger.dispatcher.client import send_events
    from fragreel.logger.dispatcher.wire import Hello
    from fragreel.services.daemon.sources.sending import address_of, events_to_send

    settings = settings_or_defaults(config)
    address = address_of(settings, to)
    owner, events = events_to_send(settings, source, games or (), server, demo, offset)
    token = token or ("" if to else settings.socket.token)
    for outcome in send_events(address, Hello(owner, token), events, speed):
        print(printable(outcome))


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it.")], config: Config = SETTINGS
) -> None:
    """Copy the database, safely even while `serve` runs."""
    from fragreel.services.settings.file import read_settings
    from fragreel.services.store.data_folder import DataFolder
    from fragreel.services.store.store import write_backup

    data = DataFolder(read_settings(config, secrets=False).data)
    write_backup(data, file)
    eprint(f"Wrote {file}. The videos are not in it: copy {data.matches} for those.")


def doctor(config: Config = SETTINGS) -> None:
    """Check ffmpeg, drawing, game files, folders, servers and logins, and print each remedy."""
    from textwrap import indent

    from fragreel.services.daemon.doctor.checks import run_checks
    from fragreel.services.daemon.doctor.findings import Severity

    failed = False
    for finding in run_checks(config):
        print(printable(f"{finding.severity:<5} {finding.subject}: {finding.text}"), flush=True)
        if finding.remedy:
            print(printable(indent(finding.remedy, " " * 6)))
        failed |= finding.severity == Severity.FAIL
    raise typer.Exit(int(failed))
