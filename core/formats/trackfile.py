"""Reads a track file, which a person may have edited."""

import json
import math
from dataclasses import astuple, replace
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from fragreel.core.errors import InputError, Place, check_version, retype_hint
from fragreel.core.events import Value
from fragreel.core.files import read_text
from fragreel.core.formats.eventlog import event_from_flat
from fragreel.core.tracks import TRACK_VERSION, Camera, Track, runs_on

MAX_FPS = 1000

_PLAIN_JSON = " JSON has no comments, no comma before ] or }, no lines of ```, and true and false in lower case."


def _camera_problem(camera: Camera, previous_frame: int) -> str | None:
    numbers = [part for value in astuple(camera) for part in (value if isinstance(value, tuple) else (value,))]
    x, y, width, height = camera.viewport
    if not all(number is None or abs(number) < 1e9 for number in numbers):
        return "holds a number that is out of range"
    if camera.frame not in (max(previous_frame, 0), previous_frame + 1):
        return f"is frame {camera.frame}, but frames must count up from 0 with none skipped"
    if not 1 <= camera.fov <= 179:
        return f"has a fov of {camera.fov}; use 1 to 179 degrees"
    if camera.aspect <= 0 or not 0 <= camera.opacity <= 1:
        return "needs an aspect above 0 and an opacity from 0 to 1"
    if min(x, y) < 0 or min(width, height) <= 0 or max(x + width, y + height) > 1 + math.ulp(1e3):
        return "has a viewport that is empty or leaves the frame"
    return None


def read_track(path: Path) -> Track:
    try:
        stored = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise InputError("this is empty, and should hold a track.", path) from None
        hint = retype_hint(error.doc[error.pos : error.pos + 1]) or _PLAIN_JSON
        raise InputError(
            f"this is not valid JSON: {error.msg}.{hint}", Place(path, error.lineno, error.colno)
        ) from None
    except (RecursionError, ValueError):
        raise InputError("this JSON is nested too deeply, or holds a number that is too long.", path) from None
    if not isinstance(stored, dict) or "version" not in stored:
        raise InputError('this is not a track: it has no "version".', path)
    check_version(stored["version"], TRACK_VERSION, path)
    try:
        events = {"events": stored.get("events", [])}  # under its key, which an error then names
        flats = TypeAdapter(dict[str, list[dict[str, Value]]]).validate_python(events)["events"]
        track = TypeAdapter(Track).validate_python(stored | {"events": [event_from_flat(one, path) for one in flats]})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", path) from None
    if not 1 <= track.fps <= MAX_FPS or not track.cameras:
        raise InputError(f"a track needs an fps from 1 to {MAX_FPS} and at least one camera.", path)
    previous_frame = -1
    for index, camera in enumerate(track.cameras):
        if problem := _camera_problem(camera, previous_frame):
            raise InputError(f"cameras.{index} {problem}.", path)
        previous_frame = camera.frame
    for index, card in enumerate(track.cards):
        if not 0 <= card.start < card.end < 1e9:
            raise InputError(f"cards.{index} needs a start of 0 or more seconds, and a later end.", path)
        if card.kind not in ("title", "label") and track.match is None:
            raise InputError(f'cards.{index} needs the track\'s "match". Make its kind "title" or "label".', path)
    if (match := track.match) and any(len(one.scores) != len(match.sides) for one in match.standings):
        raise InputError("match.standings: each needs one score for each of the match's sides.", path)
    return _cut_at_jumps(track)


def _cut_at_jumps(track: Track) -> Track:
    """Where a person has made time jump within a shot, a new shot begins."""
    numbers, latest, cameras = count(max(camera.shot for camera in track.cameras) + 1), dict[int, Camera](), []
    for camera in track.cameras:
        last = latest.get(camera.shot)
        number = camera.shot if last is None else last.shot if runs_on(last, camera, track.fps) else next(numbers)
        latest[camera.shot] = renumbered = replace(camera, shot=number)
        cameras.append(renumbered)
    return replace(track, cameras=tuple(cameras))
