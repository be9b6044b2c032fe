"""Many servers stream a real CTF match at once to one `fragreel serve`, which derives, journals and matches it all.

usage: python benchmarks/live_servers.py [STOCK_GAME_FOLDER] [--servers 50] [--speed 1] [--socket]

The streams start together, so every match is at its largest at the same time. Nothing is rendered, so no game folder
is used. With --socket, the servers send XML instead of GTV. It reads /proc, so it needs Linux.
The exit status is 1 if an event is lost or the daemon needs 500 MB.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from fragreel.core.events import Event
from fragreel.logger.derive.deriver import Deriver
from fragreel.logger.dispatcher.client import send_events
from fragreel.logger.dispatcher.wire import Hello
from fragreel.quake2.replay.replay import read_replay
from fragreel.quake2.state.frames import TICK
from fragreel.services.daemon.matches.logged import read_journal
from fragreel.services.pipeline.sources import open_source

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/support"))

from daemon_rig import FRAGREEL, Rig  # noqa: E402
from gtv_standin import DATA, GtvStandIn, demo_messages, message  # noqa: E402

SHARED = ROOT.parent / "shared"
DEMO = SHARED / "demos/scripted/ctf-a.mvd2"
TARGET_MEGABYTES = 500


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def offer_streams(rig: Rig, count: int, speed: float) -> list[Event]:
    """Returns the events that each stream should give."""
    script, deriver = [*demo_messages(DEMO), message(DATA)], Deriver()
    servers = [rig.enter_context(GtvStandIn(script, pace=TICK / speed)) for _ in range(count)]
    rig.set({}, *({"name": f"server {number}", "gtv": server.address} for number, server in enumerate(servers)))
    return [event for frame in read_replay(DEMO).frames() for event in deriver.feed(frame)]


def send_logs(rig: Rig, events: list[Event], count: int, speed: float) -> None:
    for _ in range(count):
        outcomes = send_events(rig.settings.socket.listen, Hello(), events, speed)
        threading.Thread(target=list, args=(outcomes,), daemon=True).start()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stock", nargs="?")
    parser.add_argument("--servers", type=int, default=50)
    parser.add_argument("--speed", type=float, default=1.0, help="times the match's own pace")
    parser.add_argument("--socket", action="store_true")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, Rig(Path(scratch)) as rig:
        rig.set({"patterns": [], "jobs.quiet_seconds": 9999, "jobs.settle_seconds": 9999})
        if given.socket:
            expected = list(open_source(DEMO, [SHARED / "game"]).events)
        else:
            expected = offer_streams(rig, given.servers, given.speed)
        daemon = rig.start(*FRAGREEL, "serve")
        rig.until(rig.is_healthy)
        start, busy, answers = time.monotonic(), cpu_seconds(daemon.pid), []
        if given.socket:
            send_logs(rig, expected, given.servers, given.speed)
        length = expected[-1].timestamp / given.speed
        while len(rig.jobs()) < given.servers and time.monotonic() - start < 20 * length + 600:
            answers.append(rig.get("/").elapsed.total_seconds())
            time.sleep(1)
        seconds, busy, megabytes = time.monotonic() - start, cpu_seconds(daemon.pid) - busy, peak_megabytes(daemon.pid)
        journals = (read_journal(rig.data.job(job.key)) for job in rig.jobs())
        pairs = (pair for journal in journals for pair in zip(journal, expected, strict=False))
        kept = sum(ours.flat().items() >= theirs.flat().items() for ours, theirs in pairs)  # hindsight adds fields

    lost = given.servers * len(expected) - kept
    print(f"{given.servers} servers by {'socket' if given.socket else 'GTV'}, at {given.speed:g} times the real pace")
    print(f"events journalled     {kept:,}; lost {lost}")
    print(f"peak memory           {megabytes:.0f} MB (target: under {TARGET_MEGABYTES})")
    print(f"CPU                   {busy:.1f} s: {busy / expected[-1].timestamp:.0%} of one core at the real pace")
    print(f"last match handed on  {max(seconds - length, 0):.0f} s after it ended")
    print(
        f"gallery meanwhile     {statistics.median(answers) * 1000:.0f} ms median, {max(answers) * 1000:.0f} ms worst"
    )
    return int(lost > 0 or megabytes >= TARGET_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
