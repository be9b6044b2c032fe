"""What the captions of one track say, before any of it is set in type."""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from fragreel.core.events import Event, player_of
from fragreel.core.results import ANONYMOUS, MatchSummary, Standing
from fragreel.core.tracks import Track
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.state.frames import TICK
from fragreel.quake2.state.text import readable
from fragreel.renderer.base.cast import story_slots
from fragreel.renderer.base.segments import lead_camera
from fragreel.renderer.captions import feed
from fragreel.renderer.captions.feed import news_time
from fragreel.renderer.captions.match import CAPTIONED_EVENTS, DECISIVE, NEWS, Scoreboard, Side

STEP_BACK = 6.0
"""Seconds. A film that goes back by less, to show another player's view, keeps the match's score as it stood."""


class CaptionContent:
    """Every name in a caption comes from here, and those in `unnamed` never do.

    `times`, `match_times` (which stand still in a replay), `replaying` and `rows` have an entry for each frame.
    `replays` are shots.
    """

    def __init__(self, track: Track, events: Sequence[Event], replay: Replay, unnamed: Collection[str] = ()) -> None:
        self._track, self._events, self._replay = track, events, replay
        self.match = track.match.without(frozenset(unnamed).__contains__) if track.match else None
        self._unnamed = dict.fromkeys(unnamed, ANONYMOUS) | _stand_ins(self.match, events)
        # A track that was made without someone has no such name in its texts, though it may have the same word.
        self._to_strike = set(filter(None, unnamed)) - set(_stand_ins(track.match, events))
        self.times = [lead_camera(cameras).time for cameras in track.frames()]
        self._last_names: dict[object, str] = {one.id: one.name for one in self.match.players} if self.match else {}
        news = [self._anonymised(with_names(event, self._last_names)) for event in events if event.type in NEWS]
        self.replays = {one.shot for one in track.shots if one.replay}
        self.replaying = [any(one.shot in self.replays for one in cameras) for cameras in track.frames()]
        story = {event.id for event in track.events}
        onsets = feed.onsets(news, self.times, track.fps, story, self.replaying)
        self.rows = feed.feed_rows(onsets, story, self.times, track.fps, lasting=not track.match)
        finale = track.events[-1] if track.events else None
        hero = str(finale.get("killerSide") or finale.get("playerSide")) if finale else None
        time = finale.timestamp if finale else self.times[len(self.times) // 2]
        self.scoreboard = Scoreboard(events, replay, self.match.start if self.match else time, hero)
        self.match_times = list(self.times)
        for frame in range(1, len(self.times)):
            if self.replaying[frame] or self.match_times[frame - 1] - self.times[frame] < STEP_BACK:
                self.match_times[frame] = max(self.match_times[frame - 1 : frame + 1])
        told = {event.id: news_time(event) for event in events if event.type in DECISIVE} if self.match else {}
        standings = self.match.standings if self.match else []
        self._told = [*accumulate((told.get(one.event, one.time) for one in reversed(standings)), min)][::-1]

    def standing(self, frame: int) -> Standing | None:
        """Of the track's match. It changes as the feed tells of a score, and a replay does not take it back."""
        index = max(bisect_right(self._told, self.match_times[frame]) - 1, 0)
        return self.match.standings[index] if self.match and self.match.standings else None

    def graph_time(self, frame: int) -> float:
        """When the graph of the lead has that standing."""
        return max(self.match_times[frame], standing.time if (standing := self.standing(frame)) else 0.0)

    def sides(self, time: float) -> list[Side]:
        return [side._replace(name=self._shown(side.name)) for side in self.scoreboard.sides(time)]

    def player(self, slot: int, time: float) -> str:
        """The name of whoever is in a slot. In a film of a whole match, it is the one on the scoreboard."""
        skin, pawn = self._replay.frame_at(time).strings.skin(slot), self._replay.roster.pawn_at(slot, time)
        name = (readable(skin.name) if skin else "") or (pawn.player_name if pawn else "")
        return self._shown(self._last_names.get(pawn.player.id, name) if pawn else name)

    def names(self) -> set[str]:
        """Each name that may appear: in the feed, on the score plate, on a player of the story, or in a text."""
        slots = story_slots(self._track, self._replay.roster.pawns.get)
        ticks = {round(time, 1) for one in self._track.cameras for time in (one.time, one.time + TICK)}
        names = {self.player(slot, time) for time in sorted(ticks) for slot in slots}
        names |= {side.name for time in self.times for side in self.sides(time)}
        if self.match:
            names |= {name for player in self.match.players for name in (player.name, *player.names)}
            names |= {side.name for side in self.match.sides}
        told = {row.event for rows in self.rows for row in rows}
        texts = [str(event.get("caption") or "") for event in self._track.events]
        texts = [*filter(None, texts), *(f"{card.title} {card.subtitle}" for card in self._track.cards)]
        arrivals = (one for one in (self._events if texts else ()) if one.type in CAPTIONED_EVENTS)
        known = {str(one.get(f"{role}Name")) for one in (*self._track.events, *arrivals) for role in one.roles}
        names |= {name for name in known if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", "\n".join(texts))}
        return (names | {str(event.get(f"{role}Name")) for event in told for role in event.roles}) - {""}

    def text(self, words: object) -> str:
        """A card's or a story's own words."""
        names = "|".join(map(re.escape, sorted(self._to_strike, key=len, reverse=True)))
        return (
            re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda found: self._unnamed[found[0]], str(words))
            if names
            else str(words)
        )

    def _shown(self, name: str) -> str:
        return self._unnamed.get(name, name)

    def _anonymised(self, event: Event) -> Event:
        hidden = {
            key: self._unnamed[name]
            for role in event.roles
            if (name := str(event.get(key := f"{role}Name"))) in self._unnamed
        }
        return replace(event, fields={**event.fields, **hidden}) if hidden else event


def with_names(event: Event, names: Mapping[object, str]) -> Event:
    """`names` are by `player_of`."""
    new = {f"{role}Name": names[who] for role in event.roles if names and (who := player_of(event, role)) in names}
    is_same = all(event.get(key) == name for key, name in new.items())
    return event if is_same else replace(event, fields={**event.fields, **new})


def _stand_ins(match: MatchSummary | None, events: Sequence[Event]) -> dict[str, str]:
    """For each name of those whom a match's record leaves unnamed, what it calls them."""
    hidden: dict[object, str] = {one.id: one.name for one in match.players if not one.names} if match else {}
    roles = ((event, role) for event in (events if hidden else ()) for role in event.roles)
    return {str(one.get(f"{role}Name")): hidden[who] for one, role in roles if (who := player_of(one, role)) in hidden}
