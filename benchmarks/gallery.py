"""The gallery's pages and the daemon's own work, with 5,000 clips and with 50,000.

usage: python benchmarks/gallery.py [STOCK_GAME_FOLDER]

Times are CPU milliseconds, the least of five, with no network. No game folder is used, and no page is cached.
The exit status is 1 if a page takes more than 100 ms.
"""

import asyncio
import random
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx

from fragreel.services.base.names import stem
from fragreel.services.daemon.jobs.admission import known_on
from fragreel.services.daemon.jobs.consent import apply_opt_outs
from fragreel.services.daemon.jobs.scheduler import Scheduler
from fragreel.services.daemon.matches.identity import Coverage, Identity, Mark, paths_text
from fragreel.services.daemon.workers.backends import EmbeddedBackend
from fragreel.services.gallery.app import gallery_app

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/support"))

from daemon_rig import Rig
from match_records import add_match, free_for_all, story_of

SIZES = (5_000, 50_000)
MOST_MILLISECONDS = 100
CLIPS_A_MATCH, KILLS_A_MATCH, PLAYERS_A_MATCH, MATCHES_A_DAY = 4, 100, 8, 35
PLAYERS = [f"{tag}player{number}" for number in range(2000) for tag in ("", "[clan]")[: 1 + (number % 5 == 4)]]
REGULARS = [1 / (place + 2) for place in range(len(PLAYERS))]  # The first is in two matches of five.
DESCRIPTION = "A hard shot from across the map, at a player who was in the air at the time."
PAGES = (
    *("/", "/?page=150", "/?server=ctf&map=q2dm1&mod=mod1", "/matches/9", "/clips/m9-1"),
    *("/stories", "/stories?sort=best", "/stories?sort=best&page=2000", "/stories?kind=kind3&map=q2dm1&sort=best"),
    *("/stories?q=player0", "/stories?q=player17+rail", "/stories?q=player0+player1&server=ctf&sort=best"),
    *("/stories?q=rail&sort=best", "/stories?q=nowhere", "/stories?q=%23kind3"),
    *("/players", "/players?q=play", "/players/1", "/players/1?sort=new"),
    *("/leaderboard", "/leaderboard?period=month", "/leaderboard?period=all", "/leaderboard?period=all&by=plays"),
    *("/leaderboard?period=all&server=ctf", "/metrics"),
)


def match_of(chance: random.Random, players: list[str]) -> Identity:
    times = sorted(round(chance.uniform(0, 600), 1) for _ in range(KILLS_A_MATCH))
    paths = paths_text([[(chance.uniform(-2000, 2000),) * 3] * 3] * 2)
    marks = tuple(Mark(time, "\t".join(("kill", *chance.sample(players, 2))), paths) for time in times)
    return Identity(map="q2dm1", marks=marks, start=0, duration=600, whole=True, views=Coverage.EVERYONE)


def fill(rig: Rig, clips: int, chance: random.Random) -> None:
    store, matches = rig.store, clips // CLIPS_A_MATCH
    with store.transaction():
        store.players.ids(PLAYERS)
        for number in range(matches):
            drawn = chance.choices(PLAYERS, REGULARS, k=3 * PLAYERS_A_MATCH)
            players = list({stem(name): name for name in drawn}.values())[:PLAYERS_A_MATCH]
            record = free_for_all([chance.sample(players, 2) for _ in range(KILLS_A_MATCH)], f"mod{number % 3}")
            stories = [
                story_of(frag, score=chance.random(), pattern=f"kind{chance.randrange(30)}", description=DESCRIPTION)
                for frag in chance.sample(record.frags, CLIPS_A_MATCH)
            ]
            add_match(
                *(store, f"m{number}", record, stories),
                server=chance.choice(("ctf", "duel")),
                map=f"q2dm{number % 8 + 1}",
                played=time.time() - (matches - number) * 86_400 / MATCHES_A_DAY,
                identity=match_of(chance, players).model_dump_json(),
                bytes=1,
            )


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) * 1000


def measured(clips: int) -> dict[str, float]:
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as scratch, Rig(Path(scratch)) as rig, closing(asyncio.Runner()) as runner:
        rig.set({"requests.enabled": True}, {"name": "ctf"}, {"name": "duel"})
        fill(rig, clips, chance)
        app = httpx.ASGITransport(gallery_app(rig.settings, rig.store, requests=rig.store.requests))
        client = httpx.AsyncClient(transport=app, base_url="http://127.0.0.1")
        work = {path: partial(lambda path: runner.run(client.get(path)).raise_for_status(), path) for path in PAGES}
        new = match_of(chance, PLAYERS[:6])
        work["knowing a new match"] = lambda: [new.same_match(one.identity) for one in known_on(rig.store, new.map)]
        work["an idle tick"] = Scheduler(rig.settings, rig.store, EmbeddedBackend(rig.settings)).tick
        work["opt-outs, at start"] = partial(apply_opt_outs, rig.settings, rig.store)
        return {name: milliseconds(one) for name, one in work.items()}


def main() -> None:
    small, large = map(measured, SIZES)
    print(f"{'':56}{SIZES[0]:>8,}{SIZES[1]:>8,}   ratio")
    for name in small:
        print(f"{name:56}{small[name]:8.1f}{large[name]:8.1f}{large[name] / small[name]:8.1f}")
    sys.exit(max(large[path] for path in PAGES) > MOST_MILLISECONDS)


if __name__ == "__main__":
    main()
