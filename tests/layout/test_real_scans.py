import json

import pytest

from archives import get_page_statuses

SERIES = {
    "nzz-1780-1850": ("", {2}),
    "time-1923-1930": ("dates.csv", {1}),
    "evening-star": ("", {6, 7, 8}),
}


@pytest.mark.parametrize("name", SERIES)
def test_eras_real_scans_match_known_redesigns(run_layout_job, real_data_directory, tmp_path, name):
    listing, columns = SERIES[name]
    eras = run_layout_job(real_data_directory / "layout" / name / listing, tmp_path).eras
    truth = json.loads((real_data_directory / f"layout/truth/{name}.json").read_text())
    starts = [str(start) for start in eras["start"].to_pylist()[1:]]

    def count_matched(windows):
        return sum(any(first <= start <= last for start in starts) for first, last in windows)

    detected_count = len(starts) - count_matched(truth["tolerated"])
    assert 2 * count_matched(truth["changes"]) / (detected_count + len(truth["changes"])) >= 0.85
    assert set(eras["columns"].to_pylist()) == columns


def test_eras_lower_count_keeps_strongest_boundaries(run_layout_job, real_data_directory, tmp_path):
    scans = real_data_directory / "layout/nzz-1780-1850"
    eras = sorted(
        run_layout_job(scans, tmp_path).eras.to_pylist()[1:], key=lambda era: -era["strength"]
    )
    starts = run_layout_job(scans, tmp_path, eras=3).eras["start"].to_pylist()[1:]
    assert set(starts) < {era["start"] for era in eras[:3]}


def test_layout_mixed_formats_uses_each_front_page_once(
    run_layout_job, real_data_directory, tmp_path
):
    result = run_layout_job(
        real_data_directory / "layout/formats/tiff_batch", tmp_path / "bent hairline gutters"
    )
    assert result.eras["columns"].to_pylist() == [7]
    file_statuses = get_page_statuses(
        run_layout_job(real_data_directory / "layout/formats", tmp_path / "all")
    )
    assert "unreadable" not in file_statuses.values()
    assert sorted(name for name, status in file_statuses.items() if status == "used") == [
        "0003_nzz_17820515_0_0_a1_p1_1.tif",
        "0024_nzz_18030322_0_0_a1_p1_1.tif",
        "1292.jp2",
        "1856050301.pdf",
        "page1.tiff",
        "sn00063609-19091231.jp2",
    ]
