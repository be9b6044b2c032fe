"""Plans and draws what the page shows. One worker does only what the player is waiting to watch."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import count
from pathlib import Path

from fragreel.core.errors import FragreelError, InputError
from fragreel.core.files import cache_folder
from fragreel.discourse.playback.retiming import Elastic, frame_count
from fragreel.renderer.output.films import VideoOptions
from fragreel.services.base.processes import result_or_error
from fragreel.services.output.manifest import digest_of
from fragreel.services.pipeline.cuts.filming import options_for
from fragreel.services.pipeline.cuts.model import Clip, Cut
from fragreel.services.pipeline.filming.layout import Layout, Placement
from fragreel.services.pipeline.filming.tasks import BackgroundTask
from fragreel.services.pipeline.frags.cache import file_stamp, release_stamp
from fragreel.services.pipeline.frags.records import StoryRecord
from fragreel.services.pipeline.sources import game_folders
from fragreel.services.studio import drafts
from fragreel.services.studio.access import Access
from fragreel.services.studio.drafts import ClipTask, Draft, SupersededError
from fragreel.services.studio.levels import DemoFile
from fragreel.services.studio.library import Json, as_json
from fragreel.services.studio.songs import Listener
from fragreel.services.studio.stills import StillTask, draw_still
from fragreel.services.studio.worker import BACKGROUND, WarmWorker

KEPT_VIDEOS, KEPT_STILLS = 100, 5000
_MARGIN = 10.0  # seconds by which the beat may lengthen a clip


@dataclass(frozen=True)
class Video:
    """A file that grows until `done`. It is drawn for as long as its `ticket` exists."""

    path: Path
    done: Future[None]
    ticket: Path | None = None
    answer: Json | None = None

    @property
    def is_wanted(self) -> bool:
        return self.ticket is None or self.ticket.exists()

    @property
    def has_failed(self) -> bool:
        return self.done.done() and self.done.exception() is not None


class Previewer:
    def __init__(self, access: Access, games: Sequence[Path] | None, scratch: Path) -> None:
        self._access, self._scratch = access, scratch
        self._games = cache(lambda demo: tuple(game_folders(games, demo)))
        self._foreground, self._background = WarmWorker(), WarmWorker(BACKGROUND)
        self._timings: dict[object, Elastic | InputError] = {}
        self._turn, self._numbers, self._newest = threading.Lock(), count(), ""
        self._latest: Video | None = None
        self._last_still: Path | None = None
        self.listener = Listener()
        self.videos: dict[str, Video] = {}
        self.stills = cache_folder() / "stills"
        try:
            self.stills.mkdir(parents=True, exist_ok=True)
            (self.stills / "writable").touch()
            for old in sorted(self.stills.iterdir(), key=lambda one: one.stat().st_mtime)[:-KEPT_STILLS]:
                old.unlink()
        except OSError:
            self.stills = scratch

    def close(self) -> None:
        self._foreground.close()
        self._background.close()

    def _demo(self, path: Path) -> DemoFile:
        path = self._access.checked(path)
        return DemoFile(path, self._games(path), file_stamp(path))

    def _task(self, cut: Cut, clip: Clip) -> ClipTask:
        """Without the music, on which no plan depends."""
        self._access.check(settings := Cut(film=cut.film))
        return ClipTask(self._demo(clip.demo), clip, replace(options_for(settings), max_megabytes=None))

    def _timing(self, task: ClipTask) -> Elastic:
        if task not in self._timings:
            try:
                self._timings[task] = self._background.run(drafts.clip_timing, task)
            except InputError as error:
                self._timings[task] = error
        if isinstance(found := self._timings[task], InputError):
            raise found
        return found

    def _beats(self, cut: Cut) -> list[float]:
        """In seconds of the reel."""
        if not (cut.music and cut.music.on_the_beat):
            return []
        with suppress(InputError):  # the page says what is wrong with the song, beside its name
            until = sum(_MARGIN + (clip.end - clip.start) / (clip.slow_motion or 0.5) for clip in cut.clips)
            return self.listener.heard(self._access.checked(cut.music.file)).pulse.played(cut.music.start, until)
        return []

    def _placements(self, cut: Cut, clips: Sequence[Clip]) -> list[Placement | Exception | None]:
        """None for a clip that has not been planned yet."""
        layout, reached, placed = Layout(self._beats(cut), options_for(cut)), 0, list[Placement | Exception | None]()
        for clip in clips:
            task = result_or_error(self._task, cut, clip)
            timing = task if isinstance(task, Exception) else self._timings.get(task)
            placed.append(found := layout.placed(timing, reached) if isinstance(timing, Elastic) else timing)
            reached = found.end if isinstance(found, Placement) else reached
        return placed

    def layout(self, cut: Cut) -> Json:
        """Each clip's title and place. It plans one more clip at most, and says whether any is left."""
        tasks = (result_or_error(self._task, cut, clip) for clip in cut.clips)
        unplanned = [task for task in tasks if isinstance(task, ClipTask) and task not in self._timings]
        with suppress(InputError):
            for task in sorted(unplanned, key=lambda one: one.demo.path)[:1]:
                self._timing(task)
        fps, placed = options_for(cut).fps, self._placements(cut, cut.clips)
        clips = [
            {"title": one.fit.plan.title, "start": one.start / fps, "duration": one.fit.frames / fps}
            if isinstance(one, Placement)
            else one and {"problem": str(one)}
            for one in placed
        ]
        return {"clips": clips, "is_whole": None not in placed}

    def duration(self, cut: Cut) -> float:
        """Of its last clip."""
        task = self._task(cut, cut.clips[-1])
        return frame_count(self._timing(task).plan, task.options.fps) / task.options.fps

    def story_clip(self, cut: Cut, demo: Path, story: StoryRecord, *, to_watch: bool) -> Clip:
        """One that is `to_watch` is planned where its preview will be, in place of any other."""
        file, _, options = self._task(cut, Clip.model_validate({"demo": demo, "from": 0, "to": 1}))
        if to_watch:
            self._stop_drawing()
        return (self._foreground if to_watch else self._background).run(drafts.story_clip, (file, story, options))

    def preview(self, cut: Cut) -> Json:
        """Start drawing the cut's last clip. It stops the preview before, and a later one stops it."""
        *before, clip = cut.clips
        task, beats = self._task(cut, clip), self._beats(cut)
        after = max((one.end for one in self._placements(cut, before) if isinstance(one, Placement)), default=0)
        task = task._replace(options=replace(task.options, transition=cut.usual_transition)) if beats else task
        name = digest_of(task, cut.film, beats and (beats, after))
        if (known := self.videos.get(name)) and known.answer and known.done.done() and not known.has_failed:
            return known.answer
        self._newest = name
        if self._latest is not known:
            self._stop_drawing()
        with self._turn:
            if name != self._newest:
                raise SupersededError
            if (known := self.videos.get(name)) and known.answer and known.is_wanted and not known.has_failed:
                return known.answer
            planned = self._foreground.run(drafts.planned_clip, (task, beats, after))
            self._timings[self._task(cut, clip)] = planned.timing
            answer = _account_of(planned, beats, task.options.fps) | {"video": f"/api/videos/{name}"}
            if name != self._newest:
                raise SupersededError
            captions = cut.film.captions if clip.captions is None else clip.captions
            video = VideoOptions(drafts.small_size(task.options), captions, cards=True)
            volume = cut.film.game_volume if clip.game_volume is None else clip.game_volume
            self._latest = self._drawn(name, Draft(task.demo, planned.track, video, volume), answer)
            return answer

    def _stop_drawing(self) -> None:
        if (latest := self._latest) and latest.ticket:
            latest.ticket.unlink(missing_ok=True)

    def _drawn(self, name: str, draft: Draft, answer: Json | None = None) -> Video:
        path = self._scratch / f"{next(self._numbers)}.mp4"
        path.touch()
        if ticket := path.with_suffix(".wanted") if answer else None:
            ticket.touch()
        done = BackgroundTask(partial(self._foreground.run, drafts.draw, (draft, path, ticket))).future
        replaced = [self.videos.pop(one, None) for one in (name, *list(self.videos)[:-KEPT_VIDEOS])]
        for old in filter(None, replaced):
            with suppress(OSError):
                old.path.unlink()
        video = self.videos[name] = Video(path, done, ticket, answer)
        return video

    def angles(self, cut: Cut, shot: int) -> Json:
        """The other angles for a shot of its last clip, each with a video of that shot."""
        task, choices = self._task(cut, cut.clips[-1]), list[Json]()
        plain, current, others = self._foreground.run(drafts.angle_choices, (task, shot))
        video = VideoOptions(drafts.small_size(task.options, drafts.PIXELS / 2), captions=False)
        labels = drafts.angle_names([(new.label, track) for _, new, track in others])
        for (clip, _, track), label in zip(others, labels, strict=True):
            if (name := digest_of(task.demo, track, video)) not in self.videos or self.videos[name].has_failed:
                self._drawn(name, Draft(task.demo, track, video))
            choice = {"angles": as_json(clip)["angles"], "label": label, "video": f"/api/videos/{name}"}
            choices.append(choice | {"isCurrent": len(choices) + 1 == current})
        return {"choices": choices, "reset": as_json(plain).get("angles", [])}

    def pictures(self, wanted: Sequence[tuple[Path, str | None, float, float]]) -> dict[int, str | None]:
        """The addresses of those that are ready; or else of one more, from the demo that is loaded if it can be."""
        tasks: dict[int, StillTask] = {}
        for index, (path, *moment) in enumerate(wanted):
            if isinstance(demo := result_or_error(self._demo, path), Exception):
                return {index: None}
            jpeg = self.stills / f"{digest_of(release_stamp(), demo, moment)}.jpg"
            tasks[index] = StillTask(demo, *wanted[index][1:], jpeg)
        ready = [index for index, task in tasks.items() if task.jpeg.is_file()]
        if tasks and not ready:
            ready = [min(tasks, key=lambda index: tasks[index].demo.path != self._last_still)]
            self._last_still = tasks[ready[0]].demo.path
            try:
                self._background.run(draw_still, tasks[ready[0]])
            except FragreelError:
                return {ready[0]: None}
        return {index: f"/api/stills/{tasks[index].jpeg.stem}" for index in ready}


def _account_of(planned: drafts.PlannedClip, beats: Sequence[float], fps: int) -> Json:
    """`times` has each frame's demo time. `beats` are the demo times that are on screen, live, at a beat."""
    track, start = planned.track, planned.placement.start / fps
    shown = [cameras[0] for cameras in track.frames()]
    replays = {one.shot for one in track.shots if one.replay}
    frames = (round((beat - start) * track.fps) for beat in beats)
    return {
        "title": track.title,
        "fps": track.fps,
        "duration": track.duration,
        "start": start,
        "times": [round(camera.time, 3) for camera in shown],
        "shots": [asdict(shot) for shot in planned.shots],
        "beats": [shown[at].time for at in frames if 0 <= at < len(shown) and shown[at].shot not in replays],
    }
