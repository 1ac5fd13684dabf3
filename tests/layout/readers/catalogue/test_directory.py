import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.errors import InputError
from backnumber.formats.mets import IssueMets
from backnumber.layout.readers.catalogue import NamingOptions
from backnumber.layout.readers.catalogue.directory import catalogue_directory
from backnumber.layout.readers.catalogue.ndnp import find_issue_mets_paths
from backnumber.layout.readers.scan_formats import is_scan

fast_settings = settings(derandomize=True, max_examples=150, deadline=None)
ISSUE = "batch_xx_oak_ver01/data/sn00000001/0010047911A/1921030401"
# Every path is page 1, or an unnumbered page, of 4 March 1921.
PATHS = {
    f"{ISSUE}/1850.jp2": "sn00000001",
    "2010270501/00100479114/1921030401/0016.jp2": "2010270501",
    "lccn/sn00000001/1921-03-04/ed-1/seq-1.jp2": "sn00000001",
    "sn00000001/1921/03/04/ed-1/seq-1/image.jp2": "sn00000001",
    "sn00000001/1921030401.pdf": "sn00000001",
    "ABC/1921/03/04/a/ABC-1921-03-04-a-p0001.jp2": "ABC",
    "BLIP_20190920_01/0009999/1921/0304/0009999_19210304_0001.jp2": "0009999",
    "courant/1921/03/04/DDD_ddd_010100001_mpeg21/DDD_010100001_001.jp2": "courant",
    "herald/1921/03/04/page_01.tif": "herald",
    "2024-01-05/herald/1921/03/04/1.jpg": "herald",
    "herald/1921/03 March/04.jpg": "herald",
    "herald/1921/03-04/jp2/1.jp2": "herald",
    "herald/1920s/1921/4 March.jpg": "herald",
    "Herald 1921-1930/box3/reel12/tiff/1921-03-04_0457.tif": "Herald",
    "herald/1921-03-04/IMG_20190920_123456.jpg": "herald",
    "herald/1921-03-04/04-03-1921.jpg": "herald",
    "Herald 1921-03-04/scans/a.jpg": "Herald",
    "1921-03-04/herald/p1.jpg": "herald",
}


def build_entries(*paths, root="/home/user/2024-01-05-download/run", mets=None, **naming):
    entries = catalogue_directory(root, paths, mets or {}, NamingOptions(**naming))
    assert [entry.path for entry in entries] == sorted(filter(is_scan, paths))
    return sorted(entries, key=lambda entry: paths.index(entry.path))


def get_titles(*paths, **naming):
    return [entry.title for entry in build_entries(*paths, **naming)]


def get_dates(*paths, **naming):
    return [entry.date and entry.date.isoformat() for entry in build_entries(*paths, **naming)]


@pytest.mark.parametrize(("path", "title"), PATHS.items())
def test_catalogue_directory_from_any_root_gives_same_title_and_date(path, title):
    names = path.split("/")
    for depth in range(len(names)):
        (entry,) = build_entries(
            "/".join(names[depth:]), root="/".join(["s3://bucket", *names[:depth]])
        )
        assert (entry.title, entry.date, entry.status) == (title, datetime.date(1921, 3, 4), "")
        assert entry.page in (1, None)


@pytest.mark.parametrize(
    "root",
    [
        *("/home/user/2024-01-05-download", "/data/2024-01-05/herald", "/data/2024-01-05/scans"),
        *("/data/thesis 1921/herald", "/data/BLIP_20190920_01", "/data/herald-1900-1950"),
    ],
)
def test_catalogue_directory_with_unrelated_dated_ancestor_gives_no_date(root):
    (entry,) = build_entries("scan001.jpg", root=root)
    assert (entry.date, entry.status, bool(entry.title)) == (None, "skipped", True)


def test_catalogue_directory_with_much_older_issues_ignores_delivery_date():
    assert get_dates("2024-01-05/1921-03-04.jpg", "2024-01-05/chart.jpg") == ["1921-03-04", None]


def test_catalogue_directory_with_non_date_sibling_reads_numbers_as_counters():
    assert get_dates("1921.jpg", "1922.jpg") == ["1921-01-01", "1922-01-01"]
    assert get_dates("1599.jpg", "1600.jpg") == [None, None]
    assert get_dates("1921/03/04.jpg", "1921/03/48.jpg") == ["1921-03-01"] * 2
    assert get_dates("1921/03/p1.jpg", "1921/37/p1.jpg") == ["1921-01-01"] * 2


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("sn00000001/00100479114/1850.jp2", "skipped", "reel target"),
        ("._1921-03-04.jpg", "skipped", "hidden"),
        ("__MACOSX/1921-03-04.jpg", "skipped", "system folder"),
        ("1921-03-04.GIF", "skipped", "convert it"),
        ("1921-03-04_supplement_p1.jpg", "skipped", "supplement"),
        ("1921-02-30.jpg", "unreadable", "calendar"),
        ("04-03-21.jpg", "unreadable", "two-digit year"),
        ("04-03-1921.jpg", "unreadable", "--date-order"),
    ],
)
def test_catalogue_directory_with_unusable_scan_gives_status_and_reason(path, status, cause):
    (entry,) = build_entries(path, "Thumbs.db", "notes.txt", "jpg")
    assert (entry.path, entry.status) == (path, status)
    assert cause in entry.reason


