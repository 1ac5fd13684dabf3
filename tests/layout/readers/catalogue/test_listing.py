import pytest

from backnumber.errors import InputError
from backnumber.layout.readers.catalogue import NamingOptions, choose_front_pages
from backnumber.layout.readers.catalogue.listing import catalogue_listing


def build_entries(*lines, **naming):
    data = "\n".join(lines).encode()
    return catalogue_listing("/data/review-1920-1930/list.csv", data, NamingOptions(**naming))


def get_front_page_paths(*lines):
    entries = build_entries(*lines)
    return [entries[copies[0]].path for copies in choose_front_pages(entries, False)[0]]


def test_catalogue_listing_with_single_row_gives_front_page_titled_by_directory():
    (entry,) = build_entries("path,date", r"full\p7.jpg,1921-03-04")
    assert (entry.path, entry.title, entry.page, entry.status) == ("full/p7.jpg", "review", 1, "")


def test_catalogue_listing_with_optional_columns_reads_them():
    (entry,) = build_entries(
        "Reel;Edition;Page;Title;Date;Path", "R7;b;2.0;Post;4 March 1921;a.jpg"
    )
    assert (entry.title, entry.edition, entry.page, entry.reel) == ("Post", "2", 2, "R7")


def test_catalogue_listing_with_year_month_day_columns_joins_them():
    assert str(build_entries("path,year,month,day", "a.jpg,1921,3,4")[0].date) == "1921-03-04"


def test_catalogue_listing_without_page_column_orders_pages_by_name():
    assert get_front_page_paths("path,date", "x/f2.jpg,1921-03-04", "x/f1.jpg,1921-03-04") == [
        "x/f1.jpg"
    ]
    assert get_front_page_paths("path,date", "s10.jpg,1921-03-04", "s9.jpg,1921-03-04") == [
        "s9.jpg"
    ]


def test_catalogue_listing_with_front_pages_in_one_month_gives_separate_issues():
    rows = ["1.jpg,1921-03,1", "2.jpg,1921-03,2", "3.jpg,1921-03,1"]
    assert get_front_page_paths("path,date,page", *rows) == ["1.jpg", "3.jpg"]


def test_catalogue_listing_with_directory_per_issue_ignores_it_as_title():
    rows = [f"{name}/f1.jpg,1921-03-1{day}" for day, name in enumerate(["kq", "zt", "bw"])]
    assert {entry.title for entry in build_entries("path,date", *rows)} == {"review"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b.jpg,", "date is empty"),
        ("b.jpg,7734", "serial number"),
        ("b.jpg,04/03/1921", "--date-order"),
        ("b.jpg,1921-03-05,one", "page number"),
        ("b.jpg,1921-03-05,1,extra", "more cells"),
        (",1921-03-05", "path is empty"),
        (r"C:\Users\me\a1.jpg,1921-03-05", "another machine"),
        (r"\\server\scans\a1.jpg,1921-03-05", "relative to the listing"),
    ],
)
def test_catalogue_listing_with_invalid_row_reports_its_line(row, cause):
    valid, invalid = build_entries("path,date,page", "a.jpg,1921-03-04", "", row)
    assert (valid.status, invalid.status) == ("", "unreadable")
    assert invalid.reason.startswith("line 4: ")
    assert cause in invalid.reason


def test_catalogue_listing_with_conflicting_dates_rejects_both_rows():
    entries = build_entries("path,date", "a.jpg,1921-03-04", "a.jpg,1921-03-05")
    assert [entry.status for entry in entries] == ["unreadable"] * 2


def test_catalogue_listing_without_rows_raises():
    with pytest.raises(InputError, match="no rows"):
        build_entries("path,date")


def test_catalogue_listing_with_several_titles_rejects_title_override():
    with pytest.raises(InputError, match="Mail, Post"):
        build_entries("path,date,title", "a.jpg,1921,Post", "b.jpg,1950,Mail", title="Post")
