from itertools import islice

import pytest
from fuzzing import TARGETS, outcomes, targets


@pytest.fixture(scope="module")
def prepared(sample, tmp_path_factory):
    return targets(sample, tmp_path_factory.mktemp("fuzz"))


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(prepared, name):
    target = prepared[name]
    for seed in target.seeds[:5]:
        target.read(seed)
    accepted = list(islice(outcomes(target), 50))
    assert any(accepted), "the damage is too heavy to get past the first check"
