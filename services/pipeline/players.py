"""Finds the players that a person means by a name."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Self

from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.events import Event, Value, player_of
from fragreel.core.narratives import Narrative
from fragreel.services.base.names import has_wildcards, is_called, is_exactly


def players_in(events: Iterable[Event]) -> Iterator[Value]:
    return (player for event in events for role in event.roles if (player := player_of(event, role)) is not None)


class Players:
    """Every name that each player of a match used."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.by_name: dict[str, set[Value]] = {}
        self.add(events)

    @classmethod
    def of(cls, by_name: Mapping[str, Iterable[Value]]) -> Self:
        """From a `by_name` that was stored."""
        players = cls()
        players.by_name = {name: set(users) for name, users in by_name.items()}
        return players

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            for role in event.roles:
                if (name := event.get(f"{role}Name")) is not None and (player := player_of(event, role)) is not None:
                    self.by_name.setdefault(str(name), set()).add(player)

    def named(self, name: str) -> set[Value]:
        """All who may be meant by a name, such as one that opts out."""
        return self.users_of([known for known in self.by_name if is_called(known, name)])

    def meant_by(self, name: str) -> set[Value]:
        """Those who used this very name, or else the one who used it with a clan tag. Of several, it lists them."""
        if exact := self.users_of([known for known in self.by_name if is_exactly(known, name)]):
            return exact
        candidates = [known for known in self.by_name if is_called(known, name)]
        players = self.users_of(candidates)
        if players and not has_wildcards(name) and not any(self.by_name[known] == players for known in candidates):
            raise InputError(f'"{name}" could be any of: {", ".join(candidates)}. Give the whole name.')
        return players

    def users_of(self, names: Iterable[str]) -> set[Value]:
        return set().union(*(self.by_name.get(name, ()) for name in names))

    def names_of(self, players: set[Value]) -> list[str]:
        return [name for name, users in self.by_name.items() if users & players]

    def not_found_error(self, name: str) -> InputError:
        others = f" The players are: {', '.join(self.by_name)}." if self.by_name else ""
        return InputError(f'nobody called "{name}" plays here.{did_you_mean(name, self.by_name) or others}')


class ExcludedPlayers:
    """The players of one match who are to be neither shown nor named."""

    def __init__(self, events: Iterable[Event], names: Collection[str]) -> None:
        known = Players(events if names else ())
        self._typed, self._players = names, set().union(*map(known.named, names))
        words = [rf"(?<!\w){re.escape(name)}(?!\w)" for name in known.names_of(self._players)]
        self._mention = re.compile("|".join(words)) if words else None

    def is_in(self, story: Narrative) -> bool:
        """Whether any of them takes part in a story, or is named in one of its titles or captions."""
        titles = (story.title, *story.other_titles, *story.captions.values())
        return not self._players.isdisjoint(players_in(story.events)) or any(map(self._is_named_in, titles))

    def _is_named_in(self, text: str) -> bool:
        return bool(self._mention and self._mention.search(text))

    def covers(self, name: str) -> bool:
        """Whether the name of a player or a team is one of theirs, or is made from one, as "shy's crew" is."""
        words = (name, *re.findall(r"\w+", name)) if self._players else (name,)
        return self._is_named_in(name) or any(is_called(word, typed) for word in words for typed in self._typed)
