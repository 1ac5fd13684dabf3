import gzip
import io
from unittest.mock import Mock

import pytest

from backnumber.formats.registry import ReaderRegistry
from backnumber.overview.readers import registry
from backnumber.overview.readers.records import Example


def test_read_examples_unregistered_extension_lists_uncompressed_extensions():
    (rejection,) = registry.read_examples("a.doc.gz", io.BytesIO())
    assert rejection.reason == (
        "its ending is not an example's; use one of .jsonl .ndjson .json .md .markdown "
        ".html .htm .wiki .wikitext .mediawiki .txt .xml"
    )


def test_read_examples_registered_format_receives_title_and_decompressed_stream(monkeypatch):
    def read_lead(title, stream):
        yield Example(title, stream.read().decode(), ())

    monkeypatch.setattr(registry, "EXAMPLE_FORMATS", ReaderRegistry(((".fb2",), read_lead)))
    examples = registry.read_examples("/a/North_Isle.FB2.gz", io.BytesIO(gzip.compress(b"Lead")))
    assert list(examples) == [Example("North Isle", "Lead", ())]


def test_read_sources_unregistered_extension_is_rejected():
    (rejection,) = registry.read_sources("a.doc", io.BytesIO(b"text"), "a")
    assert rejection.reason.endswith(".html .htm .xhtml .txt .text .md .markdown .pdf")


@pytest.mark.parametrize(
    ("path", "timeout", "is_isolated"),
    [("a.PDF", 5, True), ("a.pdf", None, False), ("a.md", 5, False)],
)
def test_read_sources_only_isolated_format_with_timeout_uses_subprocess(
    monkeypatch, path, timeout, is_isolated
):
    monkeypatch.setattr(registry, "read_in_subprocess", read_in_subprocess := Mock(return_value=[]))
    list(registry.read_sources(path, io.BytesIO(b"text"), "a", timeout))
    assert read_in_subprocess.called == is_isolated
