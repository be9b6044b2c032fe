"""Says when matches start and end within a level."""

from collections.abc import Collection
from typing import NamedTuple

from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Ending, Phase
from fragreel.quake2.state.frames import Frame

_SHORTEST_INTERMISSION = 1.0  # seconds; OpenTDM's status lags the end of a match by a frame or two


class MatchChange(NamedTuple):
    """What a frame did to the match. With both, what came before was `warmup` and the match proper starts now."""

    ending: Ending | None = None
    starts: bool = False


NO_CHANGE = MatchChange()


class MatchTracker:
    """For one level. With no countdown a match starts at the first frame; a countdown later shows that it had not."""

    def __init__(self) -> None:
        self.phase: Phase | None = None
        self._stated: Phase | None = None
        self._presumed = False
        self._has_countdowns = False
        self._ended_at = 0.0
        self.is_steady = False  # a match is on, and nothing has been said or shown since that was last confirmed
        self._seen: tuple[object, int] | None = None

    def update(
        self, mod: Mod, frame: Frame, lines: list[str], names: Collection[str], someone_spawned: bool
    ) -> MatchChange:
        before, seen = self._stated, (frame.strings, len(frame.players))
        if lines or someone_spawned or self._seen != seen:
            self._stated, self._seen, self.is_steady = mod.phase(frame), seen, False
        counted_down = mod.starts_match(frame, lines)
        if self.is_steady and not counted_down:
            return NO_CHANGE
        if self.phase is not Phase.PLAYING:
            return MatchChange(starts=self._starts(frame, before, counted_down, someone_spawned))
        if self._presumed and counted_down and before is not Phase.PLAYING:
            return MatchChange("warmup", self._starts(frame, before, counted_down, someone_spawned))
        if ending := mod.ending(lines, names) or self._implied_ending(mod, lines):
            self.phase = Phase.WARM_UP if ending == "warmup" else Phase.OVER
            self._ended_at = frame.time
        elif self._stated is Phase.PLAYING:
            self._presumed = False
        self.is_steady = not (ending or lines)
        return MatchChange(ending)

    def _starts(self, frame: Frame, before: Phase | None, counted_down: bool, someone_spawned: bool) -> bool:
        announced = counted_down or (self._stated is Phase.PLAYING and before is Phase.WARM_UP)
        rested = self.phase is Phase.OVER and frame.time >= self._ended_at + _SHORTEST_INTERMISSION
        restarted = rested and someone_spawned and not self._has_countdowns
        if announced or ((self.phase is None or restarted) and self._stated in (None, Phase.PLAYING)):
            self.phase, self._presumed = Phase.PLAYING, not announced
            self._has_countdowns |= announced
        elif self.phase is None:
            self.phase = self._stated
        return self.phase is Phase.PLAYING

    def _implied_ending(self, mod: Mod, lines: list[str]) -> Ending | None:
        if self._presumed and (self._stated is Phase.WARM_UP or any(map(mod.countdown_line.fullmatch, lines))):
            return "warmup"
        return "stopped" if self._stated is Phase.WARM_UP else "ended" if self._stated is Phase.OVER else None
