import pytest

from backnumber.align.algorithms.zone_inference import infer_zones, list_offsets

WINTER, SUMMER = "2021-01-15", "2021-07-15"


def infer_offsets(rows, days):
    zone = infer_zones([{"offsets": {"": rows}}], {"": days}).get("")
    return zone and [list_offsets(zone, day)[0] for day in days]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["2020-01-10", -300, 1], ["2020-07-10", -240, 1]], [-300, -240]),
        ([["2020-01-10", 660, 1], ["2020-07-10", 600, 1]], [660, 600]),
        ([["2020-01-10", -300, 1], ["2020-07-10", -300, 1]], [-300, -300]),
        ([["2020-07-10", 60, 1]], [0, 60]),
        ([["2020-07-10", 540, 1]], [540, 540]),
        ([["2020-07-10", 540, 9], ["2020-07-10", -240, 1]], [540, 540]),
        ([["2020-07-10", 540, 3], ["2020-07-10", -240, 1]], None),
        ([["2020-07-10", 60, 1], ["2020-07-10", 120, 1]], None),
        ([], None),
    ],
)
def test_infer_zones_stated_offsets_give_offset_by_season(rows, expected):
    assert infer_offsets(rows, [WINTER, SUMMER]) == expected


def test_infer_zones_mixed_source_uses_each_publishers_offsets():
    summaries = [
        {"offsets": {"east": [[WINTER, 540, 1]]}},
        {"offsets": {"west": [[WINTER, -480, 1]]}},
    ]
    zones = infer_zones(summaries, {key: [WINTER] for key in ["east", "west", "other"]})
    offsets = {publisher: list_offsets(zone, WINTER) for publisher, zone in zones.items()}
    assert offsets == {"east": (540,), "west": (-480,)}
