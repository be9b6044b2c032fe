"""The flags that the filming commands share, and the `FilmOptions` that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from fragreel.core.tracks import DEFAULT_FPS
from fragreel.services.base.sizes import DEFAULT_SIZE, MAX_FPS, MEGABYTES, parse_size
from fragreel.services.base.times import parse_time
from fragreel.services.cli.options import within

if TYPE_CHECKING:
    from fragreel.services.pipeline.filming.options import FilmOptions

MAX_JOBS, MAX_HANDLES = 64, 30

QualityName = Literal["draft", "default", "high"]
CodecName = Literal["prores", "lossless"]


def _flag(panel: str) -> Callable[..., Any]:
    return lambda names, text, **more: typer.Option(*names.split(), help=text, rich_help_panel=panel, **more)


_video, _output, _footage, _reel = _flag("Video"), _flag("Output"), _flag("Footage"), _flag("Reel")


@dataclass(frozen=True)
class FilmFlags:
    size: Annotated[str | None, _video("--size", "In pixels.", metavar="WxH", show_default=DEFAULT_SIZE)] = None
    fps: Annotated[int | None, _video("--fps", "Frames a second.", metavar="N", show_default=str(DEFAULT_FPS))] = None
    quality: Annotated[QualityName | None, _video("--quality", "High adds finer detail and motion blur.")] = None
    captions: Annotated[bool, _video("--captions/--no-captions", "Title, names, kill feed and score.")] = True
    music: Annotated[Path | None, _video("--music", "Lay this under the game's sound.", metavar="FILE")] = None
    beat: Annotated[bool, _video("--beat/--no-beat", "Put each main kill on a beat of the music.")] = True
    max_megabytes: Annotated[float | None, _video("--max-megabytes", "Fit each video in N MiB.", metavar="N")] = None
    encoder: Annotated[Literal["x264", "hardware"], _video("--encoder", "Hardware falls back to x264.")] = "x264"
    jobs: Annotated[int, _video("--jobs -j", "Film this many stories at once.", metavar="N")] = 1
    dry_run: Annotated[bool, _output("--dry-run", "Write plans, tracks and highlights.json, but no video.")] = False
    storyboard: Annotated[bool, _output("--storyboard", "Draw a contact sheet in place of each video.")] = False
    footage: Annotated[bool, _footage("--footage", "Also write each shot on its own, for editing.")] = False
    footage_codec: Annotated[CodecName | None, _footage("--footage-codec", "Its codec.", show_default="prores")] = None
    footage_fps: Annotated[float | None, _footage("--footage-fps", "Such as 59.94.", show_default="--fps")] = None
    handles: Annotated[float | None, _footage("--handles", "Seconds extra at each end.", show_default="1")] = None

    def options(self, base: "FilmOptions | None" = None) -> "FilmOptions":
        """`base` has what holds where no flag is given."""
        from fragreel.renderer.output.footage import Footage
        from fragreel.services.pipeline.filming.options import FilmOptions

        base, footage, megabytes = base or FilmOptions(), None, self.max_megabytes
        if self.footage or any(one is not None for one in (self.footage_codec, self.footage_fps, self.handles)):
            footage = Footage(
                self.footage_codec or "prores",
                None if self.footage_fps is None else within("--footage-fps", self.footage_fps, 1, 1000),
                Footage.handles if self.handles is None else within("--handles", self.handles, 0, MAX_HANDLES),
            )
        return replace(
            base,
            size=parse_size(self.size) if self.size else base.size,
            fps=base.fps if self.fps is None else int(within("--fps", self.fps, 1, MAX_FPS)),
            quality=self.quality or base.quality,
            captions=self.captions,
            music=self.music or base.music,
            music_start=0.0 if self.music else base.music_start,
            on_the_beat=self.beat and base.on_the_beat,
            max_megabytes=base.max_megabytes if megabytes is None else within("--max-megabytes", megabytes, *MEGABYTES),
            encoder=self.encoder,
            jobs=int(within("--jobs", self.jobs, 1, MAX_JOBS)),
            dry_run=self.dry_run,
            storyboard=self.storyboard,
            footage=footage,
        )


@dataclass(frozen=True)
class ReelFlags:
    reel: Annotated[bool, _reel("--reel", "Also join the stories into one film with chapters.")] = False
    reel_limit: Annotated[str | None, _reel("--reel-limit", "Its greatest length: 90 or 1:30.", metavar="TIME")] = None

    def applied_to(self, options: "FilmOptions") -> "FilmOptions":
        limit = None if self.reel_limit is None else parse_time(self.reel_limit)
        return replace(options, reel=self.reel or limit is not None, reel_limit=limit)
