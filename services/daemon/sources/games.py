"""What the dispatcher forwards events to: a matcher for each game, whose narratives become a job on `endgame`."""

import logging
import math
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fragreel.core.errors import InputError, LimitError
from fragreel.core.events import Event
from fragreel.core.files import replacing
from fragreel.core.narratives import Narrative
from fragreel.logger.dispatcher.journal import Origin
from fragreel.logger.dispatcher.wire import DEMO, DEMO_OFFSET
from fragreel.logger.schema import SCHEMA
from fragreel.matcher import Matcher, Pattern
from fragreel.services.base.wording import counted
from fragreel.services.daemon.matches.identity import MARKED
from fragreel.services.daemon.matches.logged import JOURNAL, write_narratives
from fragreel.services.daemon.workers.profiles import story_options
from fragreel.services.pipeline.stories import patterns_for
from fragreel.services.settings.model import Settings
from fragreel.services.store.jobs import Job, Step
from fragreel.services.store.store import Store

log = logging.getLogger(__name__)


class GameListeners:
    """Compiles each server's patterns once, so a mistake in one stops the daemon from starting or reloading."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._patterns = {one: patterns_for(one) for one in set(map(story_options, (settings, *settings.server)))}

    def listen(self, origin: Origin) -> "_GameListener":
        patterns = self._patterns[story_options(self._settings.profile(origin.server))]
        return _GameListener(self._settings, self._store, origin, patterns)


class _GameListener:
    def __init__(self, settings: Settings, store: Store, origin: Origin, patterns: Sequence[Pattern]) -> None:
        self._settings, self._store, self._origin = settings, store, origin
        self._matcher: Matcher | None = Matcher(patterns, SCHEMA)
        self._narratives: list[Narrative] = []
        self._demo = origin.recording
        self._events = 0
        self._marked = self._warm_up = False

    def feed(self, event: Event) -> None:
        if event.type == "startgame" and not self._demo:
            self._demo = _demo_named_in(event)
        self._events += 1
        self._marked |= event.type in MARKED
        self._warm_up = event.type == "endgame" and event.get("reason") == "warmup"
        try:
            self._narratives += self._matcher.feed(event) if self._matcher else ()
        except LimitError as error:
            log.warning("%s: matching has stopped for this game: %s", self._origin.server, error)
            self._matcher = None

    def end(self, journal: Path) -> str:
        if self._warm_up or not (self._marked or self._narratives):
            return "That was only a warm-up." if self._warm_up else "Nothing happened in that game."
        known, count = self._store.jobs.with_key(journal.stem), len(self._narratives)
        found = f"{self._events} events, {counted(count, 'narrative')}."
        return f"Job {(known or self._create_job(journal, found)).id}: {found}"

    def _create_job(self, journal: Path, found: str) -> Job:
        origin, folder = self._origin, self._store.data.job(journal.stem)
        write_narratives(folder, self._narratives)
        with replacing(folder / JOURNAL) as draft:
            shutil.copyfile(journal, draft)
        job = Job(journal.stem, origin.server, origin.way, origin.peer, journal.stat().st_mtime, step=Step.READ)
        if self._demo:  # It is fetched a little later, so that it holds the moments after the last event.
            job = replace(job, step=Step.FETCH, wanted=self._demo, due=time.time() + self._settings.jobs.quiet_seconds)
        with self._store.transaction():
            return self._store.jobs.update(self._store.jobs.add(job), reason=found)


def _demo_named_in(start: Event) -> str:
    try:
        if not math.isfinite(float(start.fields.get(DEMO_OFFSET, 0))):
            raise ValueError
    except ValueError:
        raise InputError(f"{DEMO_OFFSET} should be a number of seconds.") from None
    return str(start.fields.get(DEMO, ""))
