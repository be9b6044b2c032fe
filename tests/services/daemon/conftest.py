from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pytest
from crew import Crew
from daemon_rig import FRAGREEL, Rig, plain_clip
from discord_standin import DiscordStandIn
from duels import Duel
from gtv_standin import demo_messages
from waiting import until
from youtube_standin import YouTubeStandIn

from fragreel.logger.derive.deriver import derive_events
from fragreel.quake2.replay.replay import read_replay
from fragreel.services.daemon.jobs.scheduler import Scheduler
from fragreel.services.daemon.sources.folders import FolderWatch
from fragreel.services.daemon.workers.orders import Order, OrderFolder, Result
from fragreel.services.daemon.workers.tasks import result_of
from fragreel.services.output.listing import read_listing
from fragreel.services.store.jobs import Step

_readings = {}


class Bench:
    """The daemon's scheduler, ticked by hand. It is its own back end, which really reads but only pretends to film."""

    outlives_daemon = False

    def __init__(self, rig):
        self.rig, self.filmed, self.room = rig, [], 1
        self.film, self.recordings = self.pretend_to_film, {}
        self.restart()

    def restart(self):
        self.scheduler = Scheduler(self.rig.settings, self.rig.store, self, self.recordings)
        self.watch = FolderWatch(self.rig.settings, self.rig.store)
        self.watch.scan()

    def has_room(self, claimed, unclaimed):
        return claimed + unclaimed < self.room

    def offer(self, name):
        folder = OrderFolder(self.rig.data.orders / name)
        order = Order.model_validate_json(folder.order_text())
        folder.claim()
        if order.step != Step.READ:
            self.filmed.append(order)
        if result := self.read(order) if order.step == Step.READ else self.film(order):
            folder.finish(result)

    def read(self, order):
        """Several tests read the same demos, so those results are remembered."""
        content = (self.rig.data.job(order.key) / order.demo).read_bytes() if order.way == "folder" else order.key
        if content not in _readings or order.way != "folder":
            _readings[content] = result_of(order, self.rig.data, self.rig.settings)
        return _readings[content]

    def pretend_to_film(self, order):
        if not order.identity.views:
            return Result(stories=1)
        self.rig.data.films(order.key).mkdir(parents=True, exist_ok=True)
        (self.rig.data.films(order.key) / "0.mp4").write_bytes(b"video")
        return Result(stories=1, clips=(plain_clip(),))

    def tick(self):
        self.watch.scan()
        self.watch.tick()
        self.scheduler.tick()
        self.scheduler.finish_deliveries(240)

    def run_until(self, condition):
        return until(lambda: self.tick() or condition(), explain=self.rig.story)

    def settle(self):
        """Tick until nothing is left that could be done now."""
        busy = "state = 'running' OR (state = 'waiting' AND due <= (julianday('now') - 2440587.5) * 86400 + 0.01)"
        self.run_until(lambda: not self.rig.jobs(f"({busy})"))
        self.tick()
        return [job.state for job in self.rig.jobs()]


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def bench(rig):
    return Bench(rig)


@pytest.fixture
def duel(sample):
    return partial(Duel, sample)


@pytest.fixture
def really_film(rig, bench, sample):
    """Makes the bench film for real, on the sample's map. Returns the times of the kills in each job's films."""
    rig.set({"games": sample.game, "films.videos": 9, "films.style": "pov"})
    bench.restart()
    bench.film = lambda order: result_of(order, rig.data, rig.settings.profile(order.server))

    def kills():
        listings = [read_listing(rig.data.films(job.key)) for job in rig.jobs("step = 'publish'")]
        return [sorted(story.end for story in listing.highlights) for listing in listings]

    return kills


@pytest.fixture
def crew(rig, bench, duel):
    bench.film = crew = Crew(rig, bench, duel)
    return crew


@pytest.fixture
def youtube(rig):
    return rig.enter_context(YouTubeStandIn())


@pytest.fixture
def discord(rig):
    return rig.enter_context(DiscordStandIn())


@pytest.fixture(params=["embedded", "celery"])
def start_worker(request, rig, youtube, discord, sample):
    """Starts a worker, if the back end has any. Each sees the data folder at a path of its own."""
    rig.publish_to(youtube, discord)
    rig.set({"games": sample.game})
    if request.param == "embedded":
        return lambda: None
    rig.start_redis()
    (rig.root / "mounted").symlink_to(rig.data.root)
    config = rig.root / "worker.toml"
    config.write_text(f'data = "mounted"\n{rig.config.read_text()}')
    return lambda: rig.start(*FRAGREEL, "worker", "-c", config, name="worker")


@pytest.fixture(scope="session")
def demo(shared):
    """A reference demo's bytes, by its name."""
    return cache(lambda name: next((shared / "demos").glob(f"*/{name}")).read_bytes())


class Opening(NamedTuple):
    messages: list
    path: Path
    events: list


@pytest.fixture(scope="session")
def opening(sample, tmp_path_factory):
    """The first 15 seconds of the sample: as a stream, as a closed demo, and as events."""
    messages = demo_messages(sample.demo)[:150]
    path = tmp_path_factory.mktemp("opening") / "opening.mvd2"
    path.write_bytes(b"MVD2" + b"".join((len(one) - 3).to_bytes(2, "little") + one[3:] for one in messages) + b"\0\0")
    return Opening(messages, path, derive_events(read_replay(path)))


@pytest.fixture
def fixtures():
    return Path(__file__).parent / "fixtures"
