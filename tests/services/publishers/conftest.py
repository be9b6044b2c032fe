import random

import pytest

from fragreel.services.publishers.base import Video


class MemoryReceipts(dict):
    def get(self, item):
        return super().get(item, {})

    def put(self, item, receipt):
        self[item] = dict(receipt)


@pytest.fixture
def receipts():
    return MemoryReceipts()


@pytest.fixture
def video(tmp_path):
    def make(key="a-1", size=1000, title="Ana takes it home", duration=21.4, **more):
        path = tmp_path / f"{key}.mp4"
        path.write_bytes(random.Random(key).randbytes(size))
        return Video(key, path, title, duration, **more)

    return make
