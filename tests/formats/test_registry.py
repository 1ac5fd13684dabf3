import pytest

from backnumber.formats.registry import ReaderRegistry

REGISTRY = ReaderRegistry(((".gz",), "gzip"), ((".warc.gz", ".warc"), "warc"))


@pytest.mark.parametrize(
    ("path", "expected"),
    [("a.gz", "gzip"), ("a.WARC.gz", "warc"), ("a.warc/b.txt", None), ("warc", None)],
)
def test_find_reader_path_selects_longest_extension_or_none(path, expected):
    assert REGISTRY.find_reader(path) == expected


def test_registry_duplicate_extension_raises():
    with pytest.raises(ValueError, match=r"extension \.csv"):
        ReaderRegistry(((".csv",), "first"), ((".tsv", ".csv"), "second"))


def test_reject_extension_lists_extensions_in_registration_order():
    reason = REGISTRY.reject_extension("a crawl").reason
    assert reason == "its ending is not a crawl's; use one of .gz .warc.gz .warc"
