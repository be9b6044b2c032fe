"""One run: numbers the stories, has each planned and filmed, and leaves the folder's listing true however it ends."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from fragreel.core.errors import FragreelError, InputError
from fragreel.renderer.output.shrinking import write_shrunk
from fragreel.renderer.picture import Quality
from fragreel.services.base.names import is_called
from fragreel.services.base.processes import Progress
from fragreel.services.base.wording import counted
from fragreel.services.output.listing import LISTING, Highlight, Listing, Reel, earlier_listing, listing_json
from fragreel.services.output.manifest import Manifest, OutputFile, digest_of
from fragreel.services.output.numbering import Numbering, entry_number, number_of, story_key
from fragreel.services.output.page import PAGE, page_html
from fragreel.services.pipeline.filming.layout import laid_out
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.reels import REEL, TIMELINE, make_reel, write_timeline
from fragreel.services.pipeline.filming.report import Failure, Report, failure_of
from fragreel.services.pipeline.filming.source_cache import SourceCache
from fragreel.services.pipeline.filming.story_planner import PlannedStory, Story, StoryPlanner
from fragreel.services.pipeline.filming.story_renderer import FileKind, RenderTask, StoryRenderer, render_in_child
from fragreel.services.pipeline.filming.tasks import run_in_pool, run_overlapped
from fragreel.services.pipeline.moments import PATTERN as MOMENT

log = logging.getLogger(__name__)

MAX_STEM_LENGTH = 60
CUT_REQUEST = "cut-"
"""How the request of a cut file starts."""


def _key(story: Story) -> str:
    """A clip is its request's only story, whichever events fall in its window."""
    events = () if story.window else story.narrative.events
    return story_key(story.request + story.identity, story.narrative.pattern, (event.flat() for event in events))


def _is_edited_from(story: Story, entry: Highlight) -> bool:
    """Whether a clip of a cut replaces a film: that clip as it was, or its story as `highlights` filmed it."""
    narrative = story.narrative
    if not story.identity or not story.window or (entry.demo, entry.pattern) != (story.demo.name, narrative.pattern):
        return False
    if entry.request.startswith(CUT_REQUEST) or narrative.pattern == MOMENT:
        return entry.request == story.request and entry.start <= story.window[1] and story.window[0] <= entry.end
    return any(event.flat() in entry.events for event in narrative.events)


def _by_stem(stories: Sequence[Story], files: Sequence[OutputFile], listed: Sequence[Highlight]) -> dict[str, Story]:
    """A stem is such as `01-revenge`. An entry that a clip takes over keeps its request."""
    numbering, requests = Numbering(files, listed), {entry_number(one): one.request for one in listed}
    own, stems = [numbering.own_number(_key(story)) for story in stories], {}
    for story, number in zip(stories, own, strict=True):
        number = number or numbering.inherited(entry_number(one) for one in listed if _is_edited_from(story, one))
        word = re.sub(r"[^a-z0-9_]+", "-", story.narrative.pattern.lower()).strip("-")[:MAX_STEM_LENGTH] or "clip"
        kept = requests.get(number) if number and story.identity else None
        stems[f"{number or numbering.free_number()}-{word}"] = replace(story, kept_request=kept)
    return stems


def _with_older_files(new: Highlight, old: Highlight | None) -> Highlight:
    """A story keeps each kind of file that this run did not make."""
    if old is None:
        return new
    return replace(
        new,
        video=new.video or old.video,
        duration=old.duration if old.video and not new.video else new.duration,
        thumbnail=new.thumbnail or old.thumbnail,
        storyboard=new.storyboard or old.storyboard,
        footage=new.footage or old.footage,
    )


