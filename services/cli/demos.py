"""`fragreel events` and `fragreel info`: what is in a demo."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.services.cli.options import Games
from fragreel.services.cli.terminal import eprint, print_table, print_xml, printable

if TYPE_CHECKING:
    from fragreel.core.results import MatchSummary
    from fragreel.services.pipeline.summaries import DemoSummary


def events(
    demo: Annotated[Path, typer.Argument(metavar="DEMO", help="A .mvd2 or .dm2, or an XML log.")],
    game: Games = None,
    form: Annotated[Literal["xml", "jsonl"], typer.Option("--format", case_sensitive=False)] = "xml",
) -> None:
    """List a demo's events."""
    from fragreel.core.formats.eventlog import events_xml_pieces
    from fragreel.services.pipeline.sources import open_source

    found = open_source(demo, game).events
    if form == "xml":
        for piece in events_xml_pieces(found):
            print_xml(piece)
    else:
        sys.stdout.writelines(json.dumps(event.flat()) + "\n" for event in found)


def info(
    demos: Annotated[list[Path], typer.Argument(metavar="DEMO", help="Demos, or folders of them.")],
    form: Annotated[Literal["table", "json"], typer.Option("--format", case_sensitive=False)] = "table",
) -> None:
    """List each demo's map, players, score and frags."""
    from fragreel.quake2.protocol.demofile import EmptyDemoError
    from fragreel.services.pipeline.sources import demo_paths
    from fragreel.services.pipeline.summaries import summarise

    summaries, unread = [], 0
    for path in demo_paths(demos):
        try:
            summary = summarise(path)
        except InputError as error:
            eprint(str(error))
            unread += path in demos or not isinstance(error, EmptyDemoError)
            continue
        if form == "json":
            summaries.append(asdict(summary, dict_factory=_without_event_ids))
        else:
            _print_demo(summary)
    if form == "json":
        print(json.dumps(summaries, indent=1))
    if unread:
        raise InputError(f"{unread} of the demos could not be read.")


def _without_event_ids(fields: list[tuple[str, object]]) -> dict[str, object]:
    """A summary is made from few of the events, so its IDs are not those that `fragreel events` gives."""
    return {name: value for name, value in fields if name != "event"}


def _print_demo(summary: "DemoSummary") -> None:
    print(printable(f"{summary.demo} ({clock(summary.duration)})"))
    if not summary.matches:
        print("No match: it holds only warm-up.\n")
    for match in summary.matches:
        _print_match(match)


def _print_match(match: "MatchSummary") -> None:
    span = f"{clock(match.start)} to {clock(match.end)}"
    game = " ".join(dict.fromkeys((match.mod, *match.modes.split())))
    print(printable(f"{match.map}, {game}, {span}: {match.result}"))
    if match.deaths_not_understood:
        print(f"The tables count {len(match.frags)} of its {len(match.frags) + match.deaths_not_understood} deaths.")
    print()
    players = (
        (p.name, p.team or "", "?" if p.score is None else p.score, p.kills, p.deaths, p.captures)
        for p in match.players
    )
    print_table(("Player", "Team", "Score", "Kills", "Deaths", "Captures"), players)
    if match.frags:
        print()
        rows = ((clock(f.time, 1), f.killer or "", f.victim, f.means.replace("_", " ")) for f in match.frags)
        print_table(("Time", "Killer", "Victim", "How"), rows)
    print()
