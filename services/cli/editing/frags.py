"""`fragreel frags`: the best kills in folders of demos."""

import io
import json
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.services.base.wording import counted
from fragreel.services.cli.options import Games, within
from fragreel.services.cli.terminal import eprint, printable

if TYPE_CHECKING:
    from fragreel.services.pipeline.frags.search import FoundFrag

log = logging.getLogger(__name__)

ROWS_ON_A_TERMINAL, MOST_REASONS = 25, 3
SECONDS_BETWEEN_LINES = 5.0
FARTHEST = 1e6


def frags(
    demos: Annotated[list[Path], typer.Argument(metavar="DEMO", help="Demos, or folders of them.")],
    games: Games = None,
    player: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this player's kills. Repeats.")] = None,
    weapon: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Such as rail, rl or m4. Repeats.")] = None,
    min_distance: Annotated[float, typer.Option(metavar="UNITS", help="A player is 56 tall.")] = 0,
    min_difficulty: Annotated[float, typer.Option(metavar="N", help="From 0 to 10.")] = 0,
    in_air: Annotated[bool, typer.Option("--in-air", help="The victim was higher than a jump.")] = False,
    from_air: Annotated[bool, typer.Option("--from-air", help="The killer was higher than a jump.")] = False,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the best N.")] = None,
    form: Annotated[Literal["table", "json", "cut"], typer.Option("--format", case_sensitive=False)] = "table",
) -> None:
    """Search demos for frags, the hardest first."""
    from fragreel.services.pipeline.frags.index import DemoIndex
    from fragreel.services.pipeline.frags.search import FragQuery, find_frags
    from fragreel.services.pipeline.sources import demo_paths

    least = within("--min-distance", min_distance, 0, FARTHEST), within("--min-difficulty", min_difficulty, 0, 10)
    query = FragQuery(tuple(player or ()), tuple(weapon or ()), *least, in_air, from_air)
    query.means()  # refuses a mistyped weapon before the slow part
    index = DemoIndex(demo_paths(demos), games)
    index.read_rest(_progress_lines())
    recordings, problems = index.recordings(), index.problems()
    for demo, problem in problems.items():
        log.warning("%s: %s", demo, problem)
    if not recordings:
        raise InputError("no demo could be read.")
    if unmapped := sorted({level.map for one in recordings.values() for level in one.levels if level.problem}):
        log.warning("Nobody counts as in the air on %s, whose map was not found. Give -g.", ", ".join(unmapped))
    found = find_frags(recordings, query)
    if not found:
        eprint(f"No such frag is in {counted(len(recordings), 'demo')}.")
    if form == "cut":
        _print_cut(found, top)
    elif form == "json":
        print("[" + ",".join(f"\n{json.dumps(_as_json(one))}" for one in found[:top]) + "]")
    else:
        _print_table(found, top)
    if named := problems.keys() & set(demos):
        raise InputError(f"{len(named)} of the demos could not be read.")


def _progress_lines() -> Callable[[int, int], None]:
    shown = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown
        if done < total and time.monotonic() - shown >= SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            eprint(f"Read {done} of {total} new demos. Each is read only once.")

    return show


def _as_json(found: "FoundFrag") -> dict[str, object]:
    frag = found.frag
    who = {"demo": str(found.demo), "map": frag.map, "time": frag.time, "player": frag.player, "victim": frag.victim}
    how = ("weapon", "damagetype", "distance", "difficulty", "reasons", "hit_time", "player_height", "victim_height")
    air = {"in_air": frag.is_victim_in_air, "from_air": frag.is_player_in_air, "filmable": frag.filmable}
    return {**who, **{name: getattr(frag, name) for name in how}, **air}


def _print_table(found: Sequence["FoundFrag"], top: int | None) -> None:
    """Padded here, since rich takes a second for each thousand rows."""
    most = top or (ROWS_ON_A_TERMINAL if sys.stdout.isatty() else len(found))
    rows = [("Difficulty", "Player", "Victim", "Weapon", "Distance", "Demo", "Time", "Why")]
    namesakes = Counter(demo.name for demo in {one.demo for one in found})
    for demo, _, frag in found[:most]:
        distance = "" if frag.distance is None else f"{frag.distance:.0f}"
        why = "; ".join(frag.reasons[:MOST_REASONS]) if frag.filmable else "out of the recorder's sight"
        how = f"{frag.difficulty:.1f}", frag.player, frag.victim, frag.means, distance
        rows.append((*how, demo.name if namesakes[demo.name] == 1 else str(demo), clock(frag.time, 1), why))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows if found else ():
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip().replace("\n", " ")))
    if not top and len(found) > most:
        eprint(f"These are the best {most} of {len(found)}. Give --top for more.")


def _print_cut(found: Sequence["FoundFrag"], top: int | None) -> None:
    from fragreel.services.pipeline.cuts.cutfile import cut_text
    from fragreel.services.pipeline.cuts.model import MAX_CLIPS, Cut
    from fragreel.services.pipeline.frags.clips import clips_of_frags

    clips = clips_of_frags(found)[:top]
    if len(clips) == MAX_CLIPS:
        eprint(f"A cut holds {MAX_CLIPS} clips, so these are the best {MAX_CLIPS}.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(cut_text(Cut(clips=clips), None))
