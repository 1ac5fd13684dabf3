import codecs
import json
import re
import sys
from pathlib import Path

import backnumber
from backnumber.site import addresses
from sites import (
    DAY,
    FILE_INJECTION,
    INJECTION,
    NEXT_DAY,
    OLD_DAY,
    OLD_TITLE,
    STORIES,
    parse_csv,
    parse_pages,
)

# These pages cite no single method.
INDEX_PAGES = {"index.html", "search/index.html", "layout/index.html", "overviews/index.html"}


def read_csv(store, url):
    return parse_csv((store / "site" / url).read_bytes())


def test_csv_files_have_byte_order_mark_and_no_formulas(store):
    files = list(store.glob("site/**/*.csv"))
    assert len(files) > 20
    for file in files:
        assert file.read_bytes().startswith(codecs.BOM_UTF8), file
        cells = (cell for row in parse_csv(file.read_bytes()) for cell in row.values())
        for cell in cells:
            assert not re.match("[-=+@]", cell) or re.fullmatch(r"-[\d.]+(e-\d+)?", cell), file


def test_csv_files_preserve_japanese_and_ids_and_escape_equals_sign(store):
    titles = {
        row["story_id"]: row["title"] for row in read_csv(store, addresses.get_day_url(DAY, ".csv"))
    }
    assert titles["007"] == "新潟の地震 避難所に住民"
    assert titles[f"'{INJECTION}"] == f"'{STORIES[0][2]}"
    assert "0012" in [
        row["id"] for row in read_csv(store, addresses.get_papers_url(NEXT_DAY, ".csv"))
    ]


def test_csv_dates_before_1900_are_iso_8601(store):
    eras = read_csv(store, f"{addresses.get_title_directory(OLD_TITLE)}/eras.csv")
    assert [era["start"] for era in eras] == ["1814-02-05", "1816-02-05"]
    assert [row["date"] for row in read_csv(store, "newscasts/1896/links.csv")] == [OLD_DAY]


def test_unreadable_csv_lists_each_file_and_row(store):
    assert {(row["path"], row["row"]) for row in read_csv(store, "assets/unreadable.csv")} == {
        (f"scans {FILE_INJECTION}/{FILE_INJECTION}-1916-03-01.jpg", ""),
        (f"press/{FILE_INJECTION}.parquet", ""),
        (f"tv/{FILE_INJECTION}.jsonl", str(len(STORIES) + 1)),
    }


def test_result_pages_cite_method_settings_and_recorded_run(store):
    jobs = {"layout": "layout", "newscasts": "align", "overviews": "overview"}
    pages = {url: tree for url, tree in parse_pages(store).items() if url not in INDEX_PAGES}
    assert len(pages) > 15
    for url, tree in pages.items():
        fields = {term.text: term.getnext() for term in tree.xpath("//footer//dt")}
        assert fields["Method"].text, url
        assert "method: " in fields["Settings"].text, url
        record = json.loads((store / f"runs/{fields['Run'].findtext('code')}.json").read_bytes())
        assert record["job"].startswith(jobs[url.partition("/")[0]]), url


def test_site_files_contain_no_local_paths(store):
    directories = [store.parent.parent, sys.prefix, Path(backnumber.__file__).parent]
    leaks = [
        (file, directory)
        for file in store.glob("site/**/*.*")
        for directory in directories
        if str(directory).encode() in file.read_bytes()
    ]
    assert leaks == []
