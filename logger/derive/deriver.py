"""Derives the thesis's events (Dominguez 2010, section 3.3) from the frames of an unmodified game."""

import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from fragreel.core.events import Event, Value
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.game import HITS, Game
from fragreel.logger.derive.hindsight.packing import Packer
from fragreel.logger.derive.hit_time import frame_of
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import Ending
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.replay.roster import Roster
from fragreel.quake2.state.frames import Frame, Level
from fragreel.quake2.state.limits import EVENTS, EVENTS_A_FRAME, naming

if TYPE_CHECKING:
    from fragreel.logger.derive.terrain import Terrain
    from fragreel.quake2.assets.maps import Maps

log = logging.getLogger(__name__)

_AVERAGED_FRAMES = 200  # at least, since everyone spawns in the first
_SCORES = {"lead", "sideScore", *(f"{role}Score" for role in ("player", "killer", "victim", "instigator", "target"))}


class Deriver:
    """Takes a recording's frames in order, and keeps few of them. With no `maps`, what needs a map is left out.

    Live, `startgame` holds the modes as far as its frame shows them; `endgame` holds them in full, and its
    `scoreKnown` says whether the scores that came before it hold.
    """

    def __init__(self, maps: "Maps | None" = None, roster: Roster | None = None, fighting: bool = True) -> None:
        self._maps, self._fighting = maps, fighting
        self._roster = roster or Roster(remember=False)
        self._game: Game | None = None
        self._level: Level | None = None
        self._count = self._frames = 0
        self._warned: set[str] = set()

    def feed(self, frame: Frame) -> list[Event]:
        self._frames += 1
        events = self._end("cut") if frame.level is not self._level else []
        self._level, changes = frame.level, self._roster.update(frame)
        if changes.match.starts:
            events += self._end("warmup")
            self._game = Game(frame, changes, self._roster, self._terrain(frame.level), self._fighting)
            events.append(self._event(self._game.start(), self._game))
        if game := self._game:
            for draft in game.drafts(frame, changes):
                events.append(self._event(draft, game))
            if changes.match.ending and not changes.match.starts:
                events += self._end(changes.match.ending)
        if events:
            EVENTS.check(self._count)
            EVENTS_A_FRAME.check(self._count / max(self._frames, _AVERAGED_FRAMES))
        return events

    def finish(self) -> list[Event]:
        """Say that the recording has stopped. This ends a match that is still on."""
        return self._end("cut")

    def _event(self, draft: Draft, game: Game) -> Event:
        self._count += 1
        return self._numbered(draft.type, game.time, game.fields(draft))

    def _numbered(self, kind: str, time: float, fields: dict[str, Value]) -> Event:
        return Event(kind, self._count - 1, time, fields)

    def _end(self, ending: Ending) -> list[Event]:
        game, self._game = self._game, None
        if game is None:
            return []
        end = self._event(game.end(ending), game)
        if end.fields["unknownDeaths"] and ending != "warmup":
            log.warning(
                'the mod "%s" gave %d of its deaths no obituary that Fragreel knows. They are left out of the events.',
                game.level.gamedir,
                end.fields["unknownDeaths"],
            )
        return [end]

    def _terrain(self, level: Level) -> "Terrain | None":
        if self._maps is None:
            return None
        # Imported here because they need NumPy and LLVM, which only a map is worth.
        from fragreel.quake2.assets.maps import MissingMapError

        try:
            bsp = self._maps.load(level)
        except MissingMapError as error:
            if error.message not in self._warned:
                self._warned.add(error.message)
                log.warning("sight, height and volume events are left out: %s", error.message)
            return None
        from fragreel.logger.derive.terrain import Terrain
        from fragreel.logger.derive.volumes import parse_volumes

        name = f"maps/{level.map_name}.volumes.toml"
        listed = self._maps.files(level).read(name)
        return Terrain(bsp, parse_volumes(listed, name) if listed else [])