def test_catalogue_directory_with_ambiguous_date_infers_order_per_title_and_format():
    paths = [
        "post_04-03-1921.jpg",
        "post_25-03-1921.jpg",
        "post_04.03.1922.jpg",
        "mail_04-03-1921.jpg",
    ]
    assert get_dates(*paths) == ["1921-03-04", "1921-03-25", None, None]
    assert get_dates(*paths, date_order="dmy")[2:] == ["1922-03-04", "1921-03-04"]
    assert (
        "both day-first and month-first" in build_entries(*paths, "post_03-26-1921.jpg")[0].reason
    )


def test_catalogue_directory_with_restarting_counters_reads_them_as_pages():
    def get_pages(*suffixes):
        return [
            entry.page
            for entry in build_entries(*(f"scan_192103{suffix}.jpg" for suffix in suffixes))
        ]

    assert get_pages("04_001", "04_002", "05_001", "06_002") == [1, 2, 1, 2]
    assert get_pages("04_001", "05_002", "06_003") == [None] * 3


@pytest.mark.parametrize(
    "paths",
    [
        ("sim_review_1956-08_14_8.pdf", "sim_review_1956-08_14_9.pdf"),
        ("review_1956-08_14_8.jpg", "review_1956-08_14_9.jpg"),
        ("review_1956_no1_p1.jpg", "review_1956_no2_p1.jpg"),
        ("1956/issue 1/001.jpg", "1956/issue 2/001.jpg"),
        ("Review Winter 1956/p1.jpg", "Review Christmas 1956/p1.jpg"),
        ("Review Vol. IX 1956/p1.jpg", "Review Vol. X 1956/p1.jpg"),
    ],
)
def test_catalogue_directory_without_day_gives_distinct_editions(paths):
    first, second = build_entries(*paths)
    assert (first.title, first.date) == (second.title, second.date)
    assert first.edition != second.edition


@pytest.mark.parametrize(
    "paths",
    [
        ("Herald_1921-03-04.jpg", "HERALD 1921-03-05.jpg", "the herald 1921-03-06.jpg"),
        ("1 Herald 1921-03-04.jpg", "2 Herald 1921-03-05.jpg", "0003_Herald_1921-03-06.jpg"),
        ("Herald 1921/1921-03-04.jpg", "Herald box 2/1922-03-04.jpg", "Herald_scans/1923.jpg"),
        ("Herald/1921-03-04 Inauguration.jpg", "Herald/1921-03-05 Strike.jpg"),
        ("Herald_1921-03-04.jpg", "undated.jpg"),
        ("Herald Vol. XIII No. 4 1922-03-04.jpg", "Herald Vol. XIV No. 1 1923-03-04.jpg"),
        ("Herald/Volume XIII/1922-03-04.jpg", "Herald/Volume XIV/1923-03-04.jpg"),
    ],
)
def test_catalogue_directory_with_title_variants_gives_one_title(paths):
    assert len(set(get_titles(*paths))) == 1


@pytest.mark.parametrize(
    "template", ["{}/scans/{}.jpg", "{}_{}.jpg", "{1} {0}.jpg", "{1}/{0}/p1.jpg", "{1}/{0}_p1.jpg"]
)
def test_catalogue_directory_with_two_titles_rejects_title_override(template):
    paths = [
        template.format(title, day)
        for title in ("paper1", "paper2")
        for day in ("19210304", "19210305")
    ]
    assert get_titles(*paths) == ["paper1", "paper1", "paper2", "paper2"]
    with pytest.raises(InputError, match=r"paper1, paper2.*--only-title.*--pattern"):
        build_entries(*paths, title="Herald")


def build_month_paths(name, numbers):
    return [f"Herald/1921/{name}/{number}.jpg" for number in numbers]


def test_catalogue_directory_with_gaps_in_numbers_reads_series_as_days():
    entries = build_entries(
        *build_month_paths("March", [1, 2, 7, 12]), *build_month_paths("April", [1, 2])
    )
    assert [(entry.date.day, entry.page) for entry in entries] == [
        (day, None) for day in (1, 2, 7, 12, 1, 2)
    ]


def test_catalogue_directory_with_numbers_past_month_end_reads_series_as_pages():
    entries = build_entries(
        *build_month_paths("March", range(1, 41)), *build_month_paths("April", range(1, 13))
    )
    assert {(entry.date.day, entry.status) for entry in entries} == {(1, "")}
    assert entries[-1].page == 12


