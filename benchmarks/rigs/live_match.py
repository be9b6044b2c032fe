"""A real `fragreel serve` with default settings, between stand-ins for a game server and for Discord, on loopback."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from fragreel.quake2.state.frames import TICK
from fragreel.services.pipeline.sources import open_source

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/support"))

from daemon_rig import Rig  # noqa: E402
from discord_standin import DiscordStandIn  # noqa: E402
from gtv_standin import DATA, GtvStandIn, demo_messages, message  # noqa: E402
from waiting import free_port, until  # noqa: E402

DEMO = ROOT.parent / "shared/demos/scripted/ctf-a.mvd2"
HASTE, UNHURRIED_SECONDS = 25, 3.0
"""The match is streamed so many times too fast, until just before its end. The intermission has its own pace."""
PATIENCE = 1800.0


class Posts(NamedTuple):
    """Seconds from the match's end to each post or edit, and to each line of the job's history."""

    delays: list[float]
    history: list[tuple[float, str]]
    videos: int


def _script(game: Path, at_end: Callable[[], None]) -> Iterator[object]:
    source, messages = open_source(DEMO, [game]), demo_messages(DEMO)
    assert source.replay
    end = next(event.timestamp for event in source.events if event.type == "endgame")
    last = len(messages) - 1 - round((source.replay.duration - end) / TICK)
    for number, sent in enumerate(messages):
        yield partial(time.sleep, TICK if number > last - UNHURRIED_SECONDS / TICK else TICK / HASTE)
        yield from (at_end, sent) if number == last else (sent,)
    yield message(DATA)


def posts_after_a_match(game: Path) -> Posts:
    ends, times = list[float](), list[float]()

    def timed(answer: Callable[[Any], object], request: Any) -> object:
        times.append(time.time())
        return answer(request)

    with tempfile.TemporaryDirectory() as scratch, Rig(Path(scratch)) as rig:
        server = rig.enter_context(GtvStandIn(list(_script(game, lambda: ends.append(time.time())))))
        discord = rig.enter_context(DiscordStandIn())
        discord.post, discord.patch = partial(timed, discord.post), partial(timed, discord.patch)
        settings = {"games": str(game.resolve()), "discord.webhook": discord.webhook}
        settings |= {"gallery.listen": free_port(), "socket.listen": free_port()}
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
        rig.config.write_text("\n".join([*lines, "[[server]]", 'name = "ctf"', f'gtv = "{server.address}"']))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FRAGREEL_")}
        daemon = rig.start(sys.executable, "-m", "fragreel", "serve", env=environment)

        def is_over() -> bool:
            time.sleep(1)
            return daemon.poll() is not None or bool(ends and rig.jobs("state IN ('done', 'failed')"))

        until(is_over, PATIENCE, rig.story)
        if not times or not (jobs := rig.jobs("state = 'done'")):
            raise SystemExit(rig.story())
        history = [(at - ends[0], text) for at, text in rig.store.jobs.history(jobs[0])]
        return Posts([at - ends[0] for at in times], history, sum(len(post["files"]) for post in discord.messages))
