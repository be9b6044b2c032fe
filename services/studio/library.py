"""What there is to choose from: the stories and frags of the demos, which are read in the background."""

import os
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Literal

from pydantic import BaseModel, Field

from fragreel.core.errors import InputError
from fragreel.services.base.processes import result_or_error
from fragreel.services.pipeline.cuts.model import CutTable
from fragreel.services.pipeline.frags.clips import clip_of_frag, title_of
from fragreel.services.pipeline.frags.index import MOST_PROCESSES, DemoIndex
from fragreel.services.pipeline.frags.reading import ReadTask, read_record
from fragreel.services.pipeline.frags.records import LONG_RANGE, DemoRecord, StoryRecord
from fragreel.services.pipeline.frags.search import FoundFrag, FragQuery, find_frags
from fragreel.services.studio.worker import BACKGROUND, WarmWorker

Json = dict[str, Any]
HARD = 5


def as_json(table: CutTable) -> Json:
    """With the file's own keys, but absolute paths."""
    return table.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Filters(BaseModel):
    """A story passes those about kills if any of its player's kills does."""

    kind: Literal["stories", "frags"] = "stories"
    text: str = ""
    player: str = ""
    weapon: str = ""
    map: str = ""
    air: bool = False
    far: bool = False
    hard: bool = False
    limit: int = Field(24, ge=1, le=5000)

    def query(self) -> FragQuery:
        weapons = (self.weapon,) if self.weapon else ()
        return FragQuery((), weapons, LONG_RANGE * self.far, HARD * self.hard, self.air)

    def passes(self, player: str, map_name: str, *words: str) -> bool:
        text = " ".join((player, map_name, *words)).casefold()
        is_found = all(word in text for word in self.text.casefold().split())
        return is_found and self.player in ("", player) and self.map in ("", map_name)


@dataclass(frozen=True)
class FoundStory:
    demo: Path
    record: DemoRecord
    story: StoryRecord


class DemoLibrary:
    def __init__(self, demos: Sequence[Path], games: Sequence[Path] | None) -> None:
        self._index = DemoIndex(demos, games, with_stories=True)
        self._waiting = SimpleQueue[ReadTask]()
        for task in self._index.unread:
            self._waiting.put(task)
        count = min((os.cpu_count() or 1) // 2 or 1, MOST_PROCESSES, len(self._index.unread))
        self._workers = [WarmWorker(BACKGROUND) for _ in range(count)]
        for worker in self._workers:
            threading.Thread(target=self._read, args=(worker,), daemon=True).start()

    def _read(self, worker: WarmWorker) -> None:
        with suppress(Empty):
            while task := self._waiting.get_nowait():
                self._index.add(task, result_or_error(worker.run, read_record, task))
        worker.close()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def marks(self, demo: Path) -> Json | None:
        """The levels and kills for a timeline. None while the demo waits to be read."""
        if (record := self._index.records.get(demo)) is None and demo in self._index.demos:
            return None
        record = record or DemoRecord()
        kills = [{"time": frag.hit_time, "player": frag.player, "victim": frag.victim} for frag in record.frags]
        return {"levels": [{"start": level.start, "end": level.end} for level in record.levels], "kills": kills}

    def story(self, demo: Path, events: Sequence[int], pattern: str) -> StoryRecord:
        for story in self._index.records.get(demo, DemoRecord()).stories or ():
            if (story.pattern, story.events) == (pattern, tuple(events)):
                return story
        raise InputError("That story is not in the library. Reload the page.")

    def overview(self) -> Json:
        """How far the reading is, what went wrong, and the choices for the filters, the commonest first."""
        recordings = self._index.recordings()
        frags = [frag for record in recordings.values() for frag in record.frags if frag.filmable]
        problems = [f"{demo.name}: {problem}" for demo, problem in self._index.problems().items()]
        problems += dict.fromkeys(level.problem for one in recordings.values() for level in one.levels if level.problem)
        choices = {name: Counter(getattr(frag, name) for frag in frags) for name in ("player", "weapon", "map")}
        return {
            "demos": len(self._index.demos),
            "unread": len(self._index.unread),
            "problems": problems,
            "choices": {name: [one for one, _ in counts.most_common() if one] for name, counts in choices.items()},
        }

    def cards(self, filters: Filters) -> Json:
        recordings = self._index.recordings()
        kills = [one for one in find_frags(recordings, filters.query()) if _can_be_filmed(one)]
        frags = [
            one
            for one in kills
            if filters.passes(one.frag.player, one.frag.map, one.demo.name, one.frag.victim, one.frag.means)
        ]
        stories = sorted(self._stories(filters, kills), key=lambda one: -one.story.score)
        cards = map(_story_card, stories) if filters.kind == "stories" else filter(None, map(_frag_card, frags))
        return {"stories": len(stories), "frags": len(frags), "cards": list(islice(cards, filters.limit))}

    def _stories(self, filters: Filters, kills: Sequence[FoundFrag]) -> Iterator[FoundStory]:
        times: dict[tuple[Path, str], list[float]] = {}
        for demo, _, frag in kills:
            times.setdefault((demo, frag.player), []).append(frag.time)
        is_about_kills = filters.query() != FragQuery()
        for demo, record in self._index.recordings().items():
            for story in record.stories or ():
                level, own = record.level_at(story.start), times.get((demo, story.player), ())
                fits = not is_about_kills or any(story.start <= time <= story.end for time in own)
                if fits and not level.problem and filters.passes(story.player, level.map, demo.name, story.title):
                    yield FoundStory(demo, record, story)


def _can_be_filmed(found: FoundFrag) -> bool:
    return found.frag.filmable and not found.record.level_at(found.frag.time).problem


def _story_card(found: FoundStory) -> Json:
    story, where = found.story, {"demo": str(found.demo), "map": found.record.level_at(found.story.start).map}
    told = {"title": story.title, "detail": story.description, "score": story.score, "player": story.player}
    where["name"] = found.demo.name
    return {**where, **told, "time": story.peak, "story": {"pattern": story.pattern, "events": story.events}}


def _frag_card(found: FoundFrag) -> Json | None:
    frag, clip = found.frag, clip_of_frag(found)
    told = {"title": title_of(frag), "detail": " · ".join(frag.reasons), "weapon": frag.means}
    where = {"demo": str(found.demo), "map": frag.map, "time": frag.hit_time, "player": frag.player}
    where["name"] = found.demo.name
    return {**told, **where, "score": frag.difficulty, "clip": as_json(clip)} if clip else None
