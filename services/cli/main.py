"""The `fragreel` command. Commands import their stage only when run, so that `--help` answers at once."""

import errno
import io
import logging
import os
import re
import sys
from importlib import import_module
from typing import Annotated

import typer

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.cli.terminal import BAD_INPUT, FAILED, WarningHandler, eprint

_BAD_PATH = (errno.EACCES, errno.EEXIST, errno.EISDIR, errno.ENAMETOOLONG, errno.ENOENT, errno.ENOTDIR, errno.EROFS)
_FROM_HOME = re.compile(r"(--[a-z-]+=)?(~/.*)", re.DOTALL)

COMMANDS = {
    "Filming": "filming.highlights filming.clip recap.recap filming.render filming.sample",
    "Making a frag movie": "editing.studio.studio editing.frags.frags",
    "Demos and stories": "demos.info demos.events copy.copy match.match check.check plan.plan",
    "Beside a game server": "server.daemon.init server.daemon.doctor server.daemon.serve server.daemon.submit "
    "server.daemon.worker server.daemon.send server.daemon.backup server.clips.forget server.youtube.login "
    "server.youtube.upload server.jobs.jobs server.clips.clips",
}
"""By their heading in `--help`: each command's module in this folder, and its name."""


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"fragreel {metadata.version('fragreel')}")
        raise typer.Exit


def fragreel(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the best stories in a Quake II match and film them."""


def app_for(command: str | None = None) -> typer.Typer:
    """With only this command, if it is one: building them all takes as long as `info` on a duel."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(fragreel)
    places = [(panel, *place.rpartition(".")[::2]) for panel, group in COMMANDS.items() for place in group.split()]
    for panel, module, name in [place for place in places if place[2] == command] or places:
        found = getattr(import_module(f"fragreel.services.cli.{module}"), name)
        if isinstance(found, typer.Typer):
            app.add_typer(found, name=name, rich_help_panel=panel)
        else:
            app.command(rich_help_panel=panel)(found)
    return app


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
        app_for(next(iter(sys.argv[1:] if arguments is None else arguments), None))(
            args=arguments, prog_name="fragreel"
        )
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
