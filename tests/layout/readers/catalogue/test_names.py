import pytest

from backnumber.layout.readers.catalogue.names import (
    normalize_edition,
    normalize_name,
    parse_name,
    parse_page,
)
from backnumber.layout.readers.catalogue.title_words import extract_title, get_title_key


@pytest.mark.parametrize(
    ("stem", "title", "edition", "page"),
    [
        ("Daily Herald 4 March 1921 p1", "Daily Herald", "", 1),
        ("Copy of Herald_1921-03-04 (1)", "Herald", "", None),
        ("0007_herald_19210304_0_0_a2_p3_1", "herald", "2", 3),
        ("ABC-1921-03-04-b-p0004", "ABC", "2", 4),
        ("Bote, Freitag 4. März 1921 S. 2", "Bote", "", 2),
        ("Mail on Sunday 1921-03-04 front page", "Mail on Sunday", "", 1),
        ("The Sun March 4th, 1921 page 2 of 8", "The Sun", "", 2),
        ("Evening Post 1921-03-04 2nd edition", "Evening Post", "2", None),
        ("herald_vol12_no3_1921-03-04_scanned_2019-09-20", "herald", "", None),
        ("毎朝新聞1921年3月4日夕刊1面", "毎朝新聞", "evening", 1),
        ("scan_19210304_002", "", "", None),
    ],
)
def test_parse_name_with_labels_returns_title_edition_and_page(stem, title, edition, page):
    name = parse_name(normalize_name(stem))
    assert (name.date[1:4], name.title) == ((1921, 3, 4), title)
    assert (name.edition, name.page) == (edition, page)


@pytest.mark.parametrize(
    "stem",
    [
        *("IMG_1921", "scan1921", "00121921", "17081201001", "sn19210304", "1920x1080"),
        *("IMG_20190920_123456", "herald 1900-1950", "ab19210304cdef0123456789abcdef"),
        "550e8400-1921-41d4-a716-446655440000",
    ],
)
def test_parse_name_with_counter_id_or_camera_timestamp_returns_no_date(stem):
    assert parse_name(stem).date is None


def test_parse_name_with_issue_number_before_month_returns_no_day():
    name = parse_name("Review No 12 March 1921")
    assert (name.title, name.date.precision, name.issue) == ("Review", "month", "12")


@pytest.mark.parametrize("text", ["a", "A", "ed-1", "01", "1.0", "1st edition", "Morning"])
def test_normalize_edition_with_any_first_edition_returns_1(text):
    assert normalize_edition(text) == "1"


@pytest.mark.parametrize("cell", ["1", "001", "1.0", "p. 1", "Page 1", "front", "１"])
def test_parse_page_with_any_front_page_spelling_returns_1(cell):
    assert parse_page(cell) == 1


@pytest.mark.parametrize("directory", ["img", "Scans", "box3", "delivery2", "TIFF 300dpi", "1920s"])
def test_extract_title_with_only_filing_words_returns_empty(directory):
    assert extract_title(directory) == ""


def test_get_title_key_with_spelling_variants_is_equal():
    assert (
        get_title_key("The Daily-Hérald")
        == get_title_key("daily_herald")
        != get_title_key("Herald")
    )


def test_parse_name_with_overlong_name_truncates_it():
    name = "Herald 1921-03-04 p2".ljust(1024)
    assert parse_name(name + "1" * 60_000 + " supplement") == parse_name(name)
    assert normalize_name(name + "-" * 60_000 + "copy") == name
