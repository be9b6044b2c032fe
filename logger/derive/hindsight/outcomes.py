"""What came of each kill and capture: how long the killer lived, and which one won the match."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fragreel.core.difficulty import SEPARATOR
from fragreel.core.events import Event, Value
from fragreel.logger.derive.hindsight.difficulty import weighed

_AT_THE_END = 1.5  # seconds between the last score and the end that it brings
_SOON = 5.0  # seconds


def add_outcomes(game: list[Event]) -> None:
    """In place. `game` is one match, to its `endgame`."""
    places = [index for index, event in enumerate(game) if event.type in ("kill", "suicide", "flagscore")]
    scoring = [game[index] for index in places]
    added: dict[int, dict[str, Value]] = defaultdict(dict)
    deaths = {
        event.get("victimPawn") or event.get("playerPawn"): event for event in scoring if event.type != "flagscore"
    }
    streaks = Counter[Value | None]()
    for kill in (event for event in scoring if event.type == "kill"):
        killer = kill.get("killerPawn")
        streaks[killer] += not kill.get("teamkill")
        added[kill.id]["killerStreak"] = streaks[killer]
        if death := deaths.get(killer):
            added[kill.id]["killerSurvives"] = round(death.timestamp - kill.timestamp, 1)
    for index, hit in enumerate(game):
        death = deaths.get(hit.get("victimPawn")) if hit.type == "damage" else None
        if death and (left := round(death.timestamp - hit.timestamp, 1)) <= _SOON:
            game[index] = replace(hit, fields={**hit.fields, "victimSurvives": left})
    if winner := _decisive(scoring, game[-1]):
        added[winner.id]["decisive"] = 1
    scoring = [replace(event, fields={**event.fields, **added[event.id]}) for event in scoring]
    hardness = weighed([event for event in scoring if event.type == "kill"])
    for index, event in zip(places, scoring, strict=True):
        fields = dict(event.fields)
        if hard := hardness.get(event.id):
            fields["difficulty"] = hard.value
            fields |= {"difficultyReasons": SEPARATOR.join(hard.reasons)} if hard.reasons else {}
        game[index] = replace(event, fields=fields)


def _decisive(scoring: Sequence[Event], end: Event) -> Event | None:
    """The score that ends the match, or else the capture or tie-breaking frag that the losers never matched."""
    modes, needed = str(end.get("modes")).split(), end.get("runnerUpScore")
    if not end.get("finished") or end.get("reason") == "forfeit" or not isinstance(needed, int):
        return None
    if {"teamplay", "espionage", "domination"}.intersection(modes):
        return None
    kind, role = ("flagscore", "player") if "ctf" in modes else ("kill", "killer")
    own = [
        event
        for event in scoring
        if event.type == kind and not event.get("teamkill") and event.get(f"{role}Side") == end.get("winnerSide")
    ]
    if own and end.get("reason") == "scorelimit" and end.timestamp - own[-1].timestamp <= _AT_THE_END:
        return own[-1]
    if kind == "flagscore":  # only the winners get so far, and they may have worn the other colour then
        return next((event for event in scoring if event.type == kind and event.get("sideScore") == needed + 1), None)
    winner = next((event for event in reversed(own) if event.get("sideScore") == needed + 1), None)
    if winner is None or any(event.id > winner.id and event.get("lead") == 0 for event in scoring):
        return None
    return winner if winner.get("lead") == end.get("margin") == 1 else None