class FilmRun:
    """It replaces a file only by the same story's file of that kind. `sources` must be given each story's demo."""

    def __init__(self, manifest: Manifest, options: FilmOptions) -> None:
        self.manifest, self._options = manifest, options
        self.sources = SourceCache(Path(mkdtemp(dir=manifest.work)))
        self._renderer = StoryRenderer(self.sources, Quality(options.quality))
        self._planner = StoryPlanner(manifest, options)
        self._earlier = earlier_listing(manifest.folder)
        self._stories: dict[str, Story] = {}
        self._pending: dict[str, PlannedStory] = {}
        self._unshrunk: dict[str, PlannedStory] = {}
        self._finished: dict[str, PlannedStory] = {}
        self._is_cut = False
        self._failures: list[Failure] = []
        self._missing = frozenset[str]()
        self._reel: Reel | None = None

    def run(self, stories: Sequence[Story], requests: Collection[str], progress: Progress | None) -> Report:
        """`stories` are best first, or in a cut's order.

        `requests` are those that this run answers, with or without a story.
        """
        options, progress = self._options, progress or (lambda *_: None)
        self._is_cut = any(story.identity for story in stories)
        try:
            stories = laid_out(stories, self._renderer.source, options)
        except InputError as error:
            return Report(self.manifest.folder, failures=(failure_of(REEL if options.reel else "music", error),))
        if any(story.transition != "fade" for story in stories):
            self._planner.keep_edges()
        self._stories = _by_stem(stories, self.manifest.files(), self._still_on_disk())
        try:
            with closing(self._renderer), closing(self._planner):
                self._film(progress)
                for stem in list(self._unshrunk):
                    self._shrink(stem, progress)
                if self._finished:
                    self._join(progress)
        finally:
            self._write_listing(requests)
        highlights = tuple(film.highlight for film in self.films())
        return Report(self.manifest.folder, highlights, tuple(self._failures), self._reel, self._missing)

    def films(self) -> list[PlannedStory]:
        """Those that are finished, in the order of their stories."""
        return [self._finished[stem] for stem in self._stories if stem in self._finished]

    def _film(self, progress: Progress) -> None:
        if (size := min(self._options.jobs, len(self._stories))) > 1:
            work = partial(render_in_child, self.sources.folder, Quality(self._options.quality))
            run_in_pool(work, self._tasks(for_pool=True), progress, self._receive, size)
        else:
            run_overlapped(self._renderer.begin, self._tasks(for_pool=False), progress, self._receive)

    def _receive(self, task: RenderTask, result: frozenset[str] | Exception) -> None:
        planned = self._pending.pop(task.stem)
        if isinstance(result, Exception):
            self._fail(task.stem, result, planned)
        else:
            self._missing |= result
            self._deliver(task.stem, planned)

    def _tasks(self, *, for_pool: bool) -> Iterator[RenderTask]:
        """The first story is planned while its level is loaded, and the rest while it is filmed. A demo at a time."""
        draws_here = self._options.makes_videos and not for_pool
        demos = list(dict.fromkeys(story.demo for story in self._stories.values()))
        in_order = sorted(self._stories.items(), key=lambda item: demos.index(item[1].demo))
        for number, (stem, story) in enumerate(in_order, 1):
            try:
                source = self._renderer.source(story.demo)
                prepare = partial(self._renderer.prepare, story.demo, story.narrative.start) if draws_here else None
                self._planner.plan_early(story, [later for _, later in in_order[number:]], source, prepare)
                planned = self._planner.plan(story, stem, source)
                if for_pool and planned.pending:
                    self.sources.save(source)
            except Exception as error:
                self._fail(stem, error)
                continue
            if planned.pending:
                self._pending[stem] = planned
                yield self._planner.task(planned, stem, story.demo)
            else:
                self._deliver(stem, planned)

    def _deliver(self, stem: str, planned: PlannedStory) -> None:
        key = _key(self._stories[stem])
        try:
            for file, draft in planned.drafts.items():
                self.manifest.place(replace(file, story=key), draft)
            self.manifest.remove_replaced(stem, {file.kind for file in planned.drafts})
            self.manifest.save()
        except OSError as error:
            self._fail(stem, error, planned)
        else:
            is_master = any(file.kind == FileKind.MASTER for file in planned.drafts)
            (self._unshrunk if is_master else self._finished)[stem] = planned

    def _fail(self, name: str, error: Exception, planned: PlannedStory | None = None) -> None:
        log.debug("%s failed.", name, exc_info=error)
        self._failures.append(failure_of(name, error))
        # On a full disk, the room that its drafts take may be enough for the next story.
        for draft in filter(None, planned.drafts.values() if planned else ()):
            draft.unlink(missing_ok=True)

    def _shrink(self, stem: str, progress: Progress) -> None:
        planned, limit = self._unshrunk.pop(stem), self._options.max_bytes or 0
        master = next(file for file in planned.drafts if file.kind == FileKind.MASTER)
        recipe, key = digest_of(master.recipe, limit), _key(self._stories[stem])
        file = OutputFile(f"{stem}.mp4", recipe, FileKind.VIDEO, master.request, key)
        try:
            if draft := None if self.manifest.is_current(file) else self.manifest.draft(file):
                report = partial(progress, f"{file.name}, to fit")
                write_shrunk(self.manifest.folder / master.name, limit, self._options.fps, draft, report)
            self.manifest.place(file, draft)
        except (FragreelError, OSError) as error:
            self._fail(stem, error)
        else:
            self._finished[stem] = planned

    def _join(self, progress: Progress) -> None:
        films, options = self.films(), self._options
        try:
            if options.reel and options.makes_videos:
                self._reel = make_reel(films, self.manifest, self._renderer, options, progress)
        except (FragreelError, OSError) as error:
            self._fail(REEL, error)
        try:
            if options.makes_footage:
                write_timeline(films, self._reel, self.manifest, options)
        except OSError as error:
            self._fail(TIMELINE, error)

    def _existing(self, name: str | None) -> str | None:
        return name if name and (self.manifest.folder / name).is_file() else None

    def _still_on_disk(self) -> list[Highlight]:
        """What was listed before, less the files that have been deleted since."""
        return [
            replace(
                one,
                thumbnail=self._existing(one.thumbnail),
                storyboard=self._existing(one.storyboard),
                plan=self._existing(one.plan),
                track=self._existing(one.track),
                footage=tuple(filter(self._existing, one.footage)),
            )
            for one in self._earlier.highlights
            if self._existing(one.video or one.track or one.plan)
        ]

    def _shows_excluded(self, highlight: Highlight) -> bool:
        shown = (*highlight.players, *(highlight.named or ()))
        return any(is_called(known, name) for known in shown for name in self._options.stories.without)

    def _write_listing(self, requests: Collection[str]) -> None:
        """List what is in the folder now."""
        if self._stories and not self._finished:
            return
        older = {entry_number(one): one for one in self._still_on_disk()}
        ours = [
            _with_older_files(new, older.pop(entry_number(new), None))
            for new in (film.highlight for film in self.films())
        ]
        tried = set(map(number_of, self._stories))
        if self._is_cut:  # what has been taken out of the cut leaves the listing; its files stay
            older = {number: one for number, one in older.items() if one.request not in requests or number in tried}
        if kept := sum(one.request in requests and number not in tried for number, one in older.items()):
            log.info("The folder keeps %s that an earlier run chose.", counted(kept, "highlight"))
        allowed = [one for one in older.values() if not self._shows_excluded(one)]
        if unlisted := len(older) - len(allowed):
            log.info(
                "--without: %s from before stay in the folder, but are no longer listed.", counted(unlisted, "film")
            )
        highlights = [*ours, *allowed] if self._is_cut else sorted([*ours, *allowed], key=lambda one: -one.score)
        reel = self._reel or (None if self._options.stories.without else self._earlier.reel)
        reel = replace(reel, thumbnail=self._existing(reel.thumbnail)) if reel and self._existing(reel.video) else None
        listing = Listing(tuple(highlights), reel)
        try:
            self.manifest.write(LISTING, listing_json(listing).encode())
            self.manifest.write(PAGE, page_html(listing).encode(errors="replace"))
        except OSError as error:
            self._fail(LISTING, error)
