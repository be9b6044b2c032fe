"""The commands that make films: `highlights`, `clip`, `render` and `sample`."""

import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fragreel.core.errors import InputError
from fragreel.services.base.processes import Progress
from fragreel.services.base.times import parse_time
from fragreel.services.cli.film_flags import FilmFlags, ReelFlags
from fragreel.services.cli.options import CameraFlags, Games, StoryFlags, with_flag_groups, within
from fragreel.services.cli.progress import progress_display
from fragreel.services.cli.terminal import BAD_INPUT, FAILED, eprint, print_table, printable

if TYPE_CHECKING:
    from fragreel.services.pipeline.filming.report import Report

SAMPLE_TOP = 3
MAX_CLIP_MARGIN = 1800
"""Seconds before or after its moment."""

Demo = Annotated[Path, typer.Argument(metavar="DEMO", help="A .mvd2 or .dm2 file.")]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write to.")]
Top = Annotated[int | None, typer.Option(metavar="N", min=1, help="Stories to film from each demo.")]
Without = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Leave a player out, captions included. Repeats.")
]
OUT = Path("out")


@contextmanager
def _uncollected() -> Iterator[None]:
    """For imports. All that they make lasts, so to search it for garbage would waste a tenth of a second."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@with_flag_groups
def highlights(
    demos: Annotated[list[Path], typer.Argument(metavar="DEMO", help="Demos, or folders of them.")],
    games: Games = None,
    out: Out = OUT,
    top: Top = None,
    best: Annotated[int | None, typer.Option("--best", metavar="N", min=1, help="Stories to film in all.")] = None,
    without: Without = None,
    *,
    stories: StoryFlags,
    cameras: CameraFlags,
    film: FilmFlags,
    reels: ReelFlags,
) -> None:
    """Film the best stories of one or many demos."""
    from fragreel.services.pipeline.filming.read_ahead import ReadAhead

    with closing(ReadAhead(demos[0], games)) as early:
        with _uncollected():
            from fragreel.services.pipeline import highlights as pipeline
            from fragreel.services.pipeline.stories import DEFAULT_TOP

        wanted = stories.options(top or best, without, DEFAULT_TOP)
        options = reels.applied_to(replace(film.options(), stories=wanted, plan=cameras.options(), best=best))
        run_filming(lambda progress: pipeline.highlights(demos, games or (), out, options, progress, opened=early.open))


@with_flag_groups
def clip(
    demo: Demo,
    at: Annotated[str, typer.Option("--at", metavar="TIME", help="From the demo's start, such as 3:18 or 198.1.")],
    games: Games = None,
    out: Out = OUT,
    player: Annotated[list[str] | None, typer.Option("--player", metavar="NAME", help="Whom to follow.")] = None,
    without: Without = None,
    before: Annotated[float, typer.Option("--before", metavar="SECONDS", help="Start this much earlier.")] = 5.0,
    after: Annotated[float, typer.Option("--after", metavar="SECONDS", help="End this much later.")] = 3.0,
    *,
    cameras: CameraFlags,
    film: FilmFlags,
) -> None:
    """Film any one moment of a demo, whether or not a pattern finds it."""
    from fragreel.services.pipeline import highlights as pipeline
    from fragreel.services.pipeline.sources import open_source

    players = StoryFlags(player=player).options(None, without)
    time, options = parse_time(at), replace(film.options(), stories=players, plan=cameras.options())
    seconds = within("--before", before, 0, MAX_CLIP_MARGIN), within("--after", after, 0, MAX_CLIP_MARGIN)
    run_filming(lambda progress: pipeline.clip(open_source(demo, games), time, *seconds, out, options, progress))


@with_flag_groups
def render(
    plan: Annotated[Path, typer.Argument(metavar="FILE", help="A cut file; or a plan or a track, edited or not.")],
    demo: Annotated[Path | None, typer.Argument(metavar="[DEMO]", help="The demo of a plan or a track.")] = None,
    games: Games = None,
    out: Out = OUT,
    without: Without = None,
    *,
    film: FilmFlags,
) -> None:
    """Film a cut file, a plan or a track. Without --size and --fps, it keeps its own shape and rate."""
    if plan.suffix.lower() == ".toml" or (demo is None and plan.suffix.lower() not in (".xml", ".json")):
        if demo:
            raise InputError("a cut file names its own demos. Leave out DEMO.", plan)
        return _render_cut(plan, games or (), out, without or (), film)
    if demo is None:
        raise InputError("a plan or a track needs its demo. Give that after it: fragreel render PLAN DEMO.", plan)
    from fragreel.services.pipeline import highlights as pipeline
    from fragreel.services.pipeline.planning import read_tracks
    from fragreel.services.pipeline.sources import open_source

    options = replace(film.options(), stories=StoryFlags().options(None, without))
    source = open_source(demo, games)
    tracks = read_tracks(plan, source, film.fps, options.aspect if film.size else None)
    if tracks and not film.size:
        options = options.shaped_for(tracks[0])
    return run_filming(
        lambda progress: pipeline.film_tracks(source, tracks, str(plan.resolve()), out, options, progress)
    )


def _render_cut(path: Path, games: Sequence[Path], out: Path, without: Sequence[str], film: FilmFlags) -> None:
    from fragreel.services.pipeline.cuts.cutfile import read_cut

    file = read_cut(path)  # before the slow imports, so that a slip is told at once
    from fragreel.services.pipeline.cuts.filming import PLANNING, film_cut, options_for

    options = film.options(options_for(file.cut))
    stories = replace(options.stories, without=(*options.stories.without, *without))
    options = replace(options, stories=stories, reel=options.reel and not options.storyboard)

    def frames_only(progress: Progress) -> Progress:
        return lambda label, done, total: None if label == PLANNING else progress(label, done, total)

    run_filming(lambda progress: film_cut(file, games, out, options, frames_only(progress)))


@with_flag_groups
def sample(
    out: Out = OUT / "sample",
    top: Top = None,
    without: Without = None,
    *,
    stories: StoryFlags,
    cameras: CameraFlags,
    film: FilmFlags,
    reels: ReelFlags,
) -> None:
    """Film the best few stories of the built-in match. It needs no game files."""
    from fragreel.services.pipeline import highlights as pipeline

    wanted = stories.options(top or SAMPLE_TOP, without)
    options = reels.applied_to(replace(film.options(), stories=wanted, plan=cameras.options()))
    run_filming(lambda progress: pipeline.sample(out, options, progress))


def run_filming(run: Callable[[Progress], "Report"]) -> None:
    """Show progress and then the report, and clean up when asked to terminate just as after Ctrl-C."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number)) if is_main else None
    try:
        with progress_display() as progress:
            report = run(progress)
    except KeyboardInterrupt:
        eprint("Stopped. What was finished is kept: run the same command again for the rest.")
        raise typer.Exit(128 + signal.SIGINT) from None
    finally:
        if is_main:
            signal.signal(signal.SIGTERM, usual)
    _print_report(report)


def _print_report(report: "Report") -> None:
    from fragreel.services.output.page import PAGE

    rows = [
        (one.video or one.storyboard or one.track or one.plan, f"{one.duration:.1f} s", f"{one.score:.1f}", one.title)
        for one in report.highlights
    ]
    if report.reel:
        rows.append((report.reel.video, f"{report.reel.duration:.1f} s", "", "The reel"))
    if rows:
        print_table(("File", "Length", "Score", "Title"), rows)
        if report.cut:
            eprint(
                f"To trim, retitle or reorder them, edit {report.folder / report.cut} and give it to `fragreel render`."
            )
        print(printable(f"Open {report.folder / PAGE}"))
    elif not report.failures:
        print("No story was found, so there is nothing to film.")
    for reason in dict.fromkeys(failure.reason for failure in report.failures):
        eprint(f"failed: {', '.join(one.name for one in report.failures if one.reason == reason)}: {reason}")
    if report.failures:
        raise typer.Exit(BAD_INPUT if all(failure.bad_input for failure in report.failures) else FAILED)
