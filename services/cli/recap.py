"""`fragreel recap`: one film that tells a whole match."""

from dataclasses import replace
from typing import Annotated

import typer

from fragreel.services.cli.film_flags import FilmFlags, ReelFlags
from fragreel.services.cli.filming import OUT, Demo, Out, Without, run_filming
from fragreel.services.cli.options import CameraFlags, Games, StoryFlags, with_flag_groups


@with_flag_groups
def recap(
    demo: Demo,
    games: Games = None,
    out: Out = OUT,
    match: Annotated[
        int | None, typer.Option("--match", metavar="N", min=1, help="Of a demo with several, only this one.")
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Best plays to make room for.")] = None,
    without: Without = None,
    *,
    stories: StoryFlags,
    cameras: CameraFlags,
    film: FilmFlags,
    reels: ReelFlags,
) -> None:
    """Tell a whole match in one film: the turns of the lead, the best plays and the result."""
    from fragreel.services.pipeline.recap.film import film_recaps
    from fragreel.services.pipeline.sources import open_source

    options = reels.applied_to(replace(film.options(), stories=stories.options(top, without), plan=cameras.options()))
    run_filming(lambda progress: film_recaps(open_source(demo, games), out, options, progress, match))
