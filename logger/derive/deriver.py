"""Derives the thesis's events (Dominguez 2010, section 3.3) from the frames of an unmodified game."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from fragreel.core.events import Event
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.game import Game
from fragreel.logger.derive.hindsight.outcomes import add_outcomes
from fragreel.logger.derive.hit_time import frame_of
from fragreel.quake2.assets.maps import Maps, MissingMapError
from fragreel.quake2.mods.rows import Ending
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.replay.roster import Roster
from fragreel.quake2.state.frames import Frame, Level
from fragreel.quake2.state.limits import EVENTS, EVENTS_A_FRAME, naming

if TYPE_CHECKING:
    from fragreel.logger.derive.terrain import Terrain

log = logging.getLogger(__name__)

_AVERAGED_FRAMES = 200  # at least, since everyone spawns in the first
_SCORES = {"lead", "sideScore", *(f"{role}Score" for role in ("player", "killer", "victim", "instigator", "target"))}


class Deriver:
    """Takes a recording's frames in order, and keeps none of them. With no `maps`, what needs a map is left out.

    Live, `startgame` holds the modes as far as its frame shows them; `endgame` holds them in full, and its
    `scoreKnown` says whether the scores that came before it hold.
    """

    def __init__(self, maps: Maps | None = None, roster: Roster | None = None) -> None:
        self._maps = maps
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
            self._game = Game(frame, changes, self._roster, self._terrain(frame.level))
            events.append(self._event(self._game.start(), self._game))
        if game := self._game:
            events += (self._event(draft, game) for draft in game.drafts(frame, changes))
            if changes.match.ending and not changes.match.starts:
                events += self._end(changes.match.ending)
        return events

    def finish(self) -> list[Event]:
        """Say that the recording has stopped. This ends a match that is still on."""
        return self._end("cut")

    def _event(self, draft: Draft, game: Game) -> Event:
        self._count += 1
        EVENTS.check(self._count)
        EVENTS_A_FRAME.check(self._count / max(self._frames, _AVERAGED_FRAMES))
        return Event(draft.type, self._count - 1, game.time, game.fields(draft))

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
        try:
            bsp = self._maps.load(level)
        except MissingMapError as error:
            if error.message not in self._warned:
                self._warned.add(error.message)
                log.warning("sight, height and volume events are left out: %s", error.message)
            return None
        # Imported here because it starts numba, which only a map is worth.
        from fragreel.logger.derive.terrain import Terrain
        from fragreel.logger.derive.volumes import parse_volumes

        name = f"maps/{level.map_name}.volumes.toml"
        listed = self._maps.files(level).read(name)
        return Terrain(bsp, parse_volumes(listed, name) if listed else [])


def _backfill(game: list[Event]) -> None:
    """Give a whole match's events what only its end can tell. In place, since a second copy may not fit."""
    start, end = game[0], game[-1]
    game[0] = replace(start, fields={**start.fields, "modes": end.fields["modes"]})
    if end.fields["unknownDeaths"] and not end.fields["scoreKnown"]:
        game[:] = (event for event in game if event.type != "leadchange")
        for index, event in enumerate(game):
            game[index] = replace(
                event, fields={name: event.fields[name] for name in event.fields if name not in _SCORES}
            )
    clock = next((event for event in game if "timeLeft" in event.fields), None)
    if clock is None and end.fields["reason"] != "timelimit":
        return
    expiry = clock.timestamp + float(clock.fields["timeLeft"]) if clock else end.timestamp
    for index, event in enumerate(game):
        if clock is None or event.id < clock.id:
            left = round(expiry - event.timestamp, 1)
            game[index] = replace(event, fields={**event.fields, "timeLeft": left // 1 if clock else left})


def _matches(deriver: Deriver, replay: Replay) -> Iterator[list[Event]]:
    game: list[Event] = []
    for frame in chain(replay.frames(), [None]):
        for event in deriver.feed(frame) if frame else deriver.finish():
            game.append(event)
            if event.type == "endgame":
                if event.fields["reason"] != "warmup":
                    _backfill(game)
                    add_outcomes(game)
                    yield game
                game = []


def derive_events(replay: Replay, maps: Maps | None = None) -> list[Event]:
    """The events of every match in a recording, with IDs from 0. Warm-up and intermission have none."""
    roster = Roster()
    with naming(replay.name):
        events = enumerate(chain.from_iterable(_matches(Deriver(maps, roster), replay)))
        numbered = [event if event.id == number else replace(event, id=number) for number, event in events]
    replay.roster = roster  # the same that the replay would work out for itself
    # A frame's effects are drawn together. Where its hits differ in time, that of a kill is the one to show.
    hits = sorted((event for event in numbered if "hitTime" in event.fields), key=lambda event: event.type == "kill")
    replay.place_hits({frame_of(event.hit_time): event.hit_time for event in hits})
    return numbered
