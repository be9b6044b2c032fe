"""Finds the players that a person means by a name."""

import re
from collections.abc import Iterable, Iterator

from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.events import Event, Value, player_of
from fragreel.quake2.text import readable

_COLOUR_CODE = re.compile(r"\^[0-9]")


def _plain(name: str) -> str:
    return _COLOUR_CODE.sub("", readable(name)).strip().casefold()


def is_called(known: str, typed: str) -> bool:
    """Whether a name from a match is the one that a person typed, in any letter case or colour."""
    wanted = {_plain(typed), typed.strip().casefold()}  # an accent that was typed is not a colour bit
    return not wanted.isdisjoint((_plain(known), known.strip().casefold()))


def players_in(events: Iterable[Event]) -> Iterator[Value]:
    return (player for event in events for role in event.roles if (player := player_of(event, role)) is not None)


class Players:
    """Every name that each player of a match used."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._by_name: dict[str, set[Value]] = {}
        for event in events:
            for role in event.roles:
                if (name := event.get(f"{role}Name")) is not None and (player := player_of(event, role)) is not None:
                    self._by_name.setdefault(str(name), set()).add(player)

    def named(self, name: str) -> set[Value]:
        """Those who used this name at some time."""
        return set().union(*(players for known, players in self._by_name.items() if is_called(known, name)))

    def names_of(self, players: set[Value]) -> list[str]:
        return [name for name, users in self._by_name.items() if users & players]

    def absence(self, name: str) -> InputError:
        others = f" The players are: {', '.join(self._by_name)}." if self._by_name else ""
        return InputError(f'nobody called "{name}" plays here.{did_you_mean(name, self._by_name) or others}')
