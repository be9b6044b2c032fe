"""A recording's frames by index. A long demo keeps only bookmarks, and decodes a stretch again when it is asked for."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from fragreel.core.files import MEGABYTE
from fragreel.quake2.mods.registry import detect_mod
from fragreel.quake2.protocol.demofile import Bookmark, DemoReader
from fragreel.quake2.replay.footprint import Footprint
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.frames import Frame, Level
from fragreel.quake2.state.limits import LEVELS

STRETCH_BYTES = 6 * MEGABYTE
"""Of decoded frames between bookmarks, which take about 30 ms to decode."""

WHOLE_BYTES, LASTING_BYTES = 160 * MEGABYTE, 64 * MEGABYTE
"""A demo that decodes to no more than the first stays decoded until its events are derived; the second, for good."""

STRETCHES_KEPT = 3


class FrameStore:
    """Frames that come from anything but a `DemoReader` are all kept. Threads can share one."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        self.times: list[float] = []
        self.levels: list[Level] = []
        self._reader = frames if isinstance(frames, DemoReader) else None
        self._hits: Mapping[float, float] = {}
        self._contexts: list[tuple[Level, ConfigStrings]] = []  # others tell a change of these by their identity
        self._firsts = [0]
        self._bookmarks: list[Bookmark | None] = [None]
        self._decoded: dict[int, list[Frame]] = {0: []}
        self._keeps_all = True
        self._read(self._reader or (replace(frame, changed=None, same_lives=False) for frame in frames))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | ({"_decoded": {}, "_keeps_all": False} if self._reader else {})

    def level(self, index: int) -> Level:
        return self._contexts[index][0]

    def frame(self, index: int) -> Frame:
        number = bisect_right(self._firsts, index) - 1
        return self._stretch(number)[index - self._firsts[number]]

    def frames(self, first: int, stop: int) -> Iterator[Frame]:
        while first < stop:
            number = bisect_right(self._firsts, first) - 1
            frames = self._stretch(number)[first - self._firsts[number] : stop - self._firsts[number]]
            first += len(frames)
            yield from frames

    def place_hits(self, hits: Mapping[float, float]) -> None:
        self._hits = hits
        if self._reader and len(self._firsts) * STRETCH_BYTES > LASTING_BYTES:  # filming needs the memory more
            self._keeps_all, self._decoded = False, {}
        for frames in self._decoded.values():
            for frame in frames:
                frame.hit = hits.get(frame.time)

    def _read(self, frames: Iterable[Frame]) -> None:
        reader, stretch = self._reader, self._decoded[0]
        footprint = Footprint(reader.share_read if reader else lambda: 1.0)
        before: Frame | None = None
        full_at = STRETCH_BYTES
        for frame in frames:
            if before is None or frame.level is not before.level:
                self.levels.append(frame.level)
                LEVELS.check(len(self.levels))
                context = frame.level, frame.strings
            elif frame.strings is not before.strings:
                context = frame.level, frame.strings
            changed = frame.changed = frame.changed_since(before)
            footprint.add(before, frame, len(changed))
            detect_mod(frame, before.strings if before else None, changed)
            self.times.append(frame.time)
            self._contexts.append(context)
            stretch.append(before := frame)
            if footprint.decoded > full_at:
                footprint.check()
                if reader and (bookmark := reader.bookmark()):
                    footprint.add_bookmark(bookmark.decoder.records)
                    self._keeps_all &= footprint.expected <= WHOLE_BYTES
                    self._keep(len(self._firsts), stretch := [])
                    self._firsts.append(len(self.times))
                    self._bookmarks.append(bookmark)
                    full_at = footprint.decoded + STRETCH_BYTES
        footprint.check()

    def _stretch(self, number: int) -> list[Frame]:
        if (frames := self._decoded.get(number)) is None:
            assert self._reader
            first, stop = (*self._firsts[number : number + 2], len(self.times))[:2]
            frames = list(islice(self._reader.frames_after(self._bookmarks[number]), stop - first))
            for frame, context in zip(frames, self._contexts[first:stop], strict=True):
                (frame.level, frame.strings), frame.hit = context, self._hits.get(frame.time)
            self._keep(number, frames)
        return frames

    def _keep(self, number: int, frames: list[Frame]) -> None:
        kept = [*self._decoded.items(), (number, frames)]
        self._decoded = dict(kept if self._keeps_all else kept[-STRETCHES_KEPT:])
