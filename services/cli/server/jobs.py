"""`fragreel jobs`: list, explain, retry, refilm, approve and reject."""

import json
import time
from typing import TYPE_CHECKING, Annotated

import typer

from fragreel.core.errors import InputError, did_you_mean
from fragreel.services.cli.server.daemon import SETTINGS, Config, OwnConfig, ServerName, opened_store
from fragreel.services.cli.terminal import eprint, print_table, printable

if TYPE_CHECKING:
    from fragreel.services.store.jobs import Job

LISTED = ("id", "server", "way", "source", "map", "played", "step", "state", "reason", "due", "failures")

Number = Annotated[int, typer.Argument(metavar="JOB", help="The job's number.")]

jobs = typer.Typer()


def _local(moment: float, seconds: bool = False) -> str:
    return time.strftime("%Y-%m-%d %H:%M" + ":%S" * seconds, time.localtime(moment))


def _status(job: "Job") -> str:
    if job.state == "waiting":
        return f"waiting to {job.step}" + (f" until {_local(job.due, True)}" if job.due > time.time() else "")
    return {
        "running": "filming its recap" if job.step == "recap" else f"{job.step}ing",
        "failed": f"failed to {job.step}",
    }.get(job.state, job.state)


@jobs.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    config: Config = SETTINGS,
    state: Annotated[str, typer.Option(help="Only these, such as failed, skipped or held.")] = "",
    last: Annotated[int, typer.Option(min=1, max=1 << 30, metavar="N", help="How many of the newest to list.")] = 30,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the daemon's jobs, one for each match, newest first."""
    context.obj = config
    if context.invoked_subcommand:
        return
    from fragreel.services.store.jobs import State, Way

    if state and state.lower() not in list(State):
        raise InputError(f"--state {state}: no job is ever in that state.{did_you_mean(state, State)}")
    with opened_store(config) as (_, store):
        counts = {one: count for one, count in store.jobs.counts().items() if state.lower() in ("", one)}
        found, total = store.jobs.in_state(*counts, limit=last), sum(counts.values())
    listed = [job for job in found if job.way != Way.RECORD]  # That is part of an upgrade, and gone in seconds.
    found, total = listed, total - len(found) + len(listed)
    if as_json:
        print(json.dumps([{name: getattr(job, name) for name in LISTED} for job in found], indent=1))
    elif found:
        rows = [(job.id, _local(job.played), job.server, job.map, job.way, _status(job), job.reason) for job in found]
        print_table(("Job", "Played", "Server", "Map", "By", "State", "Why"), rows)
    if total > len(found) or not found:
        eprint(f"{total - len(found)} older ones are not listed. See --last." if found else "There are no such jobs.")


@jobs.command()
def show(context: typer.Context, number: Number, config: OwnConfig = None) -> None:
    """Explain a job: its history, its videos and where they went."""
    from fragreel.services.daemon.jobs.review import job_numbered

    with opened_store(config or context.obj) as (_, store):
        job, data = job_numbered(store, number), store.data
        lines = [f"Job {job.id}: {job.map or 'a match'} on {job.server}, {_local(job.played)}: {_status(job)}"]
        lines += [] if job.removed else [f"Files: {data.job(job.key)}"]
        lines += ["", *(f"{_local(moment, True)}  {text}" for moment, text in store.jobs.history(job))]
        for stored in store.clips.of(job):
            clip, flags = stored.clip, ", not approved" * (not stored.approved) + ", taken down" * bool(stored.withheld)
            flags += ", pinned" * stored.pinned + ", no longer chosen" * clip.outdated
            lines += ["", f"{stored.rank}. {clip.title} (score {clip.score:.1f}{flags}), clip {stored.key}"]
            lines += (
                []
                if (job.removed and not stored.pinned) or stored.withheld
                else [f"   {data.films(job.key) / clip.video}"]
            )
            lines += [f"   {link}" for link in store.clips.links(stored).values()]
    print(printable("\n".join(line.replace("\n", " ") for line in lines)))


@jobs.command()
def retry(
    context: typer.Context,
    numbers: Annotated[list[int] | None, typer.Argument(metavar="JOB", help="The jobs' numbers.")] = None,
    config: OwnConfig = None,
    failed: Annotated[bool, typer.Option("--failed", help="Every job that failed.")] = False,
    skipped: Annotated[bool, typer.Option("--skipped", help="Every job that the backlog skipped.")] = False,
    repost: Annotated[bool, typer.Option("--repost", help="Send again a post that Discord never confirmed.")] = False,
    anyway: Annotated[bool, typer.Option("--anyway", help="Film a duplicate as a match of its own.")] = False,
) -> None:
    """Try jobs again now. Nothing that they have published is published again."""
    from fragreel.services.daemon.jobs import review
    from fragreel.services.store.jobs import State

    if not (numbers or failed or skipped):
        raise InputError("give the jobs' numbers, --failed or --skipped.")
    with opened_store(config or context.obj) as (_, store), store.transaction():
        stuck = store.jobs.in_state(*[State.FAILED] * failed, *[State.SKIPPED] * skipped)
        chosen = dict.fromkeys([*(numbers or ()), *(job.id for job in stuck if not job.removed)])
        for number in chosen:
            review.retry(store, number, repost=repost, anyway=anyway)
    if not chosen:
        eprint("There are no such jobs.")


@jobs.command()
def refilm(
    context: typer.Context,
    numbers: Annotated[list[int], typer.Argument(metavar="JOB", help="The jobs' numbers.")],
    config: OwnConfig = None,
) -> None:
    """Film matches again, after patterns or settings have changed. Their posts are edited, and not made again."""
    from fragreel.services.daemon.jobs import review

    with opened_store(config or context.obj) as (_, store), store.transaction():
        for number in dict.fromkeys(numbers):
            review.refilm(store, number)
    eprint("Queued, behind any new matches. `fragreel jobs` shows how it goes.")


@jobs.command()
def approve(
    context: typer.Context,
    number: Number,
    config: OwnConfig = None,
    only: Annotated[list[int] | None, typer.Option(metavar="N", help="Only this video of the job. Repeats.")] = None,
    server: ServerName = "",
) -> None:
    """Publish the videos of a job that is held, or say that an unconfirmed post is there."""
    from fragreel.services.daemon.jobs import review

    with opened_store(config or context.obj) as (settings, store):
        review.approve(settings, store, number, only or (), server)


@jobs.command()
def reject(context: typer.Context, number: Number, config: OwnConfig = None) -> None:
    """Give up a job that is held, failed or skipped, so that its files may be removed."""
    from fragreel.services.daemon.jobs import review

    with opened_store(config or context.obj) as (_, store):
        review.reject(store, number)
