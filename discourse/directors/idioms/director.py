"""The Virtual Cinematographer as a director: one idiom films each scene of the story."""

from collections.abc import Iterator
from itertools import pairwise

from fragreel.core.errors import InputError
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.casting import pawns_of
from fragreel.discourse.camera.pop_in import RECORDER
from fragreel.discourse.camera.scenes import FLASH, LINGER, SceneSettings, Stretch, film_scenes
from fragreel.discourse.directors.idioms.idiomfile import idiom_named
from fragreel.discourse.directors.idioms.machine import IdiomMachine
from fragreel.discourse.files.tomlfile import place_in
from fragreel.discourse.model.shots import Shot

_POPPING = "the recorder's eyes, as a player would pop in or out of any other view"


class IdiomSettings(SceneSettings):
    """`idiom` is the most general one. Its first actor is the scene's lead, and any others are of the story."""

    idiom: str = "story"


def direct(brief: Brief) -> list[Shot]:
    settings = brief.style.settings_as(IdiomSettings)
    idiom = idiom_named(settings.idiom, brief, place_in(brief.style.path, settings.idiom))
    machine = IdiomMachine(brief, idiom)

    def film(scene: Stretch) -> list[Shot]:
        casts = [*_casts(scene, len(idiom.actors), brief)]
        if len(actors := casts[0][1]) < len(idiom.actors):
            path = brief.library.find("idioms", settings.idiom)
            raise InputError(f"this idiom needs {len(idiom.actors)} actors, and is given {len(actors)}.", path)
        return machine.film(scene, casts)

    shots = film_scenes(brief, settings, film)
    if idiom.to_the_letter:
        brief.notes.extend(machine.notes)
        brief.notes.extend((one.start, _POPPING) for one in shots if one.label == RECORDER)
        if missed := [state.name for state in idiom.states.values() if state.name not in machine.visited]:
            brief.notes.append((shots[-1].end, f"the end, with no action having led to {', '.join(missed)}"))
    return shots


def _casts(scene: Stretch, actors: int, brief: Brief) -> Iterator[tuple[float, list[str]]]:
    """From when each cast plays: the lead and the others of the nearest events, those of a kill first."""

    def cast_at(time: float) -> list[str]:
        nearest = sorted(brief.narrative.events, key=lambda event: (abs(event.timestamp - time), event.type != "kill"))
        return [*dict.fromkeys([scene.lead, *filter(brief.stage.actor, pawns_of(nearest))])][:actors]

    times = [event.timestamp for event in brief.narrative.events if scene.start <= event.timestamp <= scene.end]
    start, cast = scene.start, cast_at(times[0] if times else scene.end)
    for early, late in pairwise(times):
        cut = min(early + LINGER, (early + late) / 2)
        if cast_at(late) != cast and start + FLASH < cut < scene.end - FLASH:
            yield start, cast
            start, cast = cut, cast_at(late)
    yield start, cast
