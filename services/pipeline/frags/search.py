"""Chooses frags from the records of demos, best first."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.events import Value
from fragreel.logger.schema import SCHEMA
from fragreel.services.pipeline.frags.records import DemoRecord, Frag
from fragreel.services.pipeline.players import Players

log = logging.getLogger(__name__)

_SHORT_NAMES = {"rl": "rocketlauncher", "rg": "railgun", "ssg": "supershotgun", "sg": "shotgun", "cg": "chaingun"}
_SHORT_NAMES |= {"mg": "machinegun", "gl": "grenadelauncher", "hb": "hyperblaster", "hc": "handcannon"}


@dataclass(frozen=True)
class FragQuery:
    """A frag must meet every condition, and any one of `players` and of `weapons`. `in_air` is about the victim."""

    players: tuple[str, ...] = ()
    weapons: tuple[str, ...] = ()
    min_distance: float = 0.0
    min_difficulty: float = 0.0
    in_air: bool = False
    from_air: bool = False

    def means(self) -> set[str]:
        """The weapons and kinds of damage that are asked for. Raises `InputError` for a name that is none."""
        return {name for typed in self.weapons for name in _means_called(typed)}


class FoundFrag(NamedTuple):
    demo: Path
    record: DemoRecord
    frag: Frag


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _means_called(typed: str) -> list[str]:
    """A whole name, or else all that hold it: `shotgun` is no super shotgun."""
    fields, word = SCHEMA.events["kill"].fields, _SHORT_NAMES.get(_plain(typed), _plain(typed))
    weapons, names = fields["weapon"].choices, (*fields["weapon"].choices, *fields["damagetype"].choices)
    found = [name for name in weapons if _plain(name) == word]
    found = found or [name for name in names if word in _plain(name)]
    if not (word and found):
        raise InputError(f'--weapon: there is no weapon called "{typed}".{did_you_mean(typed, weapons, or_list=True)}')
    return found


def _players_meant(recordings: Mapping[Path, DemoRecord], names: Iterable[str]) -> dict[Path, set[Value]]:
    meant: dict[Path, set[Value]] = {demo: set() for demo in recordings}
    for name in names:
        found = {demo: Players.of(record.players).meant_by(name) for demo, record in recordings.items()}
        if not any(found.values()):
            everyone = Players.of({known: () for record in recordings.values() for known in record.players})
            log.warning("%s", everyone.not_found_error(name))
        meant = {demo: meant[demo] | found[demo] for demo in recordings}
    return meant


def find_frags(recordings: Mapping[Path, DemoRecord], query: FragQuery) -> list[FoundFrag]:
    """The hardest first; of equals, the longest."""
    means, players = query.means(), _players_meant(recordings, query.players)
    found = [
        FoundFrag(demo, record, frag)
        for demo, record in recordings.items()
        for frag in record.frags
        if (not query.players or frag.player_id in players[demo])
        and (not means or frag.weapon in means or frag.damagetype in means)
        and (frag.distance or 0) >= query.min_distance
        and frag.difficulty >= query.min_difficulty
        and (frag.is_victim_in_air or not query.in_air)
        and (frag.is_player_in_air or not query.from_air)
    ]
    return sorted(found, key=lambda one: (-one.frag.difficulty, -(one.frag.distance or 0)))
