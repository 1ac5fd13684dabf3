import bz2
import gzip
import io
import json
import lzma
import random
import re
from xml.sax.saxutils import escape

import pytest

from backnumber.errors import StorageError
from backnumber.formats.rejections import RejectedRecord
from backnumber.overview.readers.examples import limits
from backnumber.overview.readers.records import Example
from backnumber.overview.readers.registry import EXTENSIONS, read_examples

LEAD = "Orrin is a town."
SECTIONS = (("History", "It grew by a ford.\n\nA mill came."), ("Trade", "- Wool\n\n- Salt"))
WIKITEXT = """{{Infobox town|name=Orrin|map={{map|[[File:a.png]]}}
|}}
'''Orrin''' ({{IPAc-en|o}}) is a [[market town|town]].<ref name="a">{{cite web|url=x}}</ref>
== History ==
{{Main|History of Orrin}}
[[File:Ford.jpg|thumb|The [[ford]] in 1900]]
It grew by a [[ford]].<ref name="a" /><!-- check
== this == -->
=== Mills ===
A [https://example.org mill]
came.{{citation needed}}
{| class="wikitable"
| 1850 || {{yes}}
|}
=== Notes and references ===
A note.
==Trade==
* Wool
* ''Salt''
== See also ==
* [[Elsewhere]]
== Sources ==
A book.
[[Category:Towns]]
"""
MARKDOWN = """# Orrin

**Orrin** is a [town](https://example.org).[^1]

## History

![The ford](ford.jpg)

It grew by a
ford.[2]

### Mills

A mill came.

| year | mills |
|---|---|
| 1850 | 1 |

```
## not a heading
```

Trade
-----

* Wool
* Salt

## 3. References

A book.

[^1]: A note.
"""
HTML = """<title>Orrin - Wikipedia</title><nav><h2>Menu</h2>Home</nav>
<h1 id="firstHeading">Orrin</h1><div id="mw-content-text"><div class="hatnote">For others</div>
<table class="infobox"><tr><td>Pop.</table>
<p><b>Orrin</b> is a <a>town</a>.<sup class="reference">[a]</sup></p>
<div id="toc"><h2>Contents</h2></div>%s<figure><figcaption>The ford</figcaption></figure>
<p>It grew by a ford.<!-- check --><h3>Mills</h3><p>A mill came.</p>
%s<ul><li>Wool<li><p>Salt</p></ul>%s<ul><li>A site</ul><div class="navbox">Towns</div></div>"""
OLD = '<h2><span class="mw-headline">%s</span><span class="mw-editsection">[edit]</span></h2>'
NEW = '<div class="mw-heading"><h2>%s</h2><span class="mw-editsection">[edit]</span></div>'
HEADINGS = ("History", "Trade", "External links")
ROW = {"title": "Orrin", "lead": LEAD, "sections": [{"heading": h, "text": t} for h, t in SECTIONS]}


def build_page(title, text, namespace=0):
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title><ns>{namespace}</ns>{revision}</page>"


def build_export(*pages):
    return f'<mediawiki xmlns="urn:export">{"".join(pages)}</mediawiki>'


def read(path, content):
    data = content.encode() if isinstance(content, str) else content
    return list(read_examples(path, io.BytesIO(data)))


FILES = {
    "sections.jsonl": json.dumps(ROW),
    "wikitext.jsonl": json.dumps({"title": "Orrin", "text": WIKITEXT}),
    "markdown.jsonl": json.dumps({"title": "Orrin", "text": MARKDOWN}),
    "a.md": MARKDOWN,
    "front.md": MARKDOWN.replace("# Orrin", '---\ntitle: "Orrin"\n---'),
    "Orrin.wiki": WIKITEXT,
    "Orrin.txt": WIKITEXT,
    "old.html": HTML % tuple(OLD % heading for heading in HEADINGS),
    "new.html": HTML % tuple(NEW % heading for heading in HEADINGS),
    "a.xml": build_export(build_page("Orrin", WIKITEXT)),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("extension", "compress"),
    [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)],
)
def test_read_examples_any_format_gives_same_article(name, extension, compress):
    assert (name + extension).endswith(EXTENSIONS["examples"])
    (result,) = read(f"folder/{name}{extension}", compress(FILES[name].encode()))
    assert result[:3] == ("Orrin", LEAD, SECTIONS)


@pytest.mark.parametrize("name", FILES)
def test_read_examples_windows_file_gives_same_article(name):
    assert read(name, FILES[name].replace("\n", "\r\n").encode("utf-16")) == read(name, FILES[name])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("It is {{convert|3|to|5|km|mi}} long.", "It is 3 to 5 km long."),
        ("{{As of|2010}}, {{lang|fr|[[a|le gué]]}} stood.", "As of 2010, le gué stood."),
        ("{{仮リンク|峠町|en|Pass}}の\n北にある。", "峠町の北にある。"),
        ("A&nbsp;ford<br/>where x < 3 [sic].", "A ford where x < 3 [sic]."),
        ("A [[ford that is never closed.", "A ford that is never closed."),
        ("A [[https://example.org ford]].", "A ford."),
    ],
)
def test_read_examples_wikitext_keeps_sentence_words(markup, text):
    (result,) = read("a.wiki", f"== A ==\n{markup}\n== B ==\nMore.")
    assert result.sections == (("A", text), ("B", "More."))


