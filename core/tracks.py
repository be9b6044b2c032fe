"""A track: for each frame of a video, the demo time and the camera. It is the one clock of a film."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Literal

from fragreel.core.events import Event
from fragreel.core.results import MatchSummary

TRACK_VERSION = 1
DEFAULT_FPS = 30
FASTEST = 4.0
"""Demo time that runs faster than this against screen time has been cut, not sped up."""
ROUNDING = 1e-3
"""Seconds by which the times in a track file may be off."""

Viewport = tuple[float, float, float, float]
WHOLE_FRAME: Viewport = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Camera:
    """One picture. Dissolves and split screens put more than one in the same video frame.

    `time` is demo time, `fov` is horizontal, and `aspect` is the pane's width over its height. `subjects`, `hidden`,
    `first_person` and `introduces` are client slots; the main subject is first. `viewport` gives the pane's left,
    top, width and height, where the frame is 1 by 1, and `opacity` its weight. `shot` changes at each cut or dissolve.
    """

    frame: int
    time: float
    shot: int
    position: tuple[float, float, float]
    angles: tuple[float, float, float]
    fov: float
    aspect: float
    subjects: tuple[int, ...] = ()
    first_person: int | None = None
    viewport: Viewport = WHOLE_FRAME
    opacity: float = 1.0
    hidden: tuple[int, ...] = ()
    introduces: int | None = None


@dataclass(frozen=True, slots=True)
class ShotRecord:
    """What a track knows of one `shot`. It `follows` the shot whose clock it carries on across a cut, if there is one.

    A `replay` shows again what the film has shown. `label` is the kind of shot.
    """

    shot: int
    follows: int | None = None
    replay: bool = False
    label: str = ""


@dataclass(frozen=True, slots=True)
class Card:
    """Words that stand over the picture from `start` to `end`, in seconds of the video.

    A `title` is large, in the middle of a darkened picture, and a `label` keeps to a corner. The other kinds darken it
    too, and add the track's `match`: who plays, the graph of the lead, or the scoreboard.
    """

    start: float
    end: float
    title: str
    subtitle: str = ""
    kind: Literal["title", "label", "players", "lead", "result"] = "title"


@dataclass(frozen=True)
class Track:
    """`cameras` are in order of frame, from 0, with none skipped. `demo` is the fingerprint of the recording.

    `title` and `events` are the story's, for captions. With `crosshair`, first-person pictures get one.
    Demo time never jumps within a shot. Where `shots` do not list the cameras' shots, they are worked out from those.
    A track that tells a whole `match` has that match's score and graph on every frame, and its `cards` for a title.
    """

    fps: int
    cameras: tuple[Camera, ...]
    demo: str = ""
    pattern: str = ""
    title: str = ""
    events: tuple[Event, ...] = ()
    crosshair: bool = False
    shots: tuple[ShotRecord, ...] = ()
    cards: tuple[Card, ...] = ()
    match: MatchSummary | None = None

    def __post_init__(self) -> None:
        if {one.shot for one in self.shots} != {camera.shot for camera in self.cameras}:
            object.__setattr__(self, "shots", _implied_shots(self))

    @property
    def frame_count(self) -> int:
        return self.cameras[-1].frame + 1 if self.cameras else 0

    @property
    def duration(self) -> float:
        """Seconds of video."""
        return self.frame_count / self.fps

    def frames(self) -> Iterator[tuple[Camera, ...]]:
        """The pictures of each video frame in turn."""
        return (tuple(group) for _, group in groupby(self.cameras, key=lambda camera: camera.frame))

    def by_shot(self) -> dict[int, list[Camera]]:
        """Each shot's cameras, in the order in which the shots begin."""
        shots: dict[int, list[Camera]] = {}
        for camera in self.cameras:
            shots.setdefault(camera.shot, []).append(camera)
        return shots


def runs_on(before: Camera, after: Camera, fps: float) -> bool:
    """Whether `after` is in the next frame, with no jump in demo time."""
    return after.frame == before.frame + 1 and -ROUNDING <= after.time - before.time <= FASTEST / fps + ROUNDING


def is_replay(span: tuple[float, float], shown: Iterable[tuple[float, float]]) -> bool:
    """Whether most of a stretch of demo time has been shown already. A cut may step back a little and be no replay."""
    repeated = sum(max(min(span[1], end) - max(span[0], start), 0.0) for start, end in shown)
    return repeated > (span[1] - span[0]) / 2


def _implied_shots(track: Track) -> tuple[ShotRecord, ...]:
    shots, records = track.by_shot(), list[ShotRecord]()
    for number, (first, *_) in shots.items():
        ended = [shots[one.shot] for one in records if shots[one.shot][-1].frame < first.frame + track.fps]
        taken = {one.follows for one in records}
        follows = next((one[0].shot for one in ended if runs_on(one[-1], first, track.fps)), None)
        shown = ((one[0].time, one[-1].time) for one in ended if one[0].frame < first.frame)
        replay = is_replay((first.time, shots[number][-1].time), shown)
        records.append(ShotRecord(number, None if follows in taken else follows, replay))
    return tuple(records)


def track_json(track: Track) -> str:
    """The track file, with one card, event, shot or camera a line so that a person can edit it."""
    head: dict[str, object] = {"version": TRACK_VERSION, "fps": track.fps, "demo": track.demo, "pattern": track.pattern}
    head |= {"title": track.title, "crosshair": track.crosshair}
    head |= {"match": asdict(track.match)} if track.match else {}
    lists = {"cards": [*map(asdict, track.cards)]} if track.cards else {}
    lists |= {"events": [event.flat() for event in track.events], "shots": [*map(asdict, track.shots)]}
    lists["cameras"] = [*map(asdict, track.cameras)]
    parts = (f',\n"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "]" for name, rows in lists.items())
    return json.dumps(head)[:-1] + "".join(parts) + "}\n"
