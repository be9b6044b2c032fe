"""A match as a worker has it: its recordings opened, with its record and those who are to be left out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fragreel.core.errors import InputError
from fragreel.core.narratives import Narrative
from fragreel.core.results import MatchSummary
from fragreel.quake2.assets.maps import Maps, MissingMapError
from fragreel.quake2.replay.replay import read_replay
from fragreel.services.base.names import is_called
from fragreel.services.daemon.matches.aliases import alias_groups
from fragreel.services.daemon.matches.identity import Identity, is_within
from fragreel.services.daemon.matches.logged import JOURNAL, read_journal, read_narratives, with_demo_pawns
from fragreel.services.daemon.workers.orders import Order, Recording
from fragreel.services.daemon.workers.reading import games_in
from fragreel.services.pipeline.sources import Source, open_source
from fragreel.services.pipeline.stories import StoryOptions, find_narratives, patterns_for
from fragreel.services.pipeline.summaries import summarise_match
from fragreel.services.settings.model import Profile, worded_for_admins
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.jobs import Way


class MatchPart(NamedTuple):
    """A recording of the match. `narratives` are those that came with a log."""

    identity: Identity
    source: Source
    narratives: list[Narrative] | None

    @property
    def game(self) -> Source:
        """Its `source` without the demo's other matches."""
        if self.narratives is not None:
            return self.source
        games = games_in(self.source.events)
        events = min(games, key=lambda game: abs(game[0].timestamp - self.identity.start), default=[])
        return replace(self.source, events=events)


class OpenMatch:
    """`parts` are the fullest first. `ending` is the one that tells the result: it saw the end, if any did."""

    def __init__(self, order: Order, profile: Profile, data: DataFolder) -> None:
        parts = [_open(one, one.identity, profile, data) for one in (order, *order.parts) if one.identity]
        self.aliases, typed = alias_groups([(part.identity, part.source) for part in parts]), order.films.opt_out
        excluded = [group for group in self.aliases if any(is_called(name, one) for name in group for one in typed)]
        self.without = tuple(sorted(set(typed).union(*excluded)))
        self.parts = sorted(parts, key=lambda part: part.identity.fullness, reverse=True)
        self.ending = max(self.parts, key=lambda part: (part.identity.finished, part.identity.whole))

    def record(self) -> MatchSummary | None:
        """None if another job has told how it ended. Each player has their names in the other parts too."""
        game, identity = self.ending.game, self.ending.identity
        if not game.events or is_within(identity.duration, identity.filmed):
            return None
        record = summarise_match(game.events, game.replay)
        known = {name for player in record.players for name in player.names}
        for player in record.players if len(self.parts) > 1 else ():
            groups = (group for group in self.aliases if not group.isdisjoint(player.names))
            player.names = (*sorted(set[str]().union(*groups) - known), *player.names)
        return record

    def narratives(self, choice: StoryOptions, *, afresh: bool) -> Iterator[tuple[Source, list[Narrative]]]:
        """Those of each part. What several hold is taken from the fullest, unless it is filmed already."""
        for index, part in enumerate(self.parts):
            game, identity = part.game, part.identity
            if afresh or part.narratives is None:
                found = find_narratives(game, choice)
            else:  # A story's own cameras lie beside its pattern, which has another path on this machine.
                files = {pattern.name: str(pattern.place.file) for pattern in patterns_for(choice)}
                found = [replace(one, pattern_file=files.get(one.pattern, one.pattern_file)) for one in part.narratives]
            taken = (*identity.filmed, *identity.spans_in(fuller.identity for fuller in self.parts[:index]))
            yield game, [one for one in found if not is_within(one.end - identity.start, taken)]


def _open(recording: Recording, identity: Identity, profile: Profile, data: DataFolder) -> MatchPart:
    """Our own recordings are read again, with the map and with hindsight."""
    folder = data.job(recording.key)
    demo = folder / recording.demo
    if identity.views and recording.way != Way.SOCKET:
        return MatchPart(identity, open_source(demo, profile.games), None)
    events, replay = read_journal(folder), read_replay(demo) if identity.views else None
    if replay:
        events = with_demo_pawns(events, replay.roster.pawns.values())
    source = Source(demo if replay else folder / JOURNAL, events, replay, Maps(profile.games))
    return MatchPart(identity, source, read_narratives(folder, events))


def require_map(source: Source, time: float) -> None:
    try:
        if source.replay:
            source.map(source.replay.level_at(time))
    except MissingMapError as error:
        raise InputError(worded_for_admins(error.message)) from None
