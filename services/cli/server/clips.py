"""`fragreel clips` and `fragreel forget`: list, add and pin clips, and take them down."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.base.wording import counted
from fragreel.services.cli.server.daemon import SETTINGS, Config, OwnConfig, ServerName, opened_store
from fragreel.services.cli.terminal import eprint, print_table, printable

if TYPE_CHECKING:
    from fragreel.services.settings.model import Settings
    from fragreel.services.store.clips import StoredClip
    from fragreel.services.store.jobs import Job
    from fragreel.services.store.store import Store

TAKEDOWN_TIMEOUT = 45.0
"""How long to wait for a running daemon to take clips down."""

Keys = Annotated[list[str], typer.Argument(metavar="KEY", help="From `fragreel clips`, or the clip's link.")]

clips = typer.Typer()


def _keys(given: Sequence[str]) -> list[str]:
    return [key.strip().rstrip("/").rpartition("/")[2] for key in given]


def _status(job: "Job", stored: "StoredClip") -> str:
    if stored.withheld:
        return stored.withheld.name.lower().replace("_", " ")
    if job.removed and not stored.pinned:
        return "expired"
    return "not approved" if not stored.approved else "published" if stored.shown or job.state == "done" else job.state


@clips.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    config: Config = SETTINGS,
    player: Annotated[str, typer.Option(metavar="NAME", help="Only those that show or name this player.")] = "",
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the newest to list.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the daemon's clips, newest first."""
    context.obj = config
    if context.invoked_subcommand:
        return
    from fragreel.services.daemon.jobs.consent import by_job, clips_showing

    with opened_store(config) as (_, store):
        names = store.players.with_aliases([player] if player else [])
        jobs = by_job(store, store.clips.all())
        found = [(job, one) for job, own in jobs for one in (clips_showing(store, job, own, names) if player else own)]
        rows = [
            {
                "key": stored.key,
                "job": job.id,
                "server": job.server,
                "map": job.map,
                "state": _status(job, stored),
                "title": stored.clip.title,
                "pinned": stored.pinned,
                "links": list(store.clips.links(stored).values()),
            }
            for job, stored in found[:last]
        ]
    if as_json:
        print(json.dumps(rows, indent=1))
    elif rows:
        shown = [row | {"state": f"{row['state']}, pinned"} if row["pinned"] else row for row in rows]
        print_table(("Key", "Job", "Server", "Map", "State", "Title"), [list(row.values())[:-2] for row in shown])
    if len(found) > last or not found:
        eprint(f"{len(found) - last} older ones are not listed. See --last." if found else "There are no such clips.")


@clips.command()
def add(
    context: typer.Context,
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="An MP4.")],
    config: OwnConfig = None,
    title: Annotated[str, typer.Option(help="If not that of the highlights.json beside it, or the file's name.")] = "",
    description: Annotated[str, typer.Option(help="A line about it.")] = "",
    player: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Someone in it, so that opt-outs reach it. Repeats.")
    ] = None,
    match: Annotated[int | None, typer.Option(metavar="JOB", help="The match on whose page it belongs.")] = None,
    server: ServerName = "",
) -> None:
    """Publish a film made by hand, to the gallery and wherever its server's films go."""
    from fragreel.services.daemon.jobs.extras.adding import add_film, described_film
    from fragreel.services.daemon.jobs.review import job_numbered

    with opened_store(config or context.obj) as (settings, store):
        job = None if match is None else job_numbered(store, match)
        clip = described_film(settings, video, title, description, player or ())
        print(add_film(settings, store, video, clip, server, job))
        eprint(f'Queued "{clip.title}" for `fragreel serve` to publish.')


@clips.command()
def pin(context: typer.Context, keys: Keys, config: OwnConfig = None) -> None:
    """Keep clips from being cleared to save space, or replaced by `jobs refilm`."""
    _set_pins(config or context.obj, keys, pinned=True)


@clips.command()
def unpin(context: typer.Context, keys: Keys, config: OwnConfig = None) -> None:
    """Let clips be cleared again. One whose match has been cleared already goes now."""
    _set_pins(config or context.obj, keys, pinned=False)


def _set_pins(config: Path, keys: Sequence[str], *, pinned: bool) -> None:
    from fragreel.services.daemon.jobs import review

    with opened_store(config) as (_, store), store.transaction():
        for key in _keys(keys):
            review.pin(store, key, pinned=pinned)


@clips.command()
def remove(context: typer.Context, keys: Keys, config: OwnConfig = None) -> None:
    """Take clips down for good: from the gallery, and wherever else they were published."""
    from fragreel.services.daemon.jobs.takedown import remove_clips

    with opened_store(config or context.obj) as (settings, store):
        _wait_for_takedowns(settings, store, remove_clips(store, _keys(keys)))


def forget(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Case and clan tags do not count. * is any text.")],
    config: Config = SETTINGS,
    undo: Annotated[bool, typer.Option("--undo", help="Film this player again in matches to come.")] = False,
) -> None:
    """Take down every clip that shows or names a player, and leave them out from now on."""
    from fragreel.services.daemon.jobs.takedown import forget_player, unforget_player

    if not name.strip():
        raise InputError("give the player's name.")
    with opened_store(config) as (settings, store):
        if undo:
            unforget_player(store, name.strip())
            return
        store.players.set_aliases(settings.aliases)
        found = forget_player(store, name.strip())
        eprint(f'"{name}" is left out from now on, and is in {counted(len(found), "clip")} so far.')
        _wait_for_takedowns(settings, store, found)


def _wait_for_takedowns(settings: "Settings", store: "Store", withheld: "Sequence[StoredClip]") -> None:
    """Take the clips down. A running daemon does them itself, since it has the secrets and may be uploading."""
    from fragreel.services.daemon.jobs.takedown import take_down
    from fragreel.services.store.data_folder import FolderInUseError

    # A post may have only its result to be put right.
    asked = [job.id for job in store.jobs.with_takedowns() if not job.takedown_note]

    def jobs() -> "list[Job]":
        return list(filter(None, map(store.jobs.numbered, dict.fromkeys((*(one.job for one in withheld), *asked)))))

    for stored in withheld:
        print(printable(f"{stored.key} is out of the gallery: {stored.clip.title}"), flush=True)
    deadline = time.monotonic() + TAKEDOWN_TIMEOUT
    while pending := [job for job in jobs() if job.takedowns and not job.takedown_note]:
        if time.monotonic() > deadline:
            break
        with suppress(FolderInUseError), store.data.locked():
            for job in pending:
                take_down(settings, store, job, has_secrets=False)
        time.sleep(0.1)
    for job in jobs():
        if job.takedown_note:
            print(printable(f"Job {job.id}: {job.takedown_note}"))
    if pending:
        remedy = f"See `fragreel jobs show` for {', '.join(str(job.id) for job in pending)}."
        raise FragreelError(f"The takedown from outside the gallery is still pending. {remedy}")
