"""The clip that stands for a story, and the story and plan that a clip stands for.

Matching and solving cameras are slow, so their results are remembered for as long as a demo is open.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from fragreel.core.errors import InputError
from fragreel.core.events import player_of
from fragreel.core.narratives import Narrative
from fragreel.discourse.model.plans import CameraEvent
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.ranking import heroes
from fragreel.matcher.runtime.scoring import rescored
from fragreel.quake2.replay.replay import Replay
from fragreel.services.pipeline.cuts.model import MIN_CLIP_SECONDS, Clip
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.planning import PlanOptions, plan_story
from fragreel.services.pipeline.players import Players
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import StoryOptions, find_narratives

T = TypeVar("T")
_results: WeakKeyDictionary[Replay, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered(source: Source, key: Hashable, make: Callable[[], T]) -> T:
    assert source.replay
    known = _results.setdefault(source.replay, {})
    if key not in known:
        known[key] = make()
    return known[key]  # type: ignore[no-any-return]


def namesakes_in(found: Sequence[Narrative], pattern: str, start: float, end: float) -> list[Narrative]:
    """The stories of one pattern that start and end then. There is seldom more than one."""
    return [one for one in found if one.pattern == pattern and max(abs(one.start - start), abs(one.end - end)) < 2e-3]


def all_narratives(source: Source, options: FilmOptions) -> Sequence[Narrative]:
    library = StoryOptions(options.stories.patterns, options.stories.add)
    return remembered(source, library, lambda: rescored(find_narratives(source, library), SCHEMA))


def clip_naming(source: Source, narrative: Narrative, found: Sequence[Narrative]) -> Clip:
    """A clip that names one of the narratives `found` in a demo. It spans only the events, until `over_plan`."""
    namesakes = [one.events for one in namesakes_in(found, narrative.pattern, narrative.start, narrative.end)]
    number = namesakes.index(narrative.events) + 1 if narrative.events in namesakes else 1
    story = f"{narrative.pattern} {round(narrative.start, 3)}-{round(narrative.end, 3)}" + f" #{number}" * (number > 1)
    name, player = hero_of(narrative)[0], None
    with suppress(InputError):
        player = name if name and Players(source.events).meant_by(name) & heroes(narrative, SCHEMA) else None
    end = narrative.end + MIN_CLIP_SECONDS
    return Clip(demo=source.path, player=player, start=narrative.start, end=end, title=narrative.title, story=story)


def over_plan(clip: Clip, plan: CameraEvent) -> Clip:
    """From the first demo time that a plan shows to the last."""
    start, end = min(one.start for one in plan.camera_actions), max(one.end for one in plan.camera_actions)
    return clip.changed(start=round(start, 2), end=max(round(end, 2), round(start, 2) + MIN_CLIP_SECONDS))


def clip_of_story(source: Source, narrative: Narrative, options: FilmOptions | None = None) -> Clip:
    """The clip that gives the film that `highlights` makes of a story."""
    options = options or FilmOptions()
    return over_plan(
        clip_naming(source, narrative, all_narratives(source, options)), story_plan(source, narrative, options)
    )


def plan_options(options: FilmOptions, style: str | None = None) -> PlanOptions:
    return replace(options.plan, aspect=options.aspect, style=style or options.plan.style)


def story_plan(
    source: Source,
    narrative: Narrative,
    options: FilmOptions,
    window: tuple[float, float] | None = None,
    style: str | None = None,
) -> CameraEvent:
    wanted = plan_options(options, style)
    key = narrative.pattern, narrative.events, tuple(narrative.focus.items()), wanted, window
    return remembered(source, key, lambda: plan_story(source, narrative, wanted, window))


def hero_of(narrative: Narrative) -> tuple[str, str]:
    """The name and the pawn of a story's hero, as it ends."""
    own = heroes(narrative, SCHEMA)
    roles = [(event, role) for event in reversed(narrative.events) for role in event.roles]
    for event, role in sorted(roles, key=lambda pair: player_of(*pair) not in own):
        return str(event.get(f"{role}Name") or ""), str(event.get(f"{role}Pawn"))
    return "", ""
