"""Generated inputs with known answers. Each `write_…` fills a directory for `get_input`."""

import io
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from functools import partial
from itertools import groupby, pairwise
from random import Random

from backnumber.synthetic import JDG, render_page
from tests.generators.news_days import write_news_days, write_news_tables
from tests.generators.overview_collection import write_overview_collection
from tests.generators.random_titles import generate_title

FIRST_SCAN, FIRST_NEWS = date(1800, 1, 1), date(2000, 1, 1)
PAGES_PER_DAY, ROWS_PER_DAY, STORIES_PER_DAY = 300, 100, 30
SCAN_KINDS = ("jp2", "jpg", "tif", "pdf")
# The JPEG 2000 profile of the US National Digital Newspaper Program.
_NDNP = {
    "irreversible": True,
    "tile_size": (1024, 1024),
    "num_resolutions": 7,
    "progression": "RLCP",
    "quality_layers": [8 * 1.19**layer for layer in range(24, -1, -1)],
}
_SAVE_OPTIONS = {
    "jp2": {"format": "JPEG2000", **_NDNP},
    "jpg": {"format": "JPEG", "quality": 85},
    "tif": {"format": "TIFF", "compression": "group4"},
    "pdf": {"format": "PDF", "resolution": 300, "quality": 85},
    "png": {"format": "PNG", "compress_level": 1},
    "webp": {"format": "WEBP", "method": 0},
}
_POOL_PAGES = 24  # for each design and scanner; far below ext4's 65,000 links to a file


def get_scan_kind(path):
    extension = path.suffix[1:].lower()
    return {"jpeg": "jpg", "tiff": "tif"}.get(extension, extension)


def list_days(first, count):
    return [first + timedelta(index) for index in range(count)]


def encode_scan(kind, height, month=1):
    page = render_page(JDG, date(1920, month, 1), height)
    page = page.resize((height * 2 // 3, height))
    if kind == "tif":
        page = page.point(lambda grey: 255 * (grey > 140), "1")
    page.save(file := io.BytesIO(), **_SAVE_OPTIONS[kind])
    return file.getvalue()


def write_pool(directory, kind, height):
    for index, data in enumerate(_map_in_processes(partial(encode_scan, kind, height), (1, 2))):
        (directory / f"{index}.{kind}").write_bytes(data)


def generate_titles(count):
    end = FIRST_SCAN.replace(FIRST_SCAN.year + 200) - timedelta(1)
    return [generate_title(900 + seed, FIRST_SCAN, end, 6, 4) for seed in range(count)]


def write_small_scans(directory, count, days, height):
    """Daily titles as hard links in `scans/`. Returns each era's title and first day."""
    _map_in_processes(partial(_write_title, directory, days, height), generate_titles(count))
    end = FIRST_SCAN + timedelta(days)
    return {
        (title.name, str(day))
        for title in generate_titles(count)
        for day, _ in title.designs
        if day < end
    }


def get_scan_path(directory, title, day):
    return f"{directory}/scans/{title.name}/{day.year}/{title.name}-{day}-a-p0001.jpg"


def _write_title(directory, days, height, title):
    end, random = FIRST_SCAN + timedelta(days), Random(title.name)
    changes = {day for day, _ in (*title.designs, *title.scanners) if day < end}
    for year in range(FIRST_SCAN.year, (end - timedelta(1)).year + 1):
        (directory / "scans" / title.name / str(year)).mkdir(parents=True)
    for first, next_change in pairwise(sorted({*changes, end})):
        segment_days, pool = list_days(first, (next_change - first).days), []
        for day in segment_days[:_POOL_PAGES]:
            pool.append(get_scan_path(directory, title, day))
            render_page(title, day, height).save(pool[-1], quality=80)
        for day in segment_days[_POOL_PAGES:]:
            os.link(random.choice(pool), get_scan_path(directory, title, day))


def write_pages(directory, days):
    """Saved HTML. Returns the true links."""
    write = partial(
        write_news_days, directory, article_count=PAGES_PER_DAY, story_count=STORIES_PER_DAY
    )
    return _collect_links(_map_in_processes(write, [[day] for day in list_days(FIRST_NEWS, days)]))


def write_tables(directory, days):
    """Parquet files of a month each. Returns the true links."""
    write = partial(
        write_news_tables, directory, article_count=ROWS_PER_DAY, story_count=STORIES_PER_DAY
    )
    months = groupby(list_days(FIRST_NEWS, days), lambda day: day.replace(day=1))
    return _collect_links(_map_in_processes(write, [list(month_days) for _, month_days in months]))


def get_news_locations(location):
    return {name: f"{location}/{name}" for name in ("newscasts", "papers")}


def compute_link_f1(expected_links, rows):
    actual_links = {
        (row["date"], row["story_id"], row["article_id"]) for row in rows if row["article_id"]
    }
    return 2 * len(actual_links & expected_links) / (len(actual_links) + len(expected_links))


def write_collection(directory, subjects, sources):
    write_overview_collection(directory, subjects, sources)


def _collect_links(expected_links):
    return {
        (str(day), story, article)
        for part in expected_links
        for (day, story), article in part.items()
        if article
    }


def _map_in_processes(function, items):
    # A fork may hang once OpenCV or libvips has started threads.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(function, items))
