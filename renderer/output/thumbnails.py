"""One picture that stands for a film: its peak, under its title."""

from functools import partial

import numpy as np

from fragreel.core.tracks import Track
from fragreel.renderer.base.cast import side_colours
from fragreel.renderer.base.compositing import composite
from fragreel.renderer.base.pixels import Image
from fragreel.renderer.base.segments import prominence
from fragreel.renderer.base.sighting import sightings
from fragreel.renderer.captions import draw_headline
from fragreel.renderer.captions.branding import accent_of
from fragreel.renderer.captions.match import DECISIVE
from fragreel.renderer.output.films import VideoOptions
from fragreel.renderer.studio import Studio

BEFORE, AFTER = 0.05, 0.15
"""Seconds of demo around an event in which its rail or blast is in the picture."""

LARGE = 0.35
"""The share of the frame's height past which a larger player makes no better picture."""

CLIMAX = 0.15
"""What being the last event is worth, in shares of the frame's height."""


def peak_frame(track: Track, studio: Studio) -> int:
    """The frame, at one of the story's decisive events, that shows its players largest and clear of the edges."""
    events = [event for event in track.events if event.type in DECISIVE] or track.events[-1:]
    times = np.array([camera.time for camera in track.cameras])
    peaks = np.array([event.hit_time for event in events] or [np.median(times)])
    offsets = times[:, None] - peaks
    misses = np.maximum(np.maximum(-offsets - BEFORE, offsets - AFTER), 0).min(axis=1)
    worth = CLIMAX * (np.abs(offsets).argmin(axis=1) == len(peaks) - 1) - 0.1 * np.abs(offsets).min(axis=1)
    for sighting in sightings(track, studio.stage):
        off_centre = np.abs(2 * sighting.anchors - 1).max(axis=1).clip(0, 1)
        worth += np.minimum(sighting.heights, LARGE) * (1 - off_centre**4)
    whole = np.array([prominence(camera) for camera in track.cameras])
    return track.cameras[int(np.argmax(worth + whole - 10 * misses))].frame


def thumbnail(track: Track, studio: Studio, options: VideoOptions) -> Image:
    frame = peak_frame(track, studio)
    draw = partial(studio.draw, outlines=side_colours(track, studio.stage))
    picture = composite([camera for camera in track.cameras if camera.frame == frame], options.size, draw)
    if options.captions:
        draw_headline(picture, track.title, accent_of(options.brand))
    return picture
