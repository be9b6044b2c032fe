"""A game event: the thesis's `ATMessage` (Dominguez 2010, section 3.3)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

Value = str | int | float

FLASH_LEAD = 0.02
"""Seconds by which a shot's flash and trail come before its hit, so that a film can show them on a whole body."""


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened, `timestamp` seconds after the demo's first frame. IDs give the order.

    Each player in an event has a role (`player`, `killer`, `victim`, ...), which prefixes their fields:
    `killerName`, `killerPawn`, `killerID`. A value that is not known is left out. Yes and no are 1 and 0.
    """

    type: str
    id: int
    timestamp: float
    fields: Mapping[str, Value] = field(default_factory=dict, hash=False)

    def get(self, name: str) -> Value | None:
        """A field by its name in the XML, `type`, `ID` and `timestamp` included."""
        if (value := self.fields.get(name)) is not None:
            return value
        if name == "timestamp":
            return self.timestamp
        return self.id if name == "ID" else self.type if name == "type" else None

    @property
    def hit_time(self) -> float:
        """When the shot behind the event landed, which is what a film shows. Without a `hitTime`, its timestamp."""
        time = self.fields.get("hitTime")
        return float(time) if isinstance(time, int | float) and 0 <= time <= self.timestamp else self.timestamp

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles that a pawn plays in this event, in the order of its fields."""
        return tuple(name.removesuffix("Pawn") for name in self.fields if name.endswith("Pawn"))

    def shifted(self, seconds: float) -> "Event":
        """The same event on a clock that is so far ahead."""
        hit = {"hitTime": round(self.hit_time + seconds, 4)} if "hitTime" in self.fields else {}
        return Event(self.type, self.id, round(self.timestamp + seconds, 4), {**self.fields, **hit})

    def flat(self) -> dict[str, Value]:
        """The event as one flat object, as in `--format jsonl`."""
        return {"type": self.type, **self.fields, "timestamp": self.timestamp, "ID": self.id}


def number_in(event: Event, name: str) -> float | None:
    """A field that is a number. The events of a track may have been edited."""
    value = event.get(name)
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def player_of(event: Event, role: str) -> Value | None:
    """Who plays a role: their ID, which outlasts a rename, or else their name."""
    return event.fields.get(f"{role}ID", event.get(f"{role}Name"))


def shooter_of(event: Event) -> Value | None:
    """The pawn that killed or hurt another."""
    return event.get("killerPawn") or event.get("instigatorPawn")