def test_catalogue_directory_with_contiguous_numbers_requires_pattern():
    paths = build_month_paths("March", range(1, 13))
    assert all(
        entry.status == "unreadable" and "--pattern" in entry.reason
        for entry in build_entries(*paths)
    )
    days = build_entries(*paths, pattern="{year}/{month}/{day}.*")
    assert [(entry.date.day, entry.page) for entry in days] == [
        (number, None) for number in range(1, 13)
    ]
    pages = build_entries(*paths, pattern="{page}.*")
    assert [(entry.date.day, entry.page) for entry in pages] == [
        (1, number) for number in range(1, 13)
    ]


@pytest.mark.parametrize(
    ("names", "title"),
    [
        (["The_Boston_Globe_Sun__Mar_6__1921_"], "The_Boston_Globe"),
        (["Globe Sat 1921-03-05", "Globe Sun 1921-03-06"], "Globe"),
        (["The_Sun_Sat__Mar_5__1921_", "The_Sun_Sun__Mar_6__1921_"], "The_Sun"),
        (["The_Sun__Mar_6__1921_"], "The_Sun"),
        (["Baltimore Sun 1921-03-06"], "Baltimore Sun"),
        (["Baltimore_Sun__Mar_5__1921_", "Baltimore_Sun__Mar_6__1921_"], "Baltimore_Sun"),
    ],
)
def test_catalogue_directory_with_sun_in_name_separates_weekday_from_title(names, title):
    assert set(get_titles(*(f"{name}.jpg" for name in names))) == {title}


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("Vogue Jan-Feb 1923", "1923-01-01"),
        ("Vogue Dec-Jan 1923", "1922-12-01"),
        ("Vogue Spring 1921", "1921-03-01"),
        ("Vogue Spring-Summer 1921", "1921-03-01"),
        ("Vogue 1921 Summer", "1921-06-01"),
        ("Vogue/1921/Fall/p1", "1921-09-01"),
        ("Vogue/1921/Autumn", "1921-09-01"),
        ("Vogue Winter 1921-22", "1921-12-01"),
        ("Vogue 1921 Winter sports", "1921-01-01"),
    ],
)
def test_catalogue_directory_with_season_or_month_range_gives_first_month(name, date):
    (entry,) = build_entries(f"{name}.jpg")
    assert (entry.title, str(entry.date)) == ("Vogue", date)


def test_catalogue_directory_with_title_override_merges_consecutive_directories():
    assert get_titles("prewar/1912.jpg", "postwar/1921.jpg", "x.jpg", title="Post") == ["Post"] * 3


def test_catalogue_directory_with_pattern_overrides_parsed_names():
    pattern = "{title}/{day}.{month}.{year}_{page}.*"
    entry, other = build_entries("Post/04.03.1921_2.tif", "Post/1921-03-05.tif", pattern=pattern)
    assert (entry.title, entry.date, entry.page) == ("Post", datetime.date(1921, 3, 4), 2)
    assert (other.status, other.date) == ("skipped", None)
    with pytest.raises(InputError, match="matches no scan"):
        build_entries("Post/1921-03-05.tif", pattern=pattern)


def test_find_issue_mets_paths_with_copies_and_alto_returns_one_per_issue():
    files = ["1921030401_1.xml", "1921030401.xml", "0007.xml", "0007.jp2"]
    others = ["batch.xml", "a/1921030501.xml", "a/1921030501.jp2", "b/1921030601.xml"]
    mets_paths = find_issue_mets_paths([*(f"{ISSUE}/{name}" for name in files), *others])
    assert mets_paths == [f"{ISSUE}/1921030401.xml"]


def test_catalogue_directory_with_mets_uses_its_page_order():
    paths = [f"{ISSUE}/{name}" for name in ("0007.jp2", "0009.pdf", "0001.jp2")]
    issue = IssueMets("sn00000001", "1921-03-04", "1", "", [["0009.jp2"], ["0007.jp2"]])
    entries = build_entries(*paths, mets={f"{ISSUE}/1921030401.xml": issue})
    assert [(entry.page, entry.status) for entry in entries] == [
        (2, ""),
        (1, ""),
        (None, "skipped"),
    ]
    assert entries[0].reel == "0010047911A"
    for entry in build_entries(*paths, mets={f"{ISSUE}/1921030401.xml": "truncated"}):
        assert entry.status == "unreadable"
        assert "truncated" in entry.reason


name_parts = st.sampled_from(
    [
        *("1921", "2024", "03", "4", "25", "00", "19210304", "1921030401", "March", "Herald", "p1"),
        *("-", "_", ".", " ", "/", "/", "ed-", "(1)", "年", "²", "٣", "ß", "sim_x_", "sn00000001"),
    ]
)


@fast_settings
@given(st.lists(st.lists(name_parts, max_size=9).map("".join), max_size=8, unique=True))
def test_catalogue_directory_with_any_path_order_gives_same_entries(stems):
    paths = [f"{stem}.jpg" for stem in stems]
    entries = build_entries(*paths)
    assert [entry.path for entry in entries] == list(filter(is_scan, paths)) == paths
    assert build_entries(*reversed(paths)) == entries[::-1]
    for entry in entries:
        assert entry.title
        assert bool(entry.status) == bool(entry.reason)
        assert entry.status or entry.date
