from datetime import date

import pytest

from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.printed import directory
from backnumber.align.readers.printed.directory import read_issue
from backnumber.align.readers.records import Article, Region
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.rejections import RejectedRecord


def build_block(id, left, top, *lines, size=10):
    """A line is text, or its own XML."""
    xml = ""
    for row, line in enumerate(lines):
        strings = "".join(
            f'<String ID="{id}.{row}.{n}" CONTENT="{word}" HPOS="{left + 40 * n}" '
            f'VPOS="{top + 12 * row}" WIDTH="40" HEIGHT="{size}"/>'
            for n, word in enumerate(line.split())
        )
        xml += f"<TextLine>{line if line.startswith('<') else strings}</TextLine>"
    return f'<TextBlock ID="{id}">{xml}</TextBlock>'


def build_alto(*blocks, namespace=""):
    return (
        f'<alto xmlns="{namespace}"><Description><sourceImageInformation>'
        r"<fileName>D:\scans\own.tif</fileName></sourceImageInformation></Description><Layout>"
        f'<Page WIDTH="1000" HEIGHT="1000"><PrintSpace>{"".join(blocks)}</PrintSpace></Page>'
        "</Layout></alto>"
    )


def build_mets(logical="", areas="", links="", pages=("a", "b"), day="1921-03-04"):
    files = "".join(
        f'<file ID="{page}{end}"><FLocat x:href="file://./{page}.{end}"/></file>'
        for page in pages
        for end in ("xml", "jp2")
    )
    physical = "".join(
        f'<div TYPE="page"><fptr FILEID="{page}jp2"/><fptr FILEID="{page}xml"/>'
        f"{areas if page == 'a' else ''}</div>"
        for page in pages
    )
    return (
        '<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink"><dmdSec>'
        f"<titleInfo><title>The Herald.</title></titleInfo><dateIssued>{day}</dateIssued>"
        f"<edition>Evening</edition></dmdSec><fileSec>{files}</fileSec><structMap>{logical}"
        f"</structMap><structMap>{physical}</structMap><structLink>{links}</structLink></mets>"
    )


def build_area(kind, file, begin, end="", id=""):
    pointer = f'<fptr><area FILEID="{file}xml" BEGIN="{begin}" END="{end}"/></fptr>'
    return f'<div ID="{id}" {kind}>{pointer}</div>'


def read(files, issue_path="herald/1921-03-04"):
    data = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    items = list(
        read_issue(issue_path, list(data), data.__getitem__, ReadContext(ZoneResolver("UTC")))
    )
    assert {name for name, _ in items} == set(files)
    return items


def read_articles(files, **issue_path):
    return [record for _, record in read(files, **issue_path) if isinstance(record, Article)]


PAGES = {
    "a.xml": build_alto(
        build_block("h", 100, 100, "GREAT FLOOD"), build_block("t", 100, 112, "The river over-")
    ),
    "b.xml": build_alto(
        build_block("u", 500, 0, "flowed today.", "Other news."), build_block("c", 0, 0, "A boat")
    ),
}


def test_read_issue_areas_across_pages_give_one_article():
    parts = (
        build_area('TYPE="TITLE"', "a", "h")
        + build_area('TYPE="TEXT"', "a", "t")
        + build_area('TYPE="TEXT"', "b", "u.0.0", "u.0.1")
        + build_area('TYPE="CAPTION"', "b", "c")
    )
    items = read(PAGES | {"m.xml": build_mets(f'<div ID="art1" TYPE="ARTICLE">{parts}</div>')})
    ((name, article),) = [item for item in items if item[1]]
    assert name == "a.xml"
    assert article[1:5] == (
        date(1921, 3, 4),
        "GREAT FLOOD",
        "A boat",
        "The river overflowed today.",
    )
    assert (article.outlet, article.edition) == ("The Herald", "evening")
    assert tuple(region._replace(opening="") for region in article.regions[:2]) == (
        Region(1, 0.1, 0.1, 0.12, 0.022, "a.jp2"),
        Region(2, 0.5, 0, 0.08, 0.01, "b.jp2"),
    )


@pytest.mark.parametrize(
    "links",
    [
        '<smLink x:from="art1" x:to="p1"/><smLink x:from="art1" x:to="p2"/>',
        '<smLinkGrp><smLocatorLink x:href="#art1"/><smLocatorLink x:href="#p1"/>'
        '<smLocatorLink x:href="#p2"/></smLinkGrp>',
    ],
)
def test_read_issue_linked_areas_and_unmarked_page_give_articles(links):
    areas = build_area('LABEL="Headline"', "a", "h", id="p1") + build_area(
        "", "a", "t.0.0", "t.0.1", "p2"
    )
    results = read_articles(
        PAGES | {"m.xml": build_mets('<div ID="art1" TYPE="ARTICLE"/>', areas, links)}
    )
    assert (results[0].headline, results[0].lead) == ("GREAT FLOOD", "The river")
    assert results[1].regions[0].page == 2


