"""`fragreel match`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from fragreel.core.errors import InputError
from fragreel.services.cli.options import Games, StoryFlags, parse_time, with_flag_groups
from fragreel.services.cli.terminal import eprint


@with_flag_groups
def match(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE", help="Demos, folders of them, or XML logs.")],
    games: Games = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only the N stories that would be filmed, best first.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="List every choice of events that fits.")] = False,
    form: Annotated[
        Literal["table", "json", "xml"], typer.Option("--format", case_sensitive=False, help="How to write them.")
    ] = "table",
    explain: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Show this pattern's nearest misses. A name or a file.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Only what happens around this time.")] = None,
    *,
    stories: StoryFlags,
) -> None:
    """List the stories in demos or event logs, or explain why a pattern missed."""
    from fragreel.services.cli.match_output import match_list, print_json, print_narratives, print_tables
    from fragreel.services.pipeline.sources import demo_paths, open_sources

    def skip_unreadable(path: Path, error: InputError) -> None:
        eprint(str(error))
        unread.append(path)

    options, paths, unread = stories.options(top), demo_paths(sources), list[Path]()
    opened, time = open_sources(paths, games, skip_unreadable), None if at is None else parse_time(at)
    if explain is None:
        write = {"table": print_tables, "json": print_json, "xml": print_narratives}[form]
        write(match_list(source, options, time, every=every) for source in opened)
    elif form != "table" or every or top or stories.player:
        raise InputError("--explain writes its own report. Leave out --format, --all, --top and --player.")
    else:
        from fragreel.services.cli.explain import print_explanation

        for source in opened:
            print_explanation(source, explain, options, time)
    if unread:
        raise InputError(f"{len(unread)} of the {len(paths)} files could not be read; see above.")
