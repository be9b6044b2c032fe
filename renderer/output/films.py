"""Films a track (Dominguez 2010, section 3.6): draws, composites and captions each frame, and encodes it with sound."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from fragreel.core.brands import Brand
from fragreel.core.files import replacing
from fragreel.core.geometry import Vec3
from fragreel.core.tracks import Camera, Track
from fragreel.renderer.base.cast import side_colours
from fragreel.renderer.base.compositing import composite, shown
from fragreel.renderer.base.ffmpeg import FfmpegError, Stop, check
from fragreel.renderer.base.pixels import Image, Size, prepare_for_frames, release_free_memory, without_alpha
from fragreel.renderer.captions import Captions
from fragreel.renderer.output.encoding import X264, Encoder, encode, encoding
from fragreel.renderer.output.soundtrack import Mix, story_sound, write_soundtrack
from fragreel.renderer.studio import Studio

log = logging.getLogger(__name__)

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Called with the frames done and the frames in all. It may raise, to stop."""

_PICTURES_AHEAD = 2
"""Begun before the last frame is finished. With one, the drawer would often wait for its next scene."""
_FRAMES_PER_RELEASE = 15


@dataclass(frozen=True)
class VideoOptions:
    """What a track leaves open. With a hardware `encoder`, x264 takes over if that fails.

    No caption shows a name that is in `unnamed`. `outlines` go round the story's players. With `cards`, the track's
    cards are drawn even if captions are off.
    """

    size: Size = (1280, 720)
    captions: bool = True
    mix: Mix = Mix()  # noqa: RUF009 (frozen)
    encoder: Encoder | None = None
    unnamed: frozenset[str] = frozenset()
    outlines: bool = True
    brand: Brand | None = None
    cards: bool = False


def _begun(
    cameras: Sequence[Camera], next_cameras: Sequence[Camera], studio: Studio, size: Size, outlines: Mapping[int, Vec3]
) -> Callable[[], Image]:
    """Start one frame's pictures. The result waits for them, and joins them."""
    upcoming, begun = {camera.shot: camera for camera in next_cameras}, {}
    for camera, pane_size in shown(cameras, size):
        begun[id(camera)] = studio.begin(camera, pane_size, outlines, upcoming.get(camera.shot))
    return lambda: composite(cameras, size, lambda camera, _: begun[id(camera)](), channels=4)


def _behind(frames: Iterable[tuple[int, T]]) -> Iterator[T]:
    """Each frame, but only once enough later ones have been begun. It comes with the number of its pictures."""
    held = deque[tuple[int, T]]()
    for frame in frames:
        held.append(frame)
        while sum(count for count, _ in held) - held[0][0] >= _PICTURES_AHEAD:
            yield held.popleft()[1]
    yield from (frame for _, frame in held)


def pictures(
    track: Track,
    studio: Studio,
    options: VideoOptions,
    progress: Progress | None = None,
    only: Collection[int] | None = None,
) -> Iterator[Image]:
    """Each frame in RGB, or `only` those with these numbers. The next one is drawn while the caller deals with this."""
    return map(without_alpha, _frames(track, studio, options, progress, only))


def _frames(
    track: Track, studio: Studio, options: VideoOptions, progress: Progress | None, only: Collection[int] | None = None
) -> Iterator[Image]:
    """In the drawer's own RGBA, which is also the quickest to convert for the encoder. Alpha means nothing."""
    prepare_for_frames()
    captions = None
    if options.captions or options.cards:
        captions = Captions(track, studio, options.size, options.unnamed, options.brand, not options.captions)
    outlines = side_colours(track, studio.stage) if options.outlines else {}
    steps = enumerate(pairwise(chain(track.frames(), [()])))
    wanted = ((frame, step) for frame, step in steps if only is None or frame in only)
    begun = ((len(step[0]), (frame, _begun(*step, studio, options.size, outlines))) for frame, step in wanted)
    for frame, finished in _behind(begun):
        if frame % _FRAMES_PER_RELEASE == 0:
            release_free_memory()
        picture = finished()
        if captions:
            captions.draw(picture, frame)
        yield picture
        if progress:
            progress(frame + 1, track.frame_count)


@contextmanager
def filming(
    track: Track, studio: Studio, mp4: Path, options: VideoOptions, progress: Progress | None
) -> Iterator[Stop]:
    """Write a track as H.264 with AAC. The file takes its name only when it has been read back and found whole.

    The block begins once all is drawn. Ending it needs no studio, so any thread may do that.
    """
    with replacing(mp4) as draft, TemporaryDirectory(prefix=".", dir=mp4.parent) as scratch:
        wav = Path(scratch) / "sound.wav"
        write_soundtrack(wav, story_sound(track, studio, options.mix.game_volume), options.mix)
        shape = track.frame_count, options.size, track.fps

        def is_encoded_by(encoder: Encoder) -> bool:
            try:
                encode(_frames(track, studio, options, progress), *shape, wav, encoder, draft)
                check(draft, track.frame_count, track.duration)
            except FfmpegError as error:
                log.warning("%s did not work, so x264 takes over. %s", encoder.codec, error)
                return False
            return True

        if options.encoder and is_encoded_by(options.encoder):
            yield lambda: None
        else:
            with encoding(_frames(track, studio, options, progress), *shape, wav, X264[studio.quality], draft) as stop:
                yield stop
            check(draft, track.frame_count, track.duration)
