"""From what the pipeline made to clips that are ready to publish: with chapters, and small enough to attach."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import ffmpeg

from fragreel.core.files import replacing
from fragreel.core.formats.trackfile import read_track
from fragreel.renderer.base.ffmpeg import file_url, probe, run
from fragreel.renderer.output.shrinking import size_for
from fragreel.services.daemon.matches.identity import moments_of
from fragreel.services.output.listing import Highlight, Reel
from fragreel.services.publishers.discord import attachment_bytes
from fragreel.services.store.clips import REEL, ChapterMark, Clip, ClipKind

LEAD_IN = 3.0  # seconds of video from a chapter's start to its event
AUDIO_BITRATE = 96_000
USABLE_SHARE = 0.9  # of the size limit; the rest is for the container and the encoder's error
MIN_VIDEO_BITRATE = 100_000

CHAPTER_TITLES = {
    "kill": "{killerName} frags {victimName}",
    "suicide": "{playerName} dies",
    "flagpickup": "{playerName} takes the flag",
    "flagreturning": "{playerName} returns the flag",
    "flagscore": "{playerName} captures",
}


def clips_from(
    highlights: Sequence[Highlight],
    reel: Reel | None,
    folder: Path,
    size: tuple[int, int] = (0, 0),
    alias_groups: Sequence[set[str]] = (),
    kind: ClipKind = ClipKind.STORY,
) -> list[Clip]:
    """A clip for each story that has a video, and one for the reel."""
    clips = [
        Clip(
            title=story.title,
            description=story.description,
            pattern=story.pattern,
            score=story.score,
            players=story.players,
            aliases=tuple(sorted(_aliases(story, alias_groups))),
            named=story.named,
            duration=story.duration,
            size=size,
            video=story.video,
            thumbnail=story.thumbnail or "",
            chapters=_chapters(story, folder),
            kind=kind,
            time=None if kind == ClipKind.RECAP else story.end,
            star=next(iter(story.heroes), ""),
            moments=moments_of(story.events),
        )
        for story in highlights
        if story.video
    ]
    if reel and len(clips) > 1:
        maps = ", ".join(dict.fromkeys(story.map for story in highlights))
        whole = Clip(
            title=f"The best of {maps}",
            pattern=REEL,
            score=min(clip.score for clip in clips),
            players=tuple(dict.fromkeys(name for clip in clips for name in clip.players)),
            aliases=tuple(dict.fromkeys(name for clip in clips for name in clip.aliases)),
            named=tuple(dict.fromkeys(name for clip in clips for name in clip.named or ())),
            duration=reel.duration,
            size=size,
            video=reel.video,
            thumbnail=reel.thumbnail or "",
            chapters=tuple(ChapterMark(chapter.start, chapter.title) for chapter in reel.chapters),
            moments=tuple(moment for clip in clips for moment in clip.moments),
        )
        clips.append(whole)
    return clips


def _aliases(story: Highlight, groups: Iterable[set[str]]) -> set[str]:
    shown = {*story.players, *(story.named or ())}
    return {name for group in groups if group & shown for name in group} - shown


def _chapters(story: Highlight, folder: Path) -> tuple[ChapterMark, ...]:
    """One for each turn of the story, from just before the track first shows it."""
    if not story.track or not (folder / story.track).is_file():
        return ()
    track, chapters = read_track(folder / story.track), []
    for event in story.events:
        if wording := CHAPTER_TITLES.get(str(event["type"])):
            time = float(event["timestamp"])
            nearest = min(track.cameras, key=lambda camera: max(abs(camera.time - time), 1 / track.fps))
            title = wording.format_map(defaultdict(lambda: "Someone", event))
            chapters.append(ChapterMark(max(nearest.frame / track.fps - LEAD_IN, 0.0), title))
    return tuple(chapters)


def with_small_copies(clips: Sequence[Clip], folder: Path, file_bytes: int) -> list[Clip]:
    """So that one post can hold them all. `file_bytes` is the limit for one, or 0 if none is attached."""
    limit = file_bytes and attachment_bytes([(folder / clip.video).stat().st_size for clip in clips], file_bytes)
    return [with_small_copy(clip, folder, limit) if limit else clip for clip in clips]


def with_small_copy(clip: Clip, folder: Path, limit: int) -> Clip:
    """The clip with a copy of at most `limit` bytes, if it needs one and one would be worth watching."""
    bitrate = int(limit * 8 * USABLE_SHARE / (clip.duration + 1)) - AUDIO_BITRATE  # The encoder may run a second ahead.
    if (folder / clip.video).stat().st_size <= limit or bitrate < MIN_VIDEO_BITRATE:
        return clip
    name = f"{clip.video.removesuffix('.mp4')}.small.mp4"
    with replacing(folder / name) as draft:
        rates = {"video_bitrate": bitrate, "maxrate": bitrate, "bufsize": bitrate}
        options = {"vcodec": "libx264", "preset": "veryfast", "pix_fmt": "yuv420p", "movflags": "+faststart"}
        found = probe(folder / clip.video)
        options["s"] = "{}x{}".format(*size_for(bitrate, found.size, round(found.frames / found.duration) or 1))
        video = ffmpeg.input(file_url(folder / clip.video))
        run(video.output(file_url(draft), audio_bitrate=AUDIO_BITRATE, **rates, **options), 20 * clip.duration)
    return clip.model_copy(update={"small": name})
