import pytest

from backnumber.align.readers.web.page import read_page
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.html.parsing import parse_page


@pytest.mark.parametrize("encoding", ["cp932", "euc_jis_2004", "utf-8", "utf-8-sig", "utf-16"])
def test_parse_page_character_at_any_offset_is_decoded(encoding):
    for padding in range(2035, 2050):
        text = "。" + "x" * padding + "表" + "y" * 3000
        assert parse_page(f"<p>{text}".encode(encoding)).text == text


@pytest.mark.parametrize("encoding", ["cp932", "euc_jis_2004"])
def test_parse_page_ascii_prefix_detects_encoding(encoding):
    text = "x" * 5000 + "①新しい橋が、開通した。"
    assert parse_page(f"<p>{text}".encode(encoding)).text == text


def test_parse_page_euc_jp_keeps_kanji_outside_whatwg():
    text = "𠮟責を受けた。"
    assert parse_page(f"<p>{text}".encode("euc_jis_2004")).text == text


def test_parse_page_declared_jis_2004_keeps_kanji():
    text = "黙禱と蟬と蠟。"
    assert parse_page(f'<meta charset="EUC-JIS-2004"><p>{text}'.encode("euc_jis_2004")).text == text


@pytest.mark.parametrize("tag", ["div", "section", "blockquote"])
def test_read_page_unclosed_paragraphs_are_all_read(tag):
    paragraphs = [
        f"港の倉庫で{number}件目の火事があり、警察が原因を調べている。" for number in range(600)
    ]
    page = "<h1>港で火事</h1>" + "".join(f"<{tag}>{paragraph}" for paragraph in paragraphs)
    article = read_page("/1998-03-04/a.html", page.encode(), ZoneResolver("UTC"), "a")
    assert [article.lead, *article.rest.splitlines()] == paragraphs
