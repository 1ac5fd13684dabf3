import pytest

from backnumber.formats.rejections import RejectedRecord
from fuzz.targets import TARGETS


def contains_rejection(result):
    if isinstance(result, RejectedRecord):
        return True
    return isinstance(result, list | tuple) and any(map(contains_rejection, result))


@pytest.mark.parametrize("name", TARGETS)
def test_target_unmodified_seed_is_accepted(name):
    for seed in TARGETS[name].seeds:
        result = TARGETS[name].read(seed)
        assert result != []
        assert not contains_rejection(result)
