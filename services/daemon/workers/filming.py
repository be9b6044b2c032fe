"""A worker's main task: choose one match's stories and film them, with the pipeline that the command line uses."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fragreel.core.errors import InputError
from fragreel.core.narratives import Narrative
from fragreel.quake2.assets.maps import Maps, MissingMapError
from fragreel.quake2.replay.replay import read_replay
from fragreel.services.base.names import is_called
from fragreel.services.daemon.matches.aliases import alias_groups
from fragreel.services.daemon.matches.identity import Identity, is_within
from fragreel.services.daemon.matches.logged import JOURNAL, read_journal, read_narratives, with_demo_pawns
from fragreel.services.daemon.workers.clips import clips_from, with_small_copy
from fragreel.services.daemon.workers.orders import Order, Recording, Result
from fragreel.services.daemon.workers.profiles import story_options
from fragreel.services.daemon.workers.reading import games_in
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.highlights import film_from_sources
from fragreel.services.pipeline.planning import STAGELESS_STYLE, PlanOptions
from fragreel.services.pipeline.sources import Source, open_source
from fragreel.services.pipeline.stories import StoryOptions, choose_stories, find_narratives
from fragreel.services.publishers.discord import attachment_bytes
from fragreel.services.settings.model import Profile, worded_for_admins
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.jobs import Way


class _Part(NamedTuple):
    """A recording of the match. `source` is all of it, and `narratives` are those that came with a log."""

    identity: Identity
    source: Source
    narratives: list[Narrative] | None


def film_match(order: Order, profile: Profile, data: DataFolder) -> Result:
    films, out = order.films, data.films(order.key)
    parts = [_open(one, one.identity, profile, data.job(one.key)) for one in (order, *order.parts) if one.identity]
    aliases = alias_groups([(part.identity, part.source) for part in parts])
    excluded = [group for group in aliases if any(is_called(name, typed) for name in group for typed in films.opt_out)]
    without = tuple(sorted(set(films.opt_out).union(*excluded)))
    choice = replace(story_options(profile), skip=order.skip, top=films.videos, without=without)
    found = sorted(_stories(parts, choice), key=lambda pair: -pair[1].score)
    stories = [(source, story) for source, story in found if story.score >= films.least_score][: films.videos]
    if not stories:
        return Result()
    for source, story in stories:
        if source.replay:
            _require_map(source, story.start)
    options = FilmOptions(
        stories=choice,
        plan=PlanOptions((films.style or None) if source.replay else STAGELESS_STYLE, profile.series),
        size=films.size,
        fps=films.fps,
        quality=films.quality,
        reel=films.reel and len(stories) > 1,
        dry_run=source.replay is None,
    )
    report = film_from_sources(stories, out, options)
    failures = " ".join(f"{failure.name} failed: {failure.reason}" for failure in report.failures)
    permanent = bool(failures) and all(failure.bad_input for failure in report.failures)
    if not report.highlights:
        return Result(error=failures, permanent=permanent)
    clips = clips_from(report.highlights, report.reel, out, films.size, aliases)
    if order.small_bytes:
        limit = attachment_bytes([(out / clip.video).stat().st_size for clip in clips], order.small_bytes)
        clips = [with_small_copy(clip, out, limit) for clip in clips]
    return Result(stories=len(report.highlights), clips=tuple(clips), shortfall=failures, permanent=permanent)


def _open(recording: Recording, identity: Identity, profile: Profile, folder: Path) -> _Part:
    """Our own recordings are read again, with the map and with hindsight."""
    demo = folder / recording.demo
    if identity.views and recording.way != Way.SOCKET:
        return _Part(identity, open_source(demo, profile.games), None)
    events, replay = read_journal(folder), read_replay(demo) if identity.views else None
    if replay:
        events = with_demo_pawns(events, replay.roster.pawns.values())
    source = Source(demo if replay else folder / JOURNAL, events, replay, Maps(profile.games))
    return _Part(identity, source, read_narratives(folder, events))


def _stories(parts: Iterable[_Part], choice: StoryOptions) -> Iterator[tuple[Source, Narrative]]:
    """The best of each recording. What several hold is taken from the fullest, unless it is filmed already."""
    fuller: list[Identity] = []
    for identity, source, narratives in sorted(parts, key=lambda part: part.identity.fullness, reverse=True):
        if narratives is None:
            game = min(games_in(source.events), key=lambda game: abs(game[0].timestamp - identity.start), default=[])
            source = replace(source, events=game)
            narratives = find_narratives(source, choice)
        taken = (*identity.filmed, *identity.spans_in(fuller))
        new = [narrative for narrative in narratives if not is_within(narrative.end - identity.start, taken)]
        yield from ((source, story) for story in choose_stories(source, new, choice))
        fuller.append(identity)


def _require_map(source: Source, time: float) -> None:
    assert source.replay
    try:
        source.map(source.replay.level_at(time))
    except MissingMapError as error:
        raise InputError(worded_for_admins(error.message)) from None
