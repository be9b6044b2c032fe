"""The Virtual Cinematographer as a director: one idiom films each scene of the story."""

from collections.abc import Iterator
from itertools import pairwise

from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.casting import pawns_of
from fragreel.discourse.camera.scenes import FLASH, LINGER, SceneSettings, Stretch, film_scenes
from fragreel.discourse.directors.idioms.idiomfile import idiom_named
from fragreel.discourse.directors.idioms.machine import run_idiom
from fragreel.discourse.files.tomlfile import place_in
from fragreel.discourse.model.shots import Shot


class IdiomSettings(SceneSettings):
    """`idiom` is the most general one. Its first actor is the scene's lead, and any others are of the story."""

    idiom: str = "story"


def direct(brief: Brief) -> list[Shot]:
    settings = brief.style.settings_as(IdiomSettings)
    actors = len(idiom_named(settings.idiom, brief, place_in(brief.style.path, settings.idiom)).actors)

    def film(scene: Stretch) -> list[Shot]:
        return [shot for part in _casts(scene, actors, brief) for shot in run_idiom(brief, settings.idiom, *part)]

    return film_scenes(brief, settings, film)


def _casts(scene: Stretch, actors: int, brief: Brief) -> Iterator[tuple[list[str], float, float]]:
    """A scene in parts, each with the lead and the others of its event, or else those of the nearest events."""

    def cast_at(time: float) -> list[str]:
        nearest = sorted(brief.narrative.events, key=lambda event: abs(event.timestamp - time))
        return [*dict.fromkeys([scene.lead, *filter(brief.stage.actor, pawns_of(nearest))])][:actors]

    times = [event.timestamp for event in brief.narrative.events if scene.start <= event.timestamp <= scene.end]
    start, cast = scene.start, cast_at(times[0] if times else scene.end)
    for early, late in pairwise(times):
        cut = min(early + LINGER, (early + late) / 2)
        if cast_at(late) != cast and start + FLASH < cut < scene.end - FLASH:
            yield cast, start, cut
            start, cast = cut, cast_at(late)
    yield cast, start, scene.end
