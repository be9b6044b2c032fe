"""The whole pipeline (Dominguez 2010, Figure 3.1): from demos to a folder of films.

Every function here can be called again on the same folder, and then makes only what is missing or changed.
A story that fails is in the report's `failures`, and does not stop the rest. To stop a run, raise from `progress`
something that is not an `Exception`: no process and no half-written file is left.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.core.narratives import Narrative
from fragreel.core.tracks import Track
from fragreel.quake2.replay.replay import INSTANT
from fragreel.renderer.base.ffmpeg import program
from fragreel.renderer.captions.branding import read_logo
from fragreel.renderer.sound.music import check_music
from fragreel.services.base.processes import Progress
from fragreel.services.base.wording import counted
from fragreel.services.output.listing import earlier_listing
from fragreel.services.output.manifest import digest_of, open_manifest
from fragreel.services.pipeline.cuts.recording import CutRecorder
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.report import Failure, Report, failure_of
from fragreel.services.pipeline.filming.run import FilmRun
from fragreel.services.pipeline.filming.story_planner import Story
from fragreel.services.pipeline.moments import moment
from fragreel.services.pipeline.players import ExcludedPlayers, Players
from fragreel.services.pipeline.sources import Opener, Source, demo_paths, open_source, open_sources
from fragreel.services.pipeline.stories import find_narratives, find_stories

log = logging.getLogger(__name__)

DEFAULTS = FilmOptions()
SAMPLE_FOLDER = "match"
MIN_CLIP_SECONDS = 0.5
_KINDS_OF_ART = {".wav": "sound", ".md2": "model", ".wal": "texture"}


def highlights(
    demos: Sequence[Path],
    games: Sequence[Path],
    out: Path,
    options: FilmOptions = DEFAULTS,
    progress: Progress | None = None,
    *,
    opened: Opener = open_source,
) -> Report:
    """Film the best stories of some demos, or folders of demos. Of several, one that cannot be read is a failure."""
    return warn_of_stand_ins(_highlights(demos, games, out, options, progress, opened))


def film_stories(
    source: Source,
    narratives: Sequence[Narrative],
    out: Path,
    options: FilmOptions = DEFAULTS,
    progress: Progress | None = None,
) -> Report:
    """Film exactly these narratives, which are best first. A dry run of an event log keeps their plans."""
    return film_from_sources([(source, one) for one in narratives], out, options, progress)


def film_from_sources(
    stories: Sequence[tuple[Source, Narrative]], out: Path, options: FilmOptions, progress: Progress | None = None
) -> Report:
    """Like `film_stories`, for narratives that each have their own source."""
    chosen = [Story(source.path, _highlights_request(source, options), one) for source, one in stories]
    return film([source for source, _ in stories], chosen, out, options, progress)


def clip(
    source: Source,
    at: float,
    before: float,
    after: float,
    out: Path,
    options: FilmOptions = DEFAULTS,
    progress: Progress | None = None,
) -> Report:
    """Film the seconds around one moment without a gap, following the player in `options.stories`, if any."""
    if before + after < MIN_CLIP_SECONDS:
        raise InputError(f"--before and --after must come to at least {MIN_CLIP_SECONDS:g} seconds.")
    player, *others = options.stories.players or (None,)
    if others:
        raise InputError("a clip follows one player. Give --player once.")
    narrative = moment(source, at, player, before, after)
    _check_window(source, at, before, after)
    story = Story(source.path, request_of(source, "clip", player, at), narrative, (at - before, at + after))
    check_excluded([story], source, options)
    return film([source], [story], out, options, progress)


def film_tracks(
    source: Source,
    tracks: Sequence[Track],
    origin: str,
    out: Path,
    options: FilmOptions = DEFAULTS,
    progress: Progress | None = None,
) -> Report:
    """Film tracks of one frame rate. Each replaces its story as filmed before from the same `origin`, a path."""
    request = request_of(source, "render", origin)
    options = replace(options, fps=tracks[0].fps) if tracks else options
    stories = [
        Story(source.path, request, Narrative(track.pattern, number, track.events, title=track.title), track=track)
        for number, track in enumerate(tracks)
    ]
    check_excluded(stories, source, options)
    return film([source], stories, out, options, progress)


def sample(out: Path, options: FilmOptions = DEFAULTS, progress: Progress | None = None) -> Report:
    """Film the built-in match. Its demo and game files stay in the output folder, to try other commands on."""
    from fragreel.sample import write_sample

    check_options(out, options)
    with open_manifest(out) as manifest, TemporaryDirectory() as scratch:
        written = write_sample(Path(scratch))
        for path in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            manifest.write(f"{SAMPLE_FOLDER}/{path.relative_to(scratch).as_posix()}", path.read_bytes())
    demo, game = (out / SAMPLE_FOLDER / path.relative_to(scratch) for path in (written.demo, written.game))
    return _highlights([demo], [game], out, options, progress)


def request_of(source: Source, *words: object) -> str:
    return digest_of(source.replay.fingerprint if source.replay else source.path.name, *words)[:12]


def _highlights_request(source: Source, options: FilmOptions) -> str:
    return request_of(source, "highlights", *(tuple(sorted(options.stories.players)) or (None,)))


def require_known(names: Sequence[str], players: Players) -> None:
    """A name that is mistyped would otherwise leave its player in."""
    if unknown := [name for name in names if not players.named(name)]:
        raise InputError(f"--without: {players.not_found_error(unknown[0]).message}")


def check_excluded(stories: Sequence[Story], source: Source, options: FilmOptions) -> None:
    """For stories that the user chose, which cannot just be passed over."""
    require_known(options.stories.without, Players(source.events))
    excluded = ExcludedPlayers(source.events, options.stories.without)
    if shown := [story.narrative.title for story in stories if excluded.is_in(story.narrative)]:
        raise InputError(f'--without: "{shown[0]}" is about a player who is to be left out. Choose another moment.')


def check_options(out: Path, options: FilmOptions) -> None:
    """Refuse now what would otherwise fail only after the slow part."""
    earlier_listing(out)
    options.plan.chosen_style()
    if options.makes_videos or options.makes_footage or options.music:
        program("ffmpeg")
        program("ffprobe")
    if options.music:
        check_music(options.music, options.music_start)
    if options.brand and options.brand.logo:
        read_logo(options.brand.logo)


def _check_window(source: Source, at: float, before: float, after: float) -> None:
    assert source.replay
    level = source.replay.level_at(at)
    if min(before, at - level.start) + min(after, level.end - at) < MIN_CLIP_SECONDS - INSTANT:
        raise InputError(
            f"{level.map_name} is played from {clock(level.start, 1)} to {clock(level.end, 1)}, which leaves under "
            f"{MIN_CLIP_SECONDS:g} seconds of this clip. Change --at, --before or --after.",
            source.path,
        )


def _highlights(
    demos: Sequence[Path],
    games: Sequence[Path],
    out: Path,
    options: FilmOptions,
    progress: Progress | None,
    opened: Opener = open_source,
) -> Report:
    check_options(out, options)
    paths, unread, players = demo_paths(demos), list[Failure](), Players()
    chosen, requests, run = list[Story](), set[str](), None
    recorder = CutRecorder()
    with ExitStack() as stack:
        sources = open_sources(paths, games, lambda path, error: unread.append(failure_of(path.name, error)), opened)
        for source in sources:
            players.add(source.events if options.stories.without else ())
            if source.path == paths[-1]:
                require_known(options.stories.without, players)  # for one demo, before there is a folder
            run = run or FilmRun(stack.enter_context(open_manifest(out)), options)  # no folder without a demo
            # Two copies of one recording make one request.
            if (request := _highlights_request(source, options)) not in requests:
                requests.add(request)
                narratives = find_narratives(source, options.stories)
                found = [Story(source.path, request, one) for one in find_stories(source, options.stories, narratives)]
                chosen = sorted([*chosen, *found], key=lambda one: -one.narrative.score)[: options.best]
                recorder.note(source, chosen, narratives)
                if len(paths) == 1:
                    run.sources.hold([source])
                elif any(story.demo == source.path for story in chosen):
                    run.sources.save(source)
                    run.sources.keep_only(story.demo for story in chosen)
            del source  # before the next is read
        if run is None:
            return Report(out, failures=tuple(unread))
        require_known(options.stories.without, players)
        report = run.run(chosen, requests, progress)
        try:
            report = replace(report, cut=recorder.write(run.films(), run.manifest, options))
        except OSError as error:
            unread.append(failure_of("the cut file", error))
    return replace(report, failures=(*unread, *report.failures))


def film(
    sources: Sequence[Source], stories: Sequence[Story], out: Path, options: FilmOptions, progress: Progress | None
) -> Report:
    """Film stories that are chosen already, of demos that are open."""
    check_options(out, options)
    with open_manifest(out) as manifest:
        run = FilmRun(manifest, options)
        run.sources.hold(sources)
        return warn_of_stand_ins(run.run(stories, {story.request for story in stories}, progress))


def warn_of_stand_ins(report: Report) -> Report:
    if report.missing:
        kinds = Counter(_KINDS_OF_ART.get(PurePosixPath(name).suffix, "other file") for name in report.missing)
        log.warning(
            "stand-ins were used for what the game folder lacks: %s, such as %s. "
            "If you have a copy of the game that holds them, add its folder with -g.",
            ", ".join(counted(number, kind) for kind, number in kinds.most_common()),
            min(report.missing),
        )
    return report
