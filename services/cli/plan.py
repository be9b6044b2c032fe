"""`fragreel plan`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fragreel.core.errors import InputError
from fragreel.services.base.sizes import DEFAULT_SIZE, parse_size
from fragreel.services.cli.options import CameraFlags, Games, StoryFlags, with_flag_groups
from fragreel.services.cli.terminal import eprint, print_xml


@with_flag_groups
def plan(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A demo, or an XML log of events.")],
    games: Games = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="The video's size in pixels.")] = DEFAULT_SIZE,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many stories to plan.")] = None,
    *,
    wanted: StoryFlags,
    cameras: CameraFlags,
) -> None:
    """Print how the best stories would be filmed, as XML that you can edit and give to `render`."""
    from fragreel.discourse import plans_xml
    from fragreel.services.pipeline.planning import plan_stories
    from fragreel.services.pipeline.sources import open_source
    from fragreel.services.pipeline.stories import DEFAULT_TOP, find_stories

    width, height = parse_size(size)
    options = replace(cameras.options(), aspect=width / height)
    options.chosen_style()
    opened = open_source(source, games)
    stories = find_stories(opened, wanted.options(top, usual=DEFAULT_TOP))
    if not stories:
        eprint(f"{source.name} holds no story that these patterns know.")
    errors: list[InputError] = []
    plans = plan_stories(opened, stories, options, errors.append, explain=True)
    if plans or not errors:
        print_xml(plans_xml(plans))
    if errors:
        reasons = " ".join(dict.fromkeys(map(str, errors)))
        raise InputError(f"{len(errors)} of {len(stories)} stories could not be planned: {reasons}", source)