def test_read_examples_japanese_back_matter_is_removed():
    text = "#峠町\n##歴史\n宿場として\n栄えた。\n## 脚注\n注。\n## 関連項目\n- 峠\n"
    assert read("a.md", text.encode("cp932")) == [
        Example("峠町", "", (("歴史", "宿場として栄えた。"),))
    ]


def test_read_examples_nonfinal_sources_section_is_kept():
    (result,) = read("Vitamin_Q.md", "# Sources\nKale.\n# Uses\nNone.\n# Notes\nA book.")
    assert result[:3] == ("Vitamin Q", "", (("Sources", "Kale."), ("Uses", "None.")))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.wiki", "#REDIRECT [[Orrin]]", "redirect"),
        ("a.wiki", "#転送 [[峠町]]", "redirect"),
        ("a.wiki", "== Places ==\n* Orrin\n{{geodis}}", "disambiguation"),
        ("a.html", '<h2>Places</h2>Orrin<div id="disambigbox"></div>', "disambiguation"),
        ("a.md", "# Orrin\nA town.", "no text under any heading"),
    ],
)
def test_read_examples_non_article_is_skipped(name, content, reason):
    (result,) = read(name, content)
    assert result.status == "skipped"
    assert reason in result.reason


def test_read_examples_export_counts_skipped_pages_in_one_row():
    redirects = [build_page(f"R{number}", "#REDIRECT [[Orrin]]") for number in range(50)]
    pages = [*redirects, build_page("Orrin", WIKITEXT), build_page("Talk:Orrin", WIKITEXT, 1)]
    article, summary = read("pages1.xml-p1p52", build_export(*pages))
    assert (article.title, article.row, summary.status) == ("Orrin", 51, "skipped")
    assert "51 of its 52 pages" in summary.reason


def test_read_examples_truncated_export_keeps_complete_pages():
    article, rest = read(
        "a.xml", build_export(build_page("Orrin", WIKITEXT), build_page("B", WIKITEXT))[:-99]
    )
    assert article.sections == SECTIONS
    assert "cut short" in rest.reason


def test_read_examples_bad_row_is_rejected_alone():
    results = read(
        "a.jsonl", "\n".join(["{oops", json.dumps(ROW), '{"title": "B", "sections": 3}'])
    )
    assert [(type(item), item.row) for item in results] == [
        (RejectedRecord, 1),
        (Example, 2),
        (RejectedRecord, 3),
    ]


INVALID_FILES = [
    ("a.md", "", "empty"),
    ("a.docx", "text", "ending"),
    ("a.jsonl", '{"id": 1}\n' * 9, "no row can be read"),
    ("a.md.gz", gzip.compress(MARKDOWN.encode())[:-20], "cut short"),
    ("a.md.gz", gzip.compress(b" " * (limits.MAX_PAGE_BYTES + 1)), "16 MiB"),
    ("a.xml", "<rss></rss>", "not a MediaWiki export"),
    ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><mediawiki>&b;</mediawiki>', "DOCTYPE"),
    ("a.xml", build_export(build_page("A", "a" * 3_000_000)), "characters long"),
    ("a.wiki", "{{" * 200, "nested"),
    ("a.html", "<div>" * 200, "nested"),
    ("a.md", "[" * 200_000, "pieces of markup"),
]


@pytest.mark.parametrize(
    ("name", "content", "cause"), INVALID_FILES, ids=[item[2] for item in INVALID_FILES]
)
def test_read_examples_invalid_file_is_rejected_once(name, content, cause):
    (result,) = read(name, content)
    assert result.status == "unreadable"
    assert cause in result.reason


@pytest.mark.parametrize("name", ["a.xml", "a.md"])
def test_read_examples_storage_failure_propagates(name):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            if size > 6:
                raise StorageError("the disk failed")
            return super().read(size)

    with pytest.raises(StorageError):
        list(read_examples(name, Failing(bz2.compress(b"text"))))


@pytest.mark.parametrize("name", FILES)
def test_read_examples_corrupt_file_never_raises(name):
    rng = random.Random(1)
    marks = ["{{", "}}", "[[", "]]", "|", "<", '"', "\n", "=", "#", "\0", "\\ud800", "{{frac|}}"]
    for _ in range(60):
        text = FILES[name]
        for _ in range(rng.randint(1, 6)):
            offset = rng.randrange(len(text) + 1)
            text = text[:offset] + rng.choice(marks) + text[offset + rng.randrange(9) :]
        results = read(name, text)
        assert results
        json.dumps(results, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("name", "articles", "heading"),
    [
        ("Bodmin.wiki", 1, "Churches"),
        ("Duck.html", 1, "Taxonomy"),
        ("Microsoft.html", 1, "Corporate affairs"),
        ("Tuberculosis.2015.html", 1, "Prognosis"),
        ("enwiki-tables.xml.bz2", 4, "Germany"),
        ("jawiki-country.jsonl.gz", 205, "歴史"),
    ],
)
def test_read_examples_real_data_gives_prose(real_data_directory, name, articles, heading):
    results = read(name, (real_data_directory / "overview/specimens" / name).read_bytes())
    examples = [item for item in results if isinstance(item, Example)]
    sections = [section for example in examples for section in example.sections]
    headings = {section.heading for section in sections}
    assert len(examples) == articles
    assert heading in headings
    assert not headings & {"References", "See also", "External links", "Contents", "脚注"}
    assert not re.search(r"\{\{|\[\[|<ref|\[\d+\]|\[edit", " ".join(item.text for item in sections))
