"""A contact sheet of a track: every shot and every event of its story, labelled, with no encoding."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from fragreel.core.clock import clock
from fragreel.core.tracks import Camera, Track, runs_on
from fragreel.renderer.base.cast import side_colours
from fragreel.renderer.base.compositing import composite
from fragreel.renderer.base.pixels import Image
from fragreel.renderer.base.segments import lead_camera
from fragreel.renderer.captions import Captions
from fragreel.renderer.captions.typesetting import ACCENT, GREY, INK, WHITE, Cell, plate, shortened
from fragreel.renderer.output.films import VideoOptions
from fragreel.renderer.studio import Studio

LONG_SIDE = 480
SHEET_WIDTH = 2000
GAP, LABEL, HEADING = 8, 26, 48
"""Pixels."""

FEWEST_PANELS, MOST_PANELS = 12, 48


def _event_frames(track: Track, leads: Sequence[Camera]) -> dict[int, str]:
    """The frames at which the story's events are first shown, with their types."""
    times, found = np.array([camera.time for camera in leads]), defaultdict(list)
    for event in track.events:
        showing = (times >= event.hit_time - 1e-3) & (times <= event.hit_time + max(0.2, 1 / track.fps))
        if showing.any():
            found[int(showing.argmax())].append(event.type)
    return {frame: ", ".join(dict.fromkeys(types)) for frame, types in found.items()}


def _panel_frames(leads: Sequence[Camera], events: Sequence[int], columns: int) -> list[int]:
    """The events, the middle of each shot that has none, and then the frames farthest from those, to fill the rows."""
    shots = defaultdict(list)
    for camera in leads:
        shots[camera.shot].append(camera.frame)
    chosen = [*events, *(frames[len(frames) // 2] for frames in shots.values() if not set(frames) & set(events))]
    wanted = math.ceil(min(max(len(chosen), FEWEST_PANELS), MOST_PANELS) / columns) * columns
    while len(chosen) < min(wanted, len(leads)):
        chosen.append(int(np.abs(np.arange(len(leads))[:, None] - chosen).min(axis=1).argmax()))
    chosen.sort()
    return [chosen[round(index)] for index in np.linspace(0, len(chosen) - 1, min(len(chosen), wanted))]


def _label(leads: Sequence[Camera], frame: int, fps: int) -> str:
    camera, start = leads[frame], max(min(frame, len(leads) - 2), 0)
    words = [f"{frame / fps:.1f} s", f"shot {camera.shot}", f"demo {clock(camera.time, 1)}"]
    if len(leads) > 1 and runs_on(leads[start], leads[start + 1], fps):
        speed = (leads[start + 1].time - leads[start].time) * fps
        words += ["frozen" if speed < 0.01 else f"{speed:.2g}\u00d7"] if abs(speed - 1) > 0.05 else []
    return "  \u00b7  ".join(words)


def _write(sheet: Image, cell: Cell, left: int, top: int, height: int, room: int) -> int:
    line = plate((shortened(cell, height, room),), height)
    line.draw(sheet, left, top)
    return line.width


def storyboard(track: Track, studio: Studio, options: VideoOptions) -> Image:
    width, height = (max(round(side * LONG_SIDE / max(options.size)), 2) for side in options.size)
    size = (width, height)
    frames = list(track.frames())
    leads, columns = [lead_camera(cameras) for cameras in frames], min(SHEET_WIDTH // (width + GAP), 6)
    events = _event_frames(track, leads)
    panels = _panel_frames(leads, list(events), columns)
    captions = Captions(track, studio, size, options.unnamed, options.brand) if options.captions else None
    draw = partial(studio.draw, outlines=side_colours(track, studio.stage))
    step_x, step_y = width + GAP, height + LABEL + GAP
    sheet = np.full((HEADING + math.ceil(len(panels) / columns) * step_y, GAP + columns * step_x, 3), INK[:3], np.uint8)
    heading = f"{track.title}  \u00b7  {track.pattern}  \u00b7  {track.duration:.1f} s"
    _write(sheet, Cell(heading, WHITE, INK, size=0.55), 0, 0, HEADING, sheet.shape[1])
    for index, frame in enumerate(panels):
        left, top = GAP + index % columns * step_x, HEADING + index // columns * step_y
        picture = composite(frames[frame], size, draw)
        if captions:
            captions.draw(picture, frame)
        sheet[top : top + height, left : left + width] = picture
        used = (
            _write(sheet, Cell(events[frame], INK, ACCENT), left, top + height, LABEL, width // 2)
            if frame in events
            else 0
        )
        _write(
            sheet,
            Cell(_label(leads, frame, track.fps), GREY, INK, "Medium"),
            left + used,
            top + height,
            LABEL,
            width - used,
        )
    return sheet