@pytest.mark.parametrize("namespace", ["", "http://www.loc.gov/standards/alto/ns-v4#"])
def test_read_issue_separated_headings_split_column(namespace):
    lines = ("GREAT FLOOD", "The river rose", "and then fell.", "JOHN SMITH", "", "", "MARKET DAY")
    page = build_alto(build_block("c", 0, 0, *lines, "Corn is dear."), namespace=namespace)
    first, second = read_articles({"page2.xml": page})
    assert (first.headline, second.headline) == ("GREAT FLOOD", "MARKET DAY")
    assert (second.lead, second.date, second.outlet) == (
        "Corn is dear.",
        date(1921, 3, 4),
        "herald",
    )
    assert [region[:6] for region in second.regions] == [(2, 0, 0.072, 0.12, 0.022, "own.tif")]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (("a won-", "der"), "a wonder"),
        (("an Anglo-", "Saxon"), "an Anglo-Saxon"),
        (("a dash -", "stays"), "a dash - stays"),
        (('<String CONTENT="Mac"/><HYP CONTENT="-"/>', "Donald"), "MacDonald"),
        (
            (
                '<String CONTENT="Zuk" SUBS_TYPE="HypPart1" SUBS_CONTENT="Zucker"/>',
                '<String CONTENT="ker" SUBS_TYPE="HypPart2" SUBS_CONTENT="Zucker"/>',
            ),
            "Zucker",
        ),
        (("川 が 3 日", "あふれ た 。"), "川が3日あふれた。"),
    ],
)
def test_read_issue_hyphenated_words_are_joined(lines, text):
    assert read_articles({"a.xml": build_alto(build_block("t", 0, 0, *lines))})[0].lead == text


def test_read_issue_large_type_gives_headline():
    page = build_alto(
        build_block("h", 0, 0, "大 洪水", size=30), build_block("t", 0, 40, "川 が あふれ た 。")
    )
    assert read_articles({"a.xml": page})[0].headline == "大洪水"


def test_read_issue_several_issues_and_duplicate_mets_are_read(monkeypatch):
    monkeypatch.setattr(directory, "_MAX_CACHED_BYTES", 0)
    first_mets, second_mets = build_mets(pages="a"), build_mets(pages="b", day="1921-03-05")
    items = read(
        PAGES
        | {"1.xml": first_mets, "1_1.xml": first_mets, "2.xml": second_mets, "x.xml": "<batch/>"}
    )
    days = {name: record.date.day for name, record in items if isinstance(record, Article)}
    assert days == {"a.xml": 4, "b.xml": 5}
    assert dict(items)["1_1.xml"].status == dict(items)["x.xml"].status == "skipped"


def test_read_issue_ids_are_distinct_and_survive_move():
    issue_paths = ["x/herald/1921-03-04", "x/times/1921-03-04", "x/times/1921-03-04/evening"]
    ids = [
        article.id
        for issue_path in issue_paths
        for article in read_articles(PAGES, issue_path=issue_path)
    ]
    assert len(set(ids)) == len(ids)
    assert read_articles(PAGES, issue_path="y/z/herald/1921-03-04")[0].id == ids[0]


def test_read_issue_missing_undated_and_empty_pages_are_reported():
    assert "b.xml" in dict(read({"a.xml": PAGES["a.xml"], "m.xml": build_mets()}))["m.xml"].reason
    assert "dates it" in dict(read(PAGES, issue_path="herald"))["a.xml"].reason
    assert read({"a.xml": build_alto()}) == [
        ("a.xml", RejectedRecord("the page has no text", None, "skipped"))
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_read_issue_entities_deep_nesting_and_truncation_are_rejected(tmp_path, encoding):
    (tmp_path / "other").write_text("words")
    declared = f'<!DOCTYPE alto [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    for text, cause in [
        (f"{declared}<alto>&e;</alto>", "entities"),
        (build_alto("<ComposedBlock>" * 5000 + "</ComposedBlock>" * 5000), "nested"),
        (PAGES["a.xml"][:-20], "well-formed"),
    ]:
        ((_, record),) = read({"a.xml": text.encode(encoding)})
        assert cause in record.reason
        assert record.status == "unreadable"
