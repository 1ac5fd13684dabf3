"""Time building, opening and searching the site of a large store: python -m benchmarks.site"""

import argparse
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

from playwright.sync_api import sync_playwright

from backnumber.synthetic import list_issue_dates, write_issues
from benchmarks import jobs
from benchmarks.commands import remove_site
from tests.generators.news_days import write_news_tables
from tests.generators.random_titles import generate_title

FIRST_DAY, STORIES = date(2010, 1, 1), 30
QUERIES = {"common": "事業", "rare": "霜峰市 鯨浜交通", "absent": "鯨肉"}


def time_command(*arguments):
    return jobs.run_backnumber(*arguments).seconds


def time_align(directory):
    news = [f"--{name}={directory}/news/{name}" for name in ("newscasts", "papers")]
    return time_command("align", *news, "--out", directory / "store")


def build_store(directory, days, articles):
    title = generate_title(77, date(1800, 1, 1), date(1999, 12, 31), 9, 6)
    with ProcessPoolExecutor() as pool:
        futures = [
            pool.submit(write_issues, directory / "scans", title, list_issue_dates(title, 12))
        ]
        futures += [
            pool.submit(write_news_tables, directory / "news", list(month_days), articles, STORIES)
            for _, month_days in groupby(days, lambda day: day.replace(day=1))
        ]
    for future in futures:
        future.result()
    time_command("layout", directory / "scans", "--out", directory / "store")
    time_align(directory)


def read_mtimes(site):
    return {path: path.stat().st_mtime_ns for path in site.rglob("*.*")}


def time_pages(site):
    day = max(site.glob("newscasts/*/????-??-??.html"), key=lambda path: path.stat().st_size)
    pages = {
        "Home": ("index.html", "h1"),
        "The title": (next(site.glob("layout/*/index.html")), ".chosen"),
        "Calendar": (day.with_name("index.html"), ".months"),
        "The largest day": (day, ".pair"),
        "Its papers": (day.with_stem(f"{day.stem}-papers"), ".printed"),
        "Review of all years, to its first story": ("newscasts/review.html", ".candidate"),
    } | {
        f"Search, {name} words": (f"search/index.html?q={query}", "#status:has-text('result')")
        for name, query in QUERIES.items()
    }
    with sync_playwright() as playwright:
        offline_flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=offline_flags
        )
        for name, (url, selector) in pages.items():
            page = browser.new_page()
            started = time.perf_counter()
            page.goto(f"file://{site / url}")
            while not page.locator(selector).count():
                time.sleep(0.01)
            print(f"| {name} | {time.perf_counter() - started:.2f} |", flush=True)
            page.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=3652)
    parser.add_argument("--articles", type=int, default=100, help="A day.")
    parser.add_argument("--keep", type=Path, help="A directory to keep the store in, and to reuse.")
    options = parser.parse_args()
    days = [FIRST_DAY + timedelta(index) for index in range(options.days)]
    with tempfile.TemporaryDirectory() as temporary:
        directory = (options.keep or Path(temporary)).resolve()
        store, site = directory / "store", directory / "store/site"
        if not store.exists():
            build_store(directory, days, options.articles)
        remove_site(store)
        print("| What | Seconds |\n|---|---|")
        print(f"| Building the site | {time_command('site', store):.1f} |", flush=True)
        print(f"| The same again | {time_command('site', store):.1f} |")
        before = read_mtimes(site)
        last = date.fromisoformat(max(site.glob("newscasts/*/????-??-??.html")).stem)
        write_news_tables(directory / "news", [last + timedelta(1)], options.articles, STORIES)
        seconds, after = time_align(directory), read_mtimes(site)
        written = f"{len(after.items() - before.items())} of {len(after):,} files"
        print(f"| `align` of a new day, which writes {written} | {seconds:.1f} |")
        time_pages(site)
        for name, query in QUERIES.items():
            print(f"| `search`, {name} words | {time_command('search', store, query):.2f} |")


if __name__ == "__main__":
    main()
