"""The `fragreel` command. Commands import their stage only when run, so that `--help` answers at once."""

import errno
import io
import logging
import os
import re
import sys
from typing import Annotated

import typer

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.cli import check, copy, demos, filming, match, plan, recap
from fragreel.services.cli.editing import frags, studio
from fragreel.services.cli.server import clips, daemon, jobs, youtube
from fragreel.services.cli.terminal import BAD_INPUT, FAILED, WarningHandler, eprint

_BAD_PATH = (errno.EACCES, errno.EEXIST, errno.EISDIR, errno.ENAMETOOLONG, errno.ENOENT, errno.ENOTDIR, errno.EROFS)
_FROM_HOME = re.compile(r"(--[a-z-]+=)?(~/.*)", re.DOTALL)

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
    """Find the best stories in a Quake II match and film them."""


for command in (studio.studio, frags.frags):
    app.command(rich_help_panel="Making a frag movie")(command)
for command in (filming.highlights, filming.clip, recap.recap, filming.render, filming.sample):
    app.command()(command)
for command in (demos.info, demos.events, copy.copy, match.match, check.check, plan.plan):
    app.command()(command)
for command in (daemon.init, daemon.doctor, daemon.serve, daemon.submit, daemon.worker, daemon.send, daemon.backup):
    app.command(rich_help_panel=daemon.PANEL)(command)
for command in (clips.forget, youtube.login, youtube.upload):
    app.command(rich_help_panel=daemon.PANEL)(command)
app.add_typer(jobs.jobs, name="jobs", rich_help_panel=daemon.PANEL)
app.add_typer(clips.clips, name="clips", rich_help_panel=daemon.PANEL)


def _with_home(argument: str) -> str:
    """A shell leaves `~/` as it is in quotes, and after `--game=`."""
    found = _FROM_HOME.fullmatch(argument)
    return (found[1] or "") + os.path.expanduser(found[2]) if found else argument  # noqa: PTH111 (never raises)


def _run(arguments: list[str] | None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name may have letters that the terminal's encoding lacks
    if sys.platform != "win32":  # there typer expands `~` and `*`, but only in arguments that it fetches itself
        arguments = list(map(_with_home, sys.argv[1:] if arguments is None else arguments))
    try:
        app(args=arguments, prog_name="fragreel")
    finally:
        sys.stdout.flush()  # left until exit, a closed pipe or a full disk would end in Python's own complaint


def _discard_unwritable_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. This always ends in `SystemExit`."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small, and its idle threads spin
    log, handler = logging.getLogger("fragreel"), WarningHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        _run(arguments)
    except FragreelError as error:
        eprint(str(error))
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except OSError as error:
        _discard_unwritable_output()
        if not isinstance(error, BrokenPipeError):
            eprint(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        sys.exit(BAD_INPUT if error.filename and error.errno in _BAD_PATH else FAILED)
    finally:
        log.removeHandler(handler)
