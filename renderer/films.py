"""Films a track (Dominguez 2010, section 3.6): draws, composites and captions each frame, and encodes it with sound."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from fragreel.core.files import replacing
from fragreel.core.tracks import Camera, Track
from fragreel.renderer.captions import Captions
from fragreel.renderer.compositing import composite
from fragreel.renderer.encoding import X264, Encoder, encode
from fragreel.renderer.ffmpeg import FfmpegError, check
from fragreel.renderer.pixels import Image, Size, prepare_for_frames
from fragreel.renderer.sound.soundtrack import story_sound, write_soundtrack
from fragreel.renderer.strands import runs_on
from fragreel.renderer.studio import Studio

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
"""Called with the frames done and the frames in all. It may raise, to stop."""


@dataclass(frozen=True)
class Finish:
    """What a track leaves open. With a hardware `encoder`, x264 takes over if that fails."""

    size: Size = (1280, 720)
    captions: bool = True
    music: Path | None = None
    encoder: Encoder | None = None


def pictures(track: Track, studio: Studio, finish: Finish, progress: Progress | None = None) -> Iterator[Image]:
    """Each frame in RGB."""
    prepare_for_frames()
    captions = Captions(track, studio, finish.size) if finish.captions else None
    upcoming: dict[int, Camera] = {}

    def draw(camera: Camera, size: Size) -> Image:
        following = upcoming.get(camera.shot)
        return studio.draw(camera, size, following if following and runs_on(camera, following, track.fps) else None)

    for frame, (cameras, next_cameras) in enumerate(pairwise(chain(track.frames(), [()]))):
        upcoming = {camera.shot: camera for camera in next_cameras}
        picture = composite(cameras, finish.size, draw)
        if captions:
            captions.lay(picture, frame)
        yield picture
        if progress:
            progress(frame + 1, track.frame_count)


def film(track: Track, studio: Studio, mp4: Path, finish: Finish, progress: Progress | None = None) -> None:
    """Write a track as H.264 with AAC. The file takes its name only when it has been read back and found whole."""
    with replacing(mp4) as draft, TemporaryDirectory(prefix=".", dir=mp4.parent) as scratch:
        wav = Path(scratch) / "sound.wav"
        write_soundtrack(wav, story_sound(track, studio), finish.music)

        def encode_with(encoder: Encoder) -> None:
            frames = pictures(track, studio, finish, progress)
            encode(frames, track.frame_count, finish.size, track.fps, wav, encoder, draft)
            check(draft, track.frame_count, track.duration)

        if finish.encoder:
            try:
                return encode_with(finish.encoder)
            except FfmpegError as error:
                log.warning("%s did not work, so x264 takes over. %s", finish.encoder.codec, error)
        return encode_with(X264[studio.quality])
