"""A worker's main task: film a match's stories, its recap or one frag, with the command line's own pipeline."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fragreel.core.clock import clock
from fragreel.core.narratives import Narrative
from fragreel.core.results import Frag, MatchSummary
from fragreel.services.daemon.matches.identity import MARKED, TOLERANCE, moments_of
from fragreel.services.daemon.workers.clips import clips_from, with_small_copies
from fragreel.services.daemon.workers.orders import Order, Result
from fragreel.services.daemon.workers.profiles import story_options
from fragreel.services.daemon.workers.recordings import OpenMatch, require_map
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.report import Report
from fragreel.services.pipeline.highlights import film_from_sources
from fragreel.services.pipeline.planning import STAGELESS_STYLE, PlanOptions
from fragreel.services.pipeline.players import ExcludedPlayers, Players
from fragreel.services.pipeline.recap.film import film_recaps
from fragreel.services.pipeline.recap.outline import PLAYS
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import FLOOR, choose_stories, is_filmable
from fragreel.services.settings.model import Profile
from fragreel.services.store.clips import ClipKind, share_a_moment
from fragreel.services.store.data_folder import RECAP_FOLDER, DataFolder
from fragreel.services.store.jobs import Step

log = logging.getLogger(__name__)

RECAP_SECONDS = 180.0


def film_match(order: Order, profile: Profile, data: DataFolder) -> Result:
    filming = _Filming(order, profile, data)
    if order.frag:
        return filming.frag(order.frag)
    if order.step == Step.RECAP:
        return filming.recap(order.folder)
    result, record = filming.stories(), filming.match.record()
    is_due = record is not None and filming.wants_recap(record)
    if is_due and order.step == Step.REFILM and not result.error:  # Nobody is waiting for these stories.
        recap, is_due = filming.recap(f"{order.folder}/{RECAP_FOLDER}"), False
        if recap.error:
            log.warning("It has no new recap: %s", recap.error)
        result = result.model_copy(update={"clips": (*result.clips, *recap.clips)})
    return result.model_copy(update={"record": record, "recap_due": is_due})


class _Filming:
    def __init__(self, order: Order, profile: Profile, data: DataFolder) -> None:
        self._order, self._films, self.match = order, data.films(order.key), OpenMatch(order, profile, data)
        films = order.films
        self._options = FilmOptions(
            stories=replace(story_options(profile), skip=order.skip, without=self.match.without),
            plan=PlanOptions(films.style or None, profile.series),
            size=films.size,
            fps=films.fps,
            quality=films.quality,
            brand=order.brand_in(data),
        )

    def wants_recap(self, record: MatchSummary) -> bool:
        is_usual = record.outcome.is_result and record.end - record.start >= RECAP_SECONDS
        is_wanted = {"auto": is_usual, "always": True, "never": False}[self._order.films.recap]
        return is_wanted and self.match.ending.source.replay is not None

    def stories(self) -> Result:
        order, films, least = self._order, self._order.films, self._order.films.least_score
        choice = replace(self._options.stories, top=films.videos, min_score=FLOOR if least is None else None)
        found = []
        for source, narratives in self.match.narratives(choice, afresh=order.match_again):
            allowed = [one for one in narratives if not share_a_moment(_moments(one), order.avoid)]
            found += [(source, story) for story in choose_stories(source, allowed, choice)]
        found.sort(key=lambda pair: -pair[1].score)
        stories = [(source, story) for source, story in found if least is None or story.score >= least][: films.videos]
        return self._film(stories, ClipKind.STORY, reel=films.reel and len(stories) > 1) if stories else Result()

    def frag(self, frag: Frag) -> Result:
        """It has no clip if someone in it opts out, since the record then has another name for them."""
        names = (frag.killer or "").strip(), frag.victim.strip()
        deaths = [
            (part.game, event)
            for part in (self.match.ending, *self.match.parts)
            for event in part.game.events
            if event.type in MARKED and abs(event.timestamp - frag.time) <= TOLERANCE
            if (str(event.get("killerName") or "").strip(), str(event.get(_victim(frag))).strip()) == names
        ]
        if not deaths:
            return Result()
        source, event = deaths[0]
        title = f"{frag.killer} frags {frag.victim}" if frag.killer else f"{frag.victim} dies"
        when = f"{clock(max(event.timestamp - source.events[0].timestamp, 0))} into the match, as a visitor asked."
        focus = {event.id: "killerName" if frag.killer else _victim(frag)}
        story = Narrative(ClipKind.REQUESTED.value, 1, (event,), {}, focus, title, when)
        if ExcludedPlayers(source.events, self.match.without).is_in(story):
            return Result()
        if not (source.replay and is_filmable(source, story)):
            return Result(error="The recording does not show this frag.", permanent=True)
        return self._film([(source, story)], ClipKind.REQUESTED)

    def recap(self, folder: str) -> Result:
        game = self.match.ending.game
        require_map(game, game.events[-1].timestamp)
        present = tuple(filter(Players(game.events).named, self.match.without))
        options = replace(self._options, stories=replace(self._options.stories, top=PLAYS, without=present))
        marked = (event for event in game.events if event.type in MARKED)
        untold = {event.id for event in marked if share_a_moment([event.timestamp], self._order.avoid)}
        return self._result(film_recaps(game, self._films / folder, options, match=1, untold=untold), ClipKind.RECAP)

    def _film(self, stories: Sequence[tuple[Source, Narrative]], kind: ClipKind, *, reel: bool = False) -> Result:
        for source, story in stories:
            require_map(source, story.start)
        options = replace(self._options, reel=reel)
        if stories[-1][0].replay is None:
            options = replace(options, plan=replace(options.plan, style=STAGELESS_STYLE), dry_run=True)
        return self._result(film_from_sources(stories, self._films / self._order.folder, options), kind)

    def _result(self, report: Report, kind: ClipKind) -> Result:
        failures = " ".join(f"{failure.name} failed: {failure.reason}" for failure in report.failures)
        permanent = bool(failures) and all(failure.bad_input for failure in report.failures)
        if not report.highlights:
            return Result(error=failures, permanent=permanent)
        clips = clips_from(report.highlights, report.reel, report.folder, self._options.size, self.match.aliases, kind)
        clips = with_small_copies(clips, report.folder, self._order.small_bytes)
        # Another part's clock is not the record's.
        own = {one.video for one in report.highlights if Path(one.demo).name == self.match.ending.source.path.name}
        clips = [clip if clip.video in own else clip.model_copy(update={"time": None}) for clip in clips]
        moved = tuple(clip.within(report.folder.relative_to(self._films).as_posix()) for clip in clips)
        return Result(stories=len(report.highlights), clips=moved, shortfall=failures, permanent=permanent)


def _moments(story: Narrative) -> tuple[float, ...]:
    return moments_of([{"type": event.type, "timestamp": event.timestamp} for event in story.events])


def _victim(frag: Frag) -> str:
    return "victimName" if frag.killer else "playerName"
