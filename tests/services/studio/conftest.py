import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from duels import Duel
from waiting import until

from fragreel.services.pipeline.cuts.cutfile import read_cut
from fragreel.services.pipeline.frags.index import DemoIndex
from fragreel.services.studio.serving import StudioOptions, open_studio_server


@dataclass
class RunningStudio:
    address: str
    cut: Path
    client: httpx.Client

    def get(self, path, **query):
        return self.client.get(f"/api/{path}", params=query)

    def post(self, path, body):
        return self.client.post(f"/api/{path}", json=body)

    def save(self, cut, revision=None):
        revision = self.get("cut").json()["revision"] if revision is None else revision
        return self.client.put("/api/cut", json={"revision": revision, "cut": cut})

    def saved(self):
        return read_cut(self.cut).cut if self.cut.exists() else None


@contextmanager
def _running(demos, cut, games, **more):
    with open_studio_server(StudioOptions(demos, cut, cut.parent / "out", games, port=0, **more)) as studio:
        (thread := threading.Thread(target=studio.run)).start()
        try:
            until(lambda: studio.server.started)
            with httpx.Client(base_url=studio.address, trust_env=False, timeout=240) as client:
                yield RunningStudio(studio.address, cut, client)
        finally:
            studio.server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def running_studio():
    return _running


@pytest.fixture(scope="session")
def duels(sample, tmp_path_factory):
    """A folder with two short duels, indexed already. Treat it as read-only."""
    folder = tmp_path_factory.mktemp("duels")
    (folder / "first.mvd2").write_bytes(Duel(sample, [2, 5], 7, seed=1).demo())
    (folder / "second.mvd2").write_bytes(Duel(sample, [2], 4, seed=2, names=("<img src=x>", "Bo")).demo())
    DemoIndex(sorted(folder.iterdir()), [sample.game], with_stories=True).read_rest()
    return folder


@pytest.fixture
def start(duels, sample, tmp_path):
    """Starts a studio on the duels and any more, with its cut in a folder of its own."""
    (home := tmp_path / "work").mkdir()
    with ExitStack() as stack:
        yield lambda *more: stack.enter_context(_running([duels, *more], home / "mine.cut.toml", [sample.game]))


@pytest.fixture
def clip(duels):
    return {"demo": str(duels / "first.mvd2"), "player": "Ana", "from": 1.0, "to": 2.5}
