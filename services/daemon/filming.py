"""A worker's main task: choose one match's stories and film them, with the pipeline that the command line uses."""

from dataclasses import replace
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.core.narratives import Narrative
from fragreel.quake2.maps import Maps, MissingMapError
from fragreel.quake2.replay import read_replay
from fragreel.services.daemon.identity import Identity
from fragreel.services.daemon.jobs import Way
from fragreel.services.daemon.logged import JOURNAL, read_journal, read_narratives, with_demo_pawns
from fragreel.services.daemon.orders import Order, Result
from fragreel.services.daemon.reading import games_in
from fragreel.services.daemon.settings import Profile, worded_for_admins
from fragreel.services.daemon.showreel import clips_from, with_small_copy
from fragreel.services.pipeline import FilmOptions, film_stories
from fragreel.services.planning import STAGELESS_STYLE, PlanOptions
from fragreel.services.sources import Source, open_source
from fragreel.services.stories import StoryOptions, choose_stories, find_narratives


def film_match(order: Order, profile: Profile, folder: Path, out: Path) -> Result:
    assert order.identity
    films = order.films
    choice = StoryOptions(patterns=profile.patterns, top=films.videos, without=films.opt_out)
    source, narratives = _match(order, order.identity, profile, folder, choice)
    stories = [story for story in choose_stories(source, narratives, choice) if story.score >= films.least_score]
    if not stories:
        return Result()
    if source.replay:
        _require_map(source, stories[0].start)
    options = FilmOptions(
        stories=choice,
        plan=PlanOptions((films.style or None) if source.replay else STAGELESS_STYLE, profile.series),
        size=films.size,
        fps=films.fps,
        quality=films.quality,
        reel=films.reel and len(stories) > 1,
        dry_run=source.replay is None,
    )
    report = film_stories(source, stories, out, options)
    failures = " ".join(f"{failure.name} failed: {failure.reason}" for failure in report.failures)
    hopeless = bool(failures) and all(failure.bad_input for failure in report.failures)
    if not report.highlights:
        return Result(error=failures, hopeless=hopeless)
    clips = clips_from(report.highlights, report.reel, out, films.size, source.events)
    if order.small_bytes:
        clips = [with_small_copy(clip, out, order.small_bytes) for clip in clips]
    return Result(stories=len(report.highlights), clips=tuple(clips), shortfall=failures, hopeless=hopeless)


def _match(
    order: Order, identity: Identity, profile: Profile, folder: Path, choice: StoryOptions
) -> tuple[Source, list[Narrative]]:
    """The match's events and narratives. Our own recordings are read afresh, with the map and with hindsight."""
    if identity.views and order.way != Way.SOCKET:
        source = open_source(folder / order.demo, profile.games)
        game = min(games_in(source.events), key=lambda game: abs(game[0].timestamp - identity.start), default=[])
        source = replace(source, events=game)
        return source, find_narratives(source, choice)
    events, maps = read_journal(folder), Maps(profile.games)
    if identity.views:
        replay = read_replay(folder / order.demo)
        source = Source(folder / order.demo, with_demo_pawns(events, replay.roster.pawns.values()), replay, maps)
    else:
        source = Source(folder / JOURNAL, events, None, maps)
    return source, read_narratives(folder, source.events)


def _require_map(source: Source, time: float) -> None:
    assert source.replay
    try:
        source.map(source.replay.level_at(time))
    except MissingMapError as error:
        raise InputError(worded_for_admins(error.message)) from None
