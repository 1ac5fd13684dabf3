import pytest

from backnumber.formats.mets import read_issue_mets
from backnumber.layout.readers.catalogue import NamingOptions, choose_front_pages
from backnumber.layout.readers.catalogue.directory import catalogue_directory
from backnumber.layout.readers.catalogue.listing import catalogue_listing
from backnumber.layout.readers.catalogue.ndnp import find_issue_mets_paths


def build_entries(root):
    paths = [path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()]
    mets = {
        path: read_issue_mets((root / path).read_bytes()) for path in find_issue_mets_paths(paths)
    }
    return catalogue_directory(str(root), paths, mets, NamingOptions())


def get_front_pages(entries):
    assert not any(entry.status for entry in entries)
    return [entries[copies[0]] for copies in choose_front_pages(entries, False)[0]]


@pytest.mark.parametrize(
    ("directory", "title", "issue_count", "first_date", "first_file"),
    [
        ("nzz-1780-1850", "nzz", 71, "1780-07-19", "_p1_1.jpg"),
        ("evening-star", "sn83045462", 15, "1859-02-21", "0007.pdf"),
        ("formats/ndnp", "sn85058233", 1, "1935-08-02", "1292.jp2"),
        ("formats/tiff_batch", "sn93059126", 1, "1853-06-04", "page1.tiff"),
        ("formats/pdf_batch", "sn93059126", 1, "1856-05-03", ".pdf"),
    ],
)
def test_catalogue_directory_with_real_archive_needs_no_options(
    real_data_directory, directory, title, issue_count, first_date, first_file
):
    root = real_data_directory / "layout" / directory
    chosen = get_front_pages(build_entries(root))
    assert ({entry.title for entry in chosen}, len(chosen)) == ({title}, issue_count)
    assert str(chosen[0].date) == first_date
    assert chosen[0].path.endswith(first_file)
    assert get_front_pages(build_entries((root / chosen[0].path).parent))[0][1:] == chosen[0][1:]


def test_catalogue_directory_with_impresso_names_finds_408_front_pages(real_data_directory):
    names = (real_data_directory / "layout/formats/impresso-names.txt").read_text().split()
    entries = catalogue_directory("/scans", names, {}, NamingOptions())
    titles = {entry.title for entry in entries}
    assert titles == {"GDL", "IMP", "JDG"}
    assert (
        sum(
            len(get_front_pages([entry for entry in entries if entry.title == title]))
            for title in titles
        )
        == 408
    )


def test_catalogue_listing_with_hash_names_dates_every_file(real_data_directory):
    listing = real_data_directory / "layout/time-1923-1930/dates.csv"
    chosen = get_front_pages(catalogue_listing(str(listing), listing.read_bytes(), NamingOptions()))
    assert ({entry.title for entry in chosen}, len(chosen)) == ({"time"}, 194)
    assert {entry.status for entry in build_entries(listing.parent)} == {"skipped"}
