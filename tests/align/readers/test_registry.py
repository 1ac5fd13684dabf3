import pytest

from backnumber.align.readers import registry
from backnumber.align.readers.interface import FileFormat, ReadContext
from backnumber.align.readers.records import Article
from backnumber.align.readers.rows import read_rows
from backnumber.formats.registry import ReaderRegistry
from backnumber.formats.tabular.records import TABLE_EXTENSIONS
from formats.news_files import TOKYO


def test_extensions_keep_the_order_of_messages():
    tables = ".jsonl .ndjson .json .csv .tsv .parquet .xlsx .xls .ods"
    papers = " ".join(registry.EXTENSIONS["papers"])
    assert papers.startswith(f".html .htm .shtml .xhtml .warc .warc.gz .xml {tables} .jsonl.gz")
    assert set(registry.DENSE_EXTENSIONS) == set(TABLE_EXTENSIONS)


@pytest.mark.parametrize("kind", registry.FORMATS)
def test_read_rows_unregistered_extension_is_rejected(kind):
    (rejection,) = read_rows(kind, "a.doc", b"WARC/1.0", ReadContext(TOKYO))
    assert rejection.reason.endswith(" ".join(registry.EXTENSIONS[kind]))


def test_read_rows_registered_format_receives_file_and_context(monkeypatch):
    def read_headline(path, file, context):
        yield Article(context.file_id, None, file.decode())

    formats = ReaderRegistry(((".head",), FileFormat(read_headline)))
    monkeypatch.setitem(registry.FORMATS, "papers", formats)
    (row,) = read_rows("papers", "/news/a.HEAD", b"Fire", ReadContext(TOKYO, file_id="a"))
    assert (row["id"], row["headline"], row["source"]) == ("a", "Fire", "/news/a.HEAD")


@pytest.mark.parametrize(
    ("kind", "first_path", "second_path", "is_same_group"),
    [
        ("newscasts", "/a/1.png", "/a/2.JPG", True),
        ("newscasts", "/a/1.png", "/b/1.png", False),
        ("newscasts", "/a/1.mp4", "/a/2.mp4", False),
        ("newscasts", "/a.mp4", "/a.mp4/1.png", False),
        ("papers", "/mets.xml", "/0001.xml", True),
    ],
)
def test_get_file_group_grouped_format_gives_key(kind, first_path, second_path, is_same_group):
    first_key, second_key = (
        registry.get_file_group(kind, path) for path in (first_path, second_path)
    )
    assert all((first_key, second_key))
    assert (first_key == second_key) == is_same_group


@pytest.mark.parametrize(
    ("kind", "path"), [("papers", "/a/1.png"), ("papers", "/a/1.csv"), ("newscasts", "/a/1.xml")]
)
def test_get_file_group_ungrouped_file_gives_empty_key(kind, path):
    assert registry.get_file_group(kind, path) == ""
