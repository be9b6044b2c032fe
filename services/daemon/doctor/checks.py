"""`fragreel doctor`: checks what the daemon needs, and gives the remedy for whatever is wrong. It changes nothing."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from fragreel.core.errors import FragreelError
from fragreel.renderer.base.ffmpeg import program
from fragreel.services.base.ownership import owner_can_read
from fragreel.services.daemon.doctor.findings import Finding, Severity
from fragreel.services.daemon.doctor.servers import check_server
from fragreel.services.daemon.jobs.delivery import DESTINATIONS, OUTSIDE
from fragreel.services.daemon.serving import check_logo, check_token, listening
from fragreel.services.daemon.workers.backends import require_celery
from fragreel.services.daemon.workers.profiles import story_options
from fragreel.services.pipeline.planning import PlanOptions
from fragreel.services.pipeline.stories import patterns_for
from fragreel.services.publishers.discord import DiscordPublisher
from fragreel.services.publishers.youtube.publisher import YouTubePublisher
from fragreel.services.settings.file import read_settings
from fragreel.services.settings.model import UNNAMED, Address, Server, Settings
from fragreel.services.store.data_folder import GIGABYTE, DataFolder, folder_bytes
from fragreel.services.store.jobs import State
from fragreel.services.store.store import Store, require_no_lost_matches

TIMEOUT_SECONDS = 60


def run_checks(config: Path) -> Iterator[Finding]:
    yield _run_check("ffmpeg", _ffmpeg)
    yield _run_check("OpenGL", _opengl)
    if not config.exists():
        yield Finding(Severity.WARN, "settings", f"there is no {config}.", "To run beside a server: fragreel init")
        return
    try:
        settings = read_settings(config)
        check_token(settings)
        check_logo(settings)
    except FragreelError as error:
        yield Finding(Severity.FAIL, "settings", str(error))
        return
    yield Finding(Severity.OK, "settings", str(config))
    yield from _data_folder(settings)
    yield from _ports(settings)
    if settings.jobs.redis:
        yield _run_check("Redis", partial(_redis, settings))
    servers = settings.server or (settings.profile(UNNAMED),)
    if story_options(settings) not in map(story_options, servers):  # for a game that names no server
        yield _run_check("stories", partial(_patterns_and_style, settings.profile(UNNAMED)))
    for server in servers:
        yield _run_check(f"{server.name}, stories", partial(_patterns_and_style, server))
        yield from check_server(server)
    yield from _destinations(servers)
    for path in dict.fromkeys((config, *(server.youtube.login for server in servers))):
        if path and not owner_can_read(path, settings.data):
            text = f"the user who owns {settings.data} cannot read {path}."
            yield Finding(Severity.FAIL, "permissions", text, f"Run: chown --reference={settings.data} {path}")


def _run_check(subject: str, check: Callable[[], str]) -> Finding:
    """Our errors carry their own remedies."""
    try:
        return Finding(Severity.OK, subject, check())
    except (FragreelError, OSError, subprocess.SubprocessError) as error:
        return Finding(Severity.FAIL, subject, str(error))


def _ffmpeg() -> str:
    program("ffprobe")
    answer = subprocess.run([program("ffmpeg"), "-encoders"], capture_output=True, timeout=TIMEOUT_SECONDS)
    if missing := [name for name in ("libx264", "aac") if f" {name} ".encode() not in answer.stdout]:
        raise FragreelError(f"this build has no {' or '.join(missing)} encoder. Install a full one, such as Debian's.")
    return answer.stderr.decode(errors="replace").partition(" Copyright")[0].removeprefix("ffmpeg ")


def _opengl() -> str:
    """Scripts know this line by its subject, though films can be drawn without OpenGL."""
    from fragreel.renderer.picture.choice import open_drawer

    with closing(open_drawer()) as drawer:
        return f"it is optional. Films are drawn by: {drawer.description}"


def _redis(settings: Settings) -> str:
    require_celery()
    from fragreel.services.daemon.workers.celery_backend import CeleryBackend

    with closing(CeleryBackend(settings)) as backend:
        if not (workers := backend.workers()):
            raise FragreelError("it answers, but no worker does, so nothing is filmed. Run `fragreel worker`.")
    return f"workers: {', '.join(workers)}"


def _patterns_and_style(server: Server) -> str:
    style = PlanOptions(server.films.style or None, server.series).chosen_style()
    return f"{len(patterns_for(story_options(server)))} patterns, filmed in the {style.name} style."


def _data_folder(settings: Settings) -> Iterator[Finding]:
    data = DataFolder(settings.data)
    nearest = next(folder for folder in (data.root, *data.root.parents) if os.access(folder, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        remedy = "Give this user the folder, or change `data`."
        yield Finding(Severity.FAIL, "data", f"cannot write to {nearest}.", remedy)
        return
    room = (shutil.disk_usage(nearest).free + folder_bytes(data.root)) / GIGABYTE
    if room < settings.jobs.disk_gigabytes:
        text = f"the disk has room for {room:.1f} GB, less than the budget of {settings.jobs.disk_gigabytes:g}."
        yield Finding(Severity.WARN, "data", text, "Lower `disk_gigabytes` under [jobs].")
    else:
        yield Finding(Severity.OK, "data", f"{data.root} has room for {room:.0f} GB.")
    try:
        require_no_lost_matches(data)
        if data.database.exists():
            with closing(Store(settings, read_only=True)) as store:
                counts = store.jobs.counts()
                stuck = counts[State.FAILED] + counts[State.UNCONFIRMED]
                stuck += sum(job.failures > 0 for job in store.jobs.in_state(State.WAITING, State.RUNNING))
            if stuck:
                text = f"{stuck} failed, failing or unconfirmed."
                yield Finding(Severity.WARN, "jobs", text, "See why with `fragreel jobs`.")
    except FragreelError as error:
        yield Finding(Severity.FAIL, "jobs", str(error))


def _ports(settings: Settings) -> Iterator[Finding]:
    if DataFolder(settings.data).is_in_use():
        yield Finding(Severity.OK, "daemon", "it is running.")
        return
    for section, address in {"socket": settings.socket.listen, "gallery": settings.gallery.listen}.items():
        if address:
            yield _run_check(section, partial(_port_is_free, address, section))


def _port_is_free(address: Address, section: str) -> str:
    listening(address, section).close()
    return f"{address} is free."


def _destinations(servers: Iterable[Server]) -> Iterator[Finding]:
    """Each destination once, under the first server that has it."""
    seen: set[object] = set()
    for server in servers:
        made = {kind: publisher for kind, make in OUTSIDE.items() if (publisher := make(server))}
        for publisher in made.values():
            if (table := getattr(server, publisher.name.lower())) not in seen:
                seen.add(table)
                yield _run_check(f"{server.name}, {publisher.name}", publisher.describe)
        has_links = YouTubePublisher in made or (server.gallery.enabled and server.gallery.address)
        if DiscordPublisher in made and not has_links:
            remedy = "For links, set `address` under [gallery] to where players can reach it."
            yield Finding(Severity.WARN, f"{server.name}, links", "posts will have videos but no links.", remedy)
        if not (made or server.gallery.enabled):
            remedy = f"Turn on {DESTINATIONS}."
            yield Finding(Severity.WARN, server.name, "it has no destination.", remedy)
