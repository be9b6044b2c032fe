"""The `fragreel` command. Commands import their stage only when run, so that `--help` answers at once."""

import gc
import logging
import os
import sys
from typing import Annotated

import typer

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.cli import built_in, check, demos, filming, plans, server, server_jobs, server_youtube, stories
from fragreel.services.cli.terminal import WarningHandler, tell

BAD_INPUT = 2
FAILED = 1

# A replay is millions of small tuples with no cycles, which Python's default of 700 would scan over and over.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"fragreel {metadata.version('fragreel')}")
        raise typer.Exit


@app.callback()
def fragreel(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn a Quake II match into short films of its best stories."""


app.command()(filming.highlights)
app.command()(filming.clip)
app.command()(filming.render)
app.command()(filming.sample)
app.command()(demos.info)
app.command()(demos.events)
app.command()(built_in.copy)
app.command()(stories.match)
app.command()(check.check)
app.command()(plans.plan)
for command in (server.init, server.doctor, server.serve, server.worker, server.send):
    app.command(rich_help_panel=server.PANEL)(command)
app.command(rich_help_panel=server.PANEL)(server_youtube.login)
app.command(rich_help_panel=server.PANEL)(server_youtube.upload)
app.add_typer(server_jobs.jobs, name="jobs", rich_help_panel=server.PANEL)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. This always ends in `SystemExit`."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small, and its idle threads spin
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    log, handler = logging.getLogger("fragreel"), WarningHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        app(args=arguments, prog_name="fragreel")
    except FragreelError as error:
        tell(str(error))
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILED)
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(FAILED)
    finally:
        log.removeHandler(handler)
