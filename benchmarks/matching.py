"""How fast stories are found in a log ten times as long, and under a `star`. `reading.py` times whole commands.

usage: python benchmarks/matching.py [STOCK_GAME_FOLDER]

The duel is on q2dm1, so its sightings need the stock game. The exit status is 1 if the target is missed.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from fragreel.core import Event, LimitError
from fragreel.logger.schema import SCHEMA
from fragreel.matcher import Matcher, compile_patterns
from fragreel.services.pipeline.sources import Source, open_source
from fragreel.services.pipeline.stories import StoryOptions, find_stories

SHARED = Path(__file__).resolve().parents[2] / "shared"
RUNS = 3
EVERY_STORY = StoryOptions(top=None)
MOST_GROWTH = 12
STARS = {
    "star": "(star (kill :killerName ?A))",
    "star in within-time": "(within-time 150 (star (kill :killerName ?A)))",
    "star in dontmatch": "(dontmatch :bad_dfa (spawn :playerName ?A) :good_dfa (star (kill :killerName ?A)))",
}


def seconds(job: Callable[[], object], runs: int = RUNS) -> float:
    def once() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(once() for _ in range(runs))


def lengthened(source: Source, times: int) -> Source:
    """One game that plays the same match over and over, with the same players and new pawns."""
    start, *middle, end = source.events
    events = [start]
    for lap in range(times):
        for event in middle:
            fields = {
                name: f"{value}_{lap}" if name.endswith("Pawn") else value for name, value in event.fields.items()
            }
            events.append(Event(event.type, start.id + len(events), event.timestamp + lap * end.timestamp, fields))
    events.append(replace(end, id=start.id + len(events), timestamp=times * end.timestamp))
    return replace(source, events=events)


def growth(source: Source) -> float:
    # Ten short logs take turns with the long one, so that both meet the same noise and read as much memory.
    shorts, long = [lengthened(source, 1) for _ in range(10)], lengthened(source, 10)
    turns = [
        [
            seconds(lambda logs=logs: [find_stories(log, EVERY_STORY) for log in logs], runs=1)
            for logs in (shorts, [long])
        ]
        for _ in range(RUNS)
    ]
    usual, tenfold = sum(turn[0] for turn in turns) / RUNS / 10, sum(turn[1] for turn in turns) / RUNS
    sizes = f"{len(shorts[0].events)} events in {usual:.2f} s, {len(long.events)} in {tenfold:.2f} s"
    print(f"{source.path.name:22} {sizes}: {tenfold / usual:.1f}x")
    return tenfold / usual


def star(label: str, text: str) -> None:
    patterns = compile_patterns(f"(pattern many {text})", SCHEMA)
    kills = [Event("kill", number, number, {"killerName": "Ann"}) for number in range(200)]

    def count(every: bool) -> int | None:
        matcher = Matcher(patterns, SCHEMA, every=every)
        try:
            return sum(len(matcher.feed(kill)) for kill in kills)
        except LimitError:
            return None

    default = f"{count(False)} matches in {seconds(lambda: count(False)):.2f} s"
    ending = "stops at its limit" if count(True) is None else "ends"
    print(f"{label:22} 200 kills: {default}; --all {ending} after {seconds(lambda: count(True)):.2f} s")


def main() -> None:
    games = [SHARED / "game", *map(Path, sys.argv[1:2])]
    duel, ctf = SHARED / "demos/people/duel-q2dm1.mvd2", SHARED / "demos/scripted/ctf-a.mvd2"
    steep = max(growth(open_source(demo, games)) for demo in (duel, ctf)) > MOST_GROWTH
    for label, text in STARS.items():
        star(label, text)
    print(f"Target: ten times the log in {MOST_GROWTH}x the time or less.")
    sys.exit(int(steep))


if __name__ == "__main__":
    main()
