"""A generated title's issues, as dates, images and files."""

import io
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from random import Random

from PIL import Image

from backnumber.synthetic.files import write_if_absent
from backnumber.synthetic.front_page import draw_front_page
from backnumber.synthetic.parameters import SampleTitle
from backnumber.synthetic.scanning import get_sheet_height, simulate_scan


def list_issue_dates(title: SampleTitle, issues_per_year: int) -> list[date]:
    """Days spread evenly over each year, except those in gaps. 365 or more gives every day."""
    days = []
    for year in range(title.start.year, title.end.year + 1):
        days_in_year = date(year, 12, 31).timetuple().tm_yday
        count = days_in_year if issues_per_year >= 365 else issues_per_year
        days += [
            date(year, 1, 1) + timedelta((index + 0.5) * days_in_year // count)
            for index in range(count)
        ]
    return [
        day
        for day in days
        if title.start <= day <= title.end
        and not any(first <= day <= last for first, last in title.gaps)
    ]


def render_page(title: SampleTitle, day: date, height: int = 560) -> Image.Image:
    """The day's scanned front page, in grey, `height` times its scanner's `size` pixels high."""
    random = Random(f"{title.name} {day}")
    scanner = title.get_scanner(day)
    ink = draw_front_page(title.get_design(day), get_sheet_height(scanner, height), random)
    return Image.fromarray(simulate_scan(ink, scanner, height, random))


def write_issues(
    directory: Path, title: SampleTitle, days: Sequence[date], height: int = 560
) -> None:
    """Write `directory/JDG/JDG-1900-01-02-a-p0001.jpg` and so on. Existing files are kept."""
    for day in days:
        path = directory / title.name / f"{title.name}-{day}-a-p0001.jpg"
        write_if_absent(path, partial(_encode_jpeg, title, day, height))


def _encode_jpeg(title: SampleTitle, day: date, height: int) -> bytes:
    render_page(title, day, height).save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
