"""From a track to its finished sound."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fragreel.core.tracks import Track
from fragreel.quake2.state.frames import TICK
from fragreel.renderer.base.segments import segments
from fragreel.renderer.output.encoding import fades
from fragreel.renderer.sound.cues import cues_of
from fragreel.renderer.sound.listening import Microphone, Voice
from fragreel.renderer.sound.mastering import faded, levels_of, mastered
from fragreel.renderer.sound.mixing import mixed
from fragreel.renderer.sound.music import Music, over_music
from fragreel.renderer.sound.spool import Block, sample_count, spooled, write_wav
from fragreel.renderer.studio import Studio

RING = 4.0
"""Seconds before a shot in which a sound may start and still be heard in it."""


@dataclass(frozen=True)
class Mix:
    """How a film's sound is put together. The music dips at the `payoffs`, which are seconds into the film."""

    music: Music | None = None
    game_volume: float = 1.0
    payoffs: tuple[float, ...] = ()


def game_sound(track: Track, studio: Studio, fps: float, frames: int | None = None) -> Iterator[Block]:
    """What the cameras hear, at the game's own levels, for exactly as long as the track or so many frames play."""
    voices: list[Voice] = []
    for segment in segments(track):
        start, end = max(segment.times[0] - RING, studio.level.start), min(segment.times[-1] + TICK, studio.level.end)
        cues = cues_of(studio.replay.frames(start, end), studio.bsp)
        voices += Microphone(replace(segment, fps=fps), studio.stage).voices(cues, studio.sounds)
    return mixed(voices, sample_count(frames or track.frame_count, fps))


def story_sound(
    track: Track,
    studio: Studio,
    volume: float = 1.0,
    frames: int | None = None,
    fading: tuple[float, float] | None = None,
) -> Iterator[Block]:
    """The game's sound at `volume` times the target loudness. It fades as the picture does, or for these seconds."""
    length = sample_count(frames or track.frame_count, track.fps)
    with spooled(
        faded(game_sound(track, studio, track.fps, frames), length, *fading or fades(track.duration))
    ) as spool:
        if volume > 1:
            yield from mastered(spool, levels_of(spool).normalising_gain() + 20 * np.log10(volume))
        else:
            yield from (block * np.float32(volume) for block in mastered(spool))


def write_soundtrack(wav: Path, sound: Iterable[Block], mix: Mix) -> None:
    """Write the sound of one story, or of several end to end, over any music."""
    if mix.music is None:
        write_wav(wav, sound)
    else:
        with spooled(sound) as game, spooled(over_music(game, mix.music, mix.payoffs)) as both:
            write_wav(wav, mastered(both))
