from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from backnumber.synthetic import GDL, JDG, Scanner, list_issue_dates, render_page, write_issues

DAY = date(1975, 3, 4)


def downscale_page(page):
    return np.asarray(page.resize((35, 50), Image.Resampling.BOX), float)


def test_issue_dates_daily_returns_every_day_outside_gaps():
    gap_days = sum((last - first).days + 1 for first, last in JDG.gaps)
    assert len(set(list_issue_dates(JDG, 365))) == (JDG.end - JDG.start).days + 1 - gap_days


def test_issue_dates_twelve_per_year_returns_one_per_month():
    assert [day.month for day in list_issue_dates(GDL, 12) if day.year == 1904] == list(
        range(1, 13)
    )


def test_render_page_same_title_and_day_is_deterministic():
    first = render_page(JDG, DAY).tobytes()
    assert render_page(JDG, date(1975, 3, 5)).tobytes() != first
    assert render_page(replace(JDG, name="OTHER"), DAY).tobytes() != first
    assert render_page(JDG, DAY).tobytes() == first


@pytest.mark.parametrize("height", [200, 333, 2400])
def test_render_page_any_height_has_same_content(height):
    page = render_page(JDG, DAY, height)
    assert (page.mode, page.height) == ("L", height)
    assert (
        np.corrcoef(downscale_page(page).ravel(), downscale_page(render_page(JDG, DAY)).ravel())[
            0, 1
        ]
        > 0.9
    )


def test_render_page_large_bitonal_has_two_tones():
    title = replace(JDG, scanners=((JDG.start, Scanner(bitonal=True)),))
    assert set(np.unique(render_page(title, DAY, 1500))) == {0, 255}


def test_write_issues_existing_file_is_kept(tmp_path):
    path = tmp_path / "JDG" / "JDG-1975-03-04-a-p0001.jpg"
    write_issues(tmp_path, JDG, [DAY])
    with Image.open(path) as page:
        assert (page.format, page.height) == ("JPEG", 560)
    path.write_bytes(b"kept")
    write_issues(tmp_path, JDG, [DAY])
    assert path.read_bytes() == b"kept"


def test_write_issues_interrupted_leaves_no_file(tmp_path, monkeypatch):
    def write_and_interrupt(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", write_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_issues(tmp_path, JDG, [DAY])
    assert not list((tmp_path / "JDG").iterdir())
