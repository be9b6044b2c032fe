"""The daemon dies just before and just after each commit of a recap, a new take, a request and a weekly reel."""

import threading
import time
import traceback
from contextlib import suppress
from datetime import UTC, datetime

from fragreel.services.daemon.jobs.takedown import remove_clips
from fragreel.services.store.database import Database
from fragreel.services.store.requests import RequestLimits


class Death(BaseException):
    pass


def test_nothing_is_lost_and_nothing_is_posted_twice(rig, bench, crew, discord, monkeypatch):
    places, dead, commit, tick = set(), threading.Event(), Database._commit, bench.tick

    def die_once(side):
        frames = [
            (one.name, one.lineno)
            for one in traceback.extract_stack()
            if "/daemon/jobs/" in one.filename or "/publishers/" in one.filename
        ]
        place, names = (side, *frames), {name for name, _ in frames}
        # A death within a new post leaves it unconfirmed. That is reported, and has its own test.
        if names & {"tick", "_deliver", "_take_down"} and place not in places and "_post" not in names:
            places.add(place)
            dead.set()
            raise Death

    def tick_or_restart():
        with suppress(Death):
            tick()
        bench.scheduler.finish_deliveries(240)
        if dead.is_set():
            dead.clear()
            bench.restart()

    def settle():
        bench.run_until(lambda: rig.jobs() and not rig.jobs("(state != 'done' OR takedowns)"))

    monkeypatch.setattr(Database, "_commit", lambda self: (die_once("before"), commit(self), die_once("after")))
    monkeypatch.setattr(threading, "excepthook", lambda _: None)
    bench.tick, crew.has_recap = tick_or_restart, True
    rig.set({"discord.webhook": discord.webhook, "requests.enabled": True})
    bench.restart()
    crew.arrive()
    settle()
    assert [post["files"] for post in discord.messages] == [[b"First.mp4", b"Second.mp4", b"recap/Recap.mp4"]]

    crew.stories = {"Retitled": 3.0, "New": 4.0, "Unwanted": 1.0}
    rig.run("jobs", "refilm", 1)
    rig.store.requests.ask(1, 1, "someone", RequestLimits(1, 1, 1))
    settle()
    remove_clips(rig.store, [f"{rig.jobs()[0].key}-5"])
    settle()
    rig.store.database.change("UPDATE clips SET played = played - 7200")
    rig.set({"weekly.at": f"{datetime.fromtimestamp(time.time() - 3600, UTC):%A %H:%M}", "weekly.timezone": "UTC"})
    bench.restart()
    bench.run_until(lambda: rig.jobs("way = 'weekly'"))
    settle()
    match, weekly = (post["files"] for post in discord.messages)
    assert sorted(match) == [b"Second.mp4", b"take-2/New.mp4", b"take-2/Recap.mp4", b"take-2/Retitled.mp4"]
    assert len(weekly) == 1
    assert (len(rig.shown()), len(rig.jobs()), rig.store.requests.of_match(1)[0].state) == (6, 3, "done")
    died_in = {name for _, *frames in places for name, _ in frames}
    assert died_in >= {"_revise", "_take_films", "take_down", "follow_requests", "queue_weekly_reels", "deliver"}