class _RecordingDeriver(Deriver):
    """For a whole recording, whose events are all kept. Those of a warm-up give their IDs back."""

    def __init__(self, maps: "Maps | None", roster: Roster, fighting: bool) -> None:
        super().__init__(maps, roster, fighting)
        self._packer, self._kept = Packer(), list[Event]()
        self._game_start = 0

    def events(self, replay: Replay) -> list[Event]:
        with naming(replay.name):
            for frame in replay.frames() if self._fighting else self._telling(replay.frames()):
                self.feed(frame)
            self.finish()
        return self._kept

    def _telling(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Leaves out those that cannot change a result. A print is judged by the frame before it, so that one stays."""
        before, left_out = None, False
        for frame in frames:
            happenings = frame.happenings
            is_loud = happenings.prints or happenings.centre_prints or happenings.sounds or happenings.flashes
            is_same = before and frame.same_lives and frame.strings is before.strings and self._roster.is_quiet
            if is_same and not is_loud and mod_of(frame.level).scored_by != "points":
                before, left_out, self._frames = frame, True, self._frames + 1
                continue
            if before and left_out and (happenings.prints or frame.level is not before.level):
                yield before
            yield frame
            before, left_out = frame, False
        if before and left_out:
            yield before

    def _numbered(self, kind: str, time: float, fields: dict[str, Value]) -> Event:
        self._kept.append(event := self._packer.event(kind, len(self._kept), time, fields))
        return event

    def _end(self, ending: Ending) -> list[Event]:
        if ended := super()._end(ending):
            game, self._kept[self._game_start :] = self._kept[self._game_start :], []
            if ending != "warmup":
                self._backfill(game)
                if self._fighting:
                    from fragreel.logger.derive.hindsight.outcomes import add_outcomes

                    add_outcomes(game)
                self._kept += game
            self._game_start = len(self._kept)
        return ended

    def _backfill(self, game: list[Event]) -> None:
        """Give a whole match's events what only its end can tell. In place, since a second copy may not fit."""

        def rewrite(index: int, fields: dict[str, Value]) -> None:
            game[index] = self._packer.event(game[index].type, self._game_start + index, game[index].timestamp, fields)

        start, end = game[0], game[-1]
        rewrite(0, {**start.fields, "modes": end.fields["modes"]})
        if end.fields["unknownDeaths"] and not end.fields["scoreKnown"]:
            game[:] = (event for event in game if event.type != "leadchange")
            for index, event in enumerate(game):
                rewrite(index, {name: value for name, value in event.fields.items() if name not in _SCORES})
        clock = next((event for event in game if "timeLeft" in event.fields), None)
        if clock is None and end.fields["reason"] != "timelimit":
            return
        expiry = clock.timestamp + float(clock.fields["timeLeft"]) if clock else end.timestamp
        for index in range(clock.id - self._game_start if clock else len(game)):
            left = round(expiry - game[index].timestamp, 1)
            if isinstance(fields := game[index].fields, dict):
                fields["timeLeft"] = left // 1 if clock else left
            else:
                rewrite(index, dict(fields.items(), timeLeft=left // 1 if clock else left))


def derive_events(replay: Replay, maps: "Maps | None" = None) -> list[Event]:
    """The events of every match in a recording, with IDs from 0. Warm-up and intermission have none."""
    if not replay.has_motion:
        raise ValueError("this replay was read without motion, so it can give only `derive_results`.")
    roster = Roster()
    events = _RecordingDeriver(maps, roster, fighting=True).events(replay)
    replay.roster = roster  # the same that the replay would work out for itself
    # A frame's effects are drawn together. Where its hits differ in time, that of a kill is the one to show.
    hits = [event for event in events if event.type in HITS and "hitTime" in event.fields]
    hits.sort(key=lambda event: event.type == "kill")
    replay.place_hits({frame_of(event.hit_time): event.hit_time for event in hits})
    return events


def derive_results(replay: Replay) -> list[Event]:
    """Only the events that tell who played and how they scored, with only such fields. It needs no motion.

    A `rename` gives a player's new name or team. The IDs are not those of `derive_events`.
    """
    return _RecordingDeriver(None, Roster(), fighting=False).events(replay)
