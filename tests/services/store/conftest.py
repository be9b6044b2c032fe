import pytest
from gallery_club import Club


@pytest.fixture
def rig(tmp_path):
    with Club(tmp_path) as rig:
        yield rig
