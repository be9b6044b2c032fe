import gc
import os
import pickle
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from fragreel.__main__ import OBJECTS_BETWEEN_COLLECTIONS

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Left out of `make quick`, as are the tests that need ../shared. They start first, in this order, so that neither
# worker is left with a long file at the end.
SLOW = (
    "services/studio/",
    "test_wheel.py",
    "services/daemon/test_killed_renders.py",
    "services/daemon/test_backends.py",
    "services/daemon/test_crashes.py",
    "services/daemon/test_filmed_once.py",
    "services/daemon/test_deployment.py",
    "services/cli/test_filming_commands.py",
    "discourse/editor/",
    "services/daemon/",
    "services/pipeline/cuts/",
    "services/pipeline/recap/",
    "services/pipeline/filming/",
    "services/pipeline/test_planning.py",
    "services/publishers/",
    "services/gallery/test_browser.py",
    "renderer/test_films.py",
    "renderer/picture/test_painter.py",
    "matcher/runtime/test_against_brute_force.py",
    "quake2/test_limits.py",
)

# As the command does for itself.
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keeps the tests out of the user's cache folder."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def _compiled_tracing():
    """Otherwise whichever test comes first would be told that it is being compiled."""
    from fragreel.quake2.assets.tracing import _kernels

    _kernels()


def _slow_rank(item):
    name = item.nodeid.removeprefix("tests/")
    return next((rank for rank, prefix in enumerate(SLOW) if name.startswith(prefix)), len(SLOW))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=_slow_rank)
    for item in items:
        if _slow_rank(item) < len(SLOW) or "shared" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout."""
    if not SHARED.is_dir():
        reason = "../shared, which holds the reference demos and maps, is absent"
        pytest.fail(reason) if os.environ.get("FRAGREEL_REQUIRE_SHARED") == "1" else pytest.skip(reason)
    return SHARED


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The built-in match: `.demo` and `.game` are paths. Treat the files as read-only."""
    from fragreel.sample import write_sample

    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root  # one worker writes it for all
    with FileLock(root / "sample.lock"):
        if not (written := root / "sample.pickle").exists():
            written.write_bytes(pickle.dumps(write_sample(root / "sample")))
    return pickle.loads(written.read_bytes())


@pytest.fixture(scope="session")
def sample_source(sample):
    """The built-in match, read once."""
    from fragreel.services.pipeline.sources import open_source

    return open_source(sample.demo, [sample.game])
