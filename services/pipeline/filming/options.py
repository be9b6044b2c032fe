"""What a run is asked to make."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from fragreel.core.brands import Brand
from fragreel.core.files import MEGABYTE
from fragreel.core.tracks import DEFAULT_FPS, Track
from fragreel.renderer.output.footage import Footage
from fragreel.renderer.output.transitions import Transition
from fragreel.renderer.sound.music import Music
from fragreel.services.pipeline.planning import PlanOptions
from fragreel.services.pipeline.stories import StoryOptions

MAX_ASPECT = 4


@dataclass(frozen=True)
class FilmOptions:
    """`stories.top` counts for each demo, and `best` for them all. The aspect of `size` replaces that of `plan`.

    `storyboard` leaves the videos out, unless a `reel` needs them. `reel_limit` is in seconds. The music plays from
    `music_start` seconds into its file. `transition` is the usual one between a reel's stories. With
    `fits_only_reel`, `max_megabytes` leaves the single films as large as they come.
    """

    stories: StoryOptions = field(default_factory=StoryOptions)
    plan: PlanOptions = field(default_factory=PlanOptions)
    best: int | None = None
    size: tuple[int, int] = (1280, 720)
    fps: int = DEFAULT_FPS
    quality: Literal["draft", "default", "high"] = "default"
    captions: bool = True
    music: Path | None = None
    encoder: Literal["x264", "hardware"] = "x264"
    jobs: int = 1
    dry_run: bool = False
    storyboard: bool = False
    footage: Footage | None = None
    reel: bool = False
    reel_limit: float | None = None
    max_megabytes: float | None = None
    music_start: float = 0.0
    music_volume: float = 1.0
    on_the_beat: bool = True
    transition: Transition = "fade"
    brand: Brand | None = None
    fits_only_reel: bool = False

    @property
    def max_bytes(self) -> int | None:
        """Of a single film."""
        return None if self.fits_only_reel else self.max_reel_bytes

    @property
    def max_reel_bytes(self) -> int | None:
        return None if self.max_megabytes is None else int(self.max_megabytes * MEGABYTE)

    def song(self, played: float = 0.0) -> Music | None:
        """For a film that starts so many seconds into it."""
        return Music(self.music, self.music_start, self.music_volume, round(played, 6)) if self.music else None

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    def shaped_for(self, track: Track) -> Self:
        """With the shape of frame that a track was composed for, and the same shorter side."""
        camera, shorter = track.cameras[0], min(self.size)
        aspect = min(max(camera.aspect * camera.viewport[3] / camera.viewport[2], 1 / MAX_ASPECT), MAX_ASPECT)
        width, height = (2 * round(shorter * max(ratio, 1) / 2) for ratio in (aspect, 1 / aspect))
        return replace(self, size=(width, height))

    @property
    def makes_videos(self) -> bool:
        return not self.dry_run and (self.reel or not self.storyboard)

    @property
    def makes_footage(self) -> bool:
        return not self.dry_run and self.footage is not None
