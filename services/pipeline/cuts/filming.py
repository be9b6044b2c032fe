"""Films a cut file, and writes the one that gives a run of `highlights` again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os.path import relpath
from pathlib import Path

from fragreel.core.errors import InputError, did_you_mean
from fragreel.renderer.sound.music import check_music
from fragreel.services.base.processes import Progress
from fragreel.services.base.sizes import parse_size
from fragreel.services.output.manifest import digest_of, open_manifest
from fragreel.services.pipeline.cuts.cutfile import CutFile, read_cut
from fragreel.services.pipeline.cuts.directing import story_of_clip
from fragreel.services.pipeline.cuts.direction import ClipError, blaming
from fragreel.services.pipeline.cuts.model import Cut
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.report import Report
from fragreel.services.pipeline.filming.run import CUT_REQUEST, FilmRun
from fragreel.services.pipeline.filming.story_planner import Story
from fragreel.services.pipeline.highlights import check_options, require_known, warn_of_stand_ins
from fragreel.services.pipeline.planning import PlanOptions
from fragreel.services.pipeline.players import ExcludedPlayers, Players
from fragreel.services.pipeline.sources import Source, open_source
from fragreel.services.pipeline.stories import StoryOptions

PLANNING = "Planning"
"""The label of progress that is counted in clips, not in frames."""


def options_for(cut: Cut, base: FilmOptions | None = None) -> FilmOptions:
    """`base`, with all that the cut's `[film]` and `[music]` say."""
    base, film, song = base or FilmOptions(), cut.film, cut.music
    options = replace(
        base,
        stories=StoryOptions(film.patterns, film.add, without=film.without),
        plan=PlanOptions(film.style, film.series, fov=film.fov),
        size=parse_size(film.size) if film.size else base.size,
        fps=film.fps or base.fps,
        quality=film.quality or base.quality,
        max_megabytes=film.max_megabytes or base.max_megabytes,
        transition=cut.usual_transition,
        reel=film.reel and not base.storyboard,
    )
    if song is None:
        return options
    return replace(
        options, music=song.file, music_start=song.start, music_volume=song.volume, on_the_beat=song.on_the_beat
    )


def film_cut(
    path: Path | CutFile,
    games: Sequence[Path],
    out: Path,
    options: FilmOptions | None = None,
    progress: Progress | None = None,
) -> Report:
    """Film each clip, and the reel. `options` come from `options_for`, and None is the file's own.

    Every mistake is found before anything is drawn. To stop, raise from `progress` something that is no `Exception`.
    """
    file = path if isinstance(path, CutFile) else read_cut(path)
    options, clips = options or options_for(file.cut), file.cut.clips
    _check(file, out, options)
    origin = file.path.resolve()
    with suppress(ValueError):  # on another of Windows' drives
        origin = Path(relpath(origin, out.resolve()))
    request, stories, players = CUT_REQUEST + digest_of(origin.as_posix())[:8], dict[int, Story](), Players()
    demos = list(dict.fromkeys(clip.demo for clip in clips))
    with open_manifest(out) as manifest:
        run = FilmRun(manifest, options)
        for demo in demos:
            indexes, source = [index for index, clip in enumerate(clips) if clip.demo == demo], None
            try:
                for index in indexes:
                    if progress:
                        progress(PLANNING, len(stories), len(clips))
                    with blaming("demo"):
                        source = source or open_source(demo, games)
                    stories[index] = _story(file.cut, index, source, options, request)
            except ClipError as error:
                raise file.error(
                    str(error) if error.key == "demo" else error.message, "clip", index, error.key
                ) from None
            assert source
            players.add(source.events if options.stories.without else ())
            if len(demos) == 1:
                run.sources.hold([source])
            else:
                run.sources.save(source)
        _check_names(file, options, players)
        if progress:
            progress(PLANNING, len(clips), len(clips))
        return warn_of_stand_ins(run.run([stories[index] for index in range(len(clips))], {request}, progress))


def _check(file: CutFile, out: Path, options: FilmOptions) -> None:
    cut = file.cut
    if not cut.clips:
        raise InputError("there is nothing to film. Add a [[clip]] with a demo, from and to.", file.path)
    for index, clip in enumerate(cut.clips):
        if not clip.demo.is_file():
            raise file.error(
                f"there is no demo at {clip.demo}. A path starts from this file's folder.", "clip", index, "demo"
            )
    for key, start in (("file", 0.0), ("start", options.music_start)):
        try:
            if cut.music and cut.music.file == options.music:
                check_music(cut.music.file, start)
        except InputError as error:
            raise file.error(str(error), "music", key) from None
    plan = options.plan
    for key, part in (
        ("series", replace(plan, style=None, fov=None)),
        ("style", replace(plan, fov=None)),
        ("fov", plan),
    ):
        try:
            part.chosen_style()
        except InputError as error:
            raise file.error(str(error).removeprefix("--"), "film", key) from None
    check_options(out, options)


def _check_names(file: CutFile, options: FilmOptions, players: Players) -> None:
    """The file may name a player who is in none of its demos, but not one whose name is a slip of the pen."""
    for name in file.cut.film.without:
        if not players.named(name) and (hint := did_you_mean(name, players.by_name)):
            raise file.error(f'nobody called "{name}" plays here.{hint} If not, remove the name.', "film", "without")
    require_known([name for name in options.stories.without if name not in file.cut.film.without], players)


def _story(cut: Cut, index: int, source: Source, options: FilmOptions, request: str) -> Story:
    clip = cut.clips[index]
    story = story_of_clip(source, clip, options, request)
    with blaming("from"):
        if ExcludedPlayers(source.events, options.stories.without).is_in(story.narrative):
            raise InputError("this clip is about a player who is to be left out. Remove it, or choose another moment.")
    assert source.replay
    return replace(
        story,
        window=(clip.start, clip.end),
        identity=digest_of(source.replay.fingerprint, clip.model_dump(exclude={"demo"}, exclude_defaults=True)),
        captions=options.captions and (cut.film.captions if clip.captions is None else clip.captions),
        game_volume=cut.film.game_volume if clip.game_volume is None else clip.game_volume,
        transition=cut.transition_into(clip),
    )
